// The caller's end of a talk.
import { headers, type Msg } from "@nats-io/transport-node"
import * as Cause from "effect/Cause"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberSet from "effect/FiberSet"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { randomHex } from "../../core/ids.ts"
import { BEATS, Broker } from "./broker.ts"
import { closingSubject, HEADERS, inParts, Label, MAX_MESSAGE_BYTES, type Question, talkSubject, type Ticket } from "./talk.ts"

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
export type Broken = "has gone" | "has stopped answering" | "sent something that could not be used"

interface Hearing {
  readonly serial: number
  readonly parts: Array<Uint8Array>
  bytes: number
  /** Set once the question is whole. */
  answer?: Deferred.Deferred<ReadonlyArray<Buffer>>
}

/** Answers the first host that joins, and no other. Closing the scope gives the talk up, so that the host drops its work. */
export const openTalk = Effect.fnUntraced(function* (handlers: ReadonlyArray<Handler>) {
  const broker = yield* Broker
  const ticket: Ticket = { talk: randomHex(24), beatMillis: broker.beatMillis }
  const [joined, ended] = [yield* Deferred.make<Label>(), yield* Deferred.make<void, Broken>()]
  const run = yield* FiberSet.makeRuntime()
  let [asker, quietBeats, isDone]: [string | undefined, number, boolean] = [undefined, 0, false]
  let hearing: Hearing = { serial: 0, parts: [], bytes: 0 }

  const reply = (message: Msg, header: string, value: string, data?: Buffer): void => {
    const fields = headers()
    fields.set(header, value)
    message.respond(data, { headers: fields })
  }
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
      reply(message, HEADERS.parts, `${whole.length}`, whole[part - parts + 1])
      if (handler.isLast) isDone = yield* Deferred.succeed(ended, undefined)
    },
    (answering, _, { name }) =>
      Effect.catchAllCause(answering, (cause) =>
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
    const label = Option.getOrUndefined(Schema.decodeUnknownOption(Label)(message.headers?.get(HEADERS.label)))
    if (label === undefined || (asker ??= label.asker) !== label.asker) return reply(message, HEADERS.refused, "taken")
    Deferred.unsafeDone(joined, Exit.succeed(label))
    quietBeats = 0
    if (label.serial > hearing.serial) hearing = { serial: label.serial, parts: [], bytes: 0 }
    const isWanted = label.serial === hearing.serial && label.parts > 0
    if (isWanted && hearing.answer === undefined && label.part === hearing.parts.length) {
      hearing.bytes += message.data.length
      if (hearing.bytes <= MAX_MESSAGE_BYTES) hearing.parts.push(message.data)
    }
    if (isWanted && label.part >= label.parts - 1) run(answer(message, label, hearing))
    else message.respond()
  }
  yield* Effect.addFinalizer(() => (isDone ? Effect.void : broker.publish(closingSubject(ticket))))
  yield* broker.listen(talkSubject(ticket), hear)

  // Beats are counted, and not time, so that a caller that was frozen itself does not blame its host.
  const watch = Effect.gen(function* () {
    const { peer } = yield* Deferred.await(joined)
    const check = Effect.suspend(() => (quietBeats > 0 ? broker.isGone(peer) : Effect.succeed(false)))
    while (quietBeats < BEATS) {
      if (yield* Effect.zipLeft(check, Effect.sleep(ticket.beatMillis), { concurrent: true })) return "has gone" as const
      quietBeats++
    }
    return "has stopped answering" as const
  })
  run(Effect.flatMap(watch, (why) => Deferred.fail(ended, why)))
  return { ticket, joined, ended: Deferred.await(ended) }
})
