import type * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Count, Flag, List, maybe, named, Rect, struct, Text } from "../core/shapes.ts"
import { SessionId, SnapshotLimits } from "../store/files.ts"

/**
 * - `read`: changes nothing, so it may be repeated.
 * - `write`: changes what the phone's owner sees, so it is sent at most once.
 * - `upkeep`: changes only WebDriverAgent's own session or settings. It is not repeated within a call.
 */
export type RouteKind = "read" | "write" | "upkeep"

export interface Route<Kind extends RouteKind = RouteKind, Reply = unknown> {
  readonly kind: Kind
  readonly method: "GET" | "POST" | "DELETE"
  /** Without the session prefix. `:id` stands for an element. */
  readonly path: string
  readonly decode: (value: unknown) => Option.Option<Reply>
  readonly seconds: number
  readonly sessionless: boolean
  /** It reads or touches whichever app is in front, so the snapshot settings and the owner's app rules apply. */
  readonly onScreen: boolean
  /** WebDriverAgent takes several steps for it, and can report a refusal after the first has had its effect. */
  readonly manySteps: boolean
  /** WebDriverAgent answers it at once, whatever is waiting in its one queue. */
  readonly skipsQueue: boolean
}

type Traits = Partial<Pick<Route, "seconds" | "sessionless" | "onScreen" | "manySteps" | "skipsQueue">>

const route = <Kind extends RouteKind, Reply, Encoded>(
  kind: Kind,
  method: Route["method"],
  path: string,
  reply: Schema.Schema<Reply, Encoded>,
  traits: Traits = {}
): Route<Kind, Reply> => ({
  kind,
  method,
  path,
  // The decoder is built at first use, to spare start-up.
  decode: (value) => Schema.decodeUnknownOption(reply)(value),
  seconds: 15,
  sessionless: false,
  onScreen: false,
  manySteps: false,
  skipsQueue: false,
  ...traits
})

const Anything = Schema.Unknown
/** Zero when the app in front cannot be snapshotted. */
const Size = struct(() => ({ width: Count.pipe(Schema.between(0, 10_000)), height: Count.pipe(Schema.between(0, 10_000)) }))
const Scalar = Schema.suspend(() => Schema.NullOr(Schema.Union(Text, Count, Flag)))

/** The fields beside the id come only while our settings are in force. */
const Element = struct(() => ({
  ELEMENT: Text.pipe(Schema.pattern(/^[\w.-]{1,128}$/)),
  type: maybe(Text),
  label: maybe(Scalar),
  rect: maybe(Rect),
  enabled: maybe(Scalar),
  "attribute/name": maybe(Scalar),
  "attribute/value": maybe(Scalar),
  "attribute/placeholderValue": maybe(Scalar)
}))

export type ElementReply = typeof Element.Type

const Status = Schema.suspend(() => {
  const words = Schema.optionalWith(Text, { nullable: true })
  const build = maybe(Schema.Struct({ productBundleIdentifier: words, version: words, time: words }))
  const known = { build, os: maybe(Schema.Struct({ version: words })), ios: maybe(Schema.Struct({ ip: words })) }
  // Unknown fields are kept, because set-up shows the whole status.
  return Schema.Struct({ ...named(maybe(Anything))("ready", "virtual", "mjpeg_port"), ...known }).annotations({
    parseOptions: { onExcessProperty: "preserve" }
  })
})

const App = struct(() => ({ bundleId: maybe(Schema.NullOr(Text)) }))

const Display = struct(() => ({ screenSize: maybe(Size), scale: maybe(Schema.Positive) }))
const DeviceInfo = struct(() => ({ userInterfaceStyle: Text }))
const Records = struct(() => ({ log: List(Text), crashes: List(Text) }))
const NewSession = struct(() => ({ sessionId: SessionId }))

const sessionless = { sessionless: true }
const onScreen = { onScreen: true }

