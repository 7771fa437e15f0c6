// The layers that provide `IPhone`.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { InvalidConfiguration } from "../core/errors.ts"
import type { Skipping } from "../core/pace.ts"
import type { Options } from "../core/settings.ts"
import { IPhone } from "../tools/iphone.ts"
import { makeClient } from "./client.ts"
import type { PhoneOptions } from "./phone.ts"
import { makeRack, type Rack, type RackOptions } from "./rack.ts"

interface LayerOptions extends RackOptions {
  /** Its calls go on with the conversation of earlier commands. */
  readonly atShell?: boolean
}

type Racked = Effect.Effect<Rack, InvalidConfiguration, Scope.Scope>

const layerOn = (racked: Racked, atShell: boolean): Layer.Layer<IPhone, InvalidConfiguration> =>
  Layer.scoped(
    IPhone,
    Effect.flatMap(racked, (rack) => makeClient(rack, atShell))
  )

export const layerWith = (options: LayerOptions, advance?: Skipping["advance"]): Layer.Layer<IPhone, InvalidConfiguration> =>
  layerOn(makeRack(options, advance), options.atShell ?? false)

/** A real phone. It refuses a URL that is not on loopback, and opens nothing until the first call. */
export const layer = (options: PhoneOptions = {}): Layer.Layer<IPhone, InvalidConfiguration> => layerWith(options)

const virtualRack = (options: RackOptions): Racked =>
  Effect.promise(() => import("../virtual/virtual-phone.ts")).pipe(
    Effect.flatMap(({ make }) => make()),
    Effect.mapError(({ message }) => new InvalidConfiguration(message)),
    Effect.flatMap(({ url, advance }) => makeRack({ ...options, url, virtual: true }, advance))
  )

/** A virtual phone of its own, which stops with the layer. Its state is kept apart from a real phone's. */
export const layerVirtual = (options: Omit<PhoneOptions, "url" | "device"> = {}): Layer.Layer<IPhone, InvalidConfiguration> =>
  layerOn(virtualRack(options), false)

type CommandOptions = Options & { readonly virtual: boolean }

/** The phones that a command line offers: those that its options name, or else all of this computer's. */
export const rackFor = (options: CommandOptions & RackOptions): Racked => {
  if (!options.virtual) return makeRack(options, undefined)
  return (options.url ?? options.device ?? options.offered?.[0]) === undefined
    ? virtualRack(options)
    : Effect.fail(new InvalidConfiguration("--virtual starts a phone of its own, so it takes neither --url nor --device."))
}

/** For a command that makes calls, which go to the phone that has been reserved. */
export const layerForClient = (options: CommandOptions & RackOptions): Layer.Layer<IPhone, InvalidConfiguration> =>
  layerOn(rackFor(options), !options.virtual)

/** The one phone that a command line chooses, whichever the shell has reserved. */
export const layerFor = (options: CommandOptions): Layer.Layer<IPhone, InvalidConfiguration> =>
  layerForClient({ ...options, offered: [options.device] })
