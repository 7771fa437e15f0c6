import type { Point, Size } from "../../../screen/geometry.ts"
import type { Action } from "../../protocol.ts"

/** Positions are shares of the screen's width and height. */
export type Stroke =
  | { readonly kind: "tap"; readonly from: Point }
  | { readonly kind: "long_press"; readonly from: Point; readonly seconds: number }
  | { readonly kind: "drag"; readonly from: Point; readonly to: Point; readonly seconds: number }

export const WHOLE: Size = { width: 1, height: 1 }
export const MIDDLE: Point = { x: 0.5, y: 0.5 }

export const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value))

export const moved = (from: Point, x: number, y: number): Point => ({ x: clamp(from.x + x, 0, 1), y: clamp(from.y + y, 0, 1) })

/** There is none where the screen's edge leaves too little room, since a short drag would count as a press. */
export const swipe = (from: Point, x: number, y: number): Stroke | undefined => {
  const to = moved(from, x, y)
  return Math.hypot(to.x - from.x, to.y - from.y) < 0.1 ? undefined : { kind: "drag", from, to, seconds: 0.3 }
}

export const scrolls = (stroke: Stroke): boolean =>
  stroke.kind === "drag" && Math.abs(stroke.to.y - stroke.from.y) > Math.abs(stroke.to.x - stroke.from.x)

export const actionFor = (stroke: Stroke, { width, height }: Size): Action => {
  const inPoints = ({ x, y }: Point): Point => ({
    x: Math.min(width - 1, Math.round(x * width)),
    y: Math.min(height - 1, Math.round(y * height))
  })
  const start = { ...inPoints(stroke.from), width, height }
  if (stroke.kind === "tap") return { action: "tap", ...start }
  // iOS takes half a second to recognise a long press, so one of just that length could count as a tap.
  if (stroke.kind === "long_press") return { action: "long_press", ...start, duration: clamp(stroke.seconds, 0.8, 5) }
  const end = inPoints(stroke.to)
  return { action: "drag", ...start, to_x: end.x, to_y: end.y, duration: clamp(stroke.seconds, 0.05, 1) }
}
