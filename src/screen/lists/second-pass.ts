// A list that reuses its cells can move a row into the part already read, and keep the screen still. Only going back shows that.
import { titleIn } from "../match/row-texts.ts"
import { bottom } from "../geometry.ts"
import type { Page, PageRow } from "./join.ts"
import type { ListView } from "./view.ts"
import { saysRecent } from "./wording.ts"

/** Going back takes as long as reading did, so a list of more screens than this is read twice only if it looks live. */
const MOST_SCREENS = 10
const LATEST_ROWS = 10

/** Whether its first rows say how recent they are, as those of a list that is sorted by the latest activity do. */
const looksLive = (rows: Page): boolean =>
  rows.slice(0, LATEST_ROWS).filter(({ data }) => [data.section ?? "", ...data.texts].some(saysRecent)).length >= 2

/** Whether the tree holds every row that was read. If so, it would hold one that had moved behind the walk too. */
export const holdsAll = (view: ListView, rows: Page): boolean => view.rows.length >= rows.length

export const earnsSecondPass = (view: ListView, rows: Page): boolean => {
  const last = rows.at(-1)
  const length = last === undefined ? 0 : bottom({ ...view.frame, ...last })
  return !holdsAll(view, rows) && (length <= MOST_SCREENS * view.frame.height || looksLive(rows))
}

const titleOf = ({ data }: PageRow): string => titleIn(data.texts[0] ?? "")

/**
 * Gives a function that says where a page begins among the rows, at the latest place where it fits, or -1 if it fits nowhere.
 * A row with a title of its own is known by that, since "2 min ago" becomes "3 min ago" with no row having moved.
 */
export const placingAmong = (rows: Page): ((page: Page) => number) => {
  const counts = new Map<string, number>()
  for (const title of rows.map(titleOf)) counts.set(title, (counts.get(title) ?? 0) + 1)
  const isSame = (known: PageRow | undefined, seen: PageRow): boolean =>
    known !== undefined && (known.key === seen.key || (titleOf(known) === titleOf(seen) && counts.get(titleOf(known)) === 1))
  return (page) => rows.findLastIndex((_, from) => page.every((row, at) => isSame(rows[from + at], row)))
}
