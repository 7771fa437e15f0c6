import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { type Findings, placingAmong } from "../../screen/lists/findings.ts"
import { forwardDrag, samePage } from "../../screen/lists/join.ts"
import { longestDrag } from "../../screen/lists/list.ts"
import type { RowsWanted } from "../../screen/lists/view.ts"
import { PROBE } from "./find-start.ts"
import { afterLoading } from "./loading.ts"
import { viewAfter, type Walk } from "./walk-list.ts"

/** Drags a list that has been read back to its top, and holds each page on the way against the rows. It adds no row. */
export const walkBack = Effect.fnUntraced(function* (walk: Walk, wanted: RowsWanted, isResumed: boolean) {
  const { rows } = walk.joining
  const placeOf = placingAmong(rows)
  let { view } = walk
  const end = (secondPass: Findings["secondPass"], stop: Walk["stop"] = "no_progress", screen = view.screen): Walk => ({
    ...walk,
    joining: { ...walk.joining, page: view.page },
    findings: { ...walk.findings, secondPass },
    stop,
    view,
    screen
  })
  for (let drags = 0; ; drags++) {
    const { page, list, pattern, open } = view
    if ((drags > 0 || !isResumed) && !(yield* hasTimeFor(0))) return end("begun", "time_budget")
    // A drag that went far past the top would make the app refresh its list.
    const toTop = (rows[placeOf(page)]?.y ?? Infinity) - (page[0]?.y ?? 0)
    const longest = longestDrag(list, pattern.direction)
    const distance = Math.min(forwardDrag(page, open.y, longest), Math.max(0, toTop) + PROBE)
    const { view: shown, screen, progress } = yield* viewAfter(view, { direction: "down", distance }, wanted)
    if (shown === undefined) return end("begun", "scroll_context_changed", screen)
    view = shown.loading.within ? yield* afterLoading(shown, wanted, "within") : shown
    if (placeOf(view.page) < 0) return end("different")
    if (page.length === 0 ? progress === "still" : samePage(page, view.page))
      return end(page.length === 0 || placingAmong(rows.slice(0, page.length))(page) === 0 ? "same" : "different")
  }
})
