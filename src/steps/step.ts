import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { writesSoFar } from "../core/call.ts"
import type { ObservationRequired, ReadError, StaleObservation, ToolError } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { traced } from "../core/log.ts"
import { Conversation, type Recording } from "../phone/conversation.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { type Meaning, OnMeaning } from "../phone/target/meaning.ts"
import { requireWritesAllowed } from "../wda/once.ts"
import { explain } from "./explain.ts"
import { requireUpToDate } from "./keep-up.ts"
import { listed, summaryOf } from "./listing.ts"
import type { Access, Plan, Work } from "./plan.ts"
import { record, recordCall, recordFailure } from "./recording.ts"

/** What any call that uses the phone can fail with before its tool has begun. */
export type StepError = ReadError | ObservationRequired | StaleObservation

export const admit = (access: Access): Work<void, StepError> =>
  Effect.gen(function* () {
    if (access === "none" || access === "reads") return
    yield* Effect.zipRight(requireWritesAllowed, requireUnlocked(access !== "goes_home"))
    if (access === "acts") yield* requireUpToDate
  })

const atThisMoment = (change: (recording: Recording, now: number) => Recording): Work<void> =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => Conversation.record((recording) => change(recording, now)))

/**
 * Runs one planned call while the lock is held. A call of its own, a step of a batch and a step of a flow all come through
 * here, so that they are checked, explained and recorded alike. `nested` says that more steps may follow.
 */
export const runStep = Effect.fnUntraced(function* <Result extends object, E extends ToolError>(
  plan: Plan<Result, E>,
  nested: boolean
) {
  const [earlier, before] = [yield* writesSoFar, yield* ScreenReader.last]
  if (!nested) yield* atThisMoment((recording, now) => recordCall(recording, plan.tool, now))
  const meanings: Array<Meaning> = []
  const failed = Effect.fnUntraced(function* (error: E | StepError) {
    const writes = yield* writesSoFar
    const step_executed = writes > earlier || error.uncertain
    yield* Conversation.record((recording) => recordFailure(recording, plan, step_executed))
    const howFar = {
      ...(writes > 0 && { action_executed: true, action_complete: false, verification_required: true }),
      ...(nested && { step_executed })
    }
    return yield* Effect.fail(yield* explain(withDetails(error, howFar)))
  })
  const running = Effect.zipRight(admit(plan.access), plan.run).pipe(
    Effect.provideService(OnMeaning, (meaning) => void meanings.push(meaning)),
    Effect.tap((finished) => Conversation.record((recording) => record(recording, plan, finished, { meanings, before }))),
    Effect.catchAll(failed),
    Effect.ensuring(atThisMoment((recording, idleSince) => ({ ...recording, idleSince })))
  )
  return yield* traced(`step ${plan.tool}`)(listed(running, () => summaryOf(plan, meanings), nested))
})
