import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import type { ReadError, WriteError } from "../../core/errors.ts"
import { bottom, type Rect } from "../../screen/geometry.ts"
import {
  absorb,
  type Drag,
  type Joining,
  nextDrag,
  type Page,
  samePage,
  reopen,
  SHORTEST_DRAG,
  stopJoining
} from "../../screen/lists/join.ts"
import {
  dragToEnd,
  isLoadingMore,
  type List,
  listAgain,
  longestDrag,
  mainList,
  pageOf,
  reachesBeyond,
  rowsIn,
  shiftOfWholeList
} from "../../screen/lists/list.ts"
import type { Selector } from "../../screen/match/match.ts"
import { contextChanges } from "../../screen/motion.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import type { Screen } from "../../screen/screen.ts"
import type { PhoneContext } from "../conversation.ts"
import { readScreen } from "../read/source.ts"
import { scrollList } from "./scroll.ts"
import { isMiss, seekOn } from "../target/target.ts"

export interface RowsWanted {
  readonly row_type: string
  readonly region?: Rect | undefined
}

/** One read of a list. */
export interface ListView {
  readonly screen: Screen
  readonly list: List
  /** Its rows in the tree, on screen or not. */
  readonly rows: ReadonlyArray<ScreenNode>
  readonly page: Page
}

const viewOf = (screen: Screen, list: List | undefined, { row_type }: RowsWanted): ListView | undefined => {
  const rows = list && rowsIn(screen, list, row_type)
  return list && rows && { screen, list, rows, page: pageOf(screen, list, rows) }
}

export const firstView = (screen: Screen, wanted: RowsWanted): ListView | undefined =>
  viewOf(
    screen,
    mainList(
      screen,
      screen.tree.nodes.filter((node) => node.type === wanted.row_type),
      wanted.region
    ),
    wanted
  )

const sameListOn = (screen: Screen, was: ListView, wanted: RowsWanted): ListView | undefined =>
  contextChanges(was.screen, screen).length > 0 ? undefined : viewOf(screen, listAgain(screen, was.list), wanted)

/** The list after a drag; or the screen alone, if it no longer shows that list. */
const viewAfter = Effect.fnUntraced(function* (view: ListView, { direction, distance }: Drag, wanted: RowsWanted) {
  const { screen, loose } = yield* scrollList(view.screen, view.list, direction, distance, direction === "up")
  return { ...(sameListOn(screen, view, wanted) ?? { screen }), loose }
})

/** Too short to pull a list into refreshing, and not a whole number of rows. */
const PROBE = 37

/** Finds out whether the list is at its top, and with `rewind` takes it there. Only a doubtful case costs a drag. */
export const findStart = (
  from: ListView,
  wanted: RowsWanted,
  rewind: boolean
): Effect.Effect<{ readonly view: ListView; readonly startSeen: boolean }, WriteError, PhoneContext> =>
  Effect.gen(function* () {
    for (let view = from; ;) {
      const { list, rows, page } = view
      const above = reachesBeyond(list, rows).above || rows.some(({ rect }) => bottom(rect) <= list.open.y)
      // A list that keeps rows well below the screen in its tree would keep those above it too.
      if (!above && rows.filter(({ rect }) => rect.y >= bottom(list.frame)).length >= 3) return { view, startSeen: true }
      if ((above && !rewind) || !(yield* hasTimeFor(0))) return { view, startSeen: false }
      const hidden = list.open.y - (rows[0]?.rect.y ?? 0)
      const longest = longestDrag(list, "down")
      const distance = above ? (hidden > list.frame.height ? Math.min(longest, hidden + PROBE) : longest) : PROBE
      const next = yield* viewAfter(view, { direction: "down", distance }, wanted)
      if (!("list" in next)) return { view, startSeen: false }
      if (samePage(page, next.page) && !above) return { view: next, startSeen: true }
      if (!rewind || (samePage(page, next.page) && rows[0]?.rect.y === next.rows[0]?.rect.y))
        return { view: next, startSeen: false }
      view = next
    }
  })

const LOADING_POLLS = 10

const isLoading = ({ screen, list, rows }: ListView): boolean => isLoadingMore(screen, list, rows)

/** Gives a list that is fetching more rows five seconds to get them. */
const afterLoading = (from: ListView, wanted: RowsWanted): Effect.Effect<ListView, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    let view = from
    for (let polls = 0; polls < LOADING_POLLS && isLoading(view) && (yield* hasTimeFor(0)); polls++) {
      const next = sameListOn(yield* Effect.delay(readScreen(), "500 millis"), view, wanted)
      if (next === undefined) break
      view = next
    }
    return view
  })

export type StopReason = "explicit_end_marker" | "no_progress" | "page_budget" | "time_budget" | "scroll_context_changed"

export interface Walk {
  readonly joining: Joining
  readonly stop: StopReason
  /** The last row was seen, and dragging brought no more. */
  readonly endSeen: boolean
  readonly screen: Screen
  /** How many rows each new page had. */
  readonly rowsSeen: ReadonlyArray<number>
}

/** Drags through a list, joining up to `morePages` further pages to those that are known. */
export const walkList = (
  from: ListView,
  known: Joining,
  wanted: RowsWanted,
  morePages: number,
  marker: Selector | undefined
): Effect.Effect<Walk, WriteError, PhoneContext> =>
  Effect.gen(function* () {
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
      if (forwards && marker !== undefined && !isMiss(yield* seekOn(view.screen, marker))) {
        joining = stopJoining(joining)
        return stop("explicit_end_marker")
      }
      // The drag that only confirms the end brings no page, so it is not held to the budget.
      const atEnd = joining.fellShort || (shift !== undefined && !cutOff)
      if (forwards && rowsSeen.length >= morePages && !(atEnd && rowsSeen.length === morePages)) return stop("page_budget")
      if (drags > 0 && !(yield* hasTimeFor(0))) return stop("time_budget")
      // A tree that holds the whole list says where it ends.
      const toEnd = shift === undefined || !forwards ? Infinity : Math.max(SHORTEST_DRAG, dragToEnd(view.list))
      const drag = nextDrag(joining, view.list.open.y, Math.min(toEnd, longestDrag(view.list, "up")))
      const next = yield* viewAfter(view, drag, wanted)
      if (!("list" in next)) {
        joining = stopJoining(joining)
        return stop("scroll_context_changed", next.screen)
      }
      shift = shiftOfWholeList(view.list, view.rows, next.rows)
      joining = absorb(joining, next.page, { ...drag, loose: next.loose }, shift)
      if (forwards && !joining.ended && joining.measuring === undefined) rowsSeen.push(next.page.length)
      const stood = forwards && (joining.ended || joining.measuring !== undefined)
      const latest = stood ? yield* afterLoading(next, wanted) : next
      // Rows that came while the list stood still mean that this was not its end.
      if (stood && latest.rows.length > view.rows.length) joining = reopen(joining, latest.page)
      if (forwards) cutOff = reachesBeyond(latest.list, latest.rows).below || isLoading(latest)
      view = latest
    }
  })
