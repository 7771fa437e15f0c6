import * as Schema from "effect/Schema"
import { RUNNER_PRODUCT } from "../apps/springboard.ts"
import { bodyOf, type Call, read, type Routes } from "../server/call.ts"

const Dictionary = Schema.Record({ key: Schema.String, value: Schema.Unknown })
const NewSession = Schema.Struct({
  capabilities: Schema.Struct({ alwaysMatch: Schema.optional(Dictionary), firstMatch: Schema.optional(Schema.Array(Dictionary)) })
})
const DetectionPoint = Schema.String.pipe(Schema.pattern(/^\s*-?\d+(\.\d+)?\s*,\s*-?\d+(\.\d+)?\s*$/))
const Settings = Schema.Struct({
  settings: Schema.Struct({ activeAppDetectionPoint: Schema.optional(DetectionPoint) }, Dictionary)
})

const deviceKind = ({ device: { frame } }: Call): string => (Math.min(frame.width, frame.height) >= 700 ? "ipad" : "iphone")

const status = (call: Call): unknown => ({
  ready: true,
  state: "success",
  message: "WebDriverAgent is ready to accept commands",
  os: { name: "iOS", version: call.device.state.versions.ios },
  ios: { ip: call.device.state.ip },
  build: { version: call.device.state.versions.wda, productBundleIdentifier: RUNNER_PRODUCT },
  device: deviceKind(call),
  virtual: true,
  mjpeg_port: call.agent.mjpegPort
})

/** The old session ends even if the request is then refused. */
const create = (call: Call): unknown => {
  call.agent.endSession()
  const { alwaysMatch, firstMatch } = bodyOf(call, NewSession, "session not created").capabilities
  const sessionId = call.agent.startSession({ ...alwaysMatch, ...firstMatch?.[0] })
  return { sessionId, capabilities: { device: deviceKind(call), sdkVersion: call.device.state.versions.ios } }
}

export const sessionRoutes: Routes = {
  "GET /status": { ...read("sessionless", status), standalone: true },
  "POST /session": read("sessionless", create),
  "DELETE /session": { ...read("session", ({ agent }) => agent.endSession()), standalone: true },
  "GET /appium/settings": read("session", ({ device }) => device.state.settings),
  "POST /appium/settings": read("session", async (call) => {
    await call.meter.charge("settingsWrite")
    call.agent.configure(bodyOf(call, Settings).settings)
    return call.device.state.settings
  })
}
