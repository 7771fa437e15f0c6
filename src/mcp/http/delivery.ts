// A client whose stream breaks must send its request again, and a deliberate second tap looks just the same. What tells them
// apart is whether the first reply arrived, and only its connection can say that.
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import type { IncomingMessage, ServerResponse } from "node:http"
import type { Socket } from "node:net"
import { setImmediate } from "node:timers/promises"
import { advised } from "../../core/advice.ts"
import { ObservationRequired } from "../../core/errors.ts"
import { toWire } from "../../core/failure.ts"
import type { Reply } from "../../runtime/line.ts"

/**
 * - `heard`: the connection has carried a later request, or lasted until it was idle.
 * - `lost`: it ended before the reply was written, or was reset.
 * - `closed`: it was closed just after the reply, as a proxy does whether or not it has passed the reply on.
 * - `open`: it has been silent, which it would also be if the network had failed.
 */
type Fate = "heard" | "lost" | "closed" | "open"

/** One request and its response. */
export interface Exchange {
  /** Ends when the response has been written, or can no longer be. */
  readonly ended: Effect.Effect<void>
  readonly hasEnded: () => boolean
  readonly fate: () => Fate
  /** Closes our half of an open connection. A client that answers in kind has received all that went before. */
  readonly confirm: Effect.Effect<Fate>
}

const IDLE_MILLIS = 2000
const CONFIRM_MILLIS = 2000

/** How the latest exchange on each connection is told of what comes after it. */
const latest = new WeakMap<Socket, (event: "request" | "close" | "reset") => void>()

/** To be called for every request, whatever it is for. */
export const beginExchange = ({ socket }: IncomingMessage, response: ServerResponse): Exchange => {
  let [fate, endedAt, isConfirming]: [Fate, number | undefined, boolean] = ["open", undefined, false]
  const before = latest.get(socket)
  if (before === undefined) {
    socket.once("end", () => latest.get(socket)?.("close"))
    socket.once("error", () => latest.get(socket)?.("reset"))
    socket.once("close", () => latest.get(socket)?.("close"))
  }
  before?.("request")
  latest.set(socket, (event) => {
    if (fate !== "open" || endedAt === undefined) return
    const wasIdle = isConfirming || Date.now() - endedAt >= IDLE_MILLIS
    fate = event === "reset" ? "lost" : event === "request" || wasIdle ? "heard" : "closed"
  })
  const ended = new Promise<void>((resolve) =>
    response.once("close", () => {
      endedAt = Date.now()
      if (!response.writableFinished || socket.errored !== null) fate = "lost"
      else if (socket.destroyed) fate = "closed"
      resolve()
    })
  )
  const closed = Effect.async<void>((resume) => {
    isConfirming = true
    socket.end().once("close", () => resume(Effect.void))
  })
  return {
    ended: Effect.promise(() => ended),
    hasEnded: () => endedAt !== undefined,
    fate: () => fate,
    confirm: Effect.gen(function* () {
      // A close that is already on its way in must not be taken for an answer to ours.
      if (fate === "open") yield* Effect.promise(() => setImmediate().then(() => setImmediate()))
      if (fate === "open") yield* Effect.timeoutOption(closed, CONFIRM_MILLIS)
      return fate
    })
  }
}

type Outcome = Pick<Reply, "wrote" | "lost">

interface Sent {
  readonly identity: string
  readonly exchange: Exchange
  /** Empty if the call was interrupted, which it has noted by itself. */
  readonly outcome: Deferred.Deferred<Outcome | undefined>
}

const BROKEN = "The reply to this call was lost, and it may have taken effect. It was not sent again. Observe the screen."

/** To the model, the first request and its repeat are one call, which may have acted. */
const refusal = (): Reply => {
  const error = toWire(advised(new ObservationRequired(BROKEN, { uncertain: true, action_executed: true })))
  return { result: { error }, error, ok: false, picture: undefined, exports: [], wrote: true, lost: Effect.void }
}

export type Deliver = (exchange: Exchange, identity: string, call: Effect.Effect<Reply>) => Effect.Effect<Reply>

/**
 * Follows one conversation's replies. `fork` runs work that outlasts its request. A connection that `isPooled` is never closed to
 * confirm a reply, since another client may be sending on it, and the pool would answer for itself alone.
 */
export const makeDelivery = (fork: (work: Effect.Effect<void>) => void, isPooled: () => boolean): Deliver => {
  /** The calls that may yet be sent again. */
  const recent = new Set<Sent>()

  /** Settles an earlier call. It is `in_doubt` if it wrote, and its reply cannot be taken to have arrived. */
  const settle = Effect.fnUntraced(function* (sent: Sent, isRepeated: boolean) {
    const outcome = yield* Effect.zipRight(sent.exchange.ended, Deferred.await(sent.outcome))
    if (outcome === undefined) return "interrupted"
    const needsProof = isRepeated && outcome.wrote && !isPooled()
    const fate = needsProof ? yield* sent.exchange.confirm : sent.exchange.fate()
    const isLost = fate === "lost" || (isRepeated && fate === "closed") || (needsProof && fate === "open")
    if (isLost) yield* outcome.lost
    return isLost && outcome.wrote ? "in_doubt" : "over"
  })

  const answer = Effect.fnUntraced(function* (earlier: ReadonlyArray<Sent>, identity: string, call: Effect.Effect<Reply>) {
    const repeats = new Set<string>()
    for (const sent of earlier) {
      const verdict = yield* settle(sent, sent.identity === identity)
      if (sent.identity === identity) repeats.add(verdict)
      recent.delete(sent)
    }
    if (repeats.has("in_doubt")) return refusal()
    const reply = yield* call
    // The journal knows whether an interrupted call got as far as a write.
    return repeats.has("interrupted") && reply.error?.code === "observation_required" && !reply.wrote ? refusal() : reply
  })

  return (exchange, identity, call) =>
    Effect.uninterruptibleMask(
      Effect.fnUntraced(function* (restore) {
        // Calls that came in one batch have one reply.
        const earlier = [...recent].filter(
          (sent) => sent.exchange !== exchange && (sent.identity === identity || sent.exchange.hasEnded())
        )
        const own: Sent = { identity, exchange, outcome: yield* Deferred.make<Outcome | undefined>() }
        recent.add(own)
        const reply = yield* Effect.onError(restore(answer(earlier, identity, call)), () =>
          Deferred.succeed(own.outcome, undefined)
        )
        yield* Deferred.succeed(own.outcome, {
          wrote: reply.wrote,
          lost: yield* Effect.cached(Effect.uninterruptible(reply.lost))
        })
        fork(Effect.asVoid(settle(own, false)))
        return reply
      })
    )
}
