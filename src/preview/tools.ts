import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { decodeArguments, defaulted, integer, number, optional, text } from "../core/arguments.ts"
import type { ArgumentError } from "../core/errors.ts"
import { Flag, maybe, Observation, OneOf, struct } from "../core/shapes.ts"
import { defineCompoundTool, defineTool } from "../tools/tool.ts"
import { type Action, ACTIONS, PageState, ScreenState } from "./protocol.ts"

const loadState = Effect.promise(() => import("./state.ts"))

/** Pauses or resumes all reading and touching, or gives the preview's state. */
export const screen = defineTool({
  name: "pua_screen",
  description: "Show the owner a live view. pause stops all use while they sign in; then resume.",
  character: "idempotent",
  access: "none",
  arguments: struct(() => ({
    action: defaulted(Schema.Literal("open", "pause", "resume"), "open"),
    observe: optional(Schema.Literal("diff"))
  })),
  result: struct(() => ({ ...ScreenState.fields(), observation: maybe(Observation) })),
  despiteReservation: true,
  preview: { opens: true, offered: true, readByPage: true },
  run: ({ action, observe }) =>
    Effect.gen(function* () {
      const preview = yield* loadState
      if (action !== "open") yield* preview[action](false)
      const observation = action === "resume" && observe !== undefined ? yield* preview.changesSeen : undefined
      const state = { ...(yield* preview.screenState), ...(observation && { observation }) }
      return action === "open" ? { ...state, note: "If this host shows no preview, the owner can run: iphone-use view" } : state
    })
})

const key = optional(text(100), "The served page's own. Without it, the caller is taken for the agent")
const Serial = defaulted(integer(0, Number.MAX_SAFE_INTEGER), 0)

export const screenFrame = defineTool({
  name: "pua_screen_frame",
  description: "For the preview's page: the newest frame, and what the agent is doing.",
  character: "read_only",
  despiteReservation: true,
  preview: { pageOnly: true, readByPage: true, carriesFrame: true },
  access: "none",
  arguments: struct(() => ({
    after_seq: Serial,
    last_event_id: Serial,
    hidden: optional(Flag, "The page is out of sight, so it needs no frame"),
    key
  })),
  result: PageState,
  run: (args) => Effect.flatMap(loadState, ({ pageState }) => pageState(args))
})

const kinds = () =>
  Object.values(ACTIONS).flatMap((kind) => kind.fields().action.literals.map((action) => ({ action, ast: kind.ast })))

/** Each action takes exactly its own fields. The published schema is flat, so it cannot say that. */
const exactly = (given: { readonly action: Action["action"] }): Either.Either<Action, ArgumentError> => {
  const { ast } = kinds().find(({ action }) => action === given.action) ?? ACTIONS.plain
  return decodeArguments(Schema.make<Action>(ast), given, ["arguments"])
}

const everyField = () => {
  const { action: _, ...fields } = { ...ACTIONS.drag.fields(), ...ACTIONS.hold.fields(), ...ACTIONS.type.fields() }
  const { hold, text: typed, ...numbers } = { ...fields, duration: number(0.05, 5) }
  return {
    action: OneOf(...kinds().map(({ action }) => action)),
    ...Record.map(numbers, (each) => optional(each)),
    hold: optional(hold),
    text: optional(typed),
    key
  }
}

const loadActions = Effect.promise(() => import("./actions.ts"))

export const screenAction = defineCompoundTool(
  {
    name: "pua_screen_action",
    description: "For the preview's page: what the person does there.",
    character: "destructive",
    despiteReservation: true,
    preview: { pageOnly: true, readByPage: true },
    result: Schema.Object,
    arguments: struct(everyField)
  },
  ({ key: given, ...fields }) =>
    Either.map(exactly(fields), (action) => ({
      access: "none",
      run: Effect.flatMap(loadActions, ({ perform }) => Effect.map(perform(action, given), (result) => ({ result })))
    }))
)
