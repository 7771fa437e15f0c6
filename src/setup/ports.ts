import * as Effect from "effect/Effect"
import { createServer } from "node:net"
import type { SetupFailed } from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"
import { type CommandFailed, Processes } from "../core/processes.ts"
import { setupFailed } from "./context.ts"

export const parseListeners = (fields: string): ReadonlyArray<{ readonly pid: number; readonly loopback: boolean }> =>
  fields.split(/^p/m).flatMap((block) => {
    const [pid, ...lines] = block.split("\n")
    return lines
      .filter((line) => line.startsWith("n"))
      .map((line) => ({ pid: Number(pid), loopback: /^n(127\.0\.0\.1|\[::1\]):/.test(line) }))
  })

/** When lsof finds nothing, it exits with 1 and prints nothing. */
export const listenersOn = (port: number): Effect.Effect<ReturnType<typeof parseListeners>, CommandFailed, Processes> =>
  Processes.run(["lsof", "-w", "-nP", `-iTCP:${port}`, "-sTCP:LISTEN", "-Fpn"], 5).pipe(
    Effect.catchAll((error) => (error.exit === 1 && error.silent === true ? Effect.succeed("") : error)),
    Effect.map(parseListeners)
  )

/** Listens for a moment, and gives the port that it had. Port 0 lets the system choose. */
const bindBriefly = (port: number): Effect.Effect<number, SetupFailed> =>
  Effect.async((resume) => {
    const server = createServer((socket) => socket.destroy())
    server.once("error", ({ message }) => resume(setupFailed(`No port can be opened: ${message}`, [])))
    server.listen(port, "127.0.0.1", () => {
      const address = server.address()
      server.close(() => resume(Effect.succeed(typeof address === "object" && address !== null ? address.port : port)))
    })
  })

export const anyFreePort: Effect.Effect<number, SetupFailed> = bindBriefly(0)

/** macOS lets us bind a loopback port on which another program listens for every address, so lsof is asked too. */
const isPortFree = Effect.fnUntraced(function* (port: number) {
  return (
    (yield* Effect.isSuccess(bindBriefly(port))) &&
    (yield* listenersOn(port).pipe(loggedOr(`ask lsof about port ${port}`, []))).length === 0
  )
})

export const requirePortFree = Effect.fnUntraced(function* (port: number) {
  if (yield* isPortFree(port)) return
  yield* setupFailed(`Local port ${port} is in use by another program, which was left alone.`, [
    "Quit that program, or choose another local_port: `iphone-use setup --port N`."
  ])
})

const PORTS_TRIED = 200

/** The first port from `first` up that nothing listens on and no other phone has been given. */
export const freePortFrom = Effect.fnUntraced(function* (first: number, taken: ReadonlyArray<number>) {
  for (let port = first; port < first + PORTS_TRIED; port++) {
    if (!taken.includes(port) && (yield* isPortFree(port))) return port
  }
  return yield* setupFailed(`No port from ${first} to ${first + PORTS_TRIED - 1} is free.`, ["Name a free local_port."])
})
