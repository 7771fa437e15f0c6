import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { Call } from "../core/call.ts"
import { Settings } from "../core/settings.ts"
import { type InvalidConfiguration, type ReadError, type StateUnavailable, withDetails } from "../core/errors.ts"
import type { Metrics } from "../core/metrics.ts"
import { Store } from "../store/store.ts"
import { wdaUrl } from "../store/config-file.ts"
import { type ChannelError, exchange } from "./exchange.ts"
import { noteRunner } from "./lessons.ts"
import { routes, SessionId, SnapshotLimits } from "./routes.ts"
import type { Transport } from "./transport.ts"

export const SESSION_FILE = "session.json"

export type Limits = typeof SnapshotLimits.Type

/** Settings that are changed for a request or two, and put back before the call ends. */
export interface Tuning extends Limits {
  /** Only 0 or 2: anything in between has stalled a read for 18 s. */
  readonly animationCoolOffTimeout?: 0 | 2 | undefined
  /** Among several active apps, WebDriverAgent addresses the one that owns this point. */
  readonly activeAppDetectionPoint?: string | undefined
}

export const DEFAULT_DEPTH = 50

const RESTING = {
  animationCoolOffTimeout: 0,
  snapshotMaxDepth: DEFAULT_DEPTH,
  snapshotMaxChildren: 2_147_483_647,
  // On every phone either way up, and below a notification's banner, which would make SpringBoard the app in front.
  activeAppDetectionPoint: "160,300",
  defaultActiveApplication: "auto"
}
type Tunable = typeof RESTING

const SETTINGS = {
  waitForIdleTimeout: 0,
  shouldUseCompactResponses: false,
  elementResponseAttributes: "type,label,rect,enabled,attribute/name,attribute/value,attribute/placeholderValue",
  // Captures as PNG, which is what the reply holds, so the phone converts nothing.
  screenshotQuality: 0,
  // A stream that is scaled or turned takes so much of the processor that iOS kills the runner.
  mjpegScalingFactor: 100,
  mjpegFixOrientation: false
}

const Stored = Schema.Struct({ url: Schema.String, session_id: SessionId, settings_restore: Schema.optional(SnapshotLimits) })

/** This process's view of the one WebDriverAgent session, which every process shares through `session.json`. */
export interface SessionState {
  id: string | undefined
  /** The settings between calls. */
  resting: Tunable
  /** The settings in force, or `undefined` when they have to be applied before anything relies on them. */
  inForce: Tunable | undefined
  /** Whether `session.json` says that settings have to be put back. */
  restorePending: boolean
}

export class Session extends Context.Tag("iphone-use/Session")<Session, SessionState>() {}

const noSession = (): SessionState => ({ id: undefined, resting: RESTING, inForce: undefined, restorePending: false })

export const layer: Layer.Layer<Session> = Layer.sync(Session, noSession)

export type SessionContext = Session | Settings | Store | Transport | Metrics | Call

const save = (url: string, restorePending: boolean): Effect.Effect<void, StateUnavailable, Session | Store> =>
  Effect.gen(function* () {
    const session = yield* Session
    const { snapshotMaxDepth, snapshotMaxChildren } = session.resting
    const settings_restore = restorePending ? { snapshotMaxDepth, snapshotMaxChildren } : undefined
    yield* (yield* Store).write(SESSION_FILE, { url, session_id: session.id, settings_restore })
    session.restorePending = restorePending
  })

const tuned = (resting: Tunable, tuning: Tuning): Tunable => ({
  ...resting,
  activeAppDetectionPoint: tuning.activeAppDetectionPoint ?? resting.activeAppDetectionPoint,
  animationCoolOffTimeout: tuning.animationCoolOffTimeout ?? resting.animationCoolOffTimeout,
  snapshotMaxDepth: tuning.snapshotMaxDepth ?? resting.snapshotMaxDepth,
  snapshotMaxChildren: tuning.snapshotMaxChildren ?? resting.snapshotMaxChildren
})

/** The session that the last holder of the lock left for the WebDriverAgent at `url`. */
export const sharedSession = (url: string): Effect.Effect<typeof Stored.Type | undefined, never, Store> =>
  Store.pipe(
    Effect.flatMap((files) => files.read(SESSION_FILE, Stored)),
    Effect.map((stored) => (stored?.url.replace(/\/$/, "") === url ? stored : undefined))
  )

/** Takes up whichever session the last holder of the lock left. */
export const adoptSession: Effect.Effect<void, InvalidConfiguration, Session | Settings | Store> = Effect.gen(function* () {
  const session = yield* Session
  const ours = yield* sharedSession(yield* wdaUrl)
  if (ours?.session_id !== session.id) Object.assign(session, noSession(), { id: ours?.session_id })
  if (ours?.settings_restore !== undefined) {
    Object.assign(session, { resting: tuned(RESTING, ours.settings_restore), inForce: undefined, restorePending: true })
  } else if (session.restorePending) {
    Object.assign(session, { inForce: undefined, restorePending: false })
  }
})

