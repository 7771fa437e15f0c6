// WebDriverAgent runs one request at a time, and goes on with one whose sender has given up. Whatever is sent meanwhile
// piles up behind it, which has blocked a phone for 21 minutes. So after a timeout only a trivial request is sent.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { commandFor, Settings } from "../core/settings.ts"
import { PuaTimeout } from "../core/errors.ts"
import { withDetails } from "../core/failure.ts"
import { noteInJournal, readJournal } from "./journal.ts"
import { routes } from "./routes.ts"
import type { Session } from "./session.ts"

const PROBE_SECONDS = 10
/** A busy runner looks like a hung one, so it is called hung only after this many unanswered requests. */
const STALLS_OF_A_HANG = 3

const probe = Effect.fnUntraced(function* (session: Session, seconds: number) {
  const outcome = yield* Effect.either(session.send(routes.lockedWithoutSession, { seconds }))
  return Either.isRight(outcome) || outcome.left.error._tag !== "PuaTimeout"
})

/** Counts a trivial request that timed out, and fails. If `/status` still answers, the error says whether the runner has hung. */
export const stalled = Effect.fnUntraced(function* (session: Session, error: PuaTimeout) {
  const stalls = ((yield* readJournal).stalls ?? 0) + 1
  yield* noteInJournal({ stalls })
  if (yield* Effect.isFailure(session.send(routes.status, { seconds: 2 }))) return yield* error
  const config = yield* Settings
  const restart_command = commandFor(config, "setup --restart")
  const restart = `restart it with \`${restart_command}\`${config.url === undefined ? "" : ", or where it was started"}`
  const hung = stalls >= STALLS_OF_A_HANG
  const verdict = hung
    ? `It has hung: ${restart}.`
    : `It is busy with an earlier request, or has hung. If this lasts, ${restart}.`
  const advice = hung && {
    recovery: { next_step: `Run \`${restart_command}\`, or ask the owner to. Then call pua_ready.`, replay_action: false }
  }
  return yield* withDetails(
    error,
    { runner_hung: hung, restart_command, ...advice },
    `The runner answers /status and nothing else. ${verdict}`
  )
})

/** Waits for a request that was given up on, if there is one. Says whether there was. */
export const awaitQueue = Effect.fnUntraced(function* (session: Session) {
  if ((yield* readJournal).stalls === undefined) return false
  if (!(yield* probe(session, PROBE_SECONDS)))
    return yield* stalled(
      session,
      new PuaTimeout("WebDriverAgent is still busy with an earlier request.", { transport_error: "pua_timeout" })
    )
  yield* noteInJournal({ stalls: undefined })
  return true
})

/** Whether an abandoned request still blocks the queue. A screenshot bypasses the queue, and can be taken even then. */
export const isQueueBlocked = Effect.fnUntraced(function* (session: Session) {
  return (yield* readJournal).stalls !== undefined && !(yield* probe(session, 1.5))
})
