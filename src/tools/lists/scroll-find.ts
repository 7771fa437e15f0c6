import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { integer, optional } from "../../core/arguments.ts"
import { type Call, hasTimeFor } from "../../core/call.ts"
import {
  type ReadError,
  ScrollContextChanged,
  type ScrollError,
  SearchExhausted,
  type TargetError,
  type TouchError,
  withDetails
} from "../../core/errors.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { saveSightings } from "../../phone/read/last-screen.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { failForMiss, type Miss } from "../../phone/target/miss.ts"
import { failShowing } from "../../phone/read/observation.ts"
import { modalInTheWay, type Scrolled, scrollList, settledScreenWithAlert, swipeAcross } from "../../phone/lists/scroll.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import { isMiss, seekOn, type Target } from "../../phone/target/target.ts"
import { encloses, intersect } from "../../screen/geometry.ts"
import { touchablePart } from "../../screen/cover/margins.ts"
import type { Selector } from "../../screen/match/match.ts"
import { contextChanges, type Direction as Heading } from "../../screen/motion.ts"
import { type DescribedElement, describeElement } from "../../screen/outline/node-view.ts"
import { describeNearest } from "../../screen/outline/outline.ts"
import { drawnLines, lineAround, type Screen } from "../../screen/screen.ts"
import { searchDrag, type SearchDrag } from "../../screen/lists/search.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import { BriefSelector, Direction, flag } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** A target that is now on screen and uncovered. */
export interface ScrollFindResult {
  readonly verified: true
  readonly swipes: number
  readonly matches: number
  readonly target: DescribedElement
}

type SearchError = TouchError | TargetError | SearchExhausted | ScrollError

interface Search {
  readonly selector: Selector
  readonly direction: Heading | undefined
  readonly maxSwipes: number
  /** Counted here, so that whichever error ends the search can say how many were made. */
  swipes: number
}

const isOutOfSight = ({ miss }: Miss): boolean => miss === "none" || miss === "offscreen"

const found = (
  { screen, node, matches, index }: Target,
  { swipes }: Search
): Effect.Effect<ScrollFindResult, never, PhoneContext> => {
  const ref = lineAround(screen, node)?.ref
  const target = { ...describeElement(screen, node, index, true), ...(ref !== undefined && { ref }) }
  return Effect.as(saveSightings(screen, drawnLines(screen)), { verified: true, swipes, matches, target })
}

const giveUp = (
  selector: Selector,
  miss: Miss,
  stop_reason: string,
  why: string
): Effect.Effect<never, SearchExhausted | TargetError | ReadError, PhoneContext> =>
  Effect.gen(function* () {
    if (miss.miss !== "none") return yield* failForMiss(selector, miss, { stop_reason })
    const screen = miss.screen.systemAlert === undefined ? yield* withSystemAlert(miss.screen, true) : miss.screen
    const nearest = describeNearest(screen, selector)
    return yield* failShowing(
      new SearchExhausted(`Nothing matched, and ${why}.`, { stop_reason, ...(nearest.length > 0 && { nearest }) }),
      screen
    )
  })

const look = (selector: Selector, screen: Screen): Effect.Effect<Target | Miss, ReadError, PhoneContext> =>
  Effect.flatMap(seekOn(screen, selector), (first) =>
    isMiss(first) && first.miss === "changed"
      ? Effect.flatMap(settledScreen(), (again) => seekOn(again.screen, selector))
      : Effect.succeed(first)
  )

const searchOnce = Effect.fnUntraced(function* (search: Search) {
  const { selector, direction = "up", maxSwipes } = search
  let seen = yield* look(selector, (yield* settledScreen()).screen)
  if (isMiss(seen) && isOutOfSight(seen) && maxSwipes > 0) {
    const { layout, systemAlert } = yield* withSystemAlert(seen.screen, false)
    // A drag across an alert could press one of its buttons.
    if (systemAlert === undefined && !layout.modals.some((modal) => modal.type === "Alert")) {
      const length = yield* swipeAcross(defaultRegion(layout.viewport), direction, layout.viewport, seen.screen)
      search.swipes++
      seen = yield* look(selector, (yield* settledScreen({ dragged: length })).screen)
    }
  }
  return yield* isMiss(seen)
    ? giveUp(selector, seen, "visual_check_required", "without through_list one swipe is all that is made")
    : found(seen, search)
})

