// An accessible wrapper can hide its input from the tree. Keys still reach it, but it can be neither cleared nor read.
import * as Effect from "effect/Effect"
import { NoFocusedField } from "../../core/errors.ts"
import type { Screen } from "../../screen/screen.ts"
import { asksForSecret } from "../../screen/secrets/fields.ts"
import { namesOrdinary } from "../../screen/secrets/wording.ts"
import { isField } from "../../screen/tree/node.ts"
import type { TypedField } from "../../store/files.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { stillScreen } from "../read/reader.ts"
import { focusedElement, type LiveElement } from "../target/lookup.ts"
import { leaveIfSecret } from "./secrets.ts"

export const UNSEEN: TypedField = { id: "", type: "", label: "", name: "", placeholder: "" }

/** The screen, if the keyboard is up and would take keys. */
const withKeyboard = Effect.gen(function* () {
  const screen = yield* stillScreen
  const isUp = screen.layout.keyboard !== undefined && (yield* withSystemAlert(screen, false)).systemAlert === undefined
  return isUp ? screen : undefined
})

const EMAIL_ADDRESS = /^[\w.+-]+@(?:[a-z\d-]+\.)+[a-z]{2,}$/

/** A page that asks for a password asks for an address too, and an address is no secret, whichever input it goes into. */
const isAddressFor = ({ lines }: Screen, text: string): boolean =>
  EMAIL_ADDRESS.test(text) && lines.some(({ texts }) => texts.some((each) => namesOrdinary(each.text)))

/** For when no field has the focus: fails unless the keyboard is up, and the text cannot be a password. */
export const requireUnseenInput = Effect.fnUntraced(function* (text: string) {
  const screen = yield* withKeyboard
  if (screen === undefined) return yield* new NoFocusedField("No field has the keyboard focus.")
  yield* leaveIfSecret(asksForSecret(screen) && !isAddressFor(screen, text))
})

/** Whether keys would still go to an input that the tree lacks. */
export const isUnseenInput = Effect.fnUntraced(function* (focus: LiveElement | undefined) {
  const screen = focus !== undefined && isField(focus) ? undefined : yield* withKeyboard
  return screen !== undefined && !asksForSecret(screen)
})

export const requireUnseenFocus = Effect.gen(function* () {
  if (!(yield* isUnseenInput(yield* focusedElement)))
    return yield* new NoFocusedField("The input lost the keyboard focus, so no more was typed.")
})
