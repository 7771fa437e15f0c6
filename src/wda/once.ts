// The bookkeeping that makes a write happen at most once, whether WebDriverAgent or one of Apple's programs carries it.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Call, noteProgress } from "../core/call.ts"
import { ObservationRequired, PuaTimeout, type ToolError } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { audit, type WriteSubject } from "../owner/audit.ts"
import { requireWritable } from "../owner/policy.ts"
import type { Journal } from "../store/files.ts"
import { noteAnswer, noteWrite, readJournal, writeInDoubt } from "./journal.ts"

/** Fails if nothing may be sent that changes the phone. */
export const requireWritesAllowed = Effect.gen(function* () {
  yield* requireWritable
  const inDoubt = yield* writeInDoubt
  if (inDoubt !== undefined)
    return yield* new ObservationRequired(
      `You have not seen whether ${inDoubt} took effect. Observe the screen before acting again.`
    )
})

/**
 * The `opens` of a write that neither opens nor quits an app. One that the last write opened or quit may not have been seen to
 * do so yet, and must not be taken for one that crashed.
 */
export const stillOpening = Effect.map(readJournal, ({ unsettled, opens }) => (unsettled ? opens : undefined))

/**
 * Asks a caller on another machine whether it still wants a write, and interrupts the call if not. It gives a last check to
 * run just before sending, since this process may have been frozen after the answer came.
 */
export class WritePermit extends Context.Reference<WritePermit>()("iphone-use/WritePermit", {
  defaultValue: (): Effect.Effect<Effect.Effect<void>> => Effect.succeed(Effect.void)
}) {}

const LEAST_MILLIS_FOR_A_WRITE = 4000

interface Write extends Pick<Journal, "opens" | "shallow" | "drags"> {
  /** What the journal and the owner's log call it. */
  readonly request: string
  readonly subject?: WriteSubject | undefined
}

/** Notes a write on disk, sends it, and notes the answer. It stays in doubt if `send` fails with an error that is `uncertain`. */
export const sendOnce = Effect.fnUntraced(function* <A, E extends ToolError, R>(
  { request, subject, ...traits }: Write,
  send: Effect.Effect<A, E, R>
) {
  const { tool, endAt, byPerson } = yield* Call
  const stillWanted = yield* yield* WritePermit
  if (endAt - (yield* Clock.currentTimeMillis) < LEAST_MILLIS_FOR_A_WRITE)
    return yield* new PuaTimeout("The call has too little time left to see an action through, so none was sent.")
  if (!byPerson) yield* audit({ event: "write", tool, request, by: "agent", subject })
  yield* noteWrite(`${tool} (${request})`, traits)
  yield* noteProgress(() => ({ showsScreen: false }))
  yield* Effect.onInterrupt(stillWanted, () => noteAnswer(false))
  const reply = yield* Effect.tapError(send, ({ code, uncertain }) =>
    Effect.gen(function* () {
      if (!uncertain) yield* noteAnswer(false)
      if (!byPerson) yield* logged("log a failed write")(audit({ event: "write_failed", tool, request, code, uncertain }))
    })
  )
  yield* noteProgress(({ writes }) => ({ writes: writes + 1 }))
  return yield* Effect.as(noteAnswer(true), reply)
})
