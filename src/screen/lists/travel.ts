// How far a list really went between two reads, whatever the finger did.
import type { Rect } from "../geometry.ts"
import { fits, overlapAt, type Page, samePage, wentFullWay } from "./join.ts"
import { linesIn, type List, listAgain } from "./list.ts"
import { contextChanges, type Direction, HEADINGS, shiftsOf } from "../motion.ts"
import type { Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"

/** A drag any shorter can end as a press of what it began on. */
export const SHORTEST_STROKE = 60

/** A rectangle's start and length along the scroll axis, so that every direction can be treated as a drag upwards. */
export const along = (rect: Rect, direction: Direction): { readonly y: number; readonly height: number } => {
  const { x: dx, y: dy } = HEADINGS[direction]
  const [start, height] = dx === 0 ? [rect.y, rect.height] : [rect.x, rect.width]
  return { y: dx + dy < 0 ? start : -(start + height), height }
}

/** The lines to measure by: a list's rows, and its other lines only if rows are few, since a header can stay put. */
const partsOf = (screen: Screen, list: List): ReadonlyArray<Line> => {
  const lines = linesIn(screen, list)
  const isRow = ({ node, row, members }: Line): boolean => row !== undefined && (row.node === node || members.includes(row.node))
  const drawn = lines.filter((line) => isRow(line) && screen.layout.place(line.node).box !== undefined)
  return lines.filter((line) => isRow(line) || (drawn.length < 5 && line.row === undefined))
}

const drawnIn = (screen: Screen, list: List): ReadonlyArray<Line> =>
  partsOf(screen, list).filter(({ node }) => screen.layout.place(node).box !== undefined)

/** The lines that a list draws, as a `Page` ordered along `direction`. */
export const contentOf = (screen: Screen, list: List, direction: Direction): Page =>
  drawnIn(screen, list)
    .map(({ kind, node }) => ({ key: kind, ...along(node.rect, direction), data: { type: "", texts: [] } }))
    .toSorted((a, b) => a.y - b.y)

/** Whether the tree shows more content for a drag in `direction` to reveal. */
export const goesOn = (screen: Screen, list: List, direction: Direction): boolean => {
  const frame = along(list.frame, direction)
  return linesIn(screen, list).some(({ node }) => {
    const { y, height } = along(node.rect, direction)
    return height > 0 && height < frame.height && y + height > frame.y + frame.height + 1
  })
}

export type Travel =
  /** The screen is no longer that list. */
  | { readonly _tag: "Left" }
  /** `certain` is false if the rows look alike, so that the list could have moved by whole rows unnoticed. */
  | { readonly _tag: "Still"; readonly certain: boolean }
  /** `shared` counts the different rows that both reads show. With none, `by` is known only if the tree holds far rows too. */
  | { readonly _tag: "Moved"; readonly list: List; readonly by: number | undefined; readonly shared: number }

/** The distance that most lines agree on, and how many do. */
const commonShift = (
  before: ReadonlyArray<Line>,
  after: ReadonlyArray<Line>,
  direction: Direction
): readonly [number, number] => {
  const { x: dx, y: dy } = HEADINGS[direction]
  const shifts = shiftsOf(before, after).map(({ x, y }) => x * dx + y * dy)
  const moved = shifts.filter((shift) => Math.abs(shift) > 2).toSorted((a, b) => a - b)
  const by = moved[moved.length >> 1] ?? 0
  return [by, shifts.filter((shift) => Math.abs(shift - by) <= 2).length]
}

/** What a drag of `distance` did to a list. */
export const travelOf = (before: Screen, list: List, after: Screen, direction: Direction, distance: number): Travel => {
  const again = contextChanges(before, after).length > 0 ? undefined : listAgain(after, list)
  if (again === undefined) return { _tag: "Left" }
  const [was, now] = [contentOf(before, list, direction), contentOf(after, again, direction)]
  if (samePage(was, now)) return { _tag: "Still", certain: new Set(was.map(({ key }) => key)).size > was.length / 2 }
  const offsets = fits(was, now, -Infinity, Infinity)
  const fit = offsets.find((by) => wentFullWay(distance, by)) ?? offsets.find((by) => by > 2) ?? offsets.at(-1)
  if (fit !== undefined && Math.abs(fit) > 2)
    return { _tag: "Moved", list: again, by: fit, shared: new Set(overlapAt(was, now, fit)?.map(({ key }) => key)).size }
  // No offset fits if a row's text or height has changed, but the other rows still show the distance.
  const [by, shared] = commonShift(drawnIn(before, list), drawnIn(after, again), direction)
  if (shared > 0) return by === 0 ? { _tag: "Still", certain: true } : { _tag: "Moved", list: again, by, shared }
  const [far, agreeing] = commonShift(partsOf(before, list), partsOf(after, again), direction)
  return { _tag: "Moved", list: again, by: agreeing > 0 && far !== 0 ? far : undefined, shared: 0 }
}
