import * as Effect from "effect/Effect"
import type { Settings } from "../core/settings.ts"
import { type CommandFailed, runCommand } from "./command.ts"

/** The live processes of a group, from a table of pid, group and state. One that has died and waits to be reaped is not among them. */
export const parseMembers = (table: string, group: number): ReadonlyArray<number> =>
  [...table.matchAll(/^[ \t]*([1-9]\d{0,8})[ \t]+(\d+)[ \t]+[^Z\s]/gm)].flatMap(([, pid, pgid]) =>
    Number(pgid) === group ? [Number(pid)] : []
  )

export const membersOf = (group: number): Effect.Effect<ReadonlyArray<number>, CommandFailed, Settings> =>
  Effect.map(runCommand(["ps", "-A", "-o", "pid=", "-o", "pgid=", "-o", "stat="], 5), (table) => parseMembers(table, group))

export const parseCommand = (line: string, group: number): string | undefined => {
  const [, pgid, command] = /^\s*(\d+)\s+(.*)/.exec(line) ?? []
  return Number(pgid) === group ? command : undefined
}

/** The command line of a process, if it is in that group. */
export const commandOf = (pid: number, group: number): Effect.Effect<string | undefined, never, Settings> =>
  runCommand(["ps", "-ww", "-p", String(pid), "-o", "pgid=", "-o", "command="], 5).pipe(
    Effect.map((line) => parseCommand(line, group)),
    Effect.orElseSucceed(() => undefined)
  )

export interface Listener {
  readonly pid: number
  readonly loopback: boolean
}

export const parseListeners = (fields: string): ReadonlyArray<Listener> =>
  fields.split(/^p/m).flatMap((block) => {
    const [pid, ...lines] = block.split("\n")
    return lines
      .filter((line) => line.startsWith("n"))
      .map((line) => ({ pid: Number(pid), loopback: /^n(127\.0\.0\.1|\[::1\]):/.test(line) }))
  })

export const listenersOn = (port: number): Effect.Effect<ReadonlyArray<Listener>, CommandFailed, Settings> =>
  runCommand(["lsof", "-w", "-nP", `-iTCP:${port}`, "-sTCP:LISTEN", "-Fpn"], 5).pipe(
    Effect.map(parseListeners),
    Effect.catchIf(
      ({ exitCode, silent }) => exitCode === 1 && silent === true,
      () => Effect.succeed([])
    )
  )

/** Sends a signal to a process, or with a negative id to a group. One that has already gone is no failure. */
export const signal = (id: number, name: NodeJS.Signals): Effect.Effect<void> =>
  Effect.ignore(Effect.try(() => process.kill(id, name)))

export const isMirroringRunning: Effect.Effect<boolean, never, Settings> = Effect.isSuccess(
  runCommand(["pgrep", "-f", "/iPhone Mirroring.app/Contents/MacOS/iPhone Mirroring"], 3)
)
