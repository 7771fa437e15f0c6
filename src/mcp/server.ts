import { Server } from "@modelcontextprotocol/sdk/server/index.js"
import { ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Runtime from "effect/Runtime"
import { RequestedAt } from "../core/call.ts"
import { VERSION } from "../core/package.ts"
import { Settings } from "../core/settings.ts"
import { toolNamed } from "../runtime/catalogue.ts"
import { reply } from "../runtime/reply.ts"
import { IPhone } from "../tools/iphone.ts"
import { withApproval } from "./elicit.ts"
import { watchHost } from "./host.ts"
import { INSTRUCTIONS } from "./instructions.ts"
import { listTools } from "./listing.ts"
import { serveResources } from "./resources.ts"
import { toResult } from "./result.ts"
import { stdioTransport } from "./stdio.ts"

const event = (emitter: NodeJS.EventEmitter, name: string): Effect.Effect<void> =>
  Effect.async((resume) => void emitter.on(name, () => resume(Effect.void)))

/** Waits one turn of the event loop, since the SDK dispatches a request and sends a reply a few promise steps late. */
const nextTurn: Effect.Effect<void> = Effect.async((resume) => void setImmediate(() => resume(Effect.void)))

/** Serves MCP on stdio until stdin closes and the calls that were accepted have finished, nobody reads stdout, or the host dies. */
export const serve: Effect.Effect<void, never, IPhone> = Effect.gen(function* () {
  const orphaned = yield* Effect.provideService(watchHost, Settings, (yield* IPhone).config)
  const calls = yield* FiberSet.make()
  const run = Runtime.runPromise(yield* Effect.runtime<IPhone>())
  const server = new Server(
    { name: "iphone-use", version: VERSION },
    { capabilities: { tools: {}, resources: {} }, instructions: INSTRUCTIONS }
  )
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [...listTools()] }))
  serveResources(server, run)
  const transport = stdioTransport(process.stdin, process.stdout)
  // The SDK takes a request id of 0 for none, and ignores its cancellation.
  const firstCancelled = new AbortController()
  transport.onmessage = (message) => {
    if ("method" in message && message.method === "notifications/cancelled" && message.params?.requestId === 0)
      firstCancelled.abort()
  }
  // The SDK's handler for tools/call would turn arguments that are not an object into a protocol error, which a model never sees.
  server.fallbackRequestHandler = async ({ method, params }, { signal, requestId }) => {
    if (method !== "tools/call") throw new McpError(ErrorCode.MethodNotFound, "Method not found")
    if (typeof params?.name !== "string") throw new McpError(ErrorCode.InvalidParams, "tools/call needs a name")
    signal.throwIfAborted()
    const preview = toolNamed(params.name)?.preview
    const call = Effect.flatMap(withApproval(server, requestId, reply(params.name, params.arguments ?? {})), (finished) =>
      toResult(finished, preview)
    ).pipe(Effect.provideServiceEffect(RequestedAt, Clock.currentTimeMillis))
    // Joining `calls` means that the call is awaited when stdin closes, and interrupted if the server is interrupted.
    return run(Effect.withFiberRuntime<void>((fiber) => FiberSet.add(calls, fiber)).pipe(Effect.zipRight(call)), {
      signal: requestId === 0 ? firstCancelled.signal : signal
    })
  }
  yield* Effect.acquireRelease(
    Effect.promise(() => server.connect(transport)),
    () => Effect.promise(() => server.close())
  )
  const finished = Effect.all([event(process.stdin, "end"), nextTurn, FiberSet.awaitEmpty(calls), nextTurn])
  yield* Effect.raceAll([finished, event(process.stdout, "error"), orphaned])
}).pipe(Effect.scoped)