/** Whether a bar or the edge of the list still hides part of the target's row, which another drag would bring clear. */
const isPartlyHidden = ({ screen, node }: Target): boolean => {
  const row = lineAround(screen, node)?.row?.node ?? node
  const { scroller } = screen.layout.place(row)
  const open = scroller && touchablePart(screen.layout, scroller)
  const across = open && intersect(row.rect, { ...open, y: row.rect.y, height: row.rect.height })
  return open !== undefined && across !== undefined && row.rect.height < open.height / 2 && !encloses(open, across, 1)
}

/** Why a search may drag no further. */
type Limit = "end_of_list" | "max_swipes" | "time_budget"

const inWords = (limit: Limit, direction: Heading): string =>
  ({
    end_of_list: `the list moves no further ${direction}`,
    max_swipes: "max_swipes is used up",
    time_budget: "time ran out; call again to go on from here"
  })[limit]

const limitOn = (ended: boolean, swipesLeft: number): Effect.Effect<Limit | undefined, never, Call> => {
  if (ended) return Effect.succeed("end_of_list")
  if (swipesLeft <= 0) return Effect.succeed("max_swipes")
  return Effect.map(hasTimeFor(0), (inTime) => (inTime ? undefined : "time_budget"))
}

/** The drag that could bring a missed target into reach. It fails where none would, or none may be made. */
const dragForMiss = Effect.fnUntraced(function* (
  { selector, direction }: Search,
  miss: Miss,
  screen: Screen,
  limit: Limit | undefined
) {
  const modal = isOutOfSight(miss) ? modalInTheWay(screen, defaultRegion(screen.layout.viewport), false) : undefined
  if (modal !== undefined) return yield* failShowing(modal, screen)
  const scrollable = isOutOfSight(miss) || (miss.miss === "covered" && miss.coveredBy !== "Alert" && miss.coveredBy !== "Sheet")
  const drag = scrollable ? searchDrag(miss.screen, miss.among?.[0], direction) : undefined
  if (drag === undefined) return yield* giveUp(selector, miss, "visual_check_required", "there is no list to search")
  return limit === undefined ? drag : yield* giveUp(selector, miss, limit, inWords(limit, drag.direction))
})

const listLeft = (before: Screen, after: Screen): Effect.Effect<never, ScrollContextChanged | ReadError, PhoneContext> => {
  const changes = contextChanges(before, after)
  const reasons = changes.length > 0 ? changes : ["page_changed"]
  return failShowing(
    new ScrollContextChanged("The screen stopped being the list that was searched.", { reasons, verified: false }),
    after
  )
}

const searchThrough = Effect.fnUntraced(function* (search: Search) {
  let screen = yield* settledScreenWithAlert
  let ended = false
  for (;;) {
    const seen = yield* look(search.selector, screen)
    const limit: Limit | undefined = yield* limitOn(ended, search.maxSwipes - search.swipes)
    let drag: SearchDrag | undefined
    if (isMiss(seen)) {
      drag = yield* dragForMiss(search, seen, screen, limit)
    } else {
      drag = limit === undefined && isPartlyHidden(seen) ? searchDrag(seen.screen, seen.node, search.direction) : undefined
      if (drag === undefined) return yield* found(seen, search)
    }
    const scrolled: Scrolled = yield* scrollList(seen.screen, drag.list, drag.direction, drag.distance, true)
    screen = scrolled.screen
    search.swipes++
    ended = scrolled.progress === "still"
    if (scrolled.progress === "other") return yield* listLeft(seen.screen, screen)
  }
})

export const scrollFind = defineTool({
  name: "pua_scroll_find",
  description:
    "Scroll until a selector is on screen and uncovered; gives its ref, never taps. Pass through_list:true to search the whole list in one call; otherwise one swipe at most.",
  character: "destructive",
  access: "acts",
  arguments: Schema.Struct({
    selector: BriefSelector,
    direction: optional(Direction.annotations({ default: "up" }), "Where the finger goes; up searches what is below"),
    through_list: flag(),
    max_swipes: optional(integer(0, 10))
  }),
  run: ({ selector, direction, through_list, max_swipes }) => {
    const most = max_swipes ?? (through_list ? null : 1)
    const search: Search = { selector, direction, maxSwipes: most ?? Infinity, swipes: 0 }
    const searching: Effect.Effect<ScrollFindResult, SearchError, PhoneContext> = through_list
      ? searchThrough(search)
      : searchOnce(search)
    return Effect.mapError(searching, (error) => withDetails(error, { swipes: search.swipes, max_swipes: most }))
  }
})
