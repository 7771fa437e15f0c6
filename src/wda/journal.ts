// Tracks the last write. Only `noteWrite` must reach the disk at once: losing a later update only makes the next call stricter.
import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import { phoneTime } from "../core/pace.ts"
import { JOURNAL, type Journal } from "../store/files.ts"
import { load, note, save, type Store } from "../store/store.ts"

export const readJournal: Effect.Effect<Journal, never, Store> = load(JOURNAL)

export const noteInJournal = (fields: Partial<Journal>): Effect.Effect<void, never, Store> =>
  note(JOURNAL, (journal) => ({ ...journal, ...fields }))

/** The owner can act through an agent's server, and is still no part of its conversation. */
const caller = Effect.map(Call, ({ byPerson, conversation }) => (byPerson ? undefined : conversation))

/** A conversation that ends without looking leaves its entry behind. */
const UNSEEN_KEPT = 64

const seenBy = (reader: string | undefined, { unconfirmed, ...journal }: Journal): Journal => {
  const { writer, unseen = [] } = journal
  const all = unconfirmed === undefined || writer === undefined ? unseen : [...unseen, { writer, write: unconfirmed }]
  const left = all.filter((each) => each.writer !== reader).slice(-UNSEEN_KEPT)
  return { ...journal, unseen: left.length > 0 ? left : undefined }
}

export const noteWrite = Effect.fnUntraced(function* (description: string, traits: Pick<Journal, "opens" | "shallow" | "drags">) {
  const writer = yield* caller
  // Only the owner writes while an earlier write is in doubt, and they are looking at the screen.
  const { writes, unreported, unseen, known_at_shell } = seenBy(writer, yield* readJournal)
  const unconfirmed = writer === undefined ? "an action of the owner's" : description
  yield* save(JOURNAL, {
    writes: writes + 1,
    writer,
    unconfirmed,
    unsettled: true,
    ...traits,
    unreported,
    unseen,
    known_at_shell
  })
})

/** Records that the last write is no longer in doubt: WebDriverAgent accepted it, or certainly did not act on it. */
export const noteAnswer = Effect.fnUntraced(function* (accepted: boolean) {
  const answered_at = yield* phoneTime
  yield* note(JOURNAL, ({ unconfirmed, ...journal }) => ({
    ...journal,
    ...(accepted && { unreported: unconfirmed }),
    // An app that was never opened must not be taken for one that crashed.
    ...(!accepted && journal.opens !== undefined && { opens: "" }),
    answered_at
  }))
})

/** Run on taking the lock. A write by a killed or cancelled call becomes unconfirmed, since its caller never got the result. */
export const doubtUnreported: Effect.Effect<void, never, Store> = note(JOURNAL, (journal) =>
  journal.unreported === undefined
    ? journal
    : { ...journal, unconfirmed: journal.unconfirmed ?? journal.unreported, unreported: undefined }
)

/**
 * An uncertain write that keeps the caller from writing: anyone's until someone has looked, and its own until it has. None
 * stops the owner, who aims by the live picture.
 */
export const writeInDoubt: Effect.Effect<string | undefined, never, Store | Call> = Effect.zipWith(
  readJournal,
  caller,
  ({ unconfirmed, unseen }, own) => own && (unconfirmed ?? unseen?.find(({ writer }) => writer === own)?.write)
)

/** Records that the caller got its result. If that shows the screen, it lifts the doubt for all but another writer. */
export const noteReturn = (showsScreen: boolean): Effect.Effect<void, never, Store | Call> =>
  Effect.flatMap(caller, (reader) =>
    note(JOURNAL, (journal) =>
      journal.writes === 0 && journal.unconfirmed === undefined
        ? journal
        : { ...(showsScreen ? seenBy(reader, journal) : journal), unreported: undefined }
    )
  )

/** Puts in doubt a write whose reply never reached the caller, for as long as it has not seen the screen. */
export const doubtUnheard = (write: string): Effect.Effect<void, never, Store | Call> =>
  Effect.flatMap(Call, ({ conversation: writer }) =>
    note(JOURNAL, ({ unseen = [], ...journal }) => ({ ...journal, unseen: [...unseen, { writer, write }].slice(-UNSEEN_KEPT) }))
  )
