// An iOS Simulator. Its runner is not signed, and listens on the Mac's own ports.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { AppLookupUnavailable } from "../../core/errors.ts"
import { Processes } from "../../core/processes.ts"
import { ConfigFields } from "../../store/config-file.ts"
import { setupFailed } from "../context.ts"
import { freePortFrom } from "../ports.ts"
import type { App, PhoneTraits, Runner } from "./backend.ts"
import { isBooted } from "./devices.ts"
import { xcodebuild } from "./xcodebuild.ts"

const FIRST_STREAM_PORT = 19_100

const Text = Schema.optional(Schema.NullOr(Schema.String))
const Apps = Schema.Record({ key: Schema.String, value: Schema.Struct({ CFBundleDisplayName: Text, CFBundleName: Text }) })

/** `simctl listapps` prints a plist in the old OpenStep notation. */
export const parseSimctlApps = (text: string): Effect.Effect<ReadonlyArray<App>, AppLookupUnavailable> =>
  Effect.tryPromise(async () => (await import("plist")).parseOpenStep(text)).pipe(
    Effect.flatMap(Schema.decodeUnknown(Apps)),
    Effect.mapError(() => new AppLookupUnavailable("simctl gave no list of apps.")),
    Effect.map((apps) =>
      Object.entries(apps).map(([id, app]) => ({ name: app.CFBundleDisplayName || app.CFBundleName || id, bundle_id: id }))
    )
  )

export const runner: Runner = {
  signed: false,
  forwarded: false,
  listPhones: Effect.succeed([]),
  offer: (_, simulators) =>
    simulators.length > 0
      ? Effect.succeed(simulators.some(isBooted) ? simulators.filter(isBooted) : simulators)
      : setupFailed("There is no iOS Simulator.", ["Install one under Xcode > Settings > Components."]),
  checks: () => ({ paired: true, developer_mode: true }),
  adapt: Effect.fnUntraced(function* ({ team_id: _team, bundle_id: _bundle, ...proposed }, taken) {
    const stream = proposed.mjpeg_device_port ?? (yield* freePortFrom(FIRST_STREAM_PORT, [...taken, proposed.local_port]))
    return { ...proposed, device_port: proposed.local_port, mjpeg_device_port: stream, simulator: true }
  }),
  invocation: xcodebuild(() => ["CODE_SIGNING_ALLOWED=NO"]),
  profileExpired: Effect.succeed(false),
  forward: () => Effect.void,
  // The listener is the simulator's child, not the worker's. The only proof is that the runner announced itself in this job.
  ownsPort: (_, job) => Effect.succeed(job.listening_at !== undefined),
  listApps: (udid) => Effect.flatMap(Processes.run(["xcrun", "simctl", "listapps", udid]), parseSimctlApps)
}

export const traits = ({ udid, mjpeg_device_port: port }: ConfigFields): PhoneTraits => ({
  model: Effect.succeed("Simulator"),
  learnModel: Effect.void,
  // There is no falling back on WebDriverAgent's default port, which may be another simulator's.
  stream: () => (port === undefined ? undefined : { host: "127.0.0.1", port }),
  announcesStream: false,
  networkPorts: [],
  hasAppStore: true,
  appManager: udid === undefined ? undefined : Effect.promise(async () => (await import("./simctl.ts")).managerFor(udid))
})
