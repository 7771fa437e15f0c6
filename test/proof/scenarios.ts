import { Effect } from "effect"
import { LiveView } from "../../src/owner/live-view.ts"
import { IPhone } from "../../src/tools/iphone.ts"
import { buttonRow, fieldRow, type Page, row, segmentedRow, sliderRow, switchRow } from "../../src/virtual/builders.ts"
import { APPS, refOf } from "../support/rig.ts"
import type { Caller, Phone, Stage } from "./stage.ts"

export interface Scenario {
  readonly tool: string
  readonly input: object
  /** Sets the scene, which is otherwise `FORM`. What it returns is added to the input. */
  readonly before?: (scene: { phone: Phone; stage: Stage; call: Caller }) => unknown
  readonly env?: Record<string, string>
  /** The code that it ends with when nothing goes wrong on the wire. */
  readonly fails?: string
}

export const FORM: Page = {
  title: "Form",
  rows: [
    row("Next", { opens: { title: "Second", rows: [row("Arrived")] } }),
    fieldRow({ key: "name", label: "Name", initial: "old", doneButton: true }, 44),
    switchRow("Sound"),
    sliderRow("Level"),
    segmentedRow("Size", ["Small", "Large"]),
    buttonRow("Twin"),
    buttonRow("Twin")
  ]
}

const list = (length: number): Page => ({ title: "List", rows: Array.from({ length }, (_, at) => row(`Row ${at}`)) })

type Before = NonNullable<Scenario["before"]>

const onList: Before = ({ phone }) => phone.show(list(16))
const underAlert: Before = ({ phone }) =>
  phone.showAlert({ title: "Allow?", buttons: ["No", "Yes"], system: true, inSource: false })
const observed: Before = async ({ call }) => {
  await call("pua_observe")
}
const focused: Before = async ({ call }) => {
  await call("pua_tap", { selector: { label: "Name" } })
}
const underTest: Before = ({ stage }) => stage.write("policy.json", { test_apps: [APPS.notes] })
const asPerson: Before = async ({ call }) => ({
  key: await call.run(Effect.flatMap(IPhone, (phone) => phone.provide(LiveView.pageKey)))
})

/** The app then seems to run in a compatibility window, where each gesture has a route of its own. */
const windowed: Before = async ({ call, phone, stage }) => {
  await call("pua_observe")
  stage.write("display.json", { session_id: phone.state.sessionId, size: { width: 1024, height: 1366 } })
}

const label = (text: string) => ({ selector: { label: text } })
const POINT = { x: 100, y: 520 }
const AIMED = { ...POINT, width: 320, height: 568 }
const STEPS = [
  { op: "set_value", args: { ...label("Sound"), value: "on" } },
  { op: "tap", args: label("Next") },
  { op: "wait", args: label("Arrived") },
  { op: "press_button", args: { name: "home" } }
]

