import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hash } from "node:crypto"
import { AppLookupUnavailable } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { Settings } from "../core/settings.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { loggedOr } from "../setup/context.ts"
import { localUrl, Port, sameService, settingsAs } from "../store/config-file.ts"
import { Store } from "../store/store.ts"
import { exchange } from "../wda/exchange.ts"
import { routes } from "../wda/routes.ts"
import type { Inventory } from "./match.ts"

const CACHE_FILE = "apps-installed-cache.json"
const CACHE_SECONDS = 300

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

const statusAt = (url: string) =>
  exchange(url, undefined, routes.status, { seconds: 1.5 }).pipe(
    Effect.mapError(({ error }) => error),
    loggedOr(`asking what kind of phone is at ${url}`, undefined)
  )

/** The phone's apps. A recent list is reused only if it `suffices`, since the app that is wanted may be newly installed. */
export const installedApps = Effect.fnUntraced(
  function* (suffices: (inventory: Inventory) => boolean) {
    yield* requireNotPaused
    const [{ url }, files, now] = [yield* Settings, yield* Store, yield* nowSeconds]
    const { ownApps, hasAppStore } = yield* RunnerBackend.phoneInUse(url === undefined ? undefined : yield* statusAt(url))
    if (ownApps !== undefined) return { apps: yield* ownApps, fetched_at: now, hasAppStore, warnings: [] }

    const phone = yield* settingsAs(Phone)
    if (phone === undefined) return yield* new AppLookupUnavailable("No phone has been set up here: run iphone-use setup.")
    const elsewhere = url !== undefined && !sameService(url, localUrl(phone.local_port))
    const warnings = elsewhere
      ? [`The installed apps are those of the configured phone, which may not be the one at ${url}.`]
      : []

    const device_key = hash("sha256", phone.udid)
    const cached = yield* files.read(CACHE_FILE, Cache)
    if (cached?.device_key === device_key && isWithin(CACHE_SECONDS, cached.fetched_at, now) && suffices(cached)) {
      return { ...cached, hasAppStore, warnings }
    }
    const inventory = { fetched_at: now, apps: yield* (yield* RunnerBackend.runnerFor(phone)).listApps(phone.udid) }
    yield* files.write(CACHE_FILE, { device_key, ...inventory }).pipe(logged("keeping the list of installed apps"))
    return { ...inventory, hasAppStore, warnings }
  },
  Effect.mapError(({ message }) => new AppLookupUnavailable(`The installed apps could not be listed. ${message}`))
)
