// One client of a rack: its conversation with each phone, and which of them its calls go to.
import * as Effect from "effect/Effect"
import { advised } from "../core/advice.ts"
import { InvalidConfiguration } from "../core/errors.ts"
import { Conversation, makeConversation, makeShellConversation } from "../phone/conversation.ts"
import type { DeskService } from "../phone/desk.ts"
import { CHOOSE_A_PHONE } from "../store/config-file.ts"
import { makeQueue } from "../store/lock.ts"
import { renew, requireNotReserved } from "../store/reservation.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import { phones } from "../tools/setup/phones.ts"
import { choiceInMemory, choiceOnDisk } from "./choice.ts"
import { makeDesk } from "./desk.ts"
import type { Phone, Seat } from "./phone.ts"
import type { Rack } from "./rack.ts"

const ownReservation = Effect.tap(Effect.flatMap(Conversation.id, requireNotReserved), (own) => own && renew(own))

export const noneChosen = (): InvalidConfiguration =>
  new InvalidConfiguration("There are several phones here, and none was chosen.", { recovery: CHOOSE_A_PHONE })

export const makeClient = (rack: Rack, atShell: boolean): Effect.Effect<IPhoneService, InvalidConfiguration> =>
  Effect.gen(function* () {
    const seats = new Map<Phone, Seat>()
    const seatAt = (phone: Phone): Seat => {
      const seat = seats.get(phone) ?? phone.seatFor(Effect.runSync(atShell ? makeShellConversation : makeConversation), desk)
      seats.set(phone, seat)
      return seat
    }
    const choice = atShell ? yield* choiceOnDisk(rack, seatAt) : choiceInMemory(rack, seatAt)
    const desk: DeskService = makeDesk(rack, choice)
    const current = (): Seat => seatAt(choice.phone() ?? rack.home)
    /** Keeps a call from overtaking the reservation that was asked for before it. */
    const inOrder = makeQueue()

    /** Refuses at once, so that nobody queues behind the holder's calls only to be turned away. */
    const admit = Effect.fnUntraced(function* (despiteReservation: boolean) {
      if (choice.phone() === undefined && rack.needsChoice) return yield* noneChosen()
      const seat = current()
      if (!despiteReservation && (yield* seat.provide(ownReservation)) === undefined) yield* choice.retake
      return seat
    })

    return {
      get config() {
        return current().config
      },
      provide: (effect) => Effect.suspend(() => current().provide(effect)),
      run: (plan, options) =>
        plan.tool === phones.name
          ? inOrder(Effect.suspend(() => current().run(plan, options)))
          : inOrder(admit(plan.despiteReservation ?? false)).pipe(
              Effect.mapError(advised),
              Effect.flatMap((seat) => seat.run(plan, options))
            ),
      newConversation: Effect.orDie(Effect.suspend(() => makeClient(rack, false))),
      leave: inOrder(choice.leave)
    }
  })
