// What go-ios says of the phones on this computer's cables.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { loggedOr } from "../../../core/log.ts"
import { Flag, List, maybeTexts, struct, Text, Texts } from "../../../core/shapes.ts"
import { RUNNER_SUFFIX } from "../../../store/formats.ts"
import { ADVICE_ON } from "../../causes.ts"
import { nextStepsOf } from "../../context.ts"
import type { Device } from "../../results.ts"
import type { App } from "../backend.ts"
import { UNDESCRIBED, UNKNOWN, WI_FI } from "../devices.ts"
import { explained } from "./advice.ts"
import { askIos, commandFor, type Ios } from "./program.ts"

const Udids = struct(() => ({ deviceList: Texts }))
const Connections = struct(() => ({ deviceList: List(Schema.Struct({ Udid: Text, ...maybeTexts("ConnectionType") })) }))
const Values = struct(() => maybeTexts("DeviceName", "ProductType", "ProductVersion"))

/** Each phone's transport, by its udid. A phone that is both on a cable and on Wi-Fi is listed twice. */
const transports: Ios<ReadonlyMap<string, string>> = askIos(Connections, ["ios", "list", "--details"]).pipe(
  Effect.map(({ deviceList }) => {
    const isWired = (udid: string) => deviceList.some((each) => each.Udid === udid && each.ConnectionType !== "Network")
    return new Map(deviceList.map(({ Udid }) => [Udid, isWired(Udid) ? "wired" : WI_FI]))
  }),
  // One phone that is not paired makes the detailed list fail as a whole.
  Effect.orElse(() =>
    Effect.map(askIos(Udids, ["ios", "list"]), ({ deviceList }) => new Map(deviceList.map((udid) => [udid, UNKNOWN])))
  )
)

export const valuesOf = (udid: string): Ios<typeof Values.Type> => askIos(Values, commandFor(udid, "lockdown", "get"))

/** `ios devmode get` would also say "off" when it could not ask, and for a phone that is too old to have the setting. */
const developerModeOf = (udid: string) =>
  askIos(Flag, commandFor(udid, "lockdown", "get", "DeveloperModeStatus", "--domain=com.apple.security.mac.amfi")).pipe(
    Effect.map((on) => (on ? "enabled" : "disabled")),
    loggedOr("ask about Developer Mode", UNKNOWN)
  )

const describe = Effect.fnUntraced(function* ([udid, transport]: readonly [string, string]) {
  const listed: Device = { udid, ...UNDESCRIBED, connection_state: "connected", transport, go_ios: true }
  const [values, mode] = yield* Effect.all([Effect.either(valuesOf(udid)), developerModeOf(udid)], { concurrency: 2 })
  if (Either.isLeft(values)) {
    return nextStepsOf(explained(values.left)).includes(ADVICE_ON.pairing) ? { ...listed, pairing_state: "unpaired" } : listed
  }
  const { DeviceName, ProductType, ProductVersion } = values.right
  return {
    ...listed,
    name: DeviceName || UNKNOWN,
    model: ProductType || UNKNOWN,
    ios_version: ProductVersion || UNKNOWN,
    developer_mode: mode,
    pairing_state: "paired"
  }
})

export const listPhones = Effect.flatMap(
  Effect.mapError(transports, (failure) => explained(failure)),
  Effect.forEach(describe, { concurrency: 4 })
)

const Apps = Schema.suspend(() =>
  List(Schema.Struct({ CFBundleIdentifier: Text, ...maybeTexts("CFBundleDisplayName", "CFBundleName", "CFBundleExecutable") }))
)

export const listApps = (udid: string): Ios<ReadonlyArray<App>> =>
  Effect.map(askIos(Apps, commandFor(udid, "apps", "--all")), (apps) =>
    apps.map(({ CFBundleIdentifier: id, ...app }) => ({ name: app.CFBundleDisplayName || app.CFBundleName || id, bundle_id: id }))
  )

/** The bundle ids of the WebDriverAgent runners on a phone, as `config.json` has them. */
export const runnersOn = (udid: string): Ios<ReadonlyArray<string>> =>
  Effect.map(askIos(Apps, commandFor(udid, "apps")), (apps) =>
    apps.flatMap(({ CFBundleIdentifier: id, CFBundleExecutable: program }) =>
      program === "WebDriverAgentRunner-Runner" && id.endsWith(RUNNER_SUFFIX) ? id.slice(0, -RUNNER_SUFFIX.length) : []
    )
  )
