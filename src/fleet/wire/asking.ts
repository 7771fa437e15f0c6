// The host's end of a talk.
import type { Msg } from "@nats-io/transport-node"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberId from "effect/FiberId"
import * as Schema from "effect/Schema"
import { randomHex } from "../../core/ids.ts"
import { WritePermit } from "../../wda/once.ts"
import { BEATS, Broker, headerOf, peerSubject } from "./broker.ts"
import { afterABeat, type Asking, HEADERS, inParts, type Label, MayWrite, type Ticket } from "./talk.ts"

/** A request is sent again after this many beats, in case the broker lost it as it restarted. */
const BEATS_TO_RESEND = 3

/** Leave to write is good for this many beats from when it was asked for. A caller waits five times as long. */
const BEATS_OF_A_PERMIT = 2

/** One clock stops while a computer sleeps and the other can be set back, so it goes by whichever has moved further. */
const stopwatch = (): (() => number) => {
  const [steady, wall] = [performance.now(), Date.now()]
  return () => Math.max(performance.now() - steady, Date.now() - wall)
}

/** Does the work that a ticket stands for, and sends no write without its caller's leave. It stops if the caller gives up. */
export const joinTalk = Effect.fnUntraced(function* <R>(ticket: Ticket, work: (asking: Asking) => Effect.Effect<void, never, R>) {
  const broker = yield* Broker
  const [asker, { beatMillis }] = [randomHex(24), ticket]
  let [serial, missedBeats, isOver] = [0, 0, false]
  const end = (): void => {
    isOver = true
    working.unsafeInterruptAsFork(FiberId.none)
  }
  const giveUp = Effect.zipRight(Effect.sync(end), Effect.interrupt)

  /** `undefined` if no answer came in time. */
  const send = (label: Omit<Label, "peer" | "asker">, beats: number, data?: Buffer): Effect.Effect<Msg | undefined> => {
    const header = headerOf(HEADERS.label, JSON.stringify({ peer: broker.id, asker, ...label }))
    return Effect.matchEffect(broker.request(peerSubject(ticket.peer, ticket.talk), beats * beatMillis, data, header), {
      onFailure: (why) => (why === "nobody" ? giveUp : Effect.succeed(undefined)),
      onSuccess: (message) => Effect.succeed(((missedBeats = 0), message))
    })
  }
  const deliver = Effect.fnUntraced(function* (label: Omit<Label, "peer" | "asker">, data?: Buffer) {
    for (;;) {
      const message = isOver ? yield* giveUp : yield* send(label, BEATS_TO_RESEND, data)
      if (message !== undefined) return message
    }
  })
  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  const unreadable = (name: string) => Effect.zipRight(Effect.logWarning(`A caller's ${name} could not be understood.`), giveUp)
  const ask: Asking["ask"] = ({ name, asked, answer }, value) =>
    Effect.gen(function* () {
      const parts = inParts(broker, yield* Schema.encode(asked)(value))
      const label = { name, serial: ++serial, parts: parts.length }
      const first = (yield* Effect.forEach(parts, (data, part) => deliver({ ...label, part }, data))).at(-1)
      const pieces = first === undefined ? [] : [first.data]
      while (pieces.length < Number(first?.headers?.get(HEADERS.parts)))
        pieces.push((yield* deliver({ ...label, part: parts.length + pieces.length - 1 })).data)
      return yield* Schema.decode(answer)(Buffer.concat(pieces).toString())
    }).pipe(
      Effect.catchAll(() => unreadable(name)),
      oneAtATime
    )

  const permit: Effect.Effect<Effect.Effect<void>> = Effect.suspend(() => {
    const age = stopwatch()
    const isGood = (): boolean => !isOver && age() < BEATS_OF_A_PERMIT * beatMillis
    const recheck = Effect.asVoid(Effect.unless(Effect.flatten(permit), isGood))
    return Effect.zipRight(ask(MayWrite, null), Effect.as(recheck, recheck))
  })
  const beat = Effect.gen(function* () {
    while (missedBeats++ < BEATS)
      yield* Effect.zip(send({ name: "", serial: 0, part: 0, parts: 0 }, 1), Effect.sleep(beatMillis), { concurrent: true })
  })
  const working: Fiber.RuntimeFiber<void> = yield* Effect.provideService(work({ ask }), WritePermit, permit).pipe(
    Effect.tapDefect((cause) => Effect.logError("Work for a fleet's caller failed.", Cause.pretty(cause))),
    Effect.fork
  )
  const stops = [broker.attend(asker, end), afterABeat(ticket, yield* Effect.runtime(), Effect.zipRight(beat, giveUp)), end]
  const finish = Effect.sync(() => stops.forEach((stop) => stop()))
  yield* Effect.ensuring(Fiber.await(working), Effect.zipRight(finish, Fiber.await(working)))
})
