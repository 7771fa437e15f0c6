import type { Size } from "../../screen/geometry.ts"
import { privacySheet } from "../apps/privacy-sheet.ts"
import { lockScreen, notificationCentre, springboard } from "../apps/springboard.ts"
import { characters } from "../ui/text.ts"
import { COLOR } from "../ui/theme.ts"
import type { Alert, App, Field, Frame, KeyPlane, Page, Ui } from "../ui/view.ts"
import type { Capture } from "./capture.ts"
import type { Clock } from "./clock.ts"
import { Installs } from "./installs.ts"
import type { Orientation, PhoneState } from "./state.ts"

export interface Span {
  readonly start: number
  readonly end: number
}

/** One showing of a page. */
export interface Visit {
  readonly page: Page
  readonly serial: number
  readonly backTitle: string | undefined
  /** How far the list has come from where it starts, once at rest. */
  offset: number
  glide?: (Span & { readonly from: number }) | undefined
}

export interface Transition extends Span {
  readonly kind: "push" | "pop" | "app" | "keyboard" | "alert"
  readonly leaving?: Visit | undefined
}

/** When the page on screen appeared, and whether the app changed with it. */
export interface Arrival {
  readonly at: number
  readonly newApp: boolean
}

/** Keys that the phone received. */
export interface Typing {
  readonly text: string
  /** The key of the field that had focus. Without one the text was lost. */
  readonly field: string | undefined
}

export interface Hardware {
  readonly size: Size
  readonly rightToLeft: boolean
  readonly scrollBars: boolean
  readonly transitionMs: () => number
}

const LOG_LINES = 1000

const frameFor = ({ height, width }: Size): Frame => {
  const margins =
    Math.min(width, height) >= 700
      ? { top: 24, bottom: 20, side: 0 }
      : Math.max(width, height) < 800
        ? { top: width > height ? 0 : 20, bottom: 0, side: 0 }
        : width > height
          ? { top: 0, bottom: 21, side: 59 }
          : { top: 54, bottom: 34, side: 0 }
  return { width, height, ...margins, inner: width - 2 * margins.side }
}

/** The phone itself: which apps run, their pages, keyboard focus, alerts and what is moving. */
export class Device implements Ui {
  readonly state: PhoneState
  readonly hardware: Hardware
  readonly clock: Clock
  readonly installs: Installs
  readonly typed: Array<Typing> = []
  /** The last one is on top. */
  readonly alerts: Array<Alert> = []
  app: App = springboard
  visit: Visit
  focus: Field | undefined
  keyPlane: KeyPlane = "letters"
  transition: Transition | undefined
  arrival: Arrival | undefined
  draggedAt: number | undefined
  /** Shown in place of the app until another is opened. */
  capture: Capture | undefined
  /** The pages of each running app. */
  private readonly stacks = new Map<string, Array<Visit>>()
  private serial = 0

  constructor(state: PhoneState, hardware: Hardware, clock: Clock, fresh: () => PhoneState) {
    this.state = state
    this.installs = new Installs(state, fresh)
    this.hardware = hardware
    this.clock = clock
    this.visit = this.enter(springboard, [])
  }

  get frame(): Frame {
    const { height, width } = this.hardware.size
    const [short, long] = [Math.min(width, height), Math.max(width, height)]
    const upright = this.state.orientation === "PORTRAIT"
    return frameFor(this.capture?.size ?? { width: upright ? short : long, height: upright ? long : short })
  }

  /** The page of SpringBoard's that hides the app, its keyboard and any alert. */
  get cover(): Page | undefined {
    return this.state.locked ? lockScreen : this.state.notificationCentre ? notificationCentre : undefined
  }

  get front(): App {
    return this.cover === undefined ? this.app : springboard
  }

  get shownAlert(): Alert | undefined {
    return this.cover === undefined ? this.alerts.at(-1) : undefined
  }

  /** Milliseconds until nothing moves. */
  get unrest(): number {
    if (this.state.endlessAnimation) return Infinity
    return Math.max(0, Math.max(this.transition?.end ?? 0, this.visit.glide?.end ?? 0) - this.clock.now())
  }

  get apps(): ReadonlyArray<App> {
    return this.installs.apps
  }

  isInstalled(bundleId: string): boolean {
    return this.apps.some((app) => app.bundleId === bundleId)
  }

  isRunning(bundleId: string): boolean {
    return this.stacks.has(bundleId)
  }

