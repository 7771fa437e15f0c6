// Where a finger goes in order to scroll.
import { bottom, centre, clearOf, contains, encloses, intersect, isWide, padded } from "../geometry.ts"
import { type Point, type Rect, right, type Size } from "../geometry.ts"
import { type Direction, HEADINGS } from "../motion.ts"
import { isUnreadable, type Screen } from "../screen.ts"
import { descendants, isControl, isScroller, isWithin, type ScreenNode } from "../tree/node.ts"
import { along, isStrip, isVertical, pageDots } from "./axis.ts"
import { SLOP } from "./join.ts"
import { lineNodes, type List, longestDrag, mainList, MOST_LISTS } from "./list.ts"
import { floatingOver } from "./overlays.ts"
import { SHORTEST_STROKE } from "./travel.ts"

export interface Stroke {
  readonly from: Point
  readonly to: Point
  /** The finger lifts at speed. A paging view turns for that, and snaps back from anything slower. */
  readonly flick?: boolean
}

export const lengthOfStroke = ({ from, to }: Stroke): number => Math.hypot(to.x - from.x, to.y - from.y)

const isOutside = (boxes: ReadonlyArray<Rect>, point: Point): boolean => !boxes.some((box) => contains(box, point))

/**
 * A stroke of `length` within `room`, a span centred in `area`. It starts outside every `barred` rect if there is such a
 * place, and outside the `avoided` ones too if it can.
 */
const placed = (
  area: Rect,
  direction: Direction,
  { length, room, shares }: { readonly length: number; readonly room: number; readonly shares: ReadonlyArray<number> },
  barred: ReadonlyArray<Rect>,
  avoided: ReadonlyArray<Rect>
): Stroke => {
  const heading = HEADINGS[direction]
  const { x, y } = centre(area)
  const starts = shares.flatMap((share) =>
    [0, -0.25, 0.25, -0.48, 0.48].map((across) => {
      const back = room / 2 - share * (room - length)
      return {
        x: x - heading.x * back + Math.abs(heading.y) * across * area.width,
        y: y - heading.y * back + Math.abs(heading.x) * across * area.height
      }
    })
  )
  const allowed = starts.filter((start) => isOutside(barred, start))
  const from = allowed.find((start) => isOutside(avoided, start)) ?? allowed[0] ?? starts[0] ?? { x, y }
  return { from, to: { x: from.x + heading.x * length, y: from.y + heading.y * length } }
}

const boxesOf = ({ lines, layout }: Screen, test: (node: ScreenNode) => boolean): ReadonlyArray<Rect> =>
  lines.flatMap(({ node }) => (test(node) ? (layout.place(node).box ?? []) : []))

const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) })

/** Controls that would take a drag for themselves. */
const takesDrags = ({ type }: ScreenNode): boolean => type === "Slider" || type === "PickerWheel"

/** A drag along the list that starts on nothing that floats over it and, if it can, on no control. */
export const strokeIn = (screen: Screen, list: List, direction: Direction, distance: number): Stroke => {
  const longest = longestDrag(list, direction)
  const length = Math.round(Math.min(distance, longest))
  const barred = [...floatingOver(screen, list.scroller), ...boxesOf(screen, takesDrags)]
  const span = { length, room: longest, shares: [0, 0.5, 1] }
  const { from, to } = placed(list.open, direction, span, barred, boxesOf(screen, isControl))
  return { from: rounded(from), to: rounded(to) }
}

export const defaultRegion = ({ width, height }: Size): Rect => ({
  x: width * 0.15,
  y: height * 0.25,
  width: width * 0.7,
  height: height * 0.5
})

/** How far down the screen a keyboard and the bars on it can begin. */
const keyboardReach = (viewport: Size): number => viewport.height * (isWide(viewport) ? 0.35 : 0.52)

const strokeAvoiding = (
  region: Rect,
  direction: Direction,
  barred: ReadonlyArray<Rect>,
  avoided: ReadonlyArray<Rect>
): Stroke => {
  const room = along(region, direction).height
  return placed(region, direction, { length: room * 0.64, room, shares: [0.5, 1, 0.25] }, barred, avoided)
}

/** The stroke for a screen that cannot be read. Unless a region is given, it starts above where a keyboard could be. */
export const blindStroke = (region: Rect | undefined, direction: Direction, viewport: Size): Stroke => {
  const { from, to } = strokeAvoiding(region ?? defaultRegion(viewport), direction, [], [])
  const lift = region === undefined ? Math.max(0, from.y - keyboardReach(viewport)) : 0
  return { from: { ...from, y: from.y - lift }, to: { ...to, y: to.y - lift } }
}

/**
 * A stroke over the middle 64% of the region, moved or shortened so that it starts on no cover. `undefined` if covers
 * leave no room. A region that lies within a bar or a sheet is meant for it.
 */
