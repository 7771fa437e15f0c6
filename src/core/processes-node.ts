// The workings of `Processes`. They use node:child_process, because `@effect/platform`'s `Command` starts each child in a process
// group of its own. A worker's children have to stay in the worker's group: that is how they are proved to be ours, and stopped.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { execFile, spawn } from "node:child_process"
import type { Readable } from "node:stream"
import { logged } from "./log.ts"
import { CommandFailed, type CommandLine, type Invocation } from "./processes.ts"
import { scrub } from "./scrub.ts"

type Environment = Invocation["env"]

export const MAX_OUTPUT_BYTES = 32 * 1024 * 1024
const SHOWN_CHARACTERS = 1200
const MAX_LINE_CHARACTERS = 8000
const LAST_OUTPUT_MILLIS = 500

export const tooMuch = (program: string): CommandFailed =>
  new CommandFailed({ reason: "exit", message: `${program} printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB.` })

const notStarted = (program: string, { code, message }: NodeJS.ErrnoException): CommandFailed =>
  new CommandFailed({ reason: "missing", message: code === "ENOENT" ? `${program} is not installed.` : message })

/** Gives a child its span and its debug line. Arguments and output can hold secrets, so both are left out. */
const traced =
  (program: string, success = "0") =>
  <A, E>(child: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    Effect.flatMap(Clock.currentTimeMillis, (startedAt) =>
      Effect.onExit(child, (outcome) => {
        const error = Exit.isFailure(outcome) && outcome.cause._tag === "Fail" ? outcome.cause.error : undefined
        const exit =
          error instanceof CommandFailed ? (error.exit ?? error.reason) : Exit.isSuccess(outcome) ? success : "abandoned"
        return Effect.flatMap(Clock.currentTimeMillis, (now) =>
          Effect.logDebug(`${program}: exit ${exit}, ${now - startedAt} ms`)
        )
      })
    ).pipe(Effect.withSpan("process", { attributes: { program }, captureStackTrace: false }))

export const run = (
  [program, ...words]: CommandLine,
  env: Environment,
  seconds: number,
  input?: Uint8Array
): Effect.Effect<string, CommandFailed> =>
  Effect.async<string, CommandFailed>((resume) => {
    const options = { env, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const
    const child = execFile(program, words, options, (error, stdout, stderr) => {
      if (error === null) return resume(Effect.succeed(stdout))
      if (error.code === "ENOENT") return resume(notStarted(program, { ...error, code: error.code }))
      if (error.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return resume(tooMuch(program))
      const [exit, said] = [error.signal ?? error.code, scrub(stderr.trim() || stdout.trim()).slice(-SHOWN_CHARACTERS)]
      const message = `${program} failed (${exit})${said === "" ? "." : `: ${said}`}`
      resume(new CommandFailed({ reason: "exit", message, exit, silent: said === "" }))
    })
    // A program that leaves its input unread is judged by its exit alone.
    child.stdin?.on("error", () => {}).end(input)
    return Effect.sync(() => {
      child.kill("SIGKILL")
      // A grandchild may still hold the pipes, which would keep this process alive.
      for (const pipe of [child.stdout, child.stderr]) pipe?.destroy()
    })
  }).pipe(
    Effect.timeoutFail({
      duration: seconds * 1000,
      onTimeout: () => new CommandFailed({ reason: "timeout", message: `${program} did not finish in ${seconds} s.` })
    }),
    traced(program)
  )

/** Cuts long lines short. `readline` and `Stream.splitLines` would keep all of a line that never ends. */
export const eachLine = (input: Readable, onLine: (line: string) => void): void => {
  let unfinished = ""
  input.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split(/\r\n?|\n/).map((line) => line.slice(0, MAX_LINE_CHARACTERS))
    unfinished = lines.pop() ?? ""
    for (const line of lines) onLine(line)
  })
  input.on("end", () => unfinished !== "" && onLine(unfinished))
}

export const follow = <E>(
  { command: [program, ...words], directory, env }: Invocation,
  base: Environment,
  onLine: (line: string) => E | undefined
): Effect.Effect<void, CommandFailed | E> =>
  Effect.async<void, CommandFailed | E>((resume) => {
    const child = spawn(program, words, { cwd: directory, env: { ...base, ...env }, stdio: ["ignore", "pipe", "pipe"] })
    const hear = (line: string): void => {
      const failure = onLine(line)
      if (failure !== undefined) resume(Effect.fail(failure))
    }
    const finish = (status: number | null, signal: string | null): void => {
      const message = `${program} ended with ${signal ?? `status ${status}`}.`
      resume(status === 0 ? Effect.void : new CommandFailed({ reason: "exit", message, exit: signal ?? status }))
    }
    for (const pipe of [child.stdout, child.stderr]) eachLine(pipe, hear)
    child.on("error", (error) => resume(notStarted(program, error))).on("close", finish)
    // A grandchild can keep the pipes open, and so hold `close` back, long after the program has gone.
    child.on("exit", (status, signal) => setTimeout(finish, LAST_OUTPUT_MILLIS, status, signal))
  }).pipe(traced(program))

export const detach = (
  { command: [program, ...words], directory, env }: Invocation,
  base: Environment
): Effect.Effect<number, CommandFailed> =>
  Effect.async<number, CommandFailed>((resume) => {
    const child = spawn(program, words, { cwd: directory, env: { ...base, ...env }, detached: true, stdio: "ignore" })
    child.on("error", (error) => resume(notStarted(program, error))).unref()
    if (child.pid !== undefined) resume(Effect.succeed(child.pid))
  }).pipe(traced(program, "not awaited"))

export const signal = (id: number, name: NodeJS.Signals | 0): Effect.Effect<boolean> =>
  Effect.try({ try: () => process.kill(id, name), catch: (error) => error }).pipe(
    Effect.tapError((error) => logged(`sending signal ${name} to ${id}`)(Effect.fail(error))),
    Effect.isSuccess
  )
