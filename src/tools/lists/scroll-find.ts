import * as Effect from "effect/Effect"
import { integer, optional } from "../../core/arguments.ts"
import { type ScrollError, SearchExhausted, type TargetError, type TouchError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Count, DescribedElement, maybe, OneOf, struct, Text } from "../../core/shapes.ts"
import { adviceAfter } from "../../phone/lists/advice.ts"
import {
  type GaveUp,
  isOutOfReach,
  type Search,
  type Searched,
  searchList,
  searchOnce,
  type Stop
} from "../../phone/lists/search.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { saveSightings } from "../../phone/read/last-screen.ts"
import { evidenceOf, failShowing, NOT_IN_PICTURE } from "../../phone/read/observation.ts"
import { failForMiss } from "../../phone/target/miss.ts"
import type { Target } from "../../phone/target/target.ts"
import { LIES } from "../../screen/motion.ts"
import { describeElement } from "../../screen/outline/node-view.ts"
import { describeNearest } from "../../screen/outline/outline.ts"
import { isOcr } from "../../screen/picture/text.ts"
import { drawnLines, hasPictureTexts, lineAround } from "../../screen/screen.ts"
import type { Work } from "../../steps/plan.ts"
import { BriefSelector, Direction, flag } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const ScrollFindResult = struct(() => ({
  verified: OneOf(true),
  swipes: Count,
  matches: Count,
  /** Why this one, where several matched. */
  chosen: maybe(Text),
  target: DescribedElement,
  evidence: maybe(OneOf("picture"))
}))

/** A target that is now on screen and uncovered. */
export type ScrollFindResult = typeof ScrollFindResult.Type

/** `there` is where the content that was searched lies, such as `below`. */
const whyEnded = (there: string): Readonly<Record<Stop, string>> => ({
  one_swipe: "without through_list one swipe is all that is made",
  end_of_list: `the list shows nothing more ${there}`,
  max_swipes: "max_swipes is used up",
  time_budget: "time ran out",
  no_list: `nothing on screen scrolls to show more ${there}`
})

/** The error for a search that ended without its target. */
const giveUp = Effect.fnUntraced(function* ({ selector }: Search, end: GaveUp) {
  const { miss, stop, direction } = end
  const stop_reason = stop === "one_swipe" || stop === "no_list" ? "visual_check_required" : stop
  if (!isOutOfReach(miss)) return yield* failForMiss(selector, miss, { stop_reason })
  const isAbsent = miss._tag === "Absent"
  const screen = isAbsent && miss.screen.systemAlert === undefined ? yield* withSystemAlert(miss.screen, true) : miss.screen
  const context = { stop_reason, recovery: adviceAfter(selector, end, screen) }
  const why = whyEnded(LIES[direction])[stop]
  if (!isAbsent)
    return yield* Effect.catchTag(failForMiss(selector, miss, context), "OffscreenTarget", (error) =>
      withDetails(error, {}, `The target is still off screen, and ${why}.`)
    )
  const nearest = describeNearest(screen, selector)
  const error = new SearchExhausted(`Nothing matched, and ${why}.${hasPictureTexts(screen) ? ` ${NOT_IN_PICTURE}` : ""}`, {
    ...context,
    ...(nearest.length > 0 && { nearest })
  })
  return yield* failShowing(error, screen)
})

const find = Effect.fnUntraced(function* (search: Search, throughList: boolean) {
  const end: Searched = yield* throughList ? searchList(search) : searchOnce(search)
  if (end._tag === "Found") return end.target
  return yield* end._tag === "Interrupted" ? failShowing(end.error, end.screen) : giveUp(search, end)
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
    const searching: Work<Target, TouchError | TargetError | SearchExhausted | ScrollError> = find(search, through_list)
    const { screen, node, matches, index, chosen } = yield* Effect.mapError(searching, (error) =>
      withDetails(error, { swipes, max_swipes: most })
    )
    const ref = lineAround(screen, node)?.ref
    yield* saveSightings(screen, drawnLines(screen))
    const target = { ...describeElement(screen, node, index, isOcr(node) ? undefined : true), ...(ref !== undefined && { ref }) }
    return { verified: true as const, swipes, matches: matches.length, ...(chosen && { chosen }), target, ...evidenceOf([node]) }
  })
})
