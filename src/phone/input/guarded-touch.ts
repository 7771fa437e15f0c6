import * as Effect from "effect/Effect"
import { Call, writesSoFar } from "../../core/call.ts"
import { InvalidArgument } from "../../core/errors.ts"
import { restUntil } from "../../core/pace.ts"
import { noteOwnerActed, spendApproval } from "../../owner/approvals.ts"
import { heldAreas, heldTarget } from "../../owner/holds.ts"
import { Policy } from "../../owner/policy.ts"
import { area, encloses, frameOf, contains, padded, type Point, type Rect, type Size } from "../../screen/geometry.ts"
import { isUnreadable } from "../../screen/screen.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { rulesOf } from "../read/last-screen.ts"
import { requireFresh } from "../read/observation.ts"
import { lastWriteEndedAt } from "../read/quiet.ts"
import { ScreenReader, stillScreen } from "../read/reader.ts"
import type { Target } from "../target/target.ts"
import { sendTouch, type Touch } from "./touch.ts"

/** iOS still counts a finger that lifts this close to a button as a press of it. */
const PRESS_REACH = 70

/** Whether a touch could press what is drawn in `box`. A drag sideways could be a "slide to pay"; a long one upwards scrolls. */
const couldPress = (touch: Touch, box: Rect): boolean => {
  if (!contains(box, touch.at)) return false
  if (touch.kind !== "drag") return true
  const sideways = Math.abs(touch.to.x - touch.at.x) > Math.abs(touch.to.y - touch.at.y)
  return sideways || contains(padded(box, PRESS_REACH), touch.to)
}

/** Fails if pressing a target waits for the owner, and otherwise uses up any approval that it needs. */
export const approveTarget = Effect.fnUntraced(function* ({ screen, node, point }: Target) {
  const held = heldTarget(screen, node, point, yield* Policy)
  if (held !== undefined) yield* spendApproval(held)
})

/** Touches a confirmed target, unless it waits for the owner. */
export const touchTarget = Effect.fnUntraced(function* (target: Target, touch: Touch = { kind: "tap", at: target.point }) {
  yield* approveTarget(target)
  yield* sendTouch(touch, target.screen.layout.viewport, { app: target.screen.app, type: target.node.type })
})

const heldAt = Effect.fnUntraced(function* (touch: Touch) {
  const policy = yield* Policy
  const last = yield* load(LAST_SCREEN)
  const held = last?.held.find(({ box }) => couldPress(touch, box))
  // An approval names a control, so it is asked for and spent only on a screen that has just been read.
  const mustRead = policy.strict === true || held !== undefined || (last !== undefined && last.rules !== rulesOf(policy))
  if (!mustRead) return undefined
  const screen = yield* stillScreen
  // An unreadable screen does not prove that the held control has gone.
  const unrefuted = isUnreadable(screen) && last?.writes === (yield* readJournal).writes
  return unrefuted ? held : heldAreas(screen, policy).find(({ box }) => couldPress(touch, box))
})

/** iOS drops touches during an app's opening animation, although its tree is already complete. */
const OPENING_MILLIS = 800

/** Touches by coordinates, which need no tree. The last screen that any process read says whether the owner must approve. */
export const touchPoint = Effect.fnUntraced(function* (touch: Touch, viewport: Size) {
  const writeEnded = yield* lastWriteEndedAt
  if (writeEnded !== undefined && (yield* readJournal).opens !== undefined) yield* restUntil(writeEnded + OPENING_MILLIS)
  // This call has just sent a write, with no pause for the model to think, so its animation may still be running.
  if (writeEnded !== undefined && (yield* writesSoFar) > 0)
    yield* Effect.orElse(ScreenReader.picture, () => ScreenReader.settled())
  if ((yield* Call).byPerson) yield* noteOwnerActed(touch.at)
  const held = (yield* Call).byPerson ? undefined : yield* heldAt(touch)
  if (held !== undefined) yield* spendApproval(held)
  yield* sendTouch(touch, viewport)
})

/** The viewport, once points and regions that a caller gave are known to lie in it. */
export const viewportAround = Effect.fnUntraced(function* (
  places: ReadonlyArray<Point | Rect>,
  observation?: { readonly id: string | undefined; readonly scope: "page" | "region" }
) {
  const fits = (size: Size): boolean =>
    places.every((place) => ("width" in place ? encloses(frameOf(size), place) : contains(frameOf(size), place)))
  const viewport =
    observation?.id === undefined ? yield* ScreenReader.viewport(fits) : yield* requireFresh(observation.id, observation.scope)
  // If the screen's size is unknown, any coordinates are accepted.
  if (fits(viewport) || (area(viewport) === 0 && places.length > 0)) return viewport
  return yield* new InvalidArgument(
    `The coordinates lie outside the screen, which is ${viewport.width} by ${viewport.height} points.`,
    { viewport }
  )
})
