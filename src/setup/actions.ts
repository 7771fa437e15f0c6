// What each action of pua_setup does.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Processes } from "../core/processes.ts"
import { sameService } from "../store/config-file.ts"
import { type Job, SESSION } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { listTeams } from "./backends/signing.ts"
import { planConfig, saveConfig, type Wishes } from "./configure.ts"
import { runSetup, type Setup, setupFailed } from "./context.ts"
import { discover as discoverDevices } from "./discover.ts"
import { examine, examineService, probeService } from "./health.ts"
import { fingerprintOf, isBuiltHere, requireBuild, requireSourceFor } from "./jobs/build.ts"
import { busyWith, launchJob } from "./jobs/launch.ts"
import { activeJobs, awaitEnd, endOrphans, provenWorker, verified, verifiedJobs } from "./jobs/ownership.ts"
import { isActive, isRunner, isStarting, readRecord, readRecords, withSetupLock } from "./jobs/record.ts"
import { requireSource } from "./jobs/source.ts"
import { followStep, viewOf, waitFor } from "./jobs/view.ts"
import { requirePortFree } from "./ports.ts"
import type { Launched, ResultOf, Service, Waited } from "./results.ts"
import { configIfAny, readConfig, requireConfig, type RunnerConfig, urlInUse, urlOf } from "./runner-config.ts"

export { requireAsConfigured } from "./configure.ts"

export const discover: Setup<ResultOf<"discovered">> = Effect.zipWith(
  discoverDevices,
  listTeams,
  (found, teams) => ({ ...found, teams: teams.map(({ id, name }) => ({ id, name })) }),
  { concurrent: true }
)

/** A process rereads the session file only when it takes the phone's lock, so this disturbs no call that is under way. */
const forgetSession: Setup<void> = Effect.flatMap(Store, (files) => files.remove(SESSION.name))

export const configure = (wishes: Wishes): Setup<ResultOf<"configured">> =>
  Effect.gen(function* () {
    const config = yield* planConfig(wishes)
    const { prebuilt } = yield* RunnerBackend.runnerFor(config)
    if (prebuilt !== undefined) yield* prebuilt.vouch(config, yield* configIfAny)
    yield* saveConfig(config)
    yield* forgetSession
    if (prebuilt !== undefined) return { ok: true, config, next_step: 'Call pua_setup with action "start".' }
    const fetched = yield* Effect.isSuccess(requireSource(config.source_dir))
    return { ok: true, config, next_step: `Call pua_setup with action ${fetched ? '"build"' : '"fetch", then "build"'}.` }
  })

const launched = (job: Job): Setup<Launched> =>
  Effect.map(viewOf(job), (view) => ({ ok: true, job_id: job.id, job: view, next_step: followStep(job) }))

/** Launches a job. If an active job is doing the same work it is returned instead, and any other active job is an error. */
const launchOnce = Effect.fnUntraced(function* (action: Job["action"], config?: RunnerConfig, checks: Setup<void> = Effect.void) {
  const active = (yield* activeJobs).at(-1)
  if (active === undefined) {
    yield* Effect.zipRight(endOrphans, checks)
    return yield* launched(yield* launchJob(action, config))
  }
  const sameWork = action === "start" ? isRunner(active) : active.action === action
  if (!sameWork || (config !== undefined && active.config_fingerprint !== fingerprintOf(config))) return yield* busyWith(active)
  return { ...(yield* launched(active)), already_running: true } satisfies Launched
}, withSetupLock)

const requireBuiltHere: Setup<void> = Effect.gen(function* () {
  if (yield* isBuiltHere(yield* configIfAny)) return
  yield* setupFailed("Without Xcode there is nothing to fetch or build: the runner is put on the phone from a Mac.", [
    'Call pua_setup with action "configure" and the udid, then with "start".'
  ])
})

export const fetch: Setup<Launched> = Effect.zipRight(requireBuiltHere, launchOnce("fetch"))

const configWithSource: Setup<RunnerConfig> = Effect.tap(requireConfig, requireSourceFor)

export const build: Setup<Launched> = Effect.flatMap(Effect.zipRight(requireBuiltHere, configWithSource), (config) =>
  launchOnce("build", config)
)

