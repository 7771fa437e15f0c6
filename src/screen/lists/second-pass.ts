// A list that reuses its cells can move a row into the part already read, and keep the screen still. Only going back shows that.
import { titleIn } from "../match/row-texts.ts"
import type { Page, PageRow } from "./join.ts"
import type { ListView } from "./view.ts"
import { saysRecent } from "./wording.ts"

/** Going back takes as long as reading did, so a list of more screens than this is read twice only if it looks live. */
const MOST_SCREENS = 10
const LATEST_ROWS = 10

/** Whether its first rows say how recent they are, as those of a list that is sorted by the latest activity do. */
const looksLive = (rows: Page): boolean =>
  rows.slice(0, LATEST_ROWS).filter(({ data }) => [data.section ?? "", ...data.texts].some(saysRecent)).length >= 2

const titleOf = ({ data }: PageRow): string => titleIn(data.texts[0] ?? "")

/** With fewer first letters than this, an order can be chance, or only a numbering. */
const FEWEST_INITIALS = 5

/** A list that is sorted by name, as contacts and apps are, has no reason to move a row. */
const isAlphabetical = (rows: Page): boolean => {
  const titles = rows.map(titleOf)
  const initials = new Set(titles.flatMap((title) => /^\p{L}/u.exec(title.toLowerCase()) ?? []))
  return initials.size >= FEWEST_INITIALS && titles.every((title, at) => title.localeCompare(titles[at - 1] ?? "") >= 0)
}

/** Whether the tree holds every row that was read. If so, it would hold one that had moved behind the walk too. */
export const holdsAll = (view: ListView, rows: Page): boolean => view.rows.length >= rows.length

export const earnsSecondPass = (view: ListView, rows: Page): boolean => {
  const isShort = (rows.at(-1)?.y ?? 0) <= MOST_SCREENS * view.frame.height
  return !holdsAll(view, rows) && (looksLive(rows) || (isShort && !isAlphabetical(rows)))
}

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
