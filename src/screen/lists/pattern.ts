// What a list's rows look like.
import type { Screen } from "../screen.ts"
import { closest } from "../tree/node.ts"
import { bandsOf, isStrip } from "./axis.ts"
import { type Block, blocksOf, type Cut, cutOf } from "./blocks.ts"
import type { List } from "./list.ts"
import { commonest } from "./shape.ts"
import { saysLoading } from "./wording.ts"

/** Where rows are views of one height, a lower view with one text is a header if it is no higher than this. */
export const TALLEST_HEADER = 40
/** So many like things in a run are rows, whatever each would be alone. */
export const RUN = 3

/** It is learnt once, so that every page of a list is cut into rows in the same way. It is plain data. */
export interface Pattern extends Cut {
  /** A row is a node of its own, or several texts side by side, or a single text. */
  readonly rowsAre: "nodes" | "bands" | "texts"
  /** The usual length of a row along the list, and whether nearly all have it. 0 if no row has been seen. */
  readonly height: number
  readonly uniform: boolean
  /** Where a row's first text usually begins, and how high it is. */
  readonly indent: number
  readonly textHeight: number
}

const learnAlong = (screen: Screen, list: List, direction: Pattern["direction"]): Pattern => {
  const cut = cutOf(screen, list, direction)
  const blocks = blocksOf(screen, list, cut)
  const worded = blocks.filter(({ words }) => words.length > 0 && !words.every(({ text }) => saysLoading(text)))
  const [regular, bands] = [worded.filter((block) => block.regular), worded.filter(({ words }) => words.length > 1)]
  const count = (among: ReadonlyArray<Block>): number => among.reduce((sum, { words }) => sum + words.length, 0)
  // A text or two that repeat nothing, such as "No results", are no rows.
  const loose = bands.length > 1 && count(bands) > count(worded) / 2 ? "bands" : worded.length >= RUN ? "texts" : "nodes"
  const rowsAre = count(regular) > 0 && count(regular) * 4 >= count(bands) ? "nodes" : loose
  const sample = { nodes: regular, bands, texts: worded }[rowsAre]
  const heights = commonest(sample.map(({ rect }) => rect.height))
  const firsts = sample.flatMap(({ words }) => words[0]?.node.rect ?? [])
  const height = heights.value ?? 0
  const near = sample.filter(({ rect }) => Math.abs(rect.height - height) <= 2 || rect.height <= TALLEST_HEADER)
  return {
    ...cut,
    rowsAre,
    height,
    uniform: near.length >= sample.length * 0.9,
    indent: commonest(firsts.map(({ x }) => x)).value ?? 0,
    textHeight: commonest(firsts.map((rect) => rect.height)).value ?? 0
  }
}

/** A wide table, or a page of a paging view, has at least this many rows. A carousel has fewer, or only tiles. */
const FEWEST_STACKED = 3

export const learnPattern = (screen: Screen, list: List): Pattern => {
  const down = learnAlong(screen, list, "up")
  if (list.scroller === undefined || !isStrip(list.scroller)) return down
  const blocks = blocksOf(screen, list, down).filter(({ words }) => words.length > 0)
  const wide = blocks.filter(({ rect, regular }) => !regular || rect.width > list.frame.width * 0.95)
  const isTable =
    bandsOf(wide).length >= FEWEST_STACKED &&
    (down.rowsAre === "nodes" || closest(list.scroller, ({ type }) => type === "WebView"))
  return isTable ? down : learnAlong(screen, list, "left")
}