export const FOREIGN_RUNNER =
  "WebDriverAgent already answers. It was not started from this build, so it may be open to the phone's network."

const requireStartable = Effect.fnUntraced(function* (config: RunnerConfig) {
  const url = (yield* urlInUse) ?? urlOf(config)
  if (!sameService(url, urlOf(config))) {
    yield* setupFailed(`Calls go to ${url}, and the runner would be at ${urlOf(config)}.`, [
      "Leave out --url and WDA_URL, or configure that port as local_port."
    ])
  }
  yield* requireBuild(config)
  yield* requirePortFree(config.local_port)
})

export const start = (waitSeconds: number): Setup<ResultOf<"alreadyReady"> | (Launched & Waited)> =>
  Effect.gen(function* () {
    const config = yield* configWithSource
    const active = yield* activeJobs
    const found = active.some(isStarting) ? undefined : yield* examineService
    if (found?.service.ready === true) {
      yield* forgetSession
      const ours = (yield* activeJobs).some((job) => isRunner(job) && job.config_fingerprint === fingerprintOf(config))
      const note = found.trouble ?? `${ours ? "The runner already answers." : FOREIGN_RUNNER} Call pua_ready.`
      return { ok: true, already_ready: true, service: found.service, note } as const
    }
    const started = yield* launchOnce("start", config, requireStartable(config))
    yield* forgetSession
    return { ...started, ...(yield* waitFor(started.job, waitSeconds)) }
  })

const requireJob = (id: string): Setup<Job> =>
  Effect.filterOrFail(
    readRecord(id.toLowerCase()),
    (job) => job !== undefined,
    () => setupFailed(`There is no job ${id}.`, ['Call pua_setup with action "status" and no job_id, to list the jobs.'])
  )

export const stop = (id: string | undefined): Setup<ResultOf<"stopped">> =>
  Effect.gen(function* () {
    const recorded = (id === undefined ? yield* readRecords : [yield* requireJob(id)]).filter(isActive)
    // The newest goes first. Otherwise a recovery could see its old runner stop, and launch a new one.
    const [unproved, signalled] = yield* Effect.partition(recorded.toReversed(), (job) =>
      Effect.flatMap(provenWorker(job), (pid) =>
        pid === undefined ? Effect.fail(job.id) : Effect.as(Processes.signal(-pid, "SIGTERM"), job)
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

const JOBS_SHOWN = 6

/** The first thing that is missing between here and READY. */
const nextStep = Effect.fnUntraced(function* (config: RunnerConfig | null, service: Service) {
  if (service.health === "responsive") return "Call pua_ready."
  const active = (yield* activeJobs).at(-1)
  if (active !== undefined) return followStep(active)
  if (config === null) return runSetup("discover")
  if (yield* Effect.isFailure(requireSourceFor(config))) return runSetup("fetch")
  return runSetup((yield* Effect.isFailure(requireBuild(config))) ? "build" : "start")
})

export const status = Effect.fnUntraced(function* (id: string | undefined, waitSeconds: number) {
  const named = id === undefined ? undefined : yield* requireJob(id)
  const followed = named ?? (waitSeconds > 0 ? (yield* activeJobs).at(-1) : undefined)
  const waits = followed !== undefined && (waitSeconds > 0 || isRunner(followed))
  const { job: waited, ...outcome } = waits
    ? yield* waitFor(followed, waitSeconds)
    : { job: undefined, service: yield* probeService }
  const listed = named === undefined ? (yield* verifiedJobs).slice(-JOBS_SHOWN) : waited ? [] : [yield* verified(named)]
  const read = yield* Effect.either(readConfig)
  const config = Either.getOrUndefined(read) ?? null
  const { service, trouble, upkeep } = yield* examine(outcome.service)
  const step = "next_step" in outcome ? outcome.next_step : yield* nextStep(config, service)
  return {
    ok: true,
    configured: config !== null,
    config,
    ...(Either.isLeft(read) && { config_problem: read.left.message }),
    jobs: named !== undefined && waited !== undefined ? [waited] : yield* Effect.forEach(listed, viewOf),
    runtime: (yield* Store).path(),
    ...outcome,
    service,
    next_step: trouble ?? (upkeep === undefined ? step : `${step} ${upkeep}`)
  } satisfies ResultOf<"status">
})
