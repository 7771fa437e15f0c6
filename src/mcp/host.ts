// A host that is killed cannot close the server's stdin if another of its children has inherited the pipe.
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { loggedOr } from "../core/log.ts"
import { makeProcesses, Processes } from "../core/processes.ts"
import { Settings } from "../core/settings.ts"

/** Taken as the program loads, since an orphan's parent id is that of whatever has adopted it. */
const PARENT = process.ppid

/** The command lines of `npx` and of the shell that it starts. Both outlive a host that is killed. */
const WRAPPER = /^(?:\S*\/)?(?:npm exec|(?:ba|da|z)?sh -c) /

/** The nearest process, from this one upwards, that is no wrapper. */
const hostFrom = (pid: number): Effect.Effect<number, never, Processes> =>
  Effect.flatMap(
    loggedOr("find the host", "")(Processes.run(["ps", "-o", "ppid=", "-o", "args=", "-p", String(pid)])),
    (line) => {
      const [, parent, command = ""] = /^\s*(\d+)\s+(.*)/.exec(line) ?? []
      return WRAPPER.test(command) ? hostFrom(Number(parent)) : Effect.succeed(pid)
    }
  )

/** Finds the program that started this one, and gives an effect that ends when that has died. */
export const watchHost = Effect.gen(function* () {
  const processes = yield* makeProcesses
  const viaNpx = (yield* Settings).env.npm_command === "exec"
  const host = viaNpx ? yield* Effect.provideService(hostFrom(PARENT), Processes, processes) : PARENT
  // A process of another user cannot be signalled, so only one that answers at first can be missed later.
  const hostAnswers = host !== PARENT && (yield* processes.signal(host, 0)) ? processes.signal(host, 0) : Effect.succeed(true)
  const isAlive = Effect.map(hostAnswers, (answers) => answers && process.ppid === PARENT)
  return Effect.asVoid(Effect.repeat(isAlive, { while: (alive) => alive, schedule: Schedule.spaced("1 second") }))
})
