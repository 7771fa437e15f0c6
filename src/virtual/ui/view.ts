import type { Point, Rect, Size } from "../../screen/geometry.ts"
import type { PhoneState } from "../device/state.ts"
import type { IconName } from "./theme.ts"

/** How a view is drawn. */
export interface Look {
  readonly fill?: string
  readonly radius?: number
  readonly icon?: IconName
  readonly text?: string
  readonly size?: number
  readonly color?: string
  readonly bold?: boolean
  readonly align?: "start" | "center" | "end"
  /** Breaks the text into lines, from the top. */
  readonly wrap?: boolean
}

/** What a touch does. */
export type Handler = (ui: Ui) => void

/** Something that takes keyboard focus. Its text is `state.fields[key]`. */
export interface Field {
  readonly key: string
  /** Text that is there before anything is typed. */
  readonly initial?: string
  readonly multiline?: boolean
  readonly returnKey?: string
  readonly onReturn?: Handler
  /** Puts `@` and a full stop beside the space bar. */
  readonly email?: boolean
  /** Puts a toolbar with Done above the keyboard. */
  readonly doneButton?: boolean
  /** Under the `swapOnFocus` quirk, a new element replaces it as it takes the focus. The default for a SearchField. */
  readonly swapOnFocus?: boolean
}

/** A picker wheel. Its option is `state.choices[key]`. */
export interface Wheel {
  readonly key: string
  readonly options: ReadonlyArray<string>
  /** What iOS adds to the option in the wheel's value, such as "minutes". */
  readonly unit?: string
}

export interface Scroll {
  readonly offset: number
  readonly limit: number
  readonly dismissesKeyboard: boolean
  /** Jumps to `offset`, then glides on to `rest`. */
  readonly moveTo: (offset: number, rest?: number) => void
}

/** A sideways drag, in points. Distances are negative leftwards, or rightwards where the apps are mirrored. */
export interface Swipe {
  readonly distance: number
  /** How much further its speed carries things. */
  readonly fling: number
  readonly flick: boolean
}

/** One element, in screen coordinates. Views are rebuilt from the state for every request. */
export interface View {
  readonly type: string
  readonly rect: Rect
  readonly children?: ReadonlyArray<View> | undefined
  readonly label?: string | undefined
  /** The accessibility identifier. */
  readonly name?: string | undefined
  readonly value?: string | undefined
  readonly placeholder?: string | undefined
  readonly enabled?: boolean | undefined
  readonly selected?: boolean | undefined
  /** Overrides the visibility worked out from geometry, as a captured source does. An invisible view takes no touches. */
  readonly visible?: boolean | undefined
  /** Names the model item that the view shows, wherever it moves and whatever it is called. */
  readonly key?: string | undefined
  /** Gives the element its id in place of `key`: a reused cell keeps its slot as its item changes. */
  readonly slot?: string | undefined
  readonly look?: Look | undefined
  /** Higher layers lie on top, whatever the document order. Inherited. */
  readonly layer?: number | undefined
  /** Keeps touches from whatever lies under it. */
  readonly solid?: boolean | undefined
  /** Covers things without WebDriverAgent noticing. Inherited. */
  readonly floating?: boolean | undefined
  /** Drawn and touched, but missing from the page source. Inherited. */
  readonly ghost?: boolean | undefined
  /** Takes no touches itself, whatever its type. Its children do. */
  readonly passesTouches?: boolean | undefined
  /** A touch that lands on it is logged as having hit nothing. */
  readonly swallows?: boolean | undefined
  readonly clips?: boolean | undefined
  readonly field?: Field | undefined
  readonly wheel?: Wheel | undefined
  /** The slider's key in `state.sliders`. */
  readonly slider?: string | undefined
  readonly scroll?: Scroll | undefined
  readonly onTap?: Handler | undefined
  readonly onDoubleTap?: Handler | undefined
  readonly onLongPress?: Handler | undefined
  /** While the view shows, a tap on the rest of the page does this and nothing else. */
  readonly onTapElsewhere?: Handler | undefined
  readonly onSwipe?: ((ui: Ui, swipe: Swipe) => void) | undefined
  readonly onPinch?: ((ui: Ui, scale: number) => void) | undefined
}

