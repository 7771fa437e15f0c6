import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaulted, integer, optional, text } from "../../core/arguments.ts"
import { Call } from "../../core/call.ts"
import { NoScrollProgress, type ReadError, ScrollContextChanged, type ScrollError, withDetails } from "../../core/errors.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { viewportAround } from "../../phone/input/guarded-touch.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { failShowing } from "../../phone/read/observation.ts"
import { act, type ActionResult, type ObserveMode, SENT, VERIFIED, wantsTree } from "../../steps/act.ts"
import { rememberedScreen } from "../../phone/read/source.ts"
import { modalInTheWay, settledScreenWithAlert, swipeAcross } from "../../phone/lists/scroll.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import { contextChanges, HEADINGS, scrolledIn } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import { Direction, flag, followUpFields, Region } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** Whether anything moved is checked only with `verify`. */
export interface SwipeResult extends ActionResult {
  readonly strategy: "short_drag"
  readonly attempts: 1
  readonly progress_verified: boolean
  readonly changed?: true
  readonly verification_scope?: string
}

const stop = (
  error: ScrollError,
  screen: Screen,
  observe: ObserveMode
): Effect.Effect<never, ScrollError | ReadError, PhoneContext> =>
  wantsTree(observe) ? failShowing(error, screen) : Effect.fail(error)

const Arguments = Schema.Struct({
  direction: defaulted(Direction, "up", "Where the finger goes; up shows what is below"),
  region: optional(Region),
  observation_id: optional(text()),
  verify: flag(),
  ...followUpFields,
  max_attempts: optional(integer(1, 2), "Ignored")
})

const swipeOnce = Effect.fnUntraced(function* ({
  direction,
  region: given,
  observation_id: id,
  verify,
  observe
}: typeof Arguments.Type) {
  const before = verify ? yield* settledScreenWithAlert : undefined
  const viewport = yield* viewportAround(given === undefined ? [] : [given], { id, scope: "region" })
  const region = given ?? defaultRegion(viewport)
  const blocked = before && modalInTheWay(before, region, given !== undefined)
  if (before !== undefined && blocked !== undefined) return yield* stop(blocked, before, observe)
  const length = yield* swipeAcross(
    region,
    direction,
    viewport,
    before ?? (HEADINGS[direction].x === 0 ? yield* rememberedScreen() : undefined)
  )
  const sent: SwipeResult = { ...SENT, strategy: "short_drag", attempts: 1, progress_verified: false }
  if (before === undefined) return { result: sent, dragged: length }
  const after = yield* settledScreen({ dragged: length })
  const moved = scrolledIn(before, after.screen, region, direction)
  const screen = yield* withSystemAlert(after.screen, !moved)
  const reasons = contextChanges(before, screen).filter((reason) => reason !== "page_changed")
  const unverified = { verified: false, changed: false }
  if (reasons.length > 0)
    return yield* stop(
      new ScrollContextChanged("The screen changed under the swipe.", { reasons, ...unverified }),
      screen,
      observe
    )
  if (!moved)
    return yield* stop(
      new NoScrollProgress("Nothing in the region was seen to move.", { region, ...unverified }),
      screen,
      observe
    )
  const result: SwipeResult = {
    ...sent,
    ...VERIFIED,
    changed: true,
    progress_verified: true,
    verification_scope: "content in the region moved"
  }
  return { result, after }
})

export const swipe = defineTool({
  name: "pua_swipe",
  description: "One short swipe; verify checks that content moved. To reach a row use pua_scroll_find.",
  character: "destructive",
  access: "acts",
  arguments: Arguments,
  run: (args) =>
    Effect.flatMap(Call, (call) => {
      const earlier = call.writes
      return Effect.mapError(act(args, swipeOnce(args)), (error) =>
        call.writes > earlier ? withDetails(error, { attempts: 1 }) : error
      )
    })
})
