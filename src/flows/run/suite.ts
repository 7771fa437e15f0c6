import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { parse } from "node:path"
import { Redaction } from "../../core/call.ts"
import { InvalidFlow, type ToolError } from "../../core/errors.ts"
import { IPhone } from "../../tools/iphone.ts"
import { type Flow, loadFlow, type LoadOptions } from "../file/load.ts"
import { locateFlow } from "../file/saved.ts"
import type { Exposure } from "../report/camera.ts"
import { type Evidence, makeGatherer } from "../report/evidence.ts"
import { FlowResult } from "../results.ts"
import { asPlan } from "./actions.ts"
import { replay, type StepEnd, type Watcher } from "./replay.ts"
import { maskFor } from "./secrets.ts"
import { isWrongScreen } from "./verdict.ts"

/** `failure` is a wrong screen. `error` is a bad flow, or a phone that could not be used. */
export type FlowVerdict = "passed" | "failure" | "error" | "not_run"

export interface StepLog {
  readonly step: number
  readonly line: number
  readonly summary: string
  status: StepEnd["status"] | "not_run"
  millis: number
  output?: object | undefined
  evidence?: Evidence | undefined
}

/** One flow of a run, as far as it has got. It is filled in as it goes, so that a run that is cut short can still be reported. */
export interface FlowLog {
  readonly name: string
  readonly path: string
  readonly description?: string | undefined
  readonly steps: ReadonlyArray<StepLog>
  verdict: FlowVerdict
  millis: number
  result?: Partial<FlowResult>
}

export interface SuiteLog {
  readonly startedAt: number
  flows: ReadonlyArray<FlowLog>
}

/** Live progress. Everything that it is given has been masked. */
export interface Progress {
  readonly flowBegins: (flow: FlowLog) => Effect.Effect<void>
  readonly stepBegins: (step: StepLog) => Effect.Effect<void>
  readonly stepEnds: (step: StepLog) => Effect.Effect<void>
  readonly flowEnds: (flow: FlowLog) => Effect.Effect<void>
}

export interface SuiteOptions extends LoadOptions {
  /** Take pictures and diffs for a report. */
  readonly evidence: boolean
  readonly progress: Progress
}

const NOT_RUN = { status: "not_run", millis: 0 } as const

/** The log of a flow that never got to its first step. */
export const unstarted = (path: string, error?: ToolError): FlowLog => ({
  name: parse(path).name,
  path,
  steps: [],
  verdict: error === undefined ? "not_run" : "error",
  millis: 0,
  ...(error && { result: { stop_reason: error.code, error } })
})

const verdictOf = ({ complete, stop_reason = "", error }: Partial<FlowResult>): FlowVerdict =>
  complete ? "passed" : isWrongScreen(error ?? { code: stop_reason }) ? "failure" : "error"

const runOne = Effect.fnUntraced(function* (flow: Flow, log: FlowLog, exposure: Exposure, { evidence, progress }: SuiteOptions) {
  const { mask } = yield* Redaction
  const gatherer = evidence ? makeGatherer(exposure) : undefined
  const withLog = <R>(at: number, use: (step: StepLog) => Effect.Effect<void, never, R>): Effect.Effect<void, never, R> =>
    Effect.forEach(log.steps.slice(at, at + 1), use, { discard: true })
  const watcher: Watcher = {
    begins: (at) => Effect.zipRight(withLog(at, progress.stepBegins), gatherer?.begins ?? Effect.void),
    acts: (step) => gatherer?.acts(step) ?? Effect.void,
    ends: (at, step, end) =>
      withLog(at, (entry) =>
        Effect.gen(function* () {
          Object.assign(entry, { status: end.status, millis: end.millis, output: mask(end.output) })
          entry.evidence = gatherer && (yield* gatherer.ends(step, end))
          yield* progress.stepEnds(entry)
        })
      )
  }
  yield* progress.flowBegins(log)
  const startedAt = yield* Clock.currentTimeMillis
  const message = "The run was interrupted. The step that was under way may have changed the phone."
  log.result = { stop_reason: "interrupted", next_step: message }
  log.verdict = "error"
  log.result = yield* (yield* IPhone).run(asPlan(replay(flow, watcher)), { budgetSeconds: Infinity }).pipe(
    Effect.map(({ result }) => result),
    Effect.catchAll((error) => Effect.succeed({ stop_reason: error.code, error: mask(error) })),
    Effect.ensuring(Effect.map(Clock.currentTimeMillis, (now) => (log.millis = now - startedAt)))
  )
  log.verdict = verdictOf(log.result)
  yield* progress.flowEnds(log)
})

/** A parameter that no flow has is probably misspelt, and the default would be used without warning. */
const strayParameter = (flows: ReadonlyArray<Flow>, { params = {} }: SuiteOptions): InvalidFlow | undefined => {
  const stray = Object.keys(params).find((name) => !flows.some((flow) => Object.hasOwn(flow.params, name)))
  return stray === undefined ? undefined : new InvalidFlow(`None of the flows has a parameter called ${JSON.stringify(stray)}.`)
}

/** Checks every flow, and then runs them in turn. A wrong screen ends its flow; a phone that cannot be used ends the run. */
export const runSuite = Effect.fnUntraced(function* (given: ReadonlyArray<string>, suite: SuiteLog, options: SuiteOptions) {
  const { env, stateDir } = (yield* IPhone).config
  const loaded = yield* Effect.forEach(given, (word) =>
    locateFlow(stateDir, word).pipe(
      Effect.flatMap((path) => loadFlow(path, { ...options, env, sharedParams: given.length > 1 })),
      Effect.either
    )
  )
  const flows = loaded.flatMap((each) => (Either.isRight(each) ? [each.right] : []))
  const stray = flows.length === given.length ? strayParameter(flows, options) : undefined
  if (flows.length < given.length || stray !== undefined) {
    const faults = loaded.map((each, at) => (Either.isLeft(each) ? each.left : at === 0 ? stray : undefined))
    suite.flows = given.map((word, at) => unstarted(word, faults[at]))
    return yield* Effect.forEach(suite.flows, options.progress.flowEnds, { discard: true })
  }
  const secrets = flows.flatMap((flow) => [...flow.secrets.values()].flatMap((value) => value ?? []))
  const mask = maskFor(secrets)
  const exposure: Exposure = { hasSecrets: secrets.length > 0, typedHidden: false, typedOpenly: false }
  const runs = flows.map((flow) => {
    const steps = flow.steps.map(({ line, summary }, step): StepLog => ({ step, line, summary: mask(summary), ...NOT_RUN }))
    return { flow, log: { ...unstarted(flow.path), description: mask(flow.description), steps } }
  })
  suite.flows = runs.map(({ log }) => log)
  for (const { flow, log } of runs) {
    yield* Effect.provideService(runOne(flow, log, exposure, options), Redaction, { mask, savesPictures: false })
    if (log.verdict === "error") return
  }
})

export const countOf = ({ flows }: SuiteLog, verdict: FlowVerdict): number =>
  flows.filter((flow) => flow.verdict === verdict).length

export const exitCodeOf = (suite: SuiteLog): 0 | 1 | 2 => {
  if (countOf(suite, "error") + countOf(suite, "not_run") > 0) return 2
  return countOf(suite, "failure") > 0 ? 1 : 0
}
