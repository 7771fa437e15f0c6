import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import { AppLookupUnavailable } from "../core/errors.ts"
import { logged, loggedOr } from "../core/log.ts"
import { Settings } from "../core/settings.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { configured, localUrl, sameService } from "../store/config-file.ts"
import { INSTALLED_APPS } from "../store/files.ts"
import { load, save } from "../store/store.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import type { Inventory } from "./match.ts"

const CACHE_SECONDS = 300

export const nowSeconds: Effect.Effect<number> = Effect.map(Clock.currentTimeMillis, (now) => now / 1000)

/** Whether `then` is less than `seconds` ago. A time in the future is not: it means that the clock was put back. */
export const isRecent = (seconds: number, then: number, now: number): boolean => then <= now && now - then < seconds

/** The phone's apps. A recent list is reused only if it `suffices`, since the app that is wanted may be newly installed. */
export const installedApps = Effect.fnUntraced(
  function* (suffices: (inventory: Inventory) => boolean) {
    yield* requireNotPaused
    const [{ url }, now] = [yield* Settings, yield* nowSeconds]
    const status =
      url === undefined ? undefined : yield* loggedOr("ask what kind of phone this is", undefined)(peek(routes.status, 1.5))
    const { ownApps, hasAppStore } = yield* RunnerBackend.phoneInUse(status)
    if (ownApps !== undefined) return { apps: yield* ownApps, fetched_at: now, hasAppStore, warnings: [] }

    const phone = yield* configured
    if (phone.udid === undefined) return yield* new AppLookupUnavailable("No phone has been set up here: run iphone-use setup.")
    const elsewhere = url !== undefined && !sameService(url, localUrl(phone.local_port))
    const warnings = elsewhere
      ? [`The installed apps are those of the configured phone, which may not be the one at ${url}.`]
      : []

    const device_key = hash("sha256", phone.udid)
    const cached = yield* load(INSTALLED_APPS)
    if (cached?.device_key === device_key && isRecent(CACHE_SECONDS, cached.fetched_at, now) && suffices(cached)) {
      return { ...cached, hasAppStore, warnings }
    }
    const inventory = { fetched_at: now, apps: yield* (yield* RunnerBackend.runnerFor(phone)).listApps(phone.udid) }
    yield* save(INSTALLED_APPS, { device_key, ...inventory }).pipe(logged("keep the list of installed apps"))
    return { ...inventory, hasAppStore, warnings }
  },
  Effect.mapError(({ message }) => new AppLookupUnavailable(`The installed apps could not be listed. ${message}`))
)
