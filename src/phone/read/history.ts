// What earlier reads, by any process, mean for something that the screen now lacks.
import * as Effect from "effect/Effect"
import { phoneTime } from "../../core/pace.ts"
import type { Selector } from "../../screen/match/match.ts"
import { mayHaveScrolledAway, tracesAfter, wordsAfter } from "../../screen/match/scrolled-away.ts"
import { isUnreadable, type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { type History, type Journal, LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { known, remember } from "./reader-state.ts"

/** An app can take this long to replace a list after an action, as it does with the results of a search. */
const REACTION_MILLIS = 10_000

type Last = Exclude<typeof LAST_SCREEN.empty, undefined>

/** The app that has left the front with no write that asked for it, until the next write. */
const appThatLeft = (last: Last | undefined, { writes, opens }: Journal, app: string): string | undefined => {
  const wrote = last?.writes !== writes
  if (opens === app) return undefined
  if (wrote && opens !== undefined) return opens !== "" && app === SPRINGBOARD ? opens : undefined
  if (last?.app === app) return wrote ? undefined : last.history?.left
  // A link can open its app late, and a sheet of another process gives the screen back when it is closed.
  const isExpected = app !== SPRINGBOARD && (opens === "" || app === last?.history?.earlier)
  return isExpected || last?.app === SPRINGBOARD ? undefined : last?.app
}

/** The history once a screen has been read. */
export const historyWith = Effect.fnUntraced(function* (screen: Screen) {
  const [last, journal, now] = [yield* load(LAST_SCREEN), yield* readJournal, yield* phoneTime]
  const cause = journal.drags ?? (now - (journal.answered_at ?? -Infinity) < REACTION_MILLIS ? "action" : "unknown")
  const traces = isUnreadable(screen) ? last?.history?.traces : tracesAfter(last?.history?.traces, screen, cause)
  if (traces !== undefined) yield* remember({ rowWords: wordsAfter((yield* known).rowWords ?? new Map(), traces, screen) })
  const earlier = last?.app === screen.app ? last.history?.earlier : last?.app
  return { left: appThatLeft(last, journal, screen.app), earlier, traces } satisfies History
})

export const appLeft = Effect.map(load(LAST_SCREEN), (last) => last?.history?.left)

export const scrolledAway = Effect.fnUntraced(function* (screen: Screen, selector: Selector) {
  const traces = (yield* load(LAST_SCREEN))?.history?.traces
  return traces !== undefined && mayHaveScrolledAway(traces, (yield* known).rowWords ?? new Map(), screen, selector)
})
