// `serve --fleet`: offers this computer's phones to a fleet.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { hostname } from "node:os"
import { InvalidConfiguration } from "../core/errors.ts"
import { makeClient } from "../runtime/client.ts"
import { nameOf, type Rack } from "../runtime/rack.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import { serveCalls } from "./calls/serve.ts"
import { serveFlows } from "./flows/serve.ts"
import { announce, requireUnusedName } from "./presence.ts"
import { HostName } from "./roll.ts"
import { fleetServices } from "./services.ts"

export interface HostedPhone {
  readonly name: string
  /** A client that can use no other phone. */
  readonly newConversation: Effect.Effect<IPhoneService>
}

export interface Host {
  readonly name: string
  readonly phones: Effect.Effect<ReadonlyArray<HostedPhone>>
}

const ownName = (): string => (hostname().split(".")[0] ?? "").replace(/[^\w-]/g, "-").slice(0, 63)

const NAME_FORM = "--host-name takes up to 63 letters, digits, dots, hyphens and underscores, and begins with a letter or digit."

/** Serves until the scope closes. `displaced` fails if an older host of the same name comes back. */
export const joinFleet = Effect.fnUntraced(function* (rack: Rack, url: string, name: string = ownName()) {
  if (!Schema.is(HostName)(name)) return yield* new InvalidConfiguration(NAME_FORM)
  const phones = Effect.map(rack.phones, (all) =>
    all.map((home) => ({
      name: nameOf(home, all),
      newConversation: Effect.orDie(
        makeClient({ ...rack, home, needsChoice: false, isOpen: false, phones: Effect.succeed([home]) }, false)
      )
    }))
  )
  const host: Host = { name, phones }
  const joining = Effect.gen(function* () {
    yield* requireUnusedName(name)
    const list = yield* serveCalls(host)
    yield* serveFlows(host)
    return { name, displaced: yield* announce(name, list) }
  })
  return yield* Effect.provide(joining, yield* fleetServices(url, rack.home.settings))
})
