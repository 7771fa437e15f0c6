import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join, resolve } from "node:path"
import { decodeArguments, matching, text } from "../core/arguments.ts"
import { Settings, expandHome } from "../core/settings.ts"
import { Store } from "../store/store.ts"
import { CONFIG_FILE, DEFAULT_PORT, localUrl, Port, readSettings, wdaUrl } from "../store/config-file.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { loggedOr, runSetup, type Setup, setupFailed } from "./context.ts"
import { FORMATS } from "./formats.ts"

/** WebDriverAgent's own defaults, for requests and for the screen stream. */
export const DEVICE_PORT = 8100
export const STREAM_PORT = 9100
export const MANAGED_SOURCE = join("runtime", "WebDriverAgent")

const fields = {
  udid: matching(...FORMATS.udid),
  team_id: Schema.optional(matching(...FORMATS.team_id)),
  bundle_id: Schema.optional(matching(...FORMATS.bundle_id)),
  source_dir: text(4096),
  local_port: Port,
  device_port: Port,
  mjpeg_device_port: Schema.optional(Port),
  simulator: Schema.optional(Schema.Boolean),
  /** Only `iphone-use setup` sets this, for a person at a terminal. */
  open_to_network: Schema.optional(Schema.Boolean)
}

/** `config.json`: which phone the runner is built for, and how it is signed and reached. */
export const RunnerConfig = Schema.Struct(fields)
export type RunnerConfig = typeof RunnerConfig.Type

export const urlOf = (config: RunnerConfig): string => localUrl(config.local_port)

/** The address that calls go to, for work that can go on without one. */
export const urlInUse: Setup<string | undefined, never> = wdaUrl.pipe(loggedOr("working out WebDriverAgent's address", undefined))

export const absolutePath = (path: string, base = "."): Effect.Effect<string, never, Settings> =>
  Effect.map(Settings, ({ env }) => resolve(base, expandHome(path, env)))

export const decodeConfig = Effect.fnUntraced(function* (given: object, name: string, repair: ReadonlyArray<string>) {
  const config = yield* Effect.mapError(decodeArguments(RunnerConfig, given, [name]), ({ message }) =>
    setupFailed(message, repair)
  )
  if ((yield* RunnerBackend.runnerFor(config)).signed && (config.team_id === undefined || config.bundle_id === undefined)) {
    return yield* setupFailed(`${name} needs team_id and bundle_id, unless udid is a simulator's.`, repair)
  }
  return config
})

/** `undefined` until a phone is chosen. A file with only a port attaches to someone else's runner, and chooses none. */
export const readConfig: Setup<RunnerConfig | undefined> = Effect.gen(function* () {
  const files = yield* Store
  const repair = [`Correct ${files.path(CONFIG_FILE)}, or delete it and run \`iphone-use setup\`.`]
  const settings = yield* Effect.catchTag(readSettings(files), "InvalidConfiguration", ({ message }) =>
    setupFailed(message, repair)
  )
  if (settings?.udid === undefined) return undefined
  const known = Object.fromEntries(Object.entries(settings).filter(([name]) => Object.hasOwn(fields, name)))
  const usualPort = (yield* Settings).device === undefined ? { local_port: DEFAULT_PORT } : {}
  const given = { source_dir: MANAGED_SOURCE, ...usualPort, device_port: DEVICE_PORT, ...known }
  const config = yield* decodeConfig(given, CONFIG_FILE, repair)
  return { ...config, source_dir: yield* absolutePath(config.source_dir, files.path()) }
})

/** For work that can go on without a usable file. */
export const configIfAny: Setup<RunnerConfig | undefined, never> = readConfig.pipe(loggedOr(`reading ${CONFIG_FILE}`, undefined))

export const requireConfig: Setup<RunnerConfig> = Effect.filterOrFail(
  readConfig,
  (config) => config !== undefined,
  () => setupFailed("No phone has been configured.", [runSetup("configure")])
)
