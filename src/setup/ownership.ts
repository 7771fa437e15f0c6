import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { escape } from "effect/RegExp"
import * as Schedule from "effect/Schedule"
import { realpathSync } from "node:fs"
import { join } from "node:path"
import type { Settings } from "../core/settings.ts"
import { Store } from "../store/store.ts"
import { isActive, type Job, millisOf, readRecord, readRecords } from "./job-record.ts"
import { commandOf, listenersOn, membersOf, signal } from "./processes.ts"
import { type RunnerConfig, urlOf } from "./runner-config.ts"
import { BUILD_COPY, PROJECT } from "./source.ts"

type Checked<A> = Effect.Effect<A, never, Settings | Store>

export const workerArguments = (stateDir: string, job: Job): ReadonlyArray<string> => [
  "--worker",
  stateDir,
  job.id,
  job.owner_token ?? "",
  "--base-url",
  job.base_url ?? ""
]

/** `ps` rewrites characters outside ASCII to suit the locale, so those alone may differ. */
const patternOf = (words: ReadonlyArray<string>): string => escape(words.join(" ")).replace(/[^ -~]+/g, ".+")

/** The pid of a job's worker, if that process can be proved to be it. No other group is ever signalled. */
export const provenWorker = (job: Job): Checked<number | undefined> =>
  Effect.gen(function* () {
    const { pid, worker_entrypoint: entrypoint, owner_token: token } = job
    if (pid === undefined || pid <= 1 || !entrypoint || !token) return undefined
    const command = yield* commandOf(pid, pid)
    if (command === undefined) return undefined
    const stateDir = (yield* Store).path()
    const spellings = [stateDir, realpathSync(stateDir)]
    const shows = (path: string): boolean =>
      new RegExp(`(^| )${patternOf([entrypoint, ...workerArguments(path, job)])} *$`).test(command)
    return spellings.some(shows) ? pid : undefined
  })

/** Whether what answers on the configured port is this job's runner, and nothing else. */
export const ownsListener = (job: Job, config: RunnerConfig): Checked<boolean> =>
  Effect.gen(function* () {
    const group = yield* provenWorker(job)
    if (group === undefined || job.base_url?.replace(/\/$/, "") !== urlOf(config)) return false
    // A simulator's runner listens by itself, as a child of the simulator. Its word in this job's log is the proof there is.
    if (config.simulator === true) return job.listening_at !== undefined
    const [listeners, members] = yield* Effect.all([listenersOn(config.local_port), membersOf(group)])
    return listeners.length > 0 && listeners.every(({ pid, loopback }) => loopback && members.includes(pid))
  }).pipe(Effect.orElseSucceed(() => false))

const QUEUED_GRACE_MILLIS = 5000

/** A job as it really is: `interrupted` if its record says active and no worker can be proved. */
export const verified = (job: Job): Checked<Job> =>
  Effect.gen(function* () {
    if (!isActive(job) || (yield* provenWorker(job)) !== undefined) return job
    const age = (yield* Clock.currentTimeMillis) - millisOf(job.created_at)
    if (job.state === "queued" && job.pid === undefined && age < QUEUED_GRACE_MILLIS) return job
    // The worker may have finished between the reading of its record and the look at its process.
    const latest = (yield* readRecord(job.id)) ?? job
    return isActive(latest) ? { ...latest, state: "interrupted" } : latest
  })

export const verifiedJobs: Checked<ReadonlyArray<Job>> = Effect.flatMap(readRecords, Effect.forEach(verified))

export const activeJobs: Checked<ReadonlyArray<Job>> = Effect.map(verifiedJobs, (jobs) => jobs.filter(isActive))

interface Orphan {
  readonly pid: number
  readonly group: number
}

/** The proof is that it is still in its worker's group, and that its command line names this state directory's own build copy. */
const isOurXcodebuild = ({ pid, group }: Orphan): Checked<boolean> =>
  Effect.gen(function* () {
    const project = join(realpathSync((yield* Store).path()), BUILD_COPY, PROJECT)
    return new RegExp(` ${patternOf(["-project", project])} `).test((yield* commandOf(pid, group)) ?? "")
  })

/** Each xcodebuild that a crashed worker left behind, which would keep the runner on the phone for ever. */
export const orphans: Checked<ReadonlyArray<Orphan>> = Effect.gen(function* () {
  const left: Array<Orphan> = []
  for (const { state, pid: group } of yield* verifiedJobs) {
    if (state !== "interrupted" || group === undefined || group <= 1) continue
    const members = yield* Effect.orElseSucceed(membersOf(group), (): ReadonlyArray<number> => [])
    if (!members.includes(group)) left.push(...members.map((pid) => ({ pid, group })))
  }
  return yield* Effect.filter(left, isOurXcodebuild)
})

export const endOrphans: Checked<void> = Effect.gen(function* () {
  for (const orphan of yield* orphans) {
    // Seconds may have gone by on the one before it.
    if (!(yield* isOurXcodebuild(orphan))) continue
    yield* signal(orphan.pid, "SIGTERM")
    // A simulator's port is not free until it has gone.
    yield* Effect.repeat(isOurXcodebuild(orphan), {
      while: (alive) => alive,
      schedule: Schedule.upTo(Schedule.spaced("100 millis"), "2 seconds")
    })
  }
})
