import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import type { Readable } from "node:stream"
import { Settings } from "../../core/settings.ts"
import type { SetupFailed } from "../../core/errors.ts"
import type { Invocation } from "../build.ts"
import { ADVICE_ON, causesIn, WAITING_FOR_UNLOCK } from "../causes.ts"
import { setupFailed } from "../context.ts"

export type Log = (line: string) => void

/** Looks at each line of a program's output, and may end the job for it. */
export type Watcher = (line: string) => SetupFailed | undefined

export const watchForLock: Watcher = (line) =>
  WAITING_FOR_UNLOCK.test(line)
    ? setupFailed("xcodebuild was waiting for a locked phone, and was stopped.", [ADVICE_ON.locked])
    : undefined

const CLUES_KEPT = 8
const LAST_OUTPUT_MILLIS = 500
const MAX_LINE_CHARACTERS = 8000

/** Cuts long lines short. `readline` would keep all of a line that never ends. */
export const eachLine = (input: Readable, onLine: (line: string) => void): void => {
  let unfinished = ""
  input.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split(/\r\n?|\n/).map((line) => line.slice(0, MAX_LINE_CHARACTERS))
    unfinished = lines.pop() ?? ""
    for (const line of lines) onLine(line)
  })
  input.on("end", () => unfinished !== "" && onLine(unfinished))
}

/** Runs a program to its end in the worker's group, with its output in the log. Clearing up the group is the worker's business. */
export const runLogged = (
  { command, directory, env }: Invocation,
  log: Log,
  watch?: Watcher
): Effect.Effect<void, SetupFailed, Settings> =>
  Effect.flatMap(Settings, (config) =>
    Effect.async<void, SetupFailed>((resume) => {
      const [program, ...words] = command
      log(`$ ${command.join(" ")}`)
      const child = spawn(program, words, { cwd: directory, env: { ...config.env, ...env }, stdio: ["ignore", "pipe", "pipe"] })
      // The line that explains a failure can be far above the tail of a build's log.
      const clues = new Set<string>()
      for (const input of [child.stdout, child.stderr]) {
        eachLine(input, (line) => {
          log(line)
          if (clues.size < CLUES_KEPT && /\berror\b/i.test(line) && causesIn(line).length > 0)
            clues.add(line.trim().slice(0, 500))
          const failure = watch?.(line)
          if (failure !== undefined) resume(failure)
        })
      }
      const finish = (code: number | null, signal: string | null): void =>
        resume(
          code === 0
            ? Effect.void
            : setupFailed([`${program} ended with ${signal ?? `status ${code}`}.`, ...clues].join("\n"), [])
        )
      child.on("error", ({ code, message }: NodeJS.ErrnoException) =>
        resume(setupFailed(code === "ENOENT" ? `${program} is not installed.` : message, []))
      )
      child.on("close", finish)
      // A grandchild can keep the pipes open long after the program has gone.
      child.on("exit", (code, signal) => setTimeout(finish, LAST_OUTPUT_MILLIS, code, signal))
    })
  )
