import { RowData } from "../../core/shapes.ts"
import { modalOver } from "../cover/layout.ts"
import { touchablePart } from "../cover/margins.ts"
import { area, bottom, centre, clearOf, frameOf, intersect, type Rect } from "../geometry.ts"
import { type Direction, HEADINGS } from "../motion.ts"
import { drawnTexts, holdsState } from "../outline/items.ts"
import { stateOf } from "../outline/outline.ts"
import { digest, type Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"
import { countLeading } from "../sorted.ts"
import { closest, descendants, isControl, isScroller, type ScreenNode } from "../tree/node.ts"
import { type PageRow, SLOP } from "./join.ts"

/** A scrolling part of the screen. An app that scrolls by its own means has no scroller node. */
export interface List {
  readonly scroller: ScreenNode | undefined
  /** Where its content is drawn, under bars too. */
  readonly frame: Rect
  /** Where a finger can drag it. */
  readonly open: Rect
  /** The part of the screen that the caller limited it to. */
  readonly region: Rect | undefined
}

/** A drag that starts at the top or bottom edge belongs to the system. */
const SYSTEM_EDGES = { top: 50, bottom: 40, side: 24 }

export const listIn = ({ layout }: Screen, scroller: ScreenNode | undefined, region?: Rect): List | undefined => {
  const screen = frameOf(layout.viewport)
  const { top, side } = SYSTEM_EDGES
  const safe = { x: side, y: top, width: screen.width - 2 * side, height: screen.height - top - SYSTEM_EDGES.bottom }
  const frame = intersect(scroller === undefined ? screen : layout.place(scroller).box, region ?? screen)
  const uncovered =
    scroller === undefined
      ? clearOf(
          screen,
          layout.covers.map((cover) => cover.box)
        )
      : touchablePart(layout, scroller)
  const open = intersect(intersect(uncovered, frame), safe)
  return frame && open && { scroller, frame, open, region }
}

/** The list that shows most of `members`, within `region` if there is one. */
export const mainList = (screen: Screen, members: ReadonlyArray<ScreenNode>, region?: Rect): List | undefined => {
  const { layout } = screen
  const shown = new Map<ScreenNode | undefined, number>()
  for (const node of members) {
    const { box, scroller } = layout.place(node)
    const part = region === undefined ? box : intersect(box, region)
    if (part !== undefined && modalOver(layout, node) === undefined) shown.set(scroller, (shown.get(scroller) ?? 0) + area(part))
  }
  const [best] = [...shown].filter(([scroller]) => scroller !== undefined).toSorted((a, b) => b[1] - a[1])
  const empty = screen.tree.nodes.find(
    (node) =>
      isScroller(node) && intersect(layout.place(node).box, region ?? frameOf(layout.viewport)) && !modalOver(layout, node)
  )
  return listIn(screen, best?.[0] ?? (shown.size === 0 ? empty : undefined), region)
}

/** The list that shows most of the page. */
export const pageList = (screen: Screen): List | undefined =>
  mainList(
    screen,
    screen.lines.map(({ node }) => node)
  )

/** The same list in a later read. Its top may have moved, as a large title shrinks. */
export const listAgain = (screen: Screen, { scroller: was, region }: List): List | undefined => {
  if (was === undefined) return listIn(screen, undefined, region)
  const [now] = screen.tree.nodes
    .filter(
      (node) =>
        node.type === was.type && node.name === was.name && node.rect.x === was.rect.x && node.rect.width === was.rect.width
    )
    .toSorted(
      (a, b) =>
        Math.abs(a.depth - was.depth) - Math.abs(b.depth - was.depth) ||
        Math.abs(a.rect.y - was.rect.y) - Math.abs(b.rect.y - was.rect.y)
    )
  return now && listIn(screen, now, region)
}

const isIn = (screen: Screen, list: List, node: ScreenNode): boolean => {
  const { scroller, layer } = screen.layout.place(node)
  return scroller === list.scroller && (scroller !== undefined || layer === 0)
}

export const linesIn = (screen: Screen, list: List): ReadonlyArray<Line> =>
  screen.lines.filter(({ node }) => isIn(screen, list, node))

/** The list's rows that are in the tree, on screen or not, from top to bottom. */
export const rowsIn = (screen: Screen, list: List, rowType: string): ReadonlyArray<ScreenNode> =>
  screen.tree.nodes
    .filter((node) => node.type === rowType && area(node.rect) > 0 && isIn(screen, list, node))
    .filter((node) => intersect({ ...node.rect, y: list.frame.y }, list.frame) !== undefined)
    .filter((node) => closest(node.parent, (each) => each.type === rowType || each === list.scroller)?.type !== rowType)
    .toSorted((a, b) => a.rect.y - b.rect.y || a.rect.x - b.rect.x)

const wordsOf = (line: Line): ReadonlyArray<string> => [
  ...drawnTexts(line, true).map(({ text }) => text),
  ...(holdsState(line.node) && stateOf(line.node) !== "" ? [stateOf(line.node)] : [])
]

const dataOf = (screen: Screen, row: ScreenNode): RowData => {
  const inside = [row, ...descendants(row)]
  const lines = new Set(inside.flatMap((node) => (screen.lineOf(node)?.node === node ? (screen.lineOf(node) ?? []) : [])))
  const own = row.label || row.value
  const { type, label, name, value } = row
  return {
    type,
    ...(label !== "" && { label }),
    ...(name !== "" && name !== label && { name }),
    ...(value !== "" && value !== (label || name) && type !== "SecureTextField" && { value }),
    texts: lines.size > 0 ? [...lines].flatMap(wordsOf) : own === "" ? [] : [own]
  }
}

/** The rows that are drawn. Those off screen are left out, since iOS only estimates their sizes and texts. */
export const pageOf = (screen: Screen, list: List, rows: ReadonlyArray<ScreenNode>): ReadonlyArray<PageRow> => {
  const rowSet = new Set(rows)
  const headers = linesIn(screen, list)
    .filter(
      ({ node, row }) =>
        row === undefined && !isControl(node) && node.type !== "Image" && !closest(node, (each) => rowSet.has(each))
    )
    .filter(({ node }) => area(node.rect) > 0)
    .toSorted((a, b) => centre(a.node.rect).y - centre(b.node.rect).y)
  return rows
    .filter((row) => intersect(row.rect, list.frame) !== undefined)
    .map((row) => {
      const data = dataOf(screen, row)
      const header = headers[countLeading(headers, ({ node }) => centre(node.rect).y < centre(row.rect).y) - 1]
      const section = header && wordsOf(header).join(" ")
      const { x, y, height } = row.rect
      return { key: digest(data.label, data.texts.toSorted(), x, height), y, height, data: section ? { ...data, section } : data }
    })
}

/** A spinner at the foot of a list says that more rows are on their way. One that has stopped has the value 0. */
export const isLoadingMore = (screen: Screen, { frame }: List, rows: ReadonlyArray<ScreenNode>): boolean =>
  screen.tree.nodes.some(
    (node) =>
      node.type === "ActivityIndicator" &&
      node.value !== "0" &&
      node.rect.y >= (rows.at(-1)?.rect.y ?? Infinity) &&
      intersect(screen.layout.place(node).box, frame) !== undefined
  )

/** Whether rows of the tree lie past either end of what is drawn, or are cut by it. */
export const reachesBeyond = (
  list: List,
  rows: ReadonlyArray<ScreenNode>
): { readonly above: boolean; readonly below: boolean } => ({
  above: rows.some(({ rect }) => rect.y < list.frame.y - 1),
  below: rows.some(({ rect }) => bottom(rect) > bottom(list.frame) + 1)
})

/**
 * How far a list moved, when both reads hold all of its rows, as a UIKit table's do. That needs no matching by content.
 * A list that reuses cells holds only a window of rows, and so never reaches this far past its frame.
 */
export const shiftOfWholeList = (
  list: List,
  before: ReadonlyArray<ScreenNode>,
  after: ReadonlyArray<ScreenNode>
): number | undefined => {
  const [first, last] = [before[0], before.at(-1)]
  if (first === undefined || last === undefined || before.length !== after.length) return undefined
  const shift = first.rect.y - (after[0]?.rect.y ?? 0)
  const whole = bottom(last.rect) - first.rect.y > 2.5 * list.frame.height
  return whole && before.every((row, at) => Math.abs(row.rect.y - shift - (after[at]?.rect.y ?? 0)) <= 1) ? shift : undefined
}

/** Rows that are kept past the last one on screen. */
const SPARE_ROWS = 8
/** With fewer nodes to leave out than this, a snapshot gains too little. */
const WORTH_LEAVING_OUT = 50

/**
 * The `snapshotMaxChildren` that still includes everything on screen, or `undefined` if it would save little. Only
 * the far rows of a list are ever left out: every other node keeps all of its children, with room for new ones.
 */
export const childLimitFor = ({ tree, layout }: Screen): number | undefined => {
  const shows = new Set<ScreenNode | undefined>()
  let needed = 0
  for (const node of tree.nodes.toReversed()) {
    if (shows.has(node) || layout.place(node).box !== undefined) shows.add(node).add(node.parent)
    const kept = isScroller(node) ? node.children.findLastIndex((child) => shows.has(child)) + 1 : node.children.length
    needed = Math.max(needed, kept + SPARE_ROWS)
  }
  const cut = new Set<ScreenNode>()
  for (const node of tree.nodes) for (const child of node.children.slice(cut.has(node) ? 0 : needed)) cut.add(child)
  return cut.size >= WORTH_LEAVING_OUT ? needed : undefined
}

const INSET = 6

export const longestDrag = ({ open }: List, direction: Direction): number =>
  (HEADINGS[direction].x === 0 ? open.height : open.width) - 2 * INSET

/** The length of the upward drag that shows the list's last row in the tree. Any further and the list may bounce. */
export const dragToEnd = ({ scroller, frame }: List): number =>
  (scroller?.children ?? []).reduce((lowest, { rect }) => Math.max(lowest, bottom(rect)), 0) - bottom(frame) + SLOP
