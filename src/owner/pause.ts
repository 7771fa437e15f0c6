import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { PreviewPaused, type StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { Store } from "../store/store.ts"
import { withLock } from "../store/lock.ts"

const FILE = "screen-state.json"
const LOCK = ".screen-state.lock"

const Stored = Schema.Struct({
  paused: Schema.Boolean,
  pause_reason: Schema.optional(Schema.Unknown),
  pause_id: Schema.optional(Schema.Unknown),
  paused_by: Schema.optional(Schema.Unknown)
})

export interface Pause {
  readonly reason: "device_locked" | "authentication" | "unknown"
  /** Only a person can lift a pause that a person set. */
  readonly by: "tool" | "person"
  readonly id: unknown
}

export const currentPause: Effect.Effect<Pause | undefined, never, Store> = Store.pipe(
  Effect.flatMap((files) => files.read(FILE, Stored)),
  Effect.map((stored) =>
    stored?.paused
      ? {
          reason:
            stored.pause_reason === "device_locked" || stored.pause_reason === "authentication" ? stored.pause_reason : "unknown",
          by: stored.paused_by === "person" ? "person" : "tool",
          id: stored.pause_id
        }
      : undefined
  )
)

const store = (pause: Pause | undefined): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.flatMap(Store, (files) =>
    files.write(FILE, {
      paused: pause !== undefined,
      pause_reason: pause?.reason ?? null,
      pause_id: pause?.id ?? null,
      paused_by: pause?.by ?? null
    })
  )

/** Starts a pause, unless one that is harder to lift is already in force. */
export const beginPause = (reason: Pause["reason"], by: Pause["by"]): Effect.Effect<void, StateUnavailable, Store> =>
  withLock(LOCK)(
    Effect.flatMap(currentPause, (current) =>
      current !== undefined && (current.by === "person" || (reason === "device_locked" && current.reason !== reason))
        ? Effect.void
        : store({ reason, by, id: randomHex(12) })
    )
  )

/** Lifts the pause if `mayLift` agrees, and gives the pause that is in force afterwards. */
export const liftPause = (mayLift: (pause: Pause) => boolean): Effect.Effect<Pause | undefined, StateUnavailable, Store> =>
  withLock(LOCK)(
    Effect.flatMap(currentPause, (current) =>
      current !== undefined && mayLift(current) ? Effect.as(store(undefined), undefined) : Effect.succeed(current)
    )
  )

export const pausedError = (pause: Pause): PreviewPaused =>
  new PreviewPaused(
    pause.by === "person"
      ? "The owner has paused the phone. Only they can resume: in the preview, or with `iphone-use approve`."
      : 'The phone is paused while its owner signs in. When they say they are done, call pua_screen {"action":"resume"}.',
    { pause_reason: pause.reason, paused_by: pause.by }
  )

/** Asked before every request. The pause for a locked phone only blanks the preview. */
export const requireNotPaused: Effect.Effect<void, PreviewPaused, Store> = Effect.flatMap(currentPause, (pause) =>
  pause === undefined || pause.reason === "device_locked" ? Effect.void : pausedError(pause)
)
