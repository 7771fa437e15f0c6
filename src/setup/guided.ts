// `iphone-use setup`: the actions in turn, for a person.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { type Job, PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { build, fetch, FOREIGN_RUNNER, start, stop } from "./actions.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { ADVICE_ON } from "./causes.ts"
import { type Choices, chooseConfig, type Guide } from "./choices.ts"
import { saveConfig } from "./configure.ts"
import { nextStepsOf, type Setup, setupFailed } from "./context.ts"
import { inspectComputer, missingForBuild } from "./doctor.ts"
import { awaitSilence, examine, probeService, RESTART_ELSEWHERE } from "./health.ts"
import { fingerprintOf, requireBuild, requireSourceFor } from "./jobs/build.ts"
import { activeJobs, orphans } from "./jobs/ownership.ts"
import { isActive, isRunner } from "./jobs/record.ts"
import { WDA_VERSION } from "./jobs/source.ts"
import { isOutOfReach, waitFor } from "./jobs/view.ts"
import { absolutePath, readConfig, type RunnerConfig } from "./runner-config.ts"

const POLL_SECONDS = 1
const PROGRESS_MILLIS = 15_000
const START_LIMIT_MILLIS = 300_000

/** Follows a job until it has succeeded or its runner answers, with a line of progress now and then. */
const follow = Effect.fnUntraced(function* (guide: Guide, first: Job) {
  const startedAt = yield* Clock.currentTimeMillis
  let spokeAt = startedAt
  while (true) {
    const { job, wait_reason: reason } = yield* waitFor(first, POLL_SECONDS)
    if (reason === "service_ready" || job.state === "succeeded") return
    const now = yield* Clock.currentTimeMillis
    const details = { job_id: job.id, log_path: job.log_path }
    if (!isActive(job)) return yield* setupFailed(job.error ?? `The ${job.action} job was ${job.state}.`, job.next_steps, details)
    if (isOutOfReach(job, now)) return yield* setupFailed("The runner does not answer.", job.next_steps, details)
    if (isRunner(job) && now - startedAt > START_LIMIT_MILLIS) {
      const steps = [
        ...job.next_steps,
        "Look for a prompt on the phone. To try afresh: `iphone-use setup --restart`. To give up: `iphone-use setup --stop`."
      ]
      return yield* setupFailed("The runner has not started in five minutes, and is still trying.", steps, details)
    }
    if (now - spokeAt < PROGRESS_MILLIS) continue
    spokeAt = now
    yield* guide.say(`  ${Math.round((now - startedAt) / 1000)} s: ${job.log_tail.split("\n").at(-1)?.trim().slice(0, 70)}`)
  }
})

/** Whether there is a runner of ours to stop. It fails if what answers is someone else's. */
const findOwnRunner: Setup<boolean> = Effect.gen(function* () {
  if ((yield* activeJobs).some(isRunner) || (yield* orphans).length > 0) return true
  if (!(yield* probeService).reachable) return false
  return yield* setupFailed("What answers was not started by this set-up, so it was left alone.", [RESTART_ELSEWHERE])
})

/** A real phone's runner stops answering when its forwarder ends, but may still be running. The next worker waits for it. */
const stopForRestart: Setup<void> = Effect.gen(function* () {
  yield* stop(undefined)
  if ((yield* activeJobs).length === 0 && (yield* awaitSilence)) return
  const remedy = "Run this again. If it stays so, restart the phone or the simulator."
  yield* setupFailed("The old runner was told to stop, and has not done so.", [remedy])
})

