import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hasTimeFor } from "../../core/call.ts"
import { poll } from "../../core/pace.ts"
import { OneOf } from "../../core/shapes.ts"
import { bottom, type Rect } from "../../screen/geometry.ts"
import * as Join from "../../screen/lists/join.ts"
import * as Lists from "../../screen/lists/list.ts"
import type { Selector } from "../../screen/match/match.ts"
import { contextChanges } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { ScreenReader } from "../read/reader.ts"
import { seekOn } from "../target/target.ts"
import { scrollList } from "./scroll.ts"

export interface RowsWanted {
  readonly row_type: string
  readonly region?: Rect | undefined
}

/** One read of a list. */
export interface ListView {
  readonly screen: Screen
  readonly list: Lists.List
  /** Its rows in the tree, on screen or not. */
  readonly rows: ReadonlyArray<ScreenNode>
  readonly page: Join.Page
}

const viewOf = (screen: Screen, list: Lists.List | undefined, { row_type }: RowsWanted): ListView | undefined => {
  const rows = list && Lists.rowsIn(screen, list, row_type)
  return list && rows && { screen, list, rows, page: Lists.pageOf(screen, list, rows) }
}

export const firstView = (screen: Screen, wanted: RowsWanted): ListView | undefined => {
  const rows = screen.tree.nodes.filter((node) => node.type === wanted.row_type)
  return viewOf(screen, Lists.mainList(screen, rows, wanted.region), wanted)
}

const sameListOn = (screen: Screen, was: ListView, wanted: RowsWanted): ListView | undefined =>
  contextChanges(was.screen, screen).length > 0 ? undefined : viewOf(screen, Lists.listAgain(screen, was.list), wanted)

/** The list after a drag; or the screen alone, if it no longer shows that list. */
const viewAfter = Effect.fnUntraced(function* (view: ListView, { direction, distance }: Join.Drag, wanted: RowsWanted) {
  const { screen, loose } = yield* scrollList(view.screen, view.list, direction, distance, direction === "up")
  return { ...(sameListOn(screen, view, wanted) ?? { screen }), loose }
})

/** The length of a test drag: too short to trigger pull-to-refresh, and not a whole number of rows. */
const PROBE = 37

/** Finds out whether the list is at its top, and with `rewind` takes it there. Only a doubtful case costs a drag. */
export const findStart = Effect.fnUntraced(function* (from: ListView, wanted: RowsWanted, rewind: boolean) {
  for (let view = from; ;) {
    const { list, rows, page } = view
    const above = Lists.reachesBeyond(list, rows).above || rows.some(({ rect }) => bottom(rect) <= list.open.y)
    // A list that keeps rows well below the screen in its tree would keep those above it too.
    if (!above && rows.filter(({ rect }) => rect.y >= bottom(list.frame)).length >= 3) return { view, startSeen: true }
    if ((above && !rewind) || !(yield* hasTimeFor(0))) return { view, startSeen: false }
    const hidden = list.open.y - (rows[0]?.rect.y ?? 0)
    const longest = Lists.longestDrag(list, "down")
    const distance = above ? (hidden > list.frame.height ? Math.min(longest, hidden + PROBE) : longest) : PROBE
    const next = yield* viewAfter(view, { direction: "down", distance }, wanted)
    if (!("list" in next)) return { view, startSeen: false }
    if (Join.samePage(page, next.page) && !above) return { view: next, startSeen: true }
    if (!rewind || (Join.samePage(page, next.page) && rows[0]?.rect.y === next.rows[0]?.rect.y))
      return { view: next, startSeen: false }
    view = next
  }
})

const isLoading = ({ screen, list, rows }: ListView): boolean => Lists.isLoadingMore(screen, list, rows)

/** Gives a list that is fetching more rows five seconds to get them. */
const afterLoading = Effect.fnUntraced(function* (from: ListView, wanted: RowsWanted) {
  let view = from
  const look = Effect.map(ScreenReader.now, (screen) => sameListOn(screen, view, wanted))
  yield* poll((nth) => (nth === 1 ? Effect.succeed(from) : Effect.tap(look, (next) => (view = next ?? view))), {
    until: (seen) => seen === undefined || !isLoading(seen),
    forMillis: 5000,
    everyMillis: 500
  })
  return view
})

export const StopReason = Schema.suspend(() =>
  OneOf("explicit_end_marker", "no_progress", "page_budget", "time_budget", "scroll_context_changed")
)
type StopReason = typeof StopReason.Type

export interface Walk {
  readonly joining: Join.Joining
  readonly stop: StopReason
  /** The last row was seen, and dragging brought no more. */
  readonly endSeen: boolean
  readonly screen: Screen
  /** How many rows each new page had. */
  readonly rowsSeen: ReadonlyArray<number>
}

/** Drags through a list, joining up to `morePages` further pages to those that are known. */
export const walkList = Effect.fnUntraced(function* (
  from: ListView,
  known: Join.Joining,
  wanted: RowsWanted,
  morePages: number,
  marker: Selector | undefined
) {
  let [view, joining] = [from, known]
  let cutOff = false
  let shift: number | undefined
  const rowsSeen: Array<number> = []
  const stop = (reason: StopReason, screen = view.screen): Walk => ({
    joining,
    stop: reason,
    endSeen: joining.ended && !cutOff,
    screen,
    rowsSeen
  })
  for (let drags = 0; ; drags++) {
    const forwards = joining.measuring === undefined
    if (joining.ended) return stop("no_progress")
    if (forwards && marker !== undefined && (yield* seekOn(view.screen, marker))._tag === "Met") {
      joining = Join.stopJoining(joining)
      return stop("explicit_end_marker")
    }
    // The drag that only confirms the end brings no page, so it is not held to the budget.
    const atEnd = joining.fellShort || (shift !== undefined && !cutOff)
    if (forwards && rowsSeen.length >= morePages && !(atEnd && rowsSeen.length === morePages)) return stop("page_budget")
    if (drags > 0 && !(yield* hasTimeFor(0))) return stop("time_budget")
    // A tree that holds the whole list says where it ends.
    const toEnd = shift === undefined || !forwards ? Infinity : Math.max(Join.SHORTEST_DRAG, Lists.dragToEnd(view.list))
    const drag = Join.nextDrag(joining, view.list.open.y, Math.min(toEnd, Lists.longestDrag(view.list, "up")))
    const next = yield* viewAfter(view, drag, wanted)
    if (!("list" in next)) {
      joining = Join.stopJoining(joining)
      return stop("scroll_context_changed", next.screen)
    }
    shift = Lists.shiftOfWholeList(view.list, view.rows, next.rows)
    joining = Join.absorb(joining, next.page, { ...drag, loose: next.loose }, shift)
    if (forwards && !joining.ended && joining.measuring === undefined) rowsSeen.push(next.page.length)
    const stood = forwards && (joining.ended || joining.measuring !== undefined)
    const latest = stood ? yield* afterLoading(next, wanted) : next
    // Rows that came while the list stood still mean that this was not its end.
    if (stood && latest.rows.length > view.rows.length) joining = Join.reopen(joining, latest.page)
    if (forwards) cutOff = Lists.reachesBeyond(latest.list, latest.rows).below || isLoading(latest)
    view = latest
  }
})
