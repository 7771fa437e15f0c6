import * as Effect from "effect/Effect"
import type { InvalidConfiguration } from "../core/errors.ts"
import { resolveSettings, Settings, type SettingsValues, stateDirOf } from "../core/settings.ts"
import { type ConfigFields, isSameName, namedDevices, readConfigFile } from "./config-file.ts"
import { folderAt } from "./disk.ts"

/** What the phone that was set up without `--device` is called. */
export const UNNAMED = "default"

export interface KnownPhone {
  /** `undefined` for the phone that was set up without `--device`. */
  readonly name: string | undefined
  readonly settings: ConfigFields
}

/** Every phone under the root whose `config.json` can be read. */
export const knownPhones: Effect.Effect<ReadonlyArray<KnownPhone>, never, Settings> = Effect.gen(function* () {
  const { root } = yield* Settings
  const phones = yield* Effect.forEach([undefined, ...(yield* namedDevices)], (name) =>
    Effect.match(readConfigFile(folderAt(stateDirOf(root, name))), {
      onSuccess: (file) => (file === undefined ? [] : [{ name, settings: file.fields }]),
      onFailure: () => []
    })
  )
  return phones.flat()
})

/** However `--device` spells a phone that has been set up, it gets that phone's one state and lock. */
const settleName: Effect.Effect<SettingsValues, never, Settings> = Effect.gen(function* () {
  const config = yield* Settings
  const { root, device: given } = config
  if (given === undefined || config.virtual || (yield* namedDevices).includes(given)) return config
  const [phone, ...others] = (yield* knownPhones).filter(
    ({ name, settings }) => isSameName(name ?? UNNAMED, given) || isSameName(settings.udid, given)
  )
  if (phone === undefined || others.length > 0) return config
  const udid = isSameName(phone.settings.udid, given) ? given : undefined
  return { ...config, device: phone.name, stateDir: stateDirOf(root, phone.name), udid }
})

export const settingsFor = (
  options: Parameters<typeof resolveSettings>[0]
): Effect.Effect<SettingsValues, InvalidConfiguration> =>
  Effect.provideServiceEffect(settleName, Settings, resolveSettings(options))
