// Rows that an export takes from the tree without bringing them on screen.
import { bottom } from "../geometry.ts"
import type { Page, PageRow } from "./join.ts"
import { longestDrag } from "./list.ts"
import type { ListView } from "./view.ts"

/** The rows up to the foot of the screen, after a list has moved by `shift`. */
export interface Passed {
  readonly rows: Page
  readonly shift: number
  /** How many new rows each page would have had, if the list had been dragged a page at a time. */
  readonly pages: ReadonlyArray<number>
}

/** How many pages a distance counts as. */
export const pagesIn = ({ list, pattern }: ListView, distance: number): number =>
  Math.ceil(distance / longestDrag(list, pattern.direction))

const allOf = ({ key, data, places }: PageRow): string => JSON.stringify([key, data, places])

/** `undefined` unless the list has moved on, and both reads hold each of the earlier one's rows alike, drawn or not. */
export const rowsPassed = (before: ListView, after: ListView): Passed | undefined => {
  const [was, now = []] = [before.everyRow(), after.everyRow()]
  if (was?.length !== before.rows.length) return undefined
  const shift = (was[0]?.y ?? 0) - (now[0]?.y ?? 0)
  const isKept = (row: PageRow, later: PageRow | undefined): boolean =>
    later !== undefined && Math.abs(row.y - shift - later.y) <= 1 && allOf(row) === allOf(later)
  if (shift <= 0 || !was.every((row, at) => isKept(row, now[at]))) return undefined
  const rows = now.filter(({ y }) => y < bottom(after.frame))
  const [added, count] = [rows.filter(({ y }) => y + shift >= bottom(before.frame)).length, pagesIn(before, shift)]
  return { rows, shift, pages: Array.from({ length: count }, (_, nth) => Math.floor((added + nth) / count)) }
}

/**
 * Whether a drag has shown that the tree is right about rows off screen: half a screen of them came into view just as it had
 * them. In many lists iOS leaves such rows blank, or estimates their sizes.
 */
export const foretoldRows = (before: ListView, after: ListView): boolean =>
  (rowsPassed(before, after)?.shift ?? 0) >= before.open.height / 2
