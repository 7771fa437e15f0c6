// A host's side of tool calls. Each conversation has a local line to each phone that it uses.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import * as Schedule from "effect/Schedule"
import { beginCall, Call, CallerName, OnProgress, RequestedAt } from "../../core/call.ts"
import { FleetUnreachable } from "../../core/errors.ts"
import { logged, loggedOr } from "../../core/log.ts"
import { Conversation } from "../../phone/conversation.ts"
import { Desk, type ListedPhone } from "../../phone/desk.ts"
import { type Line, lineTo, type Reply } from "../../runtime/line.ts"
import type { Standing } from "../../store/files.ts"
import { currentReservation } from "../../store/reservation.ts"
import type { Store } from "../../store/store.ts"
import type { IPhoneService } from "../../tools/iphone.ts"
import { writeInDoubt } from "../../wda/journal.ts"
import { mapPaths, withCopies } from "../copies.ts"
import type { Host, HostedPhone } from "../host.ts"
import { fetchParcels } from "../parcels.ts"
import { hostSubject, type Inquiry } from "../roll.ts"
import { joinTalk } from "../wire/asking.ts"
import { Broker } from "../wire/broker.ts"
import { type Asking, reading, Ticket } from "../wire/talk.ts"
import { type Order, Progressed, Replied, WhichCall } from "./protocol.ts"
import { failedReply } from "./send.ts"

/** One conversation at one phone. */
interface Visit {
  readonly phone: IPhoneService
  readonly line: Line
  readonly holder: string | undefined
  /** A call keeps its turn until its reply has arrived or has been taken back. */
  readonly turn: Effect.Semaphore
  /** It has yet to be told where its caller stands, as after a restart of this host. */
  isNew: boolean
  calls: number
  usedAt: number
}

const MAX_VISITS = 5000

/** Commands at a shell never say that they have finished. Their caller remembers what has to outlast this. */
const IDLE_MILLIS = 3_600_000

const standingNow = Effect.gen(function* () {
  const conversation = yield* Conversation
  const unheard = yield* Effect.tap(conversation.setUnheard(undefined), conversation.setUnheard)
  const doubt = unheard ?? (yield* Effect.provideServiceEffect(writeInDoubt, Call, beginCall("", 0, yield* conversation.id)))
  return { known: yield* conversation.knownWrites, doubt } satisfies Standing
})

/** Makes the conversation here know no more than its caller has heard. */
const adopt = Effect.fnUntraced(function* ({ known, doubt }: Standing) {
  const conversation = yield* Conversation
  yield* conversation.show(undefined)
  if (known !== undefined) yield* conversation.knowWrites(known)
  if (doubt !== undefined) yield* conversation.setUnheard(doubt)
})

const deliver = Effect.fnUntraced(function* ({ ask }: Asking, reply: Reply, stateDir: string, standing?: Standing) {
  const { result, error, ok, wrote, picture, exports } = reply
  const [path, mimeType] = [picture?.path, picture?.mimeType]
  const packed = yield* withCopies({ result, error, path }, stateDir)
  yield* ask(Replied, { reply: packed, ok, wrote, picture: path, mimeType, exports, standing })
})

const isHeld = Effect.flatMap(Conversation.id, (own) => Effect.map(currentReservation, (held) => held?.conversation === own))

const holds = ({ phone }: Visit): Effect.Effect<boolean> => Effect.orElseSucceed(phone.provide(isHeld), () => false)

/** Brings the conversation here into line with its caller, before a call that uses the phone. */
const resume = Effect.fnUntraced(function* (visit: Visit, { reserved }: Order, standing: Standing) {
  const { isNew, holder, phone } = visit
  if (isNew || standing.missed) yield* adopt(standing)
  visit.isNew = false
  // As at this computer's own shell, each command starts with no outline.
  if (holder === undefined) yield* Conversation.show(undefined)
  if (!reserved || (yield* isHeld)) return
  // A shell's reservation is taken again only if this host's restart ended it. If another has the phone, the call is refused.
  const isStillWanted = holder !== undefined || (isNew && process.uptime() < phone.config.reservationSeconds)
  yield* isStillWanted ? Desk.reserve(undefined) : Desk.release
})

