// The conversations of the clients that come over HTTP.
import * as Effect from "effect/Effect"
import type { Socket } from "node:net"
import { makeClient } from "../../runtime/client.ts"
import { type Line, lineTo } from "../../runtime/line.ts"
import type { Rack } from "../../runtime/rack.ts"
import { phones } from "../../tools/setup/phones.ts"
import { type Guest, makeGuest } from "../guest.ts"
import { type Exchange, makeDelivery } from "./delivery.ts"
import { type Counter, NOTHING_SENT } from "./twins.ts"

export const MAX_CONVERSATIONS = 1000
const IDLE_MILLIS = 24 * 3_600_000
/** When room is short, a conversation with no phone of its own gives way after this long. */
const MAKES_ROOM_MILLIS = 10_000
const POOLED_MILLIS = 600_000

export interface Visit {
  /** A session's id, or what a client without sessions calls itself. Twins share one. */
  readonly key: string
  readonly guest: Guest
  readonly line: Line
  readonly connections: Set<Socket>
  counter: Counter
  hasReserved: boolean
  readonly hasSeveralPhones: boolean
  /** How many of its requests and streams are open, and when the last one ended. */
  open: number
  quietSince: number
  onEnd?: () => Promise<void>
}

export const quietFor = ({ open, quietSince }: Visit): number => (open > 0 ? 0 : Date.now() - quietSince)

/** The exchange that each of the SDK's requests belongs to. */
export const exchanges = new WeakMap<Request, Exchange>()

export interface Visits {
  readonly withKey: (key: string) => ReadonlyArray<Visit>
  /**
   * Gives nothing if there is no room. A client that `isResumed` began before this server knew it, and may believe that it has
   * reserved a phone, so among several it has to choose again.
   */
  readonly begin: (key: string, isResumed: boolean) => Effect.Effect<Visit | undefined>
  /** Counts a request as a conversation's, until its response has ended. */
  readonly attend: (visit: Visit, socket: Socket, exchange: Exchange) => void
  readonly end: (visit: Visit) => Effect.Effect<void>
  readonly endIdle: Effect.Effect<void>
}

export const makeVisits = (rack: Rack, fork: (work: Effect.Effect<void>) => void): Visits => {
  const all = new Set<Visit>()
  const { settings } = rack.home
  const lastUser = new WeakMap<Socket, Visit>()
  /** The addresses at which several conversations have lately used one connection. */
  const pooledUntil = new Map<string | undefined, number>()
  const end = (visit: Visit): Effect.Effect<void> =>
    Effect.suspend(() =>
      all.delete(visit)
        ? Effect.zipRight(
            visit.line.leave,
            Effect.promise(async () => visit.onEnd?.())
          )
        : Effect.void
    )

  const makeRoom = Effect.suspend(() => {
    if (all.size < MAX_CONVERSATIONS) return Effect.void
    const spare = [...all].filter(
      (visit) => quietFor(visit) > (visit.hasReserved ? settings.reservationSeconds * 1000 : MAKES_ROOM_MILLIS)
    )
    return Effect.forEach(spare.toSorted((a, b) => a.quietSince - b.quietSince).slice(0, 1), end)
  })

  const begin = Effect.fnUntraced(function* (key: string, isResumed: boolean) {
    yield* makeRoom
    const hasSeveralPhones = (yield* rack.phones).length > 1
    const needsChoice = rack.needsChoice || (isResumed && hasSeveralPhones)
    const own = lineTo(yield* Effect.orDie(makeClient({ ...rack, needsChoice }, false)))
    if (all.size >= MAX_CONVERSATIONS) return undefined
    const line: Line = {
      ...own,
      call: (name, input) =>
        Effect.tap(
          own.call(name, input),
          ({ result }) => (visit.hasReserved ||= name === phones.name && "reserved_until" in result)
        )
    }
    const deliver = makeDelivery(fork, () =>
      [...visit.connections].some(({ remoteAddress }) => (pooledUntil.get(remoteAddress) ?? 0) > Date.now())
    )
    const guest = makeGuest({
      line,
      settings,
      around: ({ context }, identity, call) => {
        const exchange = context.http?.req && exchanges.get(context.http.req)
        return exchange === undefined ? Effect.dieMessage("A call came with no exchange.") : deliver(exchange, identity, call)
      }
    })
    const visit: Visit = {
      key,
      guest,
      line,
      connections: new Set(),
      counter: NOTHING_SENT,
      hasReserved: false,
      hasSeveralPhones,
      open: 0,
      quietSince: Date.now()
    }
    all.add(visit)
    return visit
  })

  const attend: Visits["attend"] = (visit, socket, exchange) => {
    const before = lastUser.get(socket)
    if (before !== undefined && before !== visit) pooledUntil.set(socket.remoteAddress, Date.now() + POOLED_MILLIS)
    lastUser.set(socket, visit)
    for (const old of visit.connections) if (old.destroyed) visit.connections.delete(old)
    visit.connections.add(socket)
    visit.open++
    fork(Effect.map(exchange.ended, () => Object.assign(visit, { open: visit.open - 1, quietSince: Date.now() })))
  }

  return {
    withKey: (key) => [...all].filter((visit) => visit.key === key),
    begin,
    attend,
    end,
    endIdle: Effect.suspend(() =>
      Effect.forEach(
        [...all].filter((visit) => quietFor(visit) > IDLE_MILLIS),
        end,
        { discard: true }
      )
    )
  }
}
