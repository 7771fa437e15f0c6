import * as Effect from "effect/Effect"
import { Redaction } from "./call.ts"
import { ActionUncertain, WdaError } from "./errors.ts"
import { messageOf } from "./failure.ts"

/** For optional work. A failure goes to the debug log, and `fallback` takes the place of the result. */
export const loggedOr =
  <const B>(doing: string, fallback: B) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A | B, never, R> =>
    Effect.catchAll(effect, (error) => {
      // A message of WebDriverAgent's own can quote the screen. The line for its request has what is safe of it.
      const why = error instanceof WdaError || error instanceof ActionUncertain ? error.code : messageOf(error)
      return Effect.flatMap(Redaction, ({ mask }) => Effect.as(Effect.logDebug(`Could not ${doing}: ${mask(why)}`), fallback))
    })

export const logged =
  (doing: string) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<void, never, R> =>
    loggedOr(doing, undefined)(Effect.asVoid(effect))

/** A span with no stack trace, which would cost more than a request does. */
export const traced =
  (name: string, attributes?: Readonly<Record<string, unknown>>) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    Effect.withSpan(effect, name, { attributes, captureStackTrace: false })
