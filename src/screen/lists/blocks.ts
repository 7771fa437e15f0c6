// Cuts a list's content into blocks: its rows, and whatever stands between them.
import { collapsedRows } from "../cover/collapsed.ts"
import { area, bottom, encloses, intersect, type Rect, sameSize, union } from "../geometry.ts"
import type { Direction } from "../motion.ts"
import type { Text } from "../outline/items.ts"
import { remembering } from "../remembering.ts"
import type { Screen } from "../screen.ts"
import { countLeading } from "../sorted.ts"
import { closest, isControl, type ScreenNode } from "../tree/node.ts"
import { along, bandsOf, isVertical } from "./axis.ts"
import { fixedAtFoot, withoutFixed } from "./fixed.ts"
import type { List } from "./list.ts"
import { isIndivisible, repeatedShape, shapeOf } from "./shape.ts"
import { hasWordsInside, legible, wordCount, wordsIn } from "./words.ts"

/** One thing in a list. Its rect is turned `along` the list. */
export interface Block {
  readonly rect: Rect
  /** One node, or several texts and controls that have no node around them. */
  readonly nodes: ReadonlyArray<ScreenNode>
  readonly words: ReadonlyArray<Text>
  /** It is a cell, or has the shape that the list repeats. */
  readonly regular: boolean
}

/** A finger's width. Anything lower is a spacer or a link, and not a row. */
export const LOWEST_ROW = 40

const rootOf = ({ tree }: Screen, { scroller }: List): ScreenNode | undefined => scroller ?? tree.application

export const undrawnRows = remembering(({ tree, layout }: Screen) => collapsedRows(tree, layout.viewport))

export const inOrder = (a: Block, b: Block): number => a.rect.y - b.rect.y || a.rect.x - b.rect.x

/** One block of several. A picture that is described by the text beside it adds nothing. */
const joined = (parts: ReadonlyArray<Block>): Block => {
  const words = legible(parts.flatMap((part) => part.words))
  const written = new Set(words.flatMap(({ node, text }) => (node.type === "Image" ? [] : text)))
  return {
    rect: parts.map(({ rect }) => rect).reduce(union),
    nodes: parts.flatMap(({ nodes }) => nodes),
    words: words.filter(({ node, text }) => node.type !== "Image" || !written.has(text)),
    regular: parts.some(({ regular }) => regular)
  }
}

/** Such as the index of letters beside a list, which is level with every row. */
const isSidebar = ({ rect }: ScreenNode): boolean => rect.height > 100 && rect.height > 4 * rect.width

/** Whether a node without words is a stack of like blanks, as a skeleton of several rows is. */
const holdsBlanks = ({ children: [first, second] }: ScreenNode): boolean =>
  first !== undefined &&
  first.rect.height >= LOWEST_ROW &&
  (second === undefined ? first.children.length > 0 : sameSize(first.rect, second.rect))

/** The outermost nodes that are each one thing. A wrapper is opened if it holds rows, or if the list has no such nodes. */
const piecesOf = (screen: Screen, list: List, direction: Direction, shape: string | undefined): ReadonlyArray<Block> => {
  const { place } = screen.layout
  const root = rootOf(screen, list)
  if (root === undefined) return []
  const isRegular = (node: ScreenNode): boolean =>
    node.type === "Cell" || (shape !== undefined && shapeOf(node, list, direction) === shape)
  const holders = new Set<ScreenNode>()
  const mark = (node: ScreenNode): boolean => {
    const holds = !isRegular(node) && !isIndivisible(node) && node.children.filter(mark).length > 0
    if (holds) holders.add(node)
    return holds || isRegular(node)
  }
  const hasRegular = root.children.filter(mark).length > 0 || shape !== undefined
  const pieces: Array<Block> = []
  const visit = (node: ScreenNode): void => {
    if (place(node).layer > place(root).layer || undrawnRows(screen).has(node)) return
    const [rect, regular] = [along(node.rect, direction), isRegular(node)]
    const isLoose = !hasRegular || area(rect) === 0 || rect.height > along(list.frame, direction).height / 2
    const opens = wordCount(screen, node) === 0 ? holdsBlanks(node) : isLoose && hasWordsInside(screen, node)
    if (holders.has(node) || (!regular && !isIndivisible(node) && opens)) return node.children.forEach(visit)
    const isHidden = place(node).box === undefined && intersect(node.rect, list.frame) !== undefined
    if (!isHidden && Number.isFinite(area(rect)) && area(rect) > 0 && (regular || !isSidebar(node)))
      pieces.push({ rect, nodes: [node], words: wordsIn(screen, node), regular })
  }
  root.children.forEach(visit)
  return pieces
}

/** A row can have a double with the same frame, such as its background. The one with the most to say stands for both. */
const withoutDoubles = (pieces: ReadonlyArray<Block>): ReadonlyArray<Block> => {
  const best = new Map<string, Block>()
  const placeOf = ({ rect }: Block): string => `${rect.x} ${rect.y} ${rect.width} ${rect.height}`
  for (const piece of pieces)
    if (piece.regular && piece.words.length > (best.get(placeOf(piece))?.words.length ?? -1)) best.set(placeOf(piece), piece)
  return pieces.filter((piece) => !piece.regular || best.get(placeOf(piece)) === piece)
}

const fromTheLeft = (parts: ReadonlyArray<Block>): ReadonlyArray<Block> =>
  parts.toSorted((a, b) => a.rect.x - b.rect.x || a.rect.y - b.rect.y)

