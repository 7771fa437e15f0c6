// The caller's end of a talk.
import type { Msg } from "@nats-io/transport-node"
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import * as Runtime from "effect/Runtime"
import * as Schema from "effect/Schema"
import { randomHex } from "../../core/ids.ts"
import { BEATS, Broker, headerOf, peerSubject, refuse } from "./broker.ts"
import { afterABeat, HEADERS, inParts, Label, MAX_MESSAGE_BYTES, type Question, type Ticket } from "./talk.ts"

export interface Handler {
  readonly name: string
  readonly respond: (text: string) => Effect.Effect<string, unknown>
  /** The talk ends once this has been answered. */
  readonly isLast?: true
}

/** If `respond` fails, the host gets no answer and the talk is over. */
export const on = <Asked, Answer>(
  { name, asked, answer }: Question<Asked, Answer>,
  respond: (asked: Asked) => Effect.Effect<Answer, unknown>
): Handler => ({
  name,
  respond: (text) => Schema.decode(asked)(text).pipe(Effect.flatMap(respond), Effect.flatMap(Schema.encode(answer)))
})

/** For what a host only tells. */
export const onTold = <Asked>(told: Question<Asked, null>, hear: (asked: Asked) => Effect.Effect<unknown, unknown>): Handler =>
  on(told, (asked) => Effect.as(hear(asked), null))

export const last = (handler: Handler): Handler => ({ ...handler, isLast: true })

/** How a talk ended early, as the end of a sentence about its host. */
export type Broken =
  "is not connected" | "does not answer" | "has gone" | "has stopped answering" | "sent something that could not be used"

const NO_RESPONDERS = 503

const readLabel = Schema.decodeUnknownOption(Label)

interface Hearing {
  readonly serial: number
  readonly parts: Array<Uint8Array>
  bytes: number
  /** Set once the question is whole. */
  answer?: Deferred.Deferred<ReadonlyArray<Buffer>>
}

/**
 * Answers the first host that joins, and no other. Closing the scope gives the talk up, so that the host drops its work.
 * With `invitee`, the ticket is sent to that subject until its host joins.
 */
export const openTalk = Effect.fnUntraced(function* (handlers: ReadonlyArray<Handler>, invitee?: string) {
  const broker = yield* Broker
  const ticket: Ticket = { peer: broker.id, talk: randomHex(24), beatMillis: broker.beatMillis }
  const [joined, ended] = [yield* Deferred.make<Label>(), yield* Deferred.make<void, Broken>()]
  const [runtime, answering] = [yield* Effect.runtime(), new Set<Fiber.RuntimeFiber<unknown>>()]
  let [host, quietBeats, isDone]: [Label | undefined, number, boolean] = [undefined, 0, false]
  let hearing: Hearing = { serial: 0, parts: [], bytes: 0 }

  const answer = Effect.fnUntraced(
    function* (message: Msg, { name, part, parts }: Label, current: Hearing) {
      const handler = handlers.find((each) => each.name === name)
      if (handler === undefined || current.bytes > MAX_MESSAGE_BYTES) return yield* Effect.fail("It is unknown, or too long.")
      if (current.answer === undefined) {
        current.answer = yield* Deferred.make<ReadonlyArray<Buffer>>()
        const text = Buffer.concat(current.parts.splice(0)).toString()
        yield* Deferred.succeed(current.answer, inParts(broker, yield* handler.respond(text)))
      }
      const whole = yield* Deferred.await(current.answer)
      message.respond(whole[part - parts + 1], { headers: headerOf(HEADERS.parts, `${whole.length}`) })
      if (handler.isLast) isDone = yield* Deferred.succeed(ended, undefined)
    },
    (work, _, { name }) =>
      Effect.catchAllCause(work, (cause) =>
        Cause.isInterruptedOnly(cause)
          ? Effect.void
          : // The cause can quote the message, and so the screen.
            Effect.zipRight(
              Effect.logDebug(`Could not answer a host's ${name}`),
              Deferred.fail(ended, "sent something that could not be used")
            )
      )
  )
  const hear = (message: Msg): void => {
    if (message.headers?.code === NO_RESPONDERS && host === undefined && broker.isSettled())
      Deferred.unsafeDone(ended, Exit.fail("is not connected"))
    const label = Option.getOrUndefined(readLabel(message.headers?.get(HEADERS.label)))
    if (label === undefined || (host ??= label).asker !== label.asker) return refuse(message)
    Deferred.unsafeDone(joined, Exit.succeed(label))
    quietBeats = 0
    if (label.serial > hearing.serial) hearing = { serial: label.serial, parts: [], bytes: 0 }
    const isWanted = label.serial === hearing.serial && label.parts > 0
    if (isWanted && hearing.answer === undefined && label.part === hearing.parts.length) {
      hearing.bytes += message.data.length
      if (hearing.bytes <= MAX_MESSAGE_BYTES) hearing.parts.push(message.data)
    }
    if (!isWanted || label.part < label.parts - 1) return void message.respond()
    const fiber = Runtime.runFork(runtime)(answer(message, label, hearing))
    answering.add(fiber)
    fiber.addObserver(() => answering.delete(fiber))
  }
  // A ticket can safely be sent again, since a talk is joined only once.
  const invite =
    invitee === undefined ? Effect.void : broker.publish(invitee, JSON.stringify(ticket), peerSubject(broker.id, ticket.talk))

  // Beats are counted, and not time, so that a caller that was frozen itself does not blame its host.
  const watch = Effect.gen(function* () {
    for (let beats = 1; invitee !== undefined && !(yield* Deferred.isDone(joined)); beats++) {
      if (beats === BEATS) return "does not answer" as const
      yield* Effect.zipRight(invite, Effect.sleep(ticket.beatMillis))
    }
    const { peer } = yield* Deferred.await(joined)
    const check = Effect.suspend(() => (quietBeats > 0 ? broker.isGone(peer) : Effect.succeed(false)))
    while (quietBeats < BEATS) {
      if (yield* Effect.zipLeft(check, Effect.sleep(ticket.beatMillis), { concurrent: true })) return "has gone" as const
      quietBeats++
    }
    return "has stopped answering" as const
  })
  const watching = Effect.flatMap(watch, (why) => Deferred.fail(ended, why))
  const close = (stops: ReadonlyArray<() => void>): Effect.Effect<unknown> => {
    for (const stop of stops) stop()
    const tell = isDone || host === undefined ? Effect.void : broker.publish(peerSubject(host.peer, host.asker))
    return answering.size === 0 ? tell : Effect.zipRight(tell, Fiber.interruptAll([...answering]))
  }
  yield* Effect.acquireRelease(
    Effect.sync(() => [broker.attend(ticket.talk, hear), afterABeat(ticket, runtime, watching)]),
    close
  )
  yield* invite
  return { ticket, joined, ended: Deferred.await(ended) }
})
