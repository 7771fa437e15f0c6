import { aimAt, touchedNode } from "../screen/cover/aim.ts"
import { chooseAmong } from "../screen/match/choose.ts"
import { bottom } from "../screen/geometry.ts"
import { isOnScreen, modalOver, uncoveredPart } from "../screen/cover/layout.ts"
import { linesIn, pageList } from "../screen/lists/list.ts"
import { nearestLines, type Selector } from "../screen/match/match.ts"
import { descendants, isField, isSwitch, type ScreenNode } from "../screen/tree/node.ts"
import { describeLine, stateOf, SUGGESTIONS } from "../screen/outline/outline.ts"
import type { Line } from "../screen/outline/refs.ts"
import { lineAround, type Screen } from "../screen/screen.ts"
import { asSeen } from "../screen/text.ts"
import {
  isSettable,
  parseSwitch,
  segmentName,
  selectedSegment,
  settableFor,
  sliderShows,
  wheelShows
} from "../screen/match/values.ts"
import type { Goal } from "./file/steps.ts"

/** Where a target is. `away` is out of sight where a scroll could help, and `blocked` where none would. */
export type Standing = "there" | "away" | "blocked" | "absent"

const outOfSight = (screen: Screen, node: ScreenNode): Standing =>
  screen.layout.place(node).scroller === undefined || modalOver(screen.layout, node) !== undefined ? "blocked" : "away"

/** Whether a finger could get to a target. Which of several it means is for the tool to settle. */
export const standingToTouch = (screen: Screen, matches: ReadonlyArray<ScreenNode>, selector: Selector): Standing => {
  const choice = chooseAmong(screen, matches, selector, () => false)
  if (choice.outcome === "none") return "absent"
  const nodes = choice.among.map(touchedNode)
  if (nodes.some((node) => isOnScreen(screen.layout, node) && "point" in aimAt(screen, node))) return "there"
  return nodes.some((node) => outOfSight(screen, node) === "away") ? "away" : "blocked"
}

export const standingToSee = (screen: Screen, matches: ReadonlyArray<ScreenNode>, { index }: Selector): Standing => {
  const meant = index === undefined ? matches : matches.slice(index, index + 1)
  if (meant.length === 0) return "absent"
  if (meant.some((node) => uncoveredPart(screen.layout, node) !== undefined)) return "there"
  return meant.some((node) => outOfSight(screen, node) === "away") ? "away" : "blocked"
}

/** The gap that a list which goes on can leave between its last row in the tree and its edge. */
const ROW_GAP = 60

/** Whether the page's list may hold rows that the tree lacks. One that ends in sight at both ends is not worth a swipe. */
export const listGoesOn = (screen: Screen): boolean => {
  const list = pageList(screen)
  return (
    list !== undefined &&
    linesIn(screen, list).some(({ node: { rect } }) => rect.y < list.open.y || bottom(rect) > bottom(list.open) - ROW_GAP)
  )
}

export interface Candidate {
  readonly line: Line
  /** As the outline had it when it was last seen. */
  readonly described: string
}

const soughtBy = (goal: Goal): Selector => {
  if (goal.want === "focus") return {}
  return goal.want === "alert" ? { label: goal.button } : goal.selector
}

/** The lines that read most like a goal's target, from this screen and from among the candidates of earlier ones. */
export const nearestTo = (goal: Goal, screen: Screen, earlier: ReadonlyArray<Candidate> = []): ReadonlyArray<Candidate> => {
  const gone = earlier.filter(({ line }) => !screen.lines.some(({ key }) => key === line.key))
  const lines = [...screen.lines, ...gone.map(({ line }) => line)]
  return nearestLines({ ...screen, lines }, soughtBy(goal), SUGGESTIONS).map(
    (line) => gone.find((each) => each.line === line) ?? { line, described: describeLine(screen, line) }
  )
}

export interface Reading {
  readonly shown: string
  readonly holds: boolean
}

const readControl = (control: ScreenNode, wanted: string): Reading => {
  const segment = control.type === "SegmentedControl" ? selectedSegment(control) : undefined
  const shown = segment === undefined ? stateOf(control) : segmentName(segment)
  if (isSwitch(control)) return { shown, holds: parseSwitch(shown) !== undefined && parseSwitch(shown) === parseSwitch(wanted) }
  return { shown, holds: (control.type === "Slider" ? sliderShows : wheelShows)(shown, wanted) }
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
  return { shown: texts.join(" | "), holds: texts.some((text) => asSeen(text) === asSeen(wanted)) }
}
