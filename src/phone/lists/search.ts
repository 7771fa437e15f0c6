import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { hasTimeFor } from "../../core/call.ts"
import { ScrollContextChanged, type ScrollError } from "../../core/errors.ts"
import { aimAt } from "../../screen/cover/aim.ts"
import { centre, contains, type Rect } from "../../screen/geometry.ts"
import { linesIn, sameLane } from "../../screen/lists/list.ts"
import { blindDrags, isPartlyHidden, outFromUnder, runsOffThePages, type SearchDrag, towards } from "../../screen/lists/search.ts"
import { canDrag, strokeIn } from "../../screen/lists/stroke.ts"
import { hasContentBehind } from "../../screen/lists/travel.ts"
import { matchNodes, type Selector } from "../../screen/match/match.ts"
import { contextChanges, type Direction, isStill } from "../../screen/motion.ts"
import { isSparse } from "../../screen/picture/sparse.ts"
import { asRecognised, isOcr } from "../../screen/picture/text.ts"
import { hasPictureTexts, isUnreadable, type Screen, treeOf } from "../../screen/screen.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { ScreenReader, stillScreenFor } from "../read/reader.ts"
import type { Miss } from "../target/miss.ts"
import { seekOn, type Target } from "../target/target.ts"
import { flingList } from "./fling.ts"
import { afterMoreRows } from "./loading.ts"
import { modalOverList } from "./modal.ts"
import { type Scrolled, scrollList } from "./scroll.ts"
import { sendSwipe, swipeAcross } from "./swipe.ts"

/** A search through a list for something to touch. */
export interface Search {
  readonly selector: Selector
  readonly direction?: Direction | undefined
  readonly maxSwipes: number
  /** Called after each swipe, so that whichever error ends the search can say how many were made. */
  readonly onSwipe: (after: Screen) => void
}

/** Why a search drags no further. With `no_list`, no drag would help. */
export type Stop = "end_of_list" | "max_swipes" | "time_budget" | "one_swipe" | "no_list"

export interface GaveUp {
  readonly _tag: "GaveUp"
  readonly miss: Miss
  readonly stop: Stop
  readonly direction: Direction
  /** The search began part of the way along a list, so what lies before that has not been seen. */
  readonly hasMoreBehind: boolean
}

export type Searched =
  | { readonly _tag: "Found"; readonly target: Target }
  | GaveUp
  /** An alert or a sheet is in the way, or the screen is no longer that list. */
  | { readonly _tag: "Interrupted"; readonly error: ScrollError; readonly screen: Screen }

/** Whether a drag could bring the target into reach. */
export const isOutOfReach = (seen: Target | Miss): boolean =>
  seen._tag === "Absent" ||
  seen._tag === "OutOfSight" ||
  (seen._tag === "Covered" && seen.screen.layout.modals.length === 0 && seen.coveredBy !== "Alert")

/** Looks for a target, and once more if the screen has changed since it was read. */
const lookTwice = Effect.fnUntraced(function* (selector: Selector, screen: Screen) {
  const first = yield* seekOn(screen, selector)
  return first._tag === "Changed" ? yield* seekOn(yield* stillScreenFor(selector), selector) : first
})

/** How many of a list's lines are tried before the whole list counts as covered. */
const PROBES = 2

/** Whether a finger can reach the list at all. A cover that only the phone knows of may lie over all of it. */
const isReachable = Effect.fnUntraced(function* (screen: Screen, { list, direction, distance }: SearchDrag, target: Rect) {
  const { from } = strokeIn(screen, list, direction, distance)
  const away = ({ y }: { readonly y: number }): number => Math.abs(y - from.y)
  const near = linesIn(screen, list)
    .filter(({ node }) => contains(list.open, centre(node.rect)) && !contains(target, centre(node.rect)))
    .toSorted((a, b) => away(centre(a.node.rect)) - away(centre(b.node.rect)))
  for (const { ref } of near.slice(0, PROBES)) if ((yield* seekOn(screen, { ref }))._tag === "Met") return true
  return false
})

/** The drags that could bring a missed target into reach, the likeliest first. */
const dragsFor = Effect.fnUntraced(function* (miss: Miss, direction: Direction) {
  const { screen, among: [match] = [] } = miss
  if (!isOutOfReach(miss)) return []
  if (match === undefined) return blindDrags(screen, direction)
  const isCoverKnown = miss._tag !== "Covered" || "coveredBy" in aimAt(screen, match)
  const aimed = isCoverKnown ? towards(screen, match) : undefined
  if (aimed !== undefined) return canDrag(screen, aimed.list, aimed.direction) ? [aimed] : []
  // A row that has not been drawn yet has no place to head for.
  if (miss._tag === "OutOfSight") return screen.layout.place(match).scroller === undefined ? [] : blindDrags(screen, direction)
  const nudge = outFromUnder(screen, match)
  return nudge !== undefined && (yield* isReachable(screen, nudge, match.rect)) ? [nudge] : []
})

