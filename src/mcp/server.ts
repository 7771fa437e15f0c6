import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Runtime from "effect/Runtime"
import type * as Scope from "effect/Scope"
import { VERSION } from "../core/package.ts"
import type { Guest } from "./guest.ts"
import { INSTRUCTIONS } from "./instructions.ts"
import { listTools } from "./listing.ts"
import { askerOf } from "./request.ts"
import { RESOURCES } from "./resources.ts"

/** Runs a request's work for the SDK, which wants a promise. */
export type Run = <A, E>(effect: Effect.Effect<A, E>, ...signals: ReadonlyArray<AbortSignal>) => Promise<A>

/** The work is interrupted by any of its signals, or when the scope closes, which waits for it. */
export const makeRun: Effect.Effect<Run, never, Scope.Scope> = Effect.zipWith(
  FiberSet.make(),
  Effect.runtime(),
  (running, runtime): Run =>
    async (effect, ...signals) => {
      for (const signal of signals) signal.throwIfAborted()
      const joined = Effect.withFiberRuntime<void>((fiber) => FiberSet.add(running, fiber))
      const fiber = Runtime.runFork(runtime)(Effect.zipRight(joined, effect))
      // The listeners are removed by hand, since Node keeps a signal from `AbortSignal.any` for as long as it has one.
      const interrupt = (): void => fiber.unsafeInterruptAsFork(fiber.id())
      for (const signal of signals) signal.addEventListener("abort", interrupt)
      const exit = await Effect.runPromise(fiber.await)
      for (const signal of signals) signal.removeEventListener("abort", interrupt)
      return Exit.getOrElse(exit, (cause) => {
        throw Cause.squash(cause)
      })
    }
)

/** The SDK's server for one guest, in either era of the protocol. */
export const makeServer = (guest: Guest, era: "legacy" | "modern", run: Run): Server => {
  const server = new Server(
    { name: "iphone-use", version: VERSION },
    { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS }
  )
  server.setRequestHandler("tools/list", () => ({ tools: [...listTools()] }))
  server.setRequestHandler("resources/list", () => ({ resources: RESOURCES }))
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }))
  server.setRequestHandler("resources/read", ({ params }, context) => run(guest.read(askerOf(server, era, context), params.uri)))
  // The SDK's handler for tools/call would turn arguments that are not an object into a protocol error, which a model never sees.
  server.fallbackRequestHandler = async ({ method, params }, context) => {
    if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found")
    if (typeof params?.name !== "string") throw new ProtocolError(ProtocolErrorCode.InvalidParams, "tools/call needs a name")
    // Over HTTP, a client that has hung up is no longer waiting either.
    const signals = [context.mcpReq.signal, ...(context.http?.req ? [context.http.req.signal] : [])]
    return run(guest.call(askerOf(server, era, context), params.name, params.arguments ?? {}), ...signals)
  }
  return server
}
