import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import type { SetupFailed } from "../../core/errors.ts"
import { loggedOr } from "../../core/log.ts"
import { CommandFailed, MAX_OUTPUT_BYTES, Processes, tooMuch } from "../../core/processes.ts"
import { isSameName } from "../../store/config-file.ts"
import { ADVICE_ON, adviceOn } from "../causes.ts"
import { setupFailed } from "../context.ts"
import { onDisk } from "../disk.ts"
import type { Device } from "../results.ts"

export const UNKNOWN = "unknown"
export const WI_FI = "localNetwork"

/** Any field can be missing, and some have changed shape between Xcode versions, so each is read by itself. */
const at = (value: unknown, ...path: ReadonlyArray<string>): unknown =>
  path.reduce((inner, name) => (typeof inner === "object" && inner !== null ? Reflect.get(inner, name) : undefined), value)

const word = (...candidates: ReadonlyArray<unknown>): string =>
  candidates.find((each): each is string => typeof each === "string" && each.trim() !== "")?.trim() ?? UNKNOWN

export const UNDESCRIBED: Omit<Device, "udid"> = {
  name: UNKNOWN,
  model: UNKNOWN,
  ios_version: UNKNOWN,
  developer_mode: UNKNOWN,
  pairing_state: UNKNOWN,
  connection_state: UNKNOWN,
  transport: UNKNOWN,
  core_device_id: null,
  unlocked: "user_check_required"
}

const device = (udid: unknown, known: Partial<Device>): ReadonlyArray<Device> =>
  typeof udid !== "string" || udid.trim() === "" ? [] : [{ udid, ...UNDESCRIBED, ...known }]

const parser =
  <A, I>(schema: Schema.Schema<A, I>, devicesIn: (document: A) => ReadonlyArray<Device>) =>
  (text: string): Option.Option<ReadonlyArray<Device>> =>
    Option.map(Schema.decodeOption(Schema.parseJson(schema))(text), devicesIn)

type Parser = ReturnType<typeof parser>

const Entries = Schema.Array(Schema.Unknown)

const fromDevicectl = (entry: unknown): ReadonlyArray<Device> => {
  const field = (newer: string, older: string) => (name: string) => at(entry, "properties", newer, name) ?? at(entry, older, name)
  const hardware = field("hardware", "hardwareProperties")
  const state = field("state", "deviceProperties")
  const connection = field("connection", "connectionProperties")
  // A real phone's `reality` can be missing.
  if (hardware("reality") === "simulated" || !["iPhone", "iPad"].includes(word(hardware("deviceType")))) return []
  const mode = state("developerModeStatus")
  const version = field("software", "deviceProperties")("osVersionNumber")
  const identifier = at(entry, "identifier")
  return device(hardware("udid"), {
    name: word(state("name")),
    model: word(hardware("marketingName")),
    ios_version: word(version, at(version, "stringValue")),
    developer_mode: word(mode, ...["enabled", "disabled"].filter((key) => at(mode, key) !== undefined)),
    // "unsupported" is devicectl's word for a phone too old for it, whether or not that trusts this Mac.
    pairing_state: word(connection("pairingState")).replace("unsupported", UNKNOWN),
    connection_state: word(connection("state"), connection("tunnelState")),
    transport: word(connection("transportType")),
    core_device_id: typeof identifier === "string" ? identifier : null
  })
}

export const parseDevicectl: Parser = parser(Schema.Struct({ result: Schema.Struct({ devices: Entries }) }), ({ result }) =>
  result.devices.flatMap(fromDevicectl)
)

/** xcdevice's words for a transport, and devicectl's. */
const TRANSPORTS = new Map<unknown, string>([
  ["usb", "wired"],
  ["network", WI_FI]
])

export const parseXcdevice: Parser = parser(Entries, (entries) =>
  entries
    .filter((entry) => at(entry, "simulator") !== true && at(entry, "platform") === "com.apple.platform.iphoneos")
    .flatMap((entry) =>
      device(at(entry, "identifier"), {
        name: word(at(entry, "name")),
        model: word(at(entry, "modelName")),
        ios_version: word(at(entry, "operatingSystemVersion")).replace(/ \(\w+\)$/, ""),
        connection_state: at(entry, "available") === true ? "available" : "unavailable",
        transport: word(TRANSPORTS.get(at(entry, "interface")))
      })
    )
)

export const parseSimctl: Parser = parser(
  Schema.Struct({ devices: Schema.Record({ key: Schema.String, value: Entries }) }),
  ({ devices }) =>
    Object.entries(devices).flatMap(([runtime, entries]) => {
      const version = /\.iOS-([\d-]+)$/.exec(runtime)?.[1]?.replaceAll("-", ".")
      if (version === undefined) return []
      return entries
        .filter((entry) => at(entry, "isAvailable") === true)
        .flatMap((entry) =>
          device(at(entry, "udid"), {
            name: word(at(entry, "name")),
            model: "Simulator",
            ios_version: version,
            connection_state: word(at(entry, "state")).toLowerCase(),
            simulator: true
          })
        )
    })
)