/** The lines of one row are no further apart than this, and no more than so many. */
const [LINE_GAP, MOST_LINES] = [8, 4]

const isAlike = (a: Block, b: Block): boolean =>
  a.nodes.length === b.nodes.length && a.rect.height === b.rect.height && a.rect.x === b.rect.x

/** Joins lines of loose texts into rows, as an eye does: what is closer together than its neighbours belongs together. */
const stacked = (lines: ReadonlyArray<Block>, begins: (line: Block) => boolean, limit = LINE_GAP + 2): ReadonlyArray<Block> => {
  const runs: Array<{ readonly lines: Array<Block>; readonly gaps: Array<number> }> = []
  for (const line of lines) {
    const run = runs.at(-1)
    const gap = line.rect.y - bottom(run?.lines.at(-1)?.rect ?? line.rect)
    if (run === undefined || gap > limit) runs.push({ lines: [line], gaps: [] })
    else {
      run.lines.push(line)
      run.gaps.push(Math.max(0, gap))
    }
  }
  return runs.flatMap(({ lines: run, gaps }) => {
    const [first, second] = run
    if (first === undefined || second === undefined) return run
    const widest = gaps.reduce((a, b) => Math.max(a, b))
    if (gaps.some((gap) => gap < widest - 3)) return stacked(run, begins, widest - 3)
    const isPlain = first.nodes.length === 1 && widest <= LINE_GAP / 2 && !first.nodes.some(isControl)
    return begins(first) && run.length <= MOST_LINES && widest <= LINE_GAP && (isPlain || !isAlike(first, second))
      ? [joined(run)]
      : run
  })
}

/** A table on the web can have a cell for each column. No tile of a grid is so low. */
const isWebColumn = ({ nodes: [node], rect }: Block): boolean =>
  rect.height < 64 && closest(node, ({ type }) => type === "WebView") !== undefined

/** How a list is cut into blocks. */
export interface Cut {
  /** The way that the finger goes to reach later rows. */
  readonly direction: "up" | "left"
  readonly shape?: string | undefined
  /** Marks of a web page's bars that stay put. */
  readonly fixed?: ReadonlyArray<string> | undefined
}

const isWeb = ({ scroller }: List): boolean => scroller?.type === "WebView"

export const cutOf = (screen: Screen, list: List, direction: Cut["direction"]): Cut => {
  const root = rootOf(screen, list)
  const shape = root && repeatedShape(screen, list, root, direction)
  const pieces = isWeb(list) ? piecesOf(screen, list, direction, shape) : []
  return { direction, shape, fixed: fixedAtFoot(pieces, along(list.frame, direction)) }
}

/** The blocks of a list that are in the tree, on screen or not, in order. */
export const blocksOf = (screen: Screen, list: List, { direction, shape, fixed = [] }: Cut): ReadonlyArray<Block> => {
  const frame = along(list.frame, direction)
  const found = withoutDoubles(piecesOf(screen, list, direction, shape))
  const pieces = isWeb(list) ? withoutFixed(found, frame, fixed) : found
  const inLane = (piece: Block): boolean => intersect({ ...piece.rect, y: frame.y }, frame) !== undefined
  const regular = bandsOf(pieces.filter((piece) => piece.regular)).flatMap((band) =>
    band.every(isWebColumn) ? [joined(fromTheLeft(band))] : band
  )
  const loose = pieces.filter((piece) => !piece.regular && piece.words.length > 0 && (list.region === undefined || inLane(piece)))
  const { rows, rest } = withCompanions(regular, loose)
  const lines = bandsOf(rest).map((band) => joined(fromTheLeft(band)))
  const blank = pieces.filter((piece) => !piece.regular && piece.words.length === 0)
  // Among rows that are nodes, a single text over another is a footnote over a header.
  const begins = (line: Block): boolean => isVertical(direction) && (rows.length === 0 || line.nodes.length > 1)
  return [...rows, ...stacked(lines, begins), ...blank].toSorted(inOrder)
}

/** How many rows back from a place are looked at, which is more than a grid has side by side. */
const NEIGHBOURS = 8

/** The blocks that begin last at or before the middle of `rect`. `sorted` is in order along the list. */
export const blocksNear = (sorted: ReadonlyArray<Block>, rect: Rect): ReadonlyArray<Block> => {
  const end = countLeading(sorted, (block) => block.rect.y <= rect.y + rect.height / 2)
  return sorted.slice(Math.max(0, end - NEIGHBOURS), end)
}

/** Gives a row the things that are drawn in it or beside it without being its children. A cell holds all of its own. */
const withCompanions = (regular: ReadonlyArray<Block>, loose: ReadonlyArray<Block>) => {
  const sorted = regular.toSorted((a, b) => a.rect.y - b.rect.y)
  const parts = new Map(sorted.map((row) => [row, [row]]))
  const rest = loose.filter((piece) => {
    const level = blocksNear(sorted, piece.rect).filter(
      ({ rect, nodes }) =>
        nodes[0]?.type !== "Cell" &&
        piece.rect.width < rect.width * 0.9 &&
        encloses(rect, { ...piece.rect, x: rect.x, width: 0 }, 2)
    )
    const row = level.find(({ rect }) => intersect(rect, piece.rect) !== undefined) ?? level.at(-1)
    if (row !== undefined) parts.get(row)?.push(piece)
    return row === undefined
  })
  return { rows: [...parts].map(([row, all]) => (all.length === 1 ? row : { ...joined(all), rect: row.rect })), rest }
}
