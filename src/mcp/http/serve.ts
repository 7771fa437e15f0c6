// `iphone-use serve`: MCP at /mcp for whoever has the bearer token, and the owner's page beside it.
import * as Effect from "effect/Effect"
import type { IncomingMessage, ServerResponse } from "node:http"
import { randomHex } from "../../core/ids.ts"
import { listen } from "../../core/listen.ts"
import { sameSecret } from "../../preview/key.ts"
import { isFromHere } from "../../preview/origin.ts"
import type { Rack } from "../../runtime/rack.ts"
import { SERVED } from "../../store/files.ts"
import { makeStore, Store, update } from "../../store/store.ts"
import { addressFor, type AddressOptions } from "./address.ts"
import { beginExchange } from "./delivery.ts"
import { makeEndpoint } from "./endpoint.ts"
import { ownersPage } from "./owners-page.ts"

const PATH = "/mcp"

/** An idle connection outlasts a model's turn, since what becomes of it tells whether a reply arrived. */
const LIMITS = {
  maxConnections: 4096,
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  keepAliveTimeout: 300_000,
  connectionsCheckingInterval: 1000
}

export interface ServeOptions extends AddressOptions {
  /** The default is the port of the last run if that is free, so that clients find the server again. */
  readonly port: number | undefined
  /** Tells this choice of phones from others. Each has its own token, so that one for a test phone opens no other. */
  readonly choice: string
}

export interface Served {
  readonly url: string
  readonly token: string
  readonly tokenFile: string
  readonly ownersPage: string
}

const refuse = (response: ServerResponse, status: number, message: string, headers: object = {}): void =>
  void response
    .writeHead(status, { "content-type": "application/json", connection: "close", ...headers })
    .end(JSON.stringify({ jsonrpc: "2.0", error: { code: -32_000, message } }))

const problemWithToken = ({ headers: { authorization } }: IncomingMessage, token: string): string | undefined => {
  const given = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1]
  if (given === undefined)
    return "The request has no token. Send the header Authorization: Bearer TOKEN, with the token of iphone-use serve."
  return sameSecret(given, token) ? undefined : "The bearer token is wrong. Ask the owner for this server's."
}

/** Serves a rack's phones until the scope closes. */
export const serveOverHttp = Effect.fnUntraced(function* (rack: Rack, options: ServeOptions) {
  const { server, isOwnHost, originAt } = yield* addressFor(options)
  const { root, stateDir, virtual } = rack.home.settings
  const store = makeStore(virtual ? stateDir : root)
  const remember = (port?: number) =>
    Effect.provideService(
      update(SERVED, (all) => {
        const own = { token: randomHex(64), ...all[options.choice], ...(port !== undefined && { port }) }
        return Effect.succeed([own, { ...all, [options.choice]: own }] as const)
      }),
      Store,
      store
    )
  const { token, port: lastPort = 0 } = yield* Effect.zipRight(store.open, remember())
  const [endpoint, page] = [yield* makeEndpoint(rack), yield* ownersPage(rack)]

  Object.assign(server, LIMITS).on("request", (request, response) => {
    const exchange = beginExchange(request, response)
    if (!isFromHere(request, isOwnHost)) return refuse(response, 403, "The request's Host or Origin is not this server's.")
    const problem = problemWithToken(request, token)
    // An agent that has the wrong path must not be sent to ask for the owner's address.
    if (request.url?.split("?")[0] !== PATH)
      return problem === undefined ? refuse(response, 404, `MCP is served at ${PATH}.`) : page.respond(request, response)
    if (problem === undefined) return endpoint(request, response, exchange)
    refuse(response, 401, problem, { "www-authenticate": 'Bearer realm="iphone-use"' })
  })

  const listenOn = (port: number) => listen(server, options.listen, port, "The server")
  const port = yield* options.port === undefined ? Effect.orElse(listenOn(lastPort), () => listenOn(0)) : listenOn(options.port)
  yield* remember(port)
  const origin = originAt(port)
  return {
    url: origin + PATH,
    token,
    tokenFile: store.path(SERVED.name),
    ownersPage: `${origin}/?token=${page.token}`
  } satisfies Served
})
