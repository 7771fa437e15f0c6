import { type CallContext, failure } from "./failure.ts"

// Groups of fields. Their types are in `failure.ts`.
const ARGUMENT = ["argument_path?", "unknown_fields?", "allowed_fields?"] as const
const RANGE = ["viewport?", "recorded_steps?"] as const
const PLACE = ["viewport?", "target_rect?", "tap_point?", "matches?", "candidates?"] as const
const FRONT = ["requested_app?", "foreground_app?", "foreground_verified?"] as const
const CANDIDATES = ["matches", "candidates?", "candidates_truncated?"] as const
const LENGTHS = ["expected_length?", "actual_length?", "first_difference?"] as const
const MOVED = ["verified?", "changed?"] as const
const MODALS = ["region", "native_modals", "verified"] as const
const NEAREST = ["nearest?", "matches?", "unreadable?", "alert?"] as const
const COVER = ["covered_by?", "alert?", ...PLACE, ...FRONT] as const
const WAITED = ["polls?", "nearest?", "value?", ...FRONT] as const
const CHANGES = ["reasons?", "collected?", ...MOVED] as const
const JOB = ["ok?", "choices?", "devices?", "job_id?", "log_path?", "service?"] as const
const SOURCES = ["searched_sources?", "warnings?", "retry_after_seconds?"] as const

// The call itself

/** No tool has that name. */
export class UnknownTool extends failure("UnknownTool", "unknown_tool") {}
/** An argument is missing, unknown or out of range. */
export class InvalidArgument extends failure("InvalidArgument", "invalid_argument", ...ARGUMENT, ...RANGE) {}
/** A selector's fields do not go together. */
export class InvalidSelector extends failure("InvalidSelector", "invalid_selector", ...ARGUMENT) {}
/** The text has a newline, which can send a message, and `allow_newlines` was not set. */
export class NewlineRequiresIntent extends failure("NewlineRequiresIntent", "newline_requires_intent", ...ARGUMENT) {}
/** An option, a variable or `config.json` is wrong. */
export class InvalidConfiguration extends failure("InvalidConfiguration", "invalid_configuration", "devices?") {}
/** The state directory cannot be read or written. */
export class StateUnavailable extends failure("StateUnavailable", "state_unavailable") {}
/** Another process is using the phone, or another conversation has reserved it. */
export class DeviceBusy extends failure("DeviceBusy", "device_busy", "reserved_by?", "reserved_until?") {}
/** A fleet's broker or the phone's host does not answer, and the call changed nothing on the phone. */
export class FleetUnreachable extends failure("FleetUnreachable", "fleet_unreachable") {}
/** A defect in this program. */
export class InternalError extends failure("InternalError", "internal_error") {}

// The channel to the phone

/** WebDriverAgent did not answer in time, or the call had no time left to ask. */
export class PuaTimeout extends failure("PuaTimeout", "pua_timeout", "runner_hung?", "restart_command?") {}
/** The connection to WebDriverAgent was refused or reset. */
export class PuaUnreachable extends failure("PuaUnreachable", "pua_unreachable") {}
/** A request failed in transit for some other reason. */
export class PuaTransportError extends failure("PuaTransportError", "pua_transport_error") {}
/** The reply is not what WebDriverAgent sends. */
export class InvalidResponse extends failure("InvalidResponse", "invalid_response") {}
/** The reply has a failing status, and is not one of WebDriverAgent's refusals. */
export class HttpError extends failure("HttpError", "http_error", "status") {}
/** A reply, a page source or a screenshot is past its limit. */
export class ResponseTooLarge extends failure("ResponseTooLarge", "response_too_large") {}
/** WebDriverAgent cannot tell which app is in front. */
export class ForegroundUnavailable extends failure("ForegroundUnavailable", "pua_foreground_unavailable", "foreground_app") {}

/** WebDriverAgent refused a request. The code is its own, such as `no such element`. */
export class WdaError extends failure("WdaError", "" as string) {
  constructor(code: string, message: string, details?: CallContext) {
    super(message, details)
    Object.assign(this, { code })
  }
}

/**
 * A write that may have reached the phone. Every such write has this tag, so one handler catches them all. The code is
 * `action_uncertain`, or names the reply that left it in doubt, such as `invalid_response`.
 */
