import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import { loggedOr } from "../../core/log.ts"
import { unicodeEscape } from "../../screen/text.ts"
import { BUILD, PATHS } from "../../store/files.ts"
import { load, Store } from "../../store/store.ts"
import { RunnerBackend } from "../backends/backend.ts"
import { answersTo, isOnWiFiOnly } from "../backends/devices.ts"
import { ADVICE_ON } from "../causes.ts"
import { runSetup, type Setup, setupFailed } from "../context.ts"
import { LOOPBACK, type RunnerConfig } from "../runner-config.ts"
import { type Log, runLogged, watchForLock } from "./log.ts"
import { timestamp } from "./record.ts"
import { LOOPBACK_EDITS, prepareBuildCopy, PROJECT, requireSource, WDA_COMMIT } from "./source.ts"

/** SHA-256 of flat JSON as Python writes it: sorted keys, spaced separators, and only ASCII. */
export const digestOf = (fields: object): string => {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`)
  return hash("sha256", `{${pairs.join(", ")}}`.replace(/[\u007f-\uffff]/g, unicodeEscape))
}

/** Identifies a build. The loopback edits count, so that a build that is open to the network never passes for a closed one. */
export const fingerprintOf = (config: RunnerConfig): string =>
  digestOf(config.open_to_network === true ? config : { ...config, use_ip: LOOPBACK, edits: LOOPBACK_EDITS })

/** Whether this computer builds the runner. If not, there is no source or build to look for. */
export const isBuiltHere = (config: RunnerConfig | undefined): Effect.Effect<boolean, never, RunnerBackend> =>
  Effect.map(RunnerBackend.runnerFor(config), ({ prebuilt }) => prebuilt === undefined)

export const requireSourceFor = (config: RunnerConfig): Setup<void> =>
  Effect.asVoid(Effect.whenEffect(requireSource(config.source_dir), isBuiltHere(config)))

/** Fails unless there is a build of this configuration that a phone would still launch. */
export const requireBuild = Effect.fnUntraced(function* (config: RunnerConfig) {
  if (!(yield* isBuiltHere(config))) return
  const files = yield* Store
  const built = yield* load(BUILD)
  const matches = built?.config_fingerprint === fingerprintOf(config) && built.commit === WDA_COMMIT
  if (!matches || !(yield* files.list(PATHS.buildCopy)).includes(PROJECT)) {
    yield* setupFailed("The runner has not been built for this configuration.", [runSetup("build")])
  }
  const runner = yield* RunnerBackend.runnerFor(config)
  if (yield* runner.profileExpired) yield* setupFailed("The runner's provisioning profile has expired.", [ADVICE_ON.expired])
})

export const buildRunner = Effect.fnUntraced(function* (config: RunnerConfig, log: Log) {
  const files = yield* Store
  const runner = yield* RunnerBackend.runnerFor(config)
  // This spares minutes of building for a phone whose runner could not be reached.
  const phones = yield* runner.listPhones.pipe(loggedOr("check that the phone is on its cable", []))
  if (phones.filter(answersTo(config.udid)).some(isOnWiFiOnly)) yield* setupFailed("Nothing was built.", [ADVICE_ON.cable])
  yield* files.set(BUILD, undefined)
  yield* requireSource(config.source_dir)
  yield* prepareBuildCopy(config)
  yield* runLogged(runner.invocation(files, config, "build"), log, watchForLock)
  yield* files.set(BUILD, { config_fingerprint: fingerprintOf(config), commit: WDA_COMMIT, built_at: yield* timestamp })
})
