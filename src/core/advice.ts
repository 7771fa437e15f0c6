import type { ToolError } from "./errors.ts"
import { withDetails } from "./failure.ts"
import type { Recovery } from "./shapes.ts"

export type Advice = Recovery & { readonly next_step: string }

/** Advice that needs a look at the screen. It names no tool, since `next_tool` is for a call that can be made as it is. */
const pictured = (use: "coordinates" | "screenshot", next_step: string): Advice => ({
  use,
  visual_check_required: true,
  next_step
})

const withCall = (next_tool: string, next_arguments: Recovery["next_arguments"], next_step: string): Advice => ({
  next_tool,
  next_arguments,
  next_step
})
const observing = (mode: string, next_step: string): Advice => withCall("pua_observe", { mode }, next_step)
const choosing = (next_step: string): Advice => pictured("coordinates", next_step)
const just = (next_step: string): Advice => ({ next_step })

const CHECK_RUNNER = withCall("pua_setup", { action: "status" }, "Check that WebDriverAgent is running, and start it if not.")
const BAD_REPLY = withCall("pua_ready", { screenshot: false }, "Check the channel, then observe.")
const LOOK_AND_TAP = pictured("screenshot", "Look at the screenshot before choosing a target again.")
const NOT_SCROLLED = { same_gesture_retry: false }

type FixedCode = Exclude<ToolError, { readonly _tag: "WdaError" | "ActionUncertain" }>["code"]

/** What to do about each error. The error reference is generated from this. */
export const ADVICE: Readonly<Record<FixedCode | "action_uncertain", Advice> & Partial<Record<string, Advice>>> = {
  unknown_tool: just("Use a name from the tool list."),
  invalid_argument: just("Correct the arguments and call again."),
  invalid_selector: just("Correct the selector and call again."),
  newline_requires_intent: just("A newline can send a message. Remove it, or pass allow_newlines for a multi-line field."),
  invalid_configuration: just("Ask the owner to correct the setting that the message names."),
  state_unavailable: just("Ask the owner to free space in the state directory, or to make it writable."),
  device_busy: { retry_after_seconds: 2, next_step: "Wait and call again. Never switch state directory to get around the lock." },
  fleet_unreachable: { retry_after_seconds: 5, next_step: "Wait and call again, or see with pua_phones which phones are left." },
  internal_error: observing("tree", "Observe before doing anything else, and report the fault."),
  pua_timeout: {
    retry_after_seconds: 2,
    max_wait_retries: 2,
    ...observing("screenshot", "The phone is busy. Wait, then try at most twice more before checking its status.")
  },
  pua_unreachable: CHECK_RUNNER,
  pua_transport_error: CHECK_RUNNER,
  action_uncertain: observing("tree", "Do not repeat the action. Observe, then do only what is still missing."),
  invalid_response: BAD_REPLY,
  http_error: BAD_REPLY,
  response_too_large: observing("screenshot", "Work from a screenshot, or observe with snapshot_max_depth."),
  pua_foreground_unavailable: BAD_REPLY,
  phone_locked: just("Ask the owner to unlock the phone, then go on. If it keeps locking, they can turn off Low Power Mode."),
  observation_required: observing("tree", "Observe, then do only what is still missing."),
  preview_paused: just("Leave the phone alone until the owner says that they are done."),
  approval_required: just(
    "Ask the owner to approve it in the preview or with `iphone-use approve`, then make the same touch again."
  ),
  policy_denied: just(
    "The owner's policy forbids this. Tell them, and do not look for a way around it. Home leaves a blocked app."
  ),
  policy_invalid: just("Ask the owner to fix policy.json."),
  screen_unreadable: choosing("Work from the screenshot, with pua_tap at x and y."),
  stale_observation: {
    ...observing("both", "Choose the target again from the new outline."),
    same_observation_retry: false
  },
  stale_viewport: just("Read the viewport again."),
  no_such_element: choosing("Call again with a ref from the outline. If no line fits, open another page or use pua_scroll_find."),
  ambiguous_target: choosing("Call again with the ref of the candidate that you mean."),
  occluded_target: choosing("Look at what covers it. Dismiss that, or bring the target clear with pua_scroll_find."),
  unconfirmed_target: choosing("If the screenshot shows the target at tap_point, call pua_tap with that x and y."),
  offscreen_target: pictured("screenshot", "Bring it into view with pua_scroll_find, then try again. One pua_batch can do both."),
  disabled_target: just("See in the outline what the page still needs, such as a field that is empty, and do that first."),
  app_quit: just("Open the app again with pua_launch_app, and see what it kept before you repeat anything."),
  postcondition_failed: pictured("screenshot", "Go on from the screen as it is now. Do not repeat an action that was sent."),
  not_settable: pictured("screenshot", "Choose a switch, slider, wheel or segmented control, and a value that it has."),
  clipboard_unavailable: just("Type or read the text on screen instead."),
  not_editable: choosing(
    "Choose a field from the outline. If text does go here, tap it, then type with replace:false and no selector."
  ),
  no_focused_field: choosing("Call again with the ref of a field as the selector. If the outline has none, tap the field first."),
  replace_requires_intent: just("Call again with replace:false to add to the text, or replace:true to discard it."),
  newline_unsafe: just("Type the text without the newline, and use submit if it should be sent."),
  input_mismatch: pictured("screenshot", "See what the field holds before typing again. Nothing was submitted."),
  input_continuation_expired: observing("tree", "See how far it got, then start a new call for what is missing."),
  search_exhausted: pictured("coordinates", "Choose from the outline, or search the rest of the list with through_list."),
  no_scroll_progress: {
    ...pictured("screenshot", "Nothing was seen to move. Look before swiping again."),
    ...NOT_SCROLLED,
    end_of_list_proven: false
  },
  scroll_context_changed: {
    ...pictured("screenshot", "The screen is no longer that list. Go on from what it shows now."),
    ...NOT_SCROLLED
  },
  modal_requires_region: pictured("screenshot", "Answer the alert or sheet, or give a region inside it."),
  blocked_scroll_region: pictured("screenshot", "Answer the alert or sheet, or give a region inside it."),
  unsupported: just("Do what the message suggests, or do it on the screen."),
  app_command_failed: just("Put right what the message names, such as the build's signing, and call again."),
  not_ready: CHECK_RUNNER,
  mirroring_conflict: just("Ask the owner to quit iPhone Mirroring, then call pua_ready."),
  pua_recovery_required: withCall("pua_setup", { action: "status" }, "The runner has to be restarted. Follow next_steps."),
  setup_failed: just("Follow next_steps, or run pua_doctor."),
  app_lookup_unavailable: just("Try another source, or find the app's icon on the Home Screen."),
  unknown_app: just("Call again with the bundle_id of one of the choices, or look the name up with pua_apps."),
  invalid_flow: just("Correct the flow file at the place that the message names."),
  "element not interactable": LOOK_AND_TAP,
  "element click intercepted": LOOK_AND_TAP,
  "invalid element state": LOOK_AND_TAP,
  "no such element": LOOK_AND_TAP
}

