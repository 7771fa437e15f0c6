import { serveStdio } from "@modelcontextprotocol/server/stdio"
import * as Effect from "effect/Effect"
import { Settings } from "../core/settings.ts"
import { type GuestOptions, makeGuest } from "./guest.ts"
import { watchHost } from "./host.ts"
import { makeRun, makeServer } from "./server.ts"
import { stdioTransport } from "./stdio-transport.ts"

const unread: Effect.Effect<void> = Effect.async((resume) => void process.stdout.on("error", () => resume(Effect.void)))

/** Serves MCP on stdio until stdin closes and the calls that were accepted have finished, nobody reads stdout, or the host dies. */
export const serveOnStdio = Effect.fnUntraced(function* (options: GuestOptions) {
  const orphaned = yield* Effect.provideService(watchHost, Settings, options.settings)
  yield* Effect.addFinalizer(() => options.line.leave)
  const [guest, run] = [makeGuest(options), yield* makeRun]
  const transport = stdioTransport(process.stdin, process.stdout)
  yield* Effect.acquireRelease(
    Effect.sync(() => serveStdio(({ era }) => makeServer(guest, era, run), { transport })),
    (serving) => Effect.promise(() => serving.close())
  )
  yield* Effect.raceAll([Effect.promise(() => transport.finished), unread, orphaned])
}, Effect.scoped)