/** Every request that this program can send to the phone. */
export const routes = {
  status: route("read", "GET", "/status", Status, { ...sessionless, skipsQueue: true }),
  lockedWithoutSession: route("read", "GET", "/wda/locked", Anything, sessionless),
  locked: route("read", "GET", "/wda/locked", Anything),
  settings: route("read", "GET", "/appium/settings", SnapshotLimits),
  source: route("read", "GET", "/source", Schema.String, onScreen),
  screenshot: route("read", "GET", "/screenshot", Schema.String, { ...sessionless, ...onScreen, skipsQueue: true }),
  windowSize: route("read", "GET", "/window/size", Size),
  display: route("read", "GET", "/wda/screen", Display),
  foreground: route("read", "GET", "/wda/activeAppInfo", App, sessionless),
  // Only a session's requests heed `defaultActiveApplication`.
  foregroundInSession: route("read", "GET", "/wda/activeAppInfo", App),
  activeApps: route("read", "GET", "/wda/apps/list", Schema.Array(App)),
  appState: route("read", "POST", "/wda/apps/state", Count),
  find: route("read", "POST", "/elements", Schema.Array(Element), onScreen),
  focused: route("read", "GET", "/element/active", Element, onScreen),
  value: route("read", "GET", "/element/:id/attribute/value", Scalar, onScreen),
  // Not asked for in a find's reply, where it is worked out from a snapshot and can be true under an overlay.
  hittable: route("read", "GET", "/element/:id/attribute/hittable", Scalar, onScreen),
  visible: route("read", "GET", "/element/:id/attribute/visible", Scalar, onScreen),
  alertText: route("read", "GET", "/alert/text", Schema.NullOr(Schema.String), onScreen),
  alertButtons: route("read", "GET", "/wda/alert/buttons", Schema.Array(Scalar), onScreen),
  deviceInfo: route("read", "GET", "/wda/device/info", DeviceInfo, sessionless),
  // Only the virtual phone has the routes under /virtual. A real one is asked through Xcode.
  virtualRecords: route("read", "POST", "/virtual/records", Records, sessionless),
  virtualApps: route("read", "GET", "/virtual/apps", List(struct(() => ({ name: Text, bundle_id: Text }))), sessionless),

  createSession: route("upkeep", "POST", "/session", NewSession, { ...sessionless, seconds: 30 }),
  endSession: route("upkeep", "DELETE", "", Anything, { seconds: 2, skipsQueue: true }),
  applySettings: route("upkeep", "POST", "/appium/settings", Anything),

  actions: route("write", "POST", "/actions", Anything, onScreen),
  tap: route("write", "POST", "/wda/tap", Anything, onScreen),
  doubleTap: route("write", "POST", "/wda/doubleTap", Anything, onScreen),
  longPress: route("write", "POST", "/wda/touchAndHold", Anything, onScreen),
  drag: route("write", "POST", "/wda/pressAndDragWithVelocity", Anything, onScreen),
  exactDrag: route("write", "POST", "/wda/dragfromtoforduration", Anything, onScreen),
  pinch: route("write", "POST", "/wda/pinch", Anything, onScreen),
  setValue: route("write", "POST", "/element/:id/value", Anything, { ...onScreen, manySteps: true }),
  clear: route("write", "POST", "/element/:id/clear", Anything, { ...onScreen, manySteps: true }),
  keys: route("write", "POST", "/wda/keys", Anything, { ...onScreen, manySteps: true }),
  answerAlert: route("write", "POST", "/alert/accept", Anything, onScreen),
  hardwareKey: route("write", "POST", "/wda/performIoHidEvent", Anything, onScreen),
  rotate: route("write", "POST", "/orientation", Anything, onScreen),
  home: route("write", "POST", "/wda/homescreen", Anything, sessionless),
  pressButton: route("write", "POST", "/wda/pressButton", Anything),
  launch: route("write", "POST", "/wda/apps/launchUnattached", Anything, sessionless),
  activate: route("write", "POST", "/wda/apps/activate", Anything, { seconds: 45 }),
  start: route("write", "POST", "/wda/apps/launch", Anything, { seconds: 45 }),
  terminate: route("write", "POST", "/wda/apps/terminate", Anything),
  openUrl: route("write", "POST", "/url", Anything),
  resetPermission: route("write", "POST", "/wda/resetAppAuth", Anything, onScreen),
  setLocation: route("write", "POST", "/wda/simulatedLocation", Anything),
  clearLocation: route("write", "DELETE", "/wda/simulatedLocation", Anything),
  setAppearance: route("write", "POST", "/wda/device/appearance", Anything, sessionless),
  virtualManage: route("write", "POST", "/virtual/manage", Anything, sessionless),
  setClipboard: route("write", "POST", "/wda/setPasteboard", Anything),
  // A write, because WebDriverAgent accepts any system alert that shows while it waits for the clipboard.
  getClipboard: route("write", "POST", "/wda/getPasteboard", Schema.NullOr(Schema.String))
} as const

export const endpointOf = (of: Route): string => `${of.method} ${of.path}`
