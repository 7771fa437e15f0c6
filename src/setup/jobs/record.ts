import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Job, jobFile, PATHS } from "../../store/files.ts"
import { load, Store, withLock } from "../../store/store.ts"

export const logFile = (id: string): string => `${PATHS.jobLogs}/${id}.log`

export const millisOf = (moment: string | number | undefined): number =>
  (typeof moment === "number" ? moment * 1000 : Date.parse(moment ?? "")) || 0

export const timestamp: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (now) => new Date(now).toISOString())

export const isActive = (job: Job): boolean => job.state === "queued" || job.state === "running"

export const isRunner = (job: Job): boolean => job.action === "start" || job.action === "recover"

/** A recovery is in this state until its own runner answers. The one that it replaces may answer meanwhile. */
export const isRecovering = (job: Job): boolean => job.action === "recover" && isActive(job) && job.recovery_phase !== "serving"

/** While a job is starting, an earlier runner may answer. The Python plugin's jobs record no start, so they never count. */
export const isStarting = (job: Job): boolean =>
  isRecovering(job) ||
  (isRunner(job) && isActive(job) && job.config_fingerprint !== undefined && job.service_started_at === undefined)

export const readRecord = (id: string): Effect.Effect<Job | undefined, never, Store> => load(jobFile(id))

/** Every readable record, oldest first, as its worker last wrote it. */
export const readRecords: Effect.Effect<ReadonlyArray<Job>, never, Store> = Effect.gen(function* () {
  const names = (yield* (yield* Store).list(PATHS.jobs)).filter((name) => name.endsWith(".json"))
  const records = yield* Effect.forEach(names, (name) => readRecord(name.slice(0, -".json".length)))
  return records.filter((job) => job !== undefined).toSorted((a, b) => millisOf(a.created_at) - millisOf(b.created_at))
})

export const withSetupLock: ReturnType<typeof withLock> = withLock(PATHS.setupLock)
