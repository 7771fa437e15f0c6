// Maestro's commands for the keyboard. All of them go to whatever has the focus.
import * as Effect from "effect/Effect"
import { NoFocusedField, PostconditionFailed } from "../../core/errors.ts"
import { fieldFor, typeKeys } from "../../phone/input/keyboard.ts"
import { pressReturn } from "../../phone/input/return-key.ts"
import { requireUnseenInput } from "../../phone/input/unseen-input.ts"
import { ScreenReader, stillScreen } from "../../phone/read/reader.ts"
import { focusedElement, matchesOn } from "../../phone/target/lookup.ts"
import { textOfNode } from "../../screen/match/query.ts"
import { type FlowNode, type FlowStep, stepAt } from "../file/nodes.ts"
import { fake } from "../script/fakes.ts"
import {
  awaiting,
  type Command,
  type Commands,
  doing,
  type Given,
  impossible,
  lookupSeconds,
  notOnIos,
  toolStep
} from "./command.ts"
import { selectorOf } from "./selectors.ts"

/** How long a field may take to get the focus after a tap. An input that the tree lacks never seems to, and waits all of it. */
const FOCUS_SECONDS = 3

const keyStep = ({ place }: Given, work: Parameters<typeof doing>[1]): FlowStep =>
  stepAt(place, "type_text", { ...doing("acts", work), traits: { awaits: { want: "focus" } }, timeout: FOCUS_SECONDS })

const enter = Effect.gen(function* () {
  if ((yield* focusedElement) === undefined && (yield* stillScreen).layout.keyboard === undefined)
    return yield* new NoFocusedField("No field has the keyboard focus, so Enter was not pressed.")
  yield* pressReturn
})

const erase = Effect.fnUntraced(function* (characters: number) {
  if ((yield* fieldFor(undefined)) === undefined) yield* requireUnseenInput("")
  if (characters > 0) yield* typeKeys("\b".repeat(characters))
})

/** Adds a text at the caret. A newline is a press of Return, which can be held like any other. */
const typing = (given: Given, text: string): ReadonlyArray<FlowStep> =>
  text.split(/\r\n?|\n/).flatMap((line, nth) => [
    ...(nth === 0 ? [] : [keyStep(given, enter)]),
    ...(line === "" ? [] : toolStep(given, "type_text", { text: line, replace: false })).map((step) => ({
      ...step,
      timeout: FOCUS_SECONDS
    }))
  ])

const typingRandom = (what: string, hasLength = false): Command => ({
  ...(hasLength && { lone: "length" }),
  steps: (given) => {
    const args = hasLength ? [given.fields.integer("length", 1, 10_000) ?? 8] : []
    const steps = () => Effect.map(Effect.orDie(fake(what, args)), (text) => typing(given, String(text)))
    return [{ _tag: "Deferred", ...given.place, sample: [], steps }]
  }
})

const IGNORED_KEYS = /^(back|tab|escape|power|volume (up|down)|(remote|tv) .+)$/

const pressKey = (given: Given): ReadonlyArray<FlowNode> => {
  const { fields } = given
  fields.require("key")
  const key = fields.text("key")?.trim().toLowerCase().replaceAll("_", " ")
  if (key === "enter") return [keyStep(given, enter)]
  if (key === "backspace") return [keyStep(given, erase(1))]
  if (key === "home") return toolStep(given, "press_button", { name: "home" })
  if (key === "lock") return impossible(given, "only its owner could unlock the phone again")
  if (key !== undefined && IGNORED_KEYS.test(key)) return notOnIos(given)
  if (key !== undefined) fields.refuse("must be a key, such as Enter, Backspace or Home", "key")
  return []
}

const copyTextFrom = (given: Given): ReadonlyArray<FlowNode> => {
  const { fields, place, script } = given
  const selector = selectorOf(fields)
  const copy = Effect.gen(function* () {
    const [node] = (yield* matchesOn((yield* ScreenReader.remembered()) ?? (yield* stillScreen), selector)) ?? []
    if (node === undefined || textOfNode(node) === "") return yield* new PostconditionFailed("What matches has no text to copy.")
    if (script !== undefined) script.copied = textOfNode(node)
  })
  return [stepAt(place, "find", { ...awaiting({ want: "on_screen", selector }, lookupSeconds(given)), ...doing("reads", copy) })]
}

export const TYPING: Commands = {
  inputText: {
    lone: "text",
    steps: (given) => {
      given.fields.require("text")
      return typing(given, given.fields.text("text") ?? "")
    }
  },
  eraseText: {
    lone: "charactersToErase",
    steps: (given) => [keyStep(given, erase(given.fields.integer("charactersToErase", 0, 10_000) ?? 50))]
  },
  inputRandomText: typingRandom("text.text", true),
  inputRandomNumber: typingRandom("number.digits", true),
  inputRandomEmail: typingRandom("internet.emailAddress"),
  inputRandomPersonName: typingRandom("name.name"),
  inputRandomCityName: typingRandom("address.city"),
  inputRandomCountryName: typingRandom("address.country"),
  inputRandomColorName: typingRandom("color.name"),
  pressKey: { lone: "key", steps: pressKey },
  hideKeyboard: { steps: (given) => toolStep(given, "device", { action: "hide_keyboard" }) },
  copyTextFrom: { lone: "text", leavesValue: true, steps: copyTextFrom },
  setClipboard: {
    lone: "text",
    leavesValue: true,
    steps: ({ fields, place, script }) => {
      fields.require("text")
      const text = fields.text("text") ?? ""
      return [
        stepAt(
          place,
          "script",
          doing(
            "none",
            Effect.sync(() => script && (script.copied = text))
          )
        )
      ]
    }
  },
  pasteText: { steps: (given) => typing(given, given.script?.copied ?? "") }
}
