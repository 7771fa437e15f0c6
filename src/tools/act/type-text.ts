import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ADVICE } from "../../core/advice.ts"
import { accepting, decodeArguments, lengthOf, optional, rule, type Taking, text as boundedText } from "../../core/arguments.ts"
import { hasTimeFor } from "../../core/call.ts"
import * as Errors from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Settings } from "../../core/settings.ts"
import { Count, Flag, maybe, OneOf, type Recovery, struct, Text } from "../../core/shapes.ts"
import { resumeTyping, suspendTyping } from "../../phone/continuation.ts"
import { chunksOf } from "../../phone/input/chunks.ts"
import { AS_FIELD, clearField, fieldFor, focusField, requireFocus, typeKeys } from "../../phone/input/keyboard.ts"
import { approveReturn, pressReturn } from "../../phone/input/return-key.ts"
import { contentNow, requireArrived, verifyText, whereAdded } from "../../phone/input/read-back.ts"
import { requireUnseenFocus, requireUnseenInput, UNSEEN } from "../../phone/input/unseen-input.ts"
import { stillScreen } from "../../phone/read/reader.ts"
import { type LiveElement, matchesOn } from "../../phone/target/lookup.ts"
import { contentOf } from "../../screen/tree/node.ts"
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
  /** Set when added text is not simply at the end: what the field holds around it, and how many characters come before it. */
  value: maybe(Text),
  inserted_at: maybe(Count),
  /** `replace` was left out, and the text view had nothing to lose. */
  was_empty: maybe(OneOf(true)),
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
  replace: optional(Schema.Boolean, "false adds. Default true; needed if a text view has text"),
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

/** `tapped` says that this call placed the caret, and so answers for where the text went. */
type Begun = Typing & { readonly tapped?: boolean }

const finish = (args: Args, typing: Begun): Typed =>
  Effect.gen(function* () {
    const { text = "", verify = false, submit = false, expect, observe = "none" } = args
    const { field, oldText, tapped = false } = typing
    const exact_readback = verify && (yield* verifyText(field, oldText + text))
    const added = verify || oldText === "" ? {} : yield* whereAdded(field, oldText, text, tapped)
    const typed = { ...(verify ? VERIFIED : SENT), ...added, exact_readback, characters: lengthOf(text), submitted: submit }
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
  yield* Effect.zipRight(approveReturn, typeKeys(newline))
  if (!NEWLINE.test((yield* contentNow(field)).value))
    return yield* new Errors.NewlineUnsafe(
      "The field did not keep the newline, so it may have sent what came before. The rest was not typed."
    )
  if (rest !== "") yield* typeKeys(rest)
})

/** Types the chunks that are left, for as long as the call has time. It always types one, so that every call gets further. */
const typeChunks = (args: Args, typing: Begun): Typed =>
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
      const focus = isFirst
        ? Effect.void
        : typing.field.id === UNSEEN.id
          ? requireUnseenFocus
          : requireFocus(typing.field.id, soFar)
      yield* Effect.zipRight(focus, NEWLINE.test(soFar) ? typeKeys(chunk) : typeWithCare(typing, soFar, chunk)).pipe(
        Effect.mapError((error) => withDetails(error, { characters_confirmed: lengthOf(soFar), characters_total: total }))
      )
    }
    return yield* finish(args, typing)
  })

const LONGEST_ECHO = 200

/** The same call with `replace:false`, which loses nothing. A long text is not sent back. */
const adding = (args: Args): Pick<Recovery, "next_tool" | "next_arguments"> =>
  lengthOf(args.text ?? "") > LONGEST_ECHO ? {} : { next_tool: "pua_type_text", next_arguments: { ...args, replace: false } }

/** Fails if typing would submit a field, or wipe a text view, unasked. */
const requireHarmless = Effect.fnUntraced(function* (args: Args, field: LiveElement) {
  if (NEWLINE.test(args.text ?? "") && field.type !== "TextView")
    return yield* new Errors.NewlineUnsafe(`A newline in a ${field.type} would submit it.`)
  if (args.replace !== undefined || field.type !== "TextView" || !/[^\s\u200b]/.test(contentOf(field))) return
  return yield* new Errors.ReplaceRequiresIntent(
    "The text view already holds text. Say replace:false to add to it, or replace:true to discard it.",
    { recovery: { ...ADVICE.replace_requires_intent, ...adding(args), replay_action: false } }
  )
})

const beginUnseen = Effect.fnUntraced(function* (args: Args) {
  const { text = "", replace, verify, submit } = args
  yield* requireUnseenInput(text)
  if (NEWLINE.test(text)) return yield* new Errors.NewlineUnsafe("The input is not in the tree, and a newline may submit it.")
  if (replace === false && !verify && !submit)
    return yield* typeChunks(args, { input: args, chunks: 0, oldText: "", field: UNSEEN })
  const next_step = "Type with replace:false, and without verify or submit. Then look at the screen, and tap Return if need be."
  const recovery = { next_step, ...adding({ text, observe: "both" }), replay_action: false }
  const message =
    "The keyboard is up for an input that is not in the tree. Text can be added to it, but not cleared or read back."
  return yield* new Errors.NotEditable(message, { secure_field: false, recovery })
})

const begin = Effect.fnUntraced(function* (args: Args) {
  const { selector, replace = true } = args
  const field = yield* fieldFor(selector && (yield* locate(selector, AS_FIELD)))
  if (field === undefined) return yield* beginUnseen(args)
  yield* requireHarmless(args, field.element)
  const { focused, tapped } = yield* focusField(field, !replace)
  yield* requireHarmless(args, focused)
  const { id, type, label, name, placeholder } = focused
  const typed = { id, type, label, name, placeholder }
  const oldText = replace || contentOf(focused) === "" ? "" : (yield* contentNow(typed)).content
  if (replace) yield* clearField(focused)
  const result = yield* typeChunks(args, { input: args, chunks: 0, oldText, field: typed, tapped })
  return args.replace === undefined && type === "TextView" ? { ...result, was_empty: true as const } : result
})

const resume = Effect.fnUntraced(function* (token: string) {
  const typing = yield* resumeTyping(token)
  return yield* typeChunks(yield* decodeArguments(Arguments, typing.input, ["arguments"]), typing)
})

const review = (result: TypeResult, { expect, replace, text }: Args): Review => {
  const { continue_token, submission_verified, expect_held_before, was_empty } = result
  // A flow says which it means. Nobody has asked to discard the text of a text view that had none.
  const recorded = text === undefined ? {} : { replace: replace ?? !was_empty }
  if (continue_token !== undefined) return { stop: { reason: "input_continues", continue_token }, recorded }
  if (submission_verified !== false) return { recorded }
  const stop: Stop = { reason: "submission_requires_verification", provableLater: expect_held_before === undefined }
  // An `expect` that held before the submission is not recorded: it proves nothing, and would stop every replay.
  return { stop, recorded: { ...recorded, ...(expect && { expect: undefined }) } }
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
