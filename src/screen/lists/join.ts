import { RowData } from "../../core/shapes.ts"

/** Where a text is drawn in its row, or `null` if that is not known. */
export type Place = readonly [x: number, y: number, width: number, height: number] | null

/** A row. In one read, `y` is its place on the screen. In the joined list, `y` is where it would be on the first page. */
export interface PageRow {
  readonly key: string
  readonly y: number
  readonly height: number
  /** An empty `section` says that the section above has ended. */
  readonly data: RowData
  /** One for each text. */
  readonly places?: ReadonlyArray<Place> | undefined
}

export type Page = ReadonlyArray<PageRow>

/** A list as far as it has been put together. It is plain data, so that another process can go on with it. */
export interface Joining {
  /** Rows whose place is certain. */
  readonly rows: Page
  /** How far the list had scrolled for the last page in `rows`. */
  readonly offset: number
  /** The page that is on screen. */
  readonly page: Page
  /** The positions in `rows` before which rows may be missing. */
  readonly gaps: ReadonlyArray<number>
  /** The list moved less far than the finger in the last drag, as it does at its end. */
  readonly fellShort: boolean
  /** Set while `page` is not in `rows`, as equal rows make its offset unsure. The next drag shows if the list had hit its end. */
  readonly doubt?: { readonly offset: number; readonly full: boolean; readonly reach: number } | undefined
  /** Set when the list ends in equal rows. Each guess at the last page's offset is tested by scrolling back. */
  readonly measuring?:
    { readonly last: Page; readonly guesses: ReadonlyArray<{ readonly end: number; readonly at: number }> } | undefined
  /** Dragging moves the list no further. */
  readonly ended: boolean
}

/** Rects are rounded outwards, so one row can be reported a point or two apart. */
const ROUNDING = 2
/** iOS uses the first 10 points of a drag to recognise it. */
export const SLOP = 10
export const SHORTEST_DRAG = 120

export const wentFullWay = (drag: number, shift: number): boolean =>
  shift >= drag - SLOP - ROUNDING - 1 && shift <= drag + ROUNDING + 1

export const samePage = (a: Page, b: Page): boolean =>
  a.length === b.length && a.every((row, at) => row.key === b[at]?.key && Math.abs(row.y - (b[at]?.y ?? 0)) <= ROUNDING)

/** The rows that `rows` and `page` share if the page was read at `offset`; `undefined` if they disagree anywhere. */
export const overlapAt = (rows: Page, page: Page, offset: number): Page | undefined => {
  const top = Math.max(rows[0]?.y ?? 0, (page[0]?.y ?? 0) + offset) - ROUNDING
  const end = Math.min(rows.at(-1)?.y ?? 0, (page.at(-1)?.y ?? 0) + offset) + ROUNDING
  const ours = rows.filter(({ y }) => y >= top && y <= end)
  const theirs = page.map((row) => ({ ...row, y: row.y + offset })).filter(({ y }) => y >= top && y <= end)
  return ours.length > 0 && samePage(ours, theirs) ? ours : undefined
}

/** Every offset from `lowest` to `highest` at which a page agrees with the rows, lowest first. */
export const fits = (rows: Page, page: Page, lowest: number, highest: number): ReadonlyArray<number> => {
  const lastAbove = rows.findLastIndex(({ y }) => y < lowest + (page[0]?.y ?? 0) - ROUNDING)
  const near = rows.slice(Math.max(0, lastAbove))
  const [first, last] = [page[0], near[0]]
  const offsets = [
    ...near.filter((row) => row.key === first?.key).map((row) => row.y - (first?.y ?? 0)),
    ...page.filter((row) => row.key === last?.key).map((row) => (last?.y ?? 0) - row.y)
  ]
  return [...new Set(offsets)]
    .filter(
      (offset) => offset >= lowest - ROUNDING && offset <= highest + ROUNDING && overlapAt(near, page, offset) !== undefined
    )
    .toSorted((a, b) => a - b)
    .filter((offset, at, all) => offset - (all[at - 1] ?? -Infinity) > ROUNDING)
}

const extend = (rows: Page, page: Page, offset: number): Page => {
  const known = (rows.at(-1)?.y ?? -Infinity) + ROUNDING
  let section = rows.at(-1)?.data.section
  const added = page
    .filter(({ y }) => y + offset > known)
    .map((row) => {
      section = row.data.section ?? section
      return { ...row, y: row.y + offset, data: section === undefined ? row.data : { ...row.data, section } }
    })
  return [...rows, ...added]
}

