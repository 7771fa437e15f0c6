// `--fleet` on the commands that use phones.
import * as Effect from "effect/Effect"
import { InvalidConfiguration } from "../core/errors.ts"
import { type Options, resolveSettings } from "../core/settings.ts"
import { lineToFleet } from "./calls/line.ts"
import { atShell, inProcess } from "./calls/memory.ts"
import { fleetServices } from "./services.ts"

export interface FleetOptions extends Pick<Options, "stateDir" | "url"> {
  readonly virtual: boolean
}

/** Connects until the scope closes. */
export const reachFleet = Effect.fnUntraced(function* (fleet: string, { stateDir, url, virtual }: FleetOptions) {
  if (virtual || url !== undefined)
    return yield* new InvalidConfiguration("--fleet uses the phones of its hosts, so it takes neither --url nor --virtual.")
  const settings = yield* resolveSettings({ stateDir })
  return { settings, services: yield* fleetServices(fleet, settings) }
})

/** The line of the commands at this shell, or of a conversation that ends with this process. */
export const openLine = Effect.fnUntraced(function* (
  fleet: string,
  options: FleetOptions & Pick<Options, "device">,
  conversation: "shell" | "own"
) {
  const { settings, services } = yield* reachFleet(fleet, options)
  const opening = Effect.flatMap(conversation === "shell" ? atShell : inProcess, (memory) => lineToFleet(memory, options.device))
  return { settings, line: yield* Effect.provide(opening, services) }
})
