import * as Effect from "effect/Effect"
import { existsSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { attempt, Store } from "../../store/store.ts"
import { BUILD_FILE, fingerprintOf, xcodebuild } from "../build.ts"
import { ADVICE_ON } from "../causes.ts"
import { type Setup, setupFailed } from "../context.ts"
import { answersTo, isOnWiFiOnly, listPhones } from "../devices.ts"
import { timestamp } from "../job-record.ts"
import type { RunnerConfig } from "../runner-config.ts"
import { gitSays, prepareBuildCopy, requireSource, requireUnmodified, WDA_COMMIT, WDA_ORIGIN } from "../source.ts"
import { type Log, runLogged, watchForLock } from "./child.ts"

/** Fetches the pinned commit, going on from wherever an earlier fetch was cut off. */
export const fetchSource = (directory: string, log: Log): Setup<void> =>
  Effect.gen(function* () {
    const git = (...words: ReadonlyArray<string>): Setup<void> =>
      runLogged({ command: ["git", ...words], directory, env: { GIT_TERMINAL_PROMPT: "0" } }, log)
    yield* attempt(`create ${directory}`, () => mkdirSync(directory, { recursive: true, mode: 0o700 }))
    if (!existsSync(join(directory, ".git", "HEAD"))) yield* git("init")
    const origin = yield* Effect.orElseSucceed(gitSays(directory, "config", "--get", "remote.origin.url"), () => "")
    if (origin === "") yield* git("remote", "add", "origin", WDA_ORIGIN)
    else if (origin !== WDA_ORIGIN) {
      return yield* setupFailed(`${directory} is a checkout with a different origin.`, [
        "Move that folder away, and fetch again."
      ])
    }
    yield* requireUnmodified(directory)
    if (yield* Effect.isSuccess(requireSource(directory))) return
    yield* git("fetch", "--depth", "1", "origin", WDA_COMMIT)
    yield* git("checkout", "--detach", "FETCH_HEAD")
    yield* requireSource(directory)
  })

/** Spares minutes of building for a phone whose runner could not be reached. */
const requireCable = (config: RunnerConfig): Setup<void> =>
  Effect.gen(function* () {
    const phones = config.simulator === true ? [] : yield* Effect.orElseSucceed(listPhones, () => [])
    if (phones.filter(answersTo(config.udid)).some(isOnWiFiOnly)) yield* setupFailed("Nothing was built.", [ADVICE_ON.cable])
  })

export const buildRunner = (config: RunnerConfig, log: Log): Setup<void> =>
  Effect.gen(function* () {
    const files = yield* Store
    yield* requireCable(config)
    yield* files.remove(BUILD_FILE)
    yield* requireSource(config.source_dir)
    yield* prepareBuildCopy(config)
    yield* runLogged(xcodebuild(files, config, "build-for-testing"), log, watchForLock)
    yield* files.write(BUILD_FILE, { config_fingerprint: fingerprintOf(config), commit: WDA_COMMIT, built_at: yield* timestamp })
  })
