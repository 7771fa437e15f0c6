import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { progress, writesSoFar } from "../core/call.ts"
import { Flag, type LazyStruct, maybe, Observation, OneOf, struct } from "../core/shapes.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { present, presentPicture } from "../phone/read/observation.ts"
import { ScreenReader, type SettledScreen } from "../phone/read/reader.ts"
import type { Selector } from "../screen/match/match.ts"
import { isUnchanged, samePictures } from "../screen/motion.ts"
import { hasPictureTexts, isUnreadable, type Screen } from "../screen/screen.ts"
import { expectThat, Postcondition } from "./wait.ts"

export type ObserveMode = "none" | "tree" | "diff" | "screenshot" | "both"

/** What every action can be asked to do once it has acted. */
export interface FollowUp {
  readonly expect?: Selector | undefined
  readonly observe: ObserveMode
}

/** The schema of an action's result, with the fields that its tool adds. */
export const actionResult = <Fields extends Schema.Struct.Fields>(
  more: () => Fields
): LazyStruct<ReturnType<typeof actionFields> & Fields> => struct(() => ({ ...actionFields(), ...more() }))

const actionFields = () => ({
  action_executed: Flag,
  action_complete: Flag,
  verified: Flag,
  verification_deferred: Flag,
  /** The target, or what `verified` rests on, was recognised in a screenshot. */
  evidence: maybe(OneOf("picture")),
  postcondition: maybe(Postcondition),
  observation: maybe(Observation)
})

export const ActionResult = struct(actionFields)

/** `action_executed` says that the action was sent; only `verified` says that it was seen to work. */
export type ActionResult = typeof ActionResult.Type

export const SENT: ActionResult = { action_executed: true, action_complete: true, verified: false, verification_deferred: true }
export const VERIFIED: ActionResult = { ...SENT, verified: true, verification_deferred: false }

export const EXPECT_SECONDS = 6

export const wantsTree = (mode: ObserveMode): boolean => mode !== "none" && mode !== "screenshot"

export interface Acted<Result> {
  readonly result: Result
  /** The screen after the action, where the action has read it already. */
  readonly after?: SettledScreen | undefined
  /** The length of the drag, where the action was one. */
  readonly dragged?: number
}

const outlineAfter = Effect.fnUntraced(function* (
  mode: ObserveMode,
  before: Screen | undefined,
  { screen, settled }: SettledScreen
) {
  // A touch that changed nothing may have gone to a system alert that the tree does not show.
  const same = before !== undefined && isUnchanged(before, screen)
  const seen = yield* withSystemAlert(screen, same || isUnreadable(screen))
  const unchanged = same && seen.systemAlert === undefined && !isUnreadable(screen)
  const extra = { ...(unchanged && { unchanged: true as const }), ...(!settled && { settled: false as const }) }
  const hasChanged = before === undefined ? undefined : !samePictures(before, screen)
  return yield* present(seen, { asDiff: mode === "diff", hasChanged, withPicture: mode === "both", extra })
})

/** What an `observe` argument asks for. `before` is the screen before an action, if there was one. */
export const observeAs = Effect.fnUntraced(function* (mode: ObserveMode, latest: SettledScreen | undefined, before?: Screen) {
  if (mode === "screenshot") return yield* presentPicture(true)
  return latest && wantsTree(mode) ? yield* outlineAfter(mode, before, latest) : undefined
})

/** Runs an action, then its `expect` and its `observe`. They share one read of the screen where they can. */
export const act = Effect.fnUntraced(function* <Result extends ActionResult, E, R>(
  { expect, observe }: FollowUp,
  action: Effect.Effect<Acted<Result>, E, R>
) {
  const { writes: earlier, pictured } = yield* progress
  const { result, after, dragged } = yield* action
  const writes = (yield* writesSoFar) - earlier
  const before = writes > 0 && after === undefined ? yield* ScreenReader.remembered(writes) : undefined
  const first = after ?? (expect !== undefined || wantsTree(observe) ? yield* ScreenReader.settled({ dragged }) : undefined)
  const met = expect && (yield* expectThat(expect, "on_screen", { seconds: EXPECT_SECONDS, first }))
  const observation = yield* observeAs(observe, met ?? first, before)
  const byPicture =
    (yield* progress).pictured !== pictured ||
    met?.postcondition.evidence !== undefined ||
    (result.verified && after !== undefined && isUnreadable(after.screen) && hasPictureTexts(after.screen))
  const whole: Result = {
    ...result,
    ...(byPicture && { evidence: "picture" }),
    ...(met && { verified: true, verification_deferred: false, postcondition: met.postcondition }),
    ...(observation && { observation })
  }
  return whole
})
