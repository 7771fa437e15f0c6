import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { Size } from "../../screen/geometry.ts"
import type { Screen } from "../../screen/screen.ts"

export interface Known {
  /** The last whole read, and how many writes the phone had had by then. */
  readonly last?: { readonly screen: Screen; readonly writes: number }
  /** The `phoneTime` at which the last read will have stood for the quiet period, if it has not yet. */
  readonly quietAt?: number
  readonly viewport?: { readonly size: Size; readonly at: number } | undefined
  /** The number of writes after which the pictures agreed. */
  readonly pictureSettledAt?: number
  /** The last tree did not fit the default depth. */
  readonly deep?: boolean
}

/** What a `ScreenReader` knows. Only the reader provides it, and only to its own workings. */
export class ReaderState extends Context.Tag("iphone-use/ReaderState")<ReaderState, Ref.Ref<Known>>() {}

export const known: Effect.Effect<Known, never, ReaderState> = Effect.flatten(ReaderState)

export const remember = (more: Known): Effect.Effect<void, never, ReaderState> =>
  Effect.flatMap(
    ReaderState,
    Ref.update((before) => ({ ...before, ...more }))
  )
