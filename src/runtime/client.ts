// One client of a rack: which phone its calls go to, its conversation with each, and its reservation.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Scope from "effect/Scope"
import { advised } from "../core/advice.ts"
import { DeviceBusy, InvalidArgument, InvalidConfiguration } from "../core/errors.ts"
import { makeConversation, makeShellConversation } from "../phone/conversation.ts"
import type { DeskService, ListedPhone } from "../phone/desk.ts"
import { isSameName } from "../store/config-file.ts"
import { SHELL_PHONE } from "../store/files.ts"
import { makeQueue } from "../store/lock.ts"
import * as Reservation from "../store/reservation.ts"
import { makeStore } from "../store/store.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import { phones as phonesTool } from "../tools/setup/phones.ts"
import { isHeldByCaller, phoneModel, phoneState } from "./phone-state.ts"
import type { Phone, Seat } from "./phone.ts"
import { nameOf, type Rack } from "./rack.ts"

const PROBES_AT_ONCE = 32
const LIST = { next_tool: "pua_phones", next_arguments: { action: "list" }, replay_action: false }

const noneFree = (states: ReadonlyArray<Omit<ListedPhone, "name">>): DeviceBusy => {
  const [first] = states
    .filter(({ reserved_until }) => reserved_until)
    .toSorted((a, b) => (a.reserved_until! < b.reserved_until! ? -1 : 1))
  const soonest =
    first && ` The first reservation to end is that of ${JSON.stringify(first.reserved_by)}, at ${first.reserved_until}.`
  return new DeviceBusy(`No phone is free: each is reserved, busy or paused.${soonest ?? ""}`, {
    reserved_by: first?.reserved_by,
    reserved_until: first?.reserved_until,
    recovery: { retry_after_seconds: 10, next_step: "Wait, and reserve again.", replay_action: false }
  })
}

/** The phone that `name` means, among those that are offered. */
const offeredAs = Effect.fnUntraced(function* (rack: Rack, name: string) {
  const all = yield* rack.phones
  const exact = all.find((phone) => nameOf(phone, all) === name)
  const alike = all.filter((phone) => isSameName(nameOf(phone, all), name))
  const found = exact ?? (alike.length === 1 ? alike[0] : undefined)
  if (found !== undefined) return found
  const names = all.map((phone) => nameOf(phone, all)).join(", ")
  return yield* new InvalidArgument(`There is no phone called ${JSON.stringify(name)} here. The phones are: ${names}.`, {
    argument_path: "arguments.name"
  })
})

