// What `ps` says of a process group. Each worker leads one, which holds everything that it has started.
import * as Effect from "effect/Effect"
import { loggedOr } from "../../core/log.ts"
import { type CommandFailed, Processes } from "../../core/processes.ts"

/** The live processes of a group, from a table of pid, group and state. Zombies are left out. */
export const parseMembers = (table: string, group: number): ReadonlyArray<number> =>
  [...table.matchAll(/^[ \t]*([1-9]\d{0,8})[ \t]+(\d+)[ \t]+[^Z\s]/gm)].flatMap(([, pid, pgid]) =>
    Number(pgid) === group ? [Number(pid)] : []
  )

export const membersOf = (group: number): Effect.Effect<ReadonlyArray<number>, CommandFailed, Processes> =>
  Effect.map(Processes.run(["ps", "-A", "-o", "pid=", "-o", "pgid=", "-o", "stat="], 5), (table) => parseMembers(table, group))

export const parseCommand = (line: string, group: number): string | undefined => {
  const [, pgid, command] = /^\s*(\d+)\s+(.*)/.exec(line) ?? []
  return Number(pgid) === group ? command : undefined
}

/** The command line of a process, if it is in that group. */
export const commandOf = (pid: number, group: number): Effect.Effect<string | undefined, never, Processes> =>
  Processes.run(["ps", "-ww", "-p", String(pid), "-o", "pgid=", "-o", "command="], 5).pipe(
    Effect.map((line) => parseCommand(line, group)),
    loggedOr(`look for process ${pid}`, undefined)
  )
