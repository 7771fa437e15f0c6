// The note of a write. Losing any change but the first leaves it on the cautious side.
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

/** WebDriverAgent has accepted the last write, or it is certain that it did not act on it. */
export const noteAnswer = Effect.fnUntraced(function* (accepted: boolean) {
  const answered_at = yield* phoneTime
  yield* note(JOURNAL, ({ unconfirmed, ...journal }) => ({
    ...journal,
    ...(accepted && { unreported: unconfirmed }),
    answered_at
  }))
})

/** For the next holder of the lock: what a killed or cancelled call did is in doubt, even if the phone answered it. */
export const doubtUnreported: Effect.Effect<void, never, Store> = note(JOURNAL, (journal) =>
  journal.unreported === undefined
    ? journal
    : { ...journal, unconfirmed: journal.unconfirmed ?? journal.unreported, unreported: undefined }
)

/** A call is returning, so its caller learns what it did. One that shows the screen settles a write in doubt too. */
export const noteReturn = (showsScreen: boolean): Effect.Effect<void, never, Store> =>
  note(JOURNAL, (journal) =>
    journal.writes === 0 && journal.unconfirmed === undefined
      ? journal
      : { ...journal, unconfirmed: showsScreen ? undefined : journal.unconfirmed, unreported: undefined }
  )
