import * as Effect from "effect/Effect"
import { pagesIn, type Passed, rowsPassed } from "../../screen/lists/far-rows.ts"
import { dragToEnd } from "../../screen/lists/list.ts"
import { type ListView, type RowsWanted, viewAgain } from "../../screen/lists/view.ts"
import { remembering } from "../../screen/remembering.ts"
import type { Screen } from "../../screen/screen.ts"
import { flingList } from "./fling.ts"
import type { Scrolled } from "./scroll.ts"

/** A screen after a stroke, and the list on it unless it no longer shows that list. */
export interface Moved extends Scrolled {
  readonly view: ListView | undefined
}

export interface Leapt extends Moved {
  /** `undefined` if the list changed on the way, and has been taken back. */
  readonly passed: Passed | undefined
}

/** Flings a list towards its end, if the pages on the way are within the budget, and gives the rows that went by. */
export const leapToEnd = Effect.fnUntraced(function* (view: ListView, wanted: RowsWanted, pagesLeft: number) {
  const { list, pattern, screen } = view
  const distance = dragToEnd(list, pattern.direction)
  if (pagesIn(view, distance) > pagesLeft) return undefined
  const lookAt = remembering((now: Screen) => {
    const shown = viewAgain(now, view, wanted)
    return { view: shown, passed: shown && rowsPassed(view, shown) }
  })
  const keepsTrack = (now: Screen): boolean => lookAt(now).passed !== undefined
  const flung = yield* flingList(screen, { list, direction: pattern.direction, distance, keepsTrack })
  return flung && ({ ...flung, ...lookAt(flung.screen) } satisfies Leapt)
})
