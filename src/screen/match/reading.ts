import { stateOf } from "../outline/outline.ts"
import { lineAround, type Screen } from "../screen.ts"
import { asSeen } from "../text.ts"
import { descendants, isField, isSwitch, type ScreenNode } from "../tree/node.ts"
import { isSettable, parseSwitch, segmentName, selectedSegment, settableFor, sliderShows, wheelShows } from "./values.ts"

export interface Reading {
  readonly shown: string
  readonly agrees: boolean
}

const readControl = (control: ScreenNode, wanted: string): Reading => {
  const segment = control.type === "SegmentedControl" ? selectedSegment(control) : undefined
  const shown = segment === undefined ? stateOf(control) : segmentName(segment)
  if (isSwitch(control)) return { shown, agrees: parseSwitch(shown) !== undefined && parseSwitch(shown) === parseSwitch(wanted) }
  return { shown, agrees: (control.type === "Slider" ? sliderShows : wheelShows)(shown, wanted) }
}

/** What a control is set to, what a field holds, or what a row says beside its title. */
export const readingOf = (screen: Screen, node: ScreenNode, wanted: string): Reading => {
  const line = lineAround(screen, node)
  const inRow = line?.row !== undefined
  const control = isField(node) ? undefined : inRow || isSettable(node) || node.type === "Button" ? settableFor(node) : undefined
  if (control !== undefined) return readControl(control, wanted)
  const field = [node, ...descendants(line?.row?.node ?? node)].find(isField)
  const beside = line?.row?.texts.slice(1).map(({ text }) => text) ?? []
  const texts = field !== undefined ? [stateOf(field)] : beside.length > 0 ? beside : [node.value || node.label]
  return { shown: texts.join(" | "), agrees: texts.some((text) => asSeen(text) === asSeen(wanted)) }
}
