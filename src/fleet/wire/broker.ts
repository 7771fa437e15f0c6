// One process's connection to the broker. It reconnects for as long as it is open.
import * as Nats from "@nats-io/transport-node"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { FleetUnreachable, InvalidConfiguration } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { randomHex } from "../../core/ids.ts"
import { type Environment, tuning } from "../../core/settings.ts"
import { anywhere } from "../../store/disk.ts"
import { type Address, parseAddress, WAYS_TO_SIGN_IN } from "./address.ts"

/** The number changes with any message's form, so that releases that cannot understand each other never meet. */
export const subject = (...tokens: ReadonlyArray<string>): string => ["iphone-use", "1", ...tokens].join(".")

/**
 * `nobody` means that nothing listens there, so the request was not delivered. After `silent` it may have been. While someone
 * listens to every subject, as an operator may, there is only silence, so nothing may wait for `nobody` alone.
 */
export type NoAnswer = "nobody" | "silent"

export const peerSubject = (peer: string, key: string): string => subject("peer", peer, key)

const [PRESENCE, REFUSED] = ["presence", "Refused"]

export const headerOf = (name: string, value: string): Nats.MsgHdrs => {
  const headers = Nats.headers()
  headers.set(name, value)
  return headers
}

/** Answers as if nobody listened. */
export const refuse = (message: Nats.Msg): void => void message.respond(undefined, { headers: headerOf(REFUSED, "true") })

/** A peer is given up after this many beats without a sign of it. */
export const BEATS = 10

export interface BrokerService {
  /** Names this process to its peers. */
  readonly id: string
  readonly server: string
  readonly beatMillis: number
  readonly connection: Nats.NatsConnection
  readonly isConnected: () => boolean
  readonly request: (to: string, millis: number, data?: Nats.Payload, headers?: Nats.MsgHdrs) => Effect.Effect<Nats.Msg, NoAnswer>
  readonly publish: (to: string, data?: string, replyTo?: string) => Effect.Effect<void>
  readonly listen: (to: string, hear: (message: Nats.Msg) => void) => Effect.Effect<void, never, Scope.Scope>
  /** Hears what is sent to a key of this process, until what it gives is called. A request to any other key gets `nobody`. */
  readonly attend: (key: string, hear: (message: Nats.Msg) => void) => () => void
  /** Whether the broker's word that nobody listens can be believed. */
  readonly isSettled: () => boolean
  /** Whether a process has left the broker, or has been silent each time that this was asked for `BEATS` beats. */
  readonly isGone: (peer: string) => Effect.Effect<boolean>
}

export class Broker extends Context.Tag("iphone-use/Broker")<Broker, BrokerService>() {}

const RECONNECT_MILLIS = 250

/** After a broker's restart its clients come back one by one, and one that is still away has not left. */
const SETTLING_MILLIS = 3000

