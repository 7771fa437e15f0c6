import * as Effect from "effect/Effect"
import { integer, optional } from "../../core/arguments.ts"
import { type ScrollError, SearchExhausted, type TargetError, type TouchError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Count, DescribedElement, OneOf, struct } from "../../core/shapes.ts"
import { swipeAcross } from "../../phone/lists/scroll.ts"
import { isOutOfSight, type Limit, lookTwice, type Search, searchList } from "../../phone/lists/search.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { saveSightings } from "../../phone/read/last-screen.ts"
import { failShowing } from "../../phone/read/observation.ts"
import { ScreenReader, stillScreen } from "../../phone/read/reader.ts"
import { failForMiss, type Miss } from "../../phone/target/miss.ts"
import type { Target } from "../../phone/target/target.ts"
import { defaultRegion } from "../../screen/lists/stroke.ts"
import type { Selector } from "../../screen/match/match.ts"
import { describeElement } from "../../screen/outline/node-view.ts"
import { describeNearest } from "../../screen/outline/outline.ts"
import { drawnLines, lineAround } from "../../screen/screen.ts"
import type { Work } from "../../steps/plan.ts"
import { BriefSelector, Direction, flag } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const ScrollFindResult = struct(() => ({ verified: OneOf(true), swipes: Count, matches: Count, target: DescribedElement }))

/** A target that is now on screen and uncovered. */
export type ScrollFindResult = typeof ScrollFindResult.Type

const giveUp = Effect.fnUntraced(function* (selector: Selector, miss: Miss, why: string, limit?: Limit) {
  const stop_reason = limit ?? "visual_check_required"
  if (miss._tag !== "Absent") return yield* failForMiss(selector, miss, { stop_reason })
  const screen = miss.screen.systemAlert === undefined ? yield* withSystemAlert(miss.screen, true) : miss.screen
  const nearest = describeNearest(screen, selector)
  const details = { stop_reason, ...(nearest.length > 0 && { nearest }) }
  return yield* failShowing(new SearchExhausted(`Nothing matched, and ${why}.`, details), screen)
})

const searchOnce = Effect.fnUntraced(function* ({ selector, direction = "up", maxSwipes, onSwipe }: Search) {
  let seen = yield* lookTwice(selector, yield* stillScreen)
  if (isOutOfSight(seen) && maxSwipes > 0) {
    const { layout, systemAlert } = yield* withSystemAlert(seen.screen, false)
    // A drag across an alert could press one of its buttons.
    if (systemAlert === undefined && !layout.modals.some((modal) => modal.type === "Alert")) {
      const dragged = yield* swipeAcross(defaultRegion(layout.viewport), direction, layout.viewport, seen.screen)
      onSwipe(seen.screen)
      seen = yield* lookTwice(selector, (yield* ScreenReader.settled({ dragged })).screen)
    }
  }
  return seen._tag === "Met" ? seen : yield* giveUp(selector, seen, "without through_list one swipe is all that is made")
})

const searchThrough = Effect.fnUntraced(function* (search: Search) {
  const end = yield* searchList(search)
  if (end._tag === "Found") return end.target
  if (end._tag === "Interrupted") return yield* failShowing(end.error, end.screen)
  if (end._tag === "NoList") return yield* giveUp(search.selector, end.miss, "there is no list to search")
  const why = {
    end_of_list: `the list moves no further ${end.direction}`,
    max_swipes: "max_swipes is used up",
    time_budget: "time ran out; call again to go on from here"
  }
  return yield* giveUp(search.selector, end.miss, why[end.limit], end.limit)
})

/** Scrolls until a selector is on screen and uncovered. */
export const scrollFind = defineTool({
  ...ACTION,
  name: "pua_scroll_find",
  description:
    "Scroll until a selector is on screen and uncovered; gives its ref, never taps. Pass through_list:true to search the whole list in one call; otherwise one swipe at most.",
  arguments: struct(() => ({
    selector: BriefSelector,
    direction: optional(Direction.annotations({ default: "up" }), "Where the finger goes; up searches what is below"),
    through_list: flag(),
    max_swipes: optional(integer(0, 10))
  })),
  result: ScrollFindResult,
  // A flow finds the target by its own vertical search, unless this one is sideways or has `max_swipes`.
  inFlow: ({ selector, direction, max_swipes }) =>
    direction === "left" || direction === "right" || max_swipes !== undefined
      ? { onlyScrolls: true }
      : { onlyScrolls: true, awaits: { want: "in_reach", selector }, searches: true },
  review: () => ({ recorded: { through_list: true, max_swipes: undefined } }),
  run: Effect.fnUntraced(function* ({ selector, direction, through_list, max_swipes }) {
    const most = max_swipes ?? (through_list ? null : 1)
    let swipes = 0
    const search: Search = { selector, direction, maxSwipes: most ?? Infinity, onSwipe: () => swipes++ }
    const searching: Work<Target, TouchError | TargetError | SearchExhausted | ScrollError> = (
      through_list ? searchThrough : searchOnce
    )(search)
    const { screen, node, matches, index } = yield* Effect.mapError(searching, (error) =>
      withDetails(error, { swipes, max_swipes: most })
    )
    const ref = lineAround(screen, node)?.ref
    yield* saveSightings(screen, drawnLines(screen))
    const target = { ...describeElement(screen, node, index, true), ...(ref !== undefined && { ref }) }
    return { verified: true as const, swipes, matches: matches.length, target }
  })
})
