import * as Clock from "effect/Clock"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import type * as ChildProcess from "node:child_process"
import { accessSync, constants } from "node:fs"
import { delimiter, join } from "node:path"
import type { Readable } from "node:stream"
import { logged, traced } from "./log.ts"
import { scrub } from "./scrub.ts"
import { Settings } from "./settings.ts"

export class CommandFailed extends Data.TaggedError("CommandFailed")<{
  readonly reason: "missing" | "timeout" | "exit"
  /** Scrubbed, and short enough to show. */
  readonly message: string
  /** The program's exit status, or the signal that ended it. */
  readonly exit?: number | string | null | undefined
  /** Whether it printed nothing at all. */
  readonly silent?: boolean
}> {}

export type CommandLine = readonly [program: string, ...words: ReadonlyArray<string>]

export interface Invocation {
  readonly command: CommandLine
  readonly directory: string
  /** Laid over the environment of the settings. A variable that is `undefined` here is left out. */
  readonly env: Readonly<Record<string, string | undefined>>
}

export interface Captured {
  readonly stdout: string
  readonly stderr: string
  /** The program's exit status, or the signal that ended it. */
  readonly exit: CommandFailed["exit"]
}

/** Every child process. None goes through a shell, and each gets the environment of the settings, not that of this process. */
export interface ProcessesService {
  /** Runs a program to its end, and gives its stdout. It is killed after `seconds` (10 by default), or on interruption. */
  readonly run: (command: CommandLine, seconds?: number, input?: Uint8Array) => Effect.Effect<string, CommandFailed>
  /** As `run`, with `env` laid over the environment, but it gives both outputs and leaves the exit status to the caller. */
  readonly capture: (command: CommandLine, seconds: number, env: Invocation["env"]) => Effect.Effect<Captured, CommandFailed>
  /**
   * Runs a program in this process's group, and hands each line of its stdout and stderr to `onLine`, which can end the wait by
   * returning an error. Neither that nor interruption kills the program: the caller signals its whole group afterwards.
   */
  readonly follow: <E>(program: Invocation, onLine: (line: string) => E | undefined) => Effect.Effect<void, CommandFailed | E>
  /** Starts a program that leads a new process group and outlives this process. Gives its pid. */
  readonly detach: (program: Invocation) => Effect.Effect<number, CommandFailed>
  /** Signals a process or, by a negative id, a group. Says whether it was there. Signal 0 only asks that. */
  readonly signal: (id: number, name: "SIGTERM" | "SIGKILL" | 0) => Effect.Effect<boolean>
}

export class Processes extends Effect.Tag("iphone-use/Processes")<Processes, ProcessesService>() {}

export const MAX_OUTPUT_BYTES = 32 * 1024 * 1024
const SHOWN_CHARACTERS = 1200
const MAX_LINE_CHARACTERS = 8000
const LAST_OUTPUT_MILLIS = 500

export const tooMuch = (program: string): CommandFailed =>
  new CommandFailed({ reason: "exit", message: `${program} printed more than ${MAX_OUTPUT_BYTES / 2 ** 20} MiB.` })

export const failedWith = (program: string, exit: CommandFailed["exit"], output: string): CommandFailed => {
  const said = scrub(output.trim()).slice(-SHOWN_CHARACTERS)
  const message = `${program} failed${exit === undefined ? "" : ` (${exit})`}${said === "" ? "." : `: ${said}`}`
  return new CommandFailed({ reason: "exit", message, exit, silent: said === "" })
}

const isExecutable = (path: string): boolean => Either.isRight(Either.try(() => accessSync(path, constants.X_OK)))

/** Where a program is on `PATH`. */
export const locate = (program: string, { PATH = "" }: Invocation["env"]): string | null =>
  PATH.split(delimiter)
    .flatMap((folder) => (folder === "" ? [] : join(folder, program)))
    .find(isExecutable) ?? null

const notStarted = (program: string, { code, message }: Error & { readonly code?: unknown }): CommandFailed =>
  new CommandFailed({ reason: "missing", message: code === "ENOENT" ? `${program} is not installed.` : message })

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

/**
 * Starts a child through node:child_process, which is loaded at first use. `@effect/platform`'s `Command` would put each child
 * in a group of its own, and a worker's children have to stay in the worker's: that is how they are proved to be ours, and stopped.
 */
const child = <A, E>(
  start: (node: typeof ChildProcess, resume: (outcome: Effect.Effect<A, E>) => void) => Effect.Effect<void> | void
): Effect.Effect<A, E> =>
  Effect.flatMap(
    Effect.promise(() => import("node:child_process")),
    (node) => Effect.async<A, E>((resume) => start(node, resume))
  )

export type Worker = ChildProcess.ChildProcess

