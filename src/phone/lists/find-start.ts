import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { bottom } from "../../screen/geometry.ts"
import { samePage } from "../../screen/lists/join.ts"
import { longestDrag } from "../../screen/lists/list.ts"
import { type ListView, reachesBeyond, type RowsWanted } from "../../screen/lists/view.ts"
import type { Collection } from "../../store/files.ts"
import { afterLoading } from "./loading.ts"
import { viewAfter } from "./walk-list.ts"

/** The length of a test drag: too short to trigger pull-to-refresh, and not a whole number of rows. */
export const PROBE = 37

/** `stuck` is a list that has rows above what it shows, and that no drag moves towards them. */
export type Start = NonNullable<Collection["start"]>

const hasRowsAbove = (view: ListView): boolean =>
  reachesBeyond(view).above || (view.pattern.direction === "up" && view.rows.some(({ rect }) => bottom(rect) <= view.open.y))

const isSame = (a: ListView, b: ListView): boolean => samePage(a.page, b.page) && a.rows[0]?.rect.y === b.rows[0]?.rect.y

/** Finds out whether the list is at its start, and with `rewind` takes it there. Only a doubtful case costs a drag. */
export const findStart = Effect.fnUntraced(function* (from: ListView, wanted: RowsWanted, rewind: boolean) {
  const at = (view: ListView, start: Start) => ({ view, start })
  for (let view = from; ;) {
    const { list, frame, open, rows, page, loading, pattern } = view
    const above = hasRowsAbove(view)
    // A list that keeps rows well below the screen in its tree would keep those above it too.
    if (!above && !loading.head && rows.filter(({ rect }) => rect.y >= bottom(frame)).length >= 3) return at(view, "seen")
    if (above && !rewind) return at(view, "not_sought")
    if (!(yield* hasTimeFor(0))) return at(view, "out_of_time")
    const hidden = open.y - (rows[0]?.rect.y ?? 0)
    const longest = longestDrag(list, pattern.direction)
    const distance = above ? (hidden > frame.height ? Math.min(longest, hidden + PROBE) : longest) : PROBE
    const { view: next, progress } = yield* viewAfter(view, { direction: "down", distance }, wanted)
    if (next === undefined) return at(view, "stuck")
    const stood =
      page.length === 0 ? progress === "still" : isSame(view, next) || (samePage(page, next.page) && !hasRowsAbove(next))
    if (stood && (loading.head || next.loading.head)) {
      view = yield* afterLoading(next, wanted, "head")
      if (view.loading.head && isSame(view, next)) return at(view, "loading")
    } else if (stood) return at(next, hasRowsAbove(next) ? "stuck" : "seen")
    else if (rewind) view = next
    else return at(next, "not_sought")
  }
})
