// The virtual phone. It is its own WebDriverAgent, so it has no runner to build.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Port } from "../../store/config-file.ts"
import { stillOpening } from "../../wda/once.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { peek, read, write } from "../../wda/wda.ts"
import { DEVICE_PORT, STREAM_PORT } from "../runner-config.ts"
import type { PhoneStatus, PhoneTraits } from "./backend.ts"
import { type AppManager, type Change, commandFailed } from "./manager.ts"

const manage = (command: string, bundleId?: string, more?: object): Change =>
  Effect.flatMap(stillOpening, (opens) =>
    write(routes.virtualManage, {
      body: { command, bundleId, ...more },
      ...(bundleId === undefined ? { opens } : { opens: "", subject: { app: bundleId } })
    })
  ).pipe(Effect.catchIf(isRefusal, commandFailed))

const recordsOf = (bundleId: string, since: number) => read(routes.virtualRecords, { body: { bundleId, since } })

const manager: AppManager = {
  kind: "The virtual phone",
  install: ({ bundleId, name }) => manage("install", bundleId, { name }),
  uninstall: (bundleId) => manage("uninstall", bundleId),
  clear: (bundleId) => manage("clear", bundleId),
  // As on a simulator, whose `simctl` has no service for the camera, that one is unset through WebDriverAgent.
  permit: (change) =>
    change.permission === "camera" && change.setting === "unset" ? undefined : (bundleId) => manage("permit", bundleId, change),
  log: (bundleId, seconds) =>
    Clock.currentTimeMillis.pipe(
      Effect.flatMap((now) => recordsOf(bundleId, now - seconds * 1000)),
      Effect.map(({ log }) => log)
    ),
  crashReports: (bundleId, since) => Effect.map(recordsOf(bundleId, since), ({ crashes }) => crashes.map(Effect.succeed)),
  clearKeychain: manage("clear_keychain"),
  addMedia: (path) => manage("add_media", undefined, { path })
}

export const traits = ({ mjpeg_port: port }: PhoneStatus): PhoneTraits => ({
  model: Effect.succeed("Virtual iPhone"),
  learnModel: Effect.void,
  stream: (url) => (Schema.is(Port)(port) ? { host: new URL(url).hostname.replace(/[[\]]/g, ""), port } : undefined),
  announcesStream: true,
  networkPorts: [DEVICE_PORT, STREAM_PORT],
  hasAppStore: false,
  ownApps: peek(routes.virtualApps, 5),
  appManager: Effect.succeed(manager)
})
