// Over a network a reply can be lost after its call has ended. What the caller was taken to know then has to be taken back.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call, progress } from "../core/call.ts"
import { logged } from "../core/log.ts"
import { Conversation } from "../phone/conversation.ts"
import { JOURNAL, type Journal } from "../store/files.ts"
import { Lock } from "../store/lock.ts"
import { note, Store } from "../store/store.ts"
import { doubtUnheard, readJournal, writeInDoubt } from "../wda/journal.ts"

/** What one turn told its caller. */
export interface Told {
  /** The turn may have changed the phone. */
  readonly wrote: boolean
  /** Leaves the conversation as one that has not had the reply. */
  readonly takeBack: Effect.Effect<void>
}

/** Set by whoever sends the reply on. */
export class OnTold extends Context.Reference<OnTold>()("iphone-use/OnTold", {
  defaultValue: (): ((told: Told) => void) | undefined => undefined
}) {}

/** The client may come back as a new conversation, so until someone has looked, nobody writes. */
const doubtForAll = Effect.fnUntraced(function* (writes: number, write: string) {
  const [lock, store] = [yield* Lock, yield* Store]
  const isDue = (journal: Journal): boolean =>
    journal.writes === writes && (journal.unconfirmed ?? journal.unreported) === undefined
  if (!isDue(yield* readJournal)) return
  const noted = note(JOURNAL, (journal) => (isDue(journal) ? { ...journal, unconfirmed: write } : journal))
  yield* logged("note a lost reply")(lock.inTurn(lock.locked(store.inCall(noted))))
})

/** Wraps a turn's work, under the lock. */
export const revocable = Effect.fnUntraced(function* <A, E, R>(work: Effect.Effect<A, E, R>) {
  const [onTold, { tool, byPerson }] = [yield* OnTold, yield* Call]
  if (byPerson || onTold === undefined) return yield* work
  const [conversation, services] = [yield* Conversation, yield* Effect.context<Store | Lock>()]
  const unheard = yield* conversation.setUnheard(undefined)
  if (unheard !== undefined) yield* doubtUnheard(unheard)
  const [doubted, known, seen] = [yield* writeInDoubt, yield* conversation.knownWrites, yield* conversation.lastSeen]
  const tell = Effect.gen(function* () {
    const wrote = (yield* progress).writes > 0 || (doubted === undefined && (yield* writeInDoubt) !== undefined)
    const write = wrote ? `${tool}, whose reply was lost,` : doubted
    const { writes } = yield* readJournal
    const takeBack = Effect.gen(function* () {
      yield* conversation.show(undefined)
      if (seen !== undefined) yield* conversation.see(seen)
      if (write === undefined) return yield* known === undefined ? Effect.void : conversation.knowWrites(known)
      yield* conversation.setUnheard(write)
      if (wrote) yield* doubtForAll(writes, write)
    })
    onTold({ wrote, takeBack: Effect.provide(takeBack, services) })
  })
  return yield* Effect.ensuring(work, tell)
})
