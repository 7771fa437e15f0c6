// The job that keeps a runner going.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { logged } from "../../core/log.ts"
import { Processes } from "../../core/processes.ts"
import type { Job } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { type Launch, RunnerBackend } from "../backends/backend.ts"
import { isTrueWithin, type Setup, setupFailed } from "../context.ts"
import { awaitSilence, probeService } from "../health.ts"
import { listenersOn, requirePortFree } from "../ports.ts"
import type { RunnerConfig } from "../runner-config.ts"
import { membersOf } from "./groups.ts"
import { type Log, runLogged, type Watcher, watchForLock } from "./log.ts"
import { ownsListener } from "./ownership.ts"
import { timestamp } from "./record.ts"

/** Changes the job's record. */
export type Note = (change: Partial<Job>) => Setup<void>

/** The address in the line with which a runner says that it listens. */
export const listeningHost = (line: string): string | undefined =>
  /ServerURLHere->http:\/\/(.{1,64}):\d+<-ServerURLHere/.exec(line)?.[1]

/** Waits for any earlier runner to go, since its answers would pass for the new one's. Says whether it has gone. */
const awaitEarlierRunner = Effect.fnUntraced(function* (log: Log) {
  if (!(yield* probeService).reachable) return true
  log("An earlier runner still answers. Waiting for it to end.")
  const gone = yield* awaitSilence
  if (!gone) log("It has not ended. Launching the new one in its place.")
  return gone
})

/** Launches the runner. When it has ended, gives the reason and how long it served. */
const runOnce = Effect.fnUntraced(function* (launch: Launch, log: Log, note: Note, onceServing: Partial<Job>) {
  const alone = yield* awaitEarlierRunner(log)
  const listening = yield* Effect.makeLatch()
  let started = false
  let servingSince: number | undefined
  const watch: Watcher = (line) => {
    if (listeningHost(line) === undefined) return started ? undefined : watchForLock(line)
    started = true
    listening.unsafeOpen()
    return undefined
  }
  const noteListening = listening.whenOpen(Effect.flatMap(timestamp, (now) => note({ listening_at: now })))
  const untilReady = Effect.repeat(probeService, { until: ({ ready }) => ready, schedule: Schedule.spaced("1 second") })
  const noteServing = Effect.gen(function* () {
    // xcodebuild can delay the "listening" line, so it is required only if an earlier runner could be the one answering.
    yield* Effect.zipRight(alone ? Effect.race(untilReady, listening.await) : listening.await, untilReady)
    started = true
    servingSince = yield* Clock.currentTimeMillis
    yield* note({ ...onceServing, service_started_at: yield* timestamp })
  })
  for (const noting of [noteListening, noteServing]) yield* Effect.forkScoped(logged("record the runner's start")(noting))
  const exited = setupFailed("The runner has exited.", ["Start it again."])
  const failure = yield* Effect.merge(Effect.as(launch(watch), exited))
  return { failure, servedMillis: servingSince === undefined ? 0 : (yield* Clock.currentTimeMillis) - servingSince }
}, Effect.scoped)

/** A runner that ends sooner than this would most likely end again, so it is not relaunched. */
const SERVED_WELL_MILLIS = 120_000
const RELAUNCH_WINDOW_MILLIS = 600_000
const RELAUNCHES_IN_WINDOW = 3

const KEEPS_ENDING =
  "The runner keeps ending. Check the cable, quit anything that captures the phone's screen (QuickTime, OBS), and start it again."

/** Runs the forwarder, and relaunches a runner that ends after serving well. It ends only by failing, or by being stopped. */
export const serve = Effect.fnUntraced(function* (config: RunnerConfig, log: Log, note: Note, onceServing: Partial<Job> = {}) {
  yield* requirePortFree(config.local_port)
  const runner = yield* RunnerBackend.runnerFor(config)
  yield* Effect.mapError(runner.forward(config, log), ({ message }) => setupFailed(message, []))
  const launch: Launch =
    runner.prebuilt === undefined
      ? (watch) => Effect.flatMap(Store, (files) => runLogged(runner.invocation(files, config, "launch"), log, watch))
      : yield* runner.prebuilt.launcher(config, log)
  let relaunches: ReadonlyArray<number> = []
  while (true) {
    const { failure, servedMillis } = yield* runOnce(launch, log, note, onceServing)
    if (servedMillis < SERVED_WELL_MILLIS) return yield* failure
    const now = yield* Clock.currentTimeMillis
    relaunches = [...relaunches.filter((at) => now - at < RELAUNCH_WINDOW_MILLIS), now]
    if (relaunches.length > RELAUNCHES_IN_WINDOW) return yield* setupFailed(failure.message, [KEEPS_ENDING])
    yield* note({ listening_at: undefined, service_started_at: undefined })
    // A stop signals the whole group, and may reach the runner first. The pause lets it reach this worker before a relaunch.
    yield* Effect.sleep("500 millis")
    log(`${failure.message}\nIt had served for ${Math.floor(servedMillis / 60_000)} minutes, and is being started again.`)
  }
}, Effect.scoped)

const LEAVE_IT = ["See what is running with pua_setup status, then start again."]

/** Stops the runner that a recovery replaces, and waits for its group and its port to clear. */
export const retire = Effect.fnUntraced(function* (old: Job, config: RunnerConfig) {
  const { pid: group } = old
  if (group === undefined || !(yield* ownsListener(old, config))) {
    return yield* setupFailed("The runner can no longer be proved to be ours, so it was left alone.", LEAVE_IT)
  }
  const { forwarded } = yield* RunnerBackend.runnerFor(config)
  yield* Processes.signal(-group, "SIGTERM")
  const isClear = Effect.gen(function* () {
    const members = yield* membersOf(group)
    const listeners = yield* listenersOn(config.local_port)
    if (forwarded && listeners.some(({ pid }) => !members.includes(pid))) {
      return yield* setupFailed(`Another program has taken port ${config.local_port}, and was left alone.`, LEAVE_IT)
    }
    return members.length + listeners.length === 0
  })
  const cleared = yield* Effect.mapError(isTrueWithin(10, isClear, 200), ({ message }) => setupFailed(message, LEAVE_IT))
  if (!cleared) yield* setupFailed("The old runner did not stop in 10 s.", LEAVE_IT)
})
