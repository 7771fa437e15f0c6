import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Call } from "../core/call.ts"
import type { ChannelError, InvalidConfiguration, ReadError, WriteError } from "../core/errors.ts"
import type { WriteSubject } from "../owner/audit.ts"
import type { Policy } from "../owner/policy.ts"
import type { Message } from "./exchange.ts"
import type { Route } from "./routes.ts"
import type { Tuning } from "./session.ts"

export interface Request extends Message {
  /** Settings to have in force for this request. */
  readonly tuning?: Tuning
  /** Set on a write that may open an app: its bundle id, or `""` if that is not known. */
  readonly opens?: string | undefined
  /** Set on a write that may scroll a list: the way that the finger goes. */
  readonly drags?: "up" | "down" | "left" | "right" | undefined
  /** What a write is aimed at, for the owner's log. */
  readonly subject?: WriteSubject | undefined
}

/** Work that belongs to a call, and keeps to the owner's policy. */
export type InCall<A, E = ReadError> = Effect.Effect<A, E, Call | Policy>

/** Every request to one phone. */
export interface WdaService {
  /** Sends a request that changes nothing. It is retried once after a broken connection, a dead session or an overlay. */
  readonly read: <Reply>(route: Route<"read", Reply>, request?: Request) => InCall<Reply>
  /** Sends a request that changes the phone, exactly once. It is noted on disk first, so that a kill cannot hide it. */
  readonly write: <Reply>(route: Route<"write", Reply>, request?: Request) => InCall<Reply, WriteError>
  /** A read without the lock, for set-up and the preview. It leaves the session and its settings alone. */
  readonly peek: <Reply>(
    route: Route<"read", Reply>,
    seconds: number
  ) => Effect.Effect<Reply, ChannelError | InvalidConfiguration>
  /** For a call that has taken the lock: takes up the session that the last one left. */
  readonly adoptSession: Effect.Effect<void, InvalidConfiguration>
  readonly sessionId: Effect.Effect<string | undefined>
  readonly dropSession: Effect.Effect<void>
  /** Puts settings in force ahead of the request that needs them. */
  readonly tune: (tuning: Tuning) => InCall<void>
  /** Puts back any setting that this call has changed for a request. */
  readonly restoreSettings: InCall<void>
  /** Another client may have changed the settings, so the next request applies ours again. */
  readonly distrustSettings: Effect.Effect<void>
  /** Makes the snapshot limits that the phone has now the ones to go back to. */
  readonly keepLimits: InCall<void>
  /** Whether a request that was given up on still holds the queue. */
  readonly isBlocked: InCall<boolean, never>
}

export class Wda extends Context.Tag("iphone-use/Wda")<Wda, WdaService>() {}

export const read = <Reply>(
  route: Route<"read", Reply>,
  request?: Request
): Effect.Effect<Reply, ReadError, Wda | Call | Policy> => Effect.flatMap(Wda, (wda) => wda.read(route, request))

export const write = <Reply>(
  route: Route<"write", Reply>,
  request?: Request
): Effect.Effect<Reply, WriteError, Wda | Call | Policy> => Effect.flatMap(Wda, (wda) => wda.write(route, request))

export const peek = <Reply>(
  route: Route<"read", Reply>,
  seconds: number
): Effect.Effect<Reply, ChannelError | InvalidConfiguration, Wda> => Effect.flatMap(Wda, (wda) => wda.peek(route, seconds))

export const tune = (tuning: Tuning): Effect.Effect<void, ReadError, Wda | Call | Policy> =>
  Effect.flatMap(Wda, (wda) => wda.tune(tuning))

export const { sessionId, dropSession, restoreSettings, distrustSettings, keepLimits, isBlocked } = Effect.serviceConstants(Wda)
