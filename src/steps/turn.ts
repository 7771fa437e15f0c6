import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Predicate from "effect/Predicate"
import { Call } from "../core/call.ts"
import type {
  DeviceBusy,
  InvalidConfiguration,
  PolicyInvalid,
  PreviewPaused,
  StateUnavailable,
  ToolError
} from "../core/errors.ts"
import { noteRunning } from "../owner/activity.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { loadPolicy, Policy } from "../owner/policy.ts"
import { Memory, type PhoneContext } from "../phone/conversation.ts"
import { expireScreens } from "../store/artifacts.ts"
import { doubtUnreported, noteReturn, readJournal } from "../wda/journal.ts"
import { tryLock } from "../store/lock.ts"
import { adoptSession, restoreSettings, Session } from "../wda/session.ts"

/** What a runtime provides. The call and the policy are added for each call. */
export type PhoneServices = Exclude<PhoneContext, Call | Policy>

/** Why the phone could not be taken. No request has been made by then. */
type HoldingError = DeviceBusy | PolicyInvalid | PreviewPaused | InvalidConfiguration | StateUnavailable

const OPERATION_LOCK = "operation.lock"

/** Failures after which the phone is in no state to be asked for more. The next call puts the settings back instead. */
const isChannelDown = (cause: Cause.Cause<ToolError>): boolean => {
  if (!Cause.isFailType(cause)) return true
  const { _tag, details } = cause.error
  // `operation` marks a failure in making the session or in changing its settings.
  return _tag === "ActionUncertain" || "transport_error" in details || "operation" in details
}

const tidyUp = (exit: Exit.Exit<unknown, ToolError>): Effect.Effect<void, never, PhoneContext> =>
  Effect.gen(function* () {
    const session = yield* Session
    const { showsScreen } = yield* Call
    const inDoubt = !showsScreen && (yield* readJournal).unconfirmed !== undefined
    const down = Exit.isFailure(exit) && isChannelDown(exit.cause)
    if (session.inForce !== undefined && !down && !inDoubt) yield* Effect.zipRight(requireNotPaused, restoreSettings)
  }).pipe(Effect.ignore)

/** An observation can be made and then dropped, as when a later request of the same step fails. */
const holdsObservation = (value: unknown): boolean =>
  Array.isArray(value)
    ? value.some(holdsObservation)
    : Predicate.isRecord(value) &&
      ("observation_id" in value || [value.observation, value.details, value.error, value.results].some(holdsObservation))

/**
 * Runs work while no other process can use the phone, under the owner's policy and in the shared session. The lock is
 * given back however the work ends, and the kernel gives it back if this process dies.
 */
export const holdingPhone = <A, E extends ToolError>(
  work: Effect.Effect<A, E, PhoneContext>
): Effect.Effect<A, E | HoldingError, PhoneServices | Call> =>
  Effect.gen(function* () {
    const policy = yield* loadPolicy
    const call = yield* Call
    const memory = yield* Memory
    yield* requireNotPaused
    yield* tryLock(OPERATION_LOCK)
    yield* Effect.all([doubtUnreported, adoptSession, expireScreens, noteRunning(call.tool)])
    const exit = yield* Effect.exit(work).pipe(
      Effect.tap(tidyUp),
      Effect.provideService(Policy, policy),
      // An outline that never reached the caller is nothing to make a diff against.
      Effect.onInterrupt(() => Effect.sync(() => (memory.shown = undefined)))
    )
    // After an interruption or a defect the caller is not told what was done.
    if (Exit.isSuccess(exit) || Cause.isFailType(exit.cause))
      yield* noteReturn(call.showsScreen && holdsObservation(Exit.getOrElse(exit, Cause.squash)))
    return yield* exit
  }).pipe(Effect.scoped)