export class ActionUncertain extends failure("ActionUncertain", "action_uncertain" as string, "status?") {
  constructor(code: string, message: string, details?: CallContext) {
    super(message, { ...details, uncertain: true, action_executed: true })
    Object.assign(this, { code })
  }
}

// The owner's control

/** The lock screen is showing. */
export class PhoneLocked extends failure("PhoneLocked", "phone_locked") {}
/** An earlier write is in doubt, and nobody has seen the screen since. */
export class ObservationRequired extends failure("ObservationRequired", "observation_required") {}
/** The phone is paused, so nothing is read or touched. */
export class PreviewPaused extends failure("PreviewPaused", "preview_paused", "pause_reason", "paused_by?") {}
/** The touch waits for the owner, and was not sent. */
export class ApprovalRequired extends failure("ApprovalRequired", "approval_required", "hold?", "approved?") {}
/** The owner's policy forbids it. */
export class PolicyDenied extends failure("PolicyDenied", "policy_denied", "reason", "app?") {}
/** `policy.json` cannot be used, so the phone is left alone. */
export class PolicyInvalid extends failure("PolicyInvalid", "policy_invalid") {}

// The screen

/** The tree is empty, or lacks what the tool has to go by. */
export class ScreenUnreadable extends failure("ScreenUnreadable", "screen_unreadable") {}
/** The screen is no longer the one that a ref or an observation was about, or it keeps changing. */
export class StaleObservation extends failure("StaleObservation", "stale_observation", "reason", "freshness_scope") {}
/** The screen turned or changed size after a touch in the preview was aimed. */
export class StaleViewport extends failure("StaleViewport", "stale_viewport", "viewport") {}
/** Nothing matches the selector. */
export class NoSuchElement extends failure("NoSuchElement", "no_such_element", ...NEAREST) {}
/** Several things match the selector. */
export class AmbiguousTarget extends failure("AmbiguousTarget", "ambiguous_target", ...CANDIDATES, "alert?") {}
/** Something lies over the target. */
export class OccludedTarget extends failure("OccludedTarget", "occluded_target", ...COVER) {}
/** WebDriverAgent could not look the target up or test it for a hit, so it was not touched. */
export class UnconfirmedTarget extends failure("UnconfirmedTarget", "unconfirmed_target", ...PLACE) {}
/** The target has to be scrolled to. */
export class OffscreenTarget extends failure("OffscreenTarget", "offscreen_target", ...PLACE) {}
/** A step's control stayed disabled for as long as the step waits, and was not touched. */
export class DisabledTarget extends failure("DisabledTarget", "disabled_target") {}
/** The app that a batch or flow was working in has crashed or quit. */
export class AppQuit extends failure("AppQuit", "app_quit", "app") {}
/** What was expected was not seen in time. The action may still have been sent. */
export class PostconditionFailed extends failure("PostconditionFailed", "postcondition_failed", ...WAITED) {}
/** The target has no value to set, or cannot take that one. */
export class NotSettable extends failure("NotSettable", "not_settable", "options?") {}
/** The clipboard cannot be used at present. */
export class ClipboardUnavailable extends failure("ClipboardUnavailable", "clipboard_unavailable") {}

// Typing

/** The target takes no text, or is a password field. */
export class NotEditable extends failure("NotEditable", "not_editable", "secure_field") {}
/** No field has the keyboard focus, or the field lost it. */
export class NoFocusedField extends failure("NoFocusedField", "no_focused_field") {}
/** Typing would clear a text view that holds text, or an input that cannot be cleared, and `replace` does not say what to do. */
export class ReplaceRequiresIntent extends failure("ReplaceRequiresIntent", "replace_requires_intent") {}
/** A newline would submit this field. */
export class NewlineUnsafe extends failure("NewlineUnsafe", "newline_unsafe") {}
/** The field does not hold what it should. */
export class InputMismatch extends failure("InputMismatch", "input_mismatch", ...LENGTHS, "value?") {}
/** A `continue_token` is no longer valid. */
export class InputContinuationExpired extends failure("InputContinuationExpired", "input_continuation_expired", "reason") {}

// Scrolling

