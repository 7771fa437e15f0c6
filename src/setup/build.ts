import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { unicodeEscape } from "../screen/text.ts"
import { Store, type StoreService } from "../store/store.ts"
import { ADVICE_ON } from "./causes.ts"
import type { CommandLine } from "./command.ts"
import { runSetup, type Setup, setupFailed } from "./context.ts"
import type { RunnerConfig } from "./runner-config.ts"
import { provisioning } from "./signing.ts"
import { BUILD_COPY, LOOPBACK, LOOPBACK_EDITS, PROJECT, WDA_COMMIT } from "./source.ts"

export const BUILD_FILE = "build.json"

/** SHA-256 of flat JSON as Python writes it: sorted keys, spaced separators, and only ASCII. */
export const digestOf = (fields: object): string => {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${JSON.stringify(name)}: ${JSON.stringify(value)}`)
  const ascii = `{${pairs.join(", ")}}`.replace(/[\u007f-\uffff]/g, unicodeEscape)
  return createHash("sha256").update(ascii).digest("hex")
}

/** The binding is part of it, so that a build whose sockets are open is never taken for one whose sockets are closed. */
export const fingerprintOf = (config: RunnerConfig): string =>
  digestOf(config.open_to_network === true ? config : { ...config, use_ip: LOOPBACK, edits: LOOPBACK_EDITS })

export interface Invocation {
  readonly command: CommandLine
  readonly directory: string
  readonly env: Readonly<Record<string, string>>
}

export const xcodebuild = (
  files: StoreService,
  config: RunnerConfig,
  action: "build-for-testing" | "test-without-building"
): Invocation => {
  const signing =
    config.simulator === true
      ? ["CODE_SIGNING_ALLOWED=NO"]
      : [
          "-allowProvisioningUpdates",
          `DEVELOPMENT_TEAM=${config.team_id}`,
          "CODE_SIGN_STYLE=Automatic",
          "CODE_SIGN_IDENTITY=Apple Development",
          `PRODUCT_BUNDLE_IDENTIFIER=${config.bundle_id}`
        ]
  const flags = {
    "-project": files.path(join(BUILD_COPY, PROJECT)),
    "-scheme": "WebDriverAgentRunner",
    "-configuration": "Debug",
    "-destination": `id=${config.udid}`,
    "-derivedDataPath": files.path("derived_data")
  }
  const forRunner = Object.entries({
    USE_PORT: config.device_port,
    ...(config.open_to_network !== true && { USE_IP: LOOPBACK }),
    ...(config.mjpeg_device_port !== undefined && { MJPEG_SERVER_PORT: config.mjpeg_device_port })
  })
  return {
    command: [
      "xcodebuild",
      ...Object.entries(flags).flat(),
      ...signing,
      // The scheme fills the runner's environment from the build settings of the same names.
      ...forRunner.map(([name, value]) => `${name}=${value}`),
      action
    ],
    directory: files.path(BUILD_COPY),
    env: {
      // xcodebuild also hands the runner any variable with this prefix, whatever the scheme says.
      ...Object.fromEntries(forRunner.map(([name, value]) => [`TEST_RUNNER_${name}`, String(value)])),
      NSUnbufferedIO: "YES"
    }
  }
}

const BuildRecord = Schema.Struct({ config_fingerprint: Schema.String, commit: Schema.String })

/** Fails unless there is a build of this configuration that a phone would still launch. */
export const requireBuild = (config: RunnerConfig): Setup<void> =>
  Effect.gen(function* () {
    const files = yield* Store
    const built = yield* files.read(BUILD_FILE, BuildRecord)
    const matches = built?.config_fingerprint === fingerprintOf(config) && built.commit === WDA_COMMIT
    if (!matches || !existsSync(files.path(join(BUILD_COPY, PROJECT)))) {
      return yield* setupFailed("The runner has not been built for this configuration.", [runSetup("build")])
    }
    if (config.simulator !== true && (yield* provisioning).expired === true) {
      return yield* setupFailed("The runner's provisioning profile has expired.", [ADVICE_ON.expired])
    }
  })
