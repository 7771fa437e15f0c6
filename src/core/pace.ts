// Time as the phone's animations know it.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call, hasTimeFor, noteProgress, progress } from "./call.ts"

/** How a virtual phone spares its caller a wait. A real phone has none. */
export interface Skipping {
  /** Moves the phone's clock on. */
  readonly advance: (millis: number) => void
  /** The pauses of a wait are skipped too, and not only those for an animation. */
  readonly waits: boolean
}

export class FastForward extends Context.Reference<FastForward>()("iphone-use/FastForward", {
  defaultValue: (): Skipping | undefined => undefined
}) {}

/** Epoch milliseconds, and the pauses that this call has skipped. */
export const phoneTime: Effect.Effect<number, never, Call> = Effect.zipWith(
  Clock.currentTimeMillis,
  progress,
  (now, { skippedMillis }) => now + skippedMillis
)

/** Leaves the phone alone until a moment of `phoneTime`, by when an animation has ended. */
export const restUntil = Effect.fnUntraced(function* (moment: number) {
  const [millis, skipping] = [moment - (yield* phoneTime), yield* FastForward]
  if (millis <= 0) return
  if (skipping === undefined) return yield* Effect.sleep(millis)
  yield* noteProgress(({ skippedMillis }) => ({ skippedMillis: skippedMillis + millis }))
  skipping.advance(millis)
})

export interface Polling<A> {
  readonly until: (seen: A) => boolean
  /** How long to go on from the first look. It can depend on what the latest one saw. */
  readonly forMillis: number | ((seen: A, looks: number) => number)
  readonly everyMillis?: number
  /** Go on when the call's budget has ended. It is for a wait that says whether a write worked. */
  readonly pastBudget?: boolean | undefined
}

/** A list that still creeps shows it within this time, and looks any closer together have brought the runner down. */
export const BETWEEN_LOOKS = 250

/** Looks until what is seen will do, and at least once. No look is cut short, so the last has its full deadline too. */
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
    const millis = Math.min(everyMillis, left)
    yield* (yield* FastForward)?.waits ? restUntil(now + millis) : Effect.sleep(millis)
  }
})
