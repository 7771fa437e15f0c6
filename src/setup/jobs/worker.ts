// The detached process that carries out one job.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Runtime from "effect/Runtime"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import { messageOf } from "../../core/failure.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { Processes } from "../../core/processes.ts"
import { scrub } from "../../core/scrub.ts"
import { type Job, jobFile, JobRecord, PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { nextStepsOf, type Setup, type SetupError, setupFailed } from "../context.ts"
import { RunnerConfig } from "../runner-config.ts"
import { buildRunner } from "./build.ts"
import { membersOf } from "./groups.ts"
import { appendLog, type Log } from "./log.ts"
import { logFile, readRecord, timestamp, withSetupLock } from "./record.ts"
import { type Note, retire, serve } from "./serve.ts"
import { fetchSource } from "./source.ts"

const partOfRecord = <A, I>(schema: Schema.Schema<A, I>, value: unknown): Setup<A> =>
  Effect.mapError(Schema.decodeUnknown(schema)(value), () => setupFailed("The job's record is damaged.", []))

const perform = Effect.fnUntraced(function* (job: Job, log: Log, note: Note) {
  yield* note({ state: "running", started_at: yield* timestamp })
  if (job.action === "fetch") {
    const directory = (yield* Store).path(PATHS.source)
    yield* note({ source_dir: directory })
    return yield* fetchSource(directory, log)
  }
  const config = yield* partOfRecord(RunnerConfig, job.config)
  if (job.action === "build") return yield* buildRunner(config, log)
  if (job.action === "start") return yield* serve(config, log, note)
  yield* note({ recovery_phase: "stopping" })
  yield* retire(yield* partOfRecord(JobRecord, job.recovery_target), config)
  yield* note({ recovery_phase: "starting" })
  return yield* serve(config, log, note, { recovery_phase: "serving" })
})

/** Ends everything else in this worker's group: politely for three seconds, then by force. */
const clearGroup: Setup<void, never> = Effect.gen(function* () {
  // The `ps` that lists the group is in it too, so each member is checked to be still alive.
  const others = membersOf(process.pid).pipe(
    Effect.flatMap(Effect.filter((pid) => (pid === process.pid ? Effect.succeed(false) : Processes.signal(pid, 0)))),
    loggedOr("list the worker's children", [])
  )
  yield* Processes.signal(-process.pid, "SIGTERM")
  const patience = Schedule.upTo(Schedule.spaced("100 millis"), "3 seconds")
  yield* Effect.repeat(others, { until: (pids) => pids.length === 0, schedule: patience })
  for (const pid of yield* others) yield* Processes.signal(pid, "SIGKILL")
})

const outcomeOf = (exit: Exit.Exit<void, SetupError>, toldToStop: boolean): Partial<Job> => {
  if (Exit.isSuccess(exit)) return { state: "succeeded" }
  if (toldToStop || Exit.isInterrupted(exit)) return { state: "stopped" }
  const advice = Option.match(Cause.failureOption(exit.cause), { onNone: () => [], onSome: nextStepsOf })
  return { state: "failed", error: scrub(messageOf(Cause.squash(exit.cause))), advice }
}

export const runJob = Effect.fnUntraced(function* (id: string, token: string) {
  const files = yield* Store
  const claimed = yield* withSetupLock(readRecord(id))
  if (claimed?.owner_token !== token || claimed.pid !== process.pid || claimed.state !== "queued") {
    return yield* setupFailed("A worker runs only the job that it was started for.", [])
  }
  // From here on, no other process writes the record.
  let job = claimed
  const note: Note = (change) => Effect.suspend(() => files.set(jobFile(id), (job = { ...job, ...change })))
  const runSync = Runtime.runSync(yield* Effect.runtime())
  const log: Log = (line) => runSync(appendLog(files.path(logFile(id)), line))
  let toldToStop = false
  // The listener is never removed, so that the worker outlives the signal that it sends to its own group.
  process.on("SIGTERM", () => (toldToStop = true))
  const finish = Effect.fnUntraced(function* (exit: Exit.Exit<void, SetupError>) {
    const outcome = outcomeOf(exit, toldToStop)
    yield* clearGroup
    yield* note({ ...outcome, completed_at: yield* timestamp }).pipe(logged("record the job's end"))
  })
  return yield* Effect.onExit(perform(job, log, note), finish)
})
