// What a walk through a list has seen that speaks against its rows being all of them.
import { titleIn } from "../match/row-texts.ts"
import type { Ends } from "./ends.ts"
import { type Joining, type Page, type PageRow, SLOP } from "./join.ts"
import { commonest } from "./shape.ts"
import { type ListView, reachesBeyond } from "./view.ts"
import { saysRecent } from "./wording.ts"

/** It is plain data, so that another process can go on with it. */
export interface Findings extends Ends {
  /** The words of a control that would bring more rows. */
  readonly offer?: string | undefined
  /** The type of rows that `row_type` left out. */
  readonly skipped?: string | undefined
  readonly hasHoles: boolean
  readonly hasRowsAside: boolean
  /** On the last page, rows went on past the edge; or the list was loading at its foot. */
  readonly cutOff: boolean
  readonly loading: boolean
  /** By how much the list fell behind the finger, in each drag that had room. */
  readonly slips: ReadonlyArray<number>
  /** What going back through the list has shown of its rows, if that was called for. */
  readonly secondPass?: "begun" | "same" | "different" | undefined
}

export const NO_FINDINGS: Findings = { hasHoles: false, hasRowsAside: false, cutOff: false, loading: false, slips: [] }

export const noteView = (findings: Findings, view: ListView): Findings => ({
  ...findings,
  atFoot: view.rows.length === 0 ? findings.atFoot : view.ends.atFoot,
  offer: findings.offer ?? view.offer,
  skipped: findings.skipped ?? view.skipped,
  hasHoles: findings.hasHoles || view.loading.leavesHole,
  hasRowsAside: findings.hasRowsAside || view.hasRowsAside,
  cutOff: reachesBeyond(view).below,
  loading: view.loading.foot
})

type Change<A> = readonly [before: A, after: A]

/** Notes how far a drag fell short, unless the list's end or a bar that changed its size explains that. */
export const noteSlip = (
  findings: Findings,
  drag: number,
  [was, now]: Change<Joining>,
  [before, after]: Change<ListView>
): Findings => {
  const isSure = [was, now].every(({ doubt, measuring }) => doubt === undefined && measuring === undefined)
  const slip = Math.round(drag - (now.offset - was.offset))
  const hadRoom = slip <= SLOP + TOLERANCE || (reachesBeyond(after).below && !before.loading.foot && !after.loading.foot)
  const sameRoom = before.open.y === after.open.y && before.open.height === after.open.height
  const counts = isSure && hadRoom && sameRoom && now.offset > was.offset && now.gaps.length === was.gaps.length
  return counts ? { ...findings, slips: [...findings.slips, slip] } : findings
}

const TOLERANCE = 3
const MOST_ROWS = 4

/**
 * Whether the list jumped by whole rows during some drag, as it does when it gains, loses or moves a row above the screen.
 * Its pages still join, so only the distance gives that away. Where the phone seldom follows the finger, it proves nothing.
 */
export const wasJolted = ({ slips }: Findings, { rows }: Joining): boolean => {
  const exact = slips.filter((slip) => slip >= -TOLERANCE && slip <= SLOP + TOLERANCE)
  if (exact.length < (slips.length - 1) / 2) return false
  const usual = commonest(exact).value ?? SLOP
  const pitches = new Set(rows.flatMap(({ y, height }, at) => [height, (rows[at + 1]?.y ?? y) - y]).map(Math.round))
  const steps = [...pitches].filter((pitch) => pitch > 2 * SLOP)
  return [...new Set(slips.map((slip) => Math.abs(slip - usual)))].some((jump) =>
    steps.some((step) => {
      const count = Math.round(jump / step)
      return count >= 1 && count <= MOST_ROWS && Math.abs(jump - count * step) <= TOLERANCE
    })
  )
}

// A list that reuses its cells can move a row into the part already read, and keep the screen still. Only going back shows that.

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
