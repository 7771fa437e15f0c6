import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { accepting, rule } from "../core/arguments.ts"
import type { ToolError } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { Count, Flag, List, maybe, struct, Text } from "../core/shapes.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import type { Finished, Plan, Stop } from "../steps/plan.ts"
import { opOf } from "../steps/recording.ts"
import { runSequence, STEP_WAIT_SECONDS, StepFailure, type Taken } from "../steps/sequence.ts"
import { admit } from "../steps/step.ts"
import * as Tools from "./catalogue.ts"
import { Brief, type JsonSchema, toJsonSchema } from "./json-schema.ts"
import { byName, defineCompoundTool, type Tool } from "./tool.ts"

const BatchResult = struct(() => ({
  completed_steps: Count,
  results: List(Schema.Object),
  complete: Flag,
  stopped_at: maybe(Count),
  /** In a batch that stopped, the steps that changed the phone or may have. They count from 0. */
  sent_steps: maybe(List(Count)),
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

const wereSent = (steps: ReadonlyArray<number>): string =>
  steps.length === 1 ? `step ${steps[0]} was sent` : `steps ${steps.slice(0, -1).join(", ")} and ${steps.at(-1)} were sent`

/** Goes before the message of a failed step, which speaks of that step alone, while `action_executed` speaks of the batch. */
const accountOf = (at: number, sent: ReadonlyArray<number>, uncertain: boolean): string => {
  const earlier = sent.filter((step) => step < at)
  const own = uncertain
    ? "may have been sent"
    : sent.includes(at)
      ? "failed after it had acted on the phone"
      : "failed and sent nothing"
  return `Step ${at} ${own}.${earlier.length === 0 ? "" : ` Before it, ${wereSent(earlier)}.`}`
}

const afterFailure = (at: number, sent: boolean, count: number, { _tag }: ToolError): string => {
  if (_tag === "AppQuit")
    return "The app's page is lost, so find your way back to it. Repeat no step that sent or changed something."
  const done = at === 0 ? "" : "Never send the earlier steps again. "
  if (!sent) return `${done}Follow error.recovery, then go on from step ${at}.`
  return `${done}See what step ${at} did before you repeat any of it.${at + 1 < count ? " The steps after it were not begun." : ""}`
}

const summaryOf = (outcomes: ReadonlyArray<Taken>, count: number): Finished<BatchResult> => {
  const [last, at] = [outcomes.at(-1), outcomes.length - 1]
  const finished = outcomes.flatMap((outcome) => outcome.finished ?? [])
  const results = finished.map(({ result }) => result)
  const sent_steps = outcomes.flatMap(({ sent }, step) => (sent ? [step] : []))
  const error =
    last?._tag === "Failed"
      ? withDetails(last.error, {}, `${accountOf(at, sent_steps, last.error.uncertain)} ${last.error.message}`)
      : undefined
  const shown = {
    observation: error?.observation ?? finished.findLast((each) => each.observation)?.observation,
    picture: error?.observation?.image ?? finished.at(-1)?.picture
  }
  if (last === undefined || last._tag === "Done")
    return { ...shown, result: { completed_steps: at + 1, results, complete: true } }
  const stopped = { completed_steps: at, results, complete: false, stopped_at: at, sent_steps }
  if (last._tag === "Failed") {
    const next_step = afterFailure(at, last.sent, count, last.error)
    return { ...shown, error, result: { ...stopped, stop_reason: last.error.code, next_step, error } }
  }
  const { reason } = last.stop
  const completed_steps = reason === "submission_requires_verification" ? at + 1 : at
  return { ...shown, result: { ...stopped, completed_steps, stop_reason: reason, next_step: NEXT_STEP[reason] } }
}

const runAll = Effect.fnUntraced(function* (plans: ReadonlyArray<Plan>) {
  // What would stop the first step stops the batch as a whole, as it would a single call.
  const access = plans[0]?.access ?? "reads"
  yield* access === "reads" || access === "none" ? requireUnlocked(true) : admit(access)
  const rules = { targetWaitSeconds: STEP_WAIT_SECONDS, secret: false }
  const outcomes = yield* runSequence(plans.map((plan, at) => ({ plan: at === 0 ? { ...plan, access: "reads" } : plan, rules })))
  return summaryOf(outcomes, plans.length)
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
