// Waiting and polling. On a virtual phone, a pause can move the phone's clock forward instead of sleeping.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call, hasTimeFor, noteProgress, progress } from "./call.ts"

/** Lets a call skip its pauses on a virtual phone. It is not set for a real phone. */
export interface Skipping {
  /** Moves the phone's clock on. */
  readonly advance: (millis: number) => void
  /** Also skip the pauses between polls, and not only those for an animation. */
  readonly waits: boolean
}

export class FastForward extends Context.Reference<FastForward>()("iphone-use/FastForward", {
  defaultValue: (): Skipping | undefined => undefined
}) {}

/** The time in epoch milliseconds, plus the pauses that this call has skipped. */
export const phoneTime: Effect.Effect<number, never, Call> = Effect.zipWith(
  Clock.currentTimeMillis,
  progress,
  (now, { skippedMillis }) => now + skippedMillis
)

/** Sleeps until `phoneTime` reaches `moment`, to let an animation end. A virtual phone's clock is moved on instead. */
export const restUntil = Effect.fnUntraced(function* (moment: number) {
  const [millis, skipping] = [moment - (yield* phoneTime), yield* FastForward]
  if (millis <= 0) return
  if (skipping === undefined) return yield* Effect.sleep(millis)
  yield* noteProgress(({ skippedMillis }) => ({ skippedMillis: skippedMillis + millis }))
  skipping.advance(millis)
})

/** Pauses between two looks. */
export const restFor = Effect.fnUntraced(function* (millis: number) {
  yield* (yield* FastForward)?.waits ? restUntil((yield* phoneTime) + millis) : Effect.sleep(millis)
})

export interface Polling<A> {
  readonly until: (seen: A) => boolean
  /** How long to poll, counted from the first look. It can depend on the latest result. */
  readonly forMillis: number | ((seen: A, looks: number) => number)
  readonly everyMillis?: number
  /** Keep polling after the call's time budget has ended, for example to learn whether a write worked. */
  readonly pastBudget?: boolean | undefined
}

/** Milliseconds between reads: enough to see a slow list move. Reading any faster can crash the runner. */
export const BETWEEN_LOOKS = 250

/** Repeats `look` until `until` accepts its result or time runs out. It runs at least once, and is never cut short. */
export const poll = Effect.fnUntraced(function* <A, E, R>(
  look: (nth: number) => Effect.Effect<A, E, R>,
  { until, forMillis, everyMillis = BETWEEN_LOOKS, pastBudget = false }: Polling<A>
) {
  const startedAt = yield* phoneTime
  for (let polls = 1; ; polls++) {
    const last = yield* look(polls)
    const now = yield* phoneTime
    if (until(last)) return { last, polls, met: true, outOfTime: false }
    const left = startedAt + (typeof forMillis === "number" ? forMillis : forMillis(last, polls)) - now
    if (left <= 0 || !(pastBudget || (yield* hasTimeFor(0)))) return { last, polls, met: false, outOfTime: left > 0 }
    yield* restFor(Math.min(everyMillis, left))
  }
})
