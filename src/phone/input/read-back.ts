// Fields drop and reorder characters in silence, so what was typed is read back before anything sends it.
import * as Effect from "effect/Effect"
import { lengthOf } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { InputMismatch } from "../../core/errors.ts"
import { insertionPoint, readsAs } from "../../screen/match/typed.ts"
import { asTyped, showsText } from "../../screen/text.ts"
import { contentOf } from "../../screen/tree/node.ts"
import type { TypedField } from "../../store/files.ts"
import { isStale } from "../../wda/refusals.ts"
import { ScreenReader } from "../read/reader.ts"
import { findByName, focusedElement } from "../target/lookup.ts"
import { readValue } from "./keyboard.ts"
import { mayRead } from "./secrets.ts"

/** Reads a field's value. Its id goes stale if the focus moves or the app replaces it, and it is then looked up again. */
export const contentNow = Effect.fnUntraced(function* (field: TypedField) {
  const value = yield* Effect.catchIf(readValue(field.id), isStale, (error) =>
    Effect.gen(function* () {
      const [named, double] = yield* findByName(field, yield* ScreenReader.depth)
      const again = double === undefined && named !== undefined ? named : yield* focusedElement
      return again === undefined || !(yield* mayRead(again)) ? yield* Effect.fail(error) : yield* readValue(again.id)
    })
  )
  return { value, content: contentOf({ ...field, value }) }
})

/** Without `verify`, a field may also have changed the letter case, or formatted any text. */
const arrived = (value: string, expected: string): boolean => readsAs(value, expected) || showsText(value, expected)

/** How much of a field is quoted on either side of a place in it. */
const CONTEXT = 100

const excerpt = (value: string, from: number, to = from): string => {
  const characters = Array.from(value)
  const [start, end] = [Math.max(0, from - CONTEXT), Math.min(to, from + CONTEXT) + CONTEXT]
  return `${start > 0 ? "…" : ""}${characters.slice(start, end).join("")}${end < characters.length ? "…" : ""}`
}

const firstDifference = (value: string, expected: string): number => {
  const [actual, wanted] = [Array.from(asTyped(value)), Array.from(asTyped(expected))]
  const differs = wanted.findIndex((character, at) => character !== actual[at])
  return differs < 0 ? wanted.length : differs
}

const mismatch = (value: string, expected: string): InputMismatch => {
  const first_difference = firstDifference(value, expected)
  return new InputMismatch(`The field differs from the text from character ${first_difference + 1} on.`, {
    expected_length: lengthOf(expected),
    actual_length: lengthOf(value),
    first_difference,
    value: excerpt(value, first_difference)
  })
}

/** Fails unless a field holds that text, as a person would read it. Returns whether it also matches exactly. */
export const verifyText = Effect.fnUntraced(function* (field: TypedField, expected: string) {
  // A secure field, which only a test app lets be typed in, shows no more than its length.
  if (field.type === "SecureTextField") return yield* Effect.as(requireArrived(field, "", expected), false)
  const { value } = yield* contentNow(field)
  if (!readsAs(value, expected)) return yield* mismatch(value, expected)
  return value.replace(/\r\n?/g, "\n") === expected.replace(/\r\n?/g, "\n")
})

/**
 * Reads back text that was added to `old`. Unless it is at the end, the result says what the field holds, and where the text
 * went. With `mustEnd`, it is a failure that it went anywhere else.
 */
export const whereAdded = Effect.fnUntraced(function* (field: TypedField, old: string, text: string, mustEnd: boolean) {
  if (field.type === "SecureTextField" || (yield* Step).secret) return {}
  const { content } = yield* contentNow(field)
  if (arrived(content, old + text)) return {}
  const at = insertionPoint(content, old, text)
  if (at === undefined) return { value: excerpt(content, firstDifference(content, old + text)) }
  const value = excerpt(content, at, at + lengthOf(text))
  if (!mustEnd) return { inserted_at: at, value }
  const message = `The text went in after character ${at} of ${lengthOf(old)}, and not at the end. The old text is all there.`
  return yield* new InputMismatch(message, { first_difference: at, value })
})

/** Fails unless a field shows all of the text that Return would send. The field may have formatted it. */
export const requireArrived = Effect.fnUntraced(function* (field: TypedField, old: string, text: string) {
  const { value } = yield* contentNow(field)
  const hidden = field.type === "SecureTextField"
  if (
    hidden
      ? lengthOf(value) === lengthOf(old + text) || value.length === (old + text).length
      : arrived(value, old + text) || insertionPoint(value, old, text) !== undefined
  )
    return
  return yield* (yield* Step).secret
    ? new InputMismatch("The field does not hold the whole secret.")
    : mismatch(value, old + text)
})