/** A search ended without a match. */
export class SearchExhausted extends failure("SearchExhausted", "search_exhausted", "nearest?") {}
/** Nothing was seen to move. */
export class NoScrollProgress extends failure("NoScrollProgress", "no_scroll_progress", "region?", ...MOVED) {}
/** The screen stopped being the list that was scrolled. */
export class ScrollContextChanged extends failure("ScrollContextChanged", "scroll_context_changed", ...CHANGES) {}
/** An alert or sheet is showing, and no region was given. */
export class ModalRequiresRegion extends failure("ModalRequiresRegion", "modal_requires_region", ...MODALS) {}
/** The region is not wholly inside the alert or sheet that is showing. */
export class BlockedScrollRegion extends failure("BlockedScrollRegion", "blocked_scroll_region", ...MODALS) {}

// The app under test

/** This kind of phone cannot do it. Nothing was sent. */
export class Unsupported extends failure("Unsupported", "unsupported") {}
/** `devicectl` or `simctl` refused, or could not be run. */
export class AppCommandFailed extends failure("AppCommandFailed", "app_command_failed") {}

// Set-up and flows

/** WebDriverAgent answers, and says that it is not ready. */
export class NotReady extends failure("NotReady", "not_ready") {}
/** iPhone Mirroring is running, and the screen's tree is empty. */
export class MirroringConflict extends failure("MirroringConflict", "mirroring_conflict") {}
/** The runner has to be restarted, and that cannot be done from here. */
export class RecoveryRequired extends failure("RecoveryRequired", "pua_recovery_required") {}
/** A step of set-up failed. */
export class SetupFailed extends failure("SetupFailed", "setup_failed", ...JOB) {}
/** The source of apps that was asked for cannot be reached. */
export class AppLookupUnavailable extends failure("AppLookupUnavailable", "app_lookup_unavailable", ...SOURCES) {}
/** No app has just that name, or several have. Nothing was opened. */
export class UnknownApp extends failure("UnknownApp", "unknown_app", "choices?") {}
/** A flow cannot be found or read, or has mistakes. */
export class InvalidFlow extends failure("InvalidFlow", "invalid_flow", "file?", "mistakes?", "flows?", "lines?") {}

/** The ways in which arguments are refused, before anything is opened. */
export type ArgumentError = InvalidArgument | InvalidSelector | NewlineRequiresIntent

/** Why a target that is being looked for cannot be touched. */
export type TargetError =
  | NoSuchElement
  | AmbiguousTarget
  | OccludedTarget
  | UnconfirmedTarget
  | OffscreenTarget
  | DisabledTarget
  | StaleObservation
  | ScreenUnreadable
  | AppQuit

/** Why a list was not scrolled, or not seen to be. */
export type ScrollError = NoScrollProgress | ScrollContextChanged | ModalRequiresRegion | BlockedScrollRegion

/** The ways in which one request and its reply can fail. */
export type ChannelError =
  PuaTimeout | PuaUnreachable | PuaTransportError | InvalidResponse | HttpError | ResponseTooLarge | WdaError

/** The ways in which a request that changes nothing can fail. */
export type ReadError =
  ChannelError | ForegroundUnavailable | PhoneLocked | PreviewPaused | PolicyDenied | StateUnavailable | InvalidConfiguration

/** The ways in which a request that changes the phone can fail. */
export type WriteError = ReadError | ActionUncertain | ObservationRequired

/** A touch is a write that may also have to wait for the owner, or be left to them as part of a password. */
export type TouchError = WriteError | ApprovalRequired | AppQuit | NotEditable

/** The ways in which a change to the app under test can fail. */
export type ManagingError =
  WriteError | ApprovalRequired | InvalidArgument | Unsupported | AppCommandFailed | PostconditionFailed | OccludedTarget

type CallError = UnknownTool | DeviceBusy | FleetUnreachable | InternalError | PolicyInvalid
type ControlError = StaleViewport | PostconditionFailed | NotSettable | ClipboardUnavailable | SearchExhausted
type TypingError = NoFocusedField | ReplaceRequiresIntent | NewlineUnsafe | InputMismatch | InputContinuationExpired
type SetupError = NotReady | MirroringConflict | RecoveryRequired | SetupFailed | AppLookupUnavailable | UnknownApp | InvalidFlow

/** The closed union of everything that a tool can fail with. */
export type ToolError =
  ArgumentError | CallError | TouchError | TargetError | ScrollError | ControlError | TypingError | SetupError | ManagingError
