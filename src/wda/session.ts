// This process's view of the one WebDriverAgent session, which every process shares through `session.json`.
import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import { type ChannelError, StateUnavailable } from "../core/errors.ts"
import { type CallContext, withDetails } from "../core/failure.ts"
import { logged } from "../core/log.ts"
import { SESSION, type SnapshotLimits } from "../store/files.ts"
import { load, note, save, type Store } from "../store/store.ts"
import { exchange, type FailedExchange, type Destination, type Message } from "./exchange.ts"
import { noteRunner } from "./lessons.ts"
import { isSessionGone } from "./refusals.ts"
import { type Route, type RouteKind, routes } from "./routes.ts"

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
  // A point on every screen in both orientations, and below any banner, which would make SpringBoard the app in front.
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

const tuned = (resting: Tunable, tuning: Tuning): Tunable => ({
  ...resting,
  ...Object.fromEntries(Object.entries(tuning).filter(([, value]) => value !== undefined))
})

const same = (a: Tunable | undefined, b: Tunable): boolean => JSON.stringify(a) === JSON.stringify(b)

/** The session that the last holder of the lock left for the WebDriverAgent at `url`. */
export const sharedSession = (url: string): Effect.Effect<typeof SESSION.empty, never, Store> =>
  Effect.map(load(SESSION), (stored) => (stored?.url.replace(/\/$/, "") === url ? stored : undefined))

export class Session {
  #url = ""
  #id: string | undefined
  /** The settings between calls. */
  #resting = RESTING
  /** The settings in force, or `undefined` when they have to be applied before anything relies on them. */
  #inForce: Tunable | undefined
  /** Whether `session.json` says that settings have to be put back. */
  #restorePending = false
  #sent = 0
  readonly #typingFrequency: number
  readonly #onSample: NonNullable<Destination["onSample"]>

  constructor(typingFrequency: number, onSample: NonNullable<Destination["onSample"]>) {
    this.#typingFrequency = typingFrequency
    this.#onSample = onSample
  }

  get id(): string | undefined {
    return this.#id
  }

  /** How many requests have gone out. */
  get sent(): number {
    return this.#sent
  }

  /** Which call changed the settings that have yet to be put back, if any. */
  get changedBy(): "this" | "earlier" | undefined {
    return this.#restorePending ? (this.#inForce === undefined ? "earlier" : "this") : undefined
  }

  get preferredApp(): string {
    return this.#resting.defaultActiveApplication
  }

  /** Sets the app that WebDriverAgent sends requests to while that app is active. `auto` lets WebDriverAgent choose. */
  prefer(bundleId: string): void {
    this.#resting = { ...this.#resting, defaultActiveApplication: bundleId }
  }

  /** Another client may have changed the settings, so the next request applies ours again. */
  distrust(): void {
    this.#inForce = undefined
  }

  /** Makes limits that were read from the phone the ones to go back to. */
  restAt(limits: Limits): void {
    this.#resting = tuned(this.#resting, limits)
    this.#inForce &&= this.#resting
  }

