import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { decodeArguments } from "../core/arguments.ts"
import { loggedOr } from "../core/log.ts"
import { expandHome, Settings } from "../core/settings.ts"
import { struct } from "../core/shapes.ts"
import { ConfigFields, DEFAULT_PORT, localUrl, Port, readConfigFile } from "../store/config-file.ts"
import { PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { RunnerBackend } from "./backends/backend.ts"
import { runSetup, type Setup, setupFailed } from "./context.ts"

/** WebDriverAgent's own defaults, for requests and for the screen stream. */
export const DEVICE_PORT = 8100
export const STREAM_PORT = 9100

export const RunnerConfig = struct(() => {
  const fields = ConfigFields.fields()
  return { ...fields, udid: fields.udid.from, source_dir: fields.source_dir.from, local_port: Port, device_port: Port }
})

/** A configuration that has all that a build needs. */
export type RunnerConfig = typeof RunnerConfig.Type

export const LOOPBACK = "127.0.0.1"

/** The environment that tells the runner where to listen. */
export const runnerVariables = (config: RunnerConfig): ReadonlyArray<readonly [string, string | number]> =>
  Object.entries({
    USE_PORT: config.device_port,
    ...(config.open_to_network !== true && { USE_IP: LOOPBACK }),
    ...(config.mjpeg_device_port !== undefined && { MJPEG_SERVER_PORT: config.mjpeg_device_port })
  })

/** Bundle ids are unique across all of Apple's teams, so the team's id goes into it. */
export const bundleIdFor = (team: string): string => `dev.iphone-use.team-${team.toLowerCase()}.runner`

export const isOwnBundleId = (id: string): boolean => id === bundleIdFor(/team-(\w+)/.exec(id)?.[1] ?? "")

export const urlOf = (config: RunnerConfig): string => localUrl(config.local_port)

/** The address that calls go to, for work that can go on without one. */
export const urlInUse: Setup<string | undefined, never> = Endpoint.url.pipe(
  loggedOr("work out WebDriverAgent's address", undefined)
)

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
  const repair = [`Correct ${files.path(PATHS.config)}, or delete it and run \`iphone-use setup\`.`]
  const file = yield* Effect.mapError(readConfigFile(files), ({ message }) => setupFailed(message, repair))
  if (file === undefined || (file.fields.udid === undefined && !file.mistakes.has("udid"))) return undefined
  for (const mistake of file.mistakes.values()) return yield* setupFailed(mistake, repair)
  const usualPort = (yield* Settings).device === undefined ? { local_port: DEFAULT_PORT } : {}
  const given = { source_dir: PATHS.source, ...usualPort, device_port: DEVICE_PORT, ...file.fields }
  const config = yield* decodeConfig(given, PATHS.config, repair)
  const image = config.developer_image && { developer_image: yield* absolutePath(config.developer_image, files.path()) }
  return { ...config, source_dir: yield* absolutePath(config.source_dir, files.path()), ...image }
})

/** For work that can go on without a usable file. */
export const configIfAny: Setup<RunnerConfig | undefined, never> = readConfig.pipe(loggedOr(`read ${PATHS.config}`, undefined))

export const requireConfig: Setup<RunnerConfig> = Effect.filterOrFail(
  readConfig,
  (config) => config !== undefined,
  () => setupFailed("No phone has been configured.", [runSetup("configure")])
)
