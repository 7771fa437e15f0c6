import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { json } from "node:stream/consumers"
import { InvalidConfiguration } from "../core/errors.ts"
import { messageOf } from "../core/failure.ts"
import { randomHex } from "../core/ids.ts"
import { pageHtml } from "./html.ts"
import { sameSecret } from "./key.ts"
import type { PageTool } from "./protocol.ts"

const MAX_BODY_BYTES = 4096
const MAX_CONNECTIONS = 32
const IDLE_MILLIS = 60_000

const TOOLS: ReadonlyArray<PageTool> = ["pua_screen_frame", "pua_screen_action"]

export interface ViewerOptions<R> {
  /** 0 for any free one. */
  readonly port: number
  /** A page that loses the demo's server says that the demo is over, and not that something is wrong. */
  readonly host: "view" | "demo"
  readonly key: string
  readonly call: (tool: PageTool, input: unknown) => Effect.Effect<object, never, R>
}

type Reply = readonly [status: number, type: string, body: string]

const refusal = (status: number, why: string): Effect.Effect<Reply> => Effect.succeed([status, "text/plain", `${why}\n`])

const headersFor = (html: string): Readonly<Record<string, string>> => {
  const digest = (tag: string): string => {
    const inner = html.slice(html.indexOf(`<${tag}>`) + tag.length + 2, html.lastIndexOf(`</${tag}>`))
    return `'sha256-${createHash("sha256").update(inner).digest("base64")}'`
  }
  const sources = `script-src ${digest("script")}; style-src ${digest("style")}; connect-src 'self'; img-src data:`
  return {
    "content-security-policy": `default-src 'none'; ${sources}; frame-ancestors 'none'; base-uri 'none'; form-action 'none'`,
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff"
  }
}

/** Checks Host and Origin, since a web page on another site can reach loopback too, directly or by DNS rebinding. */
const isFromHere = ({ headers: { host, origin }, socket }: IncomingMessage): boolean =>
  [`127.0.0.1:${socket.localPort}`, `localhost:${socket.localPort}`].includes(host ?? "") &&
  (origin === undefined || origin === `http://${host}`)

/** Serves the page on loopback until the scope closes, and gives its address. */
export const serveViewer = Effect.fnUntraced(function* <R>({ port, host, key, call }: ViewerOptions<R>) {
  const html = yield* pageHtml(host, key)
  const headers = headersFor(html)
  const token = randomHex(32)
  const fork = yield* FiberSet.makeRuntime<R>()

  const answer = (request: IncomingMessage): Effect.Effect<Reply, never, R> => {
    const [path, query] = (request.url ?? "").split("?")
    if (!isFromHere(request)) return refusal(403, "The preview answers only its own page.")
    if (!sameSecret(new URLSearchParams(query).get("token") ?? "", token))
      return refusal(403, "Open the whole address that iphone-use view printed, token included.")
    if (request.method === "GET" && path === "/") return Effect.succeed([200, "text/html", html])
    const tool = TOOLS.find((name) => path === `/${name}`)
    if (request.method !== "POST" || tool === undefined) return refusal(404, "There is nothing here.")
    if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES))
      return refusal(413, `A request must state its length, which is ${MAX_BODY_BYTES} bytes at most.`)
    return Effect.matchEffect(
      Effect.tryPromise(() => json(request)),
      {
        onFailure: () => refusal(400, "The request is not JSON."),
        onSuccess: (input) => Effect.map(call(tool, input), (result): Reply => [200, "application/json", JSON.stringify(result)])
      }
    )
  }

  const respond = (request: IncomingMessage, response: ServerResponse): void => {
    // A response has no socket while an earlier one is unsent. Drop such a viewer, or frames would pile up unread.
    if (response.socket === null) return void request.socket.destroy()
    fork(
      Effect.map(answer(request), ([status, type, body]) =>
        response.writeHead(status, { ...headers, "content-type": `${type}; charset=utf-8` }).end(body)
      )
    )
  }

  const server = yield* Effect.acquireRelease(
    Effect.sync(() => Object.assign(createServer(respond), { maxConnections: MAX_CONNECTIONS, timeout: IDLE_MILLIS })),
    (open) => Effect.sync(() => open.close().closeAllConnections())
  )
  yield* Effect.tryPromise({
    try: () => once(server.listen(port, "127.0.0.1"), "listening"),
    catch: (cause) => new InvalidConfiguration(`The preview cannot listen on port ${port}: ${messageOf(cause)}`)
  })
  const address = server.address()
  return `http://127.0.0.1:${typeof address === "object" ? address?.port : port}/?token=${token}`
})
