import * as Effect from "effect/Effect"
import { writesSoFar } from "../../core/call.ts"
import { NoSuchElement, PostconditionFailed, ScreenUnreadable, ScrollContextChanged } from "../../core/errors.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { appQuit } from "../../phone/read/crash.ts"
import { requireUnlocked } from "../../phone/read/lock-screen.ts"
import { NOT_IN_PICTURE, UNREADABLE } from "../../phone/read/observation.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { failForMiss, type Miss } from "../../phone/target/miss.ts"
import { hasPictureTexts, isUnreadable, type Screen } from "../../screen/screen.ts"
import { EXPECT_SECONDS } from "../../steps/act.ts"
import type { Condition } from "../../steps/condition.ts"
import type { Finished, Work } from "../../steps/plan.ts"
import { makeScroller, type Scrolling } from "../../steps/scrolling.ts"
import { type WaitOptions, waitFor } from "../../steps/wait.ts"
import type { FlowStep } from "../file/nodes.ts"
import { nearestTo, type NearLine } from "./nearest.ts"

/** What is known of a step, however it ends. */
export interface StepProgress {
  /** The call's write count when the step's own action began, after any scrolling to its target. */
  writesBefore?: number
  /** The lines most like a target that was not found, from all of the list that was seen. */
  nearest?: ReadonlyArray<string>
  skipped?: true
}

/** What carries over from step to step. */
export interface Run {
  /** Runs once the target is in view, and the action is next. */
  readonly beforeAction: (step: FlowStep) => Work<void>
  /** The screen on which the last step touched its target. */
  previous: Screen | undefined
}

/** Fails with the error for a condition that did not hold. */
export const unmet = Effect.fnUntraced(function* (condition: Condition, { _tag, screen, shown, quit, reason }: Miss) {
  if (quit !== undefined) return yield* appQuit(quit)
  if (reason !== undefined) return yield* new PostconditionFailed(reason)
  if (condition.want === "alert") return yield* new NoSuchElement("No alert with that button is showing.")
  if (condition.want === "in_reach") return yield* failForMiss(condition.selector, { _tag: "Absent", screen, matches: [] })
  if (_tag === "Unproven" && hasPictureTexts(screen))
    return yield* new PostconditionFailed(
      `${condition.want === "gone" ? "It was not seen to go." : "What was expected was not seen."} ${NOT_IN_PICTURE}`
    )
  if (_tag === "Unproven")
    return yield* new ScreenUnreadable(
      isUnreadable(screen) ? UNREADABLE : "The app's screen could not be read whole, so it proves nothing."
    )
  if (_tag === "Ambiguous") return yield* new PostconditionFailed("Several things match, so there is no one value.")
  if (condition.want === "gone" || condition.want === "off_screen")
    return yield* new PostconditionFailed("What should have gone is still there.")
  if (condition.want === "count")
    return yield* new PostconditionFailed(`The count on screen is ${shown}, not ${condition.count}.`, { value: shown })
  if (condition.want === "value" && _tag === "Differs")
    return yield* new PostconditionFailed(`The value is "${shown}", not "${condition.value}".`, { value: shown })
  const alert = (yield* withSystemAlert(screen, true)).systemAlert === undefined ? "" : " A system alert is showing."
  const message = _tag === "Absent" ? "What was expected did not appear." : "What was expected is covered or out of sight."
  return yield* new PostconditionFailed(message + alert)
})

/** A host would give up on a call that waited much longer than this past its budget. */
export const mayOutlastBudget = (seconds: number): boolean => seconds <= 20

/** Waits for what a step needs, makes its call, and waits for what it expects. */
export const perform = Effect.fnUntraced(function* (step: FlowStep, isFirst: boolean, run: Run, progress: StepProgress) {
  const { traits, plan, optional, timeout, scrolls } = step
  const reach = Effect.fnUntraced(function* (condition: Condition, searches: Scrolling["searches"], options: WaitOptions) {
    let candidates: ReadonlyArray<NearLine> = []
    const onPage = (screen: Screen): void => void (candidates = nearestTo(condition, screen, candidates))
    const scrollsTo =
      condition.selector === undefined || scrolls === "never"
        ? undefined
        : yield* makeScroller(condition.selector, options.seconds, { searches, previous: run.previous, onPage })
    const waited = yield* waitFor(condition, { ...options, scrollsTo })
    const fail = (miss: Miss) => {
      progress.nearest = nearestTo(condition, miss.screen, candidates).map(({ described }) => described)
      return unmet(condition, miss)
    }
    return { ...waited, fail }
  })
  const nothing: Finished = { result: {} }
  // Without this check, a locked phone would be reported as a failed assertion.
  if (plan === undefined) yield* requireUnlocked(true)
  if (traits.awaits !== undefined) {
    const { want } = traits.awaits
    const searches = traits.searches ? "at_once" : optional || scrolls === "to_match" ? "never" : "once_still"
    // The first step may wait past the budget, or a long wait would stop every call at the same place.
    const { verdict, outOfTime, fail } = yield* reach(traits.awaits, searches, {
      seconds: timeout,
      pastBudget: isFirst && mayOutlastBudget(timeout)
    })
    if (outOfTime) return { ...nothing, stop: { reason: "time_budget" } } satisfies Finished
    if (optional && verdict._tag === "Absent") {
      progress.skipped = true
      return nothing
    }
    // If the target is covered or out of sight, or nothing has the focus, the tool runs anyway: its error is more exact.
    const forTool = want === "focus" || (want === "in_reach" && (verdict._tag === "OutOfSight" || verdict._tag === "Covered"))
    if (verdict._tag !== "Met" && !forTool) return yield* fail(verdict)
  }
  if (plan === undefined) return nothing
  yield* run.beforeAction(step)
  const before = yield* ScreenReader.last
  progress.writesBefore = yield* writesSoFar
  const { stop, ...finished } = yield* plan.run
  const touched = (yield* writesSoFar) > progress.writesBefore && traits.awaits?.want === "in_reach" && !traits.onlyScrolls
  run.previous = touched ? before : undefined
  if (stop?.reason === "scroll_context_changed")
    return yield* new ScrollContextChanged("The screen stopped being the list that was collected.", {
      collected: { ...finished.output }
    })
  if (step.expect !== undefined && stop?.reason !== "input_continues") {
    const options = { seconds: Math.max(timeout, EXPECT_SECONDS), pastBudget: mayOutlastBudget(timeout) }
    const { verdict, fail } = yield* reach({ want: "on_screen", selector: step.expect }, "once_still", options)
    if (verdict._tag !== "Met") return yield* fail(verdict)
  }
  return { ...finished, stop: stop?.provableLater ? undefined : stop } satisfies Finished
})
