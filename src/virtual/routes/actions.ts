import * as Schema from "effect/Schema"
import type { Point } from "../../screen/geometry.ts"
import { type Gesture, SLOP } from "../device/finger.ts"
import { bodyOf, type Call, coolOff, snapshot, touch } from "../server/call.ts"
import { POINT_SHARE } from "../server/cost.ts"
import { Refusal } from "../server/errors.ts"

const LONG_PRESS_MS = 500
const DOUBLE_TAP_MS = 300

const Duration = Schema.NonNegative
const Item = Schema.Union(
  Schema.Struct({
    type: Schema.Literal("pointerMove"),
    x: Schema.Number,
    y: Schema.Number,
    duration: Schema.optional(Duration),
    origin: Schema.optional(Schema.Literal("viewport", "pointer"))
  }),
  Schema.Struct({ type: Schema.Literal("pause"), duration: Duration }),
  Schema.Struct({ type: Schema.Literal("pointerDown", "pointerUp") })
)
const Actions = Schema.Struct({
  actions: Schema.NonEmptyArray(
    Schema.Struct({
      type: Schema.Literal("pointer"),
      id: Schema.String,
      parameters: Schema.Struct({ pointerType: Schema.Literal("touch") }),
      actions: Schema.NonEmptyArray(Item)
    })
  )
})

/** One finger's contact with the screen, from down to up. */
export interface Stroke {
  readonly from: Point
  readonly start: number
  to: Point
  end: number
  /** Points a second in its last movement. iOS flings by that, however long the finger has rested since. */
  speed: number
}

export const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y)

/** As in WebDriverAgent, the first move lands the finger, and a later `pointerDown` starts a second touch. */
const trace = (items: ReadonlyArray<typeof Item.Type>, corner: Point): ReadonlyArray<Stroke> => {
  const strokes: Array<Stroke> = []
  let position: Point | undefined
  let down: Stroke | undefined
  let time = 0
  for (const [index, item] of items.entries()) {
    const before = position
    time += "duration" in item ? (item.duration ?? 0) : 0
    if (item.type === "pointerMove") {
      const origin = item.origin === "pointer" ? before : { x: -corner.x, y: -corner.y }
      position = { x: item.x + (origin?.x ?? 0), y: item.y + (origin?.y ?? 0) }
    }
    if (position === undefined) {
      if (item.type === "pause") continue
      throw new Refusal("unknown error", `The '${item.type}' action must be preceded by a move`)
    }
    const alreadyLanded = strokes.length === 1 && down?.from === position && items[index - 1]?.type === "pointerMove"
    if (before === undefined || (item.type === "pointerDown" && !alreadyLanded)) {
      down = { from: position, to: position, start: time, end: time, speed: 0 }
      strokes.push(down)
    } else if (down !== undefined) {
      const travelled = distance(before, position)
      if (travelled > 0) down.speed = (1000 * travelled) / Math.max(1, time - down.end)
      Object.assign(down, { to: position, end: time })
      if (item.type === "pointerUp") down = undefined
    }
  }
  return strokes
}

export const gestureOf = ({ end, from, speed, start, to }: Stroke): Gesture => {
  if (distance(from, to) > SLOP) return { kind: "drag", ...from, to, speed }
  return end - start >= LONG_PRESS_MS ? { kind: "long_press", ...from, ms: end - start } : { kind: "tap", ...from }
}

const recognise = (fingers: ReadonlyArray<ReadonlyArray<Stroke>>): ReadonlyArray<Gesture> => {
  const strokes = fingers.flat()
  const gestures = strokes.map(gestureOf)
  const [a, b] = strokes
  if (a === undefined || b === undefined || strokes.length > 2) return gestures
  if (fingers.length === 2) {
    const scale = distance(a.to, b.to) / Math.max(1, distance(a.from, b.from))
    return [{ kind: "pinch", x: (a.from.x + b.from.x) / 2, y: (a.from.y + b.from.y) / 2, scale }]
  }
  const double =
    gestures.every(({ kind }) => kind === "tap") && b.start - a.end <= DOUBLE_TAP_MS && distance(a.from, b.from) <= SLOP
  return double ? [{ kind: "double_tap", ...a.from }] : gestures
}

export const performActions = async (call: Call): Promise<void> => {
  const { actions } = bodyOf(call, Actions, "unknown error")
  const fingers = actions.map((finger) => trace(finger.actions, call.device.state.window?.origin ?? { x: 0, y: 0 }))
  const moves = actions.flatMap((finger) => finger.actions.filter((item) => item.type === "pointerMove"))
  await snapshot(call, moves.length + fingers.flat().length - fingers.length, POINT_SHARE)
  const ignored = call.quirks.has("shallowGesturesIgnored") && call.agent.number("snapshotMaxDepth") === 1
  const ms = Math.max(0, ...fingers.flat().map((stroke) => stroke.end))
  await touch(call, "actions", () => (ignored ? [] : recognise(fingers)), ms)
  await coolOff(call)
}
