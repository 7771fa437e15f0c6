// How batches and flows run their steps.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hasTimeFor, reportProgress, Step, type StepRules, writesSoFar } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import { Failure } from "../core/failure.ts"
import { noteStepUnderWay } from "../owner/activity.ts"
import type { Finished, Plan, Stop, Work } from "./plan.ts"
import { runStep } from "./step.ts"

/** How long a step waits for its target, unless it says otherwise. */
export const STEP_WAIT_SECONDS = 5

export type Outcome =
  | { readonly _tag: "Done"; readonly finished: Finished }
  /** Without `finished`, the step was not begun. */
  | { readonly _tag: "Stopped"; readonly stop: Stop; readonly finished?: Finished }
  | { readonly _tag: "Failed"; readonly error: ToolError; readonly finished?: undefined }

export interface SequenceStep {
  readonly plan: Plan
  readonly rules: StepRules
}

const outcomeOf = ({ plan, rules }: SequenceStep): Work<Outcome> =>
  Effect.match(Effect.provideService(runStep(plan, true), Step, { ...rules, inSequence: true }), {
    onSuccess: (finished) =>
      finished.stop === undefined ? { _tag: "Done", finished } : { _tag: "Stopped", stop: finished.stop, finished },
    onFailure: (error) => ({ _tag: "Failed", error })
  })

export const OUT_OF_TIME: Outcome = { _tag: "Stopped", stop: { reason: "time_budget" } }

/** Where a step stands among its like. The first is always begun, so that every call gets further. */
export interface Position {
  readonly number: number
  readonly of: number
  readonly isFirst: boolean
}

/** Runs one step of a sequence, if the call still has time. */
export const runInSequence = Effect.fnUntraced(function* (step: SequenceStep, { number, of, isFirst }: Position) {
  yield* noteStepUnderWay({ tool: step.plan.tool, number, of })
  yield* reportProgress(`Step ${number} of ${of}: ${step.plan.tool}`)
  const outcome: Outcome = isFirst || (yield* hasTimeFor(0)) ? yield* outcomeOf(step) : OUT_OF_TIME
  yield* Effect.logDebug(`Step ${number} of ${of}, ${step.plan.tool}: ${outcome._tag}`)
  return outcome
})

/** `sent` says that something of the step may have reached the phone. */
export type Taken = Outcome & { readonly sent: boolean }

/** Runs steps until one is not done, and gives the outcome of each. */
export const runSequence = Effect.fnUntraced(function* (steps: ReadonlyArray<SequenceStep>) {
  const outcomes: Array<Taken> = []
  for (const step of steps) {
    const earlier = yield* writesSoFar
    const outcome = yield* runInSequence(step, { number: outcomes.length + 1, of: steps.length, isFirst: outcomes.length === 0 })
    outcomes.push({
      ...outcome,
      sent: outcome._tag === "Failed" ? outcome.error.step_executed === true : (yield* writesSoFar) > earlier
    })
    if (outcome._tag !== "Done") break
  }
  return outcomes
})

/** The error in the result of a batch or flow. It is the tagged error itself, which turns into its wire form in JSON. */
export const StepFailure = Schema.declare((value): value is ToolError => value instanceof Failure)
