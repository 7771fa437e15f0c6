// Tracks the last write. Only `noteWrite` must reach the disk at once: losing a later update only makes the next call stricter.
import * as Effect from "effect/Effect"
import { phoneTime } from "../core/pace.ts"
import { JOURNAL, type Journal } from "../store/files.ts"
import { load, note, save, type Store } from "../store/store.ts"

export const readJournal: Effect.Effect<Journal, never, Store> = load(JOURNAL)

export const noteInJournal = (fields: Partial<Journal>): Effect.Effect<void, never, Store> =>
  note(JOURNAL, (journal) => ({ ...journal, ...fields }))

export const noteWrite = Effect.fnUntraced(function* (description: string, traits: Pick<Journal, "opens" | "shallow">) {
  const { writes, unreported } = yield* readJournal
  yield* save(JOURNAL, { writes: writes + 1, unconfirmed: description, unreported, unsettled: true, ...traits })
})

/** Records that the last write is no longer in doubt: WebDriverAgent accepted it, or certainly did not act on it. */
export const noteAnswer = Effect.fnUntraced(function* (accepted: boolean) {
  const answered_at = yield* phoneTime
  yield* note(JOURNAL, ({ unconfirmed, ...journal }) => ({
    ...journal,
    ...(accepted && { unreported: unconfirmed }),
    answered_at
  }))
})

/** Run on taking the lock. A write by a killed or cancelled call becomes unconfirmed, since its caller never got the result. */
export const doubtUnreported: Effect.Effect<void, never, Store> = note(JOURNAL, (journal) =>
  journal.unreported === undefined
    ? journal
    : { ...journal, unconfirmed: journal.unconfirmed ?? journal.unreported, unreported: undefined }
)

/** Records that the caller got its result. If that shows the screen, it also clears any unconfirmed write. */
export const noteReturn = (showsScreen: boolean): Effect.Effect<void, never, Store> =>
  note(JOURNAL, (journal) =>
    journal.writes === 0 && journal.unconfirmed === undefined
      ? journal
      : { ...journal, unconfirmed: showsScreen ? undefined : journal.unconfirmed, unreported: undefined }
  )
