import { buttonsIn, closest, descendants, isSelected, isSwitch, type ScreenNode } from "../tree/node.ts"
import { asSeen, caseless } from "../text.ts"

export const isSettable = (node: ScreenNode): boolean =>
  isSwitch(node) || ["Slider", "PickerWheel", "SegmentedControl"].includes(node.type)

/** The control that a match stands for: itself, the segmented control around it, or the only one in its row. */
export const settableFor = (node: ScreenNode): ScreenNode | undefined => {
  const around = closest(node, isSettable)
  if (around !== undefined) return around
  const group = closest(node, (each) => each.type === "Cell") ?? node
  const inside = descendants(group).filter((each) => isSettable(each) && closest(each.parent, isSettable) === undefined)
  return inside.length === 1 ? inside[0] : undefined
}

export const segmentName = ({ label, name }: ScreenNode): string => label || name

export const selectedSegment = (control: ScreenNode): ScreenNode | undefined => buttonsIn(control).find(isSelected)

export const parseSwitch = (value: string): boolean | undefined =>
  /^(on|true|1|yes)$/i.test(value.trim()) ? true : /^(off|false|0|no)$/i.test(value.trim()) ? false : undefined

/** XCTest drags a slider's thumb, and can land a little to either side. */
const SLIDER_TOLERANCE = 0.03

/** A slider's position from 0 to 1, given as "40%", "0.4" or "40". */
export const parseShare = (value: string): number | undefined => {
  const [, digits, percent] = /^(\d+(?:[.,]\d+)?)\s*(%?)$/.exec(value.trim()) ?? []
  const number = Number(digits?.replace(",", "."))
  const share = percent === "%" || number > 1 ? number / 100 : number
  return share >= 0 && share <= 1 ? share : undefined
}

export const sliderShows = (shown: string, wanted: string): boolean =>
  Math.abs((parseShare(shown) ?? Infinity) - (parseShare(wanted) ?? -Infinity)) <= SLIDER_TOLERANCE

/** A wheel is set to "45" and then reads "45 minutes". */
export const wheelShows = (shown: string, wanted: string): boolean => {
  if (caseless(shown) === caseless(wanted)) return true
  const number = /^(\d+)(?![\d.,:/])\D*$/.exec(asSeen(shown))?.[1]
  return /^\d+$/.test(wanted.trim()) && number !== undefined && Number(number) === Number(wanted)
}

/** Spells a bare number as the wheel does, where its present value shows whether it pads with zeros. */
export const forWheel = (shown: string, wanted: string): string => {
  const digits = /^\d+/.exec(shown)?.[0]
  if (digits === undefined || !/^\d+$/.test(wanted)) return wanted
  if (digits.length === 1) return String(Number(wanted))
  return digits.startsWith("0") ? wanted.padStart(digits.length, "0") : wanted
}
