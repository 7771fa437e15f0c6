import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { channelFault } from "../core/advice.ts"
import { Call } from "../core/call.ts"
import {
  ActionUncertain,
  ForegroundUnavailable,
  ObservationRequired,
  type PolicyDenied,
  PuaTimeout,
  type ReadError,
  type StateUnavailable,
  type ToolError,
  type WriteError
} from "../core/errors.ts"
import { audit, type WriteSubject } from "../owner/audit.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { Policy, requireAllowedApp, requireWritable, restrictsApps } from "../owner/policy.ts"
import { SPRINGBOARD } from "../screen/screen.ts"
import type { Store } from "../store/store.ts"
import { wdaUrl } from "../store/config-file.ts"
import { noteAnswer, noteStalls, noteWrite, readJournal } from "./journal.ts"
import { exchange, type FailedExchange, type Message } from "./exchange.ts"
import { hasFailed, lessonsOf, noteApp, noteAssumption } from "./lessons.ts"
import { awaitQueue, stalled } from "./queue.ts"
import { endpointOf, type Route, routes } from "./routes.ts"
import {
  dropSession,
  endSession,
  ensureSession,
  isSessionGone,
  preferApp,
  Session,
  type SessionContext,
  type Tuning
} from "./session.ts"

export type WdaContext = SessionContext | Policy

export interface Request extends Message {
  /** Settings to have in force for this request. */
  readonly tuning?: Tuning
  /** A write that may begin to open an app: its bundle id, or nothing if that is not known. */
  readonly opens?: string | undefined
}

/** Tests for one of WebDriverAgent's own refusals, such as `no such alert`. */
export const refusedWith =
  (code: string) =>
  (error: ToolError): boolean =>
    error._tag === "WdaError" && error.code === code

/** A request that WebDriverAgent could not serve, although its session and its link to XCTest are sound. */
export const isRefusal = (error: ToolError): boolean =>
  error._tag === "WdaError" && !isSessionGone(error) && channelFault(error) === undefined

/** Siri's glow around the screen. It is listed as an active app although nobody can see it, and cannot be read. */
const OVERLAY = /^com\.apple\.siri\.IntelligentLight$/

export const bundleIdsOf = (apps: ReadonlyArray<{ readonly bundleId?: string | null | undefined }>): ReadonlyArray<string> =>
  apps.flatMap(({ bundleId }) => (bundleId && !OVERLAY.test(bundleId) ? [bundleId] : []))

/** The app that WebDriverAgent addresses. It costs the phone a snapshot. */
export const addressedApp = (tuning: Tuning = {}): Effect.Effect<string | undefined, ReadError, WdaContext> =>
  Effect.map(read(routes.foregroundInSession, { tuning: { snapshotMaxDepth: 1, ...tuning } }), (app) => app.bundleId ?? undefined)

/** The active apps, at no snapshot. `undefined` where WebDriverAgent's list cannot be had, or has proved wrong. */
export const listedApps: Effect.Effect<ReadonlyArray<string> | undefined, ReadError, WdaContext> = Effect.gen(function* () {
  if (yield* hasFailed("app_list")) return undefined
  return yield* read(routes.activeApps).pipe(
    Effect.map(bundleIdsOf),
    Effect.catchIf(isRefusal, () => Effect.as(noteAssumption("app_list", "doubted"), undefined))
  )
})

/** The bundle ids of the active apps, or else of the one in front. */
const activeApps: Effect.Effect<ReadonlyArray<string>, ReadError, WdaContext> = Effect.gen(function* () {
  const listed = yield* listedApps
  return listed?.length ? listed : [(yield* addressedApp()) ?? "unknown"]
})

/** WebDriverAgent has two ways of saying that it could not identify an app. */
export const isRealApp = (bundleId: string | null | undefined): bundleId is string =>
  Boolean(bundleId) && bundleId !== "unknown" && !bundleId?.startsWith("local.pid.")

export const requireAllowedApps = (
  apps: ReadonlyArray<string>
): Effect.Effect<void, ForegroundUnavailable | PolicyDenied, Policy> =>
  Effect.gen(function* () {
    if (apps.length === 0 || !apps.every(isRealApp)) {
      return yield* new ForegroundUnavailable("The policy limits apps, and the app in front cannot be identified.", {
        foreground_app: apps[0] ?? null
      })
    }
    yield* Effect.forEach(apps, requireAllowedApp)
  })

/** Asks the phone what is in front, because an app can get there by a link, a notification or the owner's hand. */
const requireAllowedScreen: Effect.Effect<void, ReadError, WdaContext> = Effect.flatMap(Policy, (policy) =>
  restrictsApps(policy) ? Effect.flatMap(activeApps, requireAllowedApps) : Effect.void
)