/** Under an alert, a touch by coordinates would go nowhere or press one of its buttons. */
export const ANSWER_ALERT: Advice = {
  ...pictured("screenshot", "Answer the alert or sheet first. Give pua_alert the label of a button, then try again."),
  next_tool: "pua_alert",
  next_arguments: {}
}

const OTHER_ADVICE: Advice = observing("tree", "Observe before going on.")

/** The `recovery` of an error that has no better one of its own. */
export const recoveryFor = (error: ToolError): Advice => {
  const { transport_error: transport } = error
  const byCode = ADVICE[transport ?? error.code] ?? OTHER_ADVICE
  if (error.code === "invalid_argument") return byCode
  if (error._tag !== "ActionUncertain") return { ...byCode, replay_action: false }
  // A phone that is busy needs time, and a screenshot may explain a refusal. Otherwise observing also tests the connection.
  const base = transport === "pua_timeout" || byCode.use !== undefined ? byCode : ADVICE.action_uncertain
  return { ...base, next_step: ADVICE.action_uncertain.next_step, replay_action: false }
}

export const advised = <E extends ToolError>(error: E): E =>
  error.recovery !== undefined ? error : withDetails(error, { recovery: recoveryFor(error) })

/** XCTest can be broken while `/status` says ready. These are the two ways in which that shows. */
export const channelFault = ({ code, message }: ToolError): "authorization" | "foreground" | undefined => {
  const said = message.toLowerCase()
  if (
    said.includes("not authorized for performing ui testing actions") ||
    (said.includes("xctdaemonerrordomain") && said.includes("code=41"))
  ) {
    return "authorization"
  }
  return code === "pua_foreground_unavailable" || (code === "stale element reference" && said.includes("local.pid."))
    ? "foreground"
    : undefined
}
