// The MCP endpoint: finds the conversation that a request belongs to, and hands it to the SDK.
import { toNodeHandler } from "@modelcontextprotocol/node"
import {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  INVALID_REQUEST,
  isInitializeRequest,
  isLegacyRequest,
  PARSE_ERROR
} from "@modelcontextprotocol/server"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import * as Schema from "effect/Schema"
import type { IncomingMessage, ServerResponse } from "node:http"
import type { Socket } from "node:net"
import { randomHex } from "../../core/ids.ts"
import type { Rack } from "../../runtime/rack.ts"
import { makeRun, makeServer } from "../server.ts"
import { MAX_REQUEST_BYTES } from "../stdio-transport.ts"
import type { Exchange } from "./delivery.ts"
import { Session } from "./session.ts"
import { counted, senderOf } from "./twins.ts"
import { exchanges, makeVisits, MAX_CONVERSATIONS, quietFor, type Visit } from "./visits.ts"

/** A client that has lost its stream opens another within this time, unless it has gone. */
const RECONNECT_MILLIS = 3000
/** Requests that were sent together arrive within this time. */
const ACTIVE_MILLIS = 1000

const refusal = (status: number, message: string, id?: unknown, code: number = INVALID_REQUEST): Response =>
  Response.json({ jsonrpc: "2.0", id, error: { code, message } }, { status })

const FULL = `This server has ${MAX_CONVERSATIONS} conversations, which is its limit. Try again later.`
const TWINS =
  "Several clients here have one name, and it is not certain whose this request is. Nothing was sent. Connect again, with ?conversation=NAME added to the URL."

const parseJson = Schema.decodeUnknownOption(Schema.parseJson())

const envelopeOf = Schema.decodeUnknownOption(
  Schema.Struct({
    id: Schema.optional(Schema.Unknown),
    method: Schema.String,
    params: Schema.Struct({ _meta: Schema.Record({ key: Schema.String, value: Schema.Unknown }) })
  })
)

interface Arrival {
  readonly request: Request
  readonly parsedBody: unknown
  readonly socket: Socket
  readonly exchange: Exchange
}

export const makeEndpoint = Effect.fnUntraced(function* (rack: Rack) {
  const [run, fork] = [yield* makeRun, yield* FiberSet.makeRuntime()]
  const visits = makeVisits(rack, fork)
  yield* Effect.forkScoped(Effect.schedule(visits.endIdle, Schedule.spaced("1 minute")))
  const sessions = new WeakMap<Visit, Session>()

  const beginSession = Effect.gen(function* () {
    const id = randomHex(32)
    const visit = yield* visits.begin(`session ${id}`, false)
    if (visit === undefined) return undefined
    const transport = new Session({
      sessionIdGenerator: () => id,
      onsessionclosed: () => run(visits.end(visit))
    })
    const server = makeServer(visit.guest, "legacy", run)
    yield* Effect.promise(() => server.connect(transport))
    sessions.set(visit, transport)
    visit.onEnd = () => server.close()
    return visit
  })

  /** Most clients neither end their session nor can, once killed. But they keep a stream open for as long as they live. */
  const leaveAfter = (visit: Visit, stream: Exchange): Effect.Effect<void> =>
    stream.ended.pipe(
      Effect.zipRight(Effect.sleep(RECONNECT_MILLIS)),
      Effect.zipRight(Effect.when(visit.line.leave, () => visit.open === 0))
    )

  const inSession = async (arrival: Arrival): Promise<Response> => {
    const { request, parsedBody } = arrival
    const [id, begins] = [request.headers.get("mcp-session-id"), isInitializeRequest(parsedBody)]
    if (id === null && !begins) return refusal(400, "Begin with initialize, and send the Mcp-Session-Id that it gives.")
    const visit = begins ? await run(beginSession) : visits.withKey(`session ${id}`)[0]
    const transport = visit && sessions.get(visit)
    if (visit === undefined || transport === undefined)
      return begins ? refusal(503, FULL) : refusal(404, "That session has ended. Connect again.")
    visits.attend(visit, arrival.socket, arrival.exchange)
    const response = await transport.handleRequest(request, { parsedBody })
    if (begins && !response.ok) await run(visits.end(visit))
    if (request.method === "GET" && response.ok) fork(leaveAfter(visit, arrival.exchange))
    return response
  }

  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)

  const senderFor = Effect.fnUntraced(function* (arrival: Arrival) {
    const { id, method, params } = Option.getOrUndefined(envelopeOf(arrival.parsedBody)) ?? {}
    const name = new URL(arrival.request.url).searchParams.get("conversation")
    const key = name
      ? `named ${name}`
      : `from ${arrival.socket.remoteAddress} ${JSON.stringify(params?._meta[CLIENT_INFO_META_KEY])}`
    const twins = visits.withKey(key.slice(0, 500)).map((visit) => ({
      ...visit.counter,
      visit,
      hasReserved: visit.hasReserved,
      hasSeveralPhones: visit.hasSeveralPhones,
      knowsConnection: visit.connections.has(arrival.socket),
      isConnected: [...visit.connections].some(({ destroyed }) => !destroyed),
      isActive: quietFor(visit) < ACTIVE_MILLIS
    }))
    const isDiscovery = method === "server/discover"
    const sender = name ? (twins[0] ?? "new") : senderOf(twins, id, isDiscovery)
    if (sender === "unknown") return refusal(409, TWINS, id)
    const isResumed = !isDiscovery || twins.some((twin) => twin.hasReserved && twin.knowsConnection)
    const visit = sender === "new" ? yield* visits.begin(key.slice(0, 500), isResumed) : sender.visit
    if (visit === undefined) return refusal(503, FULL, id)
    visit.counter = counted(visit.counter, id)
    visits.attend(visit, arrival.socket, arrival.exchange)
    return visit
  }, oneAtATime)

  const withoutSession = async (arrival: Arrival): Promise<Response> => {
    const visit = await run(senderFor(arrival))
    if (visit instanceof Response) return visit
    const handler = createMcpHandler(() => makeServer(visit.guest, "modern", run), { legacy: "reject" })
    return handler.fetch(arrival.request, { parsedBody: arrival.parsedBody })
  }

  const answer = async (request: Request, socket: Socket, exchange: Exchange): Promise<Response> => {
    const body = request.method === "POST" ? parseJson(await request.text()) : Option.some(undefined)
    if (Option.isNone(body)) return refusal(400, "The request is not JSON.", undefined, PARSE_ERROR)
    exchanges.set(request, exchange)
    const arrival = { request, parsedBody: body.value, socket, exchange }
    return (await isLegacyRequest(request, body.value)) ? inSession(arrival) : withoutSession(arrival)
  }

  return (request: IncomingMessage, response: ServerResponse, exchange: Exchange): void => {
    const handler = { fetch: (asked: Request) => answer(asked, request.socket, exchange) }
    void toNodeHandler(handler, { maxRequestBodySize: MAX_REQUEST_BYTES })(
      Object.assign(request, { method: request.method ?? "GET", url: request.url ?? "/" }),
      response
    )
  }
})
