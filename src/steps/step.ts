import * as Effect from "effect/Effect"
import { advised, channelFault, recoveryFor } from "../core/advice.ts"
import { Call, Discretion } from "../core/call.ts"
import {
  type Details,
  type ObservationRequired,
  type PhoneLocked,
  type ReadError,
  type ToolError,
  withDetails
} from "../core/errors.ts"
import { noteStep } from "../owner/activity.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { Memory, type PhoneContext, type Resolved } from "../phone/conversation.ts"
import { presentPicture } from "../phone/read/observation.ts"
import { isControl } from "../screen/tree/node.ts"
import { requireWritesAllowed } from "../wda/client.ts"
import { record, recordGap } from "./recording.ts"
import type { Access, Plan } from "../tools/tool.ts"

/** What any call that uses the phone can fail with before its tool has begun. */
export type StepError = ReadError | PhoneLocked | ObservationRequired

export const admit = (access: Access): Effect.Effect<void, StepError, PhoneContext> =>
  access === "acts" || access === "goes_home"
    ? Effect.zipRight(requireWritesAllowed, requireUnlocked(access === "acts"))
    : Effect.void

/** Other lines, such as a chat's bubbles, can be what somebody typed, and that is never kept. */
const controlName = ({ screen, node }: Resolved): string | undefined => {
  const line = screen.lineOf(node)
  return line !== undefined && (isControl(line.node) || line.row?.navigates) ? line.texts[0]?.text : undefined
}

const asDetails = (value: unknown): Details => (typeof value === "object" && value !== null ? { ...value } : {})

const CHANNEL_FAULT = {
  category: "channel_runtime",
  recovery: { tool: "pua_ready", arguments: { screenshot: false }, replay_action: false }
}

/** Adds the screenshot and the advice that go with an error. A capture that fails leaves the error standing. */
const explain = <E extends ToolError>(error: E): Effect.Effect<E, never, PhoneContext> =>
  Effect.gen(function* () {
    if ("recovery" in error.details) return error
    if (channelFault(error) !== undefined) return withDetails(error, CHANNEL_FAULT)
    const recovery = recoveryFor(error)
    if (recovery.use === undefined || !(yield* Discretion).savesPictures) return advised(error)
    return yield* Effect.match(presentPicture(false), {
      onSuccess: (picture) =>
        withDetails(error, {
          observation: { ...picture, ...asDetails(error.details.observation), image: picture.image },
          recovery
        }),
      onFailure: ({ code, message }) =>
        withDetails(error, {
          observation_error: { code, message },
          recovery: { ...recovery, next_tool: "pua_observe", next_arguments: { mode: "screenshot" } }
        })
    })
  })

/** Tells `note` how a step ended, as the preview lists it: `ok`, an error code or `cancelled`. */
export const tapOutcome =
  (note: (outcome: string) => Effect.Effect<void, never, PhoneContext>) =>
  <A, E extends ToolError>(step: Effect.Effect<A, E, PhoneContext>): Effect.Effect<A, E, PhoneContext> =>
    step.pipe(
      Effect.tapBoth({ onSuccess: () => note("ok"), onFailure: (error) => note(error.code) }),
      Effect.onInterrupt(() => note("cancelled"))
    )

/**
 * Runs one planned call while the lock is held. A call of its own, a step of a batch and a step of a flow all come through
 * here, so that they are checked, explained and reported alike. `nested` says that more steps may follow.
 */
export const runStep = <Result extends object, E extends ToolError>(
  plan: Plan<Result, E>,
  nested: boolean
): Effect.Effect<Result, E | StepError, PhoneContext> =>
  Effect.gen(function* () {
    const call = yield* Call
    const memory = yield* Memory
    const earlier = call.writes
    const { mask } = yield* Discretion
    const before = memory.last?.screen
    // A replay is a flow already, and may type a secret.
    const recorded = call.tool !== "pua_flow"
    memory.resolved = []
    memory.answered = undefined
    const report = (outcome: string): Effect.Effect<void, never, PhoneContext> => {
      const [first] = memory.resolved
      memory.resolved = []
      return noteStep({ tool: plan.tool, outcome, target: mask(first && controlName(first)) }, nested)
    }
    return yield* Effect.zipRight(admit(plan.access), plan.run).pipe(
      Effect.tap((result) => Effect.sync(() => recorded && record(memory, plan, result, before))),
      Effect.catchAll((error) => {
        if (recorded && (call.writes > earlier || error.uncertain)) recordGap(memory, plan)
        const progress = {
          ...(call.writes > 0 && { action_executed: true, action_complete: false, verification_required: true }),
          ...(nested && { step_executed: call.writes > earlier || error.uncertain })
        }
        return Effect.flatMap(explain(withDetails(error, progress)), Effect.fail)
      }),
      tapOutcome(report)
    )
  })

/** How long a step of a batch or flow waits for its target. */
export const STEP_WAIT_SECONDS = 5

/** Why a run has to stop after a step that succeeded, and whether that step counts as done. */
export const stopAfter = (
  result: object
): { readonly stop_reason: string; readonly done: boolean; readonly next_step: string } | undefined => {
  if ("input_complete" in result) {
    return {
      stop_reason: "input_continues",
      done: false,
      next_step: "Finish that step with its continue_token, then send the steps after it."
    }
  }
  if ("submission_verified" in result && result.submission_verified === false) {
    return {
      stop_reason: "submission_requires_verification",
      done: true,
      next_step: "See whether it went through, then send the steps after it."
    }
  }
  return undefined
}
