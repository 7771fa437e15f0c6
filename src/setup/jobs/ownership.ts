// A pid in a record may since have been given to another program, so nothing is signalled until it is proved to be ours.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { escape } from "effect/RegExp"
import { loggedOr } from "../../core/log.ts"
import { Processes } from "../../core/processes.ts"
import { type Job, jobFile } from "../../store/files.ts"
import { save, Store } from "../../store/store.ts"
import { RunnerBackend } from "../backends/backend.ts"
import { isTrueWithin, type Setup } from "../context.ts"
import { realPath } from "../disk.ts"
import { type RunnerConfig, urlOf } from "../runner-config.ts"
import { commandOf, membersOf } from "./groups.ts"
import { marksOf } from "./marks.ts"
import { isActive, millisOf, readRecord, readRecords, timestamp } from "./record.ts"

/** The state directory with its links resolved, as it appears in the command lines of a worker and its children. */
export const realStateDir: Effect.Effect<string, never, Store> = Effect.flatMap(Store, (files) => realPath(files.path()))

export const workerArguments = (stateDir: string, { id, owner_token = "", base_url = "" }: Job): ReadonlyArray<string> => [
  "--worker",
  stateDir,
  id,
  owner_token,
  "--base-url",
  base_url
]

/** `ps` rewrites characters outside ASCII to suit the locale, so those alone may differ. */
const patternOf = (words: ReadonlyArray<string>): string => escape(words.join(" ")).replace(/[^ -~]+/g, ".+")

/** The pid of a job's worker, if that process leads its group and has this job's token in its command line. */
export const provenWorker = Effect.fnUntraced(function* (job: Job) {
  const { pid, worker_entrypoint: entrypoint, owner_token: token } = job
  if (pid === undefined || pid <= 1 || !entrypoint || !token) return undefined
  const command = yield* commandOf(pid, pid)
  if (command === undefined) return undefined
  const shows = (stateDir: string): boolean =>
    new RegExp(`(^| )${patternOf([entrypoint, ...workerArguments(stateDir, job)])} *$`).test(command)
  return shows((yield* Store).path()) || shows(yield* realStateDir) ? pid : undefined
})

/** Whether what answers on the configured port is this job's runner, and nothing else. */
export const ownsListener = Effect.fnUntraced(function* (job: Job, config: RunnerConfig) {
  const group = yield* provenWorker(job)
  if (group === undefined || job.base_url?.replace(/\/$/, "") !== urlOf(config)) return false
  return yield* (yield* RunnerBackend.runnerFor(config)).ownsPort(config.local_port, job, group)
})

const QUEUED_GRACE_MILLIS = 5000

/** A job as it really is: `interrupted` if its record says active and no worker can be proved. */
export const verified = Effect.fnUntraced(function* (job: Job) {
  if (!isActive(job) || (yield* provenWorker(job)) !== undefined) return job
  const age = (yield* Clock.currentTimeMillis) - millisOf(job.created_at)
  if (job.state === "queued" && job.pid === undefined && age < QUEUED_GRACE_MILLIS) return job
  // The worker may have finished between the reading of its record and the look at its process.
  const latest = (yield* readRecord(job.id)) ?? job
  return isActive(latest) ? { ...latest, state: "interrupted" as const } : latest
})

export const verifiedJobs: Setup<ReadonlyArray<Job>, never> = Effect.flatMap(readRecords, Effect.forEach(verified))

export const activeJobs: Setup<ReadonlyArray<Job>, never> = Effect.map(verifiedJobs, (jobs) => jobs.filter(isActive))

/** Waits for a worker that was told to stop, and records its end if it died before it could do so itself. */
export const awaitEnd = Effect.fnUntraced(function* (job: Job) {
  const gone = Effect.map(provenWorker(job), (pid) => pid === undefined)
  const ended = yield* isTrueWithin(8, gone)
  const last = yield* readRecord(job.id)
  if (ended && last !== undefined && isActive(last)) {
    yield* save(jobFile(job.id), { ...last, state: "stopped", completed_at: yield* timestamp })
  }
  return ended
})

type Orphan = Readonly<Record<"pid" | "group", number>>

/** The proof is that it is still in its worker's group, and that its command line bears this state directory's mark. */
const isOurs = Effect.fnUntraced(function* ({ pid, group }: Orphan) {
  const command = (yield* commandOf(pid, group)) ?? ""
  return Object.values(marksOf(yield* realStateDir)).some((mark) => new RegExp(` ${patternOf([mark])} `).test(command))
})

/** Each xcodebuild or go-ios that a crashed worker left behind, which would keep the runner on the phone for ever. */
export const orphans: Setup<ReadonlyArray<Orphan>, never> = Effect.gen(function* () {
  const left: Array<Orphan> = []
  for (const { state, pid: group } of yield* verifiedJobs) {
    if (state !== "interrupted" || group === undefined || group <= 1) continue
    const members: ReadonlyArray<number> = yield* membersOf(group).pipe(loggedOr("look for what a crashed worker left", []))
    if (!members.includes(group)) left.push(...members.map((pid) => ({ pid, group })))
  }
  return yield* Effect.filter(left, isOurs)
})

export const endOrphans: Setup<void, never> = Effect.gen(function* () {
  for (const orphan of yield* orphans) {
    // It is proved again, since waiting for the previous one may have taken seconds.
    if (!(yield* isOurs(orphan))) continue
    yield* Processes.signal(orphan.pid, "SIGTERM")
    // A simulator's port is not free until its xcodebuild has gone.
    yield* isTrueWithin(2, Effect.negate(isOurs(orphan)))
  }
})
