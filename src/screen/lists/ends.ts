// What could be pressed at either end of a list. Whatever its words, it may be the app's way to offer more rows.
import { centre, type Rect } from "../geometry.ts"
import type { Text } from "../outline/items.ts"
import { closest, isWithin } from "../tree/node.ts"
import type { Block } from "./blocks.ts"
import type { Judged } from "./roles.ts"
import { bringsNoRows } from "./wording.ts"

/** The words of those things, where there are any. */
export interface Ends {
  readonly atHead?: string | undefined
  readonly atFoot?: string | undefined
}

const PRESSED = ["Button", "Link", "Cell"]

/** React Native draws a button as a plain view that has the label itself. */
const isPressable = ({ nodes }: Block, { node }: Text): boolean => {
  const holder = closest(node, ({ type }) => PRESSED.includes(type))
  const isOwn = holder !== undefined && nodes.some((each) => isWithin(holder, each))
  return isOwn || (node.type === "Other" && node.rect.height >= 30 && node.children.length === 0)
}

/** So many rows before the last show what the rows there look like. */
const [FEWEST_ALIKE, MOST_ALIKE] = [2, 6]

/** Whether a row is a single text, and differs in some way in which the rows before it are all alike. */
const standsOut = ({ words }: Block, before: ReadonlyArray<Block>): boolean => {
  const traits = (texts: Block["words"]): ReadonlyArray<unknown> => [
    texts.length === 1,
    texts[0]?.node.type,
    texts[0]?.node.rect.x
  ]
  const others = before.slice(-MOST_ALIKE).map((row) => traits(row.words))
  const differs = (own: unknown, at: number): boolean => others.every((each) => each[at] === others[0]?.[at] && each[at] !== own)
  return words.length === 1 && others.length >= FEWEST_ALIKE && traits(words).some(differs)
}

const unknownIn = (block: Block): ReadonlyArray<Text> =>
  block.words.filter((word) => isPressable(block, word) && !bringsNoRows(word.text))

/** Controls are common above a list, so there only one counts that stands alone in the middle. */
const isLoneInMiddle = ({ words: [first, second] }: Block, frame: Rect): boolean =>
  first !== undefined &&
  second === undefined &&
  first.node.rect.width < frame.width * 0.8 &&
  Math.abs(centre(first.node.rect).x - centre(frame).x) <= 4

/** `blocks` are those of one read, in order. Only the first and the last read of a list show its true ends. */
export const endsOf = (blocks: ReadonlyArray<Judged>, frame: Rect): Ends => {
  const worded = blocks.filter(({ words, role }) => words.length > 0 && role !== "hole" && role !== "offer")
  const rows = worded.filter(({ role }) => role === "row")
  const [first, last] = [rows[0], rows.at(-1)]
  if (first === undefined || last === undefined) return {}
  const [start, end] = [worded.indexOf(first), worded.indexOf(last)]
  const above = worded.slice(Math.max(0, start - 1), standsOut(first, rows.slice(1, MOST_ALIKE + 1)) ? start + 1 : start)
  const below = worded.slice(standsOut(last, rows.slice(0, -1)) ? end : end + 1)
  return {
    atHead: above.filter((block) => isLoneInMiddle(block, frame)).flatMap(unknownIn)[0]?.text,
    atFoot: below.flatMap(unknownIn)[0]?.text
  }
}
