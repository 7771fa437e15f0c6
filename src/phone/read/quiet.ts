// Waiting for the screen to stop, by reads or by pictures. The figures are from measurements that others made on phones.
import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { BETWEEN_LOOKS, phoneTime, restUntil } from "../../core/pace.ts"
import { readJournal } from "../../wda/journal.ts"

/** How long the screen must stay unchanged to count as still. A half-loaded page can stand still for 450 ms. */
export const QUIET_MILLIS = 500
/** A list that is dragged fast coasts for two seconds, and nothing else that a write sets off lasts as long. */
export const SETTLE_MILLIS = 2500
/** iOS slows a list by 0.2% a millisecond, so our fastest fling creeps on for about 3.5 s. */
export const COAST_MILLIS = 5000

/** When the last write ended, if the screen may still be moving from it. An unanswered write counts as just ended. */
export const lastWriteEndedAt = Effect.gen(function* () {
  const now = yield* phoneTime
  const { unsettled, answered_at = now } = yield* readJournal
  return unsettled && now - answered_at < SETTLE_MILLIS ? Math.min(answered_at, now) : undefined
})

export interface Watch<A, E, R> {
  readonly look: Effect.Effect<A, E, R>
  readonly agree: (earlier: A, later: A) => boolean
  readonly quietMillis: number
  /** When to give up on a screen that keeps moving. */
  readonly mostMillis?: number
  /** Whether one look shows movement by itself, so that the next need not wait for the quiet period. */
  readonly moving?: (seen: A) => boolean
  /** Whether to stop at this look, because it is proof enough or because the caller will check again itself. */
  readonly suffices?: (seen: A, nth: number) => boolean
}

export interface Watched<A> {
  readonly seen: A
  /** When the quiet period for `seen` ends. `undefined` if the screen was still moving when time ran out. */
  readonly quietAt: number | undefined
}

/** Looks until the looks have agreed for a quiet period. */
export const untilQuiet = Effect.fnUntraced(function* <A, E, R>(watch: Watch<A, E, R>) {
  const startedAt = yield* phoneTime
  let [seen, quietAt] = [yield* watch.look, startedAt + watch.quietMillis]
  for (let looks = 1; ; looks++) {
    const now = yield* phoneTime
    if (watch.suffices?.(seen, looks)) return { seen, quietAt }
    if ((looks > 1 && now - startedAt >= (watch.mostMillis ?? SETTLE_MILLIS)) || !(yield* hasTimeFor(0)))
      return { seen, quietAt: undefined }
    yield* restUntil(Math.max(now + BETWEEN_LOOKS, watch.moving?.(seen) ? 0 : quietAt))
    const [at, next] = [yield* phoneTime, yield* watch.look]
    if (!watch.agree(seen, next)) quietAt = at + watch.quietMillis
    // A timer can fire a moment early.
    else if (at >= quietAt - 5) return { seen: next, quietAt }
    seen = next
  }
})
