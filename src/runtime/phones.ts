import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as LayerMap from "effect/LayerMap"
import { InvalidConfiguration } from "../core/errors.ts"
import { Settings } from "../core/settings.ts"
import { namedDevices } from "../store/config-file.ts"
import { settingsFor } from "../store/phones.ts"
import { IPhone } from "../tools/iphone.ts"
import { layerWith } from "./iphone.ts"
import type { PhoneOptions } from "./phone.ts"

/** The phones of this computer by name. Each is built at its first use, and shares nothing with the others. */
export interface PhonesService {
  /** The names that have been set up with `--device`. */
  readonly names: Effect.Effect<ReadonlyArray<string>>
  /** The same name always gives the same phone. With no name, it is the phone that was set up without `--device`. */
  readonly get: (name?: string) => Layer.Layer<IPhone, InvalidConfiguration>
}

export class Phones extends Effect.Tag("iphone-use/Phones")<Phones, PhonesService>() {}

/** The phones in one state directory. They last as long as the layer. */
export const layerPhones = (options: Omit<PhoneOptions, "device" | "url"> = {}): Layer.Layer<Phones, InvalidConfiguration> =>
  Layer.scoped(
    Phones,
    Effect.gen(function* () {
      const root = yield* settingsFor(options)
      const built = yield* LayerMap.make((device: string | undefined) => layerWith({ ...options, device, offered: [device] }), {
        idleTimeToLive: Duration.infinity
      })
      return Phones.of({
        names: Effect.provideService(namedDevices, Settings, root),
        // However a name is spelt, it leads to one phone.
        get: (name) =>
          Layer.unwrapEffect(
            Effect.map(settingsFor({ ...options, device: name }), ({ udid, device }) => built.get(udid ?? device))
          )
      })
    })
  )

/** Runs an effect's calls on the phone of that name. */
export const onPhone =
  (name: string | undefined) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | InvalidConfiguration, Exclude<R, IPhone> | Phones> =>
    Effect.flatMap(Phones, (phones) => Effect.provide(effect, phones.get(name)))
