import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { logged } from "../core/log.ts"
import type { SettingsValues } from "../core/settings.ts"
import { PATHS } from "../store/files.ts"
import { makeStore, Store } from "../store/store.ts"
import { Broker, connect } from "./wire/broker.ts"

/** The broker, and the part of the state directory that belongs to no phone of this computer. */
export const fleetServices = Effect.fnUntraced(function* (url: string, { root, env }: SettingsValues) {
  const [broker, store] = [yield* connect(url, env), makeStore(join(root, PATHS.fleet))]
  yield* store.open
  // As a phone's own do, pictures last for a day. `inCall` deletes the older ones.
  const tidy = logged("delete old pictures")(store.inCall(Effect.void))
  yield* Effect.zipRight(tidy, Effect.forkScoped(Effect.forever(Effect.delay(tidy, "1 hour"))))
  return Context.make(Broker, broker).pipe(Context.add(Store, store))
})
