/** A run in words, shared by the terminal and both reports. */
import * as Predicate from "effect/Predicate"
import { countOf, type FlowLog, type StepLog, type SuiteLog, type FlowVerdict } from "../run/suite.ts"

export const VERDICTS: Readonly<Record<FlowVerdict, string>> = {
  passed: "passed",
  failure: "failed",
  error: "could not run",
  not_run: "not run"
}

export const SIGNS: Readonly<Record<StepLog["status"], string>> = { passed: "✓", skipped: "–", stopped: "✗", not_run: "·" }

export const seconds = (millis: number): string => `${(millis / 1000).toFixed(1)} s`

export const totalMillis = ({ flows }: SuiteLog): number => flows.reduce((sum, flow) => sum + flow.millis, 0)

/** Such as "2 passed, 1 failed". */
export const tally = (suite: SuiteLog): string =>
  (["passed", "failure", "error", "not_run"] as const)
    .flatMap((verdict) => (countOf(suite, verdict) === 0 ? [] : [`${countOf(suite, verdict)} ${VERDICTS[verdict]}`]))
    .join(", ")

/** What a step has to say besides its verdict. */
export const notesOn = ({ status, output }: StepLog): ReadonlyArray<string> => {
  if (status === "skipped") return ["Skipped, since its target did not appear."]
  if (!Predicate.isRecord(output) || typeof output.row_count !== "number") return []
  const where = typeof output.path === "string" ? ` saved to ${output.path}` : ""
  return [`${output.row_count} rows${where}`, ...(Array.isArray(output.limitations) ? output.limitations.map(String) : [])]
}

export const stepLine = (step: StepLog): string =>
  `${SIGNS[step.status]} ${String(step.step).padStart(2)}  ${step.summary}${step.status === "not_run" ? "" : `  (${seconds(step.millis)})`}`

/** The advice that comes with an error is for a model. Where a person has to do something, this says what. */
const FOR_PEOPLE: Readonly<Partial<Record<string, string>>> = {
  observation_required: "Look at the phone, then run `iphone-use pua_observe` to allow actions again.",
  phone_locked: "Unlock the phone.",
  pua_unreachable: "Check the connection with `iphone-use doctor`.",
  device_busy: "Wait for the other process to finish."
}

export interface Account {
  readonly headline: string
  readonly advice: string
  readonly nearest: ReadonlyArray<string>
  readonly screen: ReadonlyArray<string>
}

const withoutRef = (line: string): string => line.replace(/^\w+ /, "")

/** Why a flow stopped, if it did. */
export const accountOf = ({ path, result, verdict }: FlowLog): Account | undefined => {
  if (result === undefined || verdict === "passed") return undefined
  const { stopped_at, line, step, error, stop_reason = "", from_step, nearest = [], observation, next_step = "" } = result
  const unproven = stop_reason === "submission_requires_verification"
  const why =
    error?.message ?? (unproven ? "What was expected was there before the submission, so it proves nothing." : next_step)
  const sent = stopped_at !== undefined && from_step !== stopped_at
  const advice = [
    // The advice for a held touch has the command that answers for this phone.
    stop_reason === "approval_required" ? error?.recovery?.next_step : FOR_PEOPLE[stop_reason],
    sent && `Step ${stopped_at} may have changed the phone: see what it did before going on.`,
    from_step !== undefined && from_step > 0 && `To go on, add --from-step ${from_step}.`
  ]
  return {
    headline: stopped_at === undefined ? why : `${path}:${line}: step ${stopped_at}, ${step}: ${why}`,
    advice: advice.filter(Predicate.isString).join(" "),
    nearest: nearest.map(withoutRef),
    screen: observation?.outline ? observation.outline.split("\n").map(withoutRef) : []
  }
}

const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${line}`)]

export const accountText = ({ headline, advice, nearest, screen }: Account): string =>
  [headline, ...(advice === "" ? [] : [advice]), ...section("Nearest:", nearest), ...section("On screen:", screen)].join("\n")
