import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { once } from "node:events"
import type { Server } from "node:http"
import { InvalidConfiguration } from "./errors.ts"
import { messageOf } from "./failure.ts"

/** Listens until the scope closes, and gives the port. `what` begins the message of a failure. */
export const listen = (
  server: Server,
  address: string,
  port: number,
  what: string
): Effect.Effect<number, InvalidConfiguration, Scope.Scope> =>
  Effect.tryPromise({
    try: () => once(server.listen(port, address), "listening"),
    catch: (cause) => new InvalidConfiguration(`${what} cannot listen on port ${port}: ${messageOf(cause)}`)
  }).pipe(
    Effect.acquireRelease(() => Effect.sync(() => server.close().closeAllConnections())),
    Effect.map(() => {
      const bound = server.address()
      return typeof bound === "object" && bound !== null ? bound.port : port
    })
  )
