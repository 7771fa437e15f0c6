import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { number, optional, rule } from "../../core/arguments.ts"
import type { DeviceBusy, PolicyInvalid } from "../../core/errors.ts"
import { maybe, Observation, struct } from "../../core/shapes.ts"
import type { Selector } from "../../screen/match/match.ts"
import { observeAs } from "../../steps/act.ts"
import type { Work } from "../../steps/plan.ts"
import { expectThat, Postcondition } from "../../steps/wait.ts"
import { Watched, watchForChange } from "../../steps/watch.ts"
import { BriefSelector, flag, followUpFields } from "../fields.ts"
import type { IPhone } from "../iphone.ts"
import { Brief } from "../json-schema.ts"
import { defineTool } from "../tool.ts"

/** A wait for a selector keeps the phone to itself, so it is short. One for a change ends with its call's budget anyway. */
export const WAIT_SECONDS = { usual: 6, forSelector: 20, forChange: 3600 }

const Fields = struct(() => ({
  selector: optional(BriefSelector),
  gone: flag(),
  changed: flag(),
  timeout_seconds: optional(
    number(0, WAIT_SECONDS.forChange).annotations({ [Brief]: { type: "number" } }),
    `For a selector: default ${WAIT_SECONDS.usual}, at most ${WAIT_SECONDS.forSelector}`
  ),
  observe: optional(followUpFields.observe.from)
}))

type Args = typeof Fields.Type

const problemWith = ({ selector, gone, changed, timeout_seconds = 0 }: Args): string | undefined => {
  if (changed) return selector !== undefined || gone ? "takes neither selector nor gone with changed" : undefined
  if (selector === undefined) return "needs a selector, or changed:true"
  return timeout_seconds > WAIT_SECONDS.forSelector
    ? `takes a timeout_seconds of at most ${WAIT_SECONDS.forSelector} with a selector. changed:true can wait longer`
    : undefined
}

const Met = struct(() => ({ ...Postcondition.fields(), observation: maybe(Observation) }))

const untilMet = Effect.fnUntraced(function* (selector: Selector, args: Args) {
  const { gone, timeout_seconds: seconds = WAIT_SECONDS.usual, observe = "none" } = args
  const met = yield* expectThat(selector, gone ? "gone" : "in_tree", { seconds })
  const observation = yield* observeAs(observe, met)
  const result: typeof Met.Type = { ...met.postcondition, ...(observation && { observation }) }
  return result
})

type WaitError = Effect.Effect.Error<ReturnType<typeof untilMet>> | DeviceBusy | PolicyInvalid

const either = defineTool({
  name: "pua_wait",
  description:
    "Wait until a selector matches or, with gone, until nothing does. changed:true instead waits up to 40 s for the screen to differ from what you last saw, and gives the diff.",
  character: "read_only",
  access: ({ changed }) => (changed ? "none" : "reads"),
  arguments: Fields.pipe(rule(problemWith)),
  result: Schema.suspend(() => Schema.Union(Met, Watched)),
  inBatch: true,
  inFlow: ({ selector, timeout_seconds = WAIT_SECONDS.usual, gone }) => ({
    awaits: selector && { want: gone ? "gone" : "in_tree", selector },
    onlyWaits: timeout_seconds
  }),
  run: (args): Work<typeof Met.Type | Watched, WaitError> =>
    args.selector === undefined
      ? watchForChange(args.timeout_seconds ?? Infinity, args.observe ?? "diff")
      : untilMet(args.selector, args)
})

type Input = typeof Fields.Encoded
type Giving<Result> = Effect.Effect<Result, Effect.Effect.Error<ReturnType<typeof either>>, IPhone>

/** Waits until a selector matches or, with `gone`, until nothing does. With `changed`, it waits for any change. */
export const wait = either as ((input: Input & { readonly changed: true }) => Giving<Watched>) &
  ((input: Input & { readonly selector: object }) => Giving<typeof Met.Type>) &
  typeof either
