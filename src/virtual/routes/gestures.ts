import * as Schema from "effect/Schema"
import { centre } from "../../screen/geometry.ts"
import { bodyOf, type Call, gesture, resolve, type Route, type Routes, snapshot, write } from "../server/call.ts"
import { Refusal } from "../server/errors.ts"
import { distance, gestureOf, performActions } from "./actions.ts"

/** Points a second: the pace of XCTest's own drag, which stops dead. */
const EXACT_DRAG_SPEED = 500

const Seconds = Schema.NonNegative
const Coordinate = Schema.Number
const Spot = Schema.Struct({ x: Coordinate, y: Coordinate })
const Hold = Schema.Struct({ ...Spot.fields, duration: Seconds })
const Path = Schema.Struct({ fromX: Coordinate, fromY: Coordinate, toX: Coordinate, toY: Coordinate })
const HeldDrag = Schema.Struct({ ...Path.fields, duration: Seconds })
const PacedDrag = Schema.Struct({ ...Path.fields, pressDuration: Seconds, velocity: Schema.Positive, holdDuration: Seconds })
const Pinch = Schema.Struct({ scale: Schema.Positive, velocity: Schema.Number })

/** Each point costs a snapshot, for the app's frame. */
const tap = (kind: "tap" | "double_tap"): Route =>
  write("session", async (call) => {
    const spot = bodyOf(call, Spot)
    await snapshot(call)
    await gesture(call, () => ({ kind, ...spot }))
  })

const hold = async (call: Call): Promise<void> => {
  const { duration, ...spot } = bodyOf(call, Hold)
  await snapshot(call)
  await gesture(call, () => gestureOf({ from: spot, to: spot, start: 0, end: duration * 1000, speed: 0 }), duration * 1000)
}

/** Without a velocity it is the exact drag. */
const drag = async (call: Call, path: typeof Path.Type, heldSeconds: number, velocity?: number): Promise<void> => {
  const [from, to] = [
    { x: path.fromX, y: path.fromY },
    { x: path.toX, y: path.toY }
  ]
  const end = 1000 * (heldSeconds + distance(from, to) / (velocity ?? EXACT_DRAG_SPEED))
  await snapshot(call, 2)
  const ignored = velocity === undefined && call.quirks.ignoresExactDrag()
  await gesture(call, () => (ignored ? undefined : gestureOf({ from, to, start: 0, end, speed: velocity ?? 0 })), end)
}

const pinch = write("session", async (call) => {
  const { scale, velocity } = bodyOf(call, Pinch)
  if (!((scale - 1) * velocity > 0))
    throw new Refusal("unknown error", "The velocity must be negative when the scale is below 1, else positive")
  const { rect } = call.id === undefined ? (await snapshot(call)).scene.root : (await resolve(call)).element
  await gesture(call, () => ({ kind: "pinch", ...centre(rect), scale }), (1000 * (scale - 1)) / velocity)
})

export const gestureRoutes: Routes = {
  "POST /actions": write("session", performActions),
  "POST /wda/tap": tap("tap"),
  "POST /wda/doubleTap": tap("double_tap"),
  "POST /wda/touchAndHold": write("session", hold),
  "POST /wda/dragfromtoforduration": write("session", (call) => {
    const body = bodyOf(call, HeldDrag)
    return drag(call, body, body.duration)
  }),
  "POST /wda/pressAndDragWithVelocity": write("session", (call) => {
    const body = bodyOf(call, PacedDrag)
    return drag(call, body, body.pressDuration + body.holdDuration, body.velocity)
  }),
  "POST /wda/pinch": pinch,
  "POST /wda/element/:id/pinch": pinch
}