export const makeClient = (rack: Rack, atShell: boolean): Effect.Effect<IPhoneService, InvalidConfiguration> =>
  Effect.gen(function* () {
    const seats = new Map<Phone, Seat>()
    /** Keeps a call from overtaking the reservation that was asked for before it. */
    const inOrder = makeQueue()
    /** The phone that it reserved. It stays chosen when the reservation lapses, since no call may stray to another phone. */
    let reserved: Phone | undefined
    /** Open while this process vouches for the reservation. */
    let vouching: { readonly phone: Phone; readonly scope: Scope.CloseableScope } | undefined

    const seatAt = (phone: Phone): Seat => {
      const seat = seats.get(phone) ?? phone.seatFor(Effect.runSync(atShell ? makeShellConversation : makeConversation), desk)
      return (seats.set(phone, seat), seat)
    }
    const current = (): Seat => seatAt(reserved ?? rack.home)
    const root = makeStore(rack.home.settings.root)
    const choose = (phone: Phone | undefined) => {
      const device = phone?.settings.device
      const noted = atShell && rack.isOpen ? root.set(SHELL_PHONE, device === undefined ? undefined : { device }) : Effect.void
      return Effect.map(noted, () => void (reserved = phone))
    }
    const leave = Effect.suspend(() => {
      const scope = vouching?.scope
      vouching = undefined
      return scope === undefined ? Effect.void : Scope.close(scope, Exit.void)
    })
    const letGo = (phone: Phone) => {
      const seat = seatAt(phone)
      return atShell ? Effect.provide(Effect.flatMap(seat.conversation.id, Reservation.release), phone.services) : leave
    }

    const take = Effect.fnUntraced(function* (phone: Phone) {
      const seat = seatAt(phone)
      const [id, before] = [yield* seat.conversation.id, reserved]
      const scope = atShell || vouching?.phone === phone ? undefined : yield* Scope.fork(rack.scope, ExecutionStrategy.sequential)
      const alive = scope === undefined ? Effect.void : Scope.extend(Reservation.stayAlive(id), scope)
      const reservation = yield* Effect.onError(seat.provide(Effect.zipRight(alive, Reservation.reserve(id))), () =>
        scope === undefined ? Effect.void : Scope.close(scope, Exit.void)
      )
      if (before !== undefined && before !== phone) yield* letGo(before)
      if (scope !== undefined) vouching = { phone, scope }
      return yield* Effect.as(choose(phone), reservation)
    }, Effect.uninterruptible)

    const stateOf = (phone: Phone) =>
      Effect.orElseSucceed(seatAt(phone).provide(phoneState), () => ({ state: "offline" }) as const)

    /** A phone that does not answer comes last, since `pua_ready` may yet start it. */
    const takeAny = Effect.gen(function* () {
      const all = yield* rack.phones
      const states: Array<Omit<ListedPhone, "name">> = []
      const tryTaking = (phone: Phone) => Effect.catchTag(take(phone), "DeviceBusy", () => Effect.succeed(undefined))
      const offline: Array<Phone> = []
      for (const phone of new Set([...(reserved === undefined ? [] : [reserved]), ...all])) {
        const found = yield* stateOf(phone)
        const isOwn = phone === reserved && (yield* seatAt(phone).provide(isHeldByCaller))
        const taken = isOwn || found.state === "free" ? yield* tryTaking(phone) : undefined
        if (taken !== undefined) return taken
        if (found.state === "offline") offline.push(phone)
        states.push(found.state === "free" ? yield* stateOf(phone) : found)
      }
      // While another phone works, waiting for that one gets further.
      for (const phone of offline.length === states.length ? offline : []) {
        const taken = yield* tryTaking(phone)
        if (taken !== undefined) return taken
      }
      return yield* noneFree(states)
    })

    const chosen = Effect.map(rack.phones, (all) => {
      const phone = reserved ?? rack.home
      return all.includes(phone) || phone === reserved ? nameOf(phone, all) : undefined
    })

    const desk: DeskService = {
      chosen,
      list: Effect.flatMap(rack.phones, (all) =>
        Effect.forEach(
          all,
          (phone) =>
            Effect.zipWith(stateOf(phone), Effect.provide(phoneModel, phone.services), (state, model) => ({
              name: nameOf(phone, all),
              ...state,
              model
            })),
          { concurrency: PROBES_AT_ONCE }
        )
      ),
      reserve: Effect.fnUntraced(function* (name) {
        const reservation = yield* name === undefined ? takeAny : Effect.flatMap(offeredAs(rack, name), take)
        return { phone: (yield* chosen) ?? "", reserved_until: Reservation.untilOf(reservation) }
      }),
      release: Effect.gen(function* () {
        const [phone, name] = [reserved ?? rack.home, yield* chosen]
        const had = reserved !== undefined || (yield* Effect.orElseSucceed(seatAt(phone).provide(isHeldByCaller), () => false))
        if (had) yield* Effect.zipRight(letGo(phone), choose(undefined))
        // A command that names the phone can release what an earlier one reserved.
        const noted = atShell ? yield* root.get(SHELL_PHONE) : undefined
        if (noted !== undefined && noted.device === phone.settings.device) yield* root.set(SHELL_PHONE, undefined)
        return had ? name : undefined
      })
    }

    /** Refuses at once, so that nobody queues behind the holder's calls only to be turned away. */
    const admit = Effect.fnUntraced(function* (despiteReservation: boolean) {
      const seat = current()
      if (despiteReservation) return seat
      if (reserved === undefined && rack.needsChoice) {
        const recovery = { next_step: "List the phones, and reserve the one that the task is for.", ...LIST }
        return yield* new InvalidConfiguration("There are several phones here, and none was chosen.", { recovery })
      }
      const own = yield* seat.provide(
        Effect.tap(
          Effect.flatMap(seat.conversation.id, Reservation.requireNotReserved),
          (held) => held && Reservation.renew(held)
        )
      )
      // A client that was idle for too long has its phone back, if nobody has taken it.
      if (own === undefined && reserved !== undefined && !atShell) yield* take(reserved)
      return seat
    })

    const noted = atShell && rack.isOpen ? yield* root.get(SHELL_PHONE) : undefined
    if (noted !== undefined) reserved = yield* rack.get(noted.device)

    return {
      get config() {
        return current().config
      },
      provide: (effect) => Effect.suspend(() => current().provide(effect)),
      run: (plan, options) =>
        plan.tool === phonesTool.name
          ? inOrder(Effect.suspend(() => current().run(plan, options)))
          : Effect.flatMap(Effect.mapError(inOrder(admit(plan.despiteReservation ?? false)), advised), (seat) =>
              seat.run(plan, options)
            ),
      newConversation: Effect.orDie(Effect.suspend(() => makeClient(rack, false))),
      leave: inOrder(leave)
    }
  })
