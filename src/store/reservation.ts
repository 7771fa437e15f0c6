// A reservation keeps a phone for one conversation, against every other in any process.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { CallerName, SHELL } from "../core/call.ts"
import { DeviceBusy, type StateUnavailable } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { Settings } from "../core/settings.ts"
import { holderLock, RESERVATION, RESERVATION_LOCK, type Reservation } from "./files.ts"
import { Lock } from "./lock.ts"
import { load, save, Store, update, withLock } from "./store.ts"

/** The conversations that this process vouches for, about which it need not ask the kernel. */
const alive = new Set<string>()

/** No process lasts from one command at a shell to the next, so only time ends their reservation. */
const holderLives = ({ conversation }: Reservation): Effect.Effect<boolean, never, Store> =>
  conversation === SHELL || alive.has(conversation)
    ? Effect.succeed(true)
    : Effect.flatMap(Store, (store) => Effect.isFailure(Effect.scoped(store.tryLock(holderLock(conversation)))))

/** The reservation that is in force. */
export const currentReservation = Effect.gen(function* () {
  const stored = yield* load(RESERVATION)
  if (stored === undefined || stored.until <= (yield* Clock.currentTimeMillis)) return undefined
  return (yield* holderLives(stored)) ? stored : undefined
})

export const untilOf = ({ until }: Reservation): string => new Date(until).toISOString()

const refusalBy = (reservation: Reservation): DeviceBusy => {
  const [reserved_by, reserved_until] = [reservation.holder, untilOf(reservation)]
  const next_step = "Wait, or reserve a free phone if the task allows another. The owner can pause this one and take over."
  return new DeviceBusy(
    `This phone is reserved by ${JSON.stringify(reserved_by)} until ${reserved_until}, or longer if they go on using it. Nothing was sent.`,
    {
      reserved_by,
      reserved_until,
      recovery: { next_step, next_tool: "pua_phones", next_arguments: { action: "list" }, replay_action: false }
    }
  )
}

/** Fails if another conversation has the phone. Gives this one's own reservation, if it has one. */
export const requireNotReserved = (conversation: string): Effect.Effect<Reservation | undefined, DeviceBusy, Store> =>
  Effect.flatMap(currentReservation, (held) =>
    held === undefined || held.conversation === conversation ? Effect.succeed(held) : refusalBy(held)
  )

const nextEnd = Effect.zipWith(Clock.currentTimeMillis, Settings, (now, settings) => now + settings.reservationSeconds * 1000)

/** Calls in quick succession share one renewal, since each is a write to disk. */
const RENEWALS_IN_A_TERM = 100

export const renew = Effect.fnUntraced(function* (own: Reservation) {
  const [until, { reservationSeconds }] = [yield* nextEnd, yield* Settings]
  if (until - own.until < (reservationSeconds * 1000) / RENEWALS_IN_A_TERM) return
  yield* update(RESERVATION, (stored) =>
    Effect.succeed([undefined, stored?.conversation === own.conversation ? { ...stored, until } : stored])
  )
}, logged("renew the reservation"))

/** Runs work unless another conversation has the phone. However long it takes, it does not count as idleness. */
export const unlessReserved =
  (conversation: string) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | DeviceBusy, R | Store | Settings> =>
    Effect.flatMap(requireNotReserved(conversation), (own) => (own === undefined ? work : Effect.ensuring(work, renew(own))))

/** Shows other processes that a conversation is alive, until the scope closes. Its reservation ends with that. */
export const stayAlive = Effect.fnUntraced(function* (conversation: string) {
  const store = yield* Store
  yield* store.tryLock(holderLock(conversation))
  alive.add(conversation)
  yield* Effect.addFinalizer(() => Effect.map(release(conversation), () => alive.delete(conversation)))
})

const LONGEST_NAME = 60

const forgetHolder = (conversation: string): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.flatMap(Store, (store) => store.remove(holderLock(conversation)))

/** Reserves the phone. It takes the phone's lock to do so, so that nobody else's call is under way when it begins. */
export const reserve = Effect.fnUntraced(function* (conversation: string) {
  const [own, before] = [yield* requireNotReserved(conversation), yield* load(RESERVATION)]
  const holder =
    conversation === SHELL ? "commands at a shell" : (yield* CallerName).replace(/\p{C}/gu, " ").slice(0, LONGEST_NAME)
  const reservation: Reservation = { conversation, holder, until: yield* nextEnd }
  const saved = save(RESERVATION, reservation)
  yield* own === undefined ? (yield* Lock).locked(saved) : saved
  // A holder that was killed has left its lock file behind.
  if (before !== undefined && before.conversation !== conversation && !(yield* holderLives(before)))
    yield* forgetHolder(before.conversation)
  return reservation
}, withLock(RESERVATION_LOCK))

export const release = (conversation: string): Effect.Effect<void, never, Store> =>
  update(RESERVATION, (stored) => Effect.succeed([undefined, stored?.conversation === conversation ? undefined : stored])).pipe(
    Effect.zipRight(forgetHolder(conversation)),
    logged("release the phone")
  )
