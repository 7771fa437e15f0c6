// Every touch that an agent makes is judged here, on the screen as it is now, before it is sent.
import * as Effect from "effect/Effect"
import { Call, writesSoFar } from "../../core/call.ts"
import { InvalidArgument } from "../../core/errors.ts"
import { restUntil } from "../../core/pace.ts"
import { noteOwnerActed } from "../../owner/approvals.ts"
import type { WriteSubject } from "../../owner/audit.ts"
import { heldTouch, pressesReturn } from "../../owner/holds/held.ts"
import { couldPress, type Finger, linesReached } from "../../owner/holds/reach.ts"
import { Policy } from "../../owner/policy.ts"
import { area, encloses, frameOf, contains, type Point, type Rect, type Size } from "../../screen/geometry.ts"
import { isUnreadable, type Screen, showsNothing } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { readJournal } from "../../wda/journal.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { appQuit, appThatQuit } from "../read/crash.ts"
import { requireFresh } from "../read/observation.ts"
import { lastWriteEndedAt } from "../read/quiet.ts"
import { ScreenReader } from "../read/reader.ts"
import type { Target } from "../target/target.ts"
import { approveReturnOn, approveUnseen, pictureToJudge, requireApproval, screenToJudge } from "./approval.ts"
import { leaveSecretKeys } from "./secrets.ts"
import { sendTouch, type Touch } from "./touch.ts"

/** Fails if a touch on a screen that has just been read is not the agent's to make. `target` is what a selector meant. */
const judgeTouch = Effect.fnUntraced(function* (screen: Screen, finger: Finger, target?: ScreenNode) {
  const quit = yield* appThatQuit(screen)
  if (quit !== undefined) return yield* appQuit(quit)
  yield* leaveSecretKeys(screen, finger.at)
  if (pressesReturn(screen, finger, target)) return yield* approveReturnOn(screen)
  yield* requireApproval(heldTouch(screen, finger, yield* Policy, target))
})

/** Judges setting a target's value as the touch that it stands for. A slider is dragged, and may be a "Slide to pay". */
export const approveTarget = Effect.fnUntraced(function* ({ screen, node, point }: Target) {
  if (node.type !== "Slider") return yield* judgeTouch(screen, { at: point }, node)
  yield* judgeTouch((yield* screenToJudge) ?? screen, { at: point, to: { ...point, x: point.x + node.rect.width } })
})

/** Touches a confirmed target, unless it waits for the owner. */
export const touchTarget = Effect.fnUntraced(function* (target: Target, touch: Touch = { kind: "tap", at: target.point }) {
  yield* judgeTouch(target.screen, touch, target.node)
  yield* sendTouch(touch, target.screen.layout.viewport, { app: target.screen.app, type: target.node.type })
})

/** Makes a touch that was worked out from a screen which has just been read, unless it waits for the owner. */
export const touchOn = Effect.fnUntraced(function* (screen: Screen, touch: Touch, subject?: WriteSubject) {
  yield* judgeTouch(screen, touch)
  yield* sendTouch(touch, screen.layout.viewport, { app: screen.app, ...subject })
})

/** iOS drops touches during an app's opening animation, although its tree is already complete. */
const OPENING_MILLIS = 800

/** Touches by coordinates. The owner's own touch needs no approval, and so no read. */
export const touchPoint = Effect.fnUntraced(function* (touch: Touch, viewport: Size) {
  const writeEnded = yield* lastWriteEndedAt
  if (writeEnded !== undefined && (yield* readJournal).opens !== undefined) yield* restUntil(writeEnded + OPENING_MILLIS)
  if ((yield* Call).byPerson) return yield* Effect.zipRight(noteOwnerActed(touch.at), sendTouch(touch, viewport))
  const earlier = yield* ScreenReader.remembered()
  const read = yield* screenToJudge
  const screen = read === undefined ? yield* pictureToJudge(viewport) : yield* withSystemAlert(read, false)
  if (!showsNothing(screen) || screen.systemAlert !== undefined) yield* judgeTouch(screen, touch)
  // OCR may have missed the very control that was held, so only a text under the finger shows that it has gone.
  if (isUnreadable(screen) && screen.systemAlert === undefined && linesReached(screen, touch).length === 0) {
    // No tree can show that the animation of this call's last write has ended.
    if (showsNothing(screen) && writeEnded !== undefined && (yield* writesSoFar) > 0) yield* Effect.ignore(ScreenReader.picture)
    const heldBefore = earlier && heldTouch(earlier, touch, yield* Policy)
    yield* approveUnseen(heldBefore, ({ place }) => place !== undefined && couldPress(touch, place.box))
  }
  yield* sendTouch(touch, viewport)
})

/** The viewport, once points and regions that a caller gave are known to lie in it. */
export const viewportAround = Effect.fnUntraced(function* (
  places: ReadonlyArray<Point | Rect>,
  observation?: { readonly id: string | undefined; readonly scope: "page" | "region" }
) {
  const fits = (size: Size): boolean =>
    places.every((place) => ("width" in place ? encloses(frameOf(size), place) : contains(frameOf(size), place)))
  // The touch is going to need a read, which gives the size too.
  if (observation?.id === undefined && (yield* ScreenReader.knownViewport) === undefined) yield* screenToJudge
  const viewport =
    observation?.id === undefined ? yield* ScreenReader.viewport(fits) : yield* requireFresh(observation.id, observation.scope)
  // If the screen's size is unknown, any coordinates are accepted.
  if (fits(viewport) || (area(viewport) === 0 && places.length > 0)) return viewport
  return yield* new InvalidArgument(
    `The coordinates lie outside the screen, which is ${viewport.width} by ${viewport.height} points.`,
    { viewport }
  )
})
