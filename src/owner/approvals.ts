import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Discretion } from "../core/call.ts"
import { ApprovalRequired, type StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { SCREEN_FILES } from "../store/artifacts.ts"
import { Store } from "../store/store.ts"
import { withLock } from "../store/lock.ts"
import { audit } from "./audit.ts"

const LOCK = ".holds.lock"
const WAITING_SECONDS = 600
export const APPROVED_SECONDS = 120
const MAX_HOLDS = 8

const Hold = Schema.Struct({
  id: Schema.String,
  app: Schema.String,
  label: Schema.String,
  /** The control's identity, as its ref has it: its page, its row, its type and its words. */
  control: Schema.String,
  approved: Schema.Boolean,
  expires_at: Schema.Number
})

/** A touch that waits for a person, or that one has approved. */
export type Hold = typeof Hold.Type

export type HeldControl = Pick<Hold, "app" | "label" | "control">

export const liveHolds: Effect.Effect<ReadonlyArray<Hold>, never, Store> = Effect.gen(function* () {
  const holds = yield* (yield* Store).read(SCREEN_FILES.holds.name, Schema.Array(Hold))
  const now = yield* Clock.currentTimeMillis
  return (holds ?? []).filter((hold) => hold.expires_at > now)
})

const store = (holds: ReadonlyArray<Hold>): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.flatMap(Store, (files) => files.write(SCREEN_FILES.holds.name, holds.slice(-MAX_HOLDS)))

/** The touches that wait for a person, oldest first. */
export const waitingHolds: Effect.Effect<ReadonlyArray<Hold>, never, Store> = Effect.map(liveHolds, (holds) =>
  holds.filter((hold) => !hold.approved)
)

/** Uses up this control's approval, or else records that it waits for one and fails. */
export const spendApproval = (wanted: HeldControl): Effect.Effect<void, ApprovalRequired | StateUnavailable, Store> =>
  withLock(LOCK)(
    Effect.gen(function* () {
      const { app, control } = wanted
      const label = (yield* Discretion).mask(wanted.label)
      const holds = yield* liveHolds
      const known = holds.find((hold) => hold.app === app && hold.label === label && hold.control === control)
      const others = holds.filter((hold) => hold !== known)
      if (known?.approved) {
        yield* store(others)
        return yield* audit({ event: "approval_used", hold: known.id, app, label })
      }
      const id = known?.id ?? randomHex(12)
      const expires_at = (yield* Clock.currentTimeMillis) + WAITING_SECONDS * 1000
      yield* store([...others, { id, app, label, control, approved: false, expires_at }])
      yield* audit({ event: "held", hold: id, app, label })
      return yield* new ApprovalRequired(
        `A touch on ${JSON.stringify(label)} may not be undone, so it waits for the owner. It was not sent.`,
        {
          hold: { id, app, label }
        }
      )
    })
  )

/**
 * Records a person's answer, and says whether the hold was still waiting. Only the places where a person answers may
 * call this: no tool argument leads here.
 */
export const answerHold = (
  id: string,
  approved: boolean,
  via: "elicitation" | "preview" | "terminal"
): Effect.Effect<boolean, StateUnavailable, Store> =>
  withLock(LOCK)(
    Effect.gen(function* () {
      const holds = yield* liveHolds
      const answered = holds.find((hold) => hold.id === id && !hold.approved)
      if (answered === undefined) return false
      const others = holds.filter((hold) => hold !== answered)
      const expires_at = (yield* Clock.currentTimeMillis) + APPROVED_SECONDS * 1000
      yield* audit({ event: approved ? "approved" : "declined", hold: id, app: answered.app, label: answered.label, via })
      yield* store(approved ? [...others, { ...answered, approved, expires_at }] : others)
      return true
    })
  )
