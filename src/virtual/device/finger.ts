import { centre, type Point, type Rect } from "../../screen/geometry.ts"
import { isControl } from "../../screen/tree/node.ts"
import { WHEEL_STEP, wheelIndex } from "../ui/rows.ts"
import type { View, Wheel } from "../ui/view.ts"
import type { Device } from "./device.ts"
import { type Element, nearest, Scene, textsIn } from "./scene.ts"

/** A finger must travel this far before it drags, and a list moves by that much less. */
export const SLOP = 10
/** Points a second. A faster release is a flick, which turns a page or goes back. */
const FLICK_SPEED = 500
const EDGE = 24

/** How far things coast after a release. Fitted to a phone on which 300 points in 0.3, 0.6 and 1 s scrolled 618, 420 and 282. */
const flingOf = (speed: number): number => (speed > 300 ? 0.396 * speed - 68 : 0)

export type Gesture = Point &
  (
    | { readonly kind: "tap" | "double_tap" }
    | { readonly kind: "long_press"; readonly ms: number }
    | { readonly kind: "drag"; readonly to: Point; /** Points a second in the finger's last movement. */ readonly speed: number }
    | { readonly kind: "pinch"; readonly scale: number }
  )

export interface Touched {
  readonly type: string
  readonly label: string
  readonly name: string
  readonly value: string
  readonly rect: Rect
  /** The model item's key: the element's own, or that of the nearest ancestor with one. */
  readonly key: string | undefined
}

/** One touch, and what it landed on. */
export interface Touch extends Point {
  readonly kind: Gesture["kind"]
  readonly to?: Point
  readonly speed?: number
  readonly scale?: number
  readonly ms?: number
  /** The screen was moving when the finger came down. */
  readonly moving: boolean
  /** iOS dropped it, so it has no `node` or `control`. */
  readonly swallowed: boolean
  /** The frontmost element under the finger, and the nearest control or cell around it. */
  readonly node: Touched | undefined
  readonly control: Touched | undefined
  /** The texts of the cell under the finger. */
  readonly rowTexts: ReadonlyArray<string>
}

const describe = (element: Element | undefined): Touched | undefined => {
  if (element === undefined) return undefined
  const { label = "", name, type, value = "" } = element.view
  return { type, label, name: name || label, value, rect: element.rect, key: nearest(element, (view) => view.key)?.view.key }
}

/** Whether an element belongs to the page, and not to the keyboard, an alert or a banner. */
const isOnPage = (element: Element): boolean => nearest(element, (view) => view.slot?.startsWith("page")) !== undefined

/** Carries out gestures, and keeps a log of where each landed. */
export class Finger {
  readonly touches: Array<Touch> = []
  private readonly device: Device

  constructor(device: Device) {
    this.device = device
  }

  /** iOS drops a touch that is `lost`, and a drag carries a list `overshoot` points too far. */
  perform(gesture: Gesture, { lost = false, overshoot = 0 } = {}): void {
    const { device } = this
    const scene = new Scene(device)
    const hit = scene.hit(gesture)
    const swallowed = lost || hit?.view.swallows === true
    const target = swallowed ? undefined : hit
    const row = nearest(target, (view) => view.type === "Cell")
    const control = nearest(target, (view) => isControl(view) || view.type === "Cell")
    const now = device.clock.now()
    const sliding = device.transition?.leaving !== undefined && now < device.transition.end
    const gliding = now < (device.visit.glide?.end ?? 0)
    const moving = lost || gliding || now < (device.transition?.end ?? 0)
    this.touches.push({
      ...gesture,
      moving,
      swallowed,
      node: describe(target),
      control: describe(control),
      rowTexts: row ? textsIn(row) : []
    })
    if (gesture.kind === "drag") device.draggedAt = now
    // iOS ignores touches while a page slides, and a touch on a gliding list only stops it.
    if (sliding || target === undefined) return
    const scroll = nearest(target, (view) => view.scroll)?.view.scroll
    const dismiss = scene.painted.find((element) => element !== target && element.view.onTapElsewhere)?.view.onTapElsewhere
    if (gesture.kind === "drag") this.drag(gesture, target, overshoot)
    else if (dismiss !== undefined && isOnPage(target)) dismiss(device)
    else if (gliding && scroll !== undefined) scroll.moveTo(scroll.offset)
    else if (gesture.kind === "pinch") nearest(target, (view) => view.onPinch)?.view.onPinch?.(device, gesture.scale)
    else this.press(gesture, target)
  }

  turn(wheel: Wheel, steps: number): void {
    const index = Math.max(0, Math.min(wheel.options.length - 1, wheelIndex(wheel, this.device) + steps))
    this.device.state.choices[wheel.key] = wheel.options[index] ?? ""
  }

  private press(gesture: Gesture, target: Element): void {
    const special = (view: View) =>
      gesture.kind === "long_press" ? view.onLongPress : gesture.kind === "double_tap" && view.onDoubleTap
    const element = nearest(target, (view) => special(view) || view.onTap || view.field || view.wheel || view.solid)
    if (element === undefined || element.view.enabled === false) return
    const { field, onTap, wheel } = element.view
    const handler = special(element.view) || onTap
    if (handler !== undefined) handler(this.device)
    else if (field !== undefined) this.device.setFocus(field)
    else if (wheel !== undefined) this.turn(wheel, Math.round((gesture.y - centre(element.rect).y) / WHEEL_STEP))
  }

  private drag({ speed, to, x, y }: Extract<Gesture, { kind: "drag" }>, target: Element, overshoot: number): void {
    const { device } = this
    const { rightToLeft } = device.hardware
    const { width } = device.frame
    const [dx, dy] = [to.x - x, to.y - y]
    if (device.cover !== undefined && dy < -SLOP) device.state.locked = device.state.notificationCentre = false
    const [fromEdge, inwards] = rightToLeft ? [width - x, -dx] : [x, dx]
    const flick = speed > FLICK_SPEED
    if (isOnPage(target) && fromEdge <= EDGE && inwards > (flick ? 3 * SLOP : width / 2)) return device.back()
    const sideways = Math.abs(dx) > Math.abs(dy)
    const element = nearest(target, (view) => view.slider ?? view.wheel ?? view.scroll ?? (sideways && view.onSwipe))
    if (element === undefined) return
    const { onSwipe, scroll, slider, wheel } = element.view
    if (slider !== undefined) {
      const along = Math.max(0, Math.min(1, (to.x - element.rect.x) / element.rect.width))
      device.state.sliders[slider] = rightToLeft ? 1 - along : along
    } else if (wheel !== undefined) this.turn(wheel, Math.round(-dy / WHEEL_STEP))
    else if (sideways) onSwipe?.(device, { distance: inwards, fling: Math.sign(inwards) * flingOf(speed), flick })
    else if (scroll !== undefined && Math.abs(dy) > SLOP) {
      device.state.swipedRow = undefined
      const offset = scroll.offset - dy + Math.sign(dy) * SLOP
      scroll.moveTo(offset, offset - Math.sign(dy) * (flingOf(speed) + overshoot))
      if (scroll.dismissesKeyboard && dy > 0) device.setFocus(undefined)
    }
  }
}
