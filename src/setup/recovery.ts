import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Details, RecoveryRequired } from "../core/errors.ts"
import { sameService, wdaUrl } from "../store/config-file.ts"
import { fingerprintOf, requireBuild } from "./build.ts"
import { nextStepsOf, type Setup, setupFailed } from "./context.ts"
import { isActive, isRecovering, isRunner, type Job, millisOf, readRecords, withSetupLock } from "./job-record.ts"
import { launchJob } from "./launch.ts"
import { ownsListener, verified, verifiedJobs } from "./ownership.ts"
import { configIfAny, requireConfig, type RunnerConfig, urlOf } from "./runner-config.ts"
import { requireSource } from "./source.ts"

const COOLDOWN_MILLIS = 120_000

/** A job speaks for the phone that is being called only if it runs this configuration at this address. */
const concerns = (config: RunnerConfig): Setup<(job: Job) => boolean, never> =>
  Effect.map(
    Effect.orElseSucceed(wdaUrl, () => ""),
    (url) => (job) => sameService(urlOf(config), url) && job.config_fingerprint === fingerprintOf(config)
  )

/** The recovery of this phone's runner that has not yet got it serving, if there is one. */
export const pendingRecovery: Setup<Job | undefined, never> = Effect.gen(function* () {
  const recorded = (yield* readRecords).filter(isRecovering)
  const config = recorded.length === 0 ? undefined : yield* configIfAny
  if (config === undefined) return undefined
  return (yield* Effect.forEach(recorded.filter(yield* concerns(config)), verified)).findLast(isRecovering)
})

const refusal = (message: string, recovery: Details): RecoveryRequired =>
  new RecoveryRequired(message, { ready: false, recovery: { ...recovery, replay_action: false } })

const requireCooledDown = (jobs: ReadonlyArray<Job>): Effect.Effect<void, RecoveryRequired> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const waitAfter = (job: Job): number =>
      Math.max(...[job.created_at, job.service_started_at, job.completed_at].map(millisOf)) + COOLDOWN_MILLIS - now
    const recent = jobs.findLast((job) => job.action === "recover" && waitAfter(job) > 0)
    return recent === undefined
      ? Effect.void
      : refusal("The runner was restarted less than two minutes ago, and has failed again.", {
          state: "cooldown",
          job_id: recent.id,
          retry_after_seconds: Math.ceil(waitAfter(recent) / 1000),
          next_steps: [
            "Ask the owner to unlock the phone and check Settings > Developer > Enable UI Automation. Then call pua_ready."
          ]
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
  yield* Effect.all([requireSource(config.source_dir), requireBuild(config)])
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
