import * as Effect from "effect/Effect"
import { lengthOf } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { InputMismatch, NoFocusedField, NotEditable } from "../../core/errors.ts"
import { phoneTime, poll, restUntil } from "../../core/pace.ts"
import { Settings } from "../../core/settings.ts"
import { endOfText } from "../../screen/cover/caret.ts"
import { sameNames, sameShape } from "../../screen/match/predicate.ts"
import type { Screen } from "../../screen/screen.ts"
import { secretFields } from "../../screen/secrets/fields.ts"
import { asSeen } from "../../screen/text.ts"
import { contentOf, descendants, isField, type ScreenNode } from "../../screen/tree/node.ts"
import { routes } from "../../wda/routes.ts"
import { read, write } from "../../wda/wda.ts"
import { ScreenReader } from "../read/reader.ts"
import { focusedElement, type LiveElement, textOf } from "../target/lookup.ts"
import { type ElementTarget, hasElement, type Seeking, type Target } from "../target/target.ts"
import { touchTarget } from "./guarded-touch.ts"
import { isSecret, leaveIfSecret, mayRead } from "./secrets.ts"

export interface Field {
  readonly element: LiveElement
  /** Set when a selector named the field, which then may not have the focus yet. */
  readonly target: ElementTarget | undefined
}

const soleFieldIn = (_: Screen, node: ScreenNode): ScreenNode => {
  const [field, ...others] = node.type === "Cell" ? descendants(node).filter(isField) : []
  return field !== undefined && others.length === 0 ? field : node
}

export const AS_FIELD: Seeking = { prefer: isField, refine: soleFieldIn }

const PICTURED_FIELD = Effect.suspend(() => {
  const next_step = "Tap it with pua_tap. Once the keyboard is up, call pua_type_text without a selector."
  return new NotEditable("A picture does not show whether that text is in a field, so it was not touched.", {
    secure_field: false,
    recovery: { next_step, replay_action: false }
  })
})

/** The field that is the target, or else the one with the focus. `undefined` if the tree has no field with the focus. */
export const fieldFor = Effect.fnUntraced(function* (target: Target | undefined) {
  if (target !== undefined && !hasElement(target)) return yield* PICTURED_FIELD
  const element = target?.element ?? (yield* focusedElement)
  if (element === undefined || (target === undefined && !isField(element))) return undefined
  if (!isField(element)) return yield* new NotEditable(`A ${element.type} takes no text.`, { secure_field: false })
  yield* leaveIfSecret(target === undefined ? yield* isSecret(element) : secretFields(target.screen).has(target.node))
  return { element, target } satisfies Field
})

/** How long the keyboard takes to slide up. */
const RISING_MILLIS = 500
const FOCUS_MILLIS = 2000

/** Whether the focus is on the target, or on a new field that replaced it, as happens when a search bar is tapped. */
const standsFor = ({ screen, node, element }: ElementTarget, focus: LiveElement): boolean =>
  focus.id === element.id ||
  (isField(focus) &&
    !screen.tree.nodes.some(
      (other) => other !== node && isField(other) && (sameNames(node, focus) ? sameShape : sameNames)(other, focus)
    ))

/**
 * Focuses a field, since keys that are sent with no focus are lost without an error. To add to its text, a field that has
 * the focus keeps its caret, and any other is tapped where its text ends.
 */
export const focusField = Effect.fnUntraced(function* ({ element, target }: Field, adds: boolean) {
  if (target === undefined) return { focused: element, tapped: false }
  const before = target.screen.layout.keyboard !== undefined || adds ? yield* focusedElement : undefined
  if (before?.id === element.id) return { focused: before, tapped: false }
  const end = adds && contentOf(element) !== "" ? endOfText(target.screen, target.node) : undefined
  yield* touchTarget({ ...target, point: end ?? target.point })
  if (target.screen.layout.keyboard === undefined) yield* restUntil((yield* phoneTime) + RISING_MILLIS)
  const { last: focus, met } = yield* poll(() => focusedElement, {
    until: (seen) => seen !== undefined && seen.id !== before?.id && standsFor(target, seen),
    forMillis: FOCUS_MILLIS,
    pastBudget: true
  })
  if (!met || focus === undefined)
    return yield* new NoFocusedField("The field was tapped and did not take the focus, so nothing was typed.")
  if (focus.id !== element.id) yield* leaveIfSecret(yield* isSecret(focus))
  return { focused: focus, tapped: true }
})

/** An element's whole value. A lookup's reply may cut a long one short. */
export const readValue = Effect.fnUntraced(function* (id: string) {
  return textOf(yield* read(routes.value, { element: id, tuning: yield* ScreenReader.depth }))
})

export const clearField = Effect.fnUntraced(function* (element: LiveElement) {
  if (element.value === "") return
  yield* write(routes.clear, { element: element.id, tuning: yield* ScreenReader.depth, subject: { type: element.type } })
  // WebDriverAgent answers 200 even when some of the text is still there.
  const left = contentOf(element) === "" ? "" : asSeen(contentOf({ ...element, value: yield* readValue(element.id) }))
  // A field can show another placeholder once it has the focus.
  if (left !== "" && left !== asSeen((yield* focusedElement)?.placeholder ?? "")) {
    const lengths = { expected_length: 0, actual_length: lengthOf(left) }
    return yield* new InputMismatch(
      "The field kept some text when it was cleared, so nothing was typed. To add to that, pass replace:false.",
      lengths
    )
  }
})

/** Types at the caret. */
export const typeKeys = Effect.fnUntraced(function* (text: string) {
  const frequency = (yield* Settings).typingFrequency
  const seconds = Math.max(routes.keys.seconds, (2 * lengthOf(text)) / frequency + 10)
  const subject = (yield* Step).secret ? {} : { characters: lengthOf(text) }
  yield* write(routes.keys, { body: { value: [text], frequency }, seconds, subject })
})

/** How many of the last typed characters are compared to recognise a field. */
const TAIL_LENGTH = 20

/**
 * Fails if the field has lost the focus during typing, since keys go to whatever has it. Some apps replace a field as it
 * takes the focus, so another element is accepted if it holds the end of the typed text.
 */
export const requireFocus = Effect.fnUntraced(function* (element: string, typed: string) {
  const focus = yield* focusedElement
  if (focus?.id === element) return
  const tail = asSeen(typed).slice(-TAIL_LENGTH)
  if (focus !== undefined && tail !== "" && (yield* mayRead(focus)) && asSeen(yield* readValue(focus.id)).includes(tail)) return
  return yield* new NoFocusedField("The field lost the keyboard focus, so no more was typed and nothing was submitted.")
})
