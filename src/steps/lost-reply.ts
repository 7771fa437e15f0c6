// Over a network a reply can be lost after its call has ended. What the caller was taken to know then has to be taken back.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call, progress } from "../core/call.ts"
import { Conversation } from "../phone/conversation.ts"
import { Store } from "../store/store.ts"
import { doubtUnheard, writeInDoubt } from "../wda/journal.ts"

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

/** Wraps a turn's work, under the lock. */
export const revocable = Effect.fnUntraced(function* <A, E, R>(work: Effect.Effect<A, E, R>) {
  const [onTold, { tool, byPerson }] = [yield* OnTold, yield* Call]
  if (byPerson || onTold === undefined) return yield* work
  const [conversation, store] = [yield* Conversation, yield* Store]
  const unheard = yield* conversation.setUnheard(undefined)
  if (unheard !== undefined) yield* doubtUnheard(unheard)
  const [doubted, known] = [yield* writeInDoubt, yield* conversation.knownWrites]
  const tell = Effect.gen(function* () {
    const wrote = (yield* progress).writes > 0 || (doubted === undefined && (yield* writeInDoubt) !== undefined)
    const write = wrote ? `${tool}, whose reply did not reach you,` : doubted
    const takeBack = Effect.gen(function* () {
      yield* conversation.show(undefined)
      if (write !== undefined) yield* conversation.setUnheard(write)
      else if (known !== undefined) yield* Effect.provideService(conversation.knowWrites(known), Store, store)
    })
    onTold({ wrote, takeBack })
  })
  return yield* Effect.ensuring(work, tell)
})
