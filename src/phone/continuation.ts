import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import type { Store } from "../store/store.ts"
import { readJournal } from "../wda/journal.ts"

/** What is saved beside unfinished work, so that any process can tell whether it may go on with it. */
export const ticketFields = { token: Schema.String, expires_at: Schema.Number, writes: Schema.Number }

type Ticket = Schema.Struct.Type<typeof ticketFields>

export const issueTicket = (lifetimeMillis: number): Effect.Effect<Ticket, StateUnavailable, Store> =>
  Effect.zipWith(Clock.currentTimeMillis, readJournal, (now, { writes }) => ({
    token: randomHex(12),
    expires_at: now + lifetimeMillis,
    writes
  }))

/** A token holds until it expires, and only while nothing else has been done to the phone. */
export const honours = (ticket: Ticket, token: string): Effect.Effect<boolean, StateUnavailable, Store> =>
  Effect.gen(function* () {
    if (ticket.token !== token || ticket.expires_at <= (yield* Clock.currentTimeMillis)) return false
    return ticket.writes === (yield* readJournal).writes
  })
