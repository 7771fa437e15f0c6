// Which list a search drags, which way, and how far.
import { area, bottom, centre, clearOf, contains, encloses, intersect, padded, type Rect, union } from "../geometry.ts"
import type { Direction } from "../motion.ts"
import { lineAround, type Screen } from "../screen.ts"
import { closest, type ScreenNode } from "../tree/node.ts"
import { along, bandsOf, isLastPage, isStrip, isVertical, offToTheSide, pageDots } from "./axis.ts"
import { forwardDrag, SLOP } from "./join.ts"
import { clearPart, dragToEnd, lineNodes, type List, listIn, longestDrag, MOST_LISTS } from "./list.ts"
import { pageList, scrollersOf, verticalLists } from "./list.ts"
import { canDrag } from "./stroke.ts"
import { contentOf, SHORTEST_STROKE } from "./travel.ts"

export interface SearchDrag {
  readonly list: List
  readonly direction: Direction
  readonly distance: number
  /** How far the list has to go in all, which can be more than a finger can drag it. */
  readonly wholeWay?: number
}

/** Off screen, iOS reports a wrong position for a row's texts, but the right one for the row. */
const rowAround = (screen: Screen, node: ScreenNode): ScreenNode => lineAround(screen, node)?.row?.node ?? node

/** The part of a page that runs both ways which is level with `rect`. Only a drag there moves what is beside it. */
const laneAt = (screen: Screen, scroller: ScreenNode, rect: Rect): List | undefined =>
  isStrip(scroller)
    ? listIn(screen, scroller)
    : listIn(screen, scroller, { ...padded(rect, 4), x: scroller.rect.x, width: scroller.rect.width })

const dragOf = (list: List, direction: Direction, wanted: number): SearchDrag => ({
  list,
  direction,
  distance: Math.min(Math.max(SHORTEST_STROKE, wanted), longestDrag(list, direction)),
  ...(wanted < Infinity && { wholeWay: wanted })
})

/** A turn of the page, where dots show that there are pages and no scroller holds them, as on the Home Screen. */
const pageTurn = (screen: Screen, direction: "left" | "right"): SearchDrag | undefined => {
  const list = listIn(screen, undefined)
  return list && pageDots(screen) && dragOf(list, direction, Infinity)
}

/** What is on another page has no frame. The tree lists the pages in order, which says on which side it is. */
const towardsPage = (screen: Screen, match: ScreenNode): SearchDrag | undefined => {
  const isDrawn = (node: ScreenNode): boolean => node.type === match.type && screen.layout.place(node).box !== undefined
  // It is in a folder on this page.
  if (closest(match, isDrawn) !== undefined) return undefined
  return pageTurn(screen, match.order < (screen.tree.nodes.find(isDrawn)?.order ?? 0) ? "right" : "left")
}

/** The drag that brings a match which is off screen, or under a bar, to the middle of its list. */
export const towards = (screen: Screen, match: ScreenNode): SearchDrag | undefined => {
  const node = rowAround(screen, match)
  const { layout } = screen
  if (layout.place(node).scroller === undefined) return layout.place(node).box ? undefined : towardsPage(screen, match)
  if (area(node.rect) === 0) return undefined
  for (let { scroller } = layout.place(node); scroller !== undefined; { scroller } = layout.place(scroller)) {
    const list = listIn(screen, scroller)
    if (list === undefined) continue
    const [from, to] = [centre(node.rect), centre(list.open)]
    const isLevel = encloses(list.open, { ...node.rect, x: list.open.x, width: 0 })
    const isAside = !contains(list.frame, { x: from.x, y: to.y })
    if (isAside && (isLevel || (isStrip(scroller) && contains(list.open, { x: to.x, y: from.y })))) {
      const lane = laneAt(screen, scroller, node.rect)
      return lane && dragOf(lane, from.x > to.x ? "left" : "right", Math.abs(from.x - to.x))
    }
    if (isStrip(scroller)) continue
    if (isLevel) return undefined
    const toMiddle = Math.abs(from.y - to.y)
    const toFoot = Math.max(dragToEnd(list, "up"), bottom(node.rect) - bottom(list.open) + SLOP)
    return from.y > to.y ? dragOf(list, "up", Math.min(toMiddle, toFoot)) : dragOf(list, "down", toMiddle)
  }
  return undefined
}