/** The screen's texts are from its picture, and its tree has no list to drag. */
const isPictureOnly = (screen: Screen, direction: Direction): boolean =>
  hasPictureTexts(screen) &&
  (isSparse(treeOf(screen)) || blindDrags(screen, direction).every(({ list }) => list.scroller === undefined))

/** Makes at most one swipe, on the list that is likeliest to hold the target. */
export const searchOnce = Effect.fnUntraced(function* ({ selector, direction = "up", maxSwipes, onSwipe }: Search) {
  const ended = (seen: Target | Miss, stop: Stop): Searched =>
    seen._tag === "Met" ? { _tag: "Found", target: seen } : { _tag: "GaveUp", miss: seen, stop, direction, hasMoreBehind: false }
  const first = yield* lookTwice(selector, yield* stillScreenFor(selector))
  if (first._tag === "Met" || !isOutOfReach(first) || maxSwipes === 0) return ended(first, "one_swipe")
  const screen = yield* withSystemAlert(first.screen, false)
  const [drag] = yield* dragsFor({ ...first, screen }, direction)
  const ending = (stop: Stop): Searched => ended({ ...first, screen }, stop)
  if (modalOverList(screen, drag?.list) !== undefined) return ending("no_list")
  if (!isUnreadable(screen) && !isPictureOnly(screen, direction) && (drag === undefined || runsOffThePages(screen, drag)))
    return ending(drag ? "one_swipe" : "no_list")
  const dragged = yield* drag === undefined || isUnreadable(screen)
    ? swipeAcross(undefined, direction, screen.layout.viewport, screen)
    : sendSwipe(strokeIn(screen, drag.list, drag.direction, drag.distance), screen.layout.viewport, screen)
  onSwipe(screen)
  return ended(
    yield* lookTwice(selector, (yield* ScreenReader.settled({ dragged, ocr: isOcr(selector) || undefined })).screen),
    "one_swipe"
  )
})

const listLeft = (before: Screen, screen: Screen): Searched => {
  const changes = contextChanges(before, screen)
  const details = { reasons: changes.length > 0 ? changes : ["page_changed"], verified: false }
  return {
    _tag: "Interrupted",
    error: new ScrollContextChanged("The screen stopped being the list that was searched.", details),
    screen
  }
}

/** A target on screen that is not clear after this many drags stays as it is. */
const MOST_NUDGES = 3

/** Whether a drag is of the same list as one of `drags`, and the same way. */
const isAmong = (drags: ReadonlyArray<SearchDrag>, { list, direction }: SearchDrag): boolean =>
  drags.some((each) => each.direction === direction && sameLane(each.list, list))

/** The drag that would bring the rest of a target's row out from under a bar. */
const clearing = ({ screen, node }: Target): ReadonlyArray<SearchDrag> => {
  const drag = isPartlyHidden(screen, node) ? towards(screen, node) : undefined
  return drag === undefined ? [] : [drag]
}

/** How a search ends on this look, if it does. `drags` are all that could help, and `drag` is the first that still can. */
const endingOf = (
  seen: Target | Miss,
  drags: ReadonlyArray<SearchDrag>,
  drag: SearchDrag | undefined,
  limit: Stop | undefined,
  course: Pick<GaveUp, "direction" | "hasMoreBehind">
): Either.Either<SearchDrag, Searched> => {
  const next = limit === undefined ? drag : undefined
  if (seen._tag === "Met") return Either.fromNullable(next, () => ({ _tag: "Found", target: seen }))
  const { screen } = seen
  const error = seen._tag === "Absent" || seen._tag === "OutOfSight" ? modalOverList(screen, (drag ?? drags[0])?.list) : undefined
  if (error !== undefined) return Either.left({ _tag: "Interrupted", error, screen })
  const stop = (drag && limit) ?? (drags.length > 0 ? "end_of_list" : "no_list")
  const { direction } = drag ?? drags[0] ?? course
  return Either.fromNullable(next, () => ({ _tag: "GaveUp", miss: seen, stop, ...course, direction }))
}

