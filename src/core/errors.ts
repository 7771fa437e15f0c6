import * as Data from "effect/Data"

/** Facts that go on the wire beside an error's `code` and `message`. */
export type Details = Readonly<Record<string, unknown>>

/** What every error has. Match on `_tag` in a program, and on `code` on the wire. */
export abstract class Failure extends Data.Error<{ readonly message: string; readonly details: Details }> {
  abstract readonly _tag: string
  abstract readonly code: string

  constructor(message: string, details: Details = {}) {
    super({ message, details })
  }

  /** Whether the phone may have been changed in a way that nobody has seen. */
  get uncertain(): boolean {
    return this.details.uncertain === true
  }

  /** False only when nothing that this call sent changed the phone. */
  get actionExecuted(): boolean {
    return this.details.action_executed === true
  }
}

/** The same error with more details. */
export const withDetails = <E extends { readonly details: Details }>(error: E, details: Details): E => {
  const copy: E = Object.create(Object.getPrototypeOf(error), Object.getOwnPropertyDescriptors(error))
  return Object.assign(copy, { details: { ...error.details, ...details } })
}

type FailureClass<Tag extends string, Code extends string> = new (
  message: string,
  details?: Details
) => Failure & { readonly _tag: Tag; readonly code: Code }

const failure = <Tag extends string, Code extends string>(tag: Tag, code: Code): FailureClass<Tag, Code> =>
  class extends Failure {
    override readonly name = tag
    readonly _tag = tag
    readonly code = code
  }

// The call itself

/** No tool has that name. */
export class UnknownTool extends failure("UnknownTool", "unknown_tool") {}
/** An argument is missing, unknown or out of range. */
export class InvalidArgument extends failure("InvalidArgument", "invalid_argument") {}
/** A selector's fields do not go together. */
export class InvalidSelector extends failure("InvalidSelector", "invalid_selector") {}
/** The text has a newline, which can send a message, and `allow_newlines` was not set. */
export class NewlineRequiresIntent extends failure("NewlineRequiresIntent", "newline_requires_intent") {}
/** An option, a variable or `config.json` is wrong. */
export class InvalidConfiguration extends failure("InvalidConfiguration", "invalid_configuration") {}
/** The state directory cannot be read or written. */
export class StateUnavailable extends failure("StateUnavailable", "state_unavailable") {}
/** Another process holds the phone's lock. */
export class DeviceBusy extends failure("DeviceBusy", "device_busy") {}
/** A defect in this program. */
export class InternalError extends failure("InternalError", "internal_error") {}

// The channel to the phone

/** WebDriverAgent did not answer in time, or the call had no time left to ask. */
export class PuaTimeout extends failure("PuaTimeout", "pua_timeout") {}
/** The connection to WebDriverAgent was refused or reset. */
export class PuaUnreachable extends failure("PuaUnreachable", "pua_unreachable") {}
/** A request failed in transit for some other reason. */
export class PuaTransportError extends failure("PuaTransportError", "pua_transport_error") {}
/** The reply is not what WebDriverAgent sends. */
export class InvalidResponse extends failure("InvalidResponse", "invalid_response") {}
/** The reply has a failing status, and is not one of WebDriverAgent's refusals. */
export class HttpError extends failure("HttpError", "http_error") {}
/** A reply, a page source or a screenshot is past its limit. */
export class ResponseTooLarge extends failure("ResponseTooLarge", "response_too_large") {}
/** WebDriverAgent cannot tell which app is in front. */
export class ForegroundUnavailable extends failure("ForegroundUnavailable", "pua_foreground_unavailable") {}

/** WebDriverAgent refused a request. The code is its own, such as `no such element`. */
export class WdaError extends Failure {
  override readonly name = "WdaError"
  readonly _tag = "WdaError"
  readonly code: string

  constructor(code: string, message: string, details?: Details) {
    super(message, details)
    this.code = code
  }
}

/**
 * A write that may have reached the phone. Every such write has this tag, so one handler catches them all. The code is
 * `action_uncertain`, or names the reply that left it in doubt, such as `invalid_response`.
 */
export class ActionUncertain extends Failure {
  override readonly name = "ActionUncertain"
  readonly _tag = "ActionUncertain"
  readonly code: string

  constructor(code: string, message: string, details?: Details) {
    super(message, { ...details, uncertain: true, action_executed: true })
    this.code = code
  }
}

// The owner's control

/** The lock screen is showing. */
export class PhoneLocked extends failure("PhoneLocked", "phone_locked") {}
/** An earlier write is in doubt, and nobody has seen the screen since. */
export class ObservationRequired extends failure("ObservationRequired", "observation_required") {}
/** The phone is paused, so nothing is read or touched. */
export class PreviewPaused extends failure("PreviewPaused", "preview_paused") {}
/** The touch waits for the owner, and was not sent. */
export class ApprovalRequired extends failure("ApprovalRequired", "approval_required") {}
/** The owner's policy forbids it. */
export class PolicyDenied extends failure("PolicyDenied", "policy_denied") {}
/** `policy.json` cannot be used, so the phone is left alone. */
export class PolicyInvalid extends failure("PolicyInvalid", "policy_invalid") {}

// The screen