/** The drag that moves a match away from the nearer end of its list, for when something that the tree does not show covers it. */
export const outFromUnder = (screen: Screen, match: ScreenNode): SearchDrag | undefined => {
  const node = rowAround(screen, match)
  const list = verticalLists(screen).find(({ scroller }) => closest(node, (each) => each === scroller) !== undefined)
  if (list === undefined) return undefined
  const offCentre = centre(node.rect).y - centre(list.open).y
  // The cover reaches past the match by an unknown amount, so the finger keeps well away.
  const open = clearOf(list.open, [{ ...padded(node.rect, list.open.height / 5), x: list.open.x, width: list.open.width }])
  return (
    open &&
    dragOf({ ...list, open }, offCentre < -SHORTEST_STROKE ? "down" : "up", Math.max(Math.abs(offCentre), list.open.height / 4))
  )
}

/** Whether a bar or the edge of the list hides part of a node's row, which another drag would bring clear. */
export const isPartlyHidden = (screen: Screen, node: ScreenNode): boolean => {
  const row = rowAround(screen, node)
  const { scroller } = screen.layout.place(row)
  const open = scroller && clearPart(screen, scroller)
  const across = open && intersect(row.rect, { ...open, y: row.rect.y, height: row.rect.height })
  return open !== undefined && across !== undefined && row.rect.height < open.height / 2 && !encloses(open, across, 1)
}

/** The carousels on screen, and the parts of other lists that have content off to one side. */
const sidewaysLists = (screen: Screen): ReadonlyArray<List> => {
  const scrollers = scrollersOf(screen, lineNodes(screen)).slice(0, MOST_LISTS)
  const around = scrollers.flatMap((scroller) => screen.layout.place(scroller).scroller ?? [])
  const all = [...new Set([...scrollers, ...around])]
  const strips = all.filter(isStrip).flatMap((strip) => listIn(screen, strip) ?? [])
  const lanes = all.flatMap((scroller) =>
    (isStrip(scroller) ? [] : bandsOf(offToTheSide(scroller)).slice(0, MOST_LISTS)).flatMap(
      (band) => laneAt(screen, scroller, band.map(({ rect }) => rect).reduce(union)) ?? []
    )
  )
  return [...strips, ...lanes]
}

/** The longest drag that leaves two pages of a list overlapping. */
const onwards = (screen: Screen, list: List, direction: Direction): SearchDrag => ({
  list,
  direction,
  distance: forwardDrag(contentOf(screen, list, direction), along(list.open, direction).y, longestDrag(list, direction))
})

const isHomeScreen = ({ tree }: Screen): boolean => tree.nodes.some(({ type }) => type === "Icon")

/** The next drag for each list that runs in `direction`, the main list first. It is for a target that the tree lacks. */
export const blindDrags = (screen: Screen, direction: Direction): ReadonlyArray<SearchDrag> => {
  const lists = isVertical(direction) ? verticalLists(screen) : sidewaysLists(screen)
  // The Home Screen runs only sideways, so there "up" means onwards. An app's pages are turned only on request.
  const mayTurn = lists.length === 0 && (!isVertical(direction) || isHomeScreen(screen))
  const turn = mayTurn ? pageTurn(screen, direction === "up" || direction === "left" ? "left" : "right") : undefined
  const dragged = lists.length > 0 ? lists : [pageList(screen)].filter((list) => list !== undefined)
  const drags = turn === undefined ? dragged.map((list) => onwards(screen, list, direction)) : [turn]
  return drags.filter((drag) => canDrag(screen, drag.list, drag.direction))
}

/** Whether a drag would turn past the last page. On the Home Screen that opens the App Library, or the widgets. */
export const runsOffThePages = (screen: Screen, { list, direction }: SearchDrag): boolean => {
  const dots = list.scroller === undefined && !isVertical(direction) ? pageDots(screen) : undefined
  return dots !== undefined && isLastPage(dots, direction)
}