export const strokeAcross = (region: Rect, direction: Direction, screen: Screen): Stroke | undefined => {
  const { covers, keyboard } = screen.layout
  const inTheWay = covers.filter(({ box, layer }) => layer === keyboard?.layer || !encloses(box, region, 1)).map(({ box }) => box)
  const list = mainList(screen, lineNodes(screen), region)
  const avoided = [...floatingOver(screen, list?.scroller), ...boxesOf(screen, takesDrags)]
  const whole = strokeAvoiding(region, direction, inTheWay, avoided)
  if (isOutside(inTheWay, whole.from)) return whole
  const clear = clearOf(region, inTheWay)
  const short = clear && strokeAvoiding(clear, direction, [], avoided)
  return short && lengthOfStroke(short) >= SHORTEST_STROKE ? short : undefined
}

const isOfHeight = ({ rect }: ScreenNode, y: number): boolean => rect.y <= y && y < bottom(rect)

/** The row at height `y`, which a sideways swipe could delete. `undefined` if a carousel lies at that height. */
const rowAt = ({ tree, layout }: Screen, y: number): ScreenNode | undefined => {
  const { width, height } = layout.viewport
  const level = tree.nodes.filter(
    (node) => isOfHeight(node, y) && layout.place(node).box !== undefined && layout.place(node).layer === 0
  )
  const isRow = ({ type, rect }: ScreenNode): boolean =>
    rect.width >= width * 0.6 && rect.height <= height / (type === "Cell" ? 2 : 4)
  const rows = level.filter((node) => isRow(node) && layout.place(node).scroller !== undefined)
  const strip = level.findLast((node) => isScroller(node) && isStrip(node))
  if (strip === undefined) return rows[0]
  // A carousel's cards are about as tall as it is. Anything less is a row on one of its pages.
  return rows.find(
    (row) => row !== strip && isWithin(row, strip) && row.type === "Cell" && row.rect.height < strip.rect.height / 4
  )
}

/** How far from a paging view its dots can be. */
const DOTS_REACH = 60

/** Whether what lies at height `y` turns by whole pages. */
export const hasPages = (screen: Screen, y: number): boolean => {
  const level = screen.tree.nodes.filter((node) => isScroller(node) && isOfHeight(node, y) && screen.layout.place(node).box)
  const [dots, innermost] = [pageDots(screen), level.at(-1)]
  if (dots !== undefined && (innermost === undefined || intersect(padded(innermost.rect, DOTS_REACH), dots.rect))) return true
  return level
    .slice(-MOST_LISTS)
    .some((node) =>
      descendants(node).some(({ rect }) => rect.width === node.rect.width && Math.abs(rect.x - node.rect.x) === rect.width)
    )
}

/** Enough to show a row's actions. Past about half of its width, iOS carries out the first of them, which is often Delete. */
const REVEALING_SHARE = 0.35

/** A sideways flick that is too short to carry out the action of a row of that width. */
export const shortened = (stroke: Stroke, width: number): Stroke => {
  const { from, to } = stroke
  const length = Math.min(lengthOfStroke(stroke), Math.round(width * REVEALING_SHARE))
  return { from, to: { x: from.x + Math.sign(to.x - from.x) * length, y: from.y }, flick: true }
}

/** Whether a row already shows its swipe actions: its contents stick out of the screen in the swipe's direction. */
const isOpen = (row: ScreenNode, leftwards: boolean, width: number): boolean =>
  [row, ...descendants(row)].some(({ rect }) => rect.width > 0 && (leftwards ? rect.x < -16 : right(rect) > width + 16))

/**
 * Makes a sideways stroke safe: short on a row or an unreadable screen, and a full flick anywhere else. `undefined` for
 * a row that already shows its actions, since a second swipe could carry one out.
 */
export const sideways = (screen: Screen, stroke: Stroke): (Stroke & { readonly onRow: boolean }) | undefined => {
  const { from, to } = stroke
  const { width } = screen.layout.viewport
  const row = rowAt(screen, from.y)
  if (row === undefined && !isUnreadable(screen)) return { from, to, flick: true, onRow: false }
  if (row !== undefined && isOpen(row, to.x < from.x, width)) return undefined
  const flick = row === undefined || hasPages(screen, from.y)
  return { ...shortened(stroke, Math.min(width, row?.rect.width ?? width)), flick, onRow: !flick }
}

/** Whether a list can be dragged that way. A row is never dragged sideways, which could delete it. */
export const canDrag = (screen: Screen, list: List, direction: Direction): boolean =>
  longestDrag(list, direction) >= 2 * SLOP &&
  (isVertical(direction) || sideways(screen, strokeIn(screen, list, direction, Infinity))?.onRow === false)
