import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Store } from "../../store/store.ts"
import { withLock } from "../../store/lock.ts"

const JOBS_DIRECTORY = "jobs"

const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(schema, { nullable: true })

/** An ISO date, or seconds since the epoch. */
const Moment = Schema.Union(Schema.String, Schema.Number)

export const JobRecord = Schema.Struct({
  id: Schema.String.pipe(Schema.pattern(/^[\da-f]{32}$/)),
  action: Schema.Literal("fetch", "build", "start", "recover"),
  state: Schema.Literal("queued", "running", "succeeded", "failed", "stopped", "interrupted"),
  created_at: Moment,
  owner_token: maybe(Schema.String),
  pid: maybe(Schema.Int),
  config: maybe(Schema.Unknown),
  /** Identifies the build that it makes or runs. The Python plugin's jobs have none, and their runners are open to the network. */
  config_fingerprint: maybe(Schema.String),
  worker_entrypoint: maybe(Schema.String),
  base_url: maybe(Schema.String),
  started_at: maybe(Moment),
  completed_at: maybe(Moment),
  error: maybe(Schema.String),
  /** What the worker itself advised when it failed. */
  advice: maybe(Schema.Array(Schema.String)),
  source_dir: maybe(Schema.String),
  /** When the runner said that it listens, which comes before anything has reached it. */
  listening_at: maybe(Moment),
  service_started_at: maybe(Moment),
  recovery_of: maybe(Schema.String),
  recovery_target: maybe(Schema.Unknown),
  recovery_phase: maybe(Schema.String)
})
export type Job = typeof JobRecord.Type

export const jobFile = (id: string): string => `${JOBS_DIRECTORY}/${id}.json`
export const logFile = (id: string): string => `logs/${id}.log`

export const millisOf = (moment: string | number | undefined): number =>
  (typeof moment === "number" ? moment * 1000 : Date.parse(moment ?? "")) || 0

export const timestamp: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (now) => new Date(now).toISOString())

export const isActive = (job: Job): boolean => job.state === "queued" || job.state === "running"

export const isRunner = (job: Job): boolean => job.action === "start" || job.action === "recover"

/** A recovery is in this state until its own runner answers. The one that it replaces may answer meanwhile. */
export const isRecovering = (job: Job): boolean => job.action === "recover" && isActive(job) && job.recovery_phase !== "serving"

/** Until this ends, whatever answers may be an earlier runner. The Python plugin's jobs record no start, so they never count. */
export const isStarting = (job: Job): boolean =>
  isRecovering(job) ||
  (isRunner(job) && isActive(job) && job.config_fingerprint !== undefined && job.service_started_at === undefined)

export const readRecord = (id: string): Effect.Effect<Job | undefined, never, Store> =>
  Effect.flatMap(Store, (files) => files.read(jobFile(id), JobRecord))

/** Every readable record, oldest first, as its worker last wrote it. */
export const readRecords: Effect.Effect<ReadonlyArray<Job>, never, Store> = Effect.gen(function* () {
  const names = (yield* (yield* Store).list(JOBS_DIRECTORY)).filter((name) => name.endsWith(".json"))
  const records = yield* Effect.forEach(names, (name) => readRecord(name.slice(0, -".json".length)))
  return records.filter((job) => job !== undefined).toSorted((a, b) => millisOf(a.created_at) - millisOf(b.created_at))
})

/** Held while a job is created or the configuration changes. It is not the phone's lock. */
export const withSetupLock: ReturnType<typeof withLock> = withLock("setup.lock")
