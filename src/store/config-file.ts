import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { decodeArguments, integer, matching, text } from "../core/arguments.ts"
import { InvalidConfiguration } from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"
import { DEVICES_DIRECTORY, Settings } from "../core/settings.ts"
import { Flag, maybe, named, struct } from "../core/shapes.ts"
import { type Folder, folderAt } from "./disk.ts"
import { readEditedJson } from "./edited-json.ts"
import { PATHS } from "./files.ts"
import { FORMATS } from "./formats.ts"
import { Store } from "./store.ts"

export const DEFAULT_PORT = 18_100

export const Port: Schema.Schema<number, number | string> = integer(1, 65_535)

export const localUrl = (port: number = DEFAULT_PORT): string => `http://127.0.0.1:${port}`

const originOf = (url: string): string => new URL(url).origin.replace("localhost", "127.0.0.1")

export const sameService = (url: string, other: string): boolean => URL.canParse(other) && originOf(url) === originOf(other)

// iOS writes a curly apostrophe into a phone's name, and people type a straight one.
const folded = (name: string): string => name.normalize().trim().toLowerCase().replaceAll("’", "'")

/** Whether a phone's name or udid is the one that a person typed. */
export const isSameName = (known: unknown, typed: string): boolean => typeof known === "string" && folded(known) === folded(typed)

export const ConfigFields = struct(() => ({
  udid: maybe(matching(...FORMATS.udid)),
  team_id: maybe(matching(...FORMATS.team_id)),
  bundle_id: maybe(matching(...FORMATS.bundle_id)),
  source_dir: maybe(text(4096)),
  ...named(maybe(Port))("local_port", "device_port", "mjpeg_device_port"),
  /** Apple's developer image, for go-ios to mount after the phone has restarted. */
  developer_image: maybe(text(4096)),
  simulator: maybe(Flag),
  /** Whether go-ios starts the runner, in place of Xcode. */
  go_ios: maybe(Flag),
  /** Only `iphone-use setup` sets this, for a person at a terminal. */
  open_to_network: maybe(Flag)
}))

/** Which phone the runner is built for, and how it is signed and reached. */
export type ConfigFields = typeof ConfigFields.Type

/** Most work needs only a field or two, so a wrong field is left out of `fields`, and its error goes in `mistakes`. */
export interface ConfigFile {
  readonly fields: ConfigFields
  readonly mistakes: ReadonlyMap<string, string>
}

const decode = (given: ReadonlyArray<readonly [string, unknown]>, mistakes: ConfigFile["mistakes"]): ConfigFile =>
  Either.match(decodeArguments(ConfigFields, Object.fromEntries(given), [PATHS.config]), {
    onRight: (fields) => ({ fields, mistakes }),
    onLeft: ({ argument_path = "", message }) => {
      const wrong = argument_path.slice(PATHS.config.length + 1)
      return decode(
        given.filter(([name]) => name !== wrong),
        new Map([...mistakes, [wrong, message]])
      )
    }
  })

/**
 * `config.json`, or `undefined` without one. People edit it by hand, so the case of a name and the spaces around a value do
 * not count, and a blank value is one that was left out.
 */
export const readConfigFile = Effect.fnUntraced(
  function* (files: Folder) {
    const fields = yield* readEditedJson(files, PATHS.config)
    if (fields === undefined) return undefined
    const settings = new Map<string, unknown>()
    for (const [spelling, given] of Object.entries(fields)) {
      const [name, value] = [spelling.trim().toLowerCase(), typeof given === "string" ? given.trim() : given]
      if (value === null || value === "") continue
      if (settings.has(name)) return yield* Effect.fail(`${name} is given twice`)
      settings.set(name, value)
    }
    const known = Object.keys(ConfigFields.fields())
    return decode(
      [...settings].filter(([name]) => known.includes(name)),
      new Map()
    )
  },
  (reading, files) =>
    Effect.mapError(reading, (reason) => new InvalidConfiguration(`${files.path(PATHS.config)} cannot be used: ${reason}.`))
)

/** For work that can do without the file. */
export const configured: Effect.Effect<ConfigFields, never, Store> = Effect.flatMap(Store, readConfigFile).pipe(
  loggedOr("read the configuration", undefined),
  Effect.map((file) => file?.fields ?? {})
)

/** The names that `--device` has been set up with. */
export const namedDevices: Effect.Effect<ReadonlyArray<string>, never, Settings> = Effect.gen(function* () {
  const root = folderAt((yield* Settings).root)
  return yield* Effect.filter(yield* root.list(DEVICES_DIRECTORY), (name) =>
    Effect.map(root.list(join(DEVICES_DIRECTORY, name)), (files) => files.includes(PATHS.config))
  )
})

export const CHOOSE_A_PHONE = {
  next_step: "List the phones, and reserve the one that the task is for.",
  next_tool: "pua_phones",
  next_arguments: { action: "list" },
  replay_action: false
}

/** WebDriverAgent's address. It is worked out for each call, so that a new `local_port` takes effect at once. */
export const wdaUrl: Effect.Effect<string, InvalidConfiguration, Settings | Store> = Effect.gen(function* () {
  const { device, udid, url } = yield* Settings
  if (url !== undefined) return url
  const files = yield* Store
  const file = yield* readConfigFile(files)
  if (udid !== undefined && !isSameName(file?.fields.udid, udid)) {
    return yield* new InvalidConfiguration(`${files.path(PATHS.config)} is no longer for the phone ${udid}. Start this again.`)
  }
  // Only the unnamed phone may leave its port out, since the default one is that phone's.
  if (file !== undefined) {
    const port = file.fields.local_port ?? (device === undefined && !file.mistakes.has("local_port") ? DEFAULT_PORT : undefined)
    if (port !== undefined) return localUrl(port)
    return yield* new InvalidConfiguration(`${files.path(PATHS.config)} must be a JSON object whose local_port is a port number.`)
  }
  // Without a file, the default port is used only if no named phone exists, since it could be one of theirs.
  const devices = yield* namedDevices
  if (device === undefined && devices.length === 0) return localUrl()
  const problem = device === undefined ? "No phone was chosen" : `The phone "${device}" has not been set up`
  const choices = devices.length === 0 ? "" : ` Choose one with --device: ${devices.join(", ")}.`

  return yield* new InvalidConfiguration(`${problem}.${choices} To add a phone, run: iphone-use setup --device NAME`, {
    devices,
    ...(device === undefined && { recovery: CHOOSE_A_PHONE })
  })
})
