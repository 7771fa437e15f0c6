import * as Effect from "effect/Effect"
import { Call } from "../../core/call.ts"
import {
  type ApprovalRequired,
  InvalidArgument,
  type ReadError,
  type StaleObservation,
  type StateUnavailable,
  type TouchError
} from "../../core/errors.ts"
import { restUntil } from "../../core/pace.ts"
import { spendApproval } from "../../owner/approvals.ts"
import { type HeldArea, heldAreas, heldTarget } from "../../owner/holds.ts"
import { Policy } from "../../owner/policy.ts"
import { area, encloses, frameOf, holds, padded, type Point, type Rect, type Size } from "../../screen/geometry.ts"
import { isUnreadable } from "../../screen/screen.ts"
import type { Store } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { viewportWhere } from "../read/viewport.ts"
import { loadLastScreen, rulesOf } from "../read/last-screen.ts"
import type { PhoneContext } from "../conversation.ts"
import { requireFresh } from "../read/observation.ts"
import { settledPicture } from "../read/capture.ts"
import { stirredAt } from "../read/quiet.ts"
import { settledScreen } from "../read/settle.ts"
import type { Target } from "../target/target.ts"
import { sendTouch, type Touch } from "./touch.ts"

/** iOS still counts a finger that lifts this close to a button as a press of it. */
const PRESS_REACH = 70

/** Whether a touch could press what is drawn in `box`. A drag sideways could be a "slide to pay"; a long one upwards scrolls. */
const couldPress = (touch: Touch, box: Rect): boolean => {
  if (!holds(box, touch.at)) return false
  if (touch.kind !== "drag") return true
  const sideways = Math.abs(touch.to.x - touch.at.x) > Math.abs(touch.to.y - touch.at.y)
  return sideways || holds(padded(box, PRESS_REACH), touch.to)
}

/** Fails if pressing a target waits for the owner, and otherwise uses up any approval that it needs. */
export const approveTarget = ({
  screen,
  node,
  point
}: Target): Effect.Effect<void, ApprovalRequired | StateUnavailable, Policy | Store> =>
  Effect.flatMap(Policy, (policy) => {
    const held = heldTarget(screen, node, point, policy)
    return held === undefined ? Effect.void : spendApproval(held)
  })

/** Touches a confirmed target, unless it waits for the owner. */
export const touchTarget = (
  target: Target,
  touch: Touch = { kind: "tap", at: target.point }
): Effect.Effect<void, TouchError, PhoneContext> =>
  Effect.zipRight(
    approveTarget(target),
    sendTouch(touch, target.screen.layout.viewport, { app: target.screen.app, type: target.node.type })
  )

const heldAt = (touch: Touch): Effect.Effect<HeldArea | undefined, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const policy = yield* Policy
    const last = yield* loadLastScreen
    const held = last?.held.find(({ box }) => couldPress(touch, box))
    // An approval names a control, so it is asked for and spent only on a screen that has just been read.
    const mustRead = policy.strict === true || held !== undefined || (last !== undefined && last.rules !== rulesOf(policy))
    if (!mustRead) return undefined
    const { screen } = yield* settledScreen()
    // A read that fails to show the control does not show that it has gone.
    const unrefuted = isUnreadable(screen) && last?.writes === (yield* readJournal).writes
    return unrefuted ? held : heldAreas(screen, policy).find(({ box }) => couldPress(touch, box))
  })

/** A touch vanishes while an app zooms open, although its tree is whole by then. */
const OPENING_MILLIS = 800

/** Touches by coordinates, which need no tree. The last screen that any process read says whether the owner must approve. */
export const touchPoint = (touch: Touch, viewport: Size): Effect.Effect<void, TouchError, PhoneContext> =>
  Effect.gen(function* () {
    const call = yield* Call
    const stirred = yield* stirredAt
    if (stirred !== undefined && (yield* readJournal).opens !== undefined) yield* restUntil(stirred + OPENING_MILLIS)
    // No model's turn has passed since the step before, so its transition may still be running.
    if (stirred !== undefined && call.writes > 0) yield* Effect.orElse(settledPicture, () => settledScreen())
    const held = call.byPerson ? undefined : yield* heldAt(touch)
    if (held !== undefined) yield* spendApproval(held)
    yield* sendTouch(touch, viewport)
  })

/** The viewport, once points and regions that a caller gave are known to lie in it. */
export const viewportAround = (
  places: ReadonlyArray<Point | Rect>,
  observation?: { readonly id: string | undefined; readonly scope: "page" | "region" }
): Effect.Effect<Size, ReadError | StaleObservation | InvalidArgument, PhoneContext> =>
  Effect.gen(function* () {
    const fits = (size: Size): boolean =>
      places.every((place) => ("width" in place ? encloses(frameOf(size), place) : holds(frameOf(size), place)))
    const viewport =
      observation?.id === undefined ? yield* viewportWhere(fits) : yield* requireFresh(observation.id, observation.scope)
    // A screen of unknown size has no outside.
    if (fits(viewport) || (area(viewport) === 0 && places.length > 0)) return viewport
    return yield* new InvalidArgument(
      `The coordinates lie outside the screen, which is ${viewport.width} by ${viewport.height} points.`,
      { viewport }
    )
  })
