import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { decodeArguments, lengthOf, optional, rule, text as boundedText } from "../../core/arguments.ts"
import { hasTimeFor } from "../../core/call.ts"
import { Settings } from "../../core/settings.ts"
import {
  type InputMismatch,
  NewlineRequiresIntent,
  NewlineUnsafe,
  type NoFocusedField,
  type PostconditionFailed,
  type TouchError,
  withDetails
} from "../../core/errors.ts"
import { chunksOf } from "../../phone/input/chunks.ts"
import { countedMatches } from "../../steps/wait.ts"
import { clearField, fieldFor, focusField, pressReturn, requireFocus, typeKeys } from "../../phone/input/keyboard.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { act, type ActionResult, SENT, VERIFIED } from "../../steps/act.ts"
import { resumeTyping, suspendTyping, type Typing } from "../../phone/input/pending-text.ts"
import { contentNow, requireArrived, verifyText } from "../../phone/input/read-back.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import { BriefSelector, ContinueToken, followUpFields } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** How much was typed, and what was seen of it. */
export interface TypeResult extends ActionResult {
  readonly characters: number
  readonly submitted: boolean
  readonly exact_readback?: boolean
  readonly submission_verified?: boolean
  readonly verification_required?: boolean
  /** `expect` was met, and had been before the submission too. */
  readonly expect_held_before?: true
  readonly input_complete?: false
  readonly remaining_characters?: number
  readonly continue_token?: string
  readonly next_step?: string
}

const NEWLINE = /\r\n?|\n/

// No field has a default here, so that a continuation can be told to have nothing but its token.
const Fields = Schema.Struct({
  text: optional(boundedText(10_000)),
  selector: optional(BriefSelector, "Default: the focused field"),
  replace: optional(Schema.Boolean.annotations({ default: true })),
  allow_newlines: optional(Schema.Boolean),
  submit: optional(Schema.Boolean, "Then press Return"),
  verify: optional(Schema.Boolean, "Read the text back"),
  expect: followUpFields.expect,
  observe: optional(followUpFields.observe.from),
  continue_token: optional(ContinueToken, "From an unfinished call; pass nothing else")
})

type Args = typeof Fields.Type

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
    NewlineRequiresIntent
  )
)

type Typed = Effect.Effect<
  TypeResult,
  TouchError | NoFocusedField | NewlineUnsafe | InputMismatch | PostconditionFailed,
  PhoneContext
>

const submitTyped = (
  { text = "", expect, observe = "none", verify }: Args,
  { field, oldText }: Typing,
  typed: TypeResult
): Typed =>
  Effect.gen(function* () {
    const before = expect && (yield* countedMatches((yield* settledScreen()).screen, expect, "on_screen"))
    yield* requireFocus(field.id, text)
    if (!verify) yield* requireArrived(field, oldText, text)
    const result = yield* act({ expect, observe }, Effect.as(pressReturn, { result: typed }))
    // What was on screen already says nothing about the submission, unless there is more of it now.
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

/** Some composers send on a newline. So the first one is typed by itself, after a read-back, and has to stay in the field. */
const typeWithCare = Effect.fnUntraced(function* ({ field, oldText }: Typing, soFar: string, chunk: string) {
  const { index, 0: newline = "" } = NEWLINE.exec(chunk) ?? {}
  if (index === undefined) return yield* typeKeys(chunk)
  const [line, rest] = [chunk.slice(0, index), chunk.slice(index + newline.length)]
  if (line !== "") yield* typeKeys(line)
  if (soFar + line !== "") yield* requireArrived(field, oldText, soFar + line)
  yield* typeKeys(newline)
  if (!NEWLINE.test((yield* contentNow(field)).value))
    return yield* new NewlineUnsafe(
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
      if (!isFirst && !(yield* hasTimeFor((lengthOf(chunk) / typingFrequency) * 1000)))
        return unfinished(lengthOf(soFar), total, yield* suspendTyping({ ...typing, chunks: at }))
      const focus = isFirst ? Effect.void : requireFocus(typing.field.id, soFar)
      yield* Effect.zipRight(focus, NEWLINE.test(soFar) ? typeKeys(chunk) : typeWithCare(typing, soFar, chunk)).pipe(
        Effect.mapError((error) => withDetails(error, { characters_confirmed: lengthOf(soFar), characters_total: total }))
      )
    }
    return yield* finish(args, typing)
  })

const begin = Effect.fnUntraced(function* (args: Args) {
  const { text = "", selector, replace = true, verify, submit } = args
  const field = yield* fieldFor(selector)
  const { element } = field
  if (NEWLINE.test(text) && element.type !== "TextView")
    return yield* new NewlineUnsafe(`A newline in a ${element.type} would submit it.`)
  const focused = yield* focusField(field, !replace)
  const { id, type, label, name, placeholder } = focused
  const typed = { id, type, label, name, placeholder }
  if (NEWLINE.test(text) && type !== "TextView") return yield* new NewlineUnsafe(`A newline in a ${type} would submit it.`)
  const oldText = !replace && (verify || submit || NEWLINE.test(text)) ? (yield* contentNow(typed)).content : ""
  if (replace) yield* clearField(focused)
  return yield* typeChunks(args, { input: args, chunks: 0, oldText, field: typed })
})

const resume = Effect.fnUntraced(function* (token: string) {
  const typing = yield* resumeTyping(token)
  return yield* typeChunks(yield* decodeArguments(Arguments, typing.input, ["arguments"]), typing)
})

export const typeText = defineTool({
  name: "pua_type_text",
  description: "Type a whole text into a field, focusing it first. Never for passwords.",
  character: "destructive",
  access: "acts",
  arguments: Arguments,
  run: (args) =>
    Effect.gen(function* () {
      return args.continue_token === undefined ? yield* begin(args) : yield* resume(args.continue_token)
    })
})
