// Steps, as the owner reads them.
import type { PageState, Step } from "../protocol.ts"

/** For each tool, the words for a step with nothing to name, and those that go before its target. */
const VERBS: Readonly<Record<string, readonly [alone: string, beforeTarget?: string]>> = {
  ready: ["Check the phone"],
  observe: ["Read the screen"],
  find: ["Look for something"],
  wait: ["Wait for the screen"],
  screenshot: ["Take a screenshot"],
  tap: ["Tap"],
  key: ["Press a key"],
  launch_app: ["Open an app", "Open"],
  terminate_app: ["Quit an app", "Quit"],
  install: ["Install an app", "Install"],
  uninstall: ["Uninstall an app", "Uninstall"],
  clear_state: ["Reset an app", "Reset"],
  permissions: ["Set permissions", "Set the permissions of"],
  logs: ["Read a log", "Read the log of"],
  crashes: ["Read crash reports", "Read the crash reports of"],
  app: ["Manage an app"],
  open_url: ["Open a link"],
  home: ["Go Home"],
  volumeup: ["Turn the volume up"],
  volumedown: ["Turn the volume down"],
  type_text: ["Type", "Type in"],
  set_value: ["Set a control", "Set"],
  scroll_find: ["Search a list"],
  collect_list: ["Read a list"],
  alert: ["Check an alert", "Answer"],
  long_press: ["Touch and hold"],
  back: ["Go back"],
  rotate: ["Turn the screen"],
  hide_keyboard: ["Hide the keyboard"],
  get_clipboard: ["Read the clipboard"],
  set_clipboard: ["Fill the clipboard"],
  batch: ["Run several steps"],
  flow: ["Run a flow"],
  screen_action: ["Touch the screen"],
  person: ["You used the phone"]
}

const OUTCOMES: Readonly<Record<string, string>> = {
  approval_required: "Held",
  no_such_element: "Not found",
  search_exhausted: "Not found",
  ambiguous_target: "Several match",
  occluded_target: "Covered",
  offscreen_target: "Out of view",
  stale_observation: "Screen changed",
  action_uncertain: "Outcome unknown",
  observation_required: "Not sent",
  preview_paused: "Paused",
  not_editable: "Not typed",
  phone_locked: "Locked",
  policy_denied: "Blocked by policy",
  pua_unreachable: "No answer",
  pua_timeout: "No answer",
  cancelled: "Cancelled"
}

const ANSWERS: Readonly<Record<NonNullable<Step["answer"]>, string>> = {
  approved: "You allowed it",
  declined: "You refused it",
  withdrawn: "You took it back",
  lapsed: "Lapsed"
}

export interface Wording {
  readonly verb: string
  /** A name from the phone. */
  readonly target: string | undefined
  readonly rest: string
}

export const stepInWords = ({ tool, target, value }: Pick<Step, "tool" | "target" | "value">): Wording => {
  const name = tool.replace(/^pua_/, "")
  const [alone, beforeTarget = alone] = VERBS[name] ?? [name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase())]
  const rest = value === undefined ? "" : name === "set_value" ? ` to ${value}` : ` ${value}`
  return { verb: target === undefined ? alone : beforeTarget, target, rest }
}

export const outcomeInWords = ({ outcome, answer }: Step): string | undefined =>
  outcome === "ok" ? undefined : answer === undefined ? (OUTCOMES[outcome] ?? "Failed") : ANSWERS[answer]

/** A call that is over sooner needs no timer. */
const TIMED_SECONDS = 2

export const runningInWords = (
  tool: string,
  { seconds, touches, step }: NonNullable<PageState["progress"]>
): { readonly doing: string; readonly howFar: string } => ({
  doing: `${stepInWords({ tool: step?.tool ?? tool }).verb}…`,
  howFar: [
    ...(step === undefined ? [] : [`step ${step.number} of ${step.of}`]),
    ...(step === undefined && touches > 1 ? [`${touches} touches`] : []),
    ...(seconds < TIMED_SECONDS ? [] : [`${seconds} s`])
  ].join(" · ")
})
