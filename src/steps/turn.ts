// Takes the lock, the policy and the session before a call's work, and tidies up after it.
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { Call, progress } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { shownRunning } from "../owner/activity.ts"
import { requireNotPaused } from "../owner/pause.ts"
import { loadPolicy, Policy } from "../owner/policy.ts"
import { Conversation } from "../phone/conversation.ts"
import * as Cause from "effect/Cause"
import { Lock } from "../store/lock.ts"
import { unlessReserved } from "../store/reservation.ts"
import { Store } from "../store/store.ts"
import { doubtUnreported, noteReturn, readJournal } from "../wda/journal.ts"
import { restoreSettings, Wda } from "../wda/wda.ts"
import { noteKnownWrites, noteWhetherBehind } from "./keep-up.ts"
import { revocable } from "./lost-reply.ts"
import type { Finished, Work } from "./plan.ts"

/** Failures after which the phone is in no state to be asked for more. The next call puts the settings back instead. */
const isChannelDown = (cause: Cause.Cause<ToolError>): boolean =>
  // `operation` marks a failure in making the session or in changing its settings.
  !Cause.isFailType(cause) ||
  cause.error._tag === "ActionUncertain" ||
  (cause.error.transport_error ?? cause.error.operation) !== undefined

const tidyUp = Effect.fnUntraced(function* (exit: Exit.Exit<Finished, ToolError>) {
  const { showsScreen } = yield* progress
  const inDoubt = !showsScreen && (yield* readJournal).unconfirmed !== undefined
  if (!inDoubt && !(Exit.isFailure(exit) && isChannelDown(exit.cause))) yield* logged("put the settings back")(restoreSettings)
  // After an interruption or a defect the caller is not told what was done.
  const told = Exit.isSuccess(exit) ? exit.value : Cause.isFailType(exit.cause) ? exit.cause.error : undefined
  // An observation can be made and then dropped, as when a later request of the same step fails.
  if (told === undefined) return
  const sawScreen = showsScreen && told.observation !== undefined
  yield* Effect.zipRight(noteReturn(sawScreen), noteKnownWrites(sawScreen))
})

/**
 * Runs work while no other process can use the phone, under the owner's policy and in the shared session. The lock is
 * given back however the work ends, and the kernel gives it back if this process dies.
 */
export const takeTurn = Effect.fnUntraced(function* <Result extends object, E extends ToolError>(
  work: Work<Finished<Result>, E>
) {
  const [policy, store, wda] = [yield* loadPolicy, yield* Store, yield* Wda]
  const { conversation, byPerson } = yield* Call
  yield* requireNotPaused
  return yield* Effect.all([noteWhetherBehind, wda.adoptSession]).pipe(
    Effect.zipRight(Effect.exit(work)),
    Effect.tap(tidyUp),
    Effect.flatten,
    (turn) => Effect.zipRight(doubtUnreported, revocable(turn)),
    Effect.provideService(Policy, policy),
    // An outline that never reached the caller is nothing to make a diff against.
    Effect.onInterrupt(() => Conversation.show(undefined)),
    shownRunning,
    store.inCall,
    (turn) => (byPerson ? turn : unlessReserved(conversation)(turn)),
    (yield* Lock).locked
  )
})