/** Forgets the session, here and on disk. */
export const dropSession: Effect.Effect<void, never, Session | Store> = Effect.gen(function* () {
  Object.assign(yield* Session, noSession())
  yield* Effect.ignore((yield* Store).remove(SESSION_FILE))
})

export const isSessionGone = (error: { readonly code: string }): boolean => error.code === "invalid session id"

const create = (url: string): Effect.Effect<void, ChannelError, SessionContext> =>
  Effect.gen(function* () {
    yield* exchange(url, undefined, routes.status, { seconds: 2 }).pipe(
      Effect.flatMap(({ build, os }) =>
        noteRunner(`WebDriverAgent ${build?.version} ${build?.time ?? ""} on iOS ${os?.version}`)
      ),
      Effect.ignore
    )
    const maxTypingFrequency = (yield* Settings).typingFrequency
    // No bundleId: a session that is bound to an app relaunches it, and quits it at the end.
    const alwaysMatch = { shouldWaitForQuiescence: false, shouldTerminateApp: false, waitForIdleTimeout: 0, maxTypingFrequency }
    const { sessionId } = yield* exchange(url, undefined, routes.createSession, { body: { capabilities: { alwaysMatch } } }).pipe(
      Effect.mapError(({ error }) => withDetails(error, { operation: "session_create" }))
    )
    Object.assign(yield* Session, noSession(), { id: sessionId })
    yield* Effect.ignore(save(url, false))
  })

/** Ending the session is the only way to take back a request that still waits in the queue, where a touch could land late. */
export const endSession = (url: string, sessionId: string): Effect.Effect<void, never, SessionContext> =>
  Effect.zipRight(Effect.ignore(exchange(url, sessionId, routes.endSession, {})), dropSession)

/** Names the app that WebDriverAgent is to address while that is in front, or with `auto`, leaves the choice to it. */
export const preferApp = (bundleId: string): Effect.Effect<void, never, Session> =>
  Effect.map(Session, (session) => {
    session.resting = { ...session.resting, defaultActiveApplication: bundleId }
  })

const same = (a: Tunable, b: Tunable): boolean => JSON.stringify(a) === JSON.stringify(b)

const apply = (
  url: string,
  wanted: Tunable,
  created: boolean
): Effect.Effect<void, ChannelError | StateUnavailable, SessionContext> =>
  Effect.gen(function* () {
    const session = yield* Session
    const atRest = same(wanted, session.resting)
    const first = session.inForce === undefined
    // The old values go to disk first, so that any process can put them back if this one dies.
    if (!atRest && !session.restorePending) yield* save(url, true)
    const context = (error: ChannelError): Record<string, unknown> =>
      first && (created || !session.restorePending || !atRest)
        ? {
            operation: "session_settings",
            session_created: created,
            session_available: !isSessionGone(error),
            settings_applied: false,
            settings_replayed: false
          }
        : { operation: atRest ? "snapshot_settings_restore" : "snapshot_settings_apply" }
    session.inForce = undefined
    yield* exchange(url, session.id, routes.applySettings, {
      body: { settings: first ? { ...SETTINGS, ...wanted } : wanted }
    }).pipe(Effect.mapError(({ error }) => withDetails(error, context(error))))
    session.inForce = wanted
    if (atRest && session.restorePending) yield* Effect.ignore(save(url, false))
  })

const prepare = (
  url: string,
  tuning: Tuning | undefined
): Effect.Effect<string | undefined, ChannelError | StateUnavailable, SessionContext> =>
  Effect.gen(function* () {
    const session = yield* Session
    const created = session.id === undefined
    if (created) yield* create(url)
    const wanted = tuning === undefined ? (session.inForce ?? session.resting) : tuned(session.resting, tuning)
    if (session.inForce === undefined || !same(session.inForce, wanted)) yield* apply(url, wanted, created)
    return session.id
  }).pipe(Effect.tapError((error) => (isSessionGone(error) ? dropSession : Effect.void)))

/**
 * Gives the id of a live session whose settings are the resting ones with `tuning` on top. Without `tuning`, any of
 * ours will do. A session that turns out to be dead is replaced, once.
 */
export const ensureSession = (
  url: string,
  tuning: Tuning | undefined
): Effect.Effect<string | undefined, ChannelError | StateUnavailable, SessionContext> =>
  Effect.retry(prepare(url, tuning), { while: isSessionGone, times: 1 })

/** Puts back any setting that was changed for a request. */
export const restoreSettings: Effect.Effect<void, ReadError, SessionContext> = Effect.gen(function* () {
  if ((yield* Session).restorePending) yield* ensureSession(yield* wdaUrl, {})
})

/** Another client may have changed the settings, so the next request applies ours again. */
export const distrustSettings: Effect.Effect<void, never, Session> = Effect.map(Session, (session) => {
  session.inForce = undefined
})

/** Makes limits that were read from the phone the ones to go back to. */
export const restAt = (limits: Limits): Effect.Effect<void, never, Session> =>
  Effect.map(Session, (session) => {
    session.resting = tuned(session.resting, limits)
    session.inForce &&= session.resting
  })
