// Where a finger goes in order to scroll.
import { bottom, centre, contains, type Point, type Rect, right, type Size } from "../geometry.ts"
import { type List, longestDrag } from "./list.ts"
import { type Direction, HEADINGS } from "../motion.ts"
import { descendants, isControl, isScroller, type ScreenNode } from "../tree/node.ts"
import { isUnreadable, type Screen } from "../screen.ts"

export interface Stroke {
  readonly from: Point
  readonly to: Point
  /** The finger lifts at speed. A paging view turns for that, and snaps back from anything slower. */
  readonly flick?: boolean
}

export const lengthOfStroke = ({ from, to }: Stroke): number => Math.hypot(to.x - from.x, to.y - from.y)

/** A stroke of `length` within `room`, a span centred in `area`. If possible, it starts outside every `avoided` rect. */
const placed = (
  area: Rect,
  direction: Direction,
  length: number,
  room: number,
  along: ReadonlyArray<number>,
  avoided: ReadonlyArray<Rect>
): Stroke => {
  const heading = HEADINGS[direction]
  const { x, y } = centre(area)
  const starts = along.flatMap((share) =>
    [0, -0.25, 0.25, -0.48, 0.48].map((across) => {
      const back = room / 2 - share * (room - length)
      return {
        x: x - heading.x * back + Math.abs(heading.y) * across * area.width,
        y: y - heading.y * back + Math.abs(heading.x) * across * area.height
      }
    })
  )
  const from = starts.find((start) => !avoided.some((box) => contains(box, start))) ?? starts[0] ?? { x, y }
  return { from, to: { x: from.x + heading.x * length, y: from.y + heading.y * length } }
}

const boxesOf = ({ lines, layout }: Screen, test: (node: ScreenNode) => boolean): ReadonlyArray<Rect> =>
  lines.flatMap(({ node }) => (test(node) ? (layout.place(node).box ?? []) : []))

const rounded = ({ x, y }: Point): Point => ({ x: Math.round(x), y: Math.round(y) })

/** A drag along the list that starts on no control, so that it cannot press or slide one. */
export const strokeIn = (screen: Screen, list: List, direction: Direction, distance: number): Stroke => {
  const longest = longestDrag(list, direction)
  const length = Math.round(Math.min(distance, longest))
  const { from, to } = placed(list.open, direction, length, longest, [0, 0.5, 1], boxesOf(screen, isControl))
  return { from: rounded(from), to: rounded(to) }
}

export const defaultRegion = ({ width, height }: Size): Rect => ({
  x: width * 0.15,
  y: height * 0.25,
  width: width * 0.7,
  height: height * 0.5
})

/** A stroke over the middle 64% of the region. It is moved aside if it would start on a slider or a bar. */
export const strokeAcross = (region: Rect, direction: Direction, screen: Screen | undefined): Stroke => {
  const room = HEADINGS[direction].x === 0 ? region.height : region.width
  const bars = screen?.layout.covers.filter(({ layer }) => layer === 1).map(({ box }) => box) ?? []
  const sliders = screen === undefined ? [] : boxesOf(screen, ({ type }) => type === "Slider")
  return placed(region, direction, room * 0.64, room, [0.5, 1, 0], [...bars, ...sliders])
}

/** Whether a scroller has content off to its left or right. */
const runsSideways = (scroller: ScreenNode): boolean =>
  descendants(scroller).some(
    ({ rect }) => rect.width > 0 && (rect.x >= right(scroller.rect) - 1 || right(rect) <= scroller.rect.x + 1)
  )

const isOfHeight = ({ rect }: ScreenNode, y: number): boolean => rect.y <= y && y < bottom(rect)

/** The row at height `y`, which a sideways swipe could delete. `undefined` if a carousel lies at that height. */
const rowAt = ({ tree, layout }: Screen, y: number): ScreenNode | undefined => {
  const { width, height } = layout.viewport
  const level = tree.nodes.filter(
    (node) => isOfHeight(node, y) && layout.place(node).box !== undefined && layout.place(node).layer === 0
  )
  const isRow = ({ type, rect }: ScreenNode): boolean =>
    rect.width >= width * 0.6 && rect.height <= height / (type === "Cell" ? 2 : 4)
  const carousel = level.findLast((node) => isScroller(node) && isRow(node) && runsSideways(node))
  return carousel === undefined ? level.find((node) => isRow(node) && layout.place(node).scroller !== undefined) : undefined
}

export const hasPages = ({ tree, layout }: Screen, y: number): boolean =>
  tree.nodes.some(
    (node) =>
      layout.place(node).box !== undefined &&
      (node.type === "PageIndicator" ||
        (isScroller(node) &&
          isOfHeight(node, y) &&
          descendants(node).some(({ rect }) => rect.width === node.rect.width && Math.abs(rect.x - node.rect.x) === rect.width)))
  )

/** Enough to show a row's actions. Past about half of its width, iOS carries out the first of them, which is often Delete. */
const REVEALING_SHARE = 0.35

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
  const length = Math.min(lengthOfStroke(stroke), Math.round(Math.min(width, row?.rect.width ?? width) * REVEALING_SHARE))
  const flick = row === undefined || hasPages(screen, from.y)
  return { from, to: { x: from.x + Math.sign(to.x - from.x) * length, y: from.y }, flick, onRow: !flick }
}
