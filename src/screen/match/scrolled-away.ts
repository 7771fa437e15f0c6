// Most lists drop the rows that have scrolled out of sight from their tree. Such a row is missing, and has not gone.
import { isHidden } from "../cover/layout.ts"
import { bottom, encloses, frameOf, intersect, moved, padded, type Point, type Rect, union } from "../geometry.ts"
import { type Direction, HEADINGS } from "../motion.ts"
import { roleOf, wordsOn } from "../outline/items.ts"
import { digest, type Line } from "../outline/refs.ts"
import { remembering } from "../remembering.ts"
import { pageKey, type Screen } from "../screen.ts"
import { caseless } from "../text.ts"
import { TYPE_PREFIX } from "../tree/node.ts"
import type { Selector } from "./match.ts"

/** A line of a list, without its words: `marks` are short digests of them, which a selector can be tested against. */
export type Trace = readonly [key: string, marks: string, x: number, y: number, list: number]

export interface Traces {
  /** A digest of the app and the title. */
  readonly page: string
  /** The lines of lists on and near the screen, at the last read. */
  readonly near: ReadonlyArray<Trace>
  /** The lines that have left by scrolling, each with its page. */
  readonly away: ReadonlyArray<readonly [page: string, key: string, marks: string]>
}

const MOST = { near: 120, away: 600, texts: 16 }

const markOf = (text: string): string => digest(caseless(text.slice(0, 1000))).slice(1, 5)
/** Each row that is away is saved with its page, so only this much of the page's key is kept. */
const PAGE_DIGITS = 6

const textsOf = remembering((line: Line): ReadonlyArray<string> => {
  const own = line.members.slice(0, MOST.texts).flatMap(({ label, name }) => [label, name])
  const shown = [...line.texts, ...(line.row?.texts ?? [])].slice(0, MOST.texts).map(({ text }) => text)
  return [...new Set([...own, ...shown, wordsOn(line, true).join(" | ")])].filter((text) => text !== "")
})

const marksOf = (line: Line): string =>
  [...new Set([...textsOf(line), roleOf(line.node), ...line.members.slice(0, MOST.texts).map(({ type }) => type)])]
    .map(markOf)
    .join(" ")

const linesNear = remembering(({ lines, layout }: Screen): ReadonlyArray<Line> => {
  const reach = padded(frameOf(layout.viewport), layout.viewport.height / 4)
  const isNear = ({ node, row }: Line): boolean => {
    const { scroller, layer } = layout.place(node)
    return (
      scroller !== undefined && layer === 0 && !isHidden(layout, node) && intersect((row?.node ?? node).rect, reach) !== undefined
    )
  }
  return lines.filter(isNear).slice(0, MOST.near)
})

/** The room under the last row of a list that has no more. */
const SPARE = 150

/** Whether all that the page's lists hold is in sight. */
const showsAll = ({ layout }: Screen, lines: ReadonlyArray<Line>): boolean =>
  layout.keyboard === undefined &&
  lines.every(({ node }) => {
    const frame = layout.place(layout.place(node).scroller ?? node).box
    return frame !== undefined && encloses(frame, node.rect) && bottom(node.rect) < bottom(frame) - SPARE
  })

/** What the last write says about rows that are missing: it was a drag that way, another action a moment ago, or long past. */
export type Cause = Direction | "action" | "unknown"

const isDrag = (cause: Cause): cause is Direction => cause !== "action" && cause !== "unknown"

/** A swipe that deletes a row moves the others too, but not the way that the finger went. */
const followsFinger = (cause: Cause, { x, y }: Point): boolean =>
  isDrag(cause) && x * HEADINGS[cause].x + y * HEADINGS[cause].y > 0

/** A list of placeholders has fewer different lines than this. */
const VARIED = 4

