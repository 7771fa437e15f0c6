import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { hash } from "node:crypto"
import { Settings } from "../core/settings.ts"
import { AppLookupUnavailable } from "../core/errors.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { Store } from "../store/store.ts"
import { localUrl, Port, sameService, settingsAs } from "../store/config-file.ts"
import type { WdaContext } from "../wda/client.ts"
import { exchange } from "../wda/exchange.ts"
import { routes } from "../wda/routes.ts"
import { runCommand, runDevicectl } from "../setup/command.ts"
import type { App, Inventory } from "./match.ts"

const CACHE_FILE = "apps-installed-cache.json"
const CACHE_SECONDS = 300
const COMMAND_SECONDS = 10

const Text = Schema.optional(Schema.NullOr(Schema.String))
const Entry = Schema.Struct({ bundleIdentifier: Text, bundleId: Text, bundleID: Text, name: Text, displayName: Text })
const Entries = Schema.Union(Schema.Array(Entry), Schema.Record({ key: Schema.String, value: Entry }))
const DevicectlApps = Schema.parseJson(
  Schema.Struct({ result: Schema.Union(Schema.Struct({ apps: Entries }), Schema.Struct({ installedApps: Entries })) })
)
const SimctlApps = Schema.Record({ key: Schema.String, value: Schema.Struct({ CFBundleDisplayName: Text, CFBundleName: Text }) })

const Phone = Schema.Struct({
  udid: Schema.String.pipe(Schema.pattern(/^[A-Za-z\d][A-Za-z\d-]{7,63}$/)),
  simulator: Schema.optional(Schema.Boolean),
  local_port: Schema.optional(Port)
})
const Cache = Schema.Struct({
  device_key: Schema.String,
  fetched_at: Schema.Number,
  apps: Schema.Array(Schema.Struct({ name: Schema.String, bundle_id: Schema.String }))
})

export const nowSeconds: Effect.Effect<number> = Effect.map(Clock.currentTimeMillis, (now) => now / 1000)

/** A time in the future is left over from a clock that has been put back. */
export const isWithin = (seconds: number, then: number, now: number): boolean => then <= now && now - then < seconds

/** Reads the JSON of `devicectl device info apps`. A report of a failure is never taken for an empty phone. */
export const parseDevicectlApps = (json: string): Effect.Effect<ReadonlyArray<App>, AppLookupUnavailable> =>
  Schema.decode(DevicectlApps)(json).pipe(
    Effect.mapError(() => new AppLookupUnavailable("devicectl gave no list of apps.")),
    Effect.map(({ result }) => {
      const entries = "apps" in result ? result.apps : result.installedApps
      return Object.entries<typeof Entry.Type>(entries).flatMap(([key, entry]) => {
        const id = entry.bundleIdentifier ?? entry.bundleId ?? entry.bundleID ?? (Array.isArray(entries) ? undefined : key)
        return id ? [{ name: entry.name || entry.displayName || id, bundle_id: id }] : []
      })
    })
  )

/** `simctl listapps` prints a plist in the old OpenStep notation. */
export const parseSimctlApps = (text: string): Effect.Effect<ReadonlyArray<App>, AppLookupUnavailable> =>
  Effect.tryPromise(async () => (await import("plist")).parseOpenStep(text)).pipe(
    Effect.flatMap(Schema.decodeUnknown(SimctlApps)),
    Effect.mapError(() => new AppLookupUnavailable("simctl gave no list of apps.")),
    Effect.map((apps) =>
      Object.entries(apps).map(([id, app]) => ({ name: app.CFBundleDisplayName || app.CFBundleName || id, bundle_id: id }))
    )
  )

const askXcode = ({ udid, simulator }: typeof Phone.Type) =>
  simulator
    ? Effect.flatMap(runCommand(["xcrun", "simctl", "listapps", udid], COMMAND_SECONDS), parseSimctlApps)
    : Effect.flatMap(
        runDevicectl(["device", "info", "apps", "--device", udid, "--include-all-apps", "--timeout", "8"], COMMAND_SECONDS),
        parseDevicectlApps
      )

const virtualApps = (url: string): Effect.Effect<Option.Option<ReadonlyArray<App>>, never, WdaContext> =>
  exchange(url, undefined, routes.status, { seconds: 1.5 }).pipe(
    Effect.filterOrFail((status) => status.virtual === true),
    Effect.zipRight(exchange(url, undefined, routes.virtualApps, { seconds: 5 })),
    Effect.option
  )

export interface Listing extends Inventory {
  readonly virtual?: boolean
  readonly warning?: string | undefined
}

/** The phone's apps. A recent list is reused only if it `suffices`, since the app that is wanted may be newly installed. */
export const installedApps = (
  suffices: (inventory: Inventory) => boolean
): Effect.Effect<Listing, AppLookupUnavailable, WdaContext> =>
  Effect.gen(function* () {
    yield* requireNotPaused
    const [{ url }, files, now] = [yield* Settings, yield* Store, yield* nowSeconds]
    const virtual = url === undefined ? Option.none() : yield* virtualApps(url)
    if (Option.isSome(virtual)) return { apps: virtual.value, fetched_at: now, virtual: true }

    const phone = yield* settingsAs(Phone)
    if (phone === undefined) return yield* new AppLookupUnavailable("No phone has been set up here: run iphone-use setup.")
    const elsewhere = url !== undefined && !sameService(url, localUrl(phone.local_port))
    const warning = elsewhere
      ? `The installed apps are those of the configured phone, which may not be the one at ${url}.`
      : undefined

    const device_key = hash("sha256", phone.udid)
    const cached = yield* files.read(CACHE_FILE, Cache)
    if (cached?.device_key === device_key && isWithin(CACHE_SECONDS, cached.fetched_at, now) && suffices(cached)) {
      return { ...cached, warning }
    }
    const inventory = { fetched_at: now, apps: yield* askXcode(phone) }
    yield* Effect.ignore(files.write(CACHE_FILE, { device_key, ...inventory }))
    return { ...inventory, warning }
  }).pipe(Effect.mapError(({ message }) => new AppLookupUnavailable(`The installed apps could not be listed. ${message}`)))
