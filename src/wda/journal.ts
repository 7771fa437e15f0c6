import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Call } from "../core/call.ts"
import type { StateUnavailable } from "../core/errors.ts"
import { phoneTime } from "../core/pace.ts"
import { Store } from "../store/store.ts"

const FILE = "writes.json"

const Entry = Schema.Struct({
  /** Counts the writes of every process, so that each can tell when its picture of the screen is out of date. */
  writes: Schema.Number,
  /** A write whose outcome nobody has seen. It is set before the write is sent, so a kill leaves it behind. */
  unconfirmed: Schema.optional(Schema.String),
  /** A write that WebDriverAgent accepted, of a call that has not ended. If it never does, its caller was told nothing. */
  unreported: Schema.optional(Schema.String),
  /** No read has waited for the screen to stop since the last write. */
  unsettled: Schema.optional(Schema.Boolean),
  /** When the last write was answered, in epoch milliseconds. */
  answered_at: Schema.optional(Schema.Number),
  /** Reading this screen in full ran out of time. */
  slow: Schema.optional(Schema.Boolean),
  /** The last write may have begun to open an app. It holds the bundle id, or nothing if that is not known. */
  opens: Schema.optional(Schema.String),
  /** The last write was a touch that WebDriverAgent made with a snapshot of the app's frame alone. */
  shallow: Schema.optional(Schema.Boolean),
  /** A request was given up on and may still be running. This counts the times that the queue has not answered since. */
  stalls: Schema.optional(Schema.Number)
})

export type Journal = typeof Entry.Type

const decode = Schema.decodeUnknown(Schema.parseJson(Entry))

/** A journal that cannot be understood may have held an unconfirmed write, so it counts as holding one. */
export const readJournal: Effect.Effect<Journal, StateUnavailable, Store> = Store.pipe(
  Effect.flatMap((files) => files.readText(FILE)),
  Effect.flatMap((text) =>
    text === undefined
      ? Effect.succeed({ writes: 0 })
      : Effect.orElseSucceed(decode(text), (): Journal => ({ writes: 0, unconfirmed: "an earlier action", unsettled: true }))
  )
)

const update = (change: (journal: Journal) => Journal): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.gen(function* () {
    const journal = yield* readJournal
    const changed = change(journal)
    if (changed !== journal) yield* (yield* Store).write(FILE, changed)
  })

export const noteWrite = (
  description: string,
  traits: Pick<Journal, "opens" | "shallow">
): Effect.Effect<void, StateUnavailable, Store> =>
  update(({ writes, unreported }) => ({ writes: writes + 1, unconfirmed: description, unreported, unsettled: true, ...traits }))

/** For the next holder of the lock: what a killed or cancelled call did is in doubt, even if the phone answered it. */
export const doubtUnreported: Effect.Effect<void, StateUnavailable, Store> = update((journal) =>
  journal.unreported === undefined
    ? journal
    : { ...journal, unconfirmed: journal.unconfirmed ?? journal.unreported, unreported: undefined }
)

// Failing to record any of the following leaves the journal on the cautious side, so the call goes on.

/** WebDriverAgent has accepted the last write, or it is certain that it did not act on it. */
export const noteAnswer = (accepted: boolean): Effect.Effect<void, never, Store | Call> =>
  Effect.flatMap(phoneTime, (now) =>
    update(({ unconfirmed, ...journal }) => ({ ...journal, ...(accepted && { unreported: unconfirmed }), answered_at: now }))
  ).pipe(Effect.ignore)

/** A call is returning, so its caller learns what it did. One that shows the screen settles a write in doubt too. */
export const noteReturn = (showsScreen: boolean): Effect.Effect<void, never, Store> =>
  Effect.ignore(
    update((journal) => {
      const unconfirmed = showsScreen ? undefined : journal.unconfirmed
      const same = unconfirmed === journal.unconfirmed && journal.unreported === undefined
      return same ? journal : { ...journal, unconfirmed, unreported: undefined }
    })
  )

export const noteSettled: Effect.Effect<void, never, Store> = Effect.ignore(
  update((journal) => (journal.unsettled ? { ...journal, unsettled: undefined } : journal))
)

export const noteSlow = (slow: boolean): Effect.Effect<void, never, Store> =>
  Effect.ignore(update((journal) => ({ ...journal, slow })))

export const noteStalls = (stalls: number | undefined): Effect.Effect<void, never, Store> =>
  Effect.ignore(update((journal) => ({ ...journal, stalls })))
