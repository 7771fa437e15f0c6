// What `pua_phones` says of a phone, found without taking its lock.
import * as Effect from "effect/Effect"
import { runningCall } from "../owner/activity.ts"
import { currentPause } from "../owner/pause.ts"
import { Conversation } from "../phone/conversation.ts"
import type { ListedPhone } from "../phone/desk.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { currentReservation, untilOf } from "../store/reservation.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"

const PROBE_SECONDS = 2

export const phoneState = Effect.gen(function* () {
  const own = yield* Conversation.id
  const [held, pause] = [yield* currentReservation(own), yield* currentPause]
  const reserved = held && { reserved_by: held.holder, reserved_until: untilOf(held) }
  const as = (state: ListedPhone["state"]): Omit<ListedPhone, "name"> => ({ state, ...reserved })
  // The pause for a locked phone stops no tool, and the next call lifts it.
  if (pause !== undefined && pause.reason !== "device_locked") return as("paused")
  if (held !== undefined) return as(held.conversation === own ? "yours" : "reserved")
  if ((yield* runningCall) !== undefined) return as("busy")
  return as((yield* Effect.isSuccess(peek(routes.status, PROBE_SECONDS))) ? "free" : "offline")
})

export const phoneModel = Effect.flatMap(RunnerBackend.phoneInUse(), ({ model }) => model)

export const isHeldByCaller = Effect.flatMap(Conversation.id, (own) =>
  Effect.map(currentReservation(own), (held) => held?.conversation === own)
)
