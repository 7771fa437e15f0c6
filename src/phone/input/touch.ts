import * as Effect from "effect/Effect"
import { channelFault } from "../../core/advice.ts"
import { Call } from "../../core/call.ts"
import type { WriteError } from "../../core/errors.ts"
import { noteTouch, type TouchMark } from "../../owner/activity.ts"
import type { WriteSubject } from "../../owner/audit.ts"
import { type Point, round, type Size } from "../../screen/geometry.ts"
import { lengthOfStroke, type Stroke } from "../../screen/lists/stroke.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { directionOf } from "../../screen/motion.ts"
import { mayBeOnKey } from "../../screen/secrets/keys.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { clearDoubt, hasFailed, noteAssumption } from "../../wda/lessons.ts"
import { type Route, routes } from "../../wda/routes.ts"
import type { Tuning } from "../../wda/session.ts"
import { write } from "../../wda/wda.ts"
import { fillsDisplay, frameOnly } from "../read/display.ts"
import { ScreenReader } from "../read/reader.ts"

/** A movement of fingers. Times are milliseconds. */
export type Touch =
  | { readonly kind: "tap" | "double_tap"; readonly at: Point }
  | { readonly kind: "long_press"; readonly at: Point; readonly millis: number }
  | Drag
  | { readonly kind: "pinch"; readonly at: Point; readonly scale: number; readonly reach: number }

/**
 * A list coasts on at the speed of the finger's last movement, however long the finger then rests. So the paces differ in
 * how they end.
 * - `steady` slows down for its last two points, and `flick` does not.
 * - `glide` is the fastest way known to scroll by a set distance. `exact` is XCTest's own drag, slower and surer.
 */
export interface Drag {
  readonly kind: "drag"
  readonly at: Point
  readonly to: Point
  readonly pace: "steady" | "flick" | "glide" | "exact"
  readonly millis: number
  readonly holdMillis?: number
}

const TAP_MILLIS = 50
const DOUBLE_TAP_GAP_MILLIS = 100
const PINCH_MILLIS = 400
const FLICK_MILLIS = 120

/** Each move of a glide: the share of the distance covered by its end, and its milliseconds. A faster start loses distance. */
const GLIDE = [
  [0.04, 80],
  [0.92, 200],
  [0.99, 120],
  [1, 80]
] as const
/** A finger speed, in points per millisecond, that is too slow to make a list coast. */
const SLOW = 0.25
/** Each point of a gesture costs the phone time, so a stroke up to this long is one slow move. */
const SHORT = 130

const moveTo = ({ x, y }: Point, duration = 0): object => ({ type: "pointerMove", duration, x, y })
const pause = (duration: number): object => ({ type: "pause", duration })
const DOWN = { type: "pointerDown", button: 0 }
const UP = { type: "pointerUp", button: 0 }

const movesOf = ({ at, to, pace, millis }: Drag): ReadonlyArray<object> => {
  const length = lengthOfStroke({ from: at, to })
  const part = (share: number): Point => ({ x: at.x + (to.x - at.x) * share, y: at.y + (to.y - at.y) * share })
  if (pace === "flick" || length <= millis * SLOW) return [moveTo(to, millis)]
  return pace === "steady"
    ? [moveTo(part(1 - 2 / length), millis), moveTo(to, 80)]
    : GLIDE.map(([share, time]) => moveTo(part(share), time))
}

// A hold is a move in place, because a `pause` sends no event and so would not pick up a row or an icon.
const stroke = (drag: Drag): ReadonlyArray<object> => [
  moveTo(drag.at),
  DOWN,
  ...(drag.holdMillis ? [moveTo(drag.at, drag.holdMillis)] : []),
  ...movesOf(drag),
  UP
]

const fingersOf = (touch: Touch): ReadonlyArray<ReadonlyArray<object>> => {
  const { at } = touch
  switch (touch.kind) {
    case "tap":
      return [[moveTo(at), DOWN, pause(TAP_MILLIS), UP]]
    case "double_tap":
      return [[moveTo(at), DOWN, pause(TAP_MILLIS), UP, pause(DOUBLE_TAP_GAP_MILLIS), DOWN, pause(TAP_MILLIS), UP]]
    case "long_press":
      return [[moveTo(at), DOWN, moveTo(at, touch.millis), UP]]
    case "drag":
      return [stroke(touch)]
    case "pinch": {
      const [start, end] = touch.scale > 1 ? [touch.reach / touch.scale, touch.reach] : [touch.reach, touch.reach * touch.scale]
      return [-1, 1].map((side) =>
        stroke({
          kind: "drag",
          at: { ...at, x: at.x + side * start },
          to: { ...at, x: at.x + side * end },
          pace: "flick",
          millis: PINCH_MILLIS
        })
      )
    }
  }
}

