import * as Effect from "effect/Effect"
import { defaulted, integer, optional, text } from "../../core/arguments.ts"
import { writesSoFar } from "../../core/call.ts"
import { NoScrollProgress, type ReadError, ScrollContextChanged, type ScrollError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Flag, maybe, OneOf, struct, Text } from "../../core/shapes.ts"
import { viewportAround } from "../../phone/input/guarded-touch.ts"
import { modalInTheWay, stillScreenWithAlert } from "../../phone/lists/scroll.ts"
import { screenToSwipe, swipeAcross } from "../../phone/lists/swipe.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { failShowing } from "../../phone/read/observation.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import { contextChanges, LIES, scrolledIn } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import { act, actionResult, type ObserveMode, SENT, VERIFIED, wantsTree } from "../../steps/act.ts"
import type { Work } from "../../steps/plan.ts"
import { Direction, flag, followUpFields, Region } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const SwipeResult = actionResult(() => ({
  strategy: OneOf("short_drag"),
  attempts: OneOf(1),
  progress_verified: Flag,
  changed: maybe(OneOf(true)),
  verification_scope: maybe(Text)
}))

/** Whether anything moved is checked only with `verify`. */
export type SwipeResult = typeof SwipeResult.Type

const stop = (error: ScrollError, screen: Screen, observe: ObserveMode): Work<never, ScrollError | ReadError> =>
  wantsTree(observe) ? failShowing(error, screen) : Effect.fail(error)

const Arguments = struct(() => ({
  direction: defaulted(Direction, "up", "Where the finger goes; up shows what is below"),
  region: optional(Region),
  observation_id: optional(text()),
  verify: flag(),
  ...followUpFields,
  max_attempts: optional(integer(1, 2), "Ignored")
}))

const swipeOnce = Effect.fnUntraced(function* (args: typeof Arguments.Type) {
  const { direction, region: given, observation_id: id, verify, observe } = args
  const before = verify ? yield* stillScreenWithAlert : undefined
  const viewport = yield* viewportAround(given === undefined ? [] : [given], { id, scope: "region" })
  const region = given ?? defaultRegion(viewport)
  const blocked = before && modalInTheWay(before, region, given !== undefined)
  if (before !== undefined && blocked !== undefined) return yield* stop(blocked, before, observe)
  const length = yield* swipeAcross(given, direction, viewport, before ?? (yield* screenToSwipe))
  const sent: SwipeResult = { ...SENT, strategy: "short_drag", attempts: 1, progress_verified: false }
  if (before === undefined) return { result: sent, dragged: length }
  const after = yield* ScreenReader.settled({ dragged: length })
  const moved = scrolledIn(before, after.screen, region, direction)
  const screen = yield* withSystemAlert(after.screen, !moved)
  const reasons = contextChanges(before, screen).filter((reason) => reason !== "page_changed")
  const unverified = { verified: false, changed: false }
  const failure = (): ScrollError =>
    reasons.length > 0
      ? new ScrollContextChanged("The screen changed under the swipe.", { reasons, ...unverified })
      : new NoScrollProgress(`Nothing in the region was seen to move. It may have no more ${LIES[direction]}.`, {
          region,
          ...unverified
        })
  if (reasons.length > 0 || !moved) return yield* stop(failure(), screen, observe)
  const result: SwipeResult = {
    ...sent,
    ...VERIFIED,
    changed: true,
    progress_verified: true,
    verification_scope: "content in the region moved"
  }
  return { result, after }
})

/** Makes one short swipe. */
export const swipe = defineTool({
  ...ACTION,
  name: "pua_swipe",
  description: "One short swipe; verify checks that content moved. To reach a row use pua_scroll_find.",
  arguments: Arguments,
  result: SwipeResult,
  inFlow: () => ({ touches: true, onlyScrolls: true }),
  run: (args) =>
    Effect.flatMap(writesSoFar, (earlier) =>
      Effect.catchAll(act(args, swipeOnce(args)), (error) =>
        Effect.flatMap(writesSoFar, (writes) => Effect.fail(writes > earlier ? withDetails(error, { attempts: 1 }) : error))
      )
    )
})
