import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { RecoveryRequired } from "../../core/errors.ts"
import { Recovery } from "../../core/shapes.ts"
import { sameService } from "../../store/config-file.ts"
import type { Job } from "../../store/files.ts"
import { nextStepsOf, type Setup, setupFailed } from "../context.ts"
import { configIfAny, requireConfig, type RunnerConfig, urlInUse, urlOf } from "../runner-config.ts"
import { fingerprintOf, requireBuild, requireSourceFor } from "./build.ts"
import { launchJob } from "./launch.ts"
import { ownsListener, verified, verifiedJobs } from "./ownership.ts"
import { isActive, isRecovering, isRunner, millisOf, readRecords, withSetupLock } from "./record.ts"

const COOLDOWN_MILLIS = 120_000

/** Whether a job is about the phone that calls go to: it has to run this configuration, at the address in use. */
const concerns = (config: RunnerConfig): Setup<(job: Job) => boolean, never> =>
  Effect.map(
    urlInUse,
    (url) => (job) => sameService(urlOf(config), url ?? "") && job.config_fingerprint === fingerprintOf(config)
  )

/** The recovery of this phone's runner that has not yet got it serving, if there is one. */
export const pendingRecovery: Setup<Job | undefined, never> = Effect.gen(function* () {
  const recorded = (yield* readRecords).filter(isRecovering)
  const config = recorded.length === 0 ? undefined : yield* configIfAny
  if (config === undefined) return undefined
  return (yield* Effect.forEach(recorded.filter(yield* concerns(config)), verified)).findLast(isRecovering)
})

const refusal = (message: string, recovery: Recovery): RecoveryRequired =>
  new RecoveryRequired(message, { ready: false, recovery: { ...recovery, replay_action: false } })

const requireCooledDown = Effect.fnUntraced(function* (jobs: ReadonlyArray<Job>) {
  const now = yield* Clock.currentTimeMillis
  const waitAfter = (job: Job): number =>
    Math.max(...[job.created_at, job.service_started_at, job.completed_at].map(millisOf)) + COOLDOWN_MILLIS - now
  const recent = jobs.findLast((job) => job.action === "recover" && waitAfter(job) > 0)
  if (recent === undefined) return
  yield* refusal("The runner was restarted less than two minutes ago, and has failed again.", {
    state: "cooldown",
    job_id: recent.id,
    retry_after_seconds: Math.ceil(waitAfter(recent) / 1000),
    next_steps: ["Ask the owner to unlock the phone and check Settings > Developer > Enable UI Automation. Then call pua_ready."]
  })
})

const BY_HAND = "Restart WebDriverAgent where it was started, or run `iphone-use setup`. Then call pua_ready."

/** Queues a restart of our own runner. Nothing is signalled here: the worker proves ownership again first. */
export const requestRestart: Setup<Job, RecoveryRequired> = Effect.gen(function* () {
  const pending = yield* pendingRecovery
  if (pending !== undefined) return pending
  const jobs = yield* verifiedJobs
  yield* requireCooledDown(jobs)
  const config = yield* requireConfig
  const [runner, ...others] = jobs.filter(isActive)
  const alone = runner !== undefined && others.length === 0 && isRunner(runner)
  if (!alone || !(yield* concerns(config))(runner) || !(yield* ownsListener(runner, config))) {
    return yield* setupFailed("What answers on the port cannot be proved to be a runner that was started from this build.", [])
  }
  yield* Effect.all([requireSourceFor(config), requireBuild(config)])
  return yield* launchJob("recover", config, { recovery_of: runner.id, recovery_target: runner, recovery_phase: "queued" })
}).pipe(
  withSetupLock,
  Effect.mapError((error) =>
    error._tag === "RecoveryRequired"
      ? error
      : refusal(`The runner needs a restart, and was left alone. ${error.message}`, {
          state: "manual",
          next_steps: [...new Set([BY_HAND, ...nextStepsOf(error)])]
        })
  )
)