/** The tree is empty, or lacks what the tool has to go by. */
export class ScreenUnreadable extends failure("ScreenUnreadable", "screen_unreadable") {}
/** The screen is no longer the one that a ref or an observation was about, or it keeps changing. */
export class StaleObservation extends failure("StaleObservation", "stale_observation") {}
/** The screen turned or changed size after a touch in the preview was aimed. */
export class StaleViewport extends failure("StaleViewport", "stale_viewport") {}
/** Nothing matches the selector. */
export class NoSuchElement extends failure("NoSuchElement", "no_such_element") {}
/** Several things match the selector. */
export class AmbiguousTarget extends failure("AmbiguousTarget", "ambiguous_target") {}
/** Something lies over the target. */
export class OccludedTarget extends failure("OccludedTarget", "occluded_target") {}
/** WebDriverAgent could not look the target up or test it for a hit, so it was not touched. */
export class UnconfirmedTarget extends failure("UnconfirmedTarget", "unconfirmed_target") {}
/** The target has to be scrolled to. */
export class OffscreenTarget extends failure("OffscreenTarget", "offscreen_target") {}
/** What was expected was not seen in time. The action may still have been sent. */
export class PostconditionFailed extends failure("PostconditionFailed", "postcondition_failed") {}
/** The target has no value to set, or cannot take that one. */
export class NotSettable extends failure("NotSettable", "not_settable") {}
/** The clipboard cannot be used at present. */
export class ClipboardUnavailable extends failure("ClipboardUnavailable", "clipboard_unavailable") {}

// Typing

/** The target takes no text, or is a password field. */
export class NotEditable extends failure("NotEditable", "not_editable") {}
/** No field has the keyboard focus, or the field lost it. */
export class NoFocusedField extends failure("NoFocusedField", "no_focused_field") {}
/** A newline would submit this field. */
export class NewlineUnsafe extends failure("NewlineUnsafe", "newline_unsafe") {}
/** The field does not hold what it should. */
export class InputMismatch extends failure("InputMismatch", "input_mismatch") {}
/** A `continue_token` no longer holds. */
export class InputContinuationExpired extends failure("InputContinuationExpired", "input_continuation_expired") {}

// Scrolling

/** A search ended without a match. */
export class SearchExhausted extends failure("SearchExhausted", "search_exhausted") {}
/** Nothing was seen to move. */
export class NoScrollProgress extends failure("NoScrollProgress", "no_scroll_progress") {}
/** The screen stopped being the list that was scrolled. */
export class ScrollContextChanged extends failure("ScrollContextChanged", "scroll_context_changed") {}
/** An alert or sheet is showing, and no region was given. */
export class ModalRequiresRegion extends failure("ModalRequiresRegion", "modal_requires_region") {}
/** The region is not wholly inside the alert or sheet that is showing. */
export class BlockedScrollRegion extends failure("BlockedScrollRegion", "blocked_scroll_region") {}

// Set-up and flows

/** WebDriverAgent answers, and says that it is not ready. */
export class NotReady extends failure("NotReady", "not_ready") {}
/** iPhone Mirroring is running, and the screen's tree is empty. */
export class MirroringConflict extends failure("MirroringConflict", "mirroring_conflict") {}
/** The runner has to be restarted, and that cannot be done from here. */
export class RecoveryRequired extends failure("RecoveryRequired", "pua_recovery_required") {}
/** A step of set-up failed. */
export class SetupFailed extends failure("SetupFailed", "setup_failed") {}
/** The source of apps that was asked for cannot be reached. */
export class AppLookupUnavailable extends failure("AppLookupUnavailable", "app_lookup_unavailable") {}
/** A flow cannot be found or read, or has mistakes. */
export class InvalidFlow extends failure("InvalidFlow", "invalid_flow") {}

/** The ways in which arguments are refused, before anything is opened. */
export type ArgumentError = InvalidArgument | InvalidSelector | NewlineRequiresIntent

/** Why a target that is being looked for cannot be touched. */
export type TargetError =
  NoSuchElement | AmbiguousTarget | OccludedTarget | UnconfirmedTarget | OffscreenTarget | StaleObservation | ScreenUnreadable

/** Why a list was not scrolled, or not seen to be. */
export type ScrollError = NoScrollProgress | ScrollContextChanged | ModalRequiresRegion | BlockedScrollRegion

/** The ways in which a request that changes nothing can fail. */
export type ReadError =
  | PuaTimeout
  | PuaUnreachable
  | PuaTransportError
  | InvalidResponse
  | HttpError
  | ResponseTooLarge
  | WdaError
  | ForegroundUnavailable
  | PhoneLocked
  | PreviewPaused
  | PolicyDenied
  | StateUnavailable
  | InvalidConfiguration

/** The ways in which a request that changes the phone can fail. */
export type WriteError = ReadError | ActionUncertain | ObservationRequired

/** A touch is a write that may also have to wait for the owner. */
export type TouchError = WriteError | ApprovalRequired

/** The closed union of everything that a tool can fail with. */
export type ToolError =
  | ArgumentError
  | TargetError
  | ScrollError
  | WriteError
  | UnknownTool
  | DeviceBusy
  | InternalError
  | ApprovalRequired
  | PolicyInvalid
  | StaleViewport
  | PostconditionFailed
  | NotSettable
  | ClipboardUnavailable
  | NotEditable
  | NoFocusedField
  | NewlineUnsafe
  | InputMismatch
  | InputContinuationExpired
  | SearchExhausted
  | NotReady
  | MirroringConflict
  | RecoveryRequired
  | SetupFailed
  | AppLookupUnavailable
  | InvalidFlow

/** An error as MCP and the CLI print it. */
export interface WireError extends Details {
  readonly code: string
  readonly message: string
  readonly uncertain: boolean
  readonly action_executed: boolean
}

/** Flattens an error into what MCP and the CLI print. */
export const toWire = (error: Failure): WireError => ({
  code: error.code,
  message: error.message,
  uncertain: error.uncertain,
  action_executed: error.actionExecuted,
  ...error.details
})

export const messageOf = (cause: unknown): string => (cause instanceof Error ? cause.message : String(cause))
