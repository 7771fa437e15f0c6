import * as Schema from "effect/Schema"
import { PRIVACY_SHEET } from "../apps/privacy-sheet.ts"
import { safari } from "../apps/safari.ts"
import { runner, springboard } from "../apps/springboard.ts"
import { bodyOf, type Call, idle, read, type Routes, write } from "../server/call.ts"
import { Refusal } from "../server/errors.ts"

const AppId = Schema.Struct({ bundleId: Schema.String })
const Launch = Schema.Struct({
  ...AppId.fields,
  arguments: Schema.optional(Schema.Array(Schema.String)),
  environment: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.String }))
})
const Link = Schema.Struct({ url: Schema.String, bundleId: Schema.optional(Schema.String) })
const Button = Schema.Struct({ name: Schema.Lowercase.pipe(Schema.compose(Schema.Literal("home", "volumeup", "volumedown"))) })
const HidEvent = Schema.Struct({ page: Schema.Number, usage: Schema.Number, duration: Schema.optional(Schema.NonNegative) })
const TURNS = ["PORTRAIT", "LANDSCAPE", "UIA_DEVICE_ORIENTATION_LANDSCAPERIGHT", "UIA_DEVICE_ORIENTATION_PORTRAIT_UPSIDEDOWN"]
const Turn = Schema.Struct({ orientation: Schema.Uppercase.pipe(Schema.compose(Schema.Literal(...TURNS))) })
const Clipping = Schema.Struct({ content: Schema.StringFromBase64 })

const CONSUMER_PAGE = 0x0c
const HID_BUTTONS: Record<number, string> = { 0x30: "power", 0x40: "home", 0xe9: "volumeup", 0xea: "volumedown" }
const VOLUME_STEPS: Record<string, number> = { volumeup: 1 / 16, volumedown: -1 / 16 }
/** How long XCTest waits for an app that a privacy sheet keeps from the front. */
const BLOCKED_LAUNCH_MS = 65_000

const obstacleTo = ({ device }: Call, bundleId: string): string | undefined => {
  if (bundleId !== device.state.foreground && !device.isInstalled(bundleId))
    return `The application '${bundleId}' is not installed`
  if (device.state.locked && bundleId !== springboard.bundleId)
    return `Unable to launch '${bundleId}' because the device is locked`
  return undefined
}

/** Says whether iOS took any notice. Under a system alert it takes none, and reports no error. */
const bringForward = ({ device }: Call, bundleId: string): boolean => {
  if (device.state.locked || device.shownAlert?.system) return false
  const uncovers = device.state.notificationCentre && bundleId === springboard.bundleId
  device.state.notificationCentre = false
  if (!uncovers && device.isInstalled(bundleId)) device.open(bundleId)
  return true
}

const switchTo = async (call: Call, bundleId: string): Promise<boolean> => {
  const obstacle = obstacleTo(call, bundleId)
  if (obstacle !== undefined) throw new Refusal("invalid argument", obstacle)
  await call.meter.charge("appSwitch")
  const noticed = bringForward(call, bundleId)
  await idle(call)
  return noticed
}

const launchUnattached = async (call: Call): Promise<void> => {
  const { bundleId } = bodyOf(call, AppId)
  if (obstacleTo(call, bundleId) !== undefined) throw new Refusal("unknown error", "LSApplicationWorkspace failed to launch app")
  await call.meter.charge("unattachedLaunch")
  if (!call.quirks.has("unattachedLaunchIgnored")) bringForward(call, bundleId)
}

const press = async (call: Call, button: string | undefined): Promise<void> => {
  if (button === "home") {
    await switchTo(call, springboard.bundleId)
    return
  }
  const { state } = call.device
  await call.meter.charge("event")
  if (button === "power") state.locked = true
  state.sliders.Volume = Math.max(0, Math.min(1, (state.sliders.Volume ?? 0) + (VOLUME_STEPS[button ?? ""] ?? 0)))
}

const openUrl = async (call: Call): Promise<void> => {
  const { bundleId = safari.bundleId, url } = bodyOf(call, Link)
  if (!URL.canParse(url)) throw new Refusal("unknown error", `'${url}' is not a valid URL`)
  if (!(await switchTo(call, bundleId))) return
  const { state } = call.device
  state.fields.address = state.url = url
  state.zoom = 1
}

const appState = (call: Call): number => {
  const { bundleId } = bodyOf(call, AppId)
  const { device } = call
  return bundleId === device.front.bundleId ? 4 : device.isRunning(bundleId) ? 2 : 1
}

const terminate = async (call: Call): Promise<boolean> => {
  const running = appState(call) > 1
  if (running) await call.meter.charge("appSwitch")
  call.device.terminate(bodyOf(call, AppId).bundleId)
  return running
}

/** iOS gives the pasteboard only to the app in front. */
const hasPasteboard = ({ device }: Call): boolean => device.front.bundleId === runner.bundleId

const activate = write("session", async (call) => {
  const { bundleId, ...launch } = bodyOf(call, Launch)
  // An app that is running is only brought forward.
  const starts = !call.device.isRunning(bundleId) && Object.keys(launch).length > 0
  const noticed = await switchTo(call, bundleId)
  if (starts && noticed) call.device.state.launches[bundleId] = launch
  if (noticed && bundleId !== PRIVACY_SHEET && call.device.front.bundleId === PRIVACY_SHEET)
    await call.meter.wait(BLOCKED_LAUNCH_MS)
})

export const systemRoutes: Routes = {
  "GET /wda/locked": read("both", ({ device, quirks }) => device.cover !== undefined && !quirks.has("lockFlagStuck")),
  "POST /wda/homescreen": write("sessionless", (call) =>
    call.quirks.has("homescreenIgnored") ? call.meter.charge("appSwitch") : press(call, "home")
  ),
  "POST /wda/pressButton": write("session", (call) => press(call, bodyOf(call, Button, "unknown error").name)),
  "POST /wda/performIoHidEvent": write("session", async (call) => {
    const { duration = 0, page, usage } = bodyOf(call, HidEvent)
    await call.meter.spend(duration * 1000)
    await press(call, page === CONSUMER_PAGE ? HID_BUTTONS[usage] : undefined)
  }),
  "POST /wda/apps/activate": activate,
  "POST /wda/apps/launch": activate,
  "POST /wda/apps/launchUnattached": write("sessionless", launchUnattached),
  "POST /wda/apps/terminate": write("session", terminate),
  "POST /wda/apps/state": read("session", appState),
  "POST /url": write("session", openUrl),
  "GET /orientation": read("both", ({ device }) => device.state.orientation),
  "POST /orientation": write("both", async (call) => {
    const { orientation } = bodyOf(call, Turn, "unknown error")
    await call.meter.charge("event")
    call.device.rotate(orientation.includes("LANDSCAPE") ? "LANDSCAPE" : "PORTRAIT")
    await idle(call)
  }),
  "POST /wda/setPasteboard": write("both", (call) => {
    const { content } = bodyOf(call, Clipping)
    if (hasPasteboard(call)) call.device.state.pasteboard = content
  }),
  "POST /wda/getPasteboard": read("both", async (call) => {
    await call.meter.charge("pasteboard")
    return hasPasteboard(call) ? Buffer.from(call.device.state.pasteboard).toString("base64") : ""
  })
}
