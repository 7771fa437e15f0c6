// How far a list really went between two reads, whatever the finger did.
import { intersect } from "../geometry.ts"
import { along, isLastPage, isVertical, pageDots } from "./axis.ts"
import { fits, overlapAt, type Page, samePage, wentFullWay } from "./join.ts"
import { clearPart, linesIn, type List, listAgain } from "./list.ts"
import { contextChanges, type Direction, HEADINGS, OPPOSITE, shiftsOf } from "../motion.ts"
import type { Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"
import { descendants } from "../tree/node.ts"

/** A drag any shorter can end as a press of what it began on. */
export const SHORTEST_STROKE = 60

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

/** Whether a list has left its start, so that a drag the other way would show something more. */
export const hasContentBehind = (screen: Screen, list: List, direction: Direction): boolean => {
  const dots = list.scroller === undefined ? pageDots(screen) : undefined
  if (dots !== undefined && !isVertical(direction)) return !isLastPage(dots, OPPOSITE[direction])
  const [frame, open] = [along(list.frame, direction), along(clearPart(screen, list.scroller) ?? list.open, direction)]
  // A list at rest can have the edge of its first row under a bar's margin, but not the middle.
  return linesIn(screen, list).some(({ node }) => {
    const { y, height } = along(node.rect, direction)
    return height > 0 && height < frame.height && (y < frame.y - 1 || (isVertical(direction) && y + height / 2 < open.y))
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

/** Where the large things are that say nothing, such as pictures, by their type and size. Only those in the frame count. */
const largeThings = ({ scroller, frame }: List, direction: Direction): ReadonlyMap<string, number | undefined> => {
  const places = new Map<string, number | undefined>()
  for (const { type, label, depth, rect } of scroller === undefined ? [] : descendants(scroller)) {
    const [{ y, height }, key] = [along(rect, direction), `${type} ${depth} ${rect.width} ${rect.height}`]
    const isLarge = label === "" && height > along(frame, direction).height / 3 && intersect(rect, frame) !== undefined
    // A size that two of them have tells nothing.
    if (isLarge) places.set(key, places.has(key) ? undefined : y)
  }
  return places
}

/** How far a list went by those, if that is no further than the finger went. It is for pages that share no line. */
const shiftOfPictures = (before: List, after: List, direction: Direction, distance: number): number | undefined => {
  const now = largeThings(after, direction)
  return [...largeThings(before, direction)]
    .map(([key, y]) => (y ?? NaN) - (now.get(key) ?? NaN))
    .find((by) => by > 2 && by <= distance + 2)
}

/** What a drag of `distance` did to a list. */
export const travelOf = (before: Screen, list: List, after: Screen, direction: Direction, distance: number): Travel => {
  const again = contextChanges(before, after).length > 0 ? undefined : listAgain(after, list)
  if (again === undefined) return { _tag: "Left" }
  // The Dock stays put as a page turns, so only the dots tell.
  if (!isVertical(direction) && list.scroller === undefined && pageDots(before)?.value !== pageDots(after)?.value)
    return { _tag: "Moved", list: again, by: list.frame.width, shared: 0 }
  const [was, now] = [contentOf(before, list, direction), contentOf(after, again, direction)]
  const byPictures = (): Travel | undefined => {
    const by = shiftOfPictures(list, again, direction, distance)
    return by === undefined ? undefined : { _tag: "Moved", list: again, by, shared: 1 }
  }
  if (samePage(was, now))
    return (
      (was.length === 0 ? byPictures() : undefined) ?? {
        _tag: "Still",
        certain: new Set(was.map(({ key }) => key)).size > was.length / 2
      }
    )
  const offsets = fits(was, now, -Infinity, Infinity)
  const fit = offsets.find((by) => wentFullWay(distance, by)) ?? offsets.find((by) => by > 2) ?? offsets.at(-1)
  if (fit !== undefined && Math.abs(fit) > 2)
    return { _tag: "Moved", list: again, by: fit, shared: new Set(overlapAt(was, now, fit)?.map(({ key }) => key)).size }
  // No offset fits if a row's text or height has changed, but the other rows still show the distance.
  const [by, shared] = commonShift(drawnIn(before, list), drawnIn(after, again), direction)
  if (shared > 0) return by === 0 ? { _tag: "Still", certain: true } : { _tag: "Moved", list: again, by, shared }
  const [far, agreeing] = commonShift(partsOf(before, list), partsOf(after, again), direction)
  return byPictures() ?? { _tag: "Moved", list: again, by: agreeing > 0 && far !== 0 ? far : undefined, shared: 0 }
}
