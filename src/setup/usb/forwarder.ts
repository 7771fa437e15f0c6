// WebDriverAgent obeys anyone, web pages included, so the forwarder reads each request instead of piping bytes.
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Http from "node:http"
import type * as Net from "node:net"
import { connectToDevice } from "./usbmux.ts"

export interface ForwardOptions {
  readonly udid: string
  readonly localPort: number
  readonly devicePort: number
  readonly log: (line: string) => void
}

export class ForwardError extends Data.TaggedError("ForwardError")<{
  readonly reason: "port_in_use" | "cannot_listen"
  readonly message: string
}> {}

const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?$/i
const ABOUT_ONE_CONNECTION = new Set(["connection", "keep-alive", "expect", "upgrade"])

/** What marks a request as a web page's. Another name in Host is how a page gets here by DNS rebinding. */
const browserSign = ({ headersDistinct: headers }: Http.IncomingMessage): string | undefined => {
  if (headers["origin"] !== undefined) return "an Origin header"
  if (headers["sec-fetch-site"] !== undefined) return "a Sec-Fetch-Site header"
  return headers["host"]?.some((host) => !LOOPBACK_HOST.test(host)) ? "a Host that is not loopback" : undefined
}

const refuse = (response: Http.ServerResponse, sign: string): void => {
  const message = `Web pages may not reach the phone, and this request has ${sign}.`
  response.writeHead(403, { "content-type": "application/json", connection: "close" })
  response.end(JSON.stringify({ value: { error: "forbidden", message } }))
}

const passedOn = ({ rawHeaders }: Http.IncomingMessage): Array<string> =>
  rawHeaders.filter((_, index) => !ABOUT_ONE_CONNECTION.has(rawHeaders[index - (index % 2)]?.toLowerCase() ?? ""))

/** Sends the request once and streams the reply back. It fails unless the reply arrived whole. */
const relay = (phone: Net.Socket, request: Http.IncomingMessage, response: Http.ServerResponse): Effect.Effect<void, Error> =>
  Effect.async((resume) => {
    const fail = ({ message }: Error): void => resume(Effect.fail(new Error(`The connection to the phone broke (${message}).`)))
    if (phone.destroyed) return fail(new Error("closed at once"))
    const options = { createConnection: () => phone, method: request.method, path: request.url, headers: passedOn(request) }
    const onward = Http.request(options, (reply) => {
      try {
        response.writeHead(reply.statusCode ?? 0, passedOn(reply))
      } catch (error) {
        return fail(new Error(String(error)))
      }
      reply.on("error", fail).pipe(response)
      response.once("finish", () => resume(Effect.void))
    })
    request.pipe(onward.on("error", fail))
  })

const listen = (server: Http.Server, port: number): Effect.Effect<void, ForwardError> =>
  Effect.async((resume) => {
    server.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      resume(new ForwardError({ reason: code === "EADDRINUSE" ? "port_in_use" : "cannot_listen", message }))
    )
    server.listen(port, "127.0.0.1", () => resume(Effect.void))
  })

/** Returns once it listens on 127.0.0.1, and forwards to the phone until the scope closes. */
export const forward = Effect.fnUntraced(function* ({ udid, localPort, devicePort, log }: ForwardOptions) {
  const run = yield* FiberSet.makeRuntime()
  // A poll of a stopped runner would otherwise push everything else out of the log's tail.
  let lastProblem: string | undefined
  const report = (problem: string): void => {
    if (problem !== lastProblem) log(problem)
    lastProblem = problem
  }

  // As in WebDriverAgent, an idle connection stays open: closing it could race with a request.
  const server = Http.createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const sign = browserSign(request)
    if (sign !== undefined) {
      report(`Refused a request with ${sign}.`)
      return refuse(response, sign)
    }
    const { socket: caller } = request
    const callerLeft = Effect.async<void>((resume) => {
      const leave = (): void => resume(Effect.void)
      if (caller.destroyed) return leave()
      caller.once("close", leave)
      return Effect.sync(() => caller.off("close", leave))
    })
    const reset = ({ message }: Error): Effect.Effect<void> =>
      Effect.sync(() => {
        report(message)
        caller.resetAndDestroy()
      })
    connectToDevice(udid, devicePort).pipe(
      Effect.flatMap((phone) => relay(phone, request, response)),
      Effect.tap(() => (lastProblem = undefined)),
      Effect.scoped,
      Effect.catchAll(reset),
      Effect.catchAllDefect((defect) => reset(new Error(`A request could not be forwarded (${String(defect)}).`))),
      Effect.raceFirst(callerLeft),
      run
    )
  })
  // No limit on the count, or Node would drop the extra headers before they are checked. Their total size stays limited.
  server.maxHeadersCount = 0

  yield* Effect.acquireRelease(listen(server, localPort), () =>
    Effect.async<void>((resume) => server.close(() => resume(Effect.void)).closeAllConnections())
  )
})
