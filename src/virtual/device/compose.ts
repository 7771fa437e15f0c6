import { frameOf } from "../../screen/geometry.ts"
import { springboard } from "../apps/springboard.ts"
import { alertWindow } from "../ui/alert.ts"
import { bannerWindow } from "../ui/banner.ts"
import { keyboard, keyboardHeight } from "../ui/keyboard.ts"
import { group, node, shape } from "../ui/nodes.ts"
import { layOutPage } from "../ui/page.ts"
import { COLOR } from "../ui/theme.ts"
import { type Alert, type App, box, LAYER, mirrored, type Scroll, shifted, type View } from "../ui/view.ts"
import { captureView } from "./capture.ts"
import type { Device, Span, Transition, Visit } from "./device.ts"

/** How long a flung list takes to cover a distance. */
const coastMs = (points: number): number => Math.min(2000, 600 + 2 * Math.abs(points))

export interface Screen {
  readonly root: View
  /** The app whose tree this is. */
  readonly bundleId: string
  readonly dark: boolean
}

const clamp = (value: number, limit: number): number => Math.round(Math.max(0, Math.min(limit, value)))

/** The part of an animation still to come, from 1 down to 0. */
const remaining = (span: Span | undefined, now: number): number =>
  span === undefined || now >= span.end ? 0 : (span.end - now) / (span.end - span.start)

const scrollOf = (visit: Visit, limit: number, device: Device): Scroll => {
  const { glide, page } = visit
  const turn = (offset: number): number => (page.transcript ? limit - clamp(offset, limit) : clamp(offset, limit))
  const lag = glide === undefined ? 0 : (glide.from - visit.offset) * remaining(glide, device.clock.now()) ** 2
  return {
    offset: turn(visit.offset + lag),
    limit,
    dismissesKeyboard: page.transcript ?? false,
    moveTo: (offset, rest = offset) => {
      const start = device.clock.now()
      visit.offset = turn(rest)
      const from = turn(offset)
      visit.glide = from === visit.offset ? undefined : { from, start, end: start + coastMs(from - visit.offset) }
    }
  }
}

const raisedBy = (view: View, layers: number): View => ({
  ...view,
  layer: view.layer === undefined ? undefined : view.layer + layers,
  children: view.children?.map((child) => raisedBy(child, layers))
})

const appWindows = (device: Device, left: (kind: Transition["kind"]) => number): ReadonlyArray<View> => {
  const { cover, frame, hardware, state, transition } = device
  const raised = state.keyboard ? 1 - left("keyboard") : left("keyboard")
  const keys = cover !== undefined ? 0 : Math.round(keyboardHeight(device) * raised)
  const page = (visit: Visit, x: number, y = 0): View => {
    const scroll = (limit: number): Scroll => scrollOf(visit, limit, device)
    const view = layOutPage(visit.page, { ...visit, keyboard: keys, scrollBars: hardware.scrollBars, scroll }, device)
    return shifted(view, { x: Math.round(x * frame.width), y: Math.round(y * frame.height) })
  }
  const pages = (): ReadonlyArray<View> => {
    if (cover !== undefined) return [page({ page: cover, serial: 0, backTitle: undefined, offset: 0 }, 0)]
    if (transition?.leaving === undefined || left(transition.kind) === 0) return [page(device.visit, 0, left("app") / 4)]
    const pushing = transition.kind === "push"
    const [under, over] = pushing ? [transition.leaving, device.visit] : [device.visit, transition.leaving]
    const open = pushing ? left("push") : 1 - left("pop")
    return [page(under, (open - 1) * 0.3), raisedBy({ ...page(over, open), layer: 0 }, LAYER.overlay + 1)]
  }
  const content = group("Window", frameOf(frame), pages())
  const main = hardware.rightToLeft ? mirrored(content, frame.width) : content
  return keys === 0 ? [main] : [main, shifted(keyboard(device), { x: 0, y: keyboardHeight(device) - keys })]
}

/** A bar that sweeps across the top of the screen, never in the same place twice running. */
const loadingBar = ({ clock, frame }: Device): View =>
  node("ActivityIndicator", box(Math.round(clock.now() / 7) % (frame.width - 60), frame.top, 60, 4), {
    label: "In progress",
    key: "loading",
    layer: LAYER.status,
    look: { fill: COLOR.blue, radius: 2 }
  })

const modalWindow = (alert: Alert, device: Device, left: number): View => {
  const window = alertWindow(alert, device.frame, (button) => device.answer(button))
  const drop = { x: 0, y: Math.round(left * 60) }
  return { ...window, children: window.children?.map((part) => (part.ghost ? part : shifted(part, drop))) }
}

/** Lays out the whole screen as one active app's tree. Other apps' views are `ghost`: drawn, but not in the source. */
export const compose = (device: Device, bundleId: string): Screen => {
  const { capture, cover, frame, front, shownAlert, state, transition, visit } = device
  const now = device.clock.now()
  const left = (kind: Transition["kind"]): number => (transition?.kind === kind ? remaining(transition, now) : 0)
  const application = (app: App, windows: ReadonlyArray<View>): View =>
    group("Application", frameOf(frame), windows, { label: app.name, slot: app.bundleId })
  const base =
    capture === undefined || cover !== undefined
      ? application(front, appWindows(device, left))
      : captureView(capture, `capture-${visit.serial}`, device)
  const own = [...(base.children ?? []), ...(state.endlessAnimation ? [loadingBar(device)] : [])]
  const system = state.banner === undefined ? [] : [bannerWindow(state.banner, frame)]
  if (shownAlert !== undefined) (shownAlert.system ? system : own).push(modalWindow(shownAlert, device, left("alert")))
  const screen = { bundleId, dark: (cover ?? visit.page).dark ?? false }
  if (bundleId !== springboard.bundleId) {
    return { ...screen, root: { ...base, children: [...own, ...system.map((window) => ({ ...window, ghost: true }))] } }
  }
  const replaced = front.bundleId !== bundleId || (shownAlert?.system && shownAlert.inSource !== false)
  const behind = { ...shape(frameOf(frame), {}), children: own }
  return {
    ...screen,
    root: replaced ? application(springboard, [behind, ...system]) : { ...base, children: [...own, ...system] }
  }
}
