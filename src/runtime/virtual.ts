import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Options } from "../core/settings.ts"
import { InvalidConfiguration } from "../core/errors.ts"
import { type IPhone, layer, layerWith } from "./iphone.ts"

/** A virtual phone of its own, which stops with the layer. Its state is kept apart from a real phone's. */
export const layerVirtual = (options: Omit<Options, "url" | "device"> = {}): Layer.Layer<IPhone, InvalidConfiguration> =>
  Effect.promise(() => import("../virtual/virtual-phone.ts")).pipe(
    Effect.flatMap(({ make }) => make()),
    Effect.mapError(({ message }) => new InvalidConfiguration(message)),
    Effect.map(({ url, advance }) => layerWith({ ...options, url, virtual: true }, advance)),
    Layer.unwrapScoped
  )

/** The phone that a command line chooses. */
export const layerFor = (options: Options & { readonly virtual: boolean }): Layer.Layer<IPhone, InvalidConfiguration> => {
  if (!options.virtual) return layer(options)
  return (options.url ?? options.device) === undefined
    ? layerVirtual(options)
    : Layer.fail(new InvalidConfiguration("--virtual starts a phone of its own, so it takes neither --url nor --device."))
}
