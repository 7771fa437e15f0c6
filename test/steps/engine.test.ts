// The wait and the sequence on the test clock, with a reader that shows what the test says and no phone at all.
import { describe, expect, it } from "@effect/vitest"
import { Clock, Effect, Fiber, TestClock } from "effect"
import { beginCall, Call, Step } from "../../src/core/call.ts"
import { DeviceBusy } from "../../src/core/errors.ts"
import { Policy } from "../../src/owner/policy.ts"
import { Conversation, makeConversation } from "../../src/phone/conversation.ts"
import { ScreenReader } from "../../src/phone/read/reader.ts"
import type { Condition, Verdict } from "../../src/steps/condition.ts"
import type { Finished, Work } from "../../src/steps/plan.ts"
import { runSequence, type SequenceStep } from "../../src/steps/sequence.ts"
import { waitFor } from "../../src/steps/wait.ts"
import { scratch } from "../support/rig.ts"
import { servicesFor } from "../support/services.ts"
import { app, cell, el, navigationBar, screenOf, table } from "../support/source.ts"

/** Runs work in a call with a budget of 10 s, and gives its result and the test clock's time when it ended. */
const run = <A, E>(work: Work<A, E>, showing: (millis: number) => string = () => app()) =>
  Effect.zip(work, Clock.currentTimeMillis).pipe(
    Effect.updateService(ScreenReader, (own) => ({
      ...own,
      settled: () => Effect.map(Clock.currentTimeMillis, (now) => ({ screen: screenOf(showing(now)), settled: true }))
    })),
    Effect.provideServiceEffect(Call, beginCall("test", 10, "test")),
    Effect.provideServiceEffect(Conversation, makeConversation),
    Effect.provideService(Policy, {}),
    Effect.provide(servicesFor({ stateDir: scratch(), env: {} })),
    Effect.fork,
    Effect.tap(() => TestClock.adjust("1 minute")),
    Effect.flatMap(Fiber.join)
  )

const page = (...rows: Array<string>) => app(navigationBar("List"), table(...rows))
const selector = { label: "Milk" }
const [SHOWN, FAR, OTHER] = [page(cell(200, "Milk", "2 l")), page(cell(2000, "Milk")), page(cell(200, "Tea"))]
const UNDER_ALERT = app(table(cell(400, "Milk")), el("Alert", "Wait", [0, 300, 393, 300], el("Button", "OK", [0, 550, 393, 50])))

describe("a condition", () => {
  it.effect.each<[Condition, string, Verdict["_tag"]]>([
    [{ want: "in_tree", selector }, FAR, "Met"],
    [{ want: "in_tree", selector }, OTHER, "Absent"],
    [{ want: "in_tree", selector }, app(), "Unproven"],
    [{ want: "on_screen", selector }, SHOWN, "Met"],
    [{ want: "on_screen", selector }, FAR, "OutOfSight"],
    [{ want: "on_screen", selector }, UNDER_ALERT, "Covered"],
    [{ want: "on_screen", selector: { ...selector, index: 1 } }, page(cell(-900, "Milk"), cell(200, "Milk")), "Met"],
    [{ want: "in_reach", selector }, SHOWN, "Met"],
    [{ want: "in_reach", selector }, FAR, "OutOfSight"],
    [{ want: "in_reach", selector }, UNDER_ALERT, "Covered"],
    [{ want: "gone", selector }, OTHER, "Met"],
    [{ want: "gone", selector }, FAR, "Differs"],
    [{ want: "gone", selector }, app(), "Unproven"],
    [{ want: "value", selector, value: "2 l" }, SHOWN, "Met"],
    [{ want: "value", selector, value: "1 l" }, SHOWN, "Differs"],
    [{ want: "value", selector, value: "1 l" }, page(cell(200, "Milk"), cell(300, "Milk")), "Ambiguous"]
  ])("gets its verdict, case %#", ([condition, source, expected]) =>
    Effect.map(
      run(waitFor(condition, { seconds: 0 }), () => source),
      ([{ verdict }]) => expect(verdict._tag).toBe(expected)
    )
  )
})

describe("the wait", () => {
  const seen: Condition = { want: "on_screen", selector }

  it.effect("ends at the first look that finds the condition met", () =>
    Effect.gen(function* () {
      const ended = yield* run(waitFor(seen, { seconds: 5 }), (now) => (now < 900 ? OTHER : SHOWN))
      expect(ended).toMatchObject([{ verdict: { _tag: "Met" }, polls: 5, outOfTime: false }, 1000])
    })
  )

  it.effect.each<[seconds: number, pastBudget: boolean, outOfTime: boolean, endsAt: number]>([
    [1.1, false, false, 1100],
    [20, false, true, 8000],
    [20, true, false, 20_000]
  ])("of %j ends with its patience or the call's budget", ([seconds, pastBudget, outOfTime, endsAt]) =>
    Effect.map(
      run(waitFor(seen, { seconds, pastBudget }), () => OTHER),
      (ended) => expect(ended).toMatchObject([{ verdict: { _tag: "Absent" }, outOfTime }, endsAt])
    )
  )

  it.effect("looks again straight after a scroll, even with no patience", () =>
    Effect.gen(function* () {
      const misses: Array<string> = []
      const waiting = waitFor(seen, { seconds: 0, scrollsTo: ({ _tag }) => Effect.sync(() => misses.push(_tag) > 0) })
      expect(yield* run(waiting, () => [OTHER, FAR, SHOWN][misses.length]!)).toMatchObject([{ verdict: { _tag: "Met" } }, 0])
      expect(misses).toEqual(["Absent", "OutOfSight"])
    })
  )

  it.effect("for a touch gives up at once on a target that has to be scrolled to", () =>
    Effect.map(
      run(waitFor({ want: "touchable", selector, seeking: {} }, { seconds: 5 }), () => FAR),
      (ended) => expect(ended).toMatchObject([{ verdict: { _tag: "OutOfSight" }, polls: 1 }, 0])
    )
  )
})

describe("a sequence", () => {
  const step = (work: Work<Finished, DeviceBusy>, targetWaitSeconds = 0): SequenceStep => ({
    plan: { tool: "pua_test", access: "reads", run: work },
    rules: { targetWaitSeconds, secret: false }
  })
  const done = Effect.succeed({ result: {} })
  const never = step(Effect.die("A step ran after the sequence had stopped."))

  it.effect("gives each step its own rules, and stops at a failure", () =>
    Effect.gen(function* () {
      const telling = Effect.map(Step, (result) => ({ result }))
      const [outcomes] = yield* run(runSequence([step(telling, 3), step(Effect.fail(new DeviceBusy("No."))), never]))
      expect(outcomes).toMatchObject([
        { _tag: "Done", finished: { result: { targetWaitSeconds: 3 } } },
        { _tag: "Failed", error: { _tag: "DeviceBusy", step_executed: false } }
      ])
    })
  )

  it.effect("stops where a step says so, and keeps its result", () =>
    Effect.gen(function* () {
      const finished: Finished = { result: { typed: 200 }, stop: { reason: "input_continues" } }
      const [outcomes] = yield* run(runSequence([step(Effect.succeed(finished)), never]))
      expect(outcomes).toEqual([{ _tag: "Stopped", stop: finished.stop, finished, sent: false }])
    })
  )

  it.effect("begins no step but the first once the budget has ended", () =>
    Effect.gen(function* () {
      const [outcomes] = yield* run(Effect.delay(runSequence([step(done), never]), "9 seconds"))
      expect(outcomes).toMatchObject([{ _tag: "Done" }, { _tag: "Stopped", stop: { reason: "time_budget" } }])
    })
  )
})
