import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Settings } from "../core/settings.ts"
import { scrub } from "./scrub.ts"

export class CommandFailed extends Data.TaggedError("CommandFailed")<{
  readonly reason: "missing" | "timeout" | "exit"
  /** Scrubbed, and short enough to show. */
  readonly message: string
  readonly exitCode?: number | undefined
  /** Whether it printed nothing at all. */
  readonly silent?: boolean
}> {}

export type CommandLine = readonly [program: string, ...words: ReadonlyArray<string>]

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024
const SHOWN_CHARACTERS = 1200

const tooMuch = (program: string): CommandFailed =>
  new CommandFailed({ reason: "exit", message: `${program} printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB.` })

/** Runs a program, never through a shell, and gives its stdout. It is killed at the deadline, or if the caller gives up. */
export const runCommand = (
  [program, ...words]: CommandLine,
  seconds = 10,
  input?: Uint8Array
): Effect.Effect<string, CommandFailed, Settings> =>
  Effect.flatMap(Settings, ({ env }) =>
    Effect.async<string, CommandFailed>((resume) => {
      const child = execFile(
        program,
        words,
        { env, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" },
        (error, stdout, stderr) => {
          if (error === null) return resume(Effect.succeed(stdout))
          if (error.code === "ENOENT")
            return resume(new CommandFailed({ reason: "missing", message: `${program} is not installed.` }))
          if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return resume(tooMuch(program))
          const said = scrub(stderr.trim() || stdout.trim()).slice(-SHOWN_CHARACTERS)
          const message = `${program} failed (${error.signal ?? error.code})${said === "" ? "." : `: ${said}`}`
          const exitCode = typeof error.code === "number" ? error.code : undefined
          resume(new CommandFailed({ reason: "exit", message, exitCode, silent: said === "" }))
        }
      )
      // A program that leaves its input unread is judged by its exit alone.
      child.stdin?.on("error", () => {}).end(input)
      return Effect.sync(() => {
        child.kill("SIGKILL")
        // A grandchild may still hold the pipes, which would keep this process alive.
        child.stdout?.destroy()
        child.stderr?.destroy()
      })
    })
  ).pipe(
    Effect.timeoutFail({
      duration: seconds * 1000,
      onTimeout: () => new CommandFailed({ reason: "timeout", message: `${program} did not finish in ${seconds} s.` })
    })
  )

/** Runs `xcrun devicectl`, whose only stable output is a JSON file, and gives that file's text. */
export const runDevicectl = (words: ReadonlyArray<string>, seconds: number): Effect.Effect<string, CommandFailed, Settings> => {
  const unreadable = (): CommandFailed => new CommandFailed({ reason: "exit", message: "devicectl's output could not be read." })
  return Effect.acquireUseRelease(
    Effect.try({ try: () => mkdtempSync(join(tmpdir(), "iphone-use-")), catch: unreadable }),
    (folder) =>
      Effect.gen(function* () {
        const path = join(folder, "output.json")
        yield* runCommand(["xcrun", "devicectl", ...words, "--json-output", path], seconds)
        const { size } = yield* Effect.try({ try: () => statSync(path), catch: unreadable })
        if (size > MAX_OUTPUT_BYTES) return yield* tooMuch("devicectl")
        return yield* Effect.try({ try: () => readFileSync(path, "utf8"), catch: unreadable })
      }),
    (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true }))
  )
}
