import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hasTimeFor, reportProgress } from "../../core/call.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import { OneOf } from "../../core/shapes.ts"
import { foretoldRows } from "../../screen/lists/far-rows.ts"
import { type Findings, noteSlip, noteView } from "../../screen/lists/findings.ts"
import * as Join from "../../screen/lists/join.ts"
import { dragToEnd, longestDrag } from "../../screen/lists/list.ts"
import { type ListView, type RowsWanted, shiftOfWholeList, viewAgain } from "../../screen/lists/view.ts"
import type { Selector } from "../../screen/match/match.ts"
import { OPPOSITE } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import { ScreenReader } from "../read/reader.ts"
import { seekOn } from "../target/target.ts"
import { type Leapt, leapToEnd, type Moved } from "./leap.ts"
import { afterLoading, LATE_MILLIS, LOADING_MILLIS } from "./loading.ts"
import { type Scrolled, scrollList } from "./scroll.ts"

/** The screen after a drag, and the list on it unless it no longer shows that list. */
export const viewAfter = Effect.fnUntraced(function* (view: ListView, { direction, distance }: Join.Drag, wanted: RowsWanted) {
  const onwards = direction === "up"
  const way = onwards ? view.pattern.direction : OPPOSITE[view.pattern.direction]
  const scrolled: Scrolled = yield* scrollList(view.screen, view.list, way, distance, onwards)
  return { ...scrolled, view: viewAgain(scrolled.screen, view, wanted) }
})

export const StopReason = Schema.suspend(() =>
  OneOf("explicit_end_marker", "no_progress", "page_budget", "time_budget", "scroll_context_changed")
)
type StopReason = typeof StopReason.Type

/** What is known of a list so far. */
export interface Progress {
  readonly joining: Join.Joining
  readonly findings: Findings
}

export interface Walk extends Progress {
  readonly stop: StopReason
  /** The last read of the list. */
  readonly view: ListView
  readonly screen: Screen
  /** How many rows each new page had. */
  readonly rowsSeen: ReadonlyArray<number>
}

/** Whether more rows have come to a list that stood still, or may have come just off screen. */
const hasGrown = (before: ListView, stood: ListView, latest: ListView): boolean =>
  latest.rows.length > before.rows.length ||
  !Join.samePage(stood.page, latest.page) ||
  ((before.loading.foot || stood.loading.foot) && !latest.loading.foot)

/** Drags through a list, joining up to `morePages` further pages to those that are known. */
export const walkList = Effect.fnUntraced(function* (
  from: ListView,
  known: Progress,
  wanted: RowsWanted,
  morePages: number,
  marker: Selector | undefined
) {
  let [view, joining, findings] = [from, known.joining, noteView(known.findings, from)]
  let shift: number | undefined
  // When the rows on screen were first seen, and how long they have to stay the last ones.
  let [shownAt, patience] = [yield* phoneTime, LATE_MILLIS]
  let trustsFarRows = false
  const rowsSeen: Array<number> = []
  const stop = (reason: StopReason, screen = view.screen): Walk => ({ joining, findings, stop: reason, view, screen, rowsSeen })
  for (let drags = 0; ; drags++) {
    const forwards = joining.measuring === undefined
    if (joining.ended) return stop("no_progress")
    if (forwards && marker !== undefined && (yield* seekOn(view.screen, marker))._tag === "Met") {
      joining = Join.stopJoining(joining)
      return stop("explicit_end_marker")
    }
    // The drag that only confirms the end brings no page, so it is not held to the budget.
    const atEnd = joining.fellShort || (shift !== undefined && !findings.cutOff)
    if (forwards && rowsSeen.length >= morePages && !(atEnd && rowsSeen.length === morePages)) return stop("page_budget")
    if (drags > 0 && !(yield* hasTimeFor(0))) return stop("time_budget")
    yield* reportProgress(`${joining.rows.length} rows read`)
    // Where cells are reused, only a drag shows rows that came late, so the one that may be the last is put off.
    if (forwards && shift === undefined && (joining.fellShort || (drags === 0 && !findings.cutOff)))
      yield* restUntil(shownAt + LATE_MILLIS)
    const draggedAt = yield* phoneTime
    // A tree that holds the whole list says where it ends.
    const { list, pattern } = view
    const toEnd = shift === undefined || !forwards ? Infinity : Math.max(Join.SHORTEST_DRAG, dragToEnd(list, pattern.direction))
    const drag = Join.nextDrag(joining, view.open.y, Math.min(toEnd, longestDrag(list, pattern.direction)))
    const mayLeap: boolean = trustsFarRows && forwards && marker === undefined && joining.doubt === undefined
    const leapt: Leapt | undefined = mayLeap ? yield* leapToEnd(view, wanted, morePages - rowsSeen.length) : undefined
    const moved: Moved = leapt ?? (yield* viewAfter(view, drag, wanted))
    const { view: shown, screen, loose, direct, measured } = moved
    if (shown === undefined) {
      joining = Join.stopJoining(joining)
      return stop("scroll_context_changed", screen)
    }
    // Rows that have stayed blank once make the list incomplete, so there is no use in waiting for others.
    const next = shown.loading.within && !findings.hasHoles ? yield* afterLoading(shown, wanted, "within") : shown
    shift = shiftOfWholeList(view, next)
    const [before, passed] = [joining, leapt?.passed]
    joining =
      passed === undefined
        ? Join.absorb(joining, next.page, { ...drag, loose, measured }, shift)
        : Join.leap(joining, passed.rows, shown.page, passed.shift)
    trustsFarRows = shift !== undefined && foretoldRows(view, next)
    if (forwards && direct) findings = noteSlip(findings, drag.distance, [before, joining], [view, next])
    if (passed !== undefined) rowsSeen.push(...passed.pages)
    else if (forwards && !joining.ended && joining.measuring === undefined) rowsSeen.push(next.page.length)
    const stood = forwards && (joining.ended || joining.measuring !== undefined)
    let latest = stood && !findings.hasHoles ? yield* afterLoading(next, wanted, "foot") : next
    const due = shownAt + patience
    if (stood && draggedAt < due && !findings.cutOff && !latest.loading.foot && !hasGrown(view, next, latest)) {
      const hasTime = yield* hasTimeFor(due - LATE_MILLIS - (yield* phoneTime))
      if (hasTime) yield* restUntil(due)
      const later = hasTime && shift !== undefined ? viewAgain(yield* ScreenReader.now, latest, wanted) : undefined
      // With no later look to go by, this drag came too soon to count.
      if (later === undefined) {
        joining = before
        if (hasTime) continue
        return stop("time_budget")
      }
      latest = later
    }
    const grew = stood && hasGrown(view, next, latest)
    if (grew) joining = Join.reopen(joining, latest.page)
    if (grew || !stood) shownAt = yield* latest === shown ? ScreenReader.stillSince : phoneTime
    // A list that has once grown with no sign gets as long as one that shows a spinner.
    const passedEnd = grew || (atEnd && joining.rows.length > before.rows.length + 1)
    if (forwards && passedEnd && !view.loading.foot && !next.loading.foot) patience = LOADING_MILLIS
    if (forwards) findings = noteView(findings, latest)
    view = latest
  }
})