/** Each starts with no session, unless `before` makes a call. */
export const SCENARIOS: Record<string, Scenario> = {
  ready: { tool: "pua_ready", input: { recover: false } },
  "list the phones": { tool: "pua_phones", input: {} },
  doctor: { tool: "pua_doctor", input: {} },
  apps: { tool: "pua_apps", input: { query: "Clock", source: "installed" } },
  observe: { tool: "pua_observe", input: { mode: "both" } },
  "observe the changes": {
    tool: "pua_observe",
    input: { mode: "diff" },
    before: observed
  },
  "observe a picture": { tool: "pua_observe", input: { mode: "screenshot" } },
  "observe within limits": { tool: "pua_observe", input: { snapshot_max_depth: 12, snapshot_max_children: 3 } },
  find: { tool: "pua_find", input: { selector: { predicate: "label == 'Twin'" } } },
  wait: { tool: "pua_wait", input: label("Next") },
  "wait, and observe": { tool: "pua_wait", input: { ...label("Next"), observe: "both" } },
  "wait for a change": {
    tool: "pua_wait",
    input: { changed: true },
    before: async (scene) => {
      await observed(scene)
      onList(scene)
    }
  },
  "wait in vain": { tool: "pua_wait", input: { changed: true, timeout_seconds: 0 } },
  tap: { tool: "pua_tap", input: { ...label("Next"), expect: { label: "Arrived" }, observe: "diff" } },
  "tap a ref": {
    tool: "pua_tap",
    input: {},
    before: async ({ call }) => ({ selector: { ref: refOf(await call("pua_observe"), "Next") } })
  },
  "tap a point": { tool: "pua_tap", input: { ...POINT, observe: "screenshot" } },
  "tap a text in a row": { tool: "pua_tap", input: { selector: { label: "Next", type: "StaticText" } } },
  "tap a twin": { tool: "pua_tap", input: label("Twin"), fails: "ambiguous_target" },
  "tap on a heavy page": { tool: "pua_tap", input: label("Row 1"), before: ({ phone }) => phone.show(list(40)) },
  "tap under an app policy": {
    tool: "pua_tap",
    input: label("Next"),
    before: ({ stage }) => stage.write("policy.json", { blocked_apps: [APPS.ledger] })
  },
  "tap in a window": { tool: "pua_tap", input: POINT, before: windowed },
  swipe: { tool: "pua_swipe", input: { verify: true }, before: onList },
  "drag in a window": { tool: "pua_gesture", input: { kind: "drag", ...POINT, to_x: 100, to_y: 300 }, before: windowed },
  "swipe in a window": { tool: "pua_swipe", input: {}, before: windowed },
  type: { tool: "pua_type_text", input: { ...label("Name"), text: "ab".repeat(101), verify: true, submit: true } },
  "type at the caret": { tool: "pua_type_text", input: { text: "more", replace: false }, before: focused },
  "go on typing": {
    tool: "pua_type_text",
    input: {},
    env: { WDA_CALL_BUDGET_SECONDS: "5", WDA_TYPING_FREQUENCY: "5" },
    before: async ({ call }) => ({
      continue_token: (await call("pua_type_text", { ...label("Name"), text: "abc".repeat(100) })).continue_token
    })
  },
  launch: { tool: "pua_launch_app", input: { bundle_id: APPS.notes, verify: true } },
  "launch by name": { tool: "pua_launch_app", input: { name: "Notes", verify: true } },
  home: { tool: "pua_press_button", input: { name: "home", verify: true } },
  volume: { tool: "pua_press_button", input: { name: "volumeup" } },
  screenshot: { tool: "pua_screenshot", input: {} },
  "scroll to a row": { tool: "pua_scroll_find", input: label("Row 13"), before: onList },
  "collect a list": { tool: "pua_collect_list", input: { max_pages: 2, save_as: "csv" }, before: onList },
  "set a switch": { tool: "pua_set_value", input: { ...label("Sound"), value: "on" } },
  "set a slider": { tool: "pua_set_value", input: { ...label("Level"), value: "20%" } },
  "set a segment": { tool: "pua_set_value", input: { ...label("Small"), value: "Large" } },
  drag: { tool: "pua_gesture", input: { kind: "drag", ...label("Next"), to: { label: "Name" } } },
  "swipe a row": { tool: "pua_gesture", input: { kind: "swipe_left", ...label("Next") } },
  "swipe back": { tool: "pua_gesture", input: { kind: "back" } },
  "long press in a window": { tool: "pua_gesture", input: { kind: "long_press", ...POINT }, before: windowed },
  "double tap in a window": { tool: "pua_gesture", input: { kind: "double_tap", ...POINT }, before: windowed },
  "pinch in a window": { tool: "pua_gesture", input: { kind: "pinch", scale: 2 }, before: windowed },
  "answer an alert": { tool: "pua_alert", input: { button: "No" }, before: underAlert },
  "open a link": { tool: "pua_device", input: { action: "open_url", url: "https://example.com" } },
  "quit an app": { tool: "pua_device", input: { action: "terminate_app", bundle_id: APPS.notes } },
  "start an app with arguments": { tool: "pua_launch_app", input: { bundle_id: APPS.notes, arguments: ["-fresh"] } },
  "reset an app": { tool: "pua_app", input: { action: "clear_state", bundle_id: APPS.notes }, before: underTest },
  "set permissions": {
    tool: "pua_app",
    input: { action: "permissions", bundle_id: APPS.notes, permissions: { photos: "allow", camera: "unset" } },
    before: underTest
  },
  "read a log": { tool: "pua_app", input: { action: "logs", bundle_id: APPS.notes } },
  "set the location": { tool: "pua_device", input: { action: "set_location", latitude: 48.1, longitude: 11.6 } },
  "clear the location": { tool: "pua_device", input: { action: "clear_location" } },
  "go dark": { tool: "pua_device", input: { action: "set_appearance", appearance: "toggle" } },
  rotate: { tool: "pua_device", input: { action: "rotate", orientation: "landscape" } },
  "hide the keyboard": { tool: "pua_device", input: { action: "hide_keyboard" }, before: focused },
  paste: { tool: "pua_device", input: { action: "get_clipboard" }, before: ({ phone }) => phone.open(APPS.notes) },
  copy: { tool: "pua_device", input: { action: "set_clipboard", text: "copied" }, before: ({ phone }) => phone.open(APPS.home) },
  batch: { tool: "pua_batch", input: { steps: STEPS } },
  "a batch whose app quits": {
    tool: "pua_batch",
    input: {
      steps: [
        { op: "tap", args: label("Quit") },
        { op: "wait", args: label("Settings") }
      ]
    },
    before: ({ phone }) =>
      phone.show({ title: "Form", rows: [row("Quit", { onTap: (ui: any) => ui.terminate(ui.state.foreground) })] }),
    fails: "app_quit"
  },
  flow: {
    tool: "pua_flow",
    input: { action: "run", name: "errand" },
    before: ({ stage }) => stage.write("flows/errand.yaml", { version: 1, steps: STEPS.map(({ op, args }) => ({ [op]: args })) })
  },
  "a person's tap": { tool: "pua_screen_action", input: { action: "tap", ...AIMED }, before: asPerson },
  "a person's drag": {
    tool: "pua_screen_action",
    input: { action: "drag", ...AIMED, to_x: 100, to_y: 300, duration: 0.3 },
    before: asPerson
  },
  "a person's Home": { tool: "pua_screen_action", input: { action: "home" }, before: asPerson },
  "a person's viewport": { tool: "pua_screen_action", input: { action: "viewport" }, before: asPerson }
}

/** These send the phone nothing, or only what their own tests put faults in: set-up's probes and the preview's stream. */
export const WITHOUT_SCENARIO = ["pua_metrics", "pua_screen", "pua_screen_frame", "pua_setup"]
