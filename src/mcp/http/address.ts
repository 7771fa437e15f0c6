// Where the server listens. Anywhere but on loopback, the token and the screen cross a network, so it takes TLS.
import * as Effect from "effect/Effect"
import { X509Certificate } from "node:crypto"
import * as Http from "node:http"
import * as Https from "node:https"
import { isIP } from "node:net"
import { InvalidConfiguration } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { isLoopback } from "../../core/loopback.ts"
import { isLoopbackHost } from "../../preview/origin.ts"
import { anywhere } from "../../store/disk.ts"

export interface AddressOptions {
  /** An IP address. */
  readonly listen: string
  /** The paths of a certificate and its key, as PEM. */
  readonly tlsCert: string | undefined
  readonly tlsKey: string | undefined
}

export interface Address {
  readonly server: Http.Server
  readonly isOwnHost: typeof isLoopbackHost
  readonly originAt: (port: number) => string
}

const HOST = /^[\w.:[\]-]+$/

const inUrl = (host: string): string => (isIP(host) === 6 ? `[${host}]` : host)

const certifies = (certificate: X509Certificate, host: string): boolean =>
  (isIP(host) === 0 ? certificate.checkHost(host) : certificate.checkIP(host)) !== undefined

const secured = Effect.fnUntraced(function* (listen: string, certPath: string, keyPath: string) {
  const [cert = "", key = ""] = yield* Effect.forEach([certPath, keyPath], (path) => anywhere.readBytes(path, true))
  const [server, certificate] = yield* Effect.try({
    try: () => [Https.createServer({ cert, key, handshakeTimeout: 10_000 }), new X509Certificate(cert)] as const,
    catch: (cause) =>
      new InvalidConfiguration(`--tls-cert and --tls-key must be a certificate and its key, as PEM files: ${messageOf(cause)}`)
  })
  // For a wildcard, the address that is printed has a place for the host's own name.
  const stated = `${certificate.subjectAltName ?? ""}\n${certificate.subject}`.matchAll(/(?:DNS:|IP Address:|^CN=)([^,\n]+)/gm)
  const [name] = [listen, ...Array.from(stated, ([, each = ""]) => each.replace("*", "HOST"))].filter(
    (each) => HOST.test(each) && certifies(certificate, each)
  )
  if (name === undefined)
    return yield* new InvalidConfiguration(
      `${certPath} certifies no host name or address, so no client could connect. Give it a subjectAltName.`
    )
  return {
    server,
    // A Host that the certificate is not for is not ours.
    isOwnHost: (host) => HOST.test(host) && certifies(certificate, host.replace(/:\d+$/, "").replace(/^\[|]$/g, "")),
    originAt: (port) => `https://${inUrl(name)}:${port}`
  } satisfies Address
})

export const addressFor = Effect.fnUntraced(function* ({ listen, tlsCert, tlsKey }: AddressOptions) {
  if (isIP(listen) === 0) return yield* new InvalidConfiguration("--listen takes an IP address, such as 127.0.0.1 or 0.0.0.0.")
  if (tlsCert !== undefined && tlsKey !== undefined) return (yield* secured(listen, tlsCert, tlsKey)) as Address
  if ((tlsCert ?? tlsKey) !== undefined) return yield* new InvalidConfiguration("--tls-cert and --tls-key go together.")
  if (!isLoopback(listen))
    return yield* new InvalidConfiguration(`${listen} is not loopback, so serving there needs TLS: add --tls-cert and --tls-key.`)
  return {
    server: Http.createServer(),
    isOwnHost: isLoopbackHost,
    originAt: (port) => `http://${inUrl(listen)}:${port}`
  } as Address
})
