import { chooseAmong } from "./choose.ts"
import { matchNodes, type Selector } from "./match.ts"
import { isControl, isField, isWithin, type ScreenNode } from "../tree/node.ts"
import { isRowItself, isSteady, rowTexts, titleIn } from "./row-texts.ts"
import { lineAround, type Screen } from "../screen.ts"

/** A selector that should still find its node when a flow is replayed. */
export interface Durable {
  readonly selector: Selector
  /** No text tells the node apart, so the selector has an `index`. */
  readonly positional: boolean
}

/** Whether a text is valid in a selector. */
const isUsable = (text: string): boolean => text.trim() !== "" && text.length <= 1000

/** The texts of a node's row, its title first. */
const namesOfRow = (screen: Screen, node: ScreenNode): ReadonlyArray<string> => {
  const { titles, others } = rowTexts(screen, node)
  return [...titles, ...others].filter(isUsable)
}

/** Whether a selector means this node and, however the screen is scrolled, nothing else. */
export const picksOnly = (screen: Screen, selector: Selector, node: ScreenNode): boolean => {
  const line = lineAround(screen, node)
  const isSame = (other: ScreenNode): boolean => other === node || (line !== undefined && lineAround(screen, other) === line)
  const matches = matchNodes(screen, selector)
  const choice = chooseAmong(screen, matches, selector, (each) => each === node)
  return (
    matches.some(isSame) &&
    matches.every((other) => isSame(other) || isWithin(node, other)) &&
    (choice.outcome === "offscreen" || (choice.outcome === "chosen" && choice.among.every(isSame)))
  )
}

/** The title of a control's row, unless the control's own label already names that row. */
export const owningRow = (screen: Screen, node: ScreenNode): string | undefined => {
  const [title] = isControl(node) && lineAround(screen, node)?.row !== undefined ? namesOfRow(screen, node) : []
  return title === undefined || title === node.label || node.label.includes(titleIn(title)) ? undefined : titleIn(title)
}

/** Selectors made from a node's own texts, the most stable first. Its value is never used, since steps change that. */
const ownNames = (screen: Screen, node: ScreenNode): ReadonlyArray<Selector> => {
  const shown = node.type === "Cell" ? namesOfRow(screen, node)[0] : node.label || node.placeholder
  const label = shown || (isField(node) ? undefined : screen.lineOf(node)?.texts[0]?.text) || ""
  const byName = isUsable(node.name) && node.name !== node.label && node.name !== node.value ? [{ name: node.name }] : []
  const byLabel = isUsable(label) ? [{ label }] : []
  // `label` also matches a row's subtitle, so in a list with subtitles it could later match another row.
  const subtitled = node.type === "Cell" && label !== "" && screen.lines.some(({ row }) => (row?.texts.length ?? 0) > 1)
  if (subtitled || (isRowItself(screen, node) && titleIn(label) !== label))
    return [{ row: titleIn(label) }, ...byLabel, ...byName]
  // A cell's identifier is often its place in the list.
  return isSteady(label) || node.type === "Cell" ? [...byLabel, ...byName] : [...byName, ...byLabel]
}

/** The selector that is likeliest to find a node again. Each candidate is tried on the screen that the node came from. */
export const durableSelector = (screen: Screen, node: ScreenNode): Durable => {
  const { type } = node
  const names = ownNames(screen, node)
  const texts = namesOfRow(screen, node)
  const owner = owningRow(screen, node)
  const wider = texts.map((_, at) => texts.slice(0, at + 1).join(" | ")).filter(isUsable)
  const rows = [owner, ...texts.slice(0, 1).map(titleIn), ...wider]
  const candidates = rows.flatMap((row) =>
    (names.length > 0 ? names : row === undefined ? [] : [{}]).map((name): Selector => ({ type, ...name, ...(row && { row }) }))
  )
  // The texts beside a picker wheel belong to other wheels, so they cannot identify it.
  const named =
    type === "PickerWheel" && names.length === 0 ? undefined : candidates.find((each) => picksOnly(screen, each, node))
  if (named !== undefined) return { selector: named, positional: false }
  // The index counts within the narrowest selector, so that a replay cannot touch a row with different text.
  const narrowest = [...(type === "PickerWheel" ? [] : candidates.toReversed()), { type }].find((each) =>
    matchNodes(screen, each).includes(node)
  ) ?? { type }
  return { selector: { ...narrowest, index: matchNodes(screen, narrowest).indexOf(node) }, positional: true }
}
