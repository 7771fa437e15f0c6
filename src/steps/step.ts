import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { ANSWER_ALERT, channelFault, recoveryFor } from "../core/advice.ts"
import { writesSoFar } from "../core/call.ts"
import type { ObservationRequired, ReadError, StaleObservation, ToolError } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { loggedOr, traced } from "../core/log.ts"
import { Conversation, type Recording } from "../phone/conversation.ts"
import { readAlert } from "../phone/read/alerts.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { presentPicture } from "../phone/read/observation.ts"
import { maySavePicture } from "../phone/read/picture.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { type Meaning, OnMeaning } from "../phone/target/meaning.ts"
import { hasAlert } from "../phone/target/way-on.ts"
import { requireWritesAllowed } from "../wda/once.ts"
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

const CHANNEL_FAULT = {
  category: "channel_runtime",
  recovery: { tool: "pua_ready", arguments: { screenshot: false }, replay_action: false }
} as const

/** The advice for an error's code, unless that would send the caller to coordinates under an alert. */
const usualAdvice = Effect.fnUntraced(function* (error: ToolError) {
  const advice = recoveryFor(error)
  if (advice.use !== "coordinates") return advice
  // Typing without a selector has read no screen, and an alert is a likely reason for a field to lose the focus.
  const screen = error._tag === "NoFocusedField" ? undefined : yield* ScreenReader.last
  const isUnderAlert =
    screen === undefined ? (yield* loggedOr("look for an alert", undefined)(readAlert)) !== undefined : hasAlert(screen)
  if (!isUnderAlert) return advice
  return error._tag === "AmbiguousTarget" ? { ...advice, use: "screenshot" as const } : { ...advice, ...ANSWER_ALERT }
})

/** Adds the screenshot and the advice that go with an error. A capture that fails leaves the error standing. */
const explain = Effect.fnUntraced(function* <E extends ToolError>(error: E) {
  if (error.recovery === undefined && channelFault(error) !== undefined) return withDetails(error, CHANNEL_FAULT)
  const recovery = error.recovery ?? (yield* usualAdvice(error))
  const tried = error.recovery !== undefined && (error.observation?.image ?? error.observation_error) !== undefined
  if (recovery.use === undefined || tried || !(yield* maySavePicture)) return withDetails(error, { recovery })
  return yield* Effect.match(presentPicture(false), {
    onSuccess: (picture) =>
      withDetails(error, {
        observation: { ...picture, ...error.observation, image: picture.image },
        recovery
      }),
    onFailure: ({ code, message }) =>
      withDetails(error, {
        observation_error: { code, message },
        // A call that is ready to be made needs no picture.
        recovery: recovery.next_arguments
          ? recovery
          : { ...recovery, next_tool: "pua_observe", next_arguments: { mode: "screenshot" } }
      })
  })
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
