import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import * as Settings from "../../core/settings.ts"
import { type InvalidConfiguration, messageOf } from "../../core/errors.ts"
import { filesAt, Store } from "../../store/store.ts"
import * as Transport from "../../wda/transport.ts"
import { nextStepsOf, type Setup, type SetupError, setupFailed } from "../context.ts"
import { appendLog } from "../job-log.ts"
import { type Job, jobFile, JobRecord, logFile, readRecord, timestamp, withSetupLock } from "../job-record.ts"
import { membersOf, signal } from "../processes.ts"
import { MANAGED_SOURCE, RunnerConfig } from "../runner-config.ts"
import { scrub } from "../scrub.ts"
import type { Log } from "./child.ts"
import { buildRunner, fetchSource } from "./prepare.ts"
import { type Note, retire, serve } from "./serve.ts"

const partOfRecord = <A, I>(schema: Schema.Schema<A, I>, value: unknown): Setup<A> =>
  Effect.mapError(Schema.decodeUnknown(schema)(value), () => setupFailed("The job's record is damaged.", []))

const perform = (job: Job, log: Log, note: Note): Setup<void> =>
  Effect.gen(function* () {
    if (job.action === "fetch") {
      const directory = (yield* Store).path(MANAGED_SOURCE)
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
  const isAlive = (pid: number): Effect.Effect<boolean> => Effect.isSuccess(Effect.try(() => process.kill(pid, 0)))
  // The `ps` that lists the group is in it too, and has gone by the time that its list is read.
  const others = membersOf(process.pid).pipe(
    Effect.flatMap(Effect.filter((pid) => (pid === process.pid ? Effect.succeed(false) : isAlive(pid)))),
    Effect.orElseSucceed(() => [])
  )
  yield* signal(-process.pid, "SIGTERM")
  const patience = Schedule.upTo(Schedule.spaced("100 millis"), "3 seconds")
  yield* Effect.repeat(others, { until: (pids) => pids.length === 0, schedule: patience })
  yield* Effect.forEach(yield* others, (pid) => signal(pid, "SIGKILL"))
})

const outcomeOf = (exit: Exit.Exit<void, SetupError>, toldToStop: boolean): Partial<Job> => {
  if (Exit.isSuccess(exit)) return { state: "succeeded" }
  if (toldToStop || Exit.isInterrupted(exit)) return { state: "stopped" }
  const advice = Option.match(Cause.failureOption(exit.cause), { onNone: () => [], onSome: nextStepsOf })
  return { state: "failed", error: scrub(messageOf(Cause.squash(exit.cause))), advice }
}

const work = (id: string, token: string): Setup<void> =>
  Effect.gen(function* () {
    const files = yield* Store
    const claimed = yield* withSetupLock(readRecord(id))
    if (claimed?.owner_token !== token || claimed.pid !== process.pid || claimed.state !== "queued") {
      return yield* setupFailed("A worker runs only the job that it was started for.", [])
    }
    // From here on the record is this process's alone to write.
    let job = claimed
    const note: Note = (change) => Effect.suspend(() => files.write(jobFile(id), (job = { ...job, ...change })))
    const log: Log = (line) => appendLog(files.path(logFile(id)), line)
    let toldToStop = false
    // The listener stays, so that the worker outlives the signal that it sends to its own group.
    process.on("SIGTERM", () => (toldToStop = true))
    const finish = (exit: Exit.Exit<void, SetupError>): Setup<void, never> =>
      Effect.gen(function* () {
        const outcome = outcomeOf(exit, toldToStop)
        yield* clearGroup
        yield* Effect.ignore(note({ ...outcome, completed_at: yield* timestamp }))
      })
    yield* note({ state: "running", started_at: yield* timestamp }).pipe(
      Effect.zipRight(perform(job, log, note)),
      Effect.onExit(finish)
    )
  })

/** Runs one job, given what follows `--worker` on the command line. */
export const runWorker = (words: ReadonlyArray<string>): Effect.Effect<void, SetupError | InvalidConfiguration> => {
  const [stateDir, id = "", token, flag, url] = words
  if (!stateDir || !/^[\da-f]{32}$/.test(id) || !token || flag !== "--base-url" || !url) {
    return setupFailed("--worker is for the jobs that iphone-use starts by itself.", [])
  }
  const services = Layer.mergeAll(Settings.layer({ stateDir, url }), Layer.succeed(Store, filesAt(stateDir)), Transport.layer)
  return Effect.provide(work(id, token), services)
}
