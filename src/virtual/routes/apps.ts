// The app under test. The routes under /virtual are not WebDriverAgent's: they stand in for `devicectl` and `simctl`.
import * as Schema from "effect/Schema"
import { Literal, Number as Decimal, String as Text, Struct } from "effect/Schema"
import { springboard } from "../apps/springboard.ts"
import type { CrashRecord } from "../device/state.ts"
import { bodyOf, type Call, read, type Routes, write } from "../server/call.ts"
import { Refusal } from "../server/errors.ts"

const Command = Schema.Union(
  Struct({ command: Literal("install"), bundleId: Text, name: Text }),
  Struct({ command: Literal("uninstall", "clear"), bundleId: Text }),
  Struct({ command: Literal("permit"), bundleId: Text, permission: Text, setting: Text }),
  Struct({ command: Literal("add_media"), path: Text }),
  Struct({ command: Literal("clear_keychain") })
)
const Query = Struct({ bundleId: Text, since: Decimal })
const Place = Struct({ latitude: Decimal, longitude: Decimal })
const Appearance = Struct({ name: Schema.Lowercase.pipe(Schema.compose(Literal("light", "dark"))) })
const Resource = Struct({ resource: Decimal })

/** XCTest's `XCUIProtectedResource`, upwards from 1 and downwards from -0x40000000. */
const COMMON_RESOURCES = ["contacts", "calendar", "reminders", "photos", "microphone", "camera", "medialibrary", "homekit"]
const IOS_RESOURCES = ["bluetooth", "keyboard", "location", "health"]

/** Quits the app, as iOS does when a permission changes. */
const permit = ({ device }: Call, bundleId: string, permission: string, setting: string): void => {
  const others = permission === "all" ? {} : device.state.permissions[bundleId]
  device.state.permissions[bundleId] = { ...others, [permission]: setting }
  device.terminate(bundleId)
}

const manage = async (call: Call): Promise<void> => {
  const [asked, { device }] = [bodyOf(call, Command), call]
  await call.meter.charge("appSwitch")
  if (asked.command === "clear_keychain") return void (device.state.keychainResets += 1)
  if (asked.command === "add_media") return void device.state.media.push(asked.path)
  const { bundleId } = asked
  if (asked.command === "install") {
    device.terminate(bundleId)
    return device.installs.install(bundleId, asked.name)
  }
  const app = device.installs.apps.find((each) => each.bundleId === bundleId && each !== springboard)
  if (app === undefined && asked.command === "uninstall") return
  if (app === undefined) throw new Refusal("invalid argument", `The application '${bundleId}' is not installed`)
  if (asked.command === "permit") return permit(call, bundleId, asked.permission, asked.setting)
  device.terminate(bundleId)
  device.installs.erase(app)
  if (asked.command === "uninstall") device.state.removedApps.push(bundleId)
}

/** In the form of an `.ips` file. */
const reportOf = ({ app, at, reason }: CrashRecord): string =>
  [
    { bug_type: "309", bundleID: app, timestamp: new Date(at).toISOString().replace("T", " ").replace("Z", " +0000") },
    {
      exception: { type: "EXC_CRASH", signal: "SIGABRT" },
      asi: { "libswiftCore.dylib": [reason] },
      faultingThread: 0,
      threads: [{ frames: [{ imageIndex: 0, symbol: "abort" }] }],
      usedImages: [{ name: "libsystem_c.dylib" }]
    }
  ]
    .map((part) => JSON.stringify(part))
    .join("\n")

const records = (call: Call): object => {
  const { bundleId, since } = bodyOf(call, Query)
  const isAsked = ({ app, at }: { readonly app: string; readonly at: number }): boolean => app === bundleId && at >= since
  const { log, crashes } = call.device.state
  return {
    log: log.filter(isAsked).map(({ at, text }) => `${new Date(at).toISOString()} ${text}`),
    crashes: crashes.filter(isAsked).map(reportOf).toReversed()
  }
}

export const appRoutes: Routes = {
  "GET /virtual/apps": read("sessionless", ({ device }) =>
    device.installs.apps.filter((app) => app !== springboard).map(({ name, bundleId }) => ({ name, bundle_id: bundleId }))
  ),
  "POST /virtual/manage": write("sessionless", manage),
  "POST /virtual/records": read("sessionless", records),
  "POST /wda/resetAppAuth": write("session", (call) => {
    const { resource } = bodyOf(call, Resource)
    const permission = COMMON_RESOURCES[resource - 1] ?? IOS_RESOURCES[-0x40000000 - resource]
    if (permission === undefined) throw new Refusal("invalid argument", "That is not a protected resource")
    permit(call, call.device.front.bundleId, permission, "unset")
  }),
  "POST /wda/simulatedLocation": write("both", (call) => void (call.device.state.location = bodyOf(call, Place))),
  "DELETE /wda/simulatedLocation": write("both", ({ device }) => void (device.state.location = undefined)),
  "POST /wda/device/appearance": write("sessionless", (call) => {
    call.device.state.choices.Appearance = bodyOf(call, Appearance).name === "dark" ? "Dark" : "Light"
  }),
  "GET /wda/device/info": read("both", ({ device }) => ({
    name: "Virtual iPhone",
    model: "iPhone",
    isSimulator: false,
    userInterfaceStyle: device.state.choices.Appearance?.toLowerCase()
  }))
}
