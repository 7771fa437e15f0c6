import * as Effect from "effect/Effect"
import { poll } from "../../core/pace.ts"
import { isVertical } from "../../screen/lists/axis.ts"
import type { Loading } from "../../screen/lists/loading.ts"
import type { SearchDrag } from "../../screen/lists/search.ts"
import { type ListView, type RowsWanted, viewAgain, viewOf } from "../../screen/lists/view.ts"
import type { Screen } from "../../screen/screen.ts"
import { ScreenReader } from "../read/reader.ts"

export const LOADING_MILLIS = 10_000
/** How long a list's last row is left on screen before that counts as its end, since more can come with no sign. */
export const LATE_MILLIS = 2500

/** Waits while a list is loading at one place, and gives the last read that still showed the list. */
export const afterLoading = Effect.fnUntraced(function* (from: ListView, wanted: RowsWanted, where: keyof Loading) {
  let view = from
  const look = Effect.map(ScreenReader.now, (screen) => viewAgain(screen, view, wanted))
  yield* poll((nth) => (nth === 1 ? Effect.succeed(from) : Effect.tap(look, (next) => (view = next ?? view))), {
    until: (seen) => seen === undefined || !seen.loading[where],
    forMillis: LOADING_MILLIS,
    everyMillis: 500
  })
  return view
})

/** For a list that a drag did not move: the screen once more rows have come, if any were on their way and did. */
export const afterMoreRows = Effect.fnUntraced(function* (before: Screen, after: Screen, { list, direction }: SearchDrag) {
  const end = direction === "up" || direction === "left" ? "foot" : "head"
  const was = viewOf(before, list, {})
  const view = isVertical(direction) === isVertical(was.pattern.direction) ? viewAgain(after, was, {}) : undefined
  if (view === undefined || !(was.loading[end] || view.loading[end])) return undefined
  const latest = yield* afterLoading(view, {}, end)
  return latest.loading[end] && latest.rows.length === view.rows.length ? undefined : latest.screen
})
