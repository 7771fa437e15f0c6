import { bottom, centre, encloses } from "../geometry.ts"
import { forwardDrag, SLOP } from "./join.ts"
import { dragToEnd, type List, listIn, longestDrag, pageList } from "./list.ts"
import type { Direction } from "../motion.ts"
import type { ScreenNode } from "../tree/node.ts"
import { lineAround, type Screen } from "../screen.ts"
import { along, contentOf, SHORTEST_STROKE } from "./travel.ts"

export interface SearchDrag {
  readonly list: List
  readonly direction: Direction
  readonly distance: number
}

const towards = (screen: Screen, match: ScreenNode): SearchDrag | undefined => {
  // Off screen, iOS reports a wrong position for a row's texts, but the right one for the row.
  const node = lineAround(screen, match)?.row?.node ?? match
  for (let { scroller } = screen.layout.place(node); scroller !== undefined; { scroller } = screen.layout.place(scroller)) {
    const list = listIn(screen, scroller)
    if (list === undefined) continue
    const [from, to] = [centre(node.rect), centre(list.open)]
    const vertical = !encloses(list.open, { ...node.rect, x: list.open.x, width: 0 })
    if (!vertical && encloses(list.frame, { ...from, width: 0, height: 0 })) return undefined
    const direction = vertical ? (from.y > to.y ? "up" : "down") : from.x > to.x ? "left" : "right"
    const toMiddle = Math.abs(vertical ? from.y - to.y : from.x - to.x)
    const needed =
      direction === "up" ? Math.min(toMiddle, Math.max(dragToEnd(list), bottom(node.rect) - bottom(list.open) + SLOP)) : toMiddle
    return { list, direction, distance: Math.min(Math.max(SHORTEST_STROKE, needed), longestDrag(list, direction)) }
  }
  return undefined
}

/** The next drag of a search: towards `match` if the tree has one, or else the longest that leaves two pages overlapping. */
export const searchDrag = (
  screen: Screen,
  match: ScreenNode | undefined,
  direction: Direction = "up"
): SearchDrag | undefined => {
  if (match !== undefined) return towards(screen, match)
  const list = pageList(screen)
  if (list === undefined) return undefined
  const distance = forwardDrag(contentOf(screen, list, direction), along(list.open, direction).y, longestDrag(list, direction))
  return { list, direction, distance }
}
