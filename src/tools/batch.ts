import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { accepting, rule } from "../core/arguments.ts"
import { Count, Flag, List, maybe, struct, Text } from "../core/shapes.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import type { Finished, Plan, Stop } from "../steps/plan.ts"
import { opOf } from "../steps/recording.ts"
import { type Outcome, runSequence, STEP_WAIT_SECONDS, StepFailure } from "../steps/sequence.ts"
import { admit } from "../steps/step.ts"
import * as Tools from "./catalogue.ts"
import { Brief, type JsonSchema, toJsonSchema } from "./json-schema.ts"
import { byName, defineCompoundTool, type Tool } from "./tool.ts"

const BatchResult = struct(() => ({
  completed_steps: Count,
  results: List(Schema.Object),
  complete: Flag,
  stopped_at: maybe(Count),
  /** `time_budget`, `input_continues`, `submission_requires_verification`, or an error code. */
  stop_reason: maybe(Text),
  next_step: maybe(Text),
  error: maybe(StepFailure)
}))

/** A failed step is part of the result, so that the steps before it are not lost. */
export type BatchResult = typeof BatchResult.Type

/** A tool, named without `pua_`, and its arguments. */
export type BatchStep = NonNullable<(typeof Tools)[keyof typeof Tools]["asStep"]>

/** The tools that have a trait, by their names without `pua_`. */
export const toolsThatAre = (trait: "inBatch" | "inFlow"): ReadonlyMap<string, Tool> =>
  new Map(
    Object.values<Tool>(Tools)
      .filter((tool) => tool[trait])
      .toSorted(byName)
      .map((tool) => [opOf(tool.name), tool])
  )

const STEP_TOOLS = toolsThatAre("inBatch")
const MAX_STEPS = 20

const NEXT_STEP: Readonly<Record<Stop["reason"], string>> = {
  time_budget: "Send the steps from stopped_at on.",
  input_continues: "Finish that step with its continue_token, then send the steps after it.",
  submission_requires_verification: "See whether it went through, then send the steps after it.",
  scroll_context_changed: "Look at the screen before going on."
}

const summaryOf = (outcomes: ReadonlyArray<Outcome>): Finished<BatchResult> => {
  const [last, at] = [outcomes.at(-1), outcomes.length - 1]
  const finished = outcomes.flatMap((outcome) => outcome.finished ?? [])
  const results = finished.map(({ result }) => result)
  const error = last?._tag === "Failed" ? last.error : undefined
  const shown = {
    observation: error?.observation ?? finished.findLast((each) => each.observation)?.observation,
    picture: error?.observation?.image ?? finished.at(-1)?.picture
  }
  if (last === undefined || last._tag === "Done")
    return { ...shown, result: { completed_steps: at + 1, results, complete: true } }
  const stopped = { completed_steps: at, results, complete: false, stopped_at: at }
  if (last._tag === "Failed") {
    const next_step = "The steps before stopped_at are done; never send them again. Follow error.recovery."
    return { ...shown, error, result: { ...stopped, stop_reason: last.error.code, next_step, error } }
  }
  const { reason } = last.stop
  const completed_steps = reason === "submission_requires_verification" ? at + 1 : at
  return { ...shown, result: { ...stopped, completed_steps, stop_reason: reason, next_step: NEXT_STEP[reason] } }
}

const runAll = Effect.fnUntraced(function* (plans: ReadonlyArray<Plan>) {
  // What would stop the first step stops the batch as a whole, as it would a single call.
  const access = plans[0]?.access ?? "reads"
  yield* access === "reads" ? requireUnlocked(true) : admit(access)
  const rules = { targetWaitSeconds: STEP_WAIT_SECONDS, secret: false }
  return summaryOf(yield* runSequence(plans.map((plan, at) => ({ plan: at === 0 ? { ...plan, access: "reads" } : plan, rules }))))
})

/** Every argument of every step, by name and type alone. Each tool's own schema says the rest. */
const everyArgument = (): JsonSchema => {
  const fields = [...STEP_TOOLS.values()].flatMap((tool) => Object.entries(toJsonSchema(tool.arguments, true).properties ?? {}))
  return {
    type: "object",
    properties: Object.fromEntries(fields.map(([name, { type }]) => [name, { ...(type !== undefined && { type }) }]))
  }
}

const AnyStep = Schema.Struct({
  op: Schema.Literal(...STEP_TOOLS.keys()),
  args: Schema.Record({ key: Schema.String, value: Schema.Unknown }).annotations({ [Brief]: everyArgument })
})

const countProblem = ({ length }: ReadonlyArray<unknown>): string | undefined =>
  length >= 1 && length <= MAX_STEPS ? undefined : `must hold 1 to ${MAX_STEPS} steps`

const Arguments = Schema.Struct({ steps: List(AnyStep).pipe(rule(countProblem)) })

/** Runs several steps in one call. One that fails ends it, and is in the result's `error`. */
export const batch = defineCompoundTool(
  {
    name: "pua_batch",
    description: `Run 1-${MAX_STEPS} steps in one call. Each is a tool without pua_ and its arguments; it waits for its target, so labels on later pages work. Stops at the first failure. Put observe:"diff" on the last step.`,
    character: "destructive",
    arguments: accepting<{ readonly steps: ReadonlyArray<BatchStep> }>()(Arguments),
    result: BatchResult
  },
  ({ steps }, path) =>
    Either.map(
      Either.all(steps.flatMap(({ op, args }, at) => STEP_TOOLS.get(op)?.plan(args, [...path, "steps", at, "args"]) ?? [])),
      (plans) => ({ access: "reads", run: runAll(plans) })
    )
)
