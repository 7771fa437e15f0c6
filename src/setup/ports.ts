import * as Effect from "effect/Effect"
import { createServer } from "node:net"
import type { Settings } from "../core/settings.ts"
import type { SetupFailed } from "../core/errors.ts"
import { setupFailed } from "./context.ts"
import { listenersOn } from "./processes.ts"

const canBind = (port: number): Effect.Effect<boolean> =>
  Effect.async((resume) => {
    const server = createServer((socket) => socket.destroy())
    server.once("error", () => resume(Effect.succeed(false)))
    server.listen(port, "127.0.0.1", () => server.close(() => resume(Effect.succeed(true))))
  })

/** A port in TIME_WAIT is free. macOS lets loopback be bound beneath another program's wildcard listener, so lsof is asked too. */
const isPortFree = (port: number): Effect.Effect<boolean, never, Settings> =>
  Effect.gen(function* () {
    return (yield* canBind(port)) && (yield* Effect.orElseSucceed(listenersOn(port), () => [])).length === 0
  })

export const requirePortFree = (port: number): Effect.Effect<void, SetupFailed, Settings> =>
  Effect.flatMap(isPortFree(port), (free) =>
    free
      ? Effect.void
      : setupFailed(`Local port ${port} is in use by another program, which was left alone.`, [
          "Quit that program, or choose another local_port: `iphone-use setup --port N`."
        ])
  )

const PORTS_TRIED = 200

/** The first port from `first` up that nothing listens on and no other phone has been given. */
export const freePortFrom = (first: number, taken: ReadonlyArray<number>): Effect.Effect<number, SetupFailed, Settings> =>
  Effect.gen(function* () {
    for (let port = first; port < first + PORTS_TRIED; port++) {
      if (!taken.includes(port) && (yield* isPortFree(port))) return port
    }
    return yield* setupFailed(`No port from ${first} to ${first + PORTS_TRIED - 1} is free.`, ["Name a free local_port."])
  })
