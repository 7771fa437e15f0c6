import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { Redaction } from "../core/call.ts"
import * as Errors from "../core/errors.ts"
import { traced } from "../core/log.ts"
import type { RequestSample } from "../core/metrics.ts"
import { endpointOf, type Route, type RouteKind } from "./routes.ts"
import { type HttpReply, send, type TransportFault } from "./transport.ts"

export interface FailedExchange {
  readonly error: Errors.ChannelError
  /** Whether the request may have reached WebDriverAgent. */
  readonly delivered: boolean
}

export interface Message {
  readonly body?: object
  /** Keeps the body out of the debug log, whatever the route. */
  readonly unlogged?: boolean
  readonly query?: string
  readonly element?: string
  /** In place of the route's own deadline. */
  readonly seconds?: number
}

const Envelope = Schema.parseJson(
  Schema.Struct({ value: Schema.Unknown }).pipe(Schema.filter(({ value }) => value !== undefined))
)
const isErrorReply = Schema.is(Schema.Struct({ error: Schema.NonEmptyString, message: Schema.optional(Schema.Unknown) }))

const fromFault = ({ kind, message }: TransportFault, endpoint: string, url: string): Errors.ChannelError => {
  switch (kind) {
    case "timeout":
      return new Errors.PuaTimeout(`WebDriverAgent gave ${message} to ${endpoint}.`, { transport_error: "pua_timeout" })
    case "unreachable":
      return new Errors.PuaUnreachable(`The connection to WebDriverAgent at ${url} failed (${message}).`, {
        transport_error: "pua_unreachable"
      })
    case "too_large":
      return new Errors.ResponseTooLarge(`The reply to ${endpoint} is ${message}.`)
    case "other":
      return new Errors.PuaTransportError(`${endpoint} failed in transit (${message}).`, {
        transport_error: "pua_transport_error"
      })
  }
}

const fromReply = <Reply>(
  route: Route<RouteKind, Reply>,
  { status, body }: HttpReply
): Either.Either<Reply, Errors.ChannelError> => {
  const value = Option.getOrUndefined(Schema.decodeOption(Envelope)(body.toString()))?.value
  if (isErrorReply(value)) {
    const message = typeof value.message === "string" && value.message !== "" ? value.message : value.error
    return Either.left(new Errors.WdaError(value.error.slice(0, 100), message.slice(0, 1500)))
  }
  if (status >= 300)
    return Either.left(new Errors.HttpError(`${endpointOf(route)} was answered with HTTP status ${status}.`, { status }))
  return Either.fromOption(
    value === undefined ? Option.none() : route.decode(value),
    () => new Errors.InvalidResponse(`The reply to ${endpointOf(route)} is not what WebDriverAgent sends.`)
  )
}

/** Where a request goes, its call's deadline, and where its metrics are reported. */
export interface Destination {
  readonly url: string
  readonly sessionId?: string | undefined
  /** When its call must have ended, in epoch milliseconds. */
  readonly endAt?: number
  readonly onSample?: (sample: RequestSample) => void
}

/** Bodies that hold nothing from the screen or the keyboard. */
const PLAIN_BODY = /settings$|actions$|\/apps\/|\/wda\/(tap|drag|press)/

/** A text in quotes, even one that is never closed. */
const QUOTED = /(['"])(?:\\.|(?!\1)[^\\])*\1?/gs

/** Blanks quoted texts, which may have been typed, and positions, which may be a key's. Element types and bundle ids are kept. */
const withoutTexts = (said: string): string =>
  said
    .replace(QUOTED, (text) => (/^.(XCUIElementType\w+|com(\.[\w-]+){2,}).$/.test(text) ? text : "'…'"))
    .replace(/(rect\.[xy] \S+) -?[\d.]+/g, "$1 …")

/** WebDriverAgent's messages quote the screen in no one form. So only their opening words are kept, and XCTest's codes. */
const gistOf = (message: string, withOpening: boolean): string =>
  [
    ...(withOpening ? (/^[A-Za-z -]*/.exec(message) ?? []) : []),
    "…",
    ...(message.match(/Domain=[\w.-]+ Code=-?\d+|kAX\w+/g) ?? [])
  ].join(" ")

const describe = (route: Route, { body, unlogged }: Message, outcome: Either.Either<unknown, FailedExchange>): string => {
  const lookup = body !== undefined && "using" in body ? (body as { using: string; value: string }) : undefined
  const plain = body === undefined || (!unlogged && PLAIN_BODY.test(route.path))
  const shown =
    lookup?.using === "predicate string" ? withoutTexts(lookup.value) : (lookup?.using ?? (plain && JSON.stringify(body)))
  const asked = shown ? ` ${shown.slice(0, 2000)}` : ""
  if (Either.isRight(outcome)) return `ok${Array.isArray(outcome.right) ? `, ${outcome.right.length} found` : ""}${asked}`
  const { error, delivered } = outcome.left
  const why = error._tag !== "WdaError" ? error.message : gistOf(error.message, plain || lookup !== undefined)
  return `${error.code}${delivered ? "" : ", not delivered"}: ${why}${asked}`
}

/** One request and its decoded reply, within both the request's deadline and the call's. */
export const exchange = <Reply>(
  { url, sessionId = "", endAt = Infinity, onSample }: Destination,
  route: Route<RouteKind, Reply>,
  message: Message = {}
): Effect.Effect<Reply, FailedExchange> =>
  Effect.gen(function* () {
    const { body, query, element = "", seconds = route.seconds } = message
    const startedAt = yield* Clock.currentTimeMillis
    const timeoutMillis = Math.min(seconds * 1000, endAt - startedAt)
    if (timeoutMillis <= 0) {
      const error = new Errors.PuaTimeout(`The call ran out of time before ${endpointOf(route)}.`, {
        transport_error: "pua_timeout"
      })
      return yield* Effect.fail({ error, delivered: false })
    }
    const pathFor = (session: string, id: string): string =>
      (route.sessionless ? "" : `/session/${session}`) + route.path.replace(":id", id)
    const sent = yield* Effect.either(
      send({
        url: `${url}${pathFor(sessionId, element)}${query === undefined ? "" : `?${query}`}`,
        method: route.method,
        body: route.method === "POST" ? JSON.stringify(body ?? {}) : undefined,
        timeoutMillis
      })
    )
    const outcome: Either.Either<Reply, FailedExchange> = Either.match(sent, {
      onLeft: (fault) => Either.left({ error: fromFault(fault, endpointOf(route), url), delivered: fault.connected }),
      onRight: (reply) => Either.mapLeft(fromReply(route, reply), (error) => ({ error, delivered: true }))
    })
    const [millis, bytes] = [(yield* Clock.currentTimeMillis) - startedAt, Either.isRight(sent) ? sent.right.body.length : 0]
    const endpoint = `${route.method} ${pathFor(":id", ":id")}`
    onSample?.({ endpoint, seconds: millis / 1000, bytes, failed: Either.isLeft(outcome) })
    const line = Effect.map(
      Redaction,
      ({ mask }) => `${endpoint} ${millis} ms, ${bytes} bytes: ${mask(describe(route, message, outcome))}`
    )
    yield* Effect.whenLogLevel(Effect.flatMap(line, Effect.logDebug), "Debug")
    return yield* outcome
  }).pipe(traced(`request ${endpointOf(route)}`))
