// Fields drop and reorder characters in silence, so what was typed is read back before anything sends it.
import * as Effect from "effect/Effect"
import { lengthOf } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { InputMismatch } from "../../core/errors.ts"
import { asTyped, showsText } from "../../screen/text.ts"
import { contentOf } from "../../screen/tree/node.ts"
import type { TypedField } from "../../store/files.ts"
import { isStale } from "../../wda/refusals.ts"
import { ScreenReader } from "../read/reader.ts"
import { findByName, focusedElement } from "../target/lookup.ts"
import { readValue } from "./keyboard.ts"

/** Reads a field's value. Its id goes stale if the focus moves or the app replaces it, and it is then looked up again. */
export const contentNow = Effect.fnUntraced(function* (field: TypedField) {
  const value = yield* Effect.catchIf(readValue(field.id), isStale, (error) =>
    Effect.gen(function* () {
      const [named, double] = yield* findByName(field, yield* ScreenReader.depth)
      const again = double === undefined && named !== undefined ? named : yield* focusedElement
      return again === undefined ? yield* Effect.fail(error) : yield* readValue(again.id)
    })
  )
  return { value, content: contentOf({ ...field, value }) }
})

const mismatch = (value: string, expected: string): InputMismatch => {
  const [actual, wanted] = [Array.from(asTyped(value)), Array.from(asTyped(expected))]
  const differs = wanted.findIndex((character, at) => character !== actual[at])
  const first_difference = differs < 0 ? wanted.length : differs
  return new InputMismatch(`The field differs from the text from character ${first_difference + 1} on.`, {
    expected_length: lengthOf(expected),
    actual_length: lengthOf(value),
    first_difference
  })
}

/** Fails unless a field holds that text, allowing for smart punctuation. Returns whether it also matches exactly. */
export const verifyText = Effect.fnUntraced(function* (field: TypedField, expected: string) {
  const { value } = yield* contentNow(field)
  if (asTyped(value) !== asTyped(expected)) return yield* mismatch(value, expected)
  return value.replace(/\r\n?/g, "\n") === expected.replace(/\r\n?/g, "\n")
})

/** Whether `text` was put somewhere into `old`, since the caret need not have been at its end. */
const isInserted = (shown: string, old: string, text: string): boolean => {
  const [all, was, added] = [asTyped(shown), asTyped(old), asTyped(text)]
  let head = 0
  while (head < was.length && was[head] === all[head]) head++
  const at = all.lastIndexOf(added, head)
  return at >= 0 && all.slice(0, at) + all.slice(at + added.length) === was
}

/** Fails unless a field shows all of the text that Return would send. The field may have formatted it. */
export const requireArrived = Effect.fnUntraced(function* (field: TypedField, old: string, text: string) {
  const { value } = yield* contentNow(field)
  const hidden = field.type === "SecureTextField"
  if (
    hidden
      ? lengthOf(value) === lengthOf(old + text) || value.length === (old + text).length
      : showsText(value, old + text) || isInserted(value, old, text)
  )
    return
  return yield* (yield* Step).secret
    ? new InputMismatch("The field does not hold the whole secret.")
    : mismatch(value, old + text)
})
