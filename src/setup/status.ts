import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Store } from "../store/store.ts"
import { runSetup, type Setup, setupFailed } from "./context.ts"
import { examine, probeService, type Service } from "./health.ts"
import { requireBuild } from "./jobs/build.ts"
import { activeJobs, verified, verifiedJobs } from "./jobs/ownership.ts"
import { isRunner, type Job, readRecord } from "./jobs/record.ts"
import { requireSource } from "./jobs/source.ts"
import { followStep, type JobView, viewOf, type Waited, waitFor } from "./jobs/view.ts"
import { readConfig, type RunnerConfig } from "./runner-config.ts"

export const requireJob = (id: string): Setup<Job> =>
  Effect.filterOrFail(
    readRecord(id.toLowerCase()),
    (job) => job !== undefined,
    () => setupFailed(`There is no job ${id}.`, ['Call pua_setup with action "status" and no job_id, to list the jobs.'])
  )

export interface Status extends Partial<Omit<Waited, "job">> {
  readonly ok: true
  readonly configured: boolean
  readonly config: RunnerConfig | null
  /** Why `config.json` cannot be used, if it is there and cannot. */
  readonly config_problem?: string
  readonly jobs: ReadonlyArray<JobView>
  readonly service: Service
  readonly runtime: string
  readonly next_step: string
}

const JOBS_SHOWN = 6

/** The first thing that is missing between here and READY. */
const nextStep = Effect.fnUntraced(function* (config: RunnerConfig | null, service: Service) {
  if (service.health === "responsive") return "Call pua_ready."
  const active = (yield* activeJobs).at(-1)
  if (active !== undefined) return followStep(active)
  if (config === null) return runSetup("discover")
  if (yield* Effect.isFailure(requireSource(config.source_dir))) return runSetup("fetch")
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
  } satisfies Status
})
