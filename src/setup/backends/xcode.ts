// A real phone on a Mac. Xcode signs, installs and launches its runner, and the worker forwards a port to it over the cable.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AppLookupUnavailable } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { ConfigFields } from "../../store/config-file.ts"
import { MODEL } from "../../store/files.ts"
import { load, save } from "../../store/store.ts"
import { ADVICE_ON } from "../causes.ts"
import { setupFailed } from "../context.ts"
import { membersOf } from "../jobs/groups.ts"
import { listenersOn } from "../ports.ts"
import { DEVICE_PORT, STREAM_PORT } from "../runner-config.ts"
import { forward } from "../usb/forwarder.ts"
import type { App, PhoneTraits, Runner } from "./backend.ts"
import { answersTo, isPresent, listPhones, runDevicectl, UNKNOWN } from "./devices.ts"
import { provisioning } from "./signing.ts"
import { xcodebuild } from "./xcodebuild.ts"

const Text = Schema.optional(Schema.NullOr(Schema.String))
const Entry = Schema.Struct({ bundleIdentifier: Text, bundleId: Text, bundleID: Text, name: Text, displayName: Text })
const Entries = Schema.Union(Schema.Array(Entry), Schema.Record({ key: Schema.String, value: Entry }))
const Apps = Schema.Struct({ result: Schema.Union(Schema.Struct({ apps: Entries }), Schema.Struct({ installedApps: Entries })) })

/** Reads the JSON of `devicectl device info apps`. A report of a failure is never taken for an empty phone. */
export const parseDevicectlApps = (json: string): Effect.Effect<ReadonlyArray<App>, AppLookupUnavailable> =>
  Effect.mapBoth(Schema.decode(Schema.parseJson(Apps))(json), {
    onFailure: () => new AppLookupUnavailable("devicectl gave no list of apps."),
    onSuccess: ({ result }) => {
      const entries = "apps" in result ? result.apps : result.installedApps
      return Object.entries<typeof Entry.Type>(entries).flatMap(([key, entry]) => {
        const id = entry.bundleIdentifier ?? entry.bundleId ?? entry.bundleID ?? (Array.isArray(entries) ? undefined : key)
        return id ? [{ name: entry.name || entry.displayName || id, bundle_id: id }] : []
      })
    }
  })

/** Xcode reports neither pairing nor Developer Mode before iOS 17. */
const reported = (state: string | undefined, good: string): boolean | undefined =>
  state === UNKNOWN ? undefined : state === good

export const runner: Runner = {
  signed: true,
  forwarded: true,
  whileStarting: "Keep the phone unlocked, and enter its passcode if it asks.",
  listPhones,
  offer: (phones) =>
    phones.some(isPresent)
      ? Effect.succeed(phones.filter(isPresent))
      : setupFailed("No iPhone is attached.", [ADVICE_ON.noPhone]),
  checks: (device) => ({
    paired: reported(device?.pairing_state, "paired"),
    developer_mode: reported(device?.developer_mode, "enabled")
  }),
  adapt: (proposed) => Effect.succeed(proposed),
  invocation: xcodebuild((config) => [
    "-allowProvisioningUpdates",
    `DEVELOPMENT_TEAM=${config.team_id}`,
    "CODE_SIGN_STYLE=Automatic",
    "CODE_SIGN_IDENTITY=Apple Development",
    `PRODUCT_BUNDLE_IDENTIFIER=${config.bundle_id}`
  ]),
  profileExpired: Effect.map(provisioning, ({ expired }) => expired === true),
  forward: ({ udid, local_port, device_port }, log) => forward({ udid, localPort: local_port, devicePort: device_port, log }),
  ownsPort: (port, _, group) =>
    Effect.zipWith(
      listenersOn(port),
      membersOf(group),
      (listeners, members) => listeners.length > 0 && listeners.every(({ pid, loopback }) => loopback && members.includes(pid))
    ).pipe(loggedOr(`find out what listens on port ${port}`, false)),
  listApps: (udid) =>
    Effect.flatMap(
      runDevicectl(["device", "info", "apps", "--device", udid, "--include-all-apps", "--timeout", "8"], 10),
      parseDevicectlApps
    )
}

export const traits = ({ udid, device_port = DEVICE_PORT, mjpeg_device_port = STREAM_PORT }: ConfigFields): PhoneTraits => {
  const knownModel = Effect.map(load(MODEL), (known) => (known?.udid === udid ? known?.model : undefined))
  return {
    model: knownModel,
    learnModel: Effect.gen(function* () {
      if (udid === undefined || (yield* knownModel) !== undefined) return
      const { model = UNKNOWN } = (yield* listPhones).find(answersTo(udid)) ?? {}
      if (model !== UNKNOWN) yield* save(MODEL, { udid, model })
    }).pipe(logged("ask Xcode for the phone's model")),
    stream: () => (udid === undefined ? undefined : { udid, port: mjpeg_device_port }),
    announcesStream: false,
    networkPorts: [device_port, mjpeg_device_port],
    hasAppStore: true,
    appManager: udid === undefined ? undefined : Effect.promise(async () => (await import("./devicectl.ts")).managerFor(udid))
  }
}