const place = (joining: Joining, page: Page, offset: number, gap: boolean): Joining => ({
  ...joining,
  rows: extend(joining.rows, page, offset),
  offset,
  gaps: gap ? [...joining.gaps, joining.rows.length] : joining.gaps,
  doubt: undefined,
  measuring: undefined
})

export const startJoining = (page: Page): Joining => ({
  rows: extend([], page, 0),
  offset: 0,
  page,
  gaps: [],
  fellShort: false,
  ended: false
})

/** The longest drag, up to `longest`, after which the next page still overlaps this one and does not look the same. */
export const forwardDrag = (page: Page, top: number, longest: number): number => {
  const last = page.at(-1)
  // Keep two rows on screen as overlap and, if it is near enough, a row that differs from the last one.
  const keep = [page.findLast((row) => row.key !== last?.key), page.at(-2), last].map((row) =>
    row === undefined ? 0 : row.y + row.height - 20 - top
  )
  const wanted = Math.min(longest, keep.find((distance) => distance >= longest / 3) ?? longest)
  // A page of equal rows that moves by a whole number of them looks as if it had not moved.
  const lookalikes = fits(page, page, 2 * ROUNDING + 1, longest + SLOP).filter(
    (shift) => overlapAt(page, page, shift)?.length !== 1
  )
  const drags = Array.from({ length: 24 }, (_, step) => wanted - 3 * step).filter((drag) => drag > 0)
  return (
    drags.find(
      (drag) => !lookalikes.some((shift) => wentFullWay(drag - ROUNDING, shift) || wentFullWay(drag + ROUNDING, shift))
    ) ?? wanted
  )
}

export interface Drag {
  /** Onwards or back. A sideways list is turned so that the same words fit. */
  readonly direction: "up" | "down"
  readonly distance: number
  /** The list did not follow the finger, so `distance` does not say how far it moved. */
  readonly loose?: boolean
  /** How far the list moved by all that it shows, rows or not. It is left out if anything could have passed unseen. */
  readonly measured?: number | undefined
}

/** `top` is where the uncovered part of the list begins, and `longest` how far a finger can go in it. */
export const nextDrag = ({ page, fellShort, doubt, measuring }: Joining, top: number, longest: number): Drag => {
  if (measuring === undefined) {
    return {
      direction: "up",
      distance: forwardDrag(page, top, fellShort && doubt === undefined ? Math.min(longest, SHORTEST_DRAG) : longest)
    }
  }
  // Near the top, drag just far enough that the list hits its top only if the lowest guess is right.
  const [lowest = 0, next = lowest] = [...new Set(measuring.guesses.map(({ at }) => at))].toSorted((a, b) => a - b)
  const between = (lowest + next + SLOP) / 2
  return { direction: "down", distance: Math.max(2 * SLOP, between <= longest ? between : Math.min(longest, lowest)) }
}

/** Adds the page whose offset is still unsure, if there is one, at the best guess and marked with a gap. */
export const stopJoining = (joining: Joining): Joining => {
  const { doubt, measuring, page } = joining
  if (measuring !== undefined)
    return { ...place(joining, measuring.last, measuring.guesses[0]?.end ?? joining.offset, true), ended: true }
  return doubt === undefined ? joining : place(joining, page, doubt.offset, true)
}

const measure = (joining: Joining, last: Page, guesses: NonNullable<Joining["measuring"]>["guesses"]): Joining => {
  const [end, ...others] = new Set(guesses.map((guess) => guess.end))
  if (end === undefined) return { ...stopJoining(joining), ended: true }
  if (others.length === 0) return { ...place(joining, last, end, false), ended: true }
  const open = { ...joining, measuring: { last, guesses } }
  return guesses.every(({ at }) => at === guesses[0]?.at) ? stopJoining(open) : open
}

const backward = (joining: Joining, page: Page, drag: number, { last, guesses }: NonNullable<Joining["measuring"]>): Joining => {
  const standing = guesses.flatMap(({ end, at }) =>
    fits(extend(joining.rows, last, end), page, Math.max(0, at - drag) - ROUNDING, at)
      .filter((now) => wentFullWay(drag, at - now) || (Math.abs(now) <= ROUNDING && at <= drag))
      .map((now) => ({ end, at: now }))
  )
  return measure({ ...joining, page }, last, standing)
}