/** Which app ran a read out of time can be asked only once the queue is free again. */
const blameSlowRead: Effect.Effect<void, ReadError, WdaContext> = Effect.gen(function* () {
  const app = (yield* readJournal).slow
    ? (yield* listedApps)?.find((each, _, all) => each !== SPRINGBOARD || all.length === 1)
    : undefined
  if (app === undefined) return
  const timeouts = ((yield* lessonsOf(app)).timeouts ?? 0) + 1
  yield* noteApp(app, { heavy: true, timeouts, timed_out_at: yield* Clock.currentTimeMillis })
})

const addressesApp = (route: Route): boolean =>
  !route.sessionless && (route.onScreen || route === routes.windowSize || route === routes.foregroundInSession)

/**
 * Steers WebDriverAgent past an invisible overlay, which `failure` may name, to the app under it. Says whether there is
 * one. That can hide a system alert from the page source, so it is undone as soon as the overlay has gone.
 */
const nameRealApp = (failure: string): Effect.Effect<boolean, ReadError, WdaContext> =>
  Effect.gen(function* () {
    const all = (yield* read(routes.activeApps)).flatMap(({ bundleId }) => bundleId ?? [])
    const real = all.filter((app) => !OVERLAY.test(app) && !failure.includes(app))
    const app = real.length === all.length ? undefined : (real.find((each) => each !== SPRINGBOARD) ?? real[0])
    if (app === undefined && failure === "" && all.includes((yield* Session).resting.defaultActiveApplication) && all.length > 1)
      return true
    yield* preferApp(app ?? "auto")
    if (app !== undefined || failure === "") yield* noteAssumption("active_app", app === undefined ? "held" : "failed")
    return app !== undefined
  })

/** Everything that has to hold before a request goes out. Gives the address and the session to send it to. */
const clearToSend = (
  route: Route,
  { tuning }: Request
): Effect.Effect<readonly [string, string | undefined], ReadError, WdaContext> =>
  Effect.gen(function* () {
    yield* requireNotPaused
    const url = yield* wdaUrl
    if (!route.skipsQueue && (yield* awaitQueue)) yield* blameSlowRead
    if (addressesApp(route) && (yield* hasFailed("active_app"))) yield* nameRealApp("")
    if (route.onScreen) yield* requireAllowedScreen
    const session = yield* Session
    // Settings that an earlier call left changed are put back before anything else is asked of the phone.
    const leftChanged =
      session.restorePending &&
      session.inForce === undefined &&
      route !== routes.status &&
      (yield* readJournal).stalls === undefined
    if (route.sessionless && !leftChanged) return [url, undefined] as const
    const sessionId = yield* ensureSession(url, tuning ?? (route.onScreen || addressesApp(route) ? {} : undefined)).pipe(
      Effect.catchTag("PuaTimeout", stalled)
    )
    // The owner may have paused while the session was being prepared.
    yield* requireNotPaused
    return [url, sessionId] as const
  })

const readOnce = <Reply>(route: Route<"read", Reply>, request: Request): Effect.Effect<Reply, ReadError, WdaContext> =>
  Effect.gen(function* () {
    const [url, sessionId] = yield* clearToSend(route, request)
    const endAt = (yield* Clock.currentTimeMillis) + (request.seconds ?? route.seconds) * 1000
    const send = Effect.flatMap(Clock.currentTimeMillis, (now) =>
      Effect.mapError(exchange(url, sessionId, route, { ...request, seconds: (endAt - now) / 1000 }), ({ error }) => error)
    )
    const abandon = route.skipsQueue ? Effect.void : noteStalls(0)
    // Never after a timeout: the first request is still in WebDriverAgent's queue, and a second would wait behind it.
    const reply = yield* send.pipe(
      Effect.catchTags({ PuaUnreachable: () => send, PuaTransportError: () => send }),
      Effect.tapError((error) => (isSessionGone(error) ? dropSession : Effect.void)),
      Effect.catchTag("PuaTimeout", (error) =>
        route.path === routes.locked.path ? stalled(error) : Effect.zipRight(abandon, error)
      ),
      Effect.onInterrupt(() => abandon)
    )
    // What was read while the owner began to sign in, or a blocked app came forward, is not passed on.
    if (route.onScreen) yield* Effect.zipRight(requireNotPaused, requireAllowedScreen)
    return reply
  })

const lostTheApp = (error: ToolError): boolean =>
  isRefusal(error) && error.code === "stale element reference" && /application|kAXErrorServerNotFound/i.test(error.message)

