import * as Data from "effect/Data"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import { type ClientRequestArgs, request as begin } from "node:http"
import { createConnection, type Socket } from "node:net"

const MAX_REPLY_BYTES = 24 * 1024 * 1024

export interface HttpRequest {
  readonly url: string
  readonly method: string
  readonly body: string | undefined
  readonly timeoutMillis: number
}

export interface HttpReply {
  readonly status: number
  readonly body: Buffer
}

export class TransportFault extends Data.TaggedError("TransportFault")<{
  readonly kind: "timeout" | "unreachable" | "too_large" | "other"
  readonly message: string
  /** False only when no connection was made, so that nothing can have reached the phone. */
  readonly connected: boolean
}> {}

const UNREACHABLE = new Set([
  "ECONNREFUSED",
  "ECONNRESET",
  "ECONNABORTED",
  "EPIPE",
  "EHOSTUNREACH",
  "ENETUNREACH",
  "EADDRNOTAVAIL"
])

const connect = ({ host, port }: ClientRequestArgs): Socket =>
  createConnection({ host: host ?? undefined, port: Number(port), noDelay: true })

/**
 * Sends one request once. It has a connection of its own, which no proxy takes and nothing reuses: a reset on a reused one
 * cannot tell a stale socket from a request that was delivered.
 */
export const send = ({ url, method, body, timeoutMillis }: HttpRequest): Effect.Effect<HttpReply, TransportFault> =>
  Effect.clockWith((clock) =>
    Effect.async<HttpReply, TransportFault>((resume) => {
      let connected = false
      const headers = body === undefined ? {} : { "content-type": "application/json", "content-length": Buffer.byteLength(body) }
      const request = begin(url, { createConnection: connect, method, headers })
      // Not `Effect.timeout`, whose race of two child fibers for each request would slow the start of every command.
      const timer = Effect.runFork(clock.sleep(Duration.millis(timeoutMillis)))
      const stop = (): void => {
        timer.unsafeInterruptAsFork(FiberId.none)
        request.destroy()
      }
      const finish = (outcome: Effect.Effect<HttpReply, TransportFault>): void => {
        resume(outcome)
        stop()
      }
      const fail = (kind: TransportFault["kind"], message: string): void =>
        finish(new TransportFault({ kind, message, connected }))
      const onError = ({ code = "", message }: NodeJS.ErrnoException): void =>
        fail(UNREACHABLE.has(code) ? "unreachable" : "other", code || message)
      const tooLarge = (): void => fail("too_large", `over ${MAX_REPLY_BYTES / 1024 / 1024} MiB`)
      request.on("socket", (socket) => socket.once("connect", () => (connected = true)))
      request.on("error", onError)
      request.on("response", (response) => {
        const chunks: Array<Buffer> = []
        let bytes = 0
        response.on("error", onError)
        if (Number(response.headers["content-length"]) > MAX_REPLY_BYTES) return tooLarge()
        response.on("data", (chunk: Buffer) => ((bytes += chunk.length) > MAX_REPLY_BYTES ? tooLarge() : chunks.push(chunk)))
        response.on("end", () => finish(Effect.succeed({ status: response.statusCode ?? 0, body: Buffer.concat(chunks) })))
      })
      request.end(body)
      timer.addObserver((exit) => {
        if (Exit.isSuccess(exit)) fail("timeout", `no answer in ${Math.round(timeoutMillis / 100) / 10} s`)
      })
      return Effect.sync(stop)
    })
  )
