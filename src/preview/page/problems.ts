// A tool's errors are written for a model. These are the same facts for the owner.
import type { Problem } from "../protocol.ts"

const NO_PHONE = "The phone does not answer. Check its cable, or run iphone-use doctor."

const PLAINLY: Readonly<Record<string, string>> = {
  pua_unreachable: NO_PHONE,
  pua_transport_error: NO_PHONE,
  pua_timeout: "The phone is taking too long to answer. If this lasts, run iphone-use doctor.",
  pua_foreground_unavailable: "The phone does not say which app is open, and your policy limits apps.",
  device_busy: "The agent was busy. Pause it to take over.",
  observation_required: "The agent has yet to see whether its last action worked.",
  phone_locked: "The phone is locked. Unlock it first.",
  preview_paused: "The phone is paused.",
  policy_denied: "Your policy.json does not allow this.",
  stale_viewport: "The screen has turned.",
  stale_observation: "The screen has changed.",
  no_focused_field: "No field is ready for text. Click one first.",
  newline_unsafe: "This field takes only one line.",
  clipboard_unavailable: "The picture could not be copied.",
  approval_required: "This host cannot tell you from the agent. Run iphone-use view, and do it there."
}

/** These name a file or a setting that the owner has to mend, or are worded for them already. */
const AS_GIVEN = ["policy_invalid", "invalid_configuration", "state_unavailable", "invalid_argument"]

export const inOwnersWords = ({ code, message }: Problem, isPaused = false): string =>
  (code === "device_busy" && isPaused ? "The agent's last request had not ended. Try again." : PLAINLY[code]) ??
  (AS_GIVEN.includes(code) ? message : "The phone reported a fault. If this lasts, run iphone-use doctor.")

export const UNCERTAIN = "The phone did not confirm that. Look at the screen before you try it again."
