import { expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { answerHold, spendApproval, waitingHolds } from "../../src/owner/approvals.ts"
import { resolveSettings, Settings } from "../../src/core/settings.ts"
import { makeStore, Store } from "../../src/store/store.ts"
import { scratch } from "../support/rig.ts"

const PAY = { app: "com.example.ledger", label: "Pay", control: "pay-button" }

const touch = Effect.match(spendApproval(PAY), { onFailure: ({ code }) => code, onSuccess: () => "sent" })
const hold = Effect.zipRight(
  touch,
  Effect.map(waitingHolds, ([first]) => first!.id)
)
const inScratch = <A, E>(work: Effect.Effect<A, E, Store | Settings>) =>
  Effect.flatMap(resolveSettings({ stateDir: scratch(), env: {} }), (settings) =>
    work.pipe(Effect.provideService(Store, makeStore(settings.stateDir)), Effect.provideService(Settings, settings))
  )

it.effect.each([
  { seconds: 119, outcome: "sent" },
  { seconds: 121, outcome: "approval_required" }
])("an approval that is $seconds s old gives $outcome", ({ seconds, outcome }) =>
  Effect.gen(function* () {
    yield* answerHold(yield* hold, true, "terminal")
    yield* TestClock.adjust(seconds * 1000)
    expect(yield* touch).toBe(outcome)
  }).pipe(inScratch)
)

it.effect("a hold cannot be approved after ten minutes", () =>
  Effect.gen(function* () {
    const id = yield* hold
    yield* TestClock.adjust("601 seconds")
    expect([yield* answerHold(id, true, "terminal"), yield* touch]).toEqual([false, "approval_required"])
  }).pipe(inScratch)
)
