import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { rule } from "../core/arguments.ts"
import { hasTimeFor, Step } from "../core/call.ts"
import { type ArgumentError, toWire, type WireError } from "../core/errors.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import type { PhoneContext } from "../phone/conversation.ts"
import { Brief, type JsonSchema, toJsonSchema } from "./json-schema.ts"
import { admit, runStep, STEP_WAIT_SECONDS, stopAfter } from "../steps/step.ts"
import { type Op, OPS, STEP_TOOLS } from "./catalogue.ts"
import { defineCompoundTool, type InputOf, type Plan } from "./tool.ts"

/** A failed step is part of the result, so that the steps before it are not lost. */
export interface BatchResult {
  readonly completed_steps: number
  readonly results: ReadonlyArray<object>
  readonly complete: boolean
  readonly stopped_at?: number
  /** `time_budget`, `input_continues`, `submission_requires_verification`, or an error code. */
  readonly stop_reason?: string
  readonly next_step?: string
  readonly error?: WireError
}

/** A tool, named without `pua_`, and its arguments. */
export type BatchStep = { readonly [Name in Op]: { readonly op: Name; readonly args: InputOf<(typeof STEP_TOOLS)[Name]> } }[Op]

const MAX_STEPS = 20

/** The first step has been admitted already. */
const runAll = (steps: ReadonlyArray<Plan>): Effect.Effect<BatchResult, never, PhoneContext> =>
  Effect.gen(function* () {
    const results: Array<object> = []
    for (const [at, step] of steps.entries()) {
      const stopped = { completed_steps: at, results, complete: false, stopped_at: at }
      if (at > 0 && !(yield* hasTimeFor(0)))
        return { ...stopped, stop_reason: "time_budget", next_step: "Send the steps from stopped_at on." }
      const outcome = yield* Effect.either(runStep(at === 0 ? { ...step, access: "reads" } : step, true))
      if (Either.isLeft(outcome)) {
        const next_step = "The steps before stopped_at are done; never send them again. Follow error.recovery."
        return { ...stopped, stop_reason: outcome.left.code, next_step, error: toWire(outcome.left) }
      }
      results.push(outcome.right)
      const stop = stopAfter(outcome.right)
      if (stop !== undefined)
        return { ...stopped, completed_steps: stop.done ? at + 1 : at, stop_reason: stop.stop_reason, next_step: stop.next_step }
    }
    return { completed_steps: steps.length, results, complete: true }
  }).pipe(Effect.provideService(Step, { targetWaitSeconds: STEP_WAIT_SECONDS, secret: false }))

/** Every argument of every step, by name and type alone. Each tool's own schema says the rest. */
const everyArgument = (): JsonSchema => {
  const fields = OPS.flatMap((op) => Object.entries(toJsonSchema(STEP_TOOLS[op].arguments, true).properties ?? {}))
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, { type }]) => [name, { ...(type !== undefined && { type }) }]))
  }
}

const Steps = Schema.Array(
  Schema.Struct({
    op: Schema.Literal(...OPS),
    args: Schema.Record({ key: Schema.String, value: Schema.Unknown }).annotations({ [Brief]: everyArgument })
  })
)

const Arguments = Schema.Struct({
  steps: Steps.pipe(
    rule((steps: ReadonlyArray<unknown>) =>
      steps.length >= 1 && steps.length <= MAX_STEPS ? undefined : `must hold 1 to ${MAX_STEPS} steps`
    )
  )
})

export const batch = defineCompoundTool(
  {
    name: "pua_batch",
    description: `Run 1-${MAX_STEPS} steps in one call. Each is a tool without pua_ and its arguments; it waits for its target, so labels on later pages work. Stops at the first failure. Put observe:"diff" on the last step.`,
    character: "destructive",
    arguments: Arguments
  },
  ({ steps }, path) =>
    Either.map(
      Either.all(
        steps.map(({ op, args }, at): Either.Either<Plan, ArgumentError> =>
          STEP_TOOLS[op].plan(args, [...path, "steps", at, "args"])
        )
      ),
      // What would stop the first step stops the batch as a whole, as it would a single call.
      (plans) => ({
        access: "reads",
        run: Effect.zipRight(
          plans[0]?.access === "reads" ? requireUnlocked(true) : admit(plans[0]?.access ?? "reads"),
          runAll(plans)
        )
      })
    )
)
