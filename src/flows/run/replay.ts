import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Discretion, hasTimeFor, Step } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { runStep } from "../../steps/step.ts"
import type { Flow } from "../file/load.ts"
import type { FlowStep } from "../file/steps.ts"
import { outputOf, type Outcome, perform, type StepProgress, type Run } from "../perform.ts"
import { describeStop, leavesReadable, screenAfter, stopFor, type Stopped } from "./stop.ts"

/** How a replay ended. A step that fails is part of it, so that the steps before are not lost. */
export interface FlowResult extends Stopped {
  readonly flow: string
  readonly complete: boolean
  /** How many steps this run has finished or skipped. */
  readonly completed_steps: number
  readonly total_steps: number
  /** The optional steps whose target did not appear. */
  readonly skipped?: ReadonlyArray<number>
  /** What the steps that read something gave: a list, an alert or the clipboard. */
  readonly outputs?: ReadonlyArray<{ readonly step: number; readonly [field: string]: unknown }>
}

export interface StepEnd {
  readonly status: "passed" | "skipped" | "stopped"
  readonly millis: number
  /** Whether the phone is in a state to be looked at. */
  readonly readable: boolean
  readonly output: object | undefined
}

/** Follows a replay, for progress lines and reports. It cannot fail one. */
export interface Watcher {
  readonly begins: (at: number, step: FlowStep) => Effect.Effect<void, never, PhoneContext>
  /** The target is in view, and the action is next. */
  readonly acts: (step: FlowStep) => Effect.Effect<void, never, PhoneContext>
  readonly ends: (at: number, step: FlowStep, end: StepEnd) => Effect.Effect<void, never, PhoneContext>
}

const UNWATCHED: Watcher = { begins: () => Effect.void, acts: () => Effect.void, ends: () => Effect.void }

/** Runs a checked flow while the lock is held, and stops at the first thing that it did not expect. */
export const replay = (flow: Flow, watcher: Watcher = UNWATCHED): Effect.Effect<FlowResult, never, PhoneContext> =>
  Effect.gen(function* () {
    const { mask } = yield* Discretion
    const run: Run = { beforeAction: watcher.acts, previous: undefined }
    const skipped: Array<number> = []
    const outputs: Array<{ readonly step: number }> = []
    const summary = (upTo: number): FlowResult => ({
      flow: flow.name,
      complete: upTo === flow.steps.length,
      completed_steps: upTo - flow.from,
      total_steps: flow.steps.length,
      ...(skipped.length > 0 && { skipped }),
      ...(outputs.length > 0 && { outputs })
    })
    for (const [at, step] of [...flow.steps.entries()].slice(flow.from)) {
      const progress: StepProgress = {}
      const isFirst = at === flow.from
      yield* watcher.begins(at, step)
      const { access = "reads", tool = `pua_${step.kind}` } = step.plan ?? {}
      const whole = { tool, access, appOnly: false, input: {}, run: perform(step, isFirst, run, progress) }
      const startedAt = yield* Clock.currentTimeMillis
      const outcome: Either.Either<Outcome, ToolError> =
        isFirst || (yield* hasTimeFor(0))
          ? yield* runStep(whole, true).pipe(
              Effect.provideService(Step, { targetWaitSeconds: step.timeout, secret: step.secret }),
              Effect.either
            )
          : Either.right({ ended: "out_of_time" })
      const done = Either.getOrUndefined(outcome)
      const output = done?.ended === "done" ? outputOf(step, done.result) : undefined
      const stop = stopFor(outcome, step)
      if (output !== undefined) outputs.push({ step: at, ...output })
      if (done?.ended === "skipped") skipped.push(at)
      const millis = (yield* Clock.currentTimeMillis) - startedAt
      const status = stop !== undefined ? "stopped" : done?.ended === "skipped" ? "skipped" : "passed"
      yield* watcher.ends(at, step, { status, millis, readable: leavesReadable(stop?.error), output })
      if (stop !== undefined) return mask({ ...summary(at), ...(yield* describeStop(stop, flow, at, step, progress)) })
    }
    return mask({ ...summary(flow.steps.length), ...(yield* screenAfter(undefined)) })
  })
