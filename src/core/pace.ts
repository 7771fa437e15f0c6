// Time as the phone's animations know it.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call } from "./call.ts"

/** Moves a virtual phone's clock on, so that nobody has to wait for its animations. A real phone has none. */
export class FastForward extends Context.Reference<FastForward>()("iphone-use/FastForward", {
  defaultValue: (): ((millis: number) => void) | undefined => undefined
}) {}

/** Epoch milliseconds, and the pauses that this call has skipped. */
export const phoneTime: Effect.Effect<number, never, Call> = Effect.zipWith(
  Clock.currentTimeMillis,
  Call,
  (now, call) => now + call.skippedMillis
)

/** Leaves the phone alone until a moment of `phoneTime`. */
export const restUntil = Effect.fnUntraced(function* (moment: number) {
  const millis = moment - (yield* phoneTime)
  const skip = yield* FastForward
  if (millis <= 0) return
  if (skip === undefined) return yield* Effect.sleep(millis)
  const call = yield* Call
  call.skippedMillis += millis
  skip(millis)
})
