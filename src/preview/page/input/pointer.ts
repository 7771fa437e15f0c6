import type { Point } from "../../../screen/geometry.ts"
import { part } from "../dom.ts"
import { postTouch } from "./outbox.ts"
import { clamp, moved, swipe } from "./stroke.ts"

const screen = part("screen")

const CLICK_PIXELS = 6
const LONG_PRESS_SECONDS = 0.5
const WHEEL_REST_MILLIS = 140

const shareOf = ({ clientX, clientY }: MouseEvent): Point => {
  const { left, top, width, height } = screen.getBoundingClientRect()
  return moved({ x: 0, y: 0 }, (clientX - left) / width, (clientY - top) / height)
}

const watchPresses = (): void => {
  let down: { readonly event: PointerEvent; readonly at: Point; readonly width: number } | undefined
  screen.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return
    down = { event, at: shareOf(event), width: screen.clientWidth }
    screen.setPointerCapture(event.pointerId)
  })
  // On a touch screen, a long press would open the browser's own menu.
  screen.addEventListener("contextmenu", (event) => down === undefined || event.preventDefault())
  screen.addEventListener("pointercancel", () => (down = undefined))
  screen.addEventListener("pointerup", (up) => {
    if (down?.event.pointerId !== up.pointerId) return
    const { event, at: from, width } = down
    down = undefined
    // The phone rotated during the press, so its coordinates are no longer valid.
    if (width !== screen.clientWidth) return
    const seconds = (up.timeStamp - event.timeStamp) / 1000
    if (Math.hypot(up.clientX - event.clientX, up.clientY - event.clientY) >= CLICK_PIXELS)
      postTouch({ kind: "drag", from, to: shareOf(up), seconds })
    else postTouch(seconds < LONG_PRESS_SECONDS ? { kind: "tap", from } : { kind: "long_press", from, seconds })
  })
}

/** A burst of the wheel becomes one swipe, once it has come to rest. */
const watchWheel = (): void => {
  let burst = { x: 0, y: 0 }
  let timer: number | undefined
  const onWheel = (event: WheelEvent): void => {
    if (event.ctrlKey) return
    event.preventDefault()
    burst = { x: burst.x + event.deltaX, y: burst.y + event.deltaY }
    clearTimeout(timer)
    timer = setTimeout(() => {
      const from = shareOf(event)
      const sideways = Math.abs(burst.x) > Math.abs(burst.y)
      const share = clamp(sideways ? -burst.x / screen.clientWidth : -burst.y / screen.clientHeight, -0.6, 0.6)
      const stroke = sideways ? swipe(from, share, 0) : swipe(from, 0, share)
      burst = { x: 0, y: 0 }
      if (stroke !== undefined) postTouch(stroke)
    }, WHEEL_REST_MILLIS)
  }
  screen.addEventListener("wheel", onWheel, { passive: false })
}

export const watchPointer = (): void => {
  watchPresses()
  watchWheel()
}
