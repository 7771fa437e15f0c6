import type { IncomingMessage } from "node:http"

/** Whether a Host header names this computer's loopback, at the port that the request came to. */
export const isLoopbackHost = (host: string, { socket }: IncomingMessage): boolean =>
  [socket.localAddress ?? "", "localhost"].some(
    (name) => host.toLowerCase() === `${name.includes(":") ? `[${name}]` : name}:${socket.localPort}`
  )

/** Checks Host and Origin, since a web page on another site can reach a port of ours too, directly or by DNS rebinding. */
export const isFromHere = (request: IncomingMessage, isOwnHost = isLoopbackHost): boolean => {
  const { host = "", origin } = request.headers
  const scheme = "encrypted" in request.socket ? "https" : "http"
  return isOwnHost(host, request) && (origin === undefined || origin === `${scheme}://${host}`)
}
