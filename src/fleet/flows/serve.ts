// A host's side of runs. Each free phone takes the next ticket of any run that it may work for.
import * as Effect from "effect/Effect"
import * as FiberMap from "effect/FiberMap"
import * as Schedule from "effect/Schedule"
import { CallerName } from "../../core/call.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { install } from "../../flows/suite/worker.ts"
import { phoneState } from "../../runtime/desk.ts"
import { makeQueue } from "../../store/lock.ts"
import type { Store } from "../../store/store.ts"
import { IPhone } from "../../tools/iphone.ts"
import { phones as phonesTool } from "../../tools/setup/phones.ts"
import type { Host, HostedPhone } from "../host.ts"
import { fullName } from "../roll.ts"
import { joinTalk } from "../wire/asking.ts"
import { Broker } from "../wire/broker.ts"
import { reading } from "../wire/talk.ts"
import { type Bench, perform } from "./perform.ts"
import { Finished, mayUse, Notice, RUNS } from "./protocol.ts"
import { sweepQueues, takeTicket } from "./queue.ts"

const BEATS_BETWEEN_SWEEPS = 2

const readNotice = reading(Notice)

/** What a host keeps of a phone from chain to chain. */
interface Station {
  /** Runs take turns, a chain each. */
  readonly inTurn: ReturnType<typeof makeQueue>
  /** The run whose build it was last given. */
  installedFor?: string | undefined
}

export const serveFlows = Effect.fnUntraced(function* (host: Host) {
  const [broker, stations] = [yield* Broker, new Map<string, Station>()]

  /** Says whether the phone may go on with the run. */
  const takeOne = Effect.fnUntraced(
    function* (run: string, hosted: HostedPhone, station: Station) {
      const phone = yield* Effect.acquireRelease(hosted.newConversation, ({ leave }) => leave)
      // A phone that does not answer takes a ticket too, so that the run is told what is wrong with it.
      const { state } = yield* phone.provide(phoneState(undefined))
      const ticket = state === "free" || state === "offline" ? yield* takeTicket(run) : undefined
      if (ticket === undefined) return false
      // If another has been quicker, the runner puts the ticket in again.
      yield* phonesTool({ action: "reserve" }).pipe(
        Effect.provideService(IPhone, phone),
        Effect.provideService(CallerName, "a run of flows")
      )
      const bench: Bench = {
        phone,
        name: fullName(host.name, hosted.name),
        install: Effect.fnUntraced(function* (path) {
          if (station.installedFor === run) return
          station.installedFor = undefined
          yield* install(phone, path)
          station.installedFor = run
        })
      }
      let mayGoOn = true
      yield* joinTalk(
        ticket,
        Effect.fnUntraced(function* (asking) {
          const { moved, isLost, exposure } = yield* perform(asking, bench)
          mayGoOn = !isLost
          // The phone is free by the time that the runner exits.
          yield* Effect.zipRight(phone.leave, asking.ask(Finished, { moved, exposure }))
        })
      )
      return mayGoOn
    },
    Effect.scoped,
    loggedOr("take a flow", false)
  )

  const working = yield* FiberMap.make<string>()
  const join = Effect.fnUntraced(function* (notice: Notice) {
    for (const phone of (yield* host.phones).filter(({ name }) => mayUse(notice, fullName(host.name, name)))) {
      const station = stations.get(phone.name) ?? { inTurn: makeQueue() }
      stations.set(phone.name, station)
      const work = Effect.repeat(station.inTurn(takeOne(notice.run, phone, station)), { while: (mayGoOn) => mayGoOn })
      yield* FiberMap.run(working, `${notice.run} ${phone.name}`, work, { onlyIfMissing: true })
    }
  })
  const start = yield* FiberMap.runtime(working)<Broker | Store>()
  yield* broker.listen(RUNS, (message) => {
    const notice = readNotice(message)
    if (notice !== undefined) start(notice.run, join(notice), { onlyIfMissing: true })
  })
  yield* Effect.catchAll(sweepQueues, ({ message }) => Effect.logWarning(`${message} Tool calls work without it.`))
  yield* Effect.forkScoped(
    Effect.repeat(logged("look for old queues")(sweepQueues), Schedule.spaced(BEATS_BETWEEN_SWEEPS * broker.beatMillis))
  )
})
