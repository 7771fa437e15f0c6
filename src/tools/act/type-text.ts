import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { accepting, decodeArguments, lengthOf, optional, rule, type Taking, text as boundedText } from "../../core/arguments.ts"
import { hasTimeFor } from "../../core/call.ts"
import * as Errors from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Settings } from "../../core/settings.ts"
import { Count, Flag, maybe, OneOf, struct, Text } from "../../core/shapes.ts"
import { resumeTyping, suspendTyping } from "../../phone/continuation.ts"
import { chunksOf } from "../../phone/input/chunks.ts"
import { AS_FIELD, clearField, fieldFor, focusField, requireFocus, typeKeys } from "../../phone/input/keyboard.ts"
import { pressReturn } from "../../phone/input/return-key.ts"
import { contentNow, requireArrived, verifyText } from "../../phone/input/read-back.ts"
import { stillScreen } from "../../phone/read/reader.ts"
import { matchesOn } from "../../phone/target/lookup.ts"
import { act, actionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { isSeen } from "../../steps/condition.ts"
import type { Review, Stop, Work } from "../../steps/plan.ts"
import { locate } from "../../steps/wait.ts"
import type { Typing } from "../../store/files.ts"
import { BriefSelector, ContinueToken, followUpFields } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const TypeResult = actionResult(() => ({
  characters: Count,
  submitted: Flag,
  exact_readback: maybe(Flag),
  submission_verified: maybe(Flag),
  verification_required: maybe(Flag),
  /** `expect` was met, and had been before the submission too. */
  expect_held_before: maybe(OneOf(true)),
  input_complete: maybe(OneOf(false)),
  remaining_characters: maybe(Count),
  continue_token: maybe(Text),
  next_step: maybe(Text)
}))

/** How much was typed, and what was seen of it. */
export type TypeResult = typeof TypeResult.Type

const NEWLINE = /\r\n?|\n/

// No default is filled in here, so that the rule below can check that `continue_token` came alone.
const Fields = struct(() => ({
  text: optional(boundedText(10_000)),
  selector: optional(BriefSelector, "Default: the focused field"),
  replace: optional(Schema.Boolean.annotations({ default: true })),
  allow_newlines: optional(Schema.Boolean),
  submit: optional(Schema.Boolean, "Then press Return"),
  verify: optional(Schema.Boolean, "Read the text back"),
  expect: followUpFields.expect,
  observe: optional(followUpFields.observe.from),
  continue_token: optional(ContinueToken, "From an unfinished call; pass nothing else")
}))

type Args = typeof Fields.Type
type Input = typeof Fields.Encoded

const Arguments = Fields.pipe(
  rule(({ text, continue_token, ...options }: Args) => {
    if (continue_token !== undefined)
      return [text, ...Object.values(options)].some((value) => value !== undefined)
        ? "takes nothing beside continue_token"
        : undefined
    if (text === undefined) return "needs text"
    return /[^\P{Cc}\r\n]/u.test(text) ? "has a control character in text" : undefined
  }),
  rule(
    ({ text = "", allow_newlines }: Args) =>
      NEWLINE.test(text) && !allow_newlines ? "has a newline in text, without allow_newlines" : undefined,
    Errors.NewlineRequiresIntent
  ),
  accepting<
    Taking<Input, keyof Input, "text", Exclude<keyof Input, "continue_token">> | Taking<Input, keyof Input, "continue_token">
  >()
)

type Typed = Work<
  TypeResult,
  Errors.TouchError | Errors.NoFocusedField | Errors.NewlineUnsafe | Errors.InputMismatch | Errors.PostconditionFailed
>

const submitTyped = (
  { text = "", expect, observe = "none", verify }: Args,
  { field, oldText }: Typing,
  typed: TypeResult
): Typed =>
  Effect.gen(function* () {
    const screen = expect && (yield* stillScreen)
    const before = expect && screen && (yield* matchesOn(screen, expect))?.filter((node) => isSeen(screen, node))
    yield* requireFocus(field.id, text)
    if (!verify) yield* requireArrived(field, oldText, text)
    const result = yield* act({ expect, observe }, Effect.as(pressReturn, { result: typed }))
    // `expect` proves the submission only if it has more matches than before Return was pressed.
    if ((result.postcondition?.matches ?? 0) > (before?.length ?? Infinity)) return { ...result, submission_verified: true }
    return {
      ...result,
      ...SENT,
      verification_required: true,
      ...(expect && { expect_held_before: true }),
      submission_verified: false
    }
  })

const finish = (args: Args, typing: Typing): Typed =>
  Effect.gen(function* () {
    const { text = "", verify = false, submit = false, expect, observe = "none" } = args
    const exact_readback = verify && (yield* verifyText(typing.field, typing.oldText + text))
    const typed = { ...(verify ? VERIFIED : SENT), exact_readback, characters: lengthOf(text), submitted: submit }
    return yield* submit ? submitTyped(args, typing, typed) : act({ expect, observe }, Effect.succeed({ result: typed }))
  })

const unfinished = (characters: number, total: number, continue_token: string): TypeResult => ({
  ...SENT,
  action_complete: false,
  input_complete: false,
  characters,
  remaining_characters: total - characters,
  submitted: false,
  continue_token,
  next_step: "Call pua_type_text with only continue_token."
})

/** Some message fields send on a newline. So the text is checked, then the first newline is typed alone and must stay there. */
const typeWithCare = Effect.fnUntraced(function* ({ field, oldText }: Typing, soFar: string, chunk: string) {
  const { index, 0: newline = "" } = NEWLINE.exec(chunk) ?? {}
  if (index === undefined) return yield* typeKeys(chunk)
  const [line, rest] = [chunk.slice(0, index), chunk.slice(index + newline.length)]
  if (line !== "") yield* typeKeys(line)
  if (soFar + line !== "") yield* requireArrived(field, oldText, soFar + line)
  yield* typeKeys(newline)
  if (!NEWLINE.test((yield* contentNow(field)).value))
    return yield* new Errors.NewlineUnsafe(
      "The field did not keep the newline, so it may have sent what came before. The rest was not typed."
    )
  if (rest !== "") yield* typeKeys(rest)
})

/** Types the chunks that are left, for as long as the call has time. It always types one, so that every call gets further. */
const typeChunks = (args: Args, typing: Typing): Typed =>
  Effect.gen(function* () {
    const { text = "" } = args
    const { typingFrequency } = yield* Settings
    const chunks = chunksOf(text)
    const total = lengthOf(text)
    for (const [at, chunk] of [...chunks.entries()].slice(typing.chunks)) {
      const soFar = chunks.slice(0, at).join("")
      const isFirst = at === typing.chunks
      if (!isFirst && !(yield* hasTimeFor((lengthOf(chunk) / typingFrequency) * 1000))) {
        const result = unfinished(lengthOf(soFar), total, yield* suspendTyping({ ...typing, chunks: at }))
        const { continue_token, next_step, characters } = result
        // A look that fails must not cost the caller the token.
        const rest = { continue_token, characters_confirmed: characters, recovery: { next_step, replay_action: false } }
        return yield* Effect.mapError(act({ observe: args.observe ?? "none" }, Effect.succeed({ result })), (error) =>
          withDetails(error, rest)
        )
      }
      const focus = isFirst ? Effect.void : requireFocus(typing.field.id, soFar)
      yield* Effect.zipRight(focus, NEWLINE.test(soFar) ? typeKeys(chunk) : typeWithCare(typing, soFar, chunk)).pipe(
        Effect.mapError((error) => withDetails(error, { characters_confirmed: lengthOf(soFar), characters_total: total }))
      )
    }
    return yield* finish(args, typing)
  })

const begin = Effect.fnUntraced(function* (args: Args) {
  const { text = "", selector, replace = true, verify, submit } = args
  const field = yield* fieldFor(selector && (yield* locate(selector, AS_FIELD)))
  const { element } = field
  if (NEWLINE.test(text) && element.type !== "TextView")
    return yield* new Errors.NewlineUnsafe(`A newline in a ${element.type} would submit it.`)
  const focused = yield* focusField(field, !replace)
  const { id, type, label, name, placeholder } = focused
  const typed = { id, type, label, name, placeholder }
  if (NEWLINE.test(text) && type !== "TextView") return yield* new Errors.NewlineUnsafe(`A newline in a ${type} would submit it.`)
  const oldText = !replace && (verify || submit || NEWLINE.test(text)) ? (yield* contentNow(typed)).content : ""
  if (replace) yield* clearField(focused)
  return yield* typeChunks(args, { input: args, chunks: 0, oldText, field: typed })
})

const resume = Effect.fnUntraced(function* (token: string) {
  const typing = yield* resumeTyping(token)
  return yield* typeChunks(yield* decodeArguments(Arguments, typing.input, ["arguments"]), typing)
})

const review = ({ continue_token, submission_verified, expect_held_before }: TypeResult, { expect }: Args): Review => {
  if (continue_token !== undefined) return { stop: { reason: "input_continues", continue_token } }
  if (submission_verified !== false) return {}
  const stop: Stop = { reason: "submission_requires_verification", provableLater: expect_held_before === undefined }
  // An `expect` that held before the submission is not recorded: it proves nothing, and would stop every replay.
  return { stop, ...(expect && { recorded: { expect: undefined } }) }
}

/** Types a text into a field. A long one can end early, with a `continue_token` for the rest. */
export const typeText = defineTool({
  ...ACTION,
  name: "pua_type_text",
  description: "Type a whole text into a field, focusing it first. Never for passwords.",
  // A token has its own, stricter test of what has happened since.
  access: ({ continue_token }) => (continue_token === undefined ? "acts" : "acts_anywhere"),
  arguments: Arguments,
  result: TypeResult,
  inFlow: ({ selector, submit }) => ({
    awaits: selector ? { want: "in_reach", selector } : { want: "focus" },
    provesExpect: submit
  }),
  review,
  run: (args) =>
    Effect.gen(function* () {
      return args.continue_token === undefined ? yield* begin(args) : yield* resume(args.continue_token)
    })
})
