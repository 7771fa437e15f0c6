import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { integer } from "../core/arguments.ts"
import { Settings, DEVICES_DIRECTORY } from "../core/settings.ts"
import { InvalidConfiguration } from "../core/errors.ts"
import { filesAt, Store, type StoreService } from "./store.ts"
import { readEditedJson } from "./edited-json.ts"

export const CONFIG_FILE = "config.json"
export const DEFAULT_PORT = 18_100

export const Port: Schema.Schema<number, number | string> = integer(1, 65_535)

export const localUrl = (port: number = DEFAULT_PORT): string => `http://127.0.0.1:${port}`

const originOf = (url: string): string => new URL(url).origin.replace("localhost", "127.0.0.1")

export const sameService = (url: string, other: string): boolean => URL.canParse(other) && originOf(url) === originOf(other)

// iOS writes a curly apostrophe into a phone's name, and people type a straight one.
const folded = (name: string): string => name.normalize().trim().toLowerCase().replaceAll("’", "'")

/** Whether a phone's name or udid is the one that a person typed. */
export const isSameName = (known: unknown, typed: string): boolean => typeof known === "string" && folded(known) === folded(typed)

export type ConfigFields = Readonly<Record<string, unknown>>

/**
 * The fields of `config.json`, or `undefined` without one. People edit it by hand, so the case of a name and the spaces around
 * a value do not count, and a blank value is one that was left out.
 */
export const readSettings = (files: StoreService): Effect.Effect<ConfigFields | undefined, InvalidConfiguration> =>
  Effect.gen(function* () {
    const fields = yield* readEditedJson(files, CONFIG_FILE)
    if (fields === undefined) return undefined
    const settings = new Map<string, unknown>()
    for (const [spelling, given] of Object.entries(fields)) {
      const [name, value] = [spelling.trim().toLowerCase(), typeof given === "string" ? given.trim() : given]
      if (value === null || value === "") continue
      if (settings.has(name)) return yield* Effect.fail(`${name} is given twice`)
      settings.set(name, value)
    }
    return Object.fromEntries(settings)
  }).pipe(Effect.mapError((reason) => new InvalidConfiguration(`${files.path(CONFIG_FILE)} cannot be used: ${reason}.`)))

/** Some of the settings, for work that can do without them: `undefined` when the file is missing, unusable or of another shape. */
export const settingsAs = <A, I>(schema: Schema.Schema<A, I>): Effect.Effect<A | undefined, never, Store> =>
  Store.pipe(
    Effect.flatMap(readSettings),
    Effect.flatMap(Schema.decodeUnknown(schema)),
    Effect.orElseSucceed(() => undefined)
  )

/** The names that `--device` has been set up with. */
export const namedDevices: Effect.Effect<ReadonlyArray<string>, never, Settings> = Effect.gen(function* () {
  const root = filesAt((yield* Settings).root)
  return yield* Effect.filter(yield* root.list(DEVICES_DIRECTORY), (name) =>
    Effect.map(root.list(join(DEVICES_DIRECTORY, name)), (files) => files.includes(CONFIG_FILE))
  )
})

/** WebDriverAgent's address. It is worked out for each call, so that a new `local_port` takes effect at once. */
export const wdaUrl: Effect.Effect<string, InvalidConfiguration, Settings | Store> = Effect.gen(function* () {
  const { device, udid, url } = yield* Settings
  if (url !== undefined) return url
  const files = yield* Store
  const settings = yield* readSettings(files)
  if (udid !== undefined && !isSameName(settings?.udid, udid)) {
    return yield* new InvalidConfiguration(`${files.path(CONFIG_FILE)} is no longer for the phone ${udid}. Start this again.`)
  }
  // Only the unnamed phone may leave its port out, since the default one is that phone's.
  if (settings !== undefined) {
    const port = yield* Effect.mapError(
      Schema.decodeUnknown(Port)(settings.local_port ?? (device === undefined ? DEFAULT_PORT : undefined)),
      () => new InvalidConfiguration(`${files.path(CONFIG_FILE)} must be a JSON object whose local_port is a port number.`)
    )
    return localUrl(port)
  }
  // The default port may belong to any of the named phones, so it is never a guess at one.
  const devices = yield* namedDevices
  if (device === undefined && devices.length === 0) return localUrl()
  const problem = device === undefined ? "No phone was chosen" : `The phone "${device}" has not been set up`
  const choices = devices.length === 0 ? "" : ` Choose one with --device: ${devices.join(", ")}.`
  return yield* new InvalidConfiguration(`${problem}.${choices} To add a phone, run: iphone-use setup --device NAME`, {
    devices
  })
})
