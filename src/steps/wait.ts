// The waiting loop that is shared by targets to touch, an action's `expect` and the steps of a flow.
import * as Effect from "effect/Effect"
import { hasTimeFor, Step } from "../core/call.ts"
import { PostconditionFailed } from "../core/errors.ts"
import { poll } from "../core/pace.ts"
import { Count, maybe, OneOf, struct } from "../core/shapes.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { appQuit } from "../phone/read/crash.ts"
import { displaySize } from "../phone/read/display.ts"
import { evidenceOf, failShowing, NOT_IN_PICTURE, UNREADABLE } from "../phone/read/observation.ts"
import { SETTLE_MILLIS } from "../phone/read/quiet.ts"
import { ScreenReader, type SettledScreen } from "../phone/read/reader.ts"
import { noteMeaning } from "../phone/target/meaning.ts"
import { failForMiss, type Miss } from "../phone/target/miss.ts"
import { type Seeking, seekOn, type Target } from "../phone/target/target.ts"
import { BANNER } from "../phone/target/way-on.ts"
import { matchNodes, type Selector } from "../screen/match/match.ts"
import { describeNearest } from "../screen/outline/outline.ts"
import { isOcr } from "../screen/picture/text.ts"
import { isUnreadable, type Screen, showsNothing } from "../screen/screen.ts"
import { type Condition, type Criterion, judge, type Verdict } from "./condition.ts"
import type { Work } from "./plan.ts"

export interface WaitOptions<E = never> {
  readonly seconds: number
  /** Stands in for the first read. */
  readonly first?: SettledScreen | undefined
  /** Called on each miss. It may scroll to the target, and says whether it did. */
  readonly scrollsTo?: ((miss: Miss) => Work<boolean, E>) | undefined
  /** Keep waiting after the call's time budget has ended. */
  readonly pastBudget?: boolean
}

/** A banner goes by itself after about five seconds. */
const BANNER_MILLIS = 8000

/** How long a target that cannot be touched is worth waiting for. */
const millisToTouch = (verdict: Verdict, settled: boolean, looks: number, millis: number): number => {
  // One look is too few where the page may not have finished loading.
  if (looks === 1 && (!settled || verdict._tag === "Changed")) return Infinity
  if (verdict._tag === "Changed") return Math.max(millis, SETTLE_MILLIS)
  if (verdict._tag !== "Covered") return verdict._tag === "Absent" || verdict._tag === "Disabled" ? millis : 0
  return verdict.coveredBy === undefined ? millis : verdict.coveredBy === BANNER ? BANNER_MILLIS : 0
}

/** Reads the screen until a condition holds or time runs out, and gives the last verdict. */
export const waitFor = Effect.fnUntraced(function* <E = never>(condition: Condition, options: WaitOptions<E>) {
  const { seconds, first, scrollsTo, pastBudget } = options
  const [millis, toTouch] = [seconds * 1000, condition.want === "touchable"]
  const known = condition.want === "gone" && condition.selector.predicate === undefined ? yield* ScreenReader.last : undefined
  let matchedIn = known && condition.selector && matchNodes(known, condition.selector).length > 0 ? known.app : undefined
  const ocr = (condition.selector !== undefined && isOcr(condition.selector)) || undefined
  const lookOnce = Effect.fnUntraced(function* (isFirst: boolean) {
    const given = isFirst && (!ocr || first?.screen.picture !== undefined) ? first : undefined
    const { screen, settled } = given ?? (yield* ScreenReader.settled({ confirms: toTouch && isFirst, ocr }))
    const verdict: Verdict = yield* judge(condition, screen, { isRetry: !isFirst, matchedIn })
    if (verdict._tag === "Differs") matchedIn = screen.app
    const why = verdict._tag === "Met" ? "" : (verdict.coveredBy ?? "")
    yield* Effect.logDebug(`Wanted ${condition.want}: ${verdict._tag} (${verdict.matches.length} matching) ${why}`.trim())
    return { verdict, settled, spent: false }
  })
  const look = Effect.fnUntraced(function* (nth: number) {
    let seen = yield* lookOnce(nth === 1)
    while (seen.verdict._tag !== "Met" && !seen.spent && scrollsTo !== undefined && (yield* scrollsTo(seen.verdict)))
      seen = { ...(yield* lookOnce(false)), spent: !(yield* hasTimeFor(0)) }
    return seen
  })
  const { last, polls, outOfTime } = yield* poll(look, {
    until: ({ verdict, spent }) => verdict._tag === "Met" || verdict.quit !== undefined || spent,
    forMillis: ({ verdict, settled }, looks) => (toTouch ? millisToTouch(verdict, settled, looks, millis) : millis),
    pastBudget
  })
  const { verdict, settled, spent } = last
  return { verdict, settled, polls, outOfTime: verdict._tag !== "Met" && (outOfTime || spent) }
})

