import * as Effect from "effect/Effect"
import { advised } from "../core/advice.ts"
import type { ToolError } from "../core/errors.ts"
import { errorReply } from "../runtime/pipeline.ts"
import { exitWith, failWith, print, printable, printError } from "./terminal.ts"

const WRAP = /(?=\S)(.{1,76}|\S+)(?:\s+|$)/g
const TOOL_ALTERNATIVE = /, or pua_setup with action "\w+"/g

/** Steps as a list that fits 80 columns, without the alternatives that are meant for an agent. */
export const bullets = (steps: ReadonlyArray<string>): ReadonlyArray<string> =>
  steps.flatMap((step) =>
    [...step.replace(TOOL_ALTERNATIVE, "").matchAll(WRAP)].map(([, line], at) => `  ${at === 0 ? "-" : " "} ${line}`)
  )

/** For a command that gives no advice: the error as JSON or as its message, and the exit code. */
export const reportBriefly =
  (json: boolean, code: number) =>
  (error: ToolError): Effect.Effect<void> =>
    json ? Effect.zipRight(print(JSON.stringify({ ok: false, error })), exitWith(code)) : failWith(code, error.message)

/** Says what went wrong and what to do next, and sets the exit code. */
export const reportFailure =
  (json: boolean) =>
  (error: ToolError): Effect.Effect<void> => {
    const { choices = [], log_path: log, recovery, next_steps = [] } = error.details
    const steps = recovery?.next_steps ?? next_steps
    const lines = [
      error.message,
      ...choices.map((choice) => `    ${choice}`),
      ...bullets(steps),
      ...(log === undefined ? [] : [`Log: ${log}`])
    ]
    const said = json
      ? print(JSON.stringify({ ok: false, ...errorReply(advised(error)).result }))
      : printError(printable(lines.join("\n")))
    return Effect.zipRight(said, exitWith(1))
  }
