// The record of a run. It is filled in as the run goes, so that one that is cut short can still be reported.
import * as Effect from "effect/Effect"
import { parse } from "node:path"
import type { ToolError } from "../../core/errors.ts"
import type { Evidence } from "../report/evidence.ts"
import type { Remains } from "../report/remains.ts"
import type { FlowResult } from "../results.ts"
import type { StepEnd } from "../run/replay.ts"

/** `flaky` passed only on a retry. `failure` is a wrong screen. `error` is a bad or held flow, or a phone that could not be used. */
export type FlowVerdict = "passed" | "flaky" | "failure" | "error" | "not_run"

export interface StepLog {
  /** The number of the flow's own step, which the steps inside a subflow or a loop share. */
  readonly step: number
  readonly line: number
  readonly summary: string
  /** The subflows, loops and hooks around it, outermost first. */
  readonly within?: ReadonlyArray<string> | undefined
  status: StepEnd["status"] | "warned" | "not_run"
  millis: number
  note?: string | undefined
  output?: object | undefined
  evidence?: Evidence | undefined
}

/** One try at a flow. */
export interface Attempt {
  verdict: FlowVerdict
  millis: number
  steps: Array<StepLog>
  result?: Partial<FlowResult> | undefined
  remains?: Remains | undefined
  /** What a person can do about its stop, beyond what the error says. */
  remedies?: ReadonlyArray<string> | undefined
}

/** A flow, as its last try left it. */
export interface FlowLog extends Attempt {
  readonly name: string
  readonly path: string
  readonly description?: string | undefined
  readonly tags?: ReadonlyArray<string> | undefined
  /** The phone that ran it, where there are several. */
  device?: string | undefined
  /** The tries that failed before the last. */
  readonly earlier: Array<Attempt>
}

export interface SuiteLog {
  readonly startedAt: number
  /** By the clock, so less than the sum of its flows when several phones share them. */
  millis: number
  flows: ReadonlyArray<FlowLog>
  /** What the flows were warned of, and each phone that could not be used and whose flows went to the others. */
  readonly warnings: Array<string>
}

/** Live progress. Everything that it is given has been masked. */
export interface Progress {
  readonly warns: (warning: string) => Effect.Effect<void>
  readonly flowBegins: (flow: FlowLog) => Effect.Effect<void>
  readonly stepBegins: (step: StepLog) => Effect.Effect<void>
  readonly stepEnds: (step: StepLog) => Effect.Effect<void>
  /** It is called for each try. */
  readonly flowEnds: (flow: FlowLog) => Effect.Effect<void>
}

const silent = (): Effect.Effect<void> => Effect.void

export const SILENT: Progress = { warns: silent, flowBegins: silent, stepBegins: silent, stepEnds: silent, flowEnds: silent }

/** How a log says that an error ended its flow from outside. */
export const stoppedBy = (error: ToolError): Pick<Attempt, "verdict" | "result"> => ({
  verdict: "error",
  result: { stop_reason: error.code, error }
})

/** The log of a flow that never got to its first step. */
export const unstarted = (path: string, error?: ToolError): FlowLog => ({
  name: parse(path).name,
  path,
  steps: [],
  earlier: [],
  verdict: "not_run",
  millis: 0,
  ...(error && stoppedBy(error))
})

/** Files the last try among the earlier ones. */
export const beginRetry = (log: FlowLog): void => {
  const { verdict, millis, steps, result, remains } = log
  log.earlier.push({ verdict, millis, steps, result, remains })
}

/** For a flow that sent nothing, and goes to another phone. */
export const putBack = (log: FlowLog): void =>
  void Object.assign(log, { verdict: "not_run", result: undefined, device: undefined })

export const countOf = ({ flows }: SuiteLog, verdict: FlowVerdict): number =>
  flows.filter((flow) => flow.verdict === verdict).length

export const exitCodeOf = (suite: SuiteLog): 0 | 1 | 2 => {
  if (countOf(suite, "error") > 0) return 2
  return countOf(suite, "failure") > 0 ? 1 : countOf(suite, "not_run") > 0 ? 2 : 0
}

/** The time of all of a flow's tries. */
export const millisOf = ({ earlier, millis }: FlowLog): number => earlier.reduce((sum, attempt) => sum + attempt.millis, millis)
