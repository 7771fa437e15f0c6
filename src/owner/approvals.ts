import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Redaction } from "../core/call.ts"
import { ApprovalRequired, type StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { type Hold, HOLDS } from "../store/files.ts"
import { load, type Store, update } from "../store/store.ts"
import { audit } from "./audit.ts"

const WAITING_SECONDS = 600
export const APPROVED_SECONDS = 120
const MAX_HOLDS = 8

export type HeldControl = Pick<Hold, "app" | "label" | "control">

const liveAt = (now: number, holds: ReadonlyArray<Hold>): ReadonlyArray<Hold> => holds.filter((hold) => hold.expires_at > now)

export const liveHolds: Effect.Effect<ReadonlyArray<Hold>, never, Store> = Effect.zipWith(
  Clock.currentTimeMillis,
  load(HOLDS),
  liveAt
)

/** The touches that wait for a person, oldest first. */
export const waitingHolds: Effect.Effect<ReadonlyArray<Hold>, never, Store> = Effect.map(liveHolds, (holds) =>
  holds.filter((hold) => !hold.approved)
)

/** Uses up this control's approval, or else records that it waits for one and fails. */
export const spendApproval = Effect.fnUntraced(function* ({ app, control, label: given }: HeldControl) {
  const label = (yield* Redaction).mask(given)
  const now = yield* Clock.currentTimeMillis
  const { id, approved } = yield* update(HOLDS, (all) => {
    const holds = liveAt(now, all)
    const known = holds.find((hold) => hold.app === app && hold.label === label && hold.control === control)
    const others = holds.filter((hold) => hold !== known)
    const expires_at = now + WAITING_SECONDS * 1000
    const waiting = { id: known?.id ?? randomHex(12), app, label, control, approved: false, expires_at }
    return Effect.succeed(known?.approved ? [known, others] : [waiting, [...others, waiting].slice(-MAX_HOLDS)])
  })
  yield* audit({ event: approved ? "approval_used" : "held", hold: id, app, label })
  const message = `A touch on ${JSON.stringify(label)} may not be undone, so it waits for the owner. It was not sent.`
  if (!approved) return yield* new ApprovalRequired(message, { hold: { id, app, label } })
})

/**
 * Records a person's answer, and says whether the hold was still waiting. Only the places where a person answers may
 * call this: no tool argument leads here.
 */
export const answerHold = (
  id: string,
  approved: boolean,
  via: "elicitation" | "preview" | "terminal"
): Effect.Effect<boolean, StateUnavailable, Store> =>
  update(HOLDS, (all) =>
    Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      const answered = liveAt(now, all).find((hold) => hold.id === id && !hold.approved)
      if (answered === undefined) return [false, all] as const
      const others = liveAt(now, all).filter((hold) => hold !== answered)
      yield* audit({ event: approved ? "approved" : "declined", hold: id, app: answered.app, label: answered.label, via })
      return [
        true,
        approved ? [...others, { ...answered, approved, expires_at: now + APPROVED_SECONDS * 1000 }] : others
      ] as const
    })
  )
