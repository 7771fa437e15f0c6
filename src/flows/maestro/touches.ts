// Maestro's taps and swipes. Each goes the way of every other touch: its target is confirmed, and it can be held.
import * as Effect from "effect/Effect"
import { InvalidArgument, OccludedTarget, type ToolError } from "../../core/errors.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import { touchPoint, touchTarget, viewportAround } from "../../phone/input/guarded-touch.ts"
import type { Touch } from "../../phone/input/touch.ts"
import { pressAlertButton, withSystemAlert } from "../../phone/read/alerts.ts"
import { ScreenReader, stillScreen } from "../../phone/read/reader.ts"
import { matchesOn } from "../../phone/target/lookup.ts"
import { failForMiss } from "../../phone/target/miss.ts"
import type { Target } from "../../phone/target/target.ts"
import { uncoveredPart } from "../../screen/cover/layout.ts"
import { centre, frameOf, padded, type Point, type Rect } from "../../screen/geometry.ts"
import { lengthOfStroke } from "../../screen/lists/stroke.ts"
import type { Selector } from "../../screen/match/match.ts"
import { textMeets } from "../../screen/match/query.ts"
import type { Screen } from "../../screen/screen.ts"
import { isSeen } from "../../steps/condition.ts"
import type { Work } from "../../steps/plan.ts"
import { seek } from "../../steps/wait.ts"
import { type FlowStep, stepAt } from "../file/nodes.ts"
import { awaiting, type Command, type Commands, doing, type Given, lookupSeconds } from "./command.ts"
import { hasSelector, selectorOf, shareOf, type Spot, spotIn } from "./selectors.ts"

/** Makes a touch from where it begins and the screen's frame. */
type Movement = (at: Point, frame: Rect) => Touch

/** iOS takes a finger that moves less than this for a tap. */
const SHORTEST_SWIPE = 12

const notATap = (touch: Touch): Effect.Effect<Touch, InvalidArgument> =>
  touch.kind === "drag" && lengthOfStroke({ from: touch.at, to: touch.to }) < SHORTEST_SWIPE
    ? new InvalidArgument("The swipe would be so short that it taps, so it was not made. Begin it further from where it ends.")
    : Effect.succeed(touch)

const touchAt = Effect.fnUntraced(function* (spot: Spot, movement: Movement) {
  const frame = frameOf((yield* ScreenReader.remembered())?.layout.viewport ?? (yield* ScreenReader.freshViewport))
  const touch = yield* notATap(movement(spot(frame), frame))
  yield* touchPoint(touch, yield* viewportAround("to" in touch ? [touch.at, touch.to] : [touch.at]))
})

const touchFound = Effect.fnUntraced(function* (target: Target, spot: Spot | undefined, movement: Movement, kind: string) {
  const { screen, node, matches } = target
  const [meant = node] = matches
  const isOpen = (point: Point): boolean =>
    uncoveredPart(screen.layout, meant, padded({ ...point, width: 0, height: 0 }, 0.5)) !== undefined
  // A tap is aimed at a row's text, which would leave a swipe no room.
  const usual = kind === "swipe" && isOpen(centre(meant.rect)) ? centre(meant.rect) : target.point
  const at = spot?.(meant.rect) ?? usual
  if (spot !== undefined && !isOpen(at))
    return yield* new OccludedTarget("That point of the target is covered, or lies outside it.", {
      viewport: screen.layout.viewport
    })
  yield* touchTarget(target, yield* notATap(movement(at, frameOf(screen.layout.viewport))))
})

/** Presses the button of a system alert that a selector names, and says whether there was one. */
const answerAlert = Effect.fnUntraced(function* (screen: Screen, { query }: Selector) {
  const alert = screen.systemAlert ?? (yield* withSystemAlert(screen, false)).systemAlert
  const button = query && alert?.buttons.find((label) => textMeets(query, label))
  if (alert !== undefined && button !== undefined) yield* pressAlertButton(alert, button)
  return button !== undefined
})

const touchSelector = Effect.fnUntraced(function* (selector: Selector, spot: Spot | undefined, movement: Movement, kind: string) {
  const isTap = kind === "tap"
  const known = (yield* ScreenReader.remembered()) ?? (yield* stillScreen)
  const isInTree = (yield* matchesOn(known, selector))?.some((node) => isSeen(known, node)) !== false
  if (isTap && !isInTree && (yield* answerAlert(known, selector))) return
  const found = yield* seek(selector)
  if (found._tag === "Met") return yield* touchFound(found, spot, movement, kind)
  if (!(isTap && (yield* answerAlert(found.screen, selector)))) yield* failForMiss(selector, found)
})

interface Aim {
  readonly selector: Selector | undefined
  readonly spot: Spot | undefined
}

