// Which app is in front, as far as WebDriverAgent can say.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { ForegroundUnavailable } from "../core/errors.ts"
import { Policy, requireAllowedApp, restrictsApps } from "../owner/policy.ts"
import { type Screen, SPRINGBOARD } from "../screen/screen.ts"
import type { Lessons } from "../store/files.ts"
import { readJournal } from "./journal.ts"
import { hasFailed, lessonsOf, noteApp, noteAssumption, readLessons } from "./lessons.ts"
import { isRefusal } from "./refusals.ts"
import { routes } from "./routes.ts"
import type { Session, Tuning } from "./session.ts"
import { read } from "./wda.ts"

/** Siri's glow around the screen. It is listed as an active app although nobody can see it, and cannot be read. */
const OVERLAY = /^com\.apple\.siri\.IntelligentLight$/

export const bundleIdsOf = (apps: ReadonlyArray<{ readonly bundleId?: string | null | undefined }>): ReadonlyArray<string> =>
  apps.flatMap(({ bundleId }) => (bundleId && !OVERLAY.test(bundleId) ? [bundleId] : []))

/** WebDriverAgent has two ways of saying that it could not identify an app. */
export const isRealApp = (bundleId: string | null | undefined): bundleId is string =>
  Boolean(bundleId) && bundleId !== "unknown" && !bundleId?.startsWith("local.pid.")

/** The app that WebDriverAgent sends requests to. Asking costs the phone a snapshot. */
export const addressedApp = Effect.fnUntraced(function* (tuning: Tuning = {}) {
  return (yield* read(routes.foregroundInSession, { tuning: { snapshotMaxDepth: 1, ...tuning } })).bundleId ?? undefined
})

/** The active apps, which cost no snapshot. `undefined` if WebDriverAgent refuses the list, or it has proved wrong here. */
const listedApps = Effect.gen(function* () {
  if (yield* hasFailed("app_list")) return undefined
  return yield* Effect.catchIf(Effect.map(read(routes.activeApps), bundleIdsOf), isRefusal, () =>
    Effect.as(noteAssumption("app_list", "doubted"), undefined)
  )
})

/** A faulty list holds only SpringBoard, so that answer is trusted only once the list has been seen to hold another app. */
const isTrusted = (listed: ReadonlyArray<string>, { assumptions }: Lessons): boolean =>
  listed.some((app) => app !== SPRINGBOARD) || (listed.length > 0 && assumptions.app_list === "confirmed")

/** The bundle id of the app in front. Only when several are active does that cost the phone a snapshot. */
export const foregroundApp = Effect.gen(function* () {
  const listed = (yield* listedApps) ?? []
  const app =
    listed.length === 1 && isRealApp(listed[0]) && isTrusted(listed, yield* readLessons) ? listed[0] : yield* addressedApp()
  if (isRealApp(app)) return app
  return yield* new ForegroundUnavailable("WebDriverAgent cannot tell which app is in front.", { foreground_app: app ?? null })
})

/**
 * The processes that are active beside a screen's app: SpringBoard for an alert or a banner, or the one behind a system
 * sheet. SpringBoard stands in where the list cannot be trusted. `undefined` if the app is no longer in front.
 */
export const appsBeside = Effect.fnUntraced(function* ({ app }: Screen) {
  const listed = yield* listedApps
  if (listed?.includes(app)) {
    if (app !== SPRINGBOARD) yield* noteAssumption("app_list", "confirmed")
    return listed.filter((each) => each !== app)
  }
  if ((yield* addressedApp()) !== app) return undefined
  if (listed !== undefined) yield* noteAssumption("app_list", "failed")
  return app === SPRINGBOARD ? [] : [SPRINGBOARD]
})

export const requireAllowedApps = Effect.fnUntraced(function* (apps: ReadonlyArray<string>) {
  if (apps.length === 0 || !apps.every(isRealApp))
    return yield* new ForegroundUnavailable("The policy limits apps, and the app in front cannot be identified.", {
      foreground_app: apps[0] ?? null
    })
  yield* Effect.forEach(apps, requireAllowedApp)
})

/** Asks the phone what is in front, because an app can get there by a link, a notification or the owner's hand. */
export const requireAllowedScreen = Effect.gen(function* () {
  if (!restrictsApps(yield* Policy)) return
  const listed = (yield* listedApps) ?? []
  yield* requireAllowedApps(isTrusted(listed, yield* readLessons) ? listed : [(yield* addressedApp()) ?? "unknown"])
})

/** Records a timed-out read against the app in front. Asking which app that is has to wait until the queue is free. */
export const blameSlowRead = Effect.gen(function* () {
  const app = (yield* readJournal).slow
    ? (yield* listedApps)?.find((each, _, all) => each !== SPRINGBOARD || all.length === 1)
    : undefined
  if (app === undefined) return
  yield* noteApp(app, {
    heavy: true,
    timeouts: ((yield* lessonsOf(app)).timeouts ?? 0) + 1,
    timed_out_at: yield* Clock.currentTimeMillis
  })
})

/**
 * Points WebDriverAgent at the app under an invisible overlay, and says whether it did. `failure` is an error message that may
 * name the overlay. Pointing at an app can hide a system alert from the page source, so it is undone once the overlay has gone.
 */
export const steerPastOverlay = Effect.fnUntraced(function* (session: Session, failure?: string) {
  const all = (yield* read(routes.activeApps)).flatMap(({ bundleId }) => bundleId ?? [])
  const real = all.filter((app) => !OVERLAY.test(app) && !failure?.includes(app))
  const app = real.length === all.length ? undefined : (real.find((each) => each !== SPRINGBOARD) ?? real[0])
  // Change nothing: an overlay that is known only from an earlier error message may still be among the active apps.
  if (app === undefined && (failure !== undefined || (all.length > 1 && all.includes(session.preferredApp)))) return false
  session.prefer(app ?? "auto")
  yield* noteAssumption("active_app", app === undefined ? "confirmed" : "failed")
  return app !== undefined
})