/** A target that is in the tree cannot be flown past, for as long as it stays there. */
const flingTowards = ({ _tag, screen }: Target | Miss, selector: Selector, { list, direction, wholeWay = 0 }: SearchDrag) => {
  const keepsTrack = (now: Screen): boolean => matchNodes(now, selector).length > 0
  return _tag === "OutOfSight" && selector.predicate === undefined && keepsTrack(screen)
    ? flingList(screen, { list, direction, distance: wholeWay, keepsTrack })
    : Effect.succeed(undefined)
}

const textsOn = ({ lines }: Screen): ReadonlyArray<string> => lines.map(({ node }) => asRecognised(node.label))

/** Rows of one height can come to rest where the last ones stood, so most of the texts have to be the same as well. */
const stoodStill = (before: Screen, after: Screen): boolean => {
  const [was, now] = [textsOn(before), textsOn(after)]
  return isStill(before, after) && now.filter((text, at) => text === was[at]).length > now.length / 2
}

/** A picture has no list to measure, so this swipes across its middle until the target is read, or a swipe moves nothing. */
const searchPicture = Effect.fnUntraced(function* ({ selector, direction = "up", maxSwipes, onSwipe }: Search, first: Screen) {
  let [screen, stopped] = [first, false]
  for (let swipes = 0; ; swipes++) {
    const seen = yield* lookTwice(selector, screen)
    if (seen._tag === "Met") return { _tag: "Found", target: seen } satisfies Searched
    const gaveUp = (stop: Stop): Searched => ({ _tag: "GaveUp", miss: seen, stop, direction, hasMoreBehind: false })
    if (seen._tag !== "Absent") return gaveUp("no_list")
    const error = modalOverList(seen.screen, undefined)
    if (error !== undefined) return { _tag: "Interrupted", error, screen } satisfies Searched
    if (stopped) return gaveUp("end_of_list")
    if (swipes >= maxSwipes) return gaveUp("max_swipes")
    if (!(yield* hasTimeFor(0))) return gaveUp("time_budget")
    const dragged = yield* swipeAcross(undefined, direction, screen.layout.viewport, seen.screen)
    screen = yield* withSystemAlert((yield* ScreenReader.settled({ dragged, ocr: isOcr(selector) || undefined })).screen, false)
    onSwipe(screen)
    if (contextChanges(seen.screen, screen).length > 0) return listLeft(seen.screen, screen)
    stopped = stoodStill(seen.screen, screen)
  }
})

/** Drags a list until the target is on screen and uncovered. At the end of one list it goes on to the next that runs that way. */
export const searchList = Effect.fnUntraced(function* (search: Search) {
  const { selector, direction = "up", maxSwipes, onSwipe } = search
  let screen = yield* withSystemAlert(yield* stillScreenFor(selector), false)
  if (isPictureOnly(screen, direction)) return yield* searchPicture(search, screen)
  const [begun, ended] = [new Array<SearchDrag>(), new Array<SearchDrag>()]
  let [nudges, hasMoreBehind] = [0, false]
  for (let swipes = 0; ; swipes++) {
    const seen = yield* lookTwice(selector, screen)
    const isOnScreen = seen._tag === "Met" || seen._tag === "Covered"
    const drags =
      isOnScreen && nudges >= MOST_NUDGES ? [] : seen._tag === "Met" ? clearing(seen) : yield* dragsFor(seen, direction)
    for (const each of drags.filter((drag) => !isAmong(begun, drag))) {
      begun.push(each)
      hasMoreBehind ||= hasContentBehind(seen.screen, each.list, each.direction)
    }
    const usable = drags.find((each) => !isAmong(ended, each) && !runsOffThePages(seen.screen, each))
    const limit = swipes >= maxSwipes ? "max_swipes" : (yield* hasTimeFor(0)) ? undefined : "time_budget"
    const move = endingOf(seen, drags, usable, limit, { direction, hasMoreBehind })
    if (Either.isLeft(move)) return move.left
    const drag = move.right
    if (isOnScreen) nudges++
    const scrolled: Scrolled =
      (yield* flingTowards(seen, selector, drag)) ??
      (yield* scrollList(seen.screen, drag.list, drag.direction, drag.distance, true))
    onSwipe((screen = scrolled.screen))
    if (scrolled.progress === "other") return listLeft(seen.screen, screen)
    if (scrolled.progress === "advanced") continue
    const loaded = seen._tag === "Absent" ? yield* afterMoreRows(seen.screen, screen, drag) : undefined
    if (loaded === undefined) ended.push(drag)
    screen = loaded ?? screen
  }
})
