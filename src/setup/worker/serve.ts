import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { SetupFailed } from "../../core/errors.ts"
import { Store } from "../../store/store.ts"
import { xcodebuild } from "../build.ts"
import { type Setup, setupFailed } from "../context.ts"
import { type Job, timestamp } from "../job-record.ts"
import { ownsListener } from "../ownership.ts"
import { requirePortFree } from "../ports.ts"
import { awaitSilence, probeService } from "../probe.ts"
import { listenersOn, membersOf, signal } from "../processes.ts"
import type { RunnerConfig } from "../runner-config.ts"
import { forward } from "../usb/forwarder.ts"
import { type Log, runLogged, type Watcher, watchForLock } from "./child.ts"

export type Note = (change: Partial<Job>) => Setup<void>

/** The address in the line with which a runner says that it listens. */
export const listeningHost = (line: string): string | undefined =>
  /ServerURLHere->http:\/\/(.{1,64}):\d+<-ServerURLHere/.exec(line)?.[1]

/** Waits for an earlier runner to go, whose answers would pass for the new one's. It says whether that has gone. */
const outwait = (log: Log): Setup<boolean, never> =>
  Effect.gen(function* () {
    if (!(yield* probeService).reachable) return true
    log("An earlier runner still answers. Waiting for it to end.")
    const gone = yield* awaitSilence
    if (!gone) log("It has not ended. Launching the new one in its place.")
    return gone
  })

interface Ending {
  readonly failure: SetupFailed
  readonly servedMillis: number
}

/** Launches the runner, and returns when it has ended. */
const runOnce = (config: RunnerConfig, log: Log, note: Note, onceServing: Partial<Job>): Setup<Ending> =>
  Effect.gen(function* () {
    const alone = yield* outwait(log)
    const listening = yield* Deferred.make<void>()
    let started = false
    let servingSince: number | undefined
    const watch: Watcher = (line) => {
      if (listeningHost(line) === undefined) return started ? undefined : watchForLock(line)
      started = true
      Deferred.unsafeDone(listening, Effect.void)
      return undefined
    }
    const noteListening = Effect.zipRight(
      listening,
      Effect.flatMap(timestamp, (now) => note({ listening_at: now }))
    )
    const untilReady = Effect.repeat(probeService, { until: ({ ready }) => ready, schedule: Schedule.spaced("1 second") })
    const noteServing = Effect.gen(function* () {
      // xcodebuild can hold its output back, so the runner's word is needed only if an answer could be the earlier runner's.
      yield* Effect.zipRight(alone ? Effect.race(untilReady, listening) : listening, untilReady)
      started = true
      servingSince = yield* Clock.currentTimeMillis
      yield* note({ ...onceServing, service_started_at: yield* timestamp })
    })
    yield* Effect.forEach([noteListening, noteServing], Effect.forkScoped)
    const failure = yield* runLogged(xcodebuild(yield* Store, config, "test-without-building"), log, watch).pipe(
      Effect.as(setupFailed("The runner has exited.", ["Start it again."])),
      Effect.merge
    )
    return { failure, servedMillis: servingSince === undefined ? 0 : (yield* Clock.currentTimeMillis) - servingSince }
  }).pipe(Effect.scoped)

/** A runner that ends sooner than this would most likely end again. */
const PROVEN_MILLIS = 120_000
const RELAUNCH_WINDOW_MILLIS = 600_000
const RELAUNCHES_IN_WINDOW = 3

const KEEPS_ENDING =
  "The runner keeps ending. Check the cable, quit anything that captures the phone's screen (QuickTime, OBS), and start it again."

/** Runs the forwarder, and relaunches a runner that ends after serving well. It ends only by failing, or by being stopped. */
export const serve = (config: RunnerConfig, log: Log, note: Note, onceServing: Partial<Job> = {}): Setup<never> =>
  Effect.gen(function* () {
    yield* requirePortFree(config.local_port)
    if (config.simulator !== true) {
      const route = { udid: config.udid, localPort: config.local_port, devicePort: config.device_port }
      yield* Effect.mapError(forward({ ...route, log }), ({ message }) => setupFailed(message, []))
    }
    let relaunches: ReadonlyArray<number> = []
    while (true) {
      const { failure, servedMillis } = yield* runOnce(config, log, note, onceServing)
      if (servedMillis < PROVEN_MILLIS) return yield* failure
      const now = yield* Clock.currentTimeMillis
      relaunches = [...relaunches.filter((at) => now - at < RELAUNCH_WINDOW_MILLIS), now]
      if (relaunches.length > RELAUNCHES_IN_WINDOW) return yield* setupFailed(failure.message, [KEEPS_ENDING])
      yield* note({ listening_at: undefined, service_started_at: undefined })
      // A stop signals the whole group, and the runner's end can be seen before this worker's own signal.
      yield* Effect.sleep("500 millis")
      log(`${failure.message}\nIt had served for ${Math.floor(servedMillis / 60_000)} minutes, and is being started again.`)
    }
  }).pipe(Effect.scoped)

const LEAVE_IT = ["See what is running with pua_setup status, then start again."]

/** Stops the runner that a recovery replaces, and waits for its group and its port to clear. */
export const retire = (old: Job, config: RunnerConfig): Setup<void> =>
  Effect.gen(function* () {
    const { pid: group } = old
    if (group === undefined || !(yield* ownsListener(old, config))) {
      return yield* setupFailed("The runner can no longer be proved to be ours, so it was left alone.", LEAVE_IT)
    }
    yield* signal(-group, "SIGTERM")
    const isClear = Effect.gen(function* () {
      const members = yield* membersOf(group)
      const listeners = yield* listenersOn(config.local_port)
      if (config.simulator !== true && listeners.some(({ pid }) => !members.includes(pid))) {
        return yield* setupFailed(`Another program has taken port ${config.local_port}, and was left alone.`, LEAVE_IT)
      }
      return members.length + listeners.length === 0
    })
    yield* Effect.repeat(isClear, { until: (clear) => clear, schedule: Schedule.spaced("200 millis") }).pipe(
      Effect.catchTag("CommandFailed", ({ message }) => setupFailed(message, LEAVE_IT)),
      Effect.timeoutFail({
        duration: "10 seconds",
        onTimeout: () => setupFailed("The old runner did not stop in 10 s.", LEAVE_IT)
      })
    )
  })