/** XCTest's own gestures. They are slower, and rescale points for an app in a compatibility window. */
const rescaled = (touch: Touch): readonly [Route<"write">, object] => {
  const { x, y } = touch.at
  switch (touch.kind) {
    case "tap":
      return [routes.tap, { x, y }]
    case "double_tap":
      return [routes.doubleTap, { x, y }]
    case "long_press":
      return [routes.longPress, { x, y, duration: touch.millis / 1000 }]
    case "drag": {
      const path = { fromX: x, fromY: y, toX: touch.to.x, toY: touch.to.y }
      if (touch.pace === "glide" || touch.pace === "exact") return [routes.exactDrag, { ...path, duration: 0.1 }]
      const velocity = (Math.max(1, lengthOfStroke({ from: touch.at, to: touch.to })) / touch.millis) * 1000
      return [routes.drag, { ...path, pressDuration: (touch.holdMillis ?? 0) / 1000, velocity, holdDuration: 0 }]
    }
    case "pinch":
      return [routes.pinch, { scale: touch.scale, velocity: touch.scale > 1 ? 1 : -1 }]
  }
}

const markOf = (touch: Touch): TouchMark =>
  touch.kind === "drag"
    ? { kind: "drag", from: touch.at, to: touch.to, duration_ms: touch.millis }
    : { kind: "tap", point: touch.at }

const isGestureFault = (error: WriteError): boolean =>
  ["unknown error", "unknown command", "unsupported operation"].includes(error.code) && channelFault(error) === undefined

/** Records a failed gesture, which is never sent again. After a second failure, later touches use the fallback. */
const doubtGesture = (tuning: Tuning, direct: boolean) =>
  tuning.snapshotMaxDepth === 1
    ? noteAssumption("shallow_gestures", "doubted")
    : direct
      ? noteAssumption("actions", "doubted")
      : Effect.void

/** The place of the owner's touches is never kept, nor that of a key. A drag spells a word only across the keyboard. */
const isPrivate = Effect.fnUntraced(function* ({ kind, at }: Touch) {
  const screen = yield* ScreenReader.last
  if ((yield* Call).byPerson) return true
  return (kind !== "drag" || screen?.layout.keyboard !== undefined) && mayBeOnKey(screen, at)
})

/** Sends a touch. The caller must already have checked whether it needs the owner's approval. */
export const sendTouch = Effect.fnUntraced(function* (touch: Touch, viewport: Size, subject?: WriteSubject) {
  const actions = fingersOf(touch).map((moves, nth) => ({
    type: "pointer",
    id: `finger${nth + 1}`,
    parameters: { pointerType: "touch" },
    actions: moves
  }))
  const direct = !("pace" in touch && touch.pace === "exact") && !(yield* hasFailed("actions")) && (yield* fillsDisplay(viewport))
  const [route, body] = direct ? [routes.actions, { actions }] : rescaled(touch)
  const tuning = (yield* hasFailed("shallow_gestures")) ? {} : yield* frameOnly
  const opens = (yield* load(LAST_SCREEN))?.app === SPRINGBOARD ? "" : undefined
  const seconds = route.seconds + ("millis" in touch ? touch.millis / 1000 : 0)
  const unlogged = yield* isPrivate(touch)
  yield* write(route, {
    body,
    unlogged,
    seconds,
    tuning,
    opens,
    drags: touch.kind === "drag" ? directionOf(touch.at, touch.to) : undefined,
    subject: unlogged ? subject : { ...subject, point: [round(touch.at.x), round(touch.at.y)] }
  }).pipe(Effect.tapError((error) => (isGestureFault(error) ? doubtGesture(tuning, direct) : Effect.void)))
  if (direct) yield* clearDoubt("actions")
  if (!unlogged) yield* noteTouch(markOf(touch), viewport)
})

/** A stroke that scrolls by its own length, or turns a page. */
export const scrollTouch = (path: Stroke, exact = false): Drag => {
  const length = lengthOfStroke(path)
  const millis = path.flick ? FLICK_MILLIS : length <= SHORT ? Math.ceil(length / SLOW) : 480
  return { kind: "drag", at: path.from, to: path.to, pace: path.flick ? "flick" : exact ? "exact" : "glide", millis }
}

/** A list coasts this many points for each point a millisecond by which the finger lifts faster than `from`, as measured on a phone. */
const COAST = { from: 0.3, millis: 480 }

/** A stroke that lifts at the speed which carries a list about `distance` in all, or as far as a flick can. */
export const flingTouch = (path: Stroke, distance: number): Drag => {
  const length = lengthOfStroke(path)
  const speed = COAST.from + (distance - length) / COAST.millis
  return { kind: "drag", at: path.from, to: path.to, pace: "flick", millis: Math.max(FLICK_MILLIS, Math.round(length / speed)) }
}
