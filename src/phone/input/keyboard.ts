import * as Effect from "effect/Effect"
import { lengthOf } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { InputMismatch, NoFocusedField, NotEditable, type StateUnavailable } from "../../core/errors.ts"
import { phoneTime, poll, restUntil } from "../../core/pace.ts"
import { Settings } from "../../core/settings.ts"
import { beginPause } from "../../owner/pause.ts"
import { sameNames, sameShape } from "../../screen/match/predicate.ts"
import type { Screen } from "../../screen/screen.ts"
import { asSeen } from "../../screen/text.ts"
import { contentOf, descendants, isEditable, isField, type ScreenNode } from "../../screen/tree/node.ts"
import type { Store } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { read, write } from "../../wda/wda.ts"
import { ScreenReader } from "../read/reader.ts"
import { focusedElement, type LiveElement, textOf } from "../target/lookup.ts"
import type { Seeking, Target } from "../target/target.ts"
import { touchTarget } from "./guarded-touch.ts"

export interface Field {
  readonly element: LiveElement
  /** Set when a selector named the field, which then may not have the focus yet. */
  readonly target: Target | undefined
}

const soleFieldIn = (_: Screen, node: ScreenNode): ScreenNode => {
  const [field, ...others] = node.type === "Cell" ? descendants(node).filter(isField) : []
  return field !== undefined && others.length === 0 ? field : node
}

const leaveToOwner: Effect.Effect<never, NotEditable | StateUnavailable, Store> = Effect.zipRight(
  beginPause("authentication", "tool"),
  new NotEditable("That is a password field. The phone is now paused, so that its owner can type there unobserved.", {
    secure_field: true,
    recovery: {
      next_step:
        'Ask the owner to enter it on the phone. When they say they are done, call pua_screen {"action":"resume"} and observe.',
      replay_action: false
    }
  })
)

export const AS_FIELD: Seeking = { prefer: isField, refine: soleFieldIn }

/** The field that is the target, or else the one with the focus. */
export const fieldFor = Effect.fnUntraced(function* (target: Target | undefined) {
  const element = target?.element ?? (yield* focusedElement)
  if (element === undefined) return yield* new NoFocusedField("No field has the keyboard focus.")
  if (element.type === "SecureTextField" && !(yield* Step).secret) return yield* leaveToOwner
  if (!isEditable(element) && element.type !== "SecureTextField")
    return yield* new NotEditable(`A ${element.type} takes no text.`, { secure_field: false })
  return { element, target } satisfies Field
})

/** How long the keyboard takes to slide up. */
const RISING_MILLIS = 500
const FOCUS_MILLIS = 2000

/** Whether the focus is on the target, or on a new field that replaced it, as happens when a search bar is tapped. */
const standsFor = ({ screen, node, element }: Target, focus: LiveElement): boolean =>
  focus.id === element.id ||
  (isField(focus) &&
    !screen.tree.nodes.some(
      (other) => other !== node && isField(other) && (sameNames(node, focus) ? sameShape : sameNames)(other, focus)
    ))

/** Focuses a field, and returns the focused element. Keys that are sent with no focus are lost without an error. */
export const focusField = Effect.fnUntraced(function* ({ element, target }: Field, keepsCaret: boolean) {
  if (target === undefined) return element
  const before = target.screen.layout.keyboard !== undefined || keepsCaret ? yield* focusedElement : undefined
  if (before?.id === element.id) return before
  yield* touchTarget(target)
  if (target.screen.layout.keyboard === undefined) yield* restUntil((yield* phoneTime) + RISING_MILLIS)
  const { last: focus, met } = yield* poll(() => focusedElement, {
    until: (seen) => seen !== undefined && seen.id !== before?.id && standsFor(target, seen),
    forMillis: FOCUS_MILLIS,
    pastBudget: true
  })
  if (!met || focus === undefined)
    return yield* new NoFocusedField("The field was tapped and did not take the focus, so nothing was typed.")
  return focus.type === "SecureTextField" && !(yield* Step).secret ? yield* leaveToOwner : focus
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
  if (focus !== undefined && tail !== "" && asSeen(yield* readValue(focus.id)).includes(tail)) return
  return yield* new NoFocusedField("The field lost the keyboard focus, so no more was typed and nothing was submitted.")
})
