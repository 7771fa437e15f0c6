// Implements `Desk`. A phone's state is found without taking its lock.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { DeviceBusy, InvalidArgument } from "../core/errors.ts"
import { runningCall } from "../owner/activity.ts"
import { currentPause } from "../owner/pause.ts"

import type { DeskService, ListedPhone } from "../phone/desk.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { isSameName } from "../store/config-file.ts"
import { currentReservation, untilOf } from "../store/reservation.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import type { Choice } from "./choice.ts"
import type { Phone } from "./phone.ts"
import { nameOf, type Rack } from "./rack.ts"

type State = Omit<ListedPhone, "name"> & { readonly isOwn: boolean }

const PROBE_SECONDS = 2
const PROBES_AT_ONCE = 32

/** `own` is the caller's conversation with this phone, if it can have reserved it. */
export const phoneState = Effect.fnUntraced(function* (own: string | undefined) {
  const [held, pause] = [yield* currentReservation, yield* currentPause]
  const isOwn = held !== undefined && held.conversation === own
  const as = (state: State["state"]): State => ({
    state,
    isOwn,
    ...(held && { reserved_by: held.holder, reserved_until: untilOf(held) })
  })
  // The pause for a locked phone stops no tool, and the next call lifts it.
  if (pause !== undefined && pause.reason !== "device_locked") return as("paused")
  if (held !== undefined) return as(isOwn ? "yours" : "reserved")
  if ((yield* runningCall) !== undefined) return as("busy")
  return as((yield* Effect.isSuccess(peek(routes.status, PROBE_SECONDS))) ? "free" : "offline")
})

const phoneModel = Effect.flatMap(RunnerBackend.phoneInUse(), ({ model }) => model)

export const noneFree = (states: ReadonlyArray<Omit<ListedPhone, "name">>): DeviceBusy => {
  const reserved_until = states.flatMap((state) => state.reserved_until ?? []).toSorted()[0]
  const reserved_by = reserved_until && states.find((state) => state.reserved_until === reserved_until)?.reserved_by
  const soonest = reserved_until
    ? ` The first reservation to end is that of ${JSON.stringify(reserved_by)}, at ${reserved_until}.`
    : ""
  const recovery = { retry_after_seconds: 10, next_step: "Wait, and reserve again.", replay_action: false }
  return new DeviceBusy(`No phone is free.${soonest}`, { reserved_by, reserved_until, recovery })
}

const phoneCalled = Effect.fnUntraced(function* (name: string, all: ReadonlyArray<Phone>) {
  const alike = all.filter((phone) => isSameName(nameOf(phone, all), name))
  const found = alike.length === 1 ? alike[0] : alike.find((phone) => nameOf(phone, all) === name)
  if (found !== undefined) return found
  const names = all.map((phone) => nameOf(phone, all)).join(", ")
  return yield* new InvalidArgument(`There is no phone called ${JSON.stringify(name)} here. The phones are: ${names}.`, {
    argument_path: "arguments.name"
  })
})

export const makeDesk = (rack: Rack, choice: Choice): DeskService => {
  const stateOf = (phone: Phone): Effect.Effect<State> =>
    Effect.flatMap(choice.holderAt(phone), (own) => Effect.provide(phoneState(own), phone.services))
  const tryTaking = (phone: Phone) => Effect.catchTag(choice.take(phone), "DeviceBusy", () => Effect.succeed(undefined))

  const takeIfFree = Effect.fnUntraced(function* (phone: Phone) {
    const found = yield* stateOf(phone)
    if (!found.isOwn && found.state !== "free") return found
    return (yield* tryTaking(phone)) ?? (yield* stateOf(phone))
  })

  /** Asking twice gives the same phone. */
  const takeAny = Effect.fnUntraced(function* (all: ReadonlyArray<Phone>) {
    const [states, current] = [new Map<Phone, State>(), choice.phone()]
    const toTry = [...new Set(current === undefined ? all : [current, ...all])]
    // A crowd of clients spreads over the phones, and comes back to any that another was trying for.
    for (const [nth, phone] of toTry.entries()) {
      const found =
        phone === current || nth >= all.length
          ? Option.some(yield* phone.asking.withPermits(1)(takeIfFree(phone)))
          : yield* phone.asking.withPermitsIfAvailable(1)(takeIfFree(phone))
      if (Option.isNone(found)) toTry.push(phone)
      else if ("until" in found.value) return found.value
      else states.set(phone, found.value)
    }
    // `pua_ready` may yet start a phone that does not answer. While another one works, waiting for that gets further.
    const [first] = [...states.values()].every(({ state }) => state === "offline") ? all : []
    return (first && (yield* tryTaking(first))) ?? (yield* noneFree([...states.values()]))
  })

  const chosen = Effect.map(rack.phones, (all) => {
    const phone = choice.phone() ?? (rack.needsChoice ? undefined : all.find((each) => each === rack.home))
    return phone && nameOf(phone, all)
  })

  const listed = Effect.fnUntraced(function* (phone: Phone, all: ReadonlyArray<Phone>) {
    const { isOwn: _, ...state } = yield* stateOf(phone)
    return { name: nameOf(phone, all), ...state, model: yield* Effect.provide(phoneModel, phone.services) }
  })

  return {
    chosen,
    list: Effect.flatMap(rack.phones, (all) =>
      Effect.forEach(all, (phone) => listed(phone, all), { concurrency: PROBES_AT_ONCE })
    ),
    reserve: Effect.fnUntraced(function* (name) {
      const all = yield* rack.phones
      const reservation = yield* name === undefined ? takeAny(all) : Effect.flatMap(phoneCalled(name, all), choice.take)
      return { phone: nameOf(choice.phone() ?? rack.home, all), reserved_until: untilOf(reservation) }
    }),
    release: Effect.gen(function* () {
      const had = choice.phone() !== undefined || (yield* stateOf(rack.home)).isOwn
      return had && (yield* Effect.as(choice.release, true))
    })
  }
}
