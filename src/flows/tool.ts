import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { advised } from "../core/advice.ts"
import { accepting, integer, matching, optional, rule, type Taking } from "../core/arguments.ts"
import type { InvalidArgument, InvalidFlow, StateUnavailable } from "../core/errors.ts"
import { struct } from "../core/shapes.ts"
import type { Finished, Work } from "../steps/plan.ts"
import { MAX_FLOW_STEPS } from "../steps/recording.ts"
import { fieldsProblem } from "../tools/fields.ts"
import { IPhone, type PipelineError } from "../tools/iphone.ts"
import { defineCompoundTool, defineTool } from "../tools/tool.ts"
import type { RunOptions } from "./file/load.ts"
import { isFlowName } from "./file/name.ts"
import { FlowList, FlowResult, SavedFlow } from "./results.ts"

const Name = matching({ test: isFlowName }, "up to 60 letters and digits, with spaces, dots, hyphens or underscores between them")

const Fields = struct(() => ({
  action: Schema.Literal("save", "run", "list"),
  name: optional(Name),
  steps: optional(integer(1, MAX_FLOW_STEPS), "Save only the last so many"),
  params: optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  from_step: optional(integer(0, MAX_FLOW_STEPS - 1), "Counts from 0")
}))

type Args = typeof Fields.Type

const VARIABLE = ["name", "steps", "params", "from_step"]
const TAKES = { save: ["steps"], run: ["params", "from_step"], list: [] }

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(args, args.action, VARIABLE, args.action === "list" ? [] : ["name"], TAKES[args.action])

const loadActions: Effect.Effect<typeof import("./run/actions.ts")> = Effect.promise(() => import("./run/actions.ts"))

type Input<Action, Needs extends Variable, May extends Variable = never> = Taking<typeof Fields.Encoded, Variable, Needs, May> & {
  readonly action: Action
}
type Variable = Exclude<keyof Args, "action">
type Done = Work<Finished<SavedFlow | FlowResult | FlowList>, InvalidFlow | InvalidArgument | StateUnavailable>

const TRAITS = {
  name: "pua_flow",
  description:
    "Save your successful steps since the last save as a named flow, run one again in a single call, or list them. Typed text becomes params.",
  character: "destructive"
} as const

/** The `pua_flow` tool, which keeps to the call's time budget. `saveFlow`, `listFlows` and `runFlow` have exact result types. */
export const flow = defineCompoundTool(
  {
    ...TRAITS,
    arguments: Fields.pipe(
      rule(problemWith),
      accepting<Input<"list", never> | Input<"save", "name", "steps"> | Input<"run", "name", "params" | "from_step">>()
    ),
    result: Schema.suspend(() => Schema.Union(SavedFlow, FlowResult, FlowList))
  },
  ({ action, name = "", steps, params, from_step }) =>
    Either.right({
      // "reads" is enough for a run, because each step's own access is checked when it starts.
      access: action === "run" ? "reads" : "none",
      run: Effect.flatMap(loadActions, (actions): Done => {
        if (action === "run") return actions.runSaved(name, { params, from_step })
        const done: Work<SavedFlow | FlowList, InvalidArgument | StateUnavailable> =
          action === "save" ? actions.saveFlow(name, steps) : actions.listFlows
        return Effect.map(done, (result) => ({ result }))
      })
    })
)

/** Saves this conversation's successful steps since its last save, or its last `steps` ones, as a flow. */
export const saveFlow = defineTool({
  ...TRAITS,
  access: "none",
  arguments: struct(() => ({ name: Name, steps: Fields.fields().steps })),
  result: SavedFlow,
  run: ({ name, steps }) => Effect.flatMap(loadActions, (actions) => actions.saveFlow(name, steps))
})

/** Lists the saved flows, with the reason for any that cannot run. */
export const listFlows = defineTool({
  ...TRAITS,
  access: "none",
  arguments: Schema.Struct({}),
  result: FlowList,
  run: () => Effect.flatMap(loadActions, (actions) => actions.listFlows)
})

/** Replays a flow, given by its path or its saved name, for as long as it takes. A step that fails is in the result's `error`. */
export const runFlow = (
  pathOrName: string,
  { params, from_step }: RunOptions = {}
): Effect.Effect<FlowResult, InvalidFlow | PipelineError, IPhone> =>
  Effect.gen(function* () {
    const [phone, { planFlow }] = [yield* IPhone, yield* loadActions]
    const plan = yield* Effect.mapError(planFlow(phone.config.stateDir, pathOrName, { params, from_step }), advised)
    return (yield* phone.run(plan, { budgetSeconds: Infinity })).result
  })
