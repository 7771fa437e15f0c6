import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { hasTimeFor } from "../../core/call.ts"
import { ScrollContextChanged, type ScrollError } from "../../core/errors.ts"
import { touchablePart } from "../../screen/cover/margins.ts"
import { encloses, intersect } from "../../screen/geometry.ts"
import { type SearchDrag, searchDrag } from "../../screen/lists/search.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import type { Selector } from "../../screen/match/match.ts"
import { contextChanges, type Direction } from "../../screen/motion.ts"
import { lineAround, type Screen } from "../../screen/screen.ts"
import { stillScreen } from "../read/reader.ts"
import type { Miss } from "../target/miss.ts"
import { seekOn, type Target } from "../target/target.ts"
import { modalInTheWay, type Scrolled, scrollList, stillScreenWithAlert } from "./scroll.ts"

/** A search through a list for something to touch. */
export interface Search {
  readonly selector: Selector
  readonly direction?: Direction | undefined
  readonly maxSwipes: number
  /** Called after each swipe, so that whichever error ends the search can say how many were made. */
  readonly onSwipe: (after: Screen) => void
}

/** Why a search may drag no further. */
export type Limit = "end_of_list" | "max_swipes" | "time_budget"

export type Searched =
  | { readonly _tag: "Found"; readonly target: Target }
  | { readonly _tag: "GaveUp"; readonly miss: Miss; readonly limit: Limit; readonly direction: Direction }
  /** No drag would help. */
  | { readonly _tag: "NoList"; readonly miss: Miss }
  /** An alert or a sheet is in the way, or the screen is no longer that list. */
  | { readonly _tag: "Interrupted"; readonly error: ScrollError; readonly screen: Screen }

export const isOutOfSight = ({ _tag }: Target | Miss): boolean => _tag === "Absent" || _tag === "OutOfSight"

/** Looks for a target, and once more if the screen has changed since it was read. */
export const lookTwice = Effect.fnUntraced(function* (selector: Selector, screen: Screen) {
  const first = yield* seekOn(screen, selector)
  return first._tag === "Changed" ? yield* seekOn(yield* stillScreen, selector) : first
})

/** Whether a bar or the edge of the list still hides part of the target's row, which another drag would bring clear. */
const isPartlyHidden = ({ screen, node }: Target): boolean => {
  const row = lineAround(screen, node)?.row?.node ?? node
  const { scroller } = screen.layout.place(row)
  const open = scroller && touchablePart(screen.layout, scroller)
  const across = open && intersect(row.rect, { ...open, y: row.rect.y, height: row.rect.height })
  return open !== undefined && across !== undefined && row.rect.height < open.height / 2 && !encloses(open, across, 1)
}

/** The drag that could bring a target into reach, or else how the search ends. */
const nextMove = (
  seen: Target | Miss,
  screen: Screen,
  { direction }: Search,
  limit: Limit | undefined
): Either.Either<SearchDrag, Searched> => {
  if (seen._tag === "Met") {
    const drag = limit === undefined && isPartlyHidden(seen) ? searchDrag(seen.screen, seen.node, direction) : undefined
    return Either.fromNullable(drag, () => ({ _tag: "Found", target: seen }))
  }
  const error = isOutOfSight(seen) ? modalInTheWay(screen, defaultRegion(screen.layout.viewport), false) : undefined
  if (error !== undefined) return Either.left({ _tag: "Interrupted", error, screen })
  const scrollable = isOutOfSight(seen) || (seen._tag === "Covered" && seen.coveredBy !== "Alert" && seen.coveredBy !== "Sheet")
  const drag = scrollable ? searchDrag(seen.screen, seen.among?.[0], direction) : undefined
  if (drag === undefined) return Either.left({ _tag: "NoList", miss: seen })
  return limit === undefined ? Either.right(drag) : Either.left({ _tag: "GaveUp", miss: seen, limit, direction: drag.direction })
}

const listLeft = (before: Screen, screen: Screen): Searched => {
  const changes = contextChanges(before, screen)
  const details = { reasons: changes.length > 0 ? changes : ["page_changed"], verified: false }
  return {
    _tag: "Interrupted",
    error: new ScrollContextChanged("The screen stopped being the list that was searched.", details),
    screen
  }
}

/** Drags a list until the target is on screen and uncovered. */
export const searchList = Effect.fnUntraced(function* (search: Search) {
  let screen = yield* stillScreenWithAlert
  for (let swipes = 0, ended = false; ; swipes++) {
    const seen = yield* lookTwice(search.selector, screen)
    const late = (yield* hasTimeFor(0)) ? undefined : "time_budget"
    const move = nextMove(seen, screen, search, ended ? "end_of_list" : swipes >= search.maxSwipes ? "max_swipes" : late)
    if (Either.isLeft(move)) return move.left
    const scrolled: Scrolled = yield* scrollList(seen.screen, move.right.list, move.right.direction, move.right.distance, true)
    search.onSwipe((screen = scrolled.screen))
    if (scrolled.progress === "other") return listLeft(seen.screen, screen)
    ended = scrolled.progress === "still"
  }
})
