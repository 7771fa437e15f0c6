// One phone's share of a suite: a chain of flows, with their retries.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { RedactionRules } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { liftPause } from "../../owner/pause.ts"
import { configured } from "../../store/config-file.ts"
import { app } from "../../tools/act/app.ts"
import { IPhone, type IPhoneService } from "../../tools/iphone.ts"
import type { Flow } from "../file/load.ts"
import { attempt, plannedSteps, type Setting } from "./attempt.ts"
import { beginRetry, type FlowLog, putBack, stoppedBy, unstarted } from "./log.ts"
import { needsPassword, remediesFor } from "./remedies.ts"
import type { Chain } from "./select.ts"

export interface Job {
  readonly flow: Flow
  readonly log: FlowLog
}

export const jobFor = (flow: Flow, mask: RedactionRules["mask"]): Job => {
  const { name, description, tags } = flow
  return { flow, log: { ...unstarted(flow.path), ...mask({ name, description }), tags, steps: plannedSteps(flow, mask) } }
}

export interface Worker extends Setting {
  readonly phone: IPhoneService
  /** What reports call the phone, where there are several. */
  readonly device: string | undefined
  /** How many more times a flow is tried after a wrong screen. */
  readonly retries: number
  /** Whether a person could go on from where a flow stops, since nothing else follows it on the phone. */
  readonly mayResume: boolean
  /** It is run before each flow, and has to remember its own outcome. */
  readonly prepared: Effect.Effect<unknown, ToolError>
  /** Takes the phone out of the run, and says whether another is left. */
  readonly retire: Effect.Effect<boolean>
}

/** What Maestro's scripts are told of the phone that is the `at`th of a run. */
export const globalsFor = Effect.fnUntraced(function* (phone: IPhoneService, at: number) {
  const { udid = phone.config.device ?? "" } = yield* loggedOr("read the configuration", { udid: undefined })(
    phone.provide(configured)
  )
  return { MAESTRO_DEVICE_UDID: udid, MAESTRO_SHARD_ID: `${at + 1}`, MAESTRO_SHARD_INDEX: `${at}` }
})

export const install = (phone: IPhoneService, path: string): Effect.Effect<unknown, ToolError> =>
  Effect.flatMap(app.plan({ action: "install", path }, ["--app"]), (plan) => phone.run(plan, { budgetSeconds: Infinity }))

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

const conclude = Effect.fnUntraced(function* ({ flow, log }: Job, { phone, mayResume, progress }: Worker, isLastTry: boolean) {
  const { result = {} } = log
  if (log.verdict === "passed" && log.earlier.length > 0) log.verdict = "flaky"
  const canResume = mayResume && isLastTry && flow.resumable && !phone.config.virtual
  if (!result.complete)
    log.remedies = yield* loggedOr("word the advice", [])(phone.provide(remediesFor(result, { app: flow.appId, canResume })))
  // The step has paused the phone for its owner to type in, which is of no use unless the flow can go on from there.
  if (needsPassword(result.error) && !canResume)
    yield* logged("lift the flow's pause")(
      phone.provide(liftPause(({ by, reason }) => by === "tool" && reason === "authentication"))
    )
  yield* progress.flowEnds(log)
})

interface Outcome {
  /** The phone is fit for no more. */
  readonly isLost: boolean
  /** Set if nothing was sent, and another phone is to do the work. It says why this one is left out. */
  readonly moved?: string | undefined
}

const runJob = Effect.fnUntraced(function* (job: Job, worker: Worker, mayMove: boolean) {
  const { flow, log } = job
  const unready = Either.getOrUndefined(Either.flip(yield* Effect.either(worker.prepared)))
  log.device = worker.device
  for (;;) {
    yield* worker.progress.flowBegins(log)
    if (unready !== undefined) Object.assign(log, stoppedBy(unready))
    if (unready === undefined) yield* Effect.provideService(attempt(flow, log, worker), IPhone, worker.phone)
    const isLost = unready !== undefined || losesPhone(log)
    const anotherIsLeft = isLost && (yield* worker.retire)
    const { error, completed_steps: done = 0 } = log.result ?? {}
    const isUntouched = unready !== undefined || (done === 0 && error?.action_executed === false && !error.uncertain)
    if (anotherIsLeft && isUntouched && mayMove && log.earlier.length === 0) {
      putBack(log)
      return { isLost, moved: `The phone "${worker.device}" is left out. ${error?.message}` }
    }
    const triesAgain = mayRetry(log) && log.earlier.length < worker.retries
    yield* conclude(job, worker, !triesAgain)
    if (!triesAgain) return { isLost }
    beginRetry(log)
  }
})

/** Fills in the logs of a chain's flows. A wrong screen or a held step ends its flow, and a lost phone the chain. */
export const runChain = (chain: Chain<Job>, worker: Worker): Effect.Effect<Outcome> =>
  Effect.gen(function* () {
    for (const [nth, job] of chain.links.entries()) {
      // Later flows of a chain count on what the earlier ones did to this phone.
      const outcome = yield* runJob(job, worker, nth === 0)
      if (outcome.isLost || (chain.stopsAtFailure && !job.log.result?.complete)) return outcome
    }
    return { isLost: false }
  })
