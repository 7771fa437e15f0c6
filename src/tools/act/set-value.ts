import * as Effect from "effect/Effect"
import { text } from "../../core/arguments.ts"
import { NotSettable, PostconditionFailed, type ReadError, type TouchError } from "../../core/errors.ts"
import { poll } from "../../core/pace.ts"
import { Flag, struct, Text } from "../../core/shapes.ts"
import { approveTarget, touchTarget } from "../../phone/input/guarded-touch.ts"
import { readValue } from "../../phone/input/keyboard.ts"
import { SETTLE_MILLIS } from "../../phone/read/quiet.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { type ElementTarget, hasElement, type Target } from "../../phone/target/target.ts"
import * as Values from "../../screen/match/values.ts"
import { stateOf } from "../../screen/outline/outline.ts"
import { caseless } from "../../screen/text.ts"
import { buttonsIn, closest, isSwitch, type ScreenNode } from "../../screen/tree/node.ts"
import { act, actionResult, VERIFIED } from "../../steps/act.ts"
import type { Work } from "../../steps/plan.ts"
import { locate } from "../../steps/wait.ts"
import { refusedWith } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { BriefSelector, followUpFields } from "../fields.ts"
import { ACTION, defineTool, touching } from "../tool.ts"

const ValueResult = actionResult(() => ({
  /** What the control showed when it was read back. */
  value: Text,
  /** False if it showed that already, in which case nothing was sent. */
  changed: Flag
}))

/** A control that was seen to hold its value. */
export type ValueResult = typeof ValueResult.Type

/** How to give one kind of control a value. */
interface Setter {
  readonly current: string
  readonly shows: (value: string) => boolean
  /** Whether nothing needs sending, where that is stricter than `shows`. */
  readonly isSet?: boolean
  readonly set: Work<unknown, TouchError>
  readonly readBack: Work<string, ReadError>
}

const named = (segment: ScreenNode, value: string): boolean => caseless(Values.segmentName(segment)) === caseless(value)

const selectedIn = (control: ScreenNode | undefined): string => {
  const segment = control && Values.selectedSegment(control)
  return segment === undefined ? "" : Values.segmentName(segment)
}

const readAgain = (target: Target) =>
  Effect.map(
    ScreenReader.settled(),
    ({ screen }) => screen.lines.find(({ key }) => key === target.screen.lineOf(target.node)?.key)?.node
  )

const segmentSetter = (target: ElementTarget, control: ScreenNode): Setter => ({
  current: target.element.value === "1" ? Values.segmentName(target.node) : selectedIn(control),
  shows: (value) => named(target.node, value),
  set: touchTarget(target),
  readBack: Effect.map(readAgain(target), (again) => selectedIn(closest(again, Values.isSettable)))
})

const setterFor = (target: Target, value: string): Setter | NotSettable => {
  if (!hasElement(target)) return new NotSettable("A text in a picture has no value that can be read back. Tap it instead.")
  const { node, element } = target
  const control = closest(node, Values.isSettable)
  // A control that its new value has moved is no longer found by its id.
  const readBack = readValue(element.id).pipe(
    Effect.catchIf(refusedWith("stale element reference"), () => Effect.map(readAgain(target), (again) => again?.value ?? ""))
  )
  const send = (text: string): Setter["set"] =>
    Effect.zipRight(
      approveTarget(target),
      write(routes.setValue, {
        element: element.id,
        body: { text },
        tuning: element.tuning,
        subject: { app: target.screen.app, type: node.type }
      })
    )
  if (control === undefined) return new NotSettable(`A ${node.type} has no value to set. Tap it, or use pua_type_text.`)
  if (control.type === "SegmentedControl") {
    const options = buttonsIn(control).map(Values.segmentName)
    return node !== control && named(node, value)
      ? segmentSetter(target, control)
      : new NotSettable("No segment has that label.", { options })
  }
  if (isSwitch(control)) {
    const wanted = Values.parseSwitch(value)
    const state = (raw: string): string => stateOf({ ...node, value: raw })
    if (wanted === undefined) return new NotSettable("A switch takes on or off.")
    if (Values.parseSwitch(element.value) === undefined)
      return new NotSettable("The switch does not say whether it is on, so a tap could turn it either way.")
    return {
      current: state(element.value),
      shows: (shown) => Values.parseSwitch(shown) === wanted,
      set: touchTarget(target),
      readBack: Effect.map(readBack, state)
    }
  }
  if (control.type === "PickerWheel") {
    return {
      current: element.value,
      shows: (shown) => Values.wheelShows(shown, value),
      set: send(Values.forWheel(element.value, value.trim())),
      readBack
    }
  }
  const share = Values.parseShare(value)
  if (share === undefined) return new NotSettable('A slider takes a position from "0%" to "100%".')
  return {
    current: element.value,
    shows: (shown) => Values.sliderShows(shown, value),
    isSet: Values.parseShare(element.value) === Values.parseShare(value),
    set: send(String(share)),
    readBack
  }
}

const apply = Effect.fnUntraced(function* ({ current, shows, isSet = shows(current), set, readBack }: Setter) {
  if (isSet) return { result: { ...VERIFIED, action_executed: false, value: current, changed: false } }
  yield* set
  const { last: value, met } = yield* poll(() => readBack, {
    until: shows,
    forMillis: SETTLE_MILLIS,
    pastBudget: true
  })
  if (!met) return yield* new PostconditionFailed("The control does not show the value that it was given.", { value })
  return { result: { ...VERIFIED, value, changed: value !== current } }
})

/** Sets a switch, slider, wheel or segmented control, and reads it back. */
export const setValue = defineTool({
  ...ACTION,
  name: "pua_set_value",
  description:
    'Set a switch ("on", "off"), slider ("40%"), picker wheel ("07") or segmented control (its label), and read it back. Safe to repeat.',
  arguments: struct(() => ({ selector: BriefSelector, value: text(), ...followUpFields })),
  result: ValueResult,
  inFlow: touching,
  run: (args) =>
    act(
      args,
      Effect.gen(function* () {
        const target = yield* locate(args.selector, {
          prefer: Values.isSettable,
          refine: (_, match) => {
            const control = Values.settableFor(match) ?? match
            return control.type === "SegmentedControl"
              ? (buttonsIn(control).find((segment) => named(segment, args.value)) ?? control)
              : control
          }
        })
        const setter = setterFor(target, args.value)
        return yield* setter instanceof NotSettable ? setter : apply(setter)
      })
    )
})
