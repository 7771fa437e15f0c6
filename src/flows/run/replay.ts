import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import { withDetails } from "../../core/failure.ts"
import { loggedOr } from "../../core/log.ts"
import type { Observation } from "../../core/shapes.ts"
import { appQuit, appThatQuit } from "../../phone/read/crash.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { catchUp } from "../../steps/keep-up.ts"
import type { Finished, Plan, Work } from "../../steps/plan.ts"
import { type Outcome, runSequence } from "../../steps/sequence.ts"
import type { Flow } from "../file/load.ts"
import type { FlowStep } from "../file/steps.ts"
import { FlowResult } from "../results.ts"
import { perform, type Run, type StepProgress } from "./perform.ts"
import { describeStop, leavesReadable, screenAfter } from "./stop.ts"

export interface StepEnd {
  readonly status: "passed" | "skipped" | "stopped"
  readonly millis: number
  /** Whether the phone is in a state to be looked at. */
  readonly readable: boolean
  readonly output: object | undefined
}

/** Follows a replay, for progress lines and reports. It cannot fail one. */
export interface Watcher {
  readonly begins: (at: number, step: FlowStep) => Work<void>
  /** The target is in view, and the action is next. */
  readonly acts: (step: FlowStep) => Work<void>
  readonly ends: (at: number, step: FlowStep, end: StepEnd) => Work<void>
}

const UNWATCHED: Watcher = { begins: () => Effect.void, acts: () => Effect.void, ends: () => Effect.void }

/** No later step is there to notice that the last one made the app quit. */
const crashAtTheEnd = Effect.fnUntraced(function* (observation: Observation) {
  const screen = yield* ScreenReader.last
  const app = screen && (yield* loggedOr("ask whether the app is running", undefined)(appThatQuit(screen)))
  return app === undefined ? undefined : ({ _tag: "Failed", error: withDetails(appQuit(app), { observation }) } satisfies Outcome)
})

/** Runs a checked flow while the lock is held, and stops at the first thing that it did not expect. */
export const replay = Effect.fnUntraced(function* (flow: Flow, watcher: Watcher = UNWATCHED) {
  const run: Run = { beforeAction: watcher.acts, previous: undefined }
  const steps = flow.steps.slice(flow.from).map((step, nth) => {
    const [at, progress]: [number, StepProgress] = [flow.from + nth, {}]
    const watched = Effect.fnUntraced(function* (running: Work<Outcome>) {
      yield* watcher.begins(at, step)
      const [took, outcome] = yield* Effect.timed(running)
      const status = outcome._tag !== "Done" ? "stopped" : progress.skipped ? "skipped" : "passed"
      const output = outcome.finished?.output
      const readable = outcome._tag !== "Failed" || leavesReadable(outcome.error)
      yield* watcher.ends(at, step, { status, millis: Math.round(Duration.toMillis(took)), readable, output })
      return outcome
    })
    const plan: Plan = {
      tool: `pua_${step.kind}`,
      access: step.plan?.access ?? "reads",
      run: perform(step, nth === 0, run, progress)
    }
    return { at, step, progress, plan, watched, rules: { targetWaitSeconds: step.timeout, secret: step.secret } }
  })
  // A flow that begins by opening its app does not start from the screen that its caller last saw.
  if (flow.steps[flow.from]?.traits.opens) yield* catchUp
  const outcomes = yield* runSequence(steps)
  const last = steps[outcomes.length - 1]
  const after = outcomes.every(({ _tag }) => _tag === "Done") ? yield* screenAfter(undefined) : undefined
  const outcome = (after?.observation && (yield* crashAtTheEnd(after.observation))) ?? outcomes.at(-1)
  const stopped = last && outcome && outcome._tag !== "Done" ? yield* describeStop(outcome, last, flow.steps.length) : undefined
  const skipped = steps.flatMap(({ at, progress }) => (progress.skipped ? [at] : []))
  const outputs = outcomes.flatMap(({ finished }, nth) =>
    finished?.output ? [{ step: flow.from + nth, ...finished.output }] : []
  )
  const result: FlowResult = (yield* Redaction).mask({
    flow: flow.name,
    complete: stopped === undefined,
    completed_steps: outcomes.length - Number(stopped !== undefined),
    total_steps: flow.steps.length,
    ...(skipped.length > 0 && { skipped }),
    ...(outputs.length > 0 && { outputs }),
    ...(stopped ?? after)
  })
  const { error, observation } = result
  return { result, error, observation, picture: observation?.image } satisfies Finished
})