const whyRefused = ({ server, tls }: Address, cause: unknown): InvalidConfiguration | FleetUnreachable => {
  const said = messageOf(cause)
  if (cause instanceof Nats.AuthorizationError)
    return new InvalidConfiguration(`The broker at ${server} refused the credentials, or got none. Set ${WAYS_TO_SIGN_IN}.`)
  if (said.includes("does not support 'tls'")) return new InvalidConfiguration(`The broker at ${server} does not offer TLS.`)
  if (!/certificate|doesn't exist|ssl|nkey|creds/i.test(said))
    return new FleetUnreachable(`The broker at ${server} cannot be reached: ${said}. Is nats-server running there?`)
  const remedy = `${tls === undefined ? "Write its address with tls://, and check" : "Check"} NATS_CA and the credentials' files.`
  return new InvalidConfiguration(`No trusted connection to the broker at ${server} can be made: ${said.trim()}. ${remedy}`)
}

const dial = Effect.fnUntraced(function* (address: Address, millis: number) {
  const { server, login, creds, tls } = address
  const signed = creds === undefined ? undefined : yield* anywhere.readBytes(creds, true)
  const options: Nats.NodeConnectionOptions = {
    servers: server,
    ...login,
    ...(signed && { authenticator: Nats.credsAuthenticator(signed) }),
    ...(tls && { tls }),
    // A broker can name others of its cluster, which must not be reached in the clear.
    ignoreClusterUpdates: tls === undefined,
    timeout: millis,
    pingInterval: millis / 2,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RECONNECT_MILLIS,
    reconnectJitterTLS: RECONNECT_MILLIS,
    ignoreAuthErrorAbort: true,
    noAsyncTraces: true
  }
  return yield* Effect.tryPromise({ try: () => Nats.connect(options), catch: (cause) => whyRefused(address, cause) })
})

const OPEN_TO_ALL = "lets anyone in, and so anyone could use the phones. Give it an authorization block, or verify in its tls."

/** Connects until the scope closes. */
export const connect = Effect.fnUntraced(function* (url: string, env: Environment) {
  const address = yield* parseAddress(url, env)
  const [id, { server }] = [randomHex(24), address]
  const beatMillis = (tuning(env.IPHONE_USE_FLEET_TIMEOUT_SECONDS, 1, 300, 10) * 1000) / BEATS
  const link = { isUp: true, backAt: -Infinity }
  const connection = yield* Effect.acquireRelease(
    Effect.catchTag(dial(address, beatMillis * BEATS), "StateUnavailable", ({ message }) => new InvalidConfiguration(message)),
    (open) => Effect.asVoid(Effect.promise(() => open.close()))
  )
  if (!address.isLoopback && !connection.info?.auth_required && !connection.info?.tls_verify)
    return yield* new InvalidConfiguration(`The broker at ${server} ${OPEN_TO_ALL}`)

  const changes = connection.status()[Symbol.asyncIterator]()
  const noteChange = Effect.fnUntraced(function* (change: Nats.Status) {
    if (change.type === "error") yield* Effect.logWarning(`The broker at ${server} says: ${change.error.message}`)
    if (change.type !== "disconnect" && change.type !== "reconnect") return
    Object.assign(link, { isUp: change.type === "reconnect", backAt: performance.now() })
    yield* Effect.logWarning(`The broker at ${server} ${link.isUp ? "is back" : "has gone away"}.`)
  })
  yield* Effect.promise(() => changes.next()).pipe(
    Effect.flatMap((next) => (next.done ? Effect.interrupt : noteChange(next.value))),
    Effect.forever,
    Effect.forkScoped
  )

  const isSettled = (): boolean => link.isUp && performance.now() - link.backAt > SETTLING_MILLIS
  const request: BrokerService["request"] = (to, timeout, data, headers) =>
    Effect.tryPromise(() => connection.request(to, data, { timeout, ...(headers && { headers }) })).pipe(
      Effect.catchAll(({ cause }): Effect.Effect<never, NoAnswer> => {
        if (cause instanceof Nats.TimeoutError) return Effect.fail("silent")
        if (isSettled() && cause instanceof Nats.RequestError && cause.isNoResponders()) return Effect.fail("nobody")
        return Effect.delay(Effect.fail("silent"), Math.min(timeout, RECONNECT_MILLIS))
      }),
      Effect.filterOrFail(
        (message) => !message.headers?.has(REFUSED),
        (): NoAnswer => "nobody"
      )
    )
  const listen: BrokerService["listen"] = (to, hear) =>
    Effect.asVoid(
      Effect.acquireRelease(
        Effect.sync(() =>
          connection.subscribe(to, { callback: (error, message) => (error === null ? hear(message) : undefined) })
        ),
        (subscription) => Effect.sync(() => subscription.unsubscribe())
      )
    )
  const silences = new Map<string, { readonly since: number; readonly times: number }>()
  const isGone = Effect.fnUntraced(function* (peer: string) {
    const answer = yield* Effect.merge(request(peerSubject(peer, PRESENCE), beatMillis))
    const { since, times } = silences.get(peer) ?? { since: performance.now(), times: 1 }
    const isLong = times >= BEATS && performance.now() - since >= BEATS * beatMillis
    if (answer === "silent" && link.isUp && !isLong) silences.set(peer, { since, times: times + 1 })
    else silences.delete(peer)
    return answer === "nobody" || (answer === "silent" && link.isUp && isLong)
  })
  const attending = new Map<string, (message: Nats.Msg) => void>([[PRESENCE, (message) => message.respond()]])
  const prefix = peerSubject(id, "")
  yield* listen(`${prefix}*`, (message) => (attending.get(message.subject.slice(prefix.length)) ?? refuse)(message))
  const attend: BrokerService["attend"] = (key, hear) => (attending.set(key, hear), () => void attending.delete(key))
  const broker: BrokerService = {
    id,
    server,
    beatMillis,
    connection,
    isConnected: () => link.isUp,
    request,
    listen,
    attend,
    isSettled,
    publish: (to, data, reply) => Effect.sync(() => connection.publish(to, data, reply === undefined ? {} : { reply })),
    isGone
  }
  return broker
})

/** The error for something that does not answer, unless the broker itself is what has gone. */
export const unreachable = (broker: BrokerService, message: string): FleetUnreachable =>
  new FleetUnreachable(broker.isConnected() ? message : `The broker at ${broker.server} cannot be reached.`)
