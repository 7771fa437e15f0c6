import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { Store } from "../store/store.ts"
import { sameService, wdaUrl } from "../store/config-file.ts"
import { SESSION_FILE } from "../wda/session.ts"
import { fingerprintOf, requireBuild } from "./build.ts"
import { planConfig, saveConfig, type Wishes } from "./configure.ts"
import { type Setup, setupFailed } from "./context.ts"
import { discover as discoverDevices, type Discovery } from "./discover.ts"
import { examineService } from "./health.ts"
import {
  isActive,
  isRunner,
  isStarting,
  type Job,
  jobFile,
  readRecord,
  readRecords,
  timestamp,
  withSetupLock
} from "./job-record.ts"
import { type JobView, viewOf } from "./job-view.ts"
import { busyWith, launchJob } from "./launch.ts"
import { activeJobs, endOrphans, provenWorker } from "./ownership.ts"
import { requirePortFree } from "./ports.ts"
import type { Service } from "./probe.ts"
import { signal } from "./processes.ts"
import { requireConfig, type RunnerConfig, urlOf } from "./runner-config.ts"
import { listTeams, type Team } from "./signing.ts"
import { requireSource } from "./source.ts"
import { requireJob } from "./status.ts"
import { followStep, type Waited, waitFor } from "./wait.ts"

export { requireAsConfigured } from "./configure.ts"
export { type Status, status } from "./status.ts"

export interface Discovered extends Discovery {
  /** Those that `configure` could be given, so that nobody has to look an id up. */
  readonly teams: ReadonlyArray<Pick<Team, "id" | "name">>
}

export const discover: Setup<Discovered> = Effect.zipWith(
  discoverDevices,
  listTeams,
  (found, teams) => ({ ...found, teams: teams.map(({ id, name }) => ({ id, name })) }),
  { concurrent: true }
)

/** Each process takes its session from this file when it next takes the lock, so a call that is under way is not disturbed. */
const forgetSession: Setup<void> = Effect.flatMap(Store, (files) => files.remove(SESSION_FILE))

export interface Configured {
  readonly ok: true
  readonly config: RunnerConfig
  readonly next_step: string
}

export const configure = (wishes: Wishes): Setup<Configured> =>
  Effect.gen(function* () {
    const config = yield* planConfig(wishes)
    yield* saveConfig(config)
    yield* forgetSession
    const fetched = yield* Effect.isSuccess(requireSource(config.source_dir))
    return { ok: true, config, next_step: `Call pua_setup with action ${fetched ? '"build"' : '"fetch", then "build"'}.` }
  })

export interface Launched {
  readonly ok: true
  readonly already_running?: true
  readonly job_id: string
  readonly job: JobView
  readonly next_step: string
}

/** Launches a job unless one is active. One that does the same work is joined, and any other is in the way. */
const launchOnce = (
  action: Job["action"],
  config: RunnerConfig | undefined,
  checks: Setup<void> = Effect.void
): Setup<Launched> =>
  Effect.gen(function* () {
    const active = (yield* activeJobs).at(-1)
    if (active !== undefined) {
      const sameWork = action === "start" ? isRunner(active) : active.action === action
      if (!sameWork || (config !== undefined && active.config_fingerprint !== fingerprintOf(config)))
        return yield* busyWith(active)
    }
    const job = active ?? (yield* endOrphans.pipe(Effect.zipRight(checks), Effect.zipRight(launchJob(action, config))))
    const launched: Launched = { ok: true, job_id: job.id, job: yield* viewOf(job), next_step: followStep(job) }
    return active === undefined ? launched : { ...launched, already_running: true as const }
  }).pipe(withSetupLock)

export const fetch: Setup<Launched> = launchOnce("fetch", undefined)

const configWithSource: Setup<RunnerConfig> = Effect.tap(requireConfig, (config) => requireSource(config.source_dir))

export const build: Setup<Launched> = Effect.flatMap(configWithSource, (config) => launchOnce("build", config))

export interface AlreadyReady {
  readonly ok: true
  readonly already_ready: true
  readonly service: Service
  readonly note: string
}

export const FOREIGN_RUNNER =
  "WebDriverAgent already answers. It was not started from this build, so it may be open to the phone's network."

/** A runner that is started for one port would never be seen by calls that go to another. */
const requireOwnUrl = (config: RunnerConfig): Setup<void> =>
  Effect.flatMap(
    Effect.orElseSucceed(wdaUrl, () => urlOf(config)),
    (url) =>
      sameService(url, urlOf(config))
        ? Effect.void
        : setupFailed(`Calls go to ${url}, and the runner would be at ${urlOf(config)}.`, [
            "Leave out --url and WDA_URL, or configure that port as local_port."
          ])
  )

export const start = (waitSeconds: number): Setup<AlreadyReady | (Launched & Waited)> =>
  Effect.gen(function* () {
    const config = yield* configWithSource
    const active = yield* activeJobs
    const found = active.some(isStarting) ? undefined : yield* examineService
    if (found?.service.ready === true) {
      yield* forgetSession
      const ours = (yield* activeJobs).some((job) => isRunner(job) && job.config_fingerprint === fingerprintOf(config))
      return {
        ok: true,
        already_ready: true,
        service: found.service,
        note: found.trouble ?? `${ours ? "The runner already answers." : FOREIGN_RUNNER} Call pua_ready.`
      } as const
    }
    const checks = Effect.all([requireOwnUrl(config), requireBuild(config), requirePortFree(config.local_port)], {
      discard: true
    })
    const launched = yield* launchOnce("start", config, checks)
    yield* forgetSession
    return { ...launched, ...(yield* waitFor(launched.job, waitSeconds)) }
  })

export interface Stopped {
  readonly ok: true
  readonly stopped_jobs: ReadonlyArray<string>
  readonly unverified_jobs_preserved: ReadonlyArray<string>
  readonly note: string
}

/** Waits for a worker that was told to stop, and records the end of one that was too young to do so itself. */
const awaitEnd = (job: Job): Setup<boolean> =>
  Effect.gen(function* () {
    const gone = Effect.map(provenWorker(job), (pid) => pid === undefined)
    const ended = yield* Effect.repeat(gone, { until: (yes) => yes, schedule: Schedule.spaced("100 millis") }).pipe(
      Effect.timeout("8 seconds"),
      Effect.isSuccess
    )
    const last = yield* readRecord(job.id)
    if (ended && last !== undefined && isActive(last)) {
      yield* (yield* Store).write(jobFile(job.id), { ...last, state: "stopped", completed_at: yield* timestamp })
    }
    return ended
  })

export const stop = (id: string | undefined): Setup<Stopped> =>
  Effect.gen(function* () {
    const recorded = (id === undefined ? yield* readRecords : [yield* requireJob(id)]).filter(isActive)
    // The newest first, or a recovery could start another runner behind the one that has just been stopped.
    const [unproved, signalled] = yield* Effect.partition(recorded.toReversed(), (job) =>
      Effect.flatMap(provenWorker(job), (pid) =>
        pid === undefined ? Effect.fail(job.id) : Effect.as(signal(-pid, "SIGTERM"), job)
      )
    )
    if (id === undefined) yield* endOrphans
    const ended = yield* Effect.forEach(signalled, awaitEnd, { concurrency: "unbounded" })
    yield* forgetSession
    const lingering = ended.includes(false) ? "A worker is still on its way out. " : ""
    return {
      ok: true,
      stopped_jobs: signalled.map((job) => job.id),
      unverified_jobs_preserved: unproved,
      note: `${lingering}Only processes proved to be ours were signalled. Nothing was removed from the phone.`
    }
  })
