import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { Size } from "../../screen/geometry.ts"
import type { Screen } from "../../screen/screen.ts"

export interface Known {
  /** The last whole read, and how many writes the phone had had by then. */
  readonly last?: { readonly screen: Screen; readonly writes: number }
  /** The `phoneTime` at which the last read's quiet period ends, if the screen has not yet been proved still. */
  readonly quietAt?: number
  /** The `phoneTime` at which the first of the last reads that agreed began. */
  readonly stillSince?: number | undefined
  readonly viewport?: { readonly size: Size; readonly at: number } | undefined
  /** The journal's write count when screenshots last showed a still screen. */
  readonly pictureSettledAt?: number
  /** The words of the rows that `history.ts` follows, by key. Only their digests are saved. */
  readonly rowWords?: ReadonlyMap<string, string>
  /** The last tree did not fit the default depth. */
  readonly deep?: boolean
}

/** The private state of a `ScreenReader`. */
export class ReaderState extends Context.Tag("iphone-use/ReaderState")<ReaderState, Ref.Ref<Known>>() {}

export const known: Effect.Effect<Known, never, ReaderState> = Effect.flatten(ReaderState)

export const remember = (more: Known): Effect.Effect<void, never, ReaderState> =>
  Effect.flatMap(
    ReaderState,
    Ref.update((before) => ({ ...before, ...more }))
  )

/** Puts what has been learnt of a read in its place, if it is still the last one. */
export const amendLast = (read: Screen, screen: Screen): Effect.Effect<void, never, ReaderState> =>
  Effect.flatMap(known, ({ last }) => (last?.screen === read ? remember({ last: { ...last, screen } }) : Effect.void))