const stoodStill = (joining: Joining, drag: number, knownShift: number | undefined): Joining => {
  const { rows, page, offset, doubt, fellShort } = joining
  if (doubt === undefined && (fellShort || knownShift === 0)) return { ...joining, ended: true }
  // The list may have stopped a whole number of equal rows further on, where it looks the same.
  const ends = fits(rows, page, offset, offset + (doubt?.reach ?? 0) + (doubt?.full === false ? 0 : drag))
  return measure(
    joining,
    page,
    ends.map((end) => ({ end, at: end }))
  )
}

/** Appends a page that fits nowhere, and marks a gap. Rows up to the last unique one that both pages show are skipped. */
const afterGap = (joining: Joining, page: Page): Joining => {
  const once = (among: Page, { key }: PageRow): boolean => among.filter((row) => row.key === key).length === 1
  const repeated = page.findLast((row) => once(page, row) && once(joining.page, row))
  const last = joining.rows.at(-1)
  const offset = (last?.y ?? 0) - (repeated?.y ?? (page[0]?.y ?? 0) - (last?.height ?? 0))
  return { ...place(joining, page, offset, true), page, fellShort: false }
}

/** Whether a page that was read at `offset` has only rows that come after all the known ones. */
const followsOn = (rows: Page, page: Page, offset: number): boolean =>
  (page[0]?.y ?? Infinity) + offset > (rows.at(-1)?.y ?? -Infinity) + ROUNDING

const forward = (
  before: Joining,
  page: Page,
  { distance: drag, loose, measured }: Drag,
  knownShift: number | undefined
): Joining => {
  // The list has moved on, so the drag before this one did not run into its end.
  const joining = before.doubt === undefined ? before : place(before, before.page, before.doubt.offset, !before.doubt.full)
  const { rows, offset } = joining
  const found = fits(rows, page, offset, Infinity)
  const known = found.filter((at) => Math.abs(at - offset - (knownShift ?? Infinity)) <= ROUNDING)
  const reachable = found.filter((at) => loose || at - offset <= drag + ROUNDING + 1)
  const candidates = known.length > 0 ? known : reachable.length > 0 ? reachable : found
  const full = candidates.filter((at) => !loose && wentFullWay(drag, at - offset))
  const best = full[0] ?? candidates.at(-1)
  // Pages need share no row where a picture or a long text stands between the rows, or where each row fills the screen.
  if (best === undefined && measured !== undefined && followsOn(rows, page, offset + measured))
    return { ...place(joining, page, offset + measured, false), page, fellShort: false }
  if (best === undefined) return afterGap(joining, page)
  const varied = new Set(overlapAt(rows.slice(-2 * page.length), page, best)?.map((row) => row.key)).size > 1
  const fellShort = !loose && best - offset < drag && full.length === 0
  const certain = candidates.length === 1 && (known.length > 0 || full.length > 0 || varied)
  if (certain) return { ...place(joining, page, best, false), page, fellShort }
  return { ...joining, page, fellShort, doubt: { offset: best, full: full.length === 1, reach: drag } }
}

/** Adds the page that was read after a drag. `knownShift` is how far the list moved, if the tree alone shows that. */
export const absorb = (joining: Joining, page: Page, drag: Drag, knownShift?: number): Joining => {
  const { distance, loose, measured } = drag
  if (joining.measuring !== undefined && loose) return stopJoining(joining)
  if (joining.measuring !== undefined) return backward(joining, page, distance, joining.measuring)
  const still = (knownShift ?? (page.length === 0 ? measured : undefined) ?? 0) === 0 && samePage(joining.page, page)
  return still ? stoodStill(joining, distance, knownShift) : forward(joining, page, drag, knownShift)
}

/** Adds rows that the tree holds up to `page`, which was read after the list had moved by `shift`. */
export const leap = (joining: Joining, rows: Page, page: Page, shift: number): Joining => ({
  ...place(joining, rows, joining.offset + shift, false),
  page,
  fellShort: false
})

/** Resumes a list that seemed to have ended and then loaded more rows. `page` is what it shows, with no further drag. */
export const reopen = (joining: Joining, page: Page): Joining => {
  const stood = stopJoining(joining)
  return {
    ...(samePage(stood.page, page) ? stood : forward(stood, page, { direction: "up", distance: 0, measured: 0 }, 0)),
    ended: false,
    fellShort: false
  }
}
