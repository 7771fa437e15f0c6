import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { liveHolds, waitingHolds } from "../../owner/approvals.ts"
import { LiveView } from "../../owner/live-view.ts"
import { currentPause } from "../../owner/pause.ts"
import { IPhone, type IPhoneService, type PipelineError } from "../../tools/iphone.ts"
import type { VirtualPhoneService } from "../../virtual/virtual-phone.ts"
import type { Ask } from "./job.ts"
import { print } from "../terminal.ts"
import { openViewer } from "../commands/view.ts"

const waitWhile = Effect.fnUntraced(function* <R>(condition: Effect.Effect<boolean, never, R>) {
  while (yield* condition) yield* Effect.sleep("100 millis")
})

/** At a terminal, waits with no limit. Otherwise it waits a minute at most, and only while the page is open. */
const waitForPerson = <R>(condition: Effect.Effect<boolean, never, R>): Effect.Effect<unknown, never, R | LiveView> =>
  process.stdout.isTTY
    ? waitWhile(condition)
    : Effect.timeoutOption(
        waitWhile(Effect.zipWith(condition, LiveView.isWatched, (waiting, watched) => waiting && watched)),
        "60 seconds"
      )

export const inviteViewer: Effect.Effect<void, PipelineError, IPhone | Scope.Scope> = Effect.gen(function* () {
  yield* print(`Open this address in a browser, and the demo begins:\n${yield* openViewer(0)}\n`)
  const opened = (yield* IPhone).provide(waitWhile(Effect.negate(LiveView.isWatched)))
  yield* process.stdout.isTTY ? opened : Effect.timeoutOption(opened, "3 seconds")
})

/** Leaves a viewer time to follow each call, and waits out their pause. */
export const paced =
  <E>(ask: Ask<E>, phone: IPhoneService): Ask<E | PipelineError> =>
  (tool, input) =>
    Effect.whenEffect(Effect.sleep("1200 millis"), LiveView.isWatched).pipe(
      Effect.zipRight(waitForPerson(Effect.map(currentPause, (pause) => pause !== undefined))),
      phone.provide,
      Effect.zipRight(ask(tool, input))
    )

/** The agent repeats the held touch if the viewer allows it. */
export const leavePayToViewer = Effect.fnUntraced(function* <E>(ask: Ask<E>, virtual: VirtualPhoneService) {
  const phone = yield* IPhone
  yield* print("\nPay waits for you. Allow or refuse it in the preview.")
  yield* phone.provide(waitForPerson(Effect.map(waitingHolds, (holds) => holds.length > 0)))
  const [hold] = yield* phone.provide(liveHolds)
  if (hold?.approved) yield* paced(ask, phone)("pua_tap", { selector: { label: "Pay" }, observe: "diff" })
  const answer = hold === undefined ? "Pay was not allowed" : hold.approved ? "You allowed Pay" : "Nobody answered"
  yield* print(`\n${answer}. Payments on the phone: ${virtual.state.payments}.`)
  yield* phone.provide(Effect.whenEffect(Effect.sleep("2 seconds"), LiveView.isWatched))
})