const touchStep = (given: Given, kind: string, { selector, spot }: Aim, movement: Movement, pauseMillis = 0): FlowStep => {
  const waits = selector && awaiting({ want: "in_reach", selector }, lookupSeconds(given))
  const touch: Work<void, ToolError> =
    selector === undefined ? touchAt(spot ?? centre, movement) : touchSelector(selector, spot, movement, kind)
  const pause = Effect.flatMap(phoneTime, (now) => restUntil(now + pauseMillis))
  return stepAt(given.place, kind, {
    ...waits,
    ...doing("acts", Effect.zipRight(pause, touch)),
    traits: { ...waits?.traits, touches: true }
  })
}

const LONG_PRESS_MILLIS = 3000

const tapping = (kind: string, movement: Movement): Command => ({
  lone: "text",
  steps: (given) => {
    const { fields } = given
    const aim = {
      spot: spotIn(fields, "point"),
      selector: fields.has("point") && !hasSelector(fields) ? undefined : selectorOf(fields)
    }
    const [times = 1, delay = 100] = [fields.integer("repeat", 1, 1000), fields.number("delay", 0, 60_000)]
    for (const name of ["retryTapIfNoChange", "waitUntilVisible"].filter((each) => fields.flag(each)))
      fields.warn("is ignored: a tap that changed nothing on screen may still have been acted on, so it is not sent again", name)
    fields.number("waitToSettleTimeoutMs", 0, Infinity)
    return Array.from({ length: times }, (_, nth) => touchStep(given, kind, aim, movement, nth === 0 ? 0 : delay))
  }
})

export const DIRECTIONS = ["UP", "DOWN", "LEFT", "RIGHT"] as const

/** Where a finger that moves each way begins and ends, as shares of the screen. */
const SWEEPS = {
  UP: [shareOf(0.5, 0.9), shareOf(0.5, 0.1)],
  DOWN: [shareOf(0.5, 0.2), shareOf(0.5, 0.9)],
  LEFT: [shareOf(0.9, 0.5), shareOf(0.1, 0.5)],
  RIGHT: [shareOf(0.1, 0.5), shareOf(0.9, 0.5)]
} as const

const SWIPE_MILLIS = 400
/** Points a millisecond. A short swipe that took the usual time would be too slow to turn a page. */
const LEAST_SPEED = 0.8

const dragTo =
  (end: (at: Point, frame: Rect) => Point, given: number | undefined): Movement =>
  (at, frame) => {
    const to = end(at, frame)
    const millis = given ?? Math.max(1, Math.min(SWIPE_MILLIS, Math.round(lengthOfStroke({ from: at, to }) / LEAST_SPEED)))
    return { kind: "drag", at, to, pace: "flick", millis }
  }

const swipe: Command["steps"] = (given) => {
  const { fields } = given
  const [direction = "UP", millis] = [fields.oneOf("direction", DIRECTIONS), fields.number("duration", 1, 60_000)]
  const [start, end] = [spotIn(fields, "start"), spotIn(fields, "end")]
  fields.number("waitToSettleTimeoutMs", 0, Infinity)
  const byPoints = fields.has("start") || fields.has("end")
  if (byPoints) fields.require("start", "end")
  else if (!fields.has("direction")) fields.lacks("needs a direction, or start and end")
  if (byPoints && fields.has("direction")) fields.refuse("takes a direction, or start and end, and not both")
  if (byPoints && fields.has("from")) fields.warn("is ignored beside start and end, as Maestro ignores it", "from")
  const from = byPoints ? undefined : fields.child("from", "text")
  const [first, last] = SWEEPS[direction]
  const aim = { selector: from && selectorOf(from), spot: from === undefined ? (start ?? first) : spotIn(from, "point") }
  const axis = direction === "UP" || direction === "DOWN" ? "y" : "x"
  // From an element that lies beyond the usual end, the finger would go the wrong way.
  const furthest = direction === "UP" || direction === "LEFT" ? Math.min : Math.max
  const onwards = (at: Point, frame: Rect): Point => end?.(frame) ?? { ...at, [axis]: furthest(at[axis], last(frame)[axis]) }
  return [touchStep(given, "swipe", aim, dragTo(onwards, millis))]
}

export const TOUCHES: Commands = {
  tapOn: tapping("tap", (at) => ({ kind: "tap", at })),
  doubleTapOn: tapping("gesture", (at) => ({ kind: "double_tap", at })),
  longPressOn: tapping("gesture", (at) => ({ kind: "long_press", at, millis: LONG_PRESS_MILLIS })),
  swipe: { steps: swipe },
  scroll: {
    steps: (given) => [
      touchStep(
        given,
        "swipe",
        { selector: undefined, spot: centre },
        dragTo((_, frame) => SWEEPS.UP[1](frame), 333)
      )
    ]
  }
}
