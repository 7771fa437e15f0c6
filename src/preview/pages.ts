// Answers a browser: the preview's page and its calls, and the wall of every phone. All of it needs the owner's token.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { createHash } from "node:crypto"
import type { IncomingMessage, ServerResponse } from "node:http"
import { json } from "node:stream/consumers"
import { randomHex } from "../core/ids.ts"
import { pageHtml } from "./html.ts"
import { sameSecret } from "./key.ts"
import type { PageTool } from "./protocol.ts"
import { wallHtml } from "./wall.ts"

const MAX_BODY_BYTES = 4096

const TOOLS: ReadonlyArray<PageTool> = ["pua_screen_frame", "pua_screen_action"]

export interface PagesOptions<R> {
  /** A page that loses the demo's server says that the demo is over, and not that something is wrong. */
  readonly host: "view" | "demo"
  readonly key: string
  /** `phone` is set where there is a wall. */
  readonly call: (tool: PageTool, input: unknown, phone: string | undefined) => Effect.Effect<object, never, R>
  /** The phones of the wall. Without this, the first page is the one phone's. */
  readonly wall?: Effect.Effect<ReadonlyArray<string>>
}

type Reply = readonly [status: number, type: string, body: string, policy?: string]

const refusal = (status: number, why: string): Effect.Effect<Reply> => Effect.succeed([status, "text/plain", `${why}\n`])

const NOTHING_ELSE = "default-src 'none'; base-uri 'none'; form-action 'none'"

/** Allows a page's own script or style, and no other. */
const digestOf = (html: string, tag: string): string => {
  const inner = html.slice(html.indexOf(`<${tag}>`) + tag.length + 2, html.lastIndexOf(`</${tag}>`))
  return `${tag}-src 'sha256-${createHash("sha256").update(inner).digest("base64")}'`
}

const send = (response: ServerResponse, [status, type, body, policy = "frame-ancestors 'none'"]: Reply): void =>
  void response
    .writeHead(status, {
      "content-security-policy": `${NOTHING_ELSE}; img-src data:; ${policy}`,
      "content-type": `${type}; charset=utf-8`,
      "cache-control": "no-store",
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff"
    })
    .end(body)

/** Gives the token, and what answers a request whose Host and Origin have been checked. */
export const makePages = Effect.fnUntraced(function* <R>({ host, key, call, wall }: PagesOptions<R>) {
  const [html, token, fork] = [yield* pageHtml(host, key), randomHex(32), yield* FiberSet.makeRuntime<R>()]
  const framedBy = `frame-ancestors ${wall === undefined ? "'none'" : "'self'"}`
  const page: Reply = [
    200,
    "text/html",
    html,
    `${digestOf(html, "script")}; ${digestOf(html, "style")}; connect-src 'self'; ${framedBy}`
  ]

  const wallOf = (names: ReadonlyArray<string>): Reply => {
    const body = wallHtml(names, token)
    return [200, "text/html", body, `${digestOf(body, "style")}; frame-src 'self'; frame-ancestors 'none'`]
  }

  const answer = (request: IncomingMessage): Effect.Effect<Reply, never, R> => {
    const [path, search] = (request.url ?? "").split("?")
    const query = new URLSearchParams(search)
    const phone = query.get("phone") ?? undefined
    if (!sameSecret(query.get("token") ?? "", token))
      return refusal(
        403,
        `Open the whole address that iphone-use ${wall ? "serve" : "view"} printed for the owner, token included.`
      )
    if (request.method === "GET" && path === "/")
      return wall && phone === undefined ? Effect.map(wall, wallOf) : Effect.succeed(page)
    const tool = TOOLS.find((name) => path === `/${name}`)
    if (request.method !== "POST" || tool === undefined) return refusal(404, "There is nothing here.")
    if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES))
      return refusal(413, `A request must state its length, which is ${MAX_BODY_BYTES} bytes at most.`)
    return Effect.matchEffect(
      Effect.tryPromise(() => json(request)),
      {
        onFailure: () => refusal(400, "The request is not JSON."),
        onSuccess: (input) =>
          Effect.map(call(tool, input, phone), (result): Reply => [200, "application/json", JSON.stringify(result)])
      }
    )
  }

  const respond = (request: IncomingMessage, response: ServerResponse): void => {
    // A response has no socket while an earlier one is unsent. Drop such a viewer, or frames would pile up unread.
    if (response.socket === null) return void request.socket.destroy()
    fork(Effect.map(answer(request), (reply) => send(response, reply)))
  }
  return { token, respond }
})
