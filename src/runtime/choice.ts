// The phone that one client has chosen, and its reservation of it.
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { SHELL } from "../core/call.ts"
import type { InvalidConfiguration, StateUnavailable } from "../core/errors.ts"
import { Conversation } from "../phone/conversation.ts"
import type { ReserveError } from "../phone/desk.ts"
import { type Reservation, SHELL_PHONE } from "../store/files.ts"
import { release, reserve, stayAlive } from "../store/reservation.ts"
import { makeStore } from "../store/store.ts"
import type { Phone, Seat } from "./phone.ts"
import type { Rack } from "./rack.ts"

export interface Choice {
  /** It stays chosen when its reservation lapses, since no call may stray to another phone. */
  readonly phone: () => Phone | undefined
  /** What this client is called in a phone's reservation, if it can have one there. */
  readonly holderAt: (phone: Phone) => Effect.Effect<string | undefined>
  /** Reserves a phone, and then lets go of the one before. */
  readonly take: (phone: Phone) => Effect.Effect<Reservation, Exclude<ReserveError, { _tag: "InvalidArgument" }>>
  /** Run when a call finds that its reservation has lapsed. */
  readonly retake: Effect.Effect<unknown, Exclude<ReserveError, { _tag: "InvalidArgument" }>>
  /** Ends the reservation, and the choice with it. */
  readonly release: Effect.Effect<void, StateUnavailable>
  /** Ends the reservation alone, if it is one that ends with its holder. */
  readonly leave: Effect.Effect<void>
}

const reserveForCaller = Effect.flatMap(Conversation.id, reserve)

/** For a client that lives in this process, which vouches for it. */
export const choiceInMemory = (rack: Rack, seatAt: (phone: Phone) => Seat): Choice => {
  let [chosen, vouching]: [Phone | undefined, Scope.CloseableScope | undefined] = [undefined, undefined]
  const leave = Effect.suspend(() => {
    const scope = vouching
    vouching = undefined
    return scope === undefined ? Effect.void : Scope.close(scope, Exit.void)
  })
  const take: Choice["take"] = Effect.fnUntraced(function* (phone) {
    const { provide } = seatAt(phone)
    if (phone === chosen && vouching !== undefined) return yield* provide(reserveForCaller)
    const scope = yield* Scope.fork(rack.scope, ExecutionStrategy.sequential)
    const reserving = Effect.zipRight(Scope.extend(Effect.flatMap(Conversation.id, stayAlive), scope), reserveForCaller)
    const reservation = yield* Effect.onError(provide(reserving), () => Scope.close(scope, Exit.void))
    yield* leave
    ;[chosen, vouching] = [phone, scope]
    return reservation
  }, Effect.uninterruptible)
  return {
    phone: () => chosen,
    holderAt: (phone) =>
      phone === chosen
        ? Effect.orElseSucceed(seatAt(phone).provide(Conversation.id), () => undefined)
        : Effect.succeed(undefined),
    take,
    retake: Effect.suspend(() => (chosen === undefined ? Effect.void : take(chosen))),
    release: Effect.map(leave, () => (chosen = undefined)),
    leave
  }
}

/** For commands at a shell, which hand their choice on through a file. One that names its phone goes there instead. */
export const choiceOnDisk = (rack: Rack, seatAt: (phone: Phone) => Seat): Effect.Effect<Choice, InvalidConfiguration> =>
  Effect.gen(function* () {
    const root = makeStore(rack.home.settings.root)
    const noted = rack.isOpen ? yield* root.get(SHELL_PHONE) : undefined
    let chosen = noted && (yield* rack.get(noted.device))
    const letGo = (phone: Phone): Effect.Effect<void> => Effect.provide(release(SHELL), phone.services)
    return {
      phone: () => chosen,
      holderAt: () => Effect.succeed(SHELL),
      take: Effect.fnUntraced(function* (phone) {
        const [reservation, { device }] = [yield* seatAt(phone).provide(reserveForCaller), phone.settings]
        if (phone !== (chosen ?? rack.home)) yield* letGo(chosen ?? rack.home)
        if (rack.isOpen) yield* root.set(SHELL_PHONE, device === undefined ? undefined : { device })
        chosen = phone
        return reservation
      }, Effect.uninterruptible),
      // Nothing says that the job is still going on, and a command next week must not shut others out.
      retake: Effect.void,
      release: Effect.gen(function* () {
        const phone = chosen ?? rack.home
        yield* letGo(phone)
        if ((yield* root.get(SHELL_PHONE))?.device === phone.settings.device) yield* root.set(SHELL_PHONE, undefined)
        chosen = undefined
      }),
      leave: Effect.void
    }
  })
