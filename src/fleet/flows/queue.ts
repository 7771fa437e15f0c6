// A run's queue in JetStream. It is kept in memory, holds only tickets, and has the runner's id in its name.
import { AckPolicy, jetstream, type JetStreamManager, jetstreamManager, RetentionPolicy, StorageType } from "@nats-io/jetstream"
import { nanos } from "@nats-io/transport-node"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type FleetUnreachable, InvalidConfiguration } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { logged } from "../../core/log.ts"
import { BEATS, Broker, type BrokerService, subject, unreachable } from "../wire/broker.ts"
import { Id, reading, Ticket } from "../wire/talk.ts"

const PREFIX = "IPHONE_USE_"
const CONSUMER = "phones"

/** If the runner and every host are killed together, its tickets still go. A runner that lives puts them in again. */
const TICKET_MILLIS = 600_000

/** The shortest wait that the client allows. */
const PULL_MILLIS = 1000

const timeoutOf = ({ beatMillis }: BrokerService): number => (BEATS * beatMillis) / 2

type NoQueue = InvalidConfiguration | FleetUnreachable

const noQueue = (broker: BrokerService, cause: unknown): NoQueue =>
  /not enabled/i.test(messageOf(cause)) || (broker.isConnected() && !broker.connection.info?.jetstream)
    ? new InvalidConfiguration(`The broker at ${broker.server} has no JetStream, which flows need. Start nats-server with -js.`)
    : unreachable(broker, `The broker at ${broker.server} cannot keep a queue of flows: ${messageOf(cause)}.`)

const managing = <A>(use: (manager: JetStreamManager) => Promise<A>): Effect.Effect<A, NoQueue, Broker> =>
  Effect.flatMap(Broker, (broker) =>
    Effect.tryPromise({
      try: async () => use(await jetstreamManager(broker.connection, { checkAPI: false, timeout: timeoutOf(broker) })),
      catch: (cause) => noQueue(broker, cause)
    })
  )

export const deleteQueue = (run: string): Effect.Effect<void, never, Broker> =>
  logged("delete a run's queue")(managing(({ streams }) => streams.delete(PREFIX + run)))

/** Deletes the queues of runners that were killed. */
export const sweepQueues = Effect.gen(function* () {
  const broker = yield* Broker
  const names = yield* managing(({ streams }) => streams.names(subject("tickets", "*")).next())
  const runs = names.map((name) => name.slice(PREFIX.length)).filter(Schema.is(Id))
  yield* Effect.forEach(runs, (run) => Effect.whenEffect(deleteQueue(run), broker.isGone(run)), { concurrency: "unbounded" })
})

/**
 * Puts the tickets in this process's queue if that is empty, and makes the queue if it is missing. So a ticket that a host or
 * the broker has lost comes back, and one that is in the queue twice does no harm, since its talk is joined only once.
 */
export const stockQueue = Effect.fnUntraced(function* (tickets: () => ReadonlyArray<Ticket>) {
  const { id, publish } = yield* Broker
  const [name, to] = [PREFIX + id, subject("tickets", id)]
  const create = managing(async ({ streams, consumers }) => {
    const keeping = { retention: RetentionPolicy.Workqueue, storage: StorageType.Memory, max_age: nanos(TICKET_MILLIS) }
    await streams.add({ name, subjects: [to], ...keeping })
    return consumers.add(name, { durable_name: CONSUMER, ack_policy: AckPolicy.Explicit, max_deliver: 1, max_ack_pending: -1 })
  })
  const { num_pending } = yield* Effect.orElse(
    managing(({ consumers }) => consumers.info(name, CONSUMER)),
    () => create
  )
  if (num_pending === 0) yield* Effect.forEach(tickets(), (ticket) => publish(to, JSON.stringify(ticket)))
})

const readTicket = reading(Ticket)

/** `undefined` if the queue is empty, or gone. */
export const takeTicket = (run: string): Effect.Effect<Ticket | undefined, never, Broker> =>
  Effect.flatMap(Broker, (broker) =>
    Effect.tryPromise(async () => {
      const consumer = await jetstream(broker.connection, { timeout: timeoutOf(broker) }).consumers.get(PREFIX + run, CONSUMER)
      const message = await consumer.next({ expires: PULL_MILLIS })
      message?.ack()
      return message === null ? undefined : readTicket(message)
    }).pipe(
      Effect.timeout(PULL_MILLIS + timeoutOf(broker)),
      Effect.orElseSucceed(() => undefined)
    )
  )
