// A conversation acts on the screen that it last saw, although others share the phone.
import * as Effect from "effect/Effect"
import { Call, noteProgress, progress, Redaction } from "../core/call.ts"
import { StaleObservation } from "../core/errors.ts"
import { Conversation } from "../phone/conversation.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { present } from "../phone/read/observation.ts"
import { stillScreen } from "../phone/read/reader.ts"
import { isUnreadable } from "../screen/screen.ts"
import { readJournal } from "../wda/journal.ts"

/** Run on taking the lock. The owner watches the screen, and so is never behind. */
export const noteWhetherBehind = Effect.gen(function* () {
  const known = (yield* Call).byPerson ? undefined : yield* Conversation.knownWrites
  const { writes } = yield* readJournal
  if (known !== undefined && known !== writes) yield* noteProgress(() => ({ isBehind: true }))
})

/** Lets the rest of a call act, whatever others have done before it. */
export const catchUp = noteProgress(() => ({ isBehind: false }))

/** Run before the lock is freed. A conversation that was behind stays so until it is shown the screen. */
export const noteKnownWrites = Effect.fnUntraced(function* (sawScreen: boolean) {
  if ((yield* Call).byPerson || ((yield* progress).isBehind && !sawScreen)) return
  const { writes } = yield* readJournal
  if (writes !== (yield* Conversation.knownWrites)) yield* Conversation.knowWrites(writes)
})

/** Fails once, with the new outline, if someone else has acted since the caller saw the screen. */
export const requireUpToDate = Effect.gen(function* () {
  if (!(yield* progress).isBehind) return
  const screen = yield* Effect.flatMap(stillScreen, (read) => withSystemAlert(read, isUnreadable(read)))
  const observation = yield* present(screen, { withPicture: isUnreadable(screen) && (yield* Redaction).savesPictures })
  const next_step = "Check that this screen is the one that you meant. If so, make the same call again; if not, go back to it."
  yield* catchUp
  return yield* new StaleObservation("The owner or another conversation has used the phone since you last saw it.", {
    reason: "someone_else_acted",
    freshness_scope: "page",
    observation,
    recovery: { next_step, replay_action: false }
  })
})
