// Spreads checked flows over phones. Each phone takes the next flow as soon as it is free.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Redaction } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { liftPause } from "../../owner/pause.ts"
import { configured } from "../../store/config-file.ts"
import { app } from "../../tools/act/app.ts"
import { IPhone, type IPhoneService } from "../../tools/iphone.ts"
import { maskFor } from "../run/secrets.ts"
import { attempt, plannedSteps, type Setting } from "./attempt.ts"
import { type FlowLog, type Progress, type SuiteLog, unstarted } from "./log.ts"
import { needsPassword, remediesFor } from "./remedies.ts"
import type { Flow } from "../file/load.ts"
import type { Chain } from "./select.ts"

export interface SuiteOptions extends Pick<Setting, "evidence" | "progress"> {
  /** How many more times a flow is tried after a wrong screen. */
  readonly retries: number
  /** A build to install on each phone before its first flow. */
  readonly build?: string | undefined
}

interface Job {
  readonly flow: Flow
  readonly log: FlowLog
}

/** What the phones share. */
interface Shared extends SuiteOptions {
  readonly suite: SuiteLog
  readonly queue: Array<Chain<Job>>
  readonly usable: Set<Worker>
  readonly isAlone: boolean
}

interface Worker {
  readonly phone: IPhoneService
  readonly setting: Setting
  /** Done once, before its first flow. */
  readonly prepared: Effect.Effect<unknown, ToolError>
}

/** These stop one flow, and leave the phone fit for the next. */
const OWN_ERRORS = new Set(["approval_required", "invalid_flow", "unsupported", "app_command_failed", "policy_denied"])

const losesPhone = ({ verdict, result: { stop_reason = "", stopped_at } = {} }: FlowLog): boolean => {
  // Within a step, this is a file that the flow wanted saved.
  const couldNotSave = stop_reason === "state_unavailable" && stopped_at !== undefined
  return verdict === "error" && !OWN_ERRORS.has(stop_reason) && !couldNotSave
}

/** A submission that was not seen to work may have, and a password is refused every time. */
const mayRetry = ({ verdict, result }: FlowLog): boolean =>
  verdict === "failure" && result?.stop_reason !== "submission_requires_verification" && !needsPassword(result?.error)

const warn = ({ warnings }: SuiteLog, progress: Progress, warning: string): Effect.Effect<void> =>
  Effect.zipRight(
    Effect.sync(() => warnings.push(warning)),
    progress.warns(warning)
  )

const conclude = Effect.fnUntraced(function* ({ flow, log }: Job, { phone }: Worker, shared: Shared, isLastTry: boolean) {
  const { result = {} } = log
  if (log.verdict === "passed" && log.earlier.length > 0) log.verdict = "flaky"
  const isOnlyFlow = shared.suite.flows.length === 1
  const canResume = isOnlyFlow && isLastTry && flow.resumable && !phone.config.virtual
  if (!result.complete)
    log.remedies = yield* loggedOr("word the advice", [])(phone.provide(remediesFor(result, { app: flow.appId, canResume })))
  // The step has paused the phone for its owner to type in, which is of no use unless the flow can go on from there.
  if (needsPassword(result.error) && !canResume)
    yield* logged("lift the flow's pause")(
      phone.provide(liftPause(({ by, reason }) => by === "tool" && reason === "authentication"))
    )
  yield* shared.progress.flowEnds(log)
})

/** Runs a flow and its retries. Says whether the phone is fit for more, and whether this flow is still to be done. */
const runJob = Effect.fnUntraced(function* (job: Job, worker: Worker, shared: Shared, mayMove: boolean) {
  const { flow, log } = job
  const { device } = worker.phone.config
  const unready = Either.getOrUndefined(Either.flip(yield* Effect.either(worker.prepared)))
  log.device = shared.isAlone ? undefined : device
  for (;;) {
    yield* shared.progress.flowBegins(log)
    if (unready !== undefined) Object.assign(log, { verdict: "error", result: { stop_reason: unready.code, error: unready } })
    if (unready === undefined) yield* attempt(flow, log, worker.setting)
    const isLost = unready !== undefined || losesPhone(log)
    if (isLost) shared.usable.delete(worker)
    const { error, completed_steps: done = 0 } = log.result ?? {}
    const isUntouched = unready !== undefined || (done === 0 && error?.action_executed === false && !error.uncertain)
    if (isLost && isUntouched && mayMove && log.earlier.length === 0 && shared.usable.size > 0) {
      Object.assign(log, { verdict: "not_run", result: undefined, device: undefined })
      yield* warn(shared.suite, shared.progress, `The phone "${device}" is left out. ${error?.message}`)
      return "moved"
    }
    const triesAgain = mayRetry(log) && log.earlier.length < shared.retries
    yield* conclude(job, worker, shared, !triesAgain)
    if (!triesAgain) return "done"
    const { verdict, millis, steps, result, remains } = log
    log.earlier.push({ verdict, millis, steps, result, remains })
  }
})