  /** One request of the present call, in this session if its route needs one. */
  readonly send = <Reply>(route: Route<RouteKind, Reply>, message?: Message): Effect.Effect<Reply, FailedExchange, Call> =>
    Effect.flatMap(Call, ({ endAt, byPerson }) => {
      this.#sent++
      // The metrics would tell an agent how many keys the owner pressed.
      const measured = byPerson ? {} : { onSample: this.#onSample }
      return exchange({ url: this.#url, sessionId: this.#id, endAt, ...measured }, route, message)
    })

  /** Takes up whichever session the last holder of the lock left. */
  readonly adopt = (url: string): Effect.Effect<void, never, Store> =>
    Effect.map(sharedSession(url), (stored) => {
      if (stored?.session_id !== this.#id) this.#begin(stored?.session_id)
      const restore = stored?.settings_restore
      if (restore !== undefined) this.#resting = tuned(RESTING, restore)
      if (restore !== undefined || this.#restorePending) this.distrust()
      this.#restorePending = restore !== undefined
      this.#url = url
    })

  /** Forgets the session, here and on disk. */
  readonly drop = Effect.suspend(() => {
    this.#begin(undefined)
    return logged("forget the session")(save(SESSION, undefined))
  })

  /** Ends the session, which is the only way to cancel a queued request. A queued touch could otherwise land late. */
  readonly end = Effect.zipRight(
    logged("end the session")(Effect.mapError(this.send(routes.endSession), ({ error }) => error)),
    this.drop
  )

  /**
   * Ensures a live session, with the resting settings and `tuning` on top. Without `tuning`, the settings in force stay. A
   * dead session is replaced, once.
   */
  readonly prepare = (tuning: Tuning | undefined): Effect.Effect<void, ChannelError | StateUnavailable, Call | Store> =>
    Effect.gen(this, function* () {
      const created = this.#id === undefined
      if (created) yield* this.#create
      const wanted = tuning === undefined ? (this.#inForce ?? this.#resting) : tuned(this.#resting, tuning)
      if (!same(this.#inForce, wanted)) yield* this.#apply(wanted, created)
    }).pipe(
      Effect.tapError((error) => (isSessionGone(error) ? this.drop : Effect.void)),
      Effect.retry({ while: isSessionGone, times: 1 })
    )

  #begin(id: string | undefined): void {
    ;[this.#id, this.#resting, this.#inForce, this.#restorePending] = [id, RESTING, undefined, false]
  }

  #record(restorePending: boolean): typeof SESSION.empty {
    const { snapshotMaxDepth, snapshotMaxChildren } = this.#resting
    return {
      url: this.#url,
      session_id: this.#id ?? "",
      settings_restore: restorePending ? { snapshotMaxDepth, snapshotMaxChildren } : undefined
    }
  }

  readonly #create = Effect.gen(this, function* () {
    yield* this.send(routes.status, { seconds: 2 }).pipe(
      Effect.mapError(({ error }) => error),
      Effect.flatMap(({ build, os }) =>
        noteRunner(`WebDriverAgent ${build?.version} ${build?.time ?? ""} on iOS ${os?.version}`)
      ),
      logged("tell which runner this is")
    )
    // No bundleId: a session that is bound to an app relaunches it, and quits it at the end.
    const alwaysMatch = {
      shouldWaitForQuiescence: false,
      shouldTerminateApp: false,
      waitForIdleTimeout: 0,
      maxTypingFrequency: this.#typingFrequency
    }
    const { sessionId } = yield* this.send(routes.createSession, { body: { capabilities: { alwaysMatch } } }).pipe(
      Effect.mapError(({ error }) => withDetails(error, { operation: "session_create" }))
    )
    this.#begin(sessionId)
    yield* logged("share the session")(save(SESSION, this.#record(false)))
  })

  readonly #apply = (wanted: Tunable, created: boolean) =>
    Effect.gen(this, function* () {
      const [atRest, first] = [same(wanted, this.#resting), this.#inForce === undefined]
      // The old values go to disk first, so that any process can put them back if this one dies.
      if (!atRest && !this.#restorePending) yield* save(SESSION, this.#record(true))
      this.#restorePending ||= !atRest
      const context = (error: ChannelError): CallContext =>
        first && (created || !this.#restorePending || !atRest)
          ? {
              operation: "session_settings",
              session_created: created,
              session_available: !isSessionGone(error),
              settings_applied: false,
              settings_replayed: false
            }
          : { operation: atRest ? "snapshot_settings_restore" : "snapshot_settings_apply" }
      this.distrust()
      yield* this.send(routes.applySettings, { body: { settings: first ? { ...SETTINGS, ...wanted } : wanted } }).pipe(
        Effect.mapError(({ error }) => withDetails(error, context(error)))
      )
      this.#inForce = wanted
      if (atRest && this.#restorePending) yield* note(SESSION, () => this.#record(false))
      this.#restorePending &&= !atRest
    })
}