/** Those of one list's lines that left the tree by scrolling. Any other that is missing was removed. */
const scrolledOut = (
  then: ReadonlyArray<Trace>,
  now: ReadonlyMap<string, Line>,
  shown: ReadonlySet<string>,
  cause: Cause
): ReadonlyArray<Trace> => {
  const missing = then.filter(([key]) => !now.has(key))
  const stayed = then.flatMap(([key, , x, y]) => {
    const rect = now.get(key)?.node.rect
    return rect === undefined ? [] : [{ rect, shift: { x: rect.x - x, y: rect.y - y } }]
  })
  const { shift }: { shift?: Point } = stayed[stayed.length >> 1] ?? {}
  if (shift === undefined)
    return isDrag(cause) || (cause === "unknown" && new Set(then.map(([, marks]) => marks)).size >= VARIED) ? missing : []
  if (shift.x === 0 && shift.y === 0) return []
  // When the first row is removed, the next takes its very place.
  const tookPlace = stayed.some(({ rect }) => rect.x === missing[0]?.[2] && rect.y === missing[0][3])
  if (
    !followsFinger(cause, shift) &&
    tookPlace &&
    missing.every(([, , , y]) => y < (missing[0]?.[3] ?? 0) + Math.max(1, -shift.y))
  )
    return []
  const span: Rect = stayed.map(({ rect }) => rect).reduce(union)
  const hasEqual = (marks: string): boolean => isDrag(cause) && shown.has(marks)
  return missing.filter(([, marks, x, y]) => hasEqual(marks) || !encloses(span, moved({ x, y, width: 0, height: 0 }, shift)))
}

/** Some pages change their title as they scroll. Such a page is known by the rows that it still shows. */
const isRetitled = (before: Traces, shown: ReadonlySet<string>, cause: Cause): boolean =>
  (cause === "up" || cause === "down") && before.near.filter(([, marks]) => shown.has(marks)).length >= 2

/** The traces after one more read. */
export const tracesAfter = (before: Traces | undefined, screen: Screen, cause: Cause): Traces => {
  const [page, lines] = [pageKey(screen).slice(0, PAGE_DIGITS), linesNear(screen)]
  const near = lines.map((line): Trace => {
    const { node } = line
    return [line.key, marksOf(line), node.rect.x, node.rect.y, screen.layout.place(node).scroller?.order ?? 0]
  })
  const now = new Map(lines.map((line) => [line.key, line]))
  const marks = new Set(near.map((trace) => trace[1]))
  const same = before !== undefined && (before.page === page || isRetitled(before, marks, cause)) ? before : undefined
  const then = same?.near ?? []
  const out = [...new Set(then.map(([, , , , list]) => list))].flatMap((list) =>
    scrolledOut(
      then.filter((trace) => trace[4] === list),
      now,
      marks,
      cause
    )
  )
  // Equal rows get new keys as their list changes. Their words are then still in the tree, and only their refs are away.
  const whole = showsAll(screen, lines)
  const away = [...(before?.away ?? []), ...out.map(([key, words]) => [page, key, words] as const)].flatMap((row) =>
    row[0] !== page && row[0] !== same?.page
      ? [row]
      : whole || now.has(row[1])
        ? []
        : [[page, row[1], marks.has(row[2]) ? "" : row[2]] as const]
  )
  return { page, near, away: away.slice(-MOST.away) }
}

/** The words of the lines that have traces, by key. `label_contains` needs them, and they are never saved. */
export const wordsAfter = (before: ReadonlyMap<string, string>, { away }: Traces, screen: Screen): ReadonlyMap<string, string> =>
  new Map([
    ...away.flatMap(([, key]) => (before.has(key) ? [[key, before.get(key) ?? ""] as const] : [])),
    // A copy, since a text from a page source is a slice that keeps the whole source in memory.
    ...linesNear(screen).map((line) => [line.key, structuredClone(textsOf(line).join("\n").slice(0, 2000))] as const)
  ])

/** Whether a selector could mean a line that has scrolled out of this page's tree. */
export const mayHaveScrolledAway = (
  { away }: Traces,
  words: ReadonlyMap<string, string>,
  screen: Screen,
  { ref, label, label_contains: part, name, type, row }: Selector
): boolean => {
  const page = pageKey(screen).slice(0, PAGE_DIGITS)
  const wanted = [label, name, type?.replace(TYPE_PREFIX, ""), row?.split(" | ")[0]].flatMap((text) => text ?? []).map(markOf)
  return away.some(([on, key, marks]) => {
    if (on !== page || ref !== undefined) return on === page && key.startsWith(ref ?? "")
    const holdsPart = part === undefined || caseless(words.get(key) ?? part).includes(caseless(part))
    return marks !== "" && holdsPart && wanted.every((mark) => marks.includes(mark))
  })
}
