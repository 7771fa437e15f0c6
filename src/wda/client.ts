// Implements `Wda`: the checks before each request, and the handling of its failure.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { type ToolError, WdaError } from "../core/errors.ts"
import { Metrics } from "../core/metrics.ts"
import { Settings } from "../core/settings.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { Store } from "../store/store.ts"
import { blameSlowRead, requireAllowedScreen, steerPastOverlay } from "./active-apps.ts"
import { Endpoint } from "./endpoint.ts"
import { exchange } from "./exchange.ts"
import { noteInJournal, readJournal } from "./journal.ts"
import { hasFailed } from "./lessons.ts"
import { requireWritesAllowed, sendOnce } from "./once.ts"
import { awaitQueue, isQueueBlocked, stalled } from "./queue.ts"
import { isSessionGone, isStale, writeErrorFor } from "./refusals.ts"
import { endpointOf, type Route, routes } from "./routes.ts"
import { Session, sharedSession } from "./session.ts"
import { type Request, Wda, type WdaService } from "./wda.ts"

const addressesApp = (route: Route): boolean =>
  !route.sessionless && (route.onScreen || route === routes.windowSize || route === routes.foregroundInSession)

const clearToSend = Effect.fnUntraced(function* (session: Session, route: Route, { tuning }: Request) {
  yield* requireNotPaused
  const sentBefore = session.sent
  if (!route.skipsQueue && (yield* awaitQueue(session))) yield* blameSlowRead
  if (addressesApp(route) && (yield* hasFailed("active_app"))) yield* steerPastOverlay(session)
  if (route.onScreen) yield* requireAllowedScreen
  // Settings that an earlier call left changed are put back before anything else is asked of the phone.
  const leftChanged = session.changedBy === "earlier" && route !== routes.status && (yield* readJournal).stalls === undefined
  const wanted = tuning ?? (route.onScreen || addressesApp(route) ? {} : undefined)
  if (!route.sessionless || leftChanged)
    yield* Effect.catchTag(session.prepare(wanted), "PuaTimeout", (error) => stalled(session, error))
  // The owner may have paused while any of those requests ran.
  if (session.sent !== sentBefore) yield* requireNotPaused
})

const readOnce = Effect.fnUntraced(function* <Reply>(session: Session, route: Route<"read", Reply>, request: Request) {
  yield* clearToSend(session, route, request)
  const endAt = (yield* Clock.currentTimeMillis) + (request.seconds ?? route.seconds) * 1000
  const send = Effect.flatMap(Clock.currentTimeMillis, (now) =>
    Effect.mapError(session.send(route, { ...request, seconds: (endAt - now) / 1000 }), ({ error }) => error)
  )
  const abandon = route.skipsQueue ? Effect.void : noteInJournal({ stalls: 0 })
  // Never after a timeout: the first request is still in WebDriverAgent's queue, and a second would wait behind it.
  const reply = yield* send.pipe(
    Effect.catchTags({ PuaUnreachable: () => send, PuaTransportError: () => send }),
    Effect.tapError((error) => (isSessionGone(error) ? session.drop : Effect.void)),
    Effect.catchTag("PuaTimeout", (error) =>
      route.path === routes.locked.path ? stalled(session, error) : Effect.zipRight(abandon, error)
    ),
    Effect.onInterrupt(() => abandon)
  )
  // Checked again, to discard the reply if a pause began or a blocked app came to the front during the read.
  if (route.onScreen) yield* Effect.zipRight(requireNotPaused, requireAllowedScreen)
  return reply
})

const lostTheApp = (error: ToolError): boolean => isStale(error) && /application|kAXErrorServerNotFound/i.test(error.message)

const read = <Reply>(session: Session, route: Route<"read", Reply>, request: Request = {}) => {
  const once = readOnce(session, route, request)
  // An element's id means nothing in another session or another app.
  if (request.element !== undefined) return once
  return Effect.catchIf(
    Effect.retry(once, { while: isSessionGone, times: 1 }),
    (error) => addressesApp(route) && lostTheApp(error),
    (error) => Effect.flatMap(steerPastOverlay(session, error.message), (steered) => (steered ? once : Effect.fail(error)))
  )
}

const write = Effect.fnUntraced(function* <Reply>(session: Session, route: Route<"write", Reply>, request: Request = {}) {
  yield* requireWritesAllowed
  yield* clearToSend(session, route, request)
  const { subject, opens, drags, tuning } = request
  const send = Effect.catchAll(
    Effect.suspend(() => session.send(route, request)),
    Effect.fnUntraced(function* (failed) {
      const error = writeErrorFor(route, failed)
      if (isSessionGone(failed.error)) yield* session.drop
      if (error.uncertain && failed.error._tag === "PuaTimeout") yield* noteInJournal({ stalls: 0 })
      if (error.uncertain && error.transport_error !== undefined && !route.sessionless) yield* session.end
      return yield* Effect.fail(error)
    })
  )
  const shallow = tuning?.snapshotMaxDepth === 1 || undefined
  return yield* sendOnce({ request: endpointOf(route), subject, opens, drags, shallow }, send)
})

const peek = Effect.fnUntraced(function* <Reply>(url: string, route: Route<"read", Reply>, seconds: number) {
  const sessionId = route.sessionless ? "" : (yield* sharedSession(url))?.session_id
  // Only the holder of the lock may start a session.
  if (sessionId === undefined) return yield* new WdaError("invalid session id", "There is no session.")
  return yield* Effect.mapError(exchange({ url, sessionId }, route, { seconds }), ({ error }) => error)
})

export const makeWda = Effect.gen(function* () {
  const [settings, endpoint] = [yield* Settings, yield* Endpoint]
  const session = new Session(settings.typingFrequency, (yield* Metrics).noteRequest)
  const below = Context.add(Context.make(Settings, settings), Store, yield* Store)
  const own = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.provide(work, services)
  const restoreSettings = Effect.suspend(() =>
    session.changedBy === "this" ? Effect.zipRight(requireNotPaused, session.prepare({})) : Effect.void
  )
  const wda: WdaService = {
    read: (route, request) => own(read(session, route, request)),
    write: (route, request) => own(write(session, route, request)),
    peek: (route, seconds) => own(Effect.flatMap(endpoint.url, (url) => peek(url, route, seconds))),
    adoptSession: Effect.provide(Effect.flatMap(endpoint.url, session.adopt), below),
    sessionId: Effect.sync(() => session.id),
    dropSession: Effect.provide(session.drop, below),
    tune: (tuning) => own(clearToSend(session, routes.settings, { tuning })),
    restoreSettings: Effect.provide(restoreSettings, below),
    distrustSettings: Effect.sync(() => session.distrust()),
    keepLimits: Effect.suspend(() => Effect.map(wda.read(routes.settings, { tuning: {} }), (limits) => session.restAt(limits))),
    isBlocked: Effect.provide(isQueueBlocked(session), below)
  }
  const services: Context.Context<Settings | Store | Wda> = Context.add(below, Wda, wda)
  return wda
})
