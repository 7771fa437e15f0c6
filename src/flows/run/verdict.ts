const WRONG_SCREEN = new Set([
  "no_such_element",
  "ambiguous_target",
  "occluded_target",
  "disabled_target",
  "app_quit",
  "offscreen_target",
  "stale_observation",
  "stale_viewport",
  "screen_unreadable",
  "postcondition_failed",
  "submission_requires_verification",
  "not_settable",
  "not_editable",
  "no_focused_field",
  "replace_requires_intent",
  "newline_unsafe",
  "input_mismatch",
  "search_exhausted",
  "no_scroll_progress",
  "scroll_context_changed",
  "modal_requires_region",
  "blocked_scroll_region",
  // Once a flow has been checked, this is left only for coordinates that lie outside the screen.
  "invalid_argument",
  "no such element",
  "no such alert",
  "element not visible",
  "element not interactable",
  "element click intercepted"
])

/** WebDriverAgent has no code of its own for this. */
const MISSING_APP = /' is not installed|unknown to FrontBoard/

interface Stopped {
  readonly code: string
  readonly message?: string
  readonly uncertain?: boolean
}

/** Whether the phone worked, and showed something that the flow did not expect. Anything else means that it could not be used. */
export const isWrongScreen = ({ code, message = "", uncertain }: Stopped): boolean =>
  (WRONG_SCREEN.has(code) || MISSING_APP.test(message)) && uncertain !== true
