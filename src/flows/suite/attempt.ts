// One try at one flow, written into its log as it goes.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import type { Work } from "../../steps/plan.ts"
import { IPhone } from "../../tools/iphone.ts"
import type { Flow } from "../file/load.ts"
import type { Exposure, Shot } from "../report/camera.ts"
import { makeGatherer, noteSecret, pictureOfStop } from "../report/evidence.ts"
import { keepRemains } from "../report/remains.ts"
import type { FlowResult } from "../results.ts"
import { asPlan } from "../run/actions.ts"
import { replay, type Watcher } from "../run/replay.ts"
import { leavesReadable } from "../run/stop.ts"
import { isWrongScreen } from "../run/verdict.ts"
import type { FlowLog, FlowVerdict, Progress, StepLog } from "./log.ts"
import { needsPassword } from "./remedies.ts"

export interface Setting {
  /** Take pictures and diffs of every step, for a report. */
  readonly evidence: boolean
  readonly progress: Progress
  readonly exposure: Exposure
  /** What a flow's scripts are told of the phone. */
  readonly globals: Readonly<Record<string, string>>
}

/** A loop can have thousands of turns, so only the last so many steps of a flow keep their pictures. */
const PICTURED_STEPS = 200

const NOT_RUN = { status: "not_run", millis: 0 } as const

export const plannedSteps = (flow: Flow, mask: (text: string) => string): Array<StepLog> =>
  flow.steps.map(({ line, summary }, step) => ({ step, line, summary: mask(summary), ...NOT_RUN }))

const verdictOf = ({ complete, stop_reason = "", error }: Partial<FlowResult>): FlowVerdict =>
  complete ? "passed" : isWrongScreen(error ?? { code: stop_reason }) ? "failure" : "error"

const follow = Effect.fnUntraced(function* (flow: Flow, log: FlowLog, { evidence, progress, exposure }: Setting) {
  const { mask } = yield* Redaction
  const gatherer = evidence ? makeGatherer(exposure) : undefined
  const planned = plannedSteps(flow, mask)
  const ran: Array<StepLog> = []
  const seen: { reached: number; shot?: Shot | undefined } = { reached: flow.from }
  log.steps = planned
  const watcher: Watcher = {
    begins: (at, { line, summary, within }) =>
      Effect.suspend(() => {
        const row: StepLog = { step: at, line, ...mask({ summary, within }), ...NOT_RUN }
        ran.push(row)
        // A hook borrows the number of the first or the last step.
        if (!within?.[0]?.startsWith("onFlow")) seen.reached = at + 1
        log.steps = [...planned.slice(0, flow.from), ...ran, ...planned.slice(seen.reached)]
        return Effect.zipRight(progress.stepBegins(row), gatherer?.begins ?? Effect.void)
      }),
    acts: (step) => gatherer?.acts(step) ?? noteSecret(exposure, step),
    ends: Effect.fnUntraced(function* (_, step, end) {
      const row = ran.at(-1)
      if (row === undefined) return
      Object.assign(row, { status: end.status, millis: end.millis }, mask({ output: end.output, note: end.note }))
      row.evidence = gatherer && (yield* gatherer.ends(step, end))
      delete ran.at(-PICTURED_STEPS - 1)?.evidence
      // Now, since a completion hook may change the screen.
      if (end.status === "stopped" && end.readable) seen.shot ??= row.evidence?.after ?? (yield* pictureOfStop(exposure))
      yield* progress.stepEnds(row)
    })
  }
  return { watcher, ran, seen }
})

export const INTERRUPTED = {
  stop_reason: "interrupted",
  next_step: "The run was interrupted. The step that was under way may have changed the phone."
}

const quitApp = (error: ToolError | undefined): string | undefined => (error?._tag === "AppQuit" ? error.app : undefined)

export const attempt = Effect.fnUntraced(function* (flow: Flow, log: FlowLog, setting: Setting) {
  const { watcher, ran, seen } = yield* follow(flow, log, setting)
  const startedAt = yield* Clock.currentTimeMillis
  const afterwards = Effect.fnUntraced(function* ({ complete, error, line }: FlowResult) {
    if (complete || ran.length === 0 || !leavesReadable(error) || needsPassword(error)) return
    // A crash that is noticed afterwards fails a step that has passed, and a closing hook may have run since.
    const last = ran.findLast((row) => row.line === line) ?? ran.at(-1)
    if (last !== undefined && !ran.some(({ status }) => status === "stopped")) last.status = "stopped"
    log.remains = yield* keepRemains({
      shot: seen.shot ?? (yield* pictureOfStop(setting.exposure)),
      app: quitApp(error) ?? flow.appId,
      hasQuit: quitApp(error) !== undefined,
      startedAt
    })
  })
  Object.assign(log, { verdict: "error", result: INTERRUPTED, remains: undefined, remedies: undefined })
  const playing = Effect.tap(replay(flow, watcher, setting), ({ result }): Work<void> => afterwards(result))
  const { mask } = yield* Redaction
  log.result = yield* (yield* IPhone).run(asPlan(playing), { budgetSeconds: Infinity }).pipe(
    Effect.map(({ result }) => result),
    Effect.catchAll((error) => Effect.succeed({ stop_reason: error.code, error: mask(error) })),
    Effect.ensuring(Effect.map(Clock.currentTimeMillis, (now) => (log.millis = now - startedAt)))
  )
  log.verdict = verdictOf(log.result)
})