/** Sends a request that changes nothing. It is repeated once after a broken connection, in a new session, or past an overlay. */
export const read = <Reply>(route: Route<"read", Reply>, request: Request = {}): Effect.Effect<Reply, ReadError, WdaContext> =>
  Effect.retry(readOnce(route, request), {
    while: (error) => isSessionGone(error) && request.element === undefined,
    times: 1
  }).pipe(
    Effect.catchIf(
      (error) => addressesApp(route) && request.element === undefined && lostTheApp(error),
      (error) => Effect.flatMap(nameRealApp(error.message), (named) => (named ? readOnce(route, request) : Effect.fail(error)))
    )
  )

/** Fails if nothing may be sent that changes the phone. */
export const requireWritesAllowed: Effect.Effect<void, PolicyDenied | ObservationRequired | StateUnavailable, Policy | Store> =
  Effect.gen(function* () {
    yield* requireWritable
    const { unconfirmed } = yield* readJournal
    if (unconfirmed !== undefined) {
      return yield* new ObservationRequired(
        `Nobody has seen whether ${unconfirmed} took effect. Observe the screen before acting again.`
      )
    }
  })

/** Errors that WebDriverAgent raises before it has begun. */
const BAD_REQUESTS = new Set(["invalid argument", "invalid selector", "unknown command", "unsupported operation"])

/** Errors that stop a step before it acts. Typing into a field has several: its tap can be what makes the field go stale. */
const BAD_TARGETS = new Set([
  "no such alert",
  "no such element",
  "stale element reference",
  "invalid element state",
  "element not visible",
  "element not interactable",
  "element click intercepted"
])

/** An app that keeps to one orientation is reported as a server error, after WebDriverAgent has waited for it to turn. */
export const wouldNotRotate = (error: ToolError): boolean => error._tag === "WdaError" && /unable to rotate/i.test(error.message)

/** iOS would not open the app: it is missing, the phone is locked, or a sheet of the system's has come up in its place. */
export const wouldNotLaunch = (error: ToolError): boolean =>
  error._tag === "WdaError" && /failed to launch|could not open/i.test(error.message)

const judge = (route: Route, { error, delivered }: FailedExchange): WriteError => {
  const refused =
    (route === routes.rotate && wouldNotRotate(error)) ||
    (route === routes.launch && wouldNotLaunch(error)) ||
    BAD_REQUESTS.has(error.code) ||
    (BAD_TARGETS.has(error.code) && !route.manySteps)
  if (!delivered || refused) return error
  // A write whose session ends is answered with `invalid session id` at once, even while it goes on running.
  const code = "transport_error" in error.details || isSessionGone(error) ? "action_uncertain" : error.code
  const details = isSessionGone(error) ? { cause: { code: error.code } } : error.details
  return new ActionUncertain(
    code,
    `${error.message.replace(/\.?$/, ".")} The action may have happened, and was not sent again.`,
    details
  )
}

const LEAST_MILLIS_FOR_A_WRITE = 4000

/** Sends a request that changes the phone, exactly once. It is noted on disk first, so that a kill cannot hide it. */
export const write = <Reply>(
  route: Route<"write", Reply>,
  request: Request = {},
  subject?: WriteSubject
): Effect.Effect<Reply, WriteError, WdaContext> =>
  Effect.gen(function* () {
    yield* requireWritesAllowed
    const [url, sessionId] = yield* clearToSend(route, request)
    const call = yield* Call
    if (call.endAt - (yield* Clock.currentTimeMillis) < LEAST_MILLIS_FOR_A_WRITE) {
      return yield* new PuaTimeout("The call has too little time left to see an action through, so none was sent.")
    }
    const logged = { tool: call.tool, request: endpointOf(route) }
    yield* audit({ event: "write", ...logged, by: call.byPerson ? "person" : "agent", subject })
    yield* noteWrite(`${call.tool} (${logged.request})`, {
      opens: request.opens,
      shallow: request.tuning?.snapshotMaxDepth === 1 || undefined
    })
    call.showsScreen = false
    const reply = yield* Effect.catchAll(exchange(url, sessionId, route, request), (failed) =>
      Effect.gen(function* () {
        const error = judge(route, failed)
        if (isSessionGone(failed.error)) yield* dropSession
        if (!error.uncertain) yield* noteAnswer(false)
        if (error.uncertain && failed.error._tag === "PuaTimeout") yield* noteStalls(0)
        if (error.uncertain && "transport_error" in error.details && !route.sessionless) yield* endSession(url, sessionId ?? "")
        yield* Effect.ignore(audit({ event: "write_failed", ...logged, code: error.code, uncertain: error.uncertain }))
        return yield* Effect.fail(error)
      })
    )
    call.writes++
    yield* noteAnswer(true)
    return reply
  })
