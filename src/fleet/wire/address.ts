// What `--fleet` and the NATS variables say about a broker. No message here quotes them, since they can hold a password.
import * as Either from "effect/Either"
import { InvalidConfiguration } from "../../core/errors.ts"
import type { Environment } from "../../core/settings.ts"

export interface Address {
  /** The host and port, which are safe to print. */
  readonly server: string
  readonly isLoopback: boolean
  readonly login: { readonly user?: string; readonly pass?: string; readonly token?: string }
  /** The path of a NATS credentials file. */
  readonly creds: string | undefined
  readonly tls:
    { readonly host: string; readonly caFile?: string; readonly certFile?: string; readonly keyFile?: string } | undefined
}

const FORM = "--fleet takes a NATS server's address, such as nats://127.0.0.1:4222 or tls://broker.example.com:4222."
const IN_THE_CLEAR = "Write a broker that is not on loopback as tls://HOST:PORT, since screens and typed text pass through it."

export const WAYS_TO_SIGN_IN = "NATS_TOKEN, NATS_USER with NATS_PASSWORD, NATS_CREDS, or NATS_CERT with NATS_KEY"

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]

const refused = (problem: string): Either.Either<never, InvalidConfiguration> => Either.left(new InvalidConfiguration(problem))

/** A name with no password is a token, as in NATS's own programs. */
const loginFrom = ({ username, password }: URL, env: Environment): Address["login"] => {
  const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)]
  if (user !== "") return pass === "" ? { token: user } : { user, pass }
  if (env.NATS_USER && env.NATS_PASSWORD) return { user: env.NATS_USER, pass: env.NATS_PASSWORD }
  const token = env.NATS_TOKEN || env.NATS_USER
  return token ? { token } : {}
}

/** Refuses, before anything is connected to, a broker on the network that has no TLS or no credentials. */
export const parseAddress = (text: string, env: Environment): Either.Either<Address, InvalidConfiguration> =>
  Either.gen(function* () {
    const attempt = <A>(read: () => A) => Either.try({ try: read, catch: () => new InvalidConfiguration(FORM) })
    const url = yield* attempt(() => new URL(text))
    const { protocol, hostname, port, pathname, search, hash } = url
    if (!["nats:", "tls:"].includes(protocol) || hostname === "" || pathname.length > 1 || search + hash !== "")
      return yield* refused(FORM)
    const login = yield* attempt(() => loginFrom(url, env))
    const { NATS_CA: caFile, NATS_CERT: certFile, NATS_KEY: keyFile, NATS_CREDS: creds } = env
    const isLoopback = LOOPBACK.includes(hostname.toLowerCase())
    if (!isLoopback && protocol !== "tls:") return yield* refused(IN_THE_CLEAR)
    if (!certFile !== !keyFile) return yield* refused("NATS_CERT and NATS_KEY have to be set together.")
    if (!isLoopback && Object.keys(login).length === 0 && !creds && !certFile)
      return yield* refused(`A broker that is not on loopback needs credentials. Set ${WAYS_TO_SIGN_IN}.`)
    const files = { ...(caFile && { caFile }), ...(certFile && keyFile && { certFile, keyFile }) }
    // Without `host`, Node checks the certificate of an IP address against "localhost".
    const tls = protocol === "tls:" ? { host: hostname.replace(/[[\]]/g, ""), ...files } : undefined
    return { server: `${hostname}:${port || 4222}`, isLoopback, login, creds: creds || undefined, tls }
  })
