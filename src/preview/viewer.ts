import * as Effect from "effect/Effect"
import { createServer } from "node:http"
import { listen } from "../core/listen.ts"
import { isFromHere } from "./origin.ts"
import { makePages, type PagesOptions } from "./pages.ts"

const LIMITS = { maxConnections: 32, timeout: 60_000 }

/** Serves one phone's page on loopback until the scope closes, and gives its address. Port 0 is any free one. */
export const serveViewer = Effect.fnUntraced(function* <R>({ port, ...options }: PagesOptions<R> & { readonly port: number }) {
  const { token, respond } = yield* makePages(options)
  const server = createServer((request, response) =>
    isFromHere(request)
      ? respond(request, response)
      : response.writeHead(403, { "content-type": "text/plain" }).end("The preview answers only its own page.\n")
  )
  return `http://127.0.0.1:${yield* listen(Object.assign(server, LIMITS), "127.0.0.1", port, "The preview")}/?token=${token}`
})
