import type { Point } from "../../screen/geometry.ts"
import { part } from "./dom.ts"
import { placeOf } from "./picture.ts"

/** Positions are shares of the screen's width and height. Without `to`, it is a tap. */
export interface Stroke {
  readonly from: Point
  readonly to?: Point
  readonly seconds?: number
}

type Send = (stroke: Stroke) => unknown

const screen = part("screen")

const CLICK_PIXELS = 6
const WHEEL_REST_MILLIS = 140
const AIM_PIXELS = 10
const SWIPE_SHARE = 0.4

const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 }
}

export const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value))

const moved = (from: Point, x: number, y: number): Point => ({ x: clamp(from.x + x, 0, 1), y: clamp(from.y + y, 0, 1) })

const shareOf = ({ clientX, clientY }: MouseEvent): Point => {
  const { left, top, width, height } = screen.getBoundingClientRect()
  return moved({ x: 0, y: 0 }, (clientX - left) / width, (clientY - top) / height)
}

const watchPointer = (send: Send): void => {
  let down: { readonly event: PointerEvent; readonly at: Point; readonly width: number } | undefined
  screen.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return
    down = { event, at: shareOf(event), width: screen.clientWidth }
    screen.setPointerCapture(event.pointerId)
  })
  screen.addEventListener("pointercancel", () => (down = undefined))
  screen.addEventListener("pointerup", (up) => {
    if (down?.event.pointerId !== up.pointerId) return
    const { event, at: from, width } = down
    down = undefined
    // The phone rotated during the press, so its coordinates are no longer valid.
    if (width !== screen.clientWidth) return
    const isClick = Math.hypot(up.clientX - event.clientX, up.clientY - event.clientY) < CLICK_PIXELS
    send(isClick ? { from } : { from, to: shareOf(up), seconds: (up.timeStamp - event.timeStamp) / 1000 })
  })
}

/** A burst of the wheel becomes one swipe, once it has come to rest. */
const watchWheel = (send: Send): void => {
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
      const to = sideways ? moved(from, share, 0) : moved(from, 0, share)
      burst = { x: 0, y: 0 }
      // A shorter drag would count as a press of whatever lies under the pointer.
      if (Math.hypot(to.x - from.x, to.y - from.y) >= 0.1) send({ from, to })
    }, WHEEL_REST_MILLIS)
  }
  screen.addEventListener("wheel", onWheel, { passive: false })
}

const watchKeys = (send: Send): void => {
  let aim: Point = { x: 0.5, y: 0.5 }
  const showAim = (): unknown => Object.assign(part("aim").style, placeOf(aim, { width: 1, height: 1 }))
  showAim()
  // A click focuses the screen without showing the aim marker, and Enter must not tap at a point that nobody can see.
  screen.addEventListener("focus", () => screen.classList.toggle("aiming", screen.matches(":focus-visible")))
  screen.addEventListener("pointerdown", () => screen.classList.remove("aiming"))
  screen.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key]
    if (event.altKey || event.ctrlKey || event.metaKey || (arrow === undefined && event.key !== "Enter")) return
    event.preventDefault()
    if (arrow !== undefined && !event.shiftKey) {
      aim = moved(aim, (arrow.x * AIM_PIXELS) / screen.clientWidth, (arrow.y * AIM_PIXELS) / screen.clientHeight)
      showAim()
      screen.classList.add("aiming")
    } else if (!event.repeat && screen.classList.contains("aiming")) {
      send(arrow === undefined ? { from: aim } : { from: aim, to: moved(aim, arrow.x * SWIPE_SHARE, arrow.y * SWIPE_SHARE) })
    }
  })
}

export const watchInput = (send: Send): void => [watchPointer, watchWheel, watchKeys].forEach((watch) => watch(send))