/** Runs `xcrun devicectl`, whose only stable output is a JSON file, and gives that file's text. */
export const runDevicectl = Effect.fnUntraced(
  function* (words: ReadonlyArray<string>, seconds: number) {
    const folder = yield* onDisk("make a folder", (fs) => fs.makeTempDirectoryScoped({ prefix: "iphone-use-" }))
    const path = join(folder, "output.json")
    yield* Processes.run(["xcrun", "devicectl", ...words, "--json-output", path], seconds)
    if ((yield* onDisk(`read ${path}`, (fs) => fs.stat(path))).size > MAX_OUTPUT_BYTES) return yield* tooMuch("devicectl")
    return yield* onDisk(`read ${path}`, (fs) => fs.readFileString(path))
  },
  Effect.catchTag(
    "StateUnavailable",
    () => new CommandFailed({ reason: "exit", message: "devicectl's output could not be read." })
  ),
  Effect.scoped
)

const parsedBy = (parse: Parser, program: string) => (text: string) =>
  Effect.mapError(
    parse(text),
    () => new CommandFailed({ reason: "exit", message: `${program} printed something other than a list of devices.` })
  )

/** Merges two listings of one phone. Where both know a field, the first is believed. */
const combine = (first: Device, second: Device): Device => ({
  ...second,
  ...Object.fromEntries(Object.entries(first).filter(([, value]) => value !== UNKNOWN && value !== null)),
  // devicectl calls a phone that is too old for it unavailable, even on the cable.
  ...(!isPresent(first) && second.connection_state === "available" && { connection_state: second.connection_state })
})

/** The iPhones and iPads that Xcode knows, in reach or not. Before iOS 17 they are missing or blank in devicectl's list. */
export const listPhones: Effect.Effect<ReadonlyArray<Device>, SetupFailed, Processes> = Effect.gen(function* () {
  const [devicectl, xcdevice] = yield* Effect.all(
    [
      Effect.flatMap(runDevicectl(["list", "devices", "--timeout", "8"], 12), parsedBy(parseDevicectl, "devicectl")),
      Effect.flatMap(Processes.run(["xcrun", "xcdevice", "list", "--timeout", "5"], 9), parsedBy(parseXcdevice, "xcdevice"))
    ],
    { concurrency: "unbounded", mode: "either" }
  )
  if (Either.isLeft(devicectl) && Either.isLeft(xcdevice)) {
    const { message } = devicectl.left
    const advice = adviceOn(message)
    return yield* setupFailed(`Devices cannot be listed: ${message}`, advice.length > 0 ? advice : [ADVICE_ON.xcode])
  }
  const byUdid = new Map<string, Device>()
  for (const listing of [devicectl, xcdevice]) {
    for (const each of yield* loggedOr("list phones", [])(listing)) {
      const earlier = byUdid.get(each.udid.toLowerCase())
      byUdid.set(each.udid.toLowerCase(), earlier === undefined ? each : combine(earlier, each))
    }
  }
  return [...byUdid.values()]
})

/** The iOS Simulators that can be booted. None, where simctl does not work. */
export const listSimulators: Effect.Effect<ReadonlyArray<Device>, never, Processes> = Effect.flatMap(
  Processes.run(["xcrun", "simctl", "list", "-j"]),
  parsedBy(parseSimctl, "simctl")
).pipe(loggedOr("list simulators", []))

export const isPresent = (each: Device): boolean => each.connection_state !== "unavailable"

/** Xcode can build for such a phone and start its runner, but usbmuxd cannot reach the runner's port. */
export const isOnWiFiOnly = (each: Device): boolean => isPresent(each) && each.transport === WI_FI

export const isBooted = (each: Device): boolean => each.connection_state === "booted"

export const answersTo =
  (name: string) =>
  (each: Device): boolean =>
    [each.udid, each.core_device_id, each.name].some((known) => isSameName(known, name))

export const describeDevice = ({ name, model, ios_version: version, udid }: Device): string =>
  `${name} (${model}${version === UNKNOWN ? "" : `, iOS ${version}`}) ${udid}`

/** What is known to keep a runner off this device. A state that Xcode did not report is left for xcodebuild to judge. */
export const obstaclesOf = (each: Device): ReadonlyArray<string> => [
  ...(isPresent(each) ? [] : [ADVICE_ON.absent]),
  ...(isOnWiFiOnly(each) ? [ADVICE_ON.cable] : []),
  ...(["paired", UNKNOWN].includes(each.pairing_state) ? [] : [ADVICE_ON.pairing]),
  ...(each.developer_mode === "disabled" ? [ADVICE_ON.developerMode] : [])
]
