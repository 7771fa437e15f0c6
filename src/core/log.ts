import * as Effect from "effect/Effect"
import { messageOf } from "./errors.ts"

/** For work that the caller can do without: its result is ignored, and a failure is logged at debug level. */
export const logged =
  (doing: string) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<void, never, R> =>
    Effect.catchAll(Effect.asVoid(effect), (error) => Effect.logDebug(`Failed while ${doing}: ${messageOf(error)}`))