const callOn = Effect.fnUntraced(function* (visit: Visit, order: Order, asking: Asking) {
  const { phone, line } = visit
  const { tool, standing, waitedMillis } = order
  const requestedAt = (yield* Clock.currentTimeMillis) - waitedMillis
  const copies = order.parcels.length === 0 ? undefined : yield* fetchParcels(asking, order.parcels)
  const input = copies === undefined ? order.input : mapPaths(order.input, (path) => copies.get(path) ?? path)
  if (standing !== undefined) yield* logged("resume a conversation")(phone.provide(resume(visit, order, standing)))
  // A caller that never hears of a new reservation would never end it.
  const mayReserve = tool === "pua_phones" && !(yield* holds(visit))
  const calling = line.call(tool, input).pipe(
    Effect.provideService(OnProgress, (message) => void Effect.runFork(asking.ask(Progressed, message))),
    Effect.provideService(RequestedAt, requestedAt)
  )
  const tell = Effect.fnUntraced(function* (reply: Reply) {
    const after = standing && (yield* loggedOr("read the journal", standing)(phone.provide(standingNow)))
    yield* deliver(asking, reply, phone.config.stateDir, after)
  })
  yield* Effect.uninterruptibleMask((restore) =>
    Effect.flatMap(restore(calling), (reply) => Effect.onError(restore(tell(reply)), () => reply.lost))
  ).pipe(Effect.onError(() => (mayReserve ? logged("release the phone")(phone.provide(Desk.release)) : Effect.void)))
})

const readTicket = reading(Ticket)
const PROBES_AT_ONCE = 32

/** Serves calls until the scope closes. It gives the way to list the phones as a conversation sees them. */
export const serveCalls = Effect.fnUntraced(function* (host: Host) {
  const broker = yield* Broker
  const visits = new Map<string, Visit>()
  const end = (key: string, { line }: Visit) => Effect.suspend(() => (visits.delete(key), line.leave))
  yield* Effect.addFinalizer(() => Effect.forEach([...visits], ([key, visit]) => end(key, visit)))
  const keyOf = (conversation: string | undefined, phone: string): string => `${conversation} ${phone}`

  const visitFor = Effect.fnUntraced(function* ({ conversation, phone: name, holder }: Order) {
    const key = keyOf(conversation, name)
    const offered = visits.has(key) ? undefined : (yield* host.phones).find((each) => each.name === name)
    const phone = offered && visits.size < MAX_VISITS ? yield* offered.newConversation : undefined
    if (phone !== undefined && !visits.has(key))
      visits.set(key, {
        phone,
        line: lineTo(phone),
        holder,
        turn: Effect.unsafeMakeSemaphore(1),
        isNew: true,
        calls: 0,
        usedAt: Date.now()
      })
    const why =
      offered === undefined ? `no longer has a phone called "${name}"` : `has ${MAX_VISITS} conversations, which is its limit`
    return visits.get(key) ?? (yield* new FleetUnreachable(`The host "${host.name}" ${why}.`))
  })
  const answer = Effect.fnUntraced(function* (asking: Asking) {
    const order = yield* asking.ask(WhichCall, null)
    const call = (visit: Visit) => {
      const calling = Effect.provideService(callOn(visit, order, asking), CallerName, order.caller)
      return Effect.acquireUseRelease(
        Effect.sync(() => visit.calls++),
        () => (order.standing === undefined ? calling : visit.turn.withPermits(1)(calling)),
        () => Effect.sync(() => Object.assign(visit, { calls: visit.calls - 1, usedAt: Date.now() }))
      )
    }
    yield* Effect.catchAll(Effect.flatMap(visitFor(order), call), (error) => deliver(asking, failedReply(error), "/"))
  })
  const run = yield* FiberSet.makeRuntime<Broker | Store>()
  yield* broker.listen(hostSubject(host.name, "call"), (message) => {
    const ticket = readTicket(message)
    if (ticket !== undefined) run(joinTalk(ticket, answer))
  })

  const isOver = ({ holder, calls, usedAt, phone }: Visit): Effect.Effect<boolean> => {
    const isIdle = Date.now() - usedAt > Math.max(IDLE_MILLIS, phone.config.reservationSeconds * 1000)
    return calls > 0 ? Effect.succeed(false) : holder === undefined ? Effect.succeed(isIdle) : broker.isGone(holder)
  }
  const endIfOver = Effect.fnUntraced(function* ([key, visit]: readonly [string, Visit]) {
    if ((yield* isOver(visit)) && visit.calls === 0) yield* end(key, visit)
  })
  const sweep = Effect.suspend(() => Effect.forEach([...visits], endIfOver, { concurrency: "unbounded" }))
  yield* Effect.forkScoped(Effect.repeat(sweep, Schedule.spaced(broker.beatMillis)))

  return ({ conversation, probe }: Inquiry): Effect.Effect<ReadonlyArray<ListedPhone>> => {
    const describe = Effect.fnUntraced(function* ({ name, newConversation }: HostedPhone) {
      const visit = visits.get(keyOf(conversation, name))
      if (!probe) return { name, state: visit !== undefined && (yield* holds(visit)) ? "yours" : "free" } satisfies ListedPhone
      const [listed] = yield* loggedOr("list a phone", [])((visit?.phone ?? (yield* newConversation)).provide(Desk.list))
      return { state: "offline", ...listed, name } satisfies ListedPhone
    })
    return Effect.flatMap(host.phones, (all) => Effect.forEach(all, describe, { concurrency: PROBES_AT_ONCE }))
  }
})
