import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { text } from "../../core/arguments.ts"
import { NotSettable, PostconditionFailed, type ReadError, type TouchError } from "../../core/errors.ts"
import { approveTarget, touchTarget } from "../../phone/input/guarded-touch.ts"
import { readValue } from "../../phone/input/keyboard.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { act, type Acted, type ActionResult, VERIFIED } from "../../steps/act.ts"
import { poll } from "../../phone/poll.ts"
import { SETTLE_MILLIS } from "../../phone/read/quiet.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import { locate, type Target } from "../../phone/target/target.ts"
import { buttonsIn, closest, isSwitch, type ScreenNode } from "../../screen/tree/node.ts"
import { stateOf } from "../../screen/outline/outline.ts"
import { caseless } from "../../screen/text.ts"
import {
  forWheel,
  isSettable,
  parseShare,
  parseSwitch,
  segmentName,
  selectedSegment,
  settableFor,
  sliderShows,
  wheelShows
} from "../../screen/match/values.ts"
import { refusedWith, write } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { BriefSelector, followUpFields } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** A control that was seen to hold its value. */
export interface ValueResult extends ActionResult {
  /** What the control showed when it was read back. */
  readonly value: string
  /** False if it showed that already, in which case nothing was sent. */
  readonly changed: boolean
}

/** How to give one kind of control a value. */
interface Setter {
  readonly current: string
  readonly shows: (value: string) => boolean
  /** Whether nothing needs sending, where that is stricter than `shows`. */
  readonly isSet?: boolean
  readonly set: Effect.Effect<unknown, TouchError, PhoneContext>
  readonly readBack: Effect.Effect<string, ReadError, PhoneContext>
}

const named = (segment: ScreenNode, value: string): boolean => caseless(segmentName(segment)) === caseless(value)

const selectedIn = (control: ScreenNode | undefined): string => {
  const segment = control && selectedSegment(control)
  return segment === undefined ? "" : segmentName(segment)
}

const readAgain = (target: Target): Effect.Effect<ScreenNode | undefined, ReadError, PhoneContext> =>
  Effect.map(
    settledScreen(),
    ({ screen }) => screen.lines.find(({ key }) => key === target.screen.lineOf(target.node)?.key)?.node
  )

const segmentSetter = (target: Target, control: ScreenNode): Setter => ({
  current: target.element.value === "1" ? segmentName(target.node) : selectedIn(control),
  shows: (value) => named(target.node, value),
  set: touchTarget(target),
  readBack: Effect.map(readAgain(target), (again) => selectedIn(closest(again, isSettable)))
})

const setterFor = (target: Target, value: string): Setter | NotSettable => {
  const { node, element } = target
  const control = closest(node, isSettable)
  // A control that its new value has moved is no longer found by its id.
  const readBack = readValue(element.id).pipe(
    Effect.catchIf(refusedWith("stale element reference"), () => Effect.map(readAgain(target), (again) => again?.value ?? ""))
  )
  const send = (text: string): Setter["set"] =>
    Effect.zipRight(
      approveTarget(target),
      write(
        routes.setValue,
        { element: element.id, body: { text }, tuning: element.tuning },
        { app: target.screen.app, type: node.type }
      )
    )
  if (control === undefined) return new NotSettable(`A ${node.type} has no value to set. Tap it, or use pua_type_text.`)
  if (control.type === "SegmentedControl") {
    const options = buttonsIn(control).map(segmentName)
    return node !== control && named(node, value)
      ? segmentSetter(target, control)
      : new NotSettable("No segment has that label.", { options })
  }
  if (isSwitch(control)) {
    const wanted = parseSwitch(value)
    const state = (raw: string): string => stateOf({ ...node, value: raw })
    if (wanted === undefined) return new NotSettable("A switch takes on or off.")
    if (parseSwitch(element.value) === undefined)
      return new NotSettable("The switch does not say whether it is on, so a tap could turn it either way.")
    return {
      current: state(element.value),
      shows: (shown) => parseSwitch(shown) === wanted,
      set: touchTarget(target),
      readBack: Effect.map(readBack, state)
    }
  }
  if (control.type === "PickerWheel") {
    return {
      current: element.value,
      shows: (shown) => wheelShows(shown, value),
      set: send(forWheel(element.value, value.trim())),
      readBack
    }
  }
  const share = parseShare(value)
  if (share === undefined) return new NotSettable('A slider takes a position from "0%" to "100%".')
  return {
    current: element.value,
    shows: (shown) => sliderShows(shown, value),
    isSet: parseShare(element.value) === parseShare(value),
    set: send(String(share)),
    readBack
  }
}

const apply = ({
  current,
  shows,
  isSet = shows(current),
  set,
  readBack
}: Setter): Effect.Effect<Acted<ValueResult>, TouchError | PostconditionFailed, PhoneContext> =>
  Effect.gen(function* () {
    if (isSet) return { result: { ...VERIFIED, action_executed: false, value: current, changed: false } }
    yield* set
    const { last: value, met } = yield* poll(() => readBack, {
      until: shows,
      forMillis: SETTLE_MILLIS,
      everyMillis: 250,
      pastBudget: true
    })
    if (!met) return yield* new PostconditionFailed("The control does not show the value that it was given.", { value })
    return { result: { ...VERIFIED, value, changed: value !== current } }
  })

export const setValue = defineTool({
  name: "pua_set_value",
  description:
    'Set a switch ("on", "off"), slider ("40%"), picker wheel ("07") or segmented control (its label), and read it back. Safe to repeat.',
  character: "destructive",
  access: "acts",
  arguments: Schema.Struct({ selector: BriefSelector, value: text(), ...followUpFields }),
  run: (args) =>
    act(
      args,
      Effect.gen(function* () {
        const target = yield* locate(args.selector, {
          prefer: isSettable,
          refine: (_, match) => {
            const control = settableFor(match) ?? match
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