/** Fails unless this computer has the programs that it needs, and the options are of use on it. */
const requireEquipped = Effect.fnUntraced(function* (choices: Choices) {
  const { prebuilt } = yield* RunnerBackend.runnerFor({ simulator: choices.simulator })
  const missing = prebuilt === undefined ? missingForBuild(yield* inspectComputer) : yield* prebuilt.missing
  if (missing.length > 0) return yield* setupFailed(`This computer cannot ${prebuilt ? "start" : "build"} the runner.`, missing)
  const { team, sourceDir, rebuild, openToNetwork, developerImage: image } = choices
  if (prebuilt !== undefined && (team || sourceDir || rebuild || openToNetwork)) {
    return yield* setupFailed("--team, --source-dir, --rebuild and --open-to-network are for building, which takes a Mac.", [
      "Leave them out here."
    ])
  }
  if (image === undefined) return
  if (prebuilt === undefined) return yield* setupFailed("Xcode mounts its own developer image.", ["Leave out --developer-image."])
  if (!existsSync(yield* absolutePath(image))) return yield* setupFailed(`There is no developer image at ${image}.`, [])
})

export interface Prepared {
  readonly config: RunnerConfig
  /** The steps that were missing. */
  readonly done: ReadonlyArray<string>
  readonly note?: string
}

/** Does whichever of configure, fetch, build and start are missing. */
export const prepareRunner = Effect.fnUntraced(function* (guide: Guide, choices: Choices) {
  const mustStop = choices.restart && (yield* findOwnRunner)
  yield* requireEquipped(choices)
  const previous = yield* readConfig
  const config = yield* chooseConfig(guide, choices, previous)
  const done: Array<string> = []

  const makeWay = Effect.gen(function* () {
    if ((yield* activeJobs).length === 0) return
    yield* guide.say("Stopping what was started before.")
    yield* stop(undefined)
  })
  const run = Effect.fnUntraced(function* (step: string, saying: string, launch: Setup<{ readonly job: Job }>) {
    yield* guide.say(saying)
    // A fetch or a build that an earlier run left going is joined.
    if (!(yield* activeJobs).every((job) => job.action === step)) yield* makeWay
    yield* follow(guide, (yield* launch).job)
    done.push(step)
  })
  const buildRunner = run("build", "Building the runner. The first time takes a few minutes.", build)
  const startRunner: Setup<string | undefined> = Effect.gen(function* () {
    const started = yield* start(0)
    if ("already_ready" in started) {
      const { service, note } = started
      if (service.health === "busy_or_hung") return yield* setupFailed("The phone is not READY.", [note], { service })
      return note.startsWith(FOREIGN_RUNNER) ? FOREIGN_RUNNER : undefined
    }
    // A runner that worked and then stopped answering will not start, so fail without waiting five minutes for it.
    const { trouble } = started.service.ready ? { trouble: undefined } : yield* examine(started.service)
    if (trouble !== undefined) return yield* setupFailed("The phone is not READY.", [trouble])
    const { whileStarting } = yield* RunnerBackend.runnerFor(config)
    yield* guide.say(`Starting the runner.${whileStarting === undefined ? "" : ` ${whileStarting}`}`)
    yield* follow(guide, started.job)
    done.push("start")
    return undefined
  })

  if (mustStop) {
    yield* Effect.zipRight(guide.say("Stopping the runner."), stopForRestart)
    done.push("stop")
  }
  if (previous === undefined || fingerprintOf(previous) !== fingerprintOf(config)) {
    yield* Effect.zipRight(makeWay, saveConfig(config))
    done.push("configure")
  }
  const managed = config.source_dir === (yield* Store).path(PATHS.source)
  if (managed && (yield* Effect.isFailure(requireSourceFor(config)))) {
    yield* run("fetch", `Fetching WebDriverAgent ${WDA_VERSION}.`, fetch)
  }
  if (choices.rebuild || (yield* Effect.isFailure(requireBuild(config)))) yield* buildRunner
  // The phone may refuse a profile as expired that looked valid here. One rebuild renews it.
  const note = yield* Effect.catchIf(
    startRunner,
    (error) => !done.includes("build") && nextStepsOf(error).includes(ADVICE_ON.expired),
    () => Effect.zipRight(buildRunner, startRunner)
  )
  return { config, done, ...(note !== undefined && { note }) } satisfies Prepared
})
