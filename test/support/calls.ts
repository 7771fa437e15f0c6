// One table of calls, which has to give the same results through every way in.
import { APPS } from "./rig.ts"

/** A tool, its arguments, and the code of the error that it ends in. */
export const CALLS: Array<[string, unknown, string?]> = [
  ["pua_ready", { screenshot: false }],
  ["pua_launch_app", { bundle_id: APPS.settings, verify: true, observe: "tree" }],
  ["pua_find", { selector: { label: "Wi-Fi" } }],
  ["pua_set_value", { selector: { label: "Airplane Mode" }, value: "on" }],
  ["pua_tap", { selector: { label: "Nothing" } }, "no_such_element"],
  ["pua_tap", { selector: { type: "Cell" } }, "ambiguous_target"],
  ["pua_tap", { selector: { ref: "zzzz" } }, "stale_observation"],
  ["pua_tap", { selector: { index: 0 } }, "invalid_selector"],
  ["pua_tap", { x: 5, y: 5, extra: true }, "invalid_argument"],
  [
    "pua_batch",
    {
      steps: [
        { op: "tap", args: { selector: { label: "Apps" } } },
        { op: "swipe", args: { verify: true } }
      ]
    }
  ],
  ["pua_scroll_find", { selector: { label: "Yoga" }, through_list: true }],
  ["pua_collect_list", { max_pages: 1 }],
  ["pua_wait", { selector: { label: "Never" }, timeout_seconds: 0 }, "postcondition_failed"],
  ["pua_type_text", { text: "a" }, "no_focused_field"],
  ["pua_launch_app", { bundle_id: "com.example.missing" }, "invalid argument"],
  ["pua_press_button", { name: "home", observe: "screenshot" }]
]

/** Ids, times and paths differ from run to run. */
export const comparable = (document: unknown) =>
  JSON.stringify(document, (key, value) =>
    ["observation_id", "observed_at", "path", "continue_token"].includes(key) ? typeof value : value
  )
