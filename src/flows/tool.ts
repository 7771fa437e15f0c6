import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { integer, matching, optional, rule } from "../core/arguments.ts"
import type { InvalidArgument, InvalidFlow, StateUnavailable } from "../core/errors.ts"
import type { PhoneContext } from "../phone/conversation.ts"
import { fieldsProblem } from "../tools/fields.ts"
import { MAX_FLOW_STEPS } from "../steps/recording.ts"
import { defineTool } from "../tools/tool.ts"
import { isFlowName } from "./file/name.ts"
import type { FlowResult } from "./run/replay.ts"
import type { FlowList, SavedFlow } from "./file/saved.ts"

const Name = matching({ test: isFlowName }, "up to 60 letters and digits, with spaces, dots, hyphens or underscores between them")

const Fields = Schema.Struct({
  action: Schema.Literal("save", "run", "list"),
  name: optional(Name),
  steps: optional(integer(1, MAX_FLOW_STEPS), "Save only the last so many"),
  params: optional(Schema.Record({ key: Schema.String, value: Schema.String })),
  from_step: optional(integer(0, MAX_FLOW_STEPS - 1), "Counts from 0")
})

type Args = typeof Fields.Type

const TAKES = { save: ["steps"], run: ["params", "from_step"], list: [] }

const problemWith = (args: Args): string | undefined =>
  fieldsProblem(
    args,
    args.action,
    ["name", ...Object.values(TAKES).flat()],
    args.action === "list" ? [] : ["name"],
    TAKES[args.action]
  )

export const workings: Effect.Effect<typeof import("./run/actions.ts")> = Effect.promise(() => import("./run/actions.ts"))

type Done = Effect.Effect<SavedFlow | FlowResult | FlowList, InvalidFlow | InvalidArgument | StateUnavailable, PhoneContext>

const TRAITS = {
  name: "pua_flow",
  description:
    "Save your successful steps since the last save as a named flow, run one again in a single call, or list them. Typed text becomes params.",
  character: "destructive"
} as const

export const flow = defineTool({
  ...TRAITS,
  // Each step of a run is admitted for what it does.
  access: ({ action }) => (action === "run" ? "reads" : "none"),
  arguments: Fields.pipe(rule(problemWith)),
  run: ({ action, name = "", steps, params, from_step }) =>
    Effect.flatMap(workings, ({ listFlows, runSaved, saveFlow }): Done => {
      if (action === "list") return listFlows
      return action === "save" ? saveFlow(name, steps) : runSaved(name, { params, from_step })
    })
})

// Two of its actions on their own, so that the library can give each its exact types.

export const save = defineTool({
  ...TRAITS,
  access: "none",
  arguments: Schema.Struct({ name: Name, steps: Fields.fields.steps }),
  run: ({ name, steps }) => Effect.flatMap(workings, ({ saveFlow }) => saveFlow(name, steps))
})

export const list = defineTool({
  ...TRAITS,
  access: "none",
  arguments: Schema.Struct({}),
  run: () => Effect.flatMap(workings, ({ listFlows }) => listFlows)
})
