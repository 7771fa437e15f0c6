import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import type { PostconditionFailed, ReadError } from "../core/errors.ts"
import type { Selector } from "../screen/match/match.ts"
import { isUnchanged } from "../screen/motion.ts"
import { isUnreadable, type Screen } from "../screen/screen.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { type Postcondition, waitFor } from "./wait.ts"
import type { PhoneContext } from "../phone/conversation.ts"
import { type Observation, present, presentPicture } from "../phone/read/observation.ts"
import { rememberedScreen } from "../phone/read/source.ts"
import { type SettledScreen, settledScreen } from "../phone/read/settle.ts"

export type ObserveMode = "none" | "tree" | "diff" | "screenshot" | "both"

/** What every action can be asked to do once it has acted. */
export interface FollowUp {
  readonly expect?: Selector | undefined
  readonly observe: ObserveMode
}

/** `action_executed` says that the action was sent; only `verified` says that it was seen to work. */
export interface ActionResult {
  readonly action_executed: boolean
  readonly action_complete: boolean
  readonly verified: boolean
  readonly verification_deferred: boolean
  readonly postcondition?: Postcondition
  readonly observation?: Observation
}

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

const observeAfter = (
  mode: ObserveMode,
  before: Screen | undefined,
  { screen, settled }: SettledScreen
): Effect.Effect<Observation, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    // A touch that changed nothing may have gone to a system alert that the tree does not show.
    const same = before !== undefined && isUnchanged(before, screen)
    const seen = yield* withSystemAlert(screen, same || isUnreadable(screen))
    const unchanged = same && seen.systemAlert === undefined && !isUnreadable(screen)
    const extra = { ...(unchanged && { unchanged: true as const }), ...(!settled && { settled: false as const }) }
    return yield* present(seen, { asDiff: mode === "diff", withPicture: mode === "both", extra })
  })

/** Runs an action, then its `expect` and its `observe`. They share one read of the screen where they can. */
export const act = <Result extends ActionResult, E>(
  { expect, observe }: FollowUp,
  action: Effect.Effect<Acted<Result>, E, PhoneContext>
): Effect.Effect<Result, E | ReadError | PostconditionFailed, PhoneContext> =>
  Effect.gen(function* () {
    const call = yield* Call
    const earlier = call.writes
    const { result, after, dragged } = yield* action
    const before = call.writes > earlier && after === undefined ? yield* rememberedScreen(call.writes - earlier) : undefined
    const read = after ?? (expect !== undefined || wantsTree(observe) ? yield* settledScreen({ dragged }) : undefined)
    const met = expect && (yield* waitFor(expect, "on_screen", EXPECT_SECONDS, read))
    const latest = met ?? read
    const tree = latest && wantsTree(observe) ? yield* observeAfter(observe, before, latest) : undefined
    const observation = observe === "screenshot" ? yield* presentPicture(true) : tree
    return {
      ...result,
      ...(met && { verified: true, verification_deferred: false, postcondition: met.postcondition }),
      ...(observation && { observation })
    }
  })