/** Starts a Node program of our own that serves the whole of this one by messages, and does not keep it alive. */
export const startWorker = async (program: string): Promise<Worker> => {
  const { fork } = await import("node:child_process")
  // The embedding program's loaders and inspector are not for it.
  const env = { ...process.env, NODE_OPTIONS: undefined }
  const worker = fork(program, { env, execArgv: [], serialization: "advanced", stdio: "ignore" })
  worker.unref()
  worker.channel?.unref()
  return worker
}

/** Adds a tracing span and a debug line for a child process. Arguments and output can hold secrets, so both are left out. */
const reported = Effect.fnUntraced(function* <A, E>(running: Effect.Effect<A, E>, program: string, success: string) {
  const startedAt = yield* Clock.currentTimeMillis
  const report = Effect.fnUntraced(function* (outcome: Exit.Exit<A, E>) {
    const error = Exit.isFailure(outcome) && outcome.cause._tag === "Fail" ? outcome.cause.error : undefined
    const failure = error instanceof CommandFailed ? (error.exit ?? error.reason) : "abandoned"
    const millis = (yield* Clock.currentTimeMillis) - startedAt
    yield* Effect.logDebug(`${program}: exit ${Exit.isSuccess(outcome) ? success : failure}, ${millis} ms`)
  })
  return yield* traced("process", { program })(Effect.onExit(running, report))
})

const toItsEnd = ([program, ...words]: CommandLine, seconds: number, env: Invocation["env"], input?: Uint8Array) => {
  const running = child<Captured, CommandFailed>(({ execFile }, resume) => {
    const options = { env, maxBuffer: MAX_OUTPUT_BYTES, killSignal: "SIGKILL" } as const
    const started = execFile(program, words, options, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") return resume(notStarted(program, error))
      if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") return resume(tooMuch(program))
      resume(Effect.succeed({ stdout, stderr, exit: error === null ? 0 : (error.signal ?? error.code) }))
    })
    // A program that leaves its input unread is judged by its exit alone.
    started.stdin?.on("error", () => {}).end(input)
    return Effect.sync(() => {
      started.kill("SIGKILL")
      // A grandchild may still hold the pipes, which would keep this process alive.
      for (const pipe of [started.stdout, started.stderr]) pipe?.destroy()
    })
  })
  const onTimeout = () => new CommandFailed({ reason: "timeout", message: `${program} did not finish in ${seconds} s.` })
  return Effect.timeoutFail(running, { duration: seconds * 1000, onTimeout })
}

export const makeProcesses: Effect.Effect<ProcessesService, never, Settings> = Effect.map(Settings, ({ env: base }) => ({
  run: (command, seconds = 10, input) => {
    const running = Effect.flatMap(toItsEnd(command, seconds, base, input), ({ stdout, stderr, exit }) =>
      exit === 0 ? Effect.succeed(stdout) : failedWith(command[0], exit, stderr.trim() || stdout)
    )
    return reported(running, command[0], "0")
  },
  capture: (command, seconds, env) => reported(toItsEnd(command, seconds, { ...base, ...env }), command[0], "left to the caller"),
  follow: <E>({ command: [program, ...words], directory, env }: Invocation, onLine: (line: string) => E | undefined) => {
    const running = child<void, CommandFailed | E>(({ spawn }, resume) => {
      const started = spawn(program, words, { cwd: directory, env: { ...base, ...env }, stdio: ["ignore", "pipe", "pipe"] })
      const hear = (line: string): void => {
        const failure = onLine(line)
        if (failure !== undefined) resume(Effect.fail(failure))
      }
      const finish = (status: number | null, signal: string | null): void => {
        const message = `${program} ended with ${signal ?? `status ${status}`}.`
        resume(status === 0 ? Effect.void : new CommandFailed({ reason: "exit", message, exit: signal ?? status }))
      }
      for (const pipe of [started.stdout, started.stderr]) eachLine(pipe, hear)
      started.on("error", (error) => resume(notStarted(program, error))).on("close", finish)
      // A grandchild can keep the pipes open, and so hold `close` back, long after the program has gone.
      started.on("exit", (status, signal) => setTimeout(finish, LAST_OUTPUT_MILLIS, status, signal))
    })
    return reported(running, program, "0")
  },
  detach: ({ command: [program, ...words], directory, env }) => {
    const starting = child<number, CommandFailed>(({ spawn }, resume) => {
      const started = spawn(program, words, { cwd: directory, env: { ...base, ...env }, detached: true, stdio: "ignore" })
      started.on("error", (error) => resume(notStarted(program, error))).unref()
      if (started.pid !== undefined) resume(Effect.succeed(started.pid))
    })
    // `spawn` throws for some causes, and emits an error for others.
    const refused = () => new CommandFailed({ reason: "exit", message: `${program} could not be started.` })
    return reported(Effect.catchAllDefect(starting, refused), program, "not awaited")
  },
  signal: (id, name) =>
    Effect.try(() => process.kill(id, name)).pipe(
      Effect.tapError(({ error }) => logged(`send signal ${name} to ${id}`)(Effect.fail(error))),
      Effect.isSuccess
    )
}))