/** Looks until a target holds still. A step of a batch or flow also gives it time to arrive, or to be uncovered. */
export const seek = Effect.fnUntraced(function* (selector: Selector, sought: Seeking = {}) {
  const { targetWaitSeconds, inSequence } = yield* Step
  const seeking: Seeking = { partly: true, enabled: inSequence === true, ...sought }
  // Cached first, so that this slow request cannot come between confirming the target and touching it.
  yield* displaySize
  const remembered = selector.predicate === undefined ? yield* ScreenReader.remembered() : undefined
  const shortcut = remembered && (yield* seekOn(remembered, selector, seeking, { reused: true }))
  if (shortcut?._tag === "Met") return shortcut
  const { verdict } = yield* waitFor({ want: "touchable", selector, seeking }, { seconds: targetWaitSeconds })
  return verdict as Target | Miss
})

/** The one thing that a selector means, ready to be touched. It fails with the reason why there is none. */
export const locate = Effect.fnUntraced(function* (selector: Selector, seeking?: Seeking) {
  const found = yield* seek(selector, seeking)
  return found._tag === "Met" ? found : yield* failForMiss(selector, found)
})

export const Postcondition = struct(() => ({
  verified: OneOf(true),
  matches: Count,
  polls: Count,
  criterion: OneOf("in_tree", "on_screen", "gone"),
  /** It was recognised in a screenshot. */
  evidence: maybe(OneOf("picture"))
}))

/** A selector that was seen to hold, and how many reads that took. */
export type Postcondition = typeof Postcondition.Type

const pastPicture = (screen: Screen, criterion: Criterion): string => {
  if (criterion !== "gone") return ""
  return isUnreadable(screen) ? "Wait for what comes next instead." : "Wait for what comes next, or observe without ocr first."
}

/** Waits for a selector to meet a criterion, and fails if it does not. */
export const expectThat = Effect.fnUntraced(function* (selector: Selector, criterion: Criterion, options: WaitOptions) {
  const { verdict, settled, polls } = yield* waitFor({ want: criterion, selector }, options)
  if (verdict._tag === "Met") {
    const { screen, matches } = verdict
    // An index counts matches that are not seen too, so it says nothing about these.
    const [node] = selector.index === undefined ? matches : []
    if (node !== undefined) yield* noteMeaning({ selector, screen, node })
    const postcondition: Postcondition = { verified: true, matches: matches.length, polls, criterion, ...evidenceOf(matches) }
    return { screen, settled, postcondition }
  }
  if (verdict.quit !== undefined) return yield* failShowing(appQuit(verdict.quit), verdict.screen)
  const screen = yield* withSystemAlert(verdict.screen, true)
  const nearest = criterion === "gone" ? [] : describeNearest(screen, selector)
  const appears = verdict.matches.length === 0 ? "did not appear" : "is in the tree, but did not come to the front or into sight"
  const late =
    verdict.reason ?? (criterion === "gone" ? "The target was not seen to go in time." : `What was expected ${appears} in time.`)
  const doubt =
    verdict._tag === "Unproven" && screen.picture !== undefined
      ? ` ${NOT_IN_PICTURE} ${pastPicture(screen, criterion)}`.trimEnd()
      : ""
  const details = { polls, ...(nearest.length > 0 && { nearest }) }
  return yield* failShowing(new PostconditionFailed(showsNothing(screen) ? UNREADABLE : late + doubt, details), screen)
})
