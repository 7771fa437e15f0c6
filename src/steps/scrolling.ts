import * as Effect from "effect/Effect"
import { phoneTime } from "../core/pace.ts"
import { searchList } from "../phone/lists/search.ts"
import type { Miss } from "../phone/target/miss.ts"
import { bottom } from "../screen/geometry.ts"
import { linesIn, pageList } from "../screen/lists/list.ts"
import { loadingSigns } from "../screen/lists/loading.ts"
import type { Selector } from "../screen/match/match.ts"
import { isUnchanged } from "../screen/motion.ts"
import { hasPictureTexts, type Screen } from "../screen/screen.ts"

/** A list with more rows to come can leave this many points between its last row in the tree and its edge. */
const ROW_GAP = 60

/** Whether the page's list may hold rows that the tree lacks. If both of its ends are in sight, no swipe is needed. */
const listGoesOn = (screen: Screen): boolean => {
  const list = pageList(screen)
  return (
    list !== undefined &&
    linesIn(screen, list).some(({ node: { rect } }) => rect.y < list.open.y || bottom(rect) > bottom(list.open) - ROW_GAP)
  )
}

/** How a wait scrolls to its target. It touches nothing but a list, by dragging it. */
export interface Scrolling {
  /** When to search a list for a target that is not in the tree. One that is there is always scrolled to. */
  readonly searches: "at_once" | "once_still" | "never"
  /** The screen that the last action began on. While it is still showing, the app has not reacted yet. */
  readonly previous: Screen | undefined
  /** Called with each screen that the search passes. */
  readonly onPage: (screen: Screen) => void
}

/** A feed may never end, so each direction has a limit. The way back gets double, since it first undoes the swipes forward. */
const WAYS = [
  { direction: "up", maxSwipes: 60 },
  { direction: "down", maxSwipes: 120 }
] as const

/** How long a page has to stand still without its target before its list is searched. */
const STILL_MILLIS = 400
const MAX_SEARCHES = 3

/** Makes one wait's `scrollsTo`: given a miss, it searches the list if that could help, and says whether it did. */
export const makeScroller = Effect.fnUntraced(function* (selector: Selector, seconds: number, scrolling: Scrolling) {
  const { searches, previous, onPage } = scrolling
  const startedAt = yield* phoneTime
  const searched: Array<Screen> = []
  let still: { readonly screen: Screen; readonly since: number } | undefined
  return Effect.fnUntraced(function* ({ _tag, screen }: Miss) {
    const now = yield* phoneTime
    if (still === undefined || !isUnchanged(still.screen, screen))
      still = { screen, since: still === undefined ? startedAt : now }
    const atOnce = searches === "at_once"
    const answered = !(previous !== undefined && isUnchanged(previous, screen)) && loadingSigns(screen).length === 0
    const lastLook = now - startedAt >= seconds * 1000 - 5
    const ripe = lastLook || (answered && (atOnce || now - still.since >= STILL_MILLIS))
    // What an index counts changes as a list drops rows from the tree, so a target that has one is never searched for.
    const mayBeInList = searches !== "never" && selector.index === undefined && ripe && (atOnce || listGoesOn(screen))
    const isNewPage =
      searched.length < MAX_SEARCHES && !searched.some(({ app, title }) => app === screen.app && title === screen.title)
    // A swipe in a game is a move, so a picture is searched only by a step that says so.
    const isMissing = _tag === "Absent" || (_tag === "Unproven" && atOnce && hasPictureTexts(screen))
    if (!isNewPage || !(_tag === "OutOfSight" || (isMissing && mayBeInList))) return false
    searched.push(screen)
    onPage(screen)
    for (const way of WAYS) {
      const end = yield* searchList({ selector, ...way, onSwipe: onPage })
      if (end._tag !== "GaveUp" || end.stop === "time_budget" || end.stop === "no_list") break
    }
    return true
  })
})
