import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import { NoSuchElement, ScrollContextChanged, type ToolError } from "../core/errors.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { Memory, type PhoneContext } from "../phone/conversation.ts"
import { failForMiss } from "../phone/target/miss.ts"
import { EXPECT_SECONDS } from "../steps/act.ts"
import type { Screen } from "../screen/screen.ts"
import { reach, type Reached, unmet } from "./reach.ts"
import type { FlowStep, Goal } from "./file/steps.ts"

/** What is known of the running step, however it ends. */
export interface StepProgress {
  /** The call's writes when the step's own action began. Scrolling to its target comes before that. */
  writesBefore?: number
  nearest?: ReadonlyArray<string>
}

/** What carries over from step to step. */
export interface Run {
  /** Runs once the target is in view, and the action is next. */
  readonly beforeAction: (step: FlowStep) => Effect.Effect<void, never, PhoneContext>
  previous: Screen | undefined
}

export type Outcome = { readonly ended: "skipped" | "out_of_time" } | { readonly ended: "done"; readonly result: object }

const missed = (goal: Goal, reached: Reached): Effect.Effect<never, ToolError, PhoneContext> => {
  if (goal.want === "alert") return Effect.fail(new NoSuchElement("No alert with that button is showing."))
  return goal.want === "touch"
    ? failForMiss(goal.selector, { miss: "none", screen: reached.screen, matches: [] })
    : unmet(goal, reached)
}

export const perform = (
  step: FlowStep,
  isFirst: boolean,
  run: Run,
  progress: StepProgress
): Effect.Effect<Outcome, ToolError, PhoneContext> =>
  Effect.gen(function* () {
    const { goal, plan, optional, timeout: seconds } = step
    const miss = (wanted: Goal, reached: Reached): Effect.Effect<never, ToolError, PhoneContext> => {
      progress.nearest = reached.nearest
      return missed(wanted, reached)
    }
    // On a locked phone an assertion would fail, where the truth is that the phone cannot be used.
    if (plan === undefined) yield* requireUnlocked(true)
    if (goal !== undefined) {
      // The first step may wait past the budget, or a long wait would stop every call at the same place.
      const reached = yield* reach(goal, { seconds, optional, previous: run.previous, withinBudget: !isFirst })
      if (reached.outOfTime) return { ended: "out_of_time" }
      if (optional && reached.standing === "absent") return { ended: "skipped" }
      // A tool says best why it cannot touch something that is there.
      const forTool = goal.want === "focus" || (goal.want === "touch" && ["away", "blocked"].includes(reached.standing))
      if (reached.standing !== "there" && !forTool) return yield* miss(goal, reached)
    }
    if (plan === undefined) return { ended: "done", result: {} }
    yield* run.beforeAction(step)
    const call = yield* Call
    const before = (yield* Memory).last?.screen
    progress.writesBefore = call.writes
    const result = yield* plan.run
    run.previous =
      call.writes > progress.writesBefore && goal?.want === "touch" && step.kind !== "scroll_find" ? before : undefined
    if ("stop_reason" in result && result.stop_reason === "scroll_context_changed")
      return yield* new ScrollContextChanged("The screen stopped being the list that was collected.", {
        collected: outputOf(step, result)
      })
    if (step.expect !== undefined && !("input_complete" in result)) {
      const expected: Goal = { want: "see", selector: step.expect }
      const reached = yield* reach(expected, {
        seconds: Math.max(seconds, EXPECT_SECONDS),
        previous: run.previous,
        withinBudget: false
      })
      if (reached.standing !== "there") return yield* miss(expected, reached)
    }
    return { ended: "done", result }
  })

const OUTPUT_FIELDS = ["path", "rows", "row_count", "complete", "limitations", "text", "alert"]

export const outputOf = (step: FlowStep, result: object): object | undefined => {
  const fields = Object.entries(result).filter(([field]) => OUTPUT_FIELDS.includes(field))
  return fields.length === 0 || step.goal !== undefined ? undefined : Object.fromEntries(fields)
}