const work = Effect.fnUntraced(function* (worker: Worker, shared: Shared) {
  while (shared.usable.has(worker)) {
    const chain = shared.queue.shift()
    if (chain === undefined) return
    for (const [nth, job] of chain.links.entries()) {
      // Later flows of a chain count on what the earlier ones did to this phone.
      if ((yield* runJob(job, worker, shared, nth === 0)) === "moved") shared.queue.unshift(chain)
      if (!shared.usable.has(worker) || (chain.stopsAtFailure && !job.log.result?.complete)) break
    }
  }
})

const install = (phone: IPhoneService, path: string): Effect.Effect<unknown, ToolError> =>
  Effect.flatMap(app.plan({ action: "install", path }, ["--app"]), (plan) => phone.run(plan, { budgetSeconds: Infinity }))

const makeWorker = Effect.fnUntraced(function* (phone: IPhoneService, at: number, options: SuiteOptions, hasSecrets: boolean) {
  const { udid = phone.config.device ?? "" } = yield* loggedOr("read the configuration", { udid: undefined })(
    phone.provide(configured)
  )
  const globals = { MAESTRO_DEVICE_UDID: udid, MAESTRO_SHARD_ID: `${at + 1}`, MAESTRO_SHARD_INDEX: `${at}` }
  const setting: Setting = { ...options, globals, exposure: { hasSecrets, typedHidden: false, typedOpenly: false } }
  const prepared = options.build === undefined ? Effect.void : yield* Effect.cached(install(phone, options.build))
  return { phone, setting, prepared } satisfies Worker
})

/** Fills in the suite's log. A wrong screen or a held step ends its flow, and a phone that cannot be used takes no more. */
export const runSuite = Effect.fnUntraced(function* (
  chains: ReadonlyArray<Chain<Flow>>,
  phones: ReadonlyArray<IPhoneService>,
  suite: SuiteLog,
  options: SuiteOptions
) {
  const flows = chains.flatMap(({ links }) => links)
  const secrets = flows.flatMap((flow) => [...flow.secrets.values()].flatMap((value) => value ?? []))
  const mask = maskFor(secrets)
  const jobFor = (flow: Flow): Job => {
    const { name, description, tags } = flow
    return { flow, log: { ...unstarted(flow.path), ...mask({ name, description }), tags, steps: plannedSteps(flow, mask) } }
  }
  const queue = chains.map((chain) => ({ ...chain, links: chain.links.map(jobFor) }))
  suite.flows = queue.flatMap(({ links }) => links.map(({ log }) => log))
  for (const warning of new Set(flows.flatMap((flow) => flow.warnings))) yield* warn(suite, options.progress, mask(warning))
  const workers = yield* Effect.forEach(phones, (phone, at) => makeWorker(phone, at, options, secrets.length > 0))
  const shared: Shared = { ...options, suite, queue, usable: new Set(workers), isAlone: phones.length === 1 }
  const round = Effect.suspend(() =>
    Effect.forEach([...shared.usable], (worker) => Effect.provideService(work(worker, shared), IPhone, worker.phone), {
      concurrency: "unbounded"
    })
  )
  // A flow can come back to the queue after the other phones have found it empty.
  yield* Effect.repeat(round, { while: () => queue.length > 0 && shared.usable.size > 0 }).pipe(
    Effect.provideService(Redaction, { mask, savesPictures: false }),
    Effect.ensuring(Effect.map(Clock.currentTimeMillis, (now) => (suite.millis = now - suite.startedAt)))
  )
})
