// The one loop over steps, for batches and flows.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hasTimeFor, Step, type StepRules } from "../core/call.ts"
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
  /** Wraps the step, for progress lines and reports. */
  readonly watched?: (step: Work<Outcome>) => Work<Outcome>
}

const outcomeOf = ({ plan, rules }: SequenceStep): Work<Outcome> =>
  Effect.match(Effect.provideService(runStep(plan, true), Step, { ...rules, inSequence: true }), {
    onSuccess: (finished) =>
      finished.stop === undefined ? { _tag: "Done", finished } : { _tag: "Stopped", stop: finished.stop, finished },
    onFailure: (error) => ({ _tag: "Failed", error })
  })

const OUT_OF_TIME: Outcome = { _tag: "Stopped", stop: { reason: "time_budget" } }

/** Runs steps until one is not done, and gives the outcome of each. The first is always begun, so that every call gets further. */
export const runSequence = Effect.fnUntraced(function* (steps: ReadonlyArray<SequenceStep>) {
  const outcomes: Array<Outcome> = []
  for (const step of steps) {
    yield* noteStepUnderWay({ tool: step.plan.tool, number: outcomes.length + 1, of: steps.length })
    const running = outcomes.length === 0 || (yield* hasTimeFor(0)) ? outcomeOf(step) : Effect.succeed(OUT_OF_TIME)
    const outcome: Outcome = yield* step.watched?.(running) ?? running
    outcomes.push(outcome)
    yield* Effect.logDebug(`Step ${outcomes.length} of ${steps.length}, ${step.plan.tool}: ${outcome._tag}`)
    if (outcome._tag !== "Done") break
  }
  return outcomes
})

/** The error in the result of a batch or flow. It is the tagged error itself, which turns into its wire form in JSON. */
export const StepFailure = Schema.declare((value): value is ToolError => value instanceof Failure)
