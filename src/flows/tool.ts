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
import { Brief } from "../tools/json-schema.ts"
import { IPhone, type PipelineError } from "../tools/iphone.ts"
import { defineCompoundTool, defineTool } from "../tools/tool.ts"
import type { RunOptions } from "./file/load.ts"
import { isFlowName } from "./file/name.ts"
import { FlowList, FlowResult, SavedFlow, ShownFlow } from "./results.ts"

const Name = matching({ test: isFlowName }, "up to 60 letters and digits, with spaces, dots, hyphens or underscores between them")

const Fields = struct(() => ({
  action: Schema.Literal("save", "run", "show", "list"),
  name: optional(Name),
  steps: optional(integer(1, MAX_FLOW_STEPS), "Save the last so many instead"),
  omit: optional(
    Schema.Array(integer(0, MAX_FLOW_STEPS - 1).annotations({ [Brief]: { type: "integer" } })).pipe(
      rule((numbers: ReadonlyArray<number>) => (numbers.length === 0 ? "needs the number of a step" : undefined))
    ),
    "Save a saved flow again without these steps"
  ),
  params: optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  from_step: optional(integer(0, MAX_FLOW_STEPS - 1), "Counts from 0")
}))

type Args = typeof Fields.Type

const VARIABLE = ["name", "steps", "omit", "params", "from_step"]
const TAKES = { save: ["steps", "omit"], run: ["params", "from_step"], show: [], list: ["name"] }

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(args, args.action, VARIABLE, args.action === "list" ? [] : ["name"], TAKES[args.action]) ??
  (args.steps !== undefined && args.omit !== undefined
    ? "takes no omit beside steps. Save with steps first, and then omit by the numbers that it shows"
    : undefined)

const loadActions: Effect.Effect<typeof import("./run/actions.ts")> = Effect.promise(() => import("./run/actions.ts"))

type Input<Action, Needs extends Variable, May extends Variable = never> = Taking<typeof Fields.Encoded, Variable, Needs, May> & {
  readonly action: Action
}
type Variable = Exclude<keyof Args, "action">
type Actions = Effect.Effect.Success<typeof loadActions>
type Outcome<Result> = Work<Result, InvalidFlow | InvalidArgument | StateUnavailable>
type Kept = SavedFlow | ShownFlow | FlowList

/** The actions that leave the phone alone. */
const manage = (actions: Actions, { action, name = "", steps, omit }: Args): Outcome<Kept> => {
  if (action === "list") return actions.listSome(name)
  if (action === "show") return actions.showFlow(name)
  return omit === undefined ? actions.saveFlow(name, steps ?? "job") : actions.omitSteps(name, omit)
}

const TRAITS = {
  name: "pua_flow",
  description:
    "Save the job that you just did as a named flow (check its lines), run one again in a single call, show one, or list them. Typed and set values become params.",
  character: "destructive"
} as const

/** The `pua_flow` tool, which keeps to the call's time budget. `saveFlow`, `listFlows` and `runFlow` have exact result types. */
export const flow = defineCompoundTool(
  {
    ...TRAITS,
    arguments: Fields.pipe(
      rule(problemWith),
      accepting<
        | Input<"list", never, "name">
        | Input<"show", "name">
        | Input<"save", "name", "steps">
        | Input<"save", "name" | "omit">
        | Input<"run", "name", "params" | "from_step">
      >()
    ),
    result: Schema.suspend(() => Schema.Union(SavedFlow, ShownFlow, FlowResult, FlowList))
  },
  (args) =>
    Either.right({
      // "reads" is enough for a run, because each step's own access is checked when it starts.
      access: args.action === "run" ? "reads" : "none",
      run: Effect.flatMap(loadActions, (actions): Outcome<Finished<Kept | FlowResult>> =>
        args.action === "run"
          ? actions.runSaved(args.name ?? "", { params: args.params, from_step: args.from_step })
          : Effect.map(manage(actions, args), (result) => ({ result }))
      )
    })
)

/** Saves this conversation's successful steps since its last save, or its last `steps` ones. A program is one job, so none is guessed at. */
export const saveFlow = defineTool({
  ...TRAITS,
  access: "none",
  arguments: struct(() => ({ name: Name, steps: Fields.fields().steps })),
  result: SavedFlow,
  run: ({ name, steps }) => Effect.flatMap(loadActions, (actions) => actions.saveFlow(name, steps ?? "unsaved"))
})

/** Lists all the saved flows, with the reason for any that cannot run. */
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
