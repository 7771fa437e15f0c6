import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Settings } from "../core/settings.ts"
import { answersTo, listPhones } from "../setup/devices.ts"
import { Store } from "../store/store.ts"
import { localUrl, Port, sameService, settingsAs } from "../store/config-file.ts"

const MODEL_FILE = "device.json"

const Model = Schema.Struct({ udid: Schema.String, model: Schema.String })

const ConfigFields = Schema.Struct({
  udid: Schema.optional(Schema.NonEmptyString),
  simulator: Schema.optional(Schema.Boolean),
  local_port: Schema.optional(Port),
  device_port: Schema.optional(Port),
  mjpeg_device_port: Schema.optional(Port)
})

/** What `config.json` says, unless the URL in use is another phone's. */
export const configuredPhone: Effect.Effect<typeof ConfigFields.Type | undefined, never, Settings | Store> = Effect.gen(
  function* () {
    const { url } = yield* Settings
    const settings = yield* settingsAs(ConfigFields)
    return url === undefined || sameService(url, localUrl(settings?.local_port)) ? settings : undefined
  }
)

const knownModel: Effect.Effect<string | undefined, never, Settings | Store> = Effect.gen(function* () {
  const phone = yield* configuredPhone
  if (phone?.simulator === true) return "Simulator"
  const known = yield* (yield* Store).read(MODEL_FILE, Model)
  return known?.udid === phone?.udid ? known?.model : undefined
})

export const modelName: Effect.Effect<string, never, Settings | Store> = Effect.gen(function* () {
  const { virtual, device } = yield* Settings
  return virtual ? "Virtual iPhone" : ((yield* knownModel) ?? device ?? "iPhone")
})

/** Asks Xcode for the model's name, which takes seconds, and keeps the answer. */
export const learnModel: Effect.Effect<void, never, Settings | Store> = Effect.gen(function* () {
  const udid = (yield* configuredPhone)?.udid
  if (udid === undefined || (yield* knownModel) !== undefined) return
  const { model = "unknown" } = (yield* listPhones).find(answersTo(udid)) ?? {}
  if (model !== "unknown") yield* (yield* Store).write(MODEL_FILE, { udid, model })
}).pipe(Effect.ignore)
