// What a caller keeps of its own conversation, because a host can restart and forget.
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { hash } from "node:crypto"
import { hostname } from "node:os"
import type { StateUnavailable } from "../../core/errors.ts"
import { randomHex } from "../../core/ids.ts"
import { fleetShellFile, type Whereabouts } from "../../store/files.ts"
import { load, Store, update } from "../../store/store.ts"
import { Broker } from "../wire/broker.ts"

export interface Memory {
  readonly conversation: string
  /** The process that the conversation ends with, if it ends with one. */
  readonly holder: string | undefined
  readonly recall: Effect.Effect<Whereabouts>
  readonly change: (change: (before: Whereabouts) => Whereabouts) => Effect.Effect<void, StateUnavailable>
}

/** For a conversation that lasts as long as this process. */
export const inProcess: Effect.Effect<Memory, never, Broker> = Effect.zipWith(
  Broker,
  Ref.make<Whereabouts>({}),
  ({ id }, kept) => ({
    conversation: randomHex(24),
    holder: id,
    recall: Ref.get(kept),
    change: (change) => Ref.update(kept, change)
  })
)

const digest = (text: string): string => hash("sha256", text).slice(0, 24)

/** All the commands of one user on one machine are one conversation. */
export const atShell: Effect.Effect<Memory, never, Broker | Store> = Effect.zipWith(Broker, Store, ({ server }, store) => {
  const file = fleetShellFile(digest(server.toLowerCase().replace(/^(localhost|\[::1\]):/, "127.0.0.1:")))
  return {
    conversation: digest(`${hostname()} ${process.getuid?.()}`),
    holder: undefined,
    recall: Effect.provideService(load(file), Store, store),
    change: (change) =>
      Effect.provideService(
        update(file, (before) => Effect.succeed([undefined, change(before)])),
        Store,
        store
      )
  }
})