/** One entry of a page's list. */
export interface Row {
  readonly height: number
  readonly draw: (rect: Rect, ui: Ui) => View
}

export interface Action {
  readonly label: string
  readonly onTap?: Handler
}

export type Live<A> = A | ((ui: Ui) => A)

/** One page of an app. */
export interface Page {
  /** The navigation bar's title. */
  readonly title: string
  /** Leaves the navigation bar out. */
  readonly bare?: boolean
  readonly background?: string
  /** The status bar is drawn light. */
  readonly dark?: boolean
  /** The button at the navigation bar's far end. */
  readonly action?: Action
  readonly rows?: Live<ReadonlyArray<Row>>
  /** The list's element type: Table unless given. */
  readonly scroller?: string
  /** Keeps only the rows near the viewport in the tree, in cells that are reused. */
  readonly reuse?: boolean
  /** Starts at its end and stays there as it grows; dragging it down puts the keyboard away. */
  readonly transcript?: boolean
  readonly tabs?: ReadonlyArray<Action & { readonly icon: IconName; readonly selected: boolean }>
  /** Sits at the bottom, above the tab bar or the keyboard. */
  readonly footer?: Row
  readonly onPinch?: View["onPinch"]
  /** Views at rects of their own, above everything else on the page. */
  readonly nodes?: Live<ReadonlyArray<View>>
}

export interface App {
  readonly bundleId: string
  readonly name: string
  readonly icon: IconName
  readonly tint: string
  readonly root: Page
  /** Its data besides its controls, which is lost when it is uninstalled or cleared. */
  readonly keeps?: ReadonlyArray<keyof PhoneState>
}

/** An alert or sheet to show. */
export interface Alert {
  readonly title: string
  readonly message?: string
  /** OK alone unless given. */
  readonly buttons?: ReadonlyArray<string>
  /** An action sheet, at the bottom of the screen. */
  readonly sheet?: boolean
  /** Belongs to SpringBoard, whose tree replaces the app's. */
  readonly system?: boolean
  /** When false, a system alert leaves the app's tree in place and is missing from it. */
  readonly inSource?: boolean
  readonly onAnswer?: (button: string, ui: Ui) => void
}

/** The screen, and the margins that the status bar, the home indicator and the sensor housing take. */
export interface Frame extends Size {
  readonly top: number
  readonly bottom: number
  readonly side: number
  /** The width left for rows. */
  readonly inner: number
}

/** Which keys the keyboard shows. */
export type KeyPlane = "letters" | "capitals" | "numbers" | "symbols"

/** What a page may see of the phone and do to it. */
export interface Ui {
  readonly state: PhoneState
  readonly frame: Frame
  readonly focus: Field | undefined
  keyPlane: KeyPlane
  /** The apps that are installed. */
  readonly apps: ReadonlyArray<App>
  open(bundleId: string): void
  /** Ends the app in front, and leaves a crash report. */
  crash(reason: string): void
  push(page: Page): void
  replace(page: Page): void
  back(): void
  alert(alert: Alert): void
  setFocus(field: Field | undefined): void
  type(text: string): void
}

export const LAYER = { bar: 1, overlay: 2, keyboard: 10, alert: 20, status: 30 } as const

export const current = <A>(live: Live<ReadonlyArray<A>> | undefined, ui: Ui): ReadonlyArray<A> =>
  typeof live === "function" ? live(ui) : (live ?? [])

/** A rect in points. */
export const box = (x: number, y: number, width: number, height: number): Rect => ({ x, y, width, height })

export const inset = (rect: Rect, dx: number, dy: number): Rect =>
  box(rect.x + dx, rect.y + dy, rect.width - 2 * dx, rect.height - 2 * dy)

const mapRects = (view: View, change: (rect: Rect) => Rect): View => ({
  ...view,
  rect: change(view.rect),
  children: view.children?.map((child) => mapRects(child, change))
})

export const shifted = (view: View, by: Point): View =>
  by.x === 0 && by.y === 0 ? view : mapRects(view, (rect) => ({ ...rect, x: rect.x + by.x, y: rect.y + by.y }))

export const mirrored = (view: View, width: number): View =>
  mapRects(view, (rect) => ({ ...rect, x: width - rect.x - rect.width }))
