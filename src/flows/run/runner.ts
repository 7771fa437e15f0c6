// Runs the single steps of one replay, and keeps what they leave behind.
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import { phoneTime } from "../../core/pace.ts"
import type { Plan, Work } from "../../steps/plan.ts"
import { runInSequence } from "../../steps/sequence.ts"
import type { Flow } from "../file/load.ts"
import { type FlowStep, type Omitted, stepAt, type Waiting } from "../file/nodes.ts"
import { failingIfSlow } from "../maestro/patterns.ts"
import type { FlowResult } from "../results.ts"
import { perform, type Run, type StepProgress } from "./perform.ts"
import { type Ending, leavesReadable, type Stopping, wasSent } from "./stop.ts"
import { isWrongScreen } from "./verdict.ts"
import type { Watcher } from "./watcher.ts"

/** Where a replay is. */
export interface Course extends Pick<Stopping, "at" | "isLast"> {
  readonly within: ReadonlyArray<string>
  /** The innermost block around it that would go on after a wrong screen. */
  readonly caughtBy?: "retry" | "optional" | undefined
}

/** A step that was not done. */
export interface Halt extends Stopping {
  readonly ending: Ending
  /** Set if it had to be described at once, before a hook changed the screen. */
  readonly described?: Partial<FlowResult>
}

/**
 * Whether a `retry` or an optional command may go on after a step. Neither does after a write whose outcome is unknown, a
 * held touch, a password that is the owner's, or an app that has quit.
 */
export const mayGoOn = (ending: Ending): boolean => {
  if (ending._tag !== "Failed") return false
  const { error } = ending
  if (error._tag === "AppQuit" || (error._tag === "NotEditable" && error.secure_field === true)) return false
  return isWrongScreen(error) || error._tag === "Unsupported"
}

export interface Runner {
  readonly step: (step: FlowStep, course: Course) => Work<Halt | undefined>
  readonly omit: (omitted: Omitted, course: Course) => Work<undefined>
  /** The seconds that are left of a timeout. */
  readonly secondsFor: (waiting: Waiting) => Work<number>
  /** The halt for an error that no step has noticed, put down to the last one. */
  readonly afterLast: (error: ToolError) => Halt | undefined
  /** Whether a step may have made the app quit since this was last asked, with no check after it that would have noticed. */
  readonly takeUnchecked: () => boolean
  readonly hasBegun: () => boolean
  readonly gathered: () => Pick<FlowResult, "skipped" | "warnings" | "outputs">
}

/** A loop can give one on each of its turns. */
const MAX_OUTPUTS = 200

export const makeRunner = Effect.fnUntraced(function* (flow: Flow, watcher: Watcher) {
  const run: Run = { beforeAction: watcher.acts, previous: undefined }
  const { mask } = yield* Redaction
  const [skipped, warnings] = [new Set<number>(), new Set(flow.warnings)]
  const outputs: Array<{ readonly step: number }> = []
  let last: Stopping | undefined
  let unchecked = false
  let acted = { at: -1, time: yield* phoneTime }
  const secondsFor: Runner["secondsFor"] = ({ timeout, sinceAction }) =>
    Effect.map(phoneTime, (now) => (sinceAction ? Math.max(0, timeout - (now - acted.time) / 1000) : timeout))

  const step = Effect.fnUntraced(function* (given: FlowStep, { at, isLast, within, caughtBy }: Course) {
    const [isFirst, progress]: [boolean, StepProgress] = [last === undefined, {}]
    const timed: FlowStep = { ...given, within, timeout: yield* secondsFor(given) }
    const plan: Plan = {
      tool: `pua_${timed.kind}`,
      access: timed.plan?.access ?? "reads",
      run: failingIfSlow(perform(timed, isFirst, run, progress))
    }
    const rules = { targetWaitSeconds: timed.timeout, secret: timed.secret }
    last = { at, step: timed, progress, isLast, isBegun: acted.at === at }
    yield* watcher.begins(at, timed)
    const position = { number: at - flow.from + 1, of: flow.stepCount - flow.from, isFirst }
    const [took, outcome] = yield* Effect.timed(runInSequence({ plan, rules }, position))
    const error = outcome._tag === "Failed" ? outcome.error : undefined
    const sent = yield* wasSent(progress, error)
    const note = outcome._tag !== "Done" && caughtBy !== undefined && mayGoOn(outcome) ? mask(error?.message) : undefined
    const output = outcome.finished?.output
    if (progress.skipped && within.length === 0) skipped.add(at)
    if (output !== undefined && outputs.length < MAX_OUTPUTS) outputs.push({ step: at, ...output })
    if (note !== undefined)
      warnings.add(
        `${timed.file ?? flow.path}:${timed.line}: ${timed.summary} failed, and ${caughtBy === "retry" ? "was tried again" : "is optional"}. ${note}`
      )
    const status = note !== undefined ? "warned" : outcome._tag !== "Done" ? "stopped" : progress.skipped ? "skipped" : "passed"
    yield* watcher.ends(at, timed, {
      status,
      note,
      millis: Math.round(Duration.toMillis(took)),
      readable: leavesReadable(error),
      output
    })
    if (sent) acted = { at, time: yield* phoneTime }
    if (error?._tag === "AppQuit") unchecked = false
    else if (sent) unchecked = !timed.traits.opens || timed.kind === "launch_app"
    else if (timed.traits.awaits !== undefined) unchecked = false
    return outcome._tag === "Done" ? undefined : { ...last, ending: outcome }
  })

  const omit = Effect.fnUntraced(function* (omitted: Omitted, { at, within }: Course) {
    const [{ status, note }, shown] = [omitted, stepAt(omitted, "omitted", { within })]
    if (within.length === 0) skipped.add(at)
    yield* watcher.begins(at, shown)
    yield* watcher.ends(at, shown, { status, note, millis: 0, readable: true, output: undefined })
    return undefined
  })

  const runner: Runner = {
    step,
    omit,
    secondsFor,
    afterLast: (error) => last && { ...last, ending: { _tag: "Failed", error } },
    takeUnchecked: () => {
      const was = unchecked
      unchecked = false
      return was
    },
    hasBegun: () => last !== undefined,
    gathered: () => ({
      ...(skipped.size > 0 && { skipped: [...skipped] }),
      ...(warnings.size > 0 && { warnings: [...warnings].slice(0, MAX_OUTPUTS) }),
      ...(outputs.length > 0 && { outputs })
    })
  }
  return runner
})