  open(bundleId: string): void {
    const app = this.apps.find((each) => each.bundleId === bundleId)
    if (app === undefined)
      throw new Error(`The virtual phone has no app ${bundleId}. It has ${this.apps.map((each) => each.bundleId).join(", ")}.`)
    if (app === this.app && this.capture === undefined) return
    if (this.state.privacySheets.includes(bundleId)) this.enter(privacySheet(app), [])
    else this.enter(app, this.stacks.get(bundleId) ?? [])
    this.animate("app")
  }

  terminate(bundleId: string): void {
    if (bundleId === this.state.foreground) this.open(springboard.bundleId)
    if (bundleId !== springboard.bundleId) this.stacks.delete(bundleId)
    delete this.state.launches[bundleId]
  }

  crash(reason: string): void {
    const app = this.app.bundleId
    this.log(app, `Fatal error: ${reason}`)
    this.state.crashes.push({ app, at: Date.now(), reason })
    this.terminate(app)
  }

  show(root: Page): void {
    this.enter({ bundleId: "com.example.page", name: "Page", icon: "grid", tint: COLOR.muted, root }, [])
  }

  showCapture(capture: Capture): void {
    this.enter({ ...springboard, bundleId: capture.bundleId, root: { title: "Capture" } }, [])
    this.stacks.delete(capture.bundleId)
    this.capture = capture
  }

  push(page: Page): void {
    const leaving = this.visit
    this.enter(this.app, [...this.stack, this.begin(page, leaving.page.title)])
    this.animate("push", leaving)
  }

  replace(page: Page): void {
    this.enter(this.app, [this.begin(page)])
  }

  back(): void {
    if (this.stack.length < 2) return
    const leaving = this.visit
    this.enter(this.app, this.stack.slice(0, -1))
    this.animate("pop", leaving)
  }

  alert(alert: Alert): void {
    this.alerts.push(alert)
    this.animate("alert")
  }

  answer(button: string): void {
    this.state.answers.push(button)
    this.alerts.pop()?.onAnswer?.(button, this)
  }

  rotate(orientation: Orientation): void {
    if (orientation !== this.state.orientation) this.animate("app")
    this.state.orientation = orientation
  }

  setFocus(field: Field | undefined): void {
    const raised = field !== undefined && this.capture === undefined
    if (raised !== this.state.keyboard) this.animate("keyboard")
    if (field?.key !== this.focus?.key) this.keyPlane = "letters"
    this.focus = field
    this.state.keyboard = raised
  }

  type(text: string): void {
    const { fields } = this.state
    const reachable = (): Field | undefined => (this.cover !== undefined || this.alerts.length > 0 ? undefined : this.focus)
    this.typed.push({ text, field: reachable()?.key })
    // oxlint-disable-next-line no-control-regex -- backspace and delete are keys here
    for (const piece of text.split(/([\n\b\x7f])/)) {
      const field = reachable()
      if (field === undefined || piece === "" || piece === "\x7f") continue
      const content = fields[field.key] ?? field.initial ?? ""
      if (piece === "\b") fields[field.key] = characters(content).slice(0, -1).join("")
      else if (piece !== "\n" || field.multiline) fields[field.key] = content + piece
      else if (field.onReturn === undefined) this.setFocus(undefined)
      else field.onReturn(this)
    }
  }

  private get stack(): ReadonlyArray<Visit> {
    return this.stacks.get(this.app.bundleId) ?? []
  }

  private log(app: string, text: string): void {
    if (this.state.log.push({ app, at: Date.now(), text }) > LOG_LINES) this.state.log.shift()
  }

  private begin(page: Page, backTitle?: string): Visit {
    return { page, serial: ++this.serial, backTitle, offset: 0 }
  }

  /** Puts the top page of `stack` on the screen. An app's own alerts and focus do not follow it elsewhere. */
  private enter(app: App, stack: ReadonlyArray<Visit>): Visit {
    const visit = stack.at(-1) ?? this.begin(app.root)
    if (app !== this.app) this.alerts.splice(0, Infinity, ...this.alerts.filter((alert) => alert.system))
    if (app !== this.app) this.installs.leave(this.app.bundleId)
    if (!this.isRunning(app.bundleId)) this.log(app.bundleId, "Started")
    this.log(app.bundleId, `Showing ${visit.page.title}`)
    this.stacks.set(app.bundleId, [...stack.slice(0, -1), visit])
    this.arrival = { at: this.clock.now(), newApp: app !== this.app }
    this.app = app
    this.visit = visit
    this.capture = this.focus = this.transition = undefined
    Object.assign(this.state, { foreground: app.bundleId, page: visit.page.title, keyboard: false, swipedRow: undefined })
    return visit
  }

  private animate(kind: Transition["kind"], leaving?: Visit): void {
    const start = this.clock.now()
    this.transition = { kind, leaving, start, end: start + this.hardware.transitionMs() }
  }
}
