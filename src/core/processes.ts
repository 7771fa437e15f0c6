import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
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

/** Every child process. None goes through a shell, and each gets the environment of the settings, not that of this process. */
export interface ProcessesService {
  /** Runs a program to its end, and gives its stdout. It is killed after `seconds` (10 by default), or on interruption. */
  readonly run: (command: CommandLine, seconds?: number, input?: Uint8Array) => Effect.Effect<string, CommandFailed>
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

/** Most calls start no process, so the workings are loaded at first use. */
export const make: Effect.Effect<ProcessesService, never, Settings> = Effect.map(Settings, ({ env }) => {
  const node = Effect.promise(() => import("./processes-node.ts"))
  return {
    run: (command, seconds = 10, input) => Effect.flatMap(node, ({ run }) => run(command, env, seconds, input)),
    follow: (program, onLine) => Effect.flatMap(node, ({ follow }) => follow(program, env, onLine)),
    detach: (program) => Effect.flatMap(node, ({ detach }) => detach(program, env)),
    signal: (id, name) => Effect.flatMap(node, ({ signal }) => signal(id, name))
  }
})

export const layer: Layer.Layer<Processes, never, Settings> = Layer.effect(Processes, make)
