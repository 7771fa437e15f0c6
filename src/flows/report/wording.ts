/** A run in words, shared by the terminal and both reports. */
import * as Predicate from "effect/Predicate"
import { type Attempt, countOf, type FlowLog, type FlowVerdict, type StepLog, type SuiteLog } from "../suite/log.ts"
import type { Remains } from "./remains.ts"

export const VERDICTS: Readonly<Record<FlowVerdict, string>> = {
  passed: "passed",
  flaky: "flaky",
  failure: "failed",
  error: "could not run",
  not_run: "not run"
}

export const SIGNS: Readonly<Record<StepLog["status"], string>> = {
  passed: "✓",
  skipped: "–",
  warned: "!",
  stopped: "✗",
  not_run: "·"
}

export const seconds = (millis: number): string => `${(millis / 1000).toFixed(1)} s`

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

/** Such as "2 passed, 1 failed". */
export const tally = (suite: SuiteLog): string =>
  (["passed", "flaky", "failure", "error", "not_run"] as const)
    .flatMap((verdict) => (countOf(suite, verdict) === 0 ? [] : [`${countOf(suite, verdict)} ${VERDICTS[verdict]}`]))
    .join(", ")

const textsIn = (value: unknown): ReadonlyArray<string> => (Array.isArray(value) ? value.map(String) : [])

const outputInWords = ({ row_count, path, limitations, log, lines, crashes }: Record<string, unknown>): ReadonlyArray<string> => {
  const what = typeof row_count === "number" ? `${row_count} rows` : undefined
  const saved = typeof path === "string" ? `${what === undefined ? "Saved" : `${what} saved`} to ${path}` : what
  const reasons = Array.isArray(crashes) ? crashes.filter(Predicate.isRecord).map(({ reason }) => `Crash: ${String(reason)}`) : []
  return [...(saved === undefined ? [] : [saved]), ...[limitations, log, lines].flatMap(textsIn), ...reasons]
}

/** What a step has to say besides its verdict. */
export const notesOn = ({ status, note, output }: StepLog): ReadonlyArray<string> => [
  ...(note !== undefined ? [note] : status === "skipped" ? ["Skipped, since its target did not appear."] : []),
  ...(Predicate.isRecord(output) ? outputInWords(output) : [])
]

export const stepLine = ({ status, step, within = [], summary, millis }: StepLog): string =>
  `${SIGNS[status]} ${String(step).padStart(2)}  ${[...within, summary].join(" › ")}${status === "not_run" ? "" : `  (${seconds(millis)})`}`

export interface Account {
  /** The file, line and step, if a step had begun. */
  readonly place: string | undefined
  readonly reason: string
  readonly remedies: ReadonlyArray<string>
  readonly nearest: ReadonlyArray<string>
  readonly screen: ReadonlyArray<string>
  readonly remains: Remains | undefined
}

const withoutRef = (line: string): string => line.replace(/^\w+ /, "")

const reasonOf = ({ error, stop_reason, next_step = "" }: NonNullable<Attempt["result"]>): string => {
  if (error?._tag === "NotEditable" && error.secure_field)
    return "That would enter a password, PIN or code, so nothing was typed."
  if (error !== undefined) return error.message
  return stop_reason === "submission_requires_verification"
    ? "What was expected was there before the submission, so it proves nothing."
    : next_step
}

/** Why a try at a flow stopped, if it did. */
export const accountOf = ({ path }: FlowLog, { result, remedies = [], remains }: Attempt): Account | undefined => {
  if (result === undefined || result.complete) return undefined
  const { stopped_at, file = path, line, step, nearest = [], observation } = result
  return {
    place: stopped_at === undefined ? undefined : `${file}:${line}: step ${stopped_at}, ${step}`,
    reason: reasonOf(result),
    remedies,
    nearest: nearest.map(withoutRef),
    screen: observation?.outline ? observation.outline.split("\n").map(withoutRef) : [],
    remains
  }
}

export const headlineOf = ({ place, reason }: Account): string => (place === undefined ? reason : `${place}: ${reason}`)

const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.length === 0 ? [] : [title, ...lines.map((line) => `  ${line}`)]

export const accountText = (account: Account): string => {
  const { remedies, nearest, screen, remains } = account
  const kept = Object.entries(remains?.files ?? {}).map(([name, path]) => `${name}: ${path}`)
  return [
    headlineOf(account),
    ...remedies,
    ...section("Crash:", remains?.crash === undefined ? [] : [remains.crash.reason, ...remains.crash.frames]),
    ...section("Nearest:", nearest),
    ...section("On screen:", screen),
    ...section("Evidence:", [...kept, ...(remains?.gaps ?? [])])
  ].join("\n")
}

/** The try that a reader wants first: the last one that stopped. */
export const tellingAttempt = (flow: FlowLog): Attempt => (flow.verdict === "flaky" ? (flow.earlier.at(-1) ?? flow) : flow)
