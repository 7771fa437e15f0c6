import { modalOver } from "../cover/layout.ts"
import { touchablePart } from "../cover/margins.ts"
import { bottom, clearOf, frameOf, intersect, type Rect, shareIn, union } from "../geometry.ts"
import type { Direction } from "../motion.ts"
import type { Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"
import { closest, isScroller, isWithin, type ScreenNode } from "../tree/node.ts"
import { along, bandsOf, isStrip } from "./axis.ts"
import { SLOP } from "./join.ts"
import { drawnBars } from "./overlays.ts"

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

/** The part of a scroller, or of a page without one, that no bar or keyboard lies over. */
export const clearPart = (screen: Screen, scroller: ScreenNode | undefined): Rect | undefined => {
  const { layout } = screen
  if (scroller === undefined)
    return clearOf(
      frameOf(layout.viewport),
      layout.covers.map((cover) => cover.box)
    )
  const part = touchablePart(layout, scroller)
  return part && clearOf(part, drawnBars(screen, scroller, part))
}

export const listIn = (screen: Screen, scroller: ScreenNode | undefined, region?: Rect): List | undefined => {
  const { layout } = screen
  const whole = frameOf(layout.viewport)
  const { top, side } = SYSTEM_EDGES
  const safe = { x: side, y: top, width: whole.width - 2 * side, height: whole.height - top - SYSTEM_EDGES.bottom }
  const frame = intersect(scroller === undefined ? whole : layout.place(scroller).box, region ?? whole)
  const open = intersect(intersect(clearPart(screen, scroller), frame), safe)
  return frame && open && { scroller, frame, open, region }
}

/** No page shows more lists than this that a caller could mean. */
export const MOST_LISTS = 8

/** The scrollers that show any of `members`, the one in which they fill most of the screen first. */
export const scrollersOf = (screen: Screen, members: ReadonlyArray<ScreenNode>, region?: Rect): ReadonlyArray<ScreenNode> => {
  const { layout } = screen
  const shown = new Map<ScreenNode, Array<{ readonly rect: Rect }>>()
  for (const node of members) {
    const { box, scroller, layer } = layout.place(node)
    const rect = region === undefined ? box : intersect(box, region)
    if (rect === undefined || scroller === undefined || layer === layout.keyboard?.layer || modalOver(layout, node)) continue
    const parts = shown.get(scroller) ?? []
    parts.push({ rect })
    shown.set(scroller, parts)
  }
  // A text counts as wide as its list, or a carousel's cells would outweigh a whole page of text.
  const filled = [...shown].map(([scroller, parts]) => {
    const height = bandsOf(parts).reduce((sum, band) => sum + band.map(({ rect }) => rect).reduce(union).height, 0)
    return { scroller, size: height * (layout.place(scroller).box?.width ?? 0) }
  })
  return filled.toSorted((a, b) => b.size - a.size).map(({ scroller }) => scroller)
}

/** The list that shows most of `members`, within `region` if there is one. */
export const mainList = (screen: Screen, members: ReadonlyArray<ScreenNode>, region?: Rect): List | undefined => {
  const { layout } = screen
  const shows = (node: ScreenNode): boolean =>
    intersect(layout.place(node).box, region ?? frameOf(layout.viewport)) !== undefined && !modalOver(layout, node)
  const [best] = scrollersOf(screen, members, region)
  // A list that is still empty is taken, unless it is only a small part of the page.
  const empty = (node: ScreenNode): boolean =>
    isScroller(node) && shows(node) && layout.place(node).layer === 0 && node.rect.height > layout.viewport.height / 3
  return listIn(screen, best ?? screen.tree.nodes.find(empty), region)
}

export const lineNodes = ({ lines }: Screen): ReadonlyArray<ScreenNode> => lines.map(({ node }) => node)

/** The lists that a drag up or down moves, the main one first. A carousel gives way to the list that holds it. */
export const verticalLists = (screen: Screen): ReadonlyArray<List> => {
  const scrollers = scrollersOf(screen, lineNodes(screen))
    .slice(0, MOST_LISTS)
    .flatMap((scroller) => closest(scroller, (node) => isScroller(node) && !isStrip(node)) ?? [])
  return [...new Set(scrollers)].flatMap((scroller) => listIn(screen, scroller) ?? [])
}

/** The list that a drag up or down the page moves. */
export const pageList = (screen: Screen): List | undefined => verticalLists(screen)[0] ?? mainList(screen, lineNodes(screen))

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

/** Whether two lists, perhaps of different reads, take up about the same part of the screen. */
export const sameLane = (a: List, b: List): boolean => shareIn(a.frame, b.frame) > 0.6 && shareIn(b.frame, a.frame) > 0.6

/** The lines that move with a list, those of the carousels in it included. */
export const linesIn = ({ lines, layout }: Screen, { scroller }: List): ReadonlyArray<Line> =>
  lines.filter(({ node }) =>
    scroller === undefined ? layout.place(node).layer === 0 : node !== scroller && isWithin(node, scroller)
  )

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

export const longestDrag = ({ open }: List, direction: Direction): number => along(open, direction).height - 2 * INSET

/** The length of the drag that shows the list's last row in the tree. Any further and the list may bounce. */
export const dragToEnd = ({ scroller, frame }: List, direction: Direction): number =>
  (scroller?.children ?? []).reduce((lowest, { rect }) => Math.max(lowest, bottom(along(rect, direction))), 0) -
  bottom(along(frame, direction)) +
  SLOP
