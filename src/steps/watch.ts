// Waiting for any change. It can last a whole call, so the phone is taken for one look at a time.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Call, reportProgress, Step } from "../core/call.ts"
import { DeviceBusy, type PolicyInvalid, type ReadError } from "../core/errors.ts"
import { phoneTime, restFor } from "../core/pace.ts"
import { Count, Flag, maybe, Observation, struct, Texts } from "../core/shapes.ts"
import { noteStep } from "../owner/activity.ts"
import { Conversation } from "../phone/conversation.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { caveatsOf } from "../phone/read/observation.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { gistOf } from "../screen/motion.ts"
import { isUnreadable } from "../screen/screen.ts"
import { Lock } from "../store/lock.ts"
import { observeAs, type ObserveMode } from "./act.ts"
import { explain } from "./explain.ts"
import type { Work } from "./plan.ts"
import { takeTurn } from "./turn.ts"

export const Watched = struct(() => ({
  changed: Flag,
  waited_seconds: Count,
  /** Why a change may have been missed. */
  warnings: maybe(Texts),
  observation: maybe(Observation)
}))

/** Whether the screen differs from the one that the conversation last saw. */
export type Watched = typeof Watched.Type

/** Long enough for other callers to get in, and for the runner to rest from a snapshot. */
const BETWEEN_LOOKS = 1000

/** A conversation that has seen nothing yet takes this screen as the one to compare with. */
const compare = Effect.gen(function* () {
  const [seen, read] = [yield* Conversation.lastSeen, yield* ScreenReader.settled()]
  const first = yield* withSystemAlert(read.screen, isUnreadable(read.screen))
  if (seen === undefined) yield* Conversation.see(gistOf(first))
  if (seen === undefined || gistOf(first) === seen) return { ...read, screen: first, changed: false }
  // The screen that was seen may have had a system alert which only a closer look finds.
  const screen = first.systemAlert === undefined ? yield* withSystemAlert(first, true) : first
  return { ...read, screen, changed: gistOf(screen) !== seen }
})

/** Gives nothing while the wait is to go on. */
const look = Effect.fnUntraced(function* (mode: ObserveMode, startedAt: number, endAt: number) {
  const { changed, ...read } = yield* compare
  const now = yield* phoneTime
  if (!changed && now < endAt) return undefined
  const observation = yield* observeAs(mode, read)
  yield* Conversation.see(gistOf(read.screen))
  // Waiting is part of a job, and no break between two.
  const idleSince = yield* Clock.currentTimeMillis
  yield* Conversation.record((recording) => ({ ...recording, idleSince }))
  const warnings = changed ? [] : caveatsOf(read.screen)
  const watched: Watched = {
    changed,
    waited_seconds: Math.round((now - startedAt) / 1000),
    ...(warnings.length > 0 && { warnings }),
    ...(observation && { observation })
  }
  return watched
})

type Look<E = never> = Work<Watched | undefined, ReadError | E>

/** Takes the phone for one look. If others have it, the look is skipped, unless it is the last. */
const inOwnTurn = Effect.fnUntraced(function* (looking: Look, endAt: number) {
  const [lock, { tool, endAt: limit }] = [yield* Lock, yield* Call]
  const turn = looking.pipe(
    Effect.tap((watched) => watched && noteStep({ tool, outcome: "ok" }, false)),
    Effect.catchAll((error) => Effect.flatMap(explain(error), Effect.fail)),
    Effect.map((watched) => ({ result: { watched }, observation: watched?.observation })),
    takeTurn,
    lock.briefly
  )
  return yield* turn.pipe(
    Effect.map(({ result }) => result.watched),
    Effect.timeoutFail({
      duration: limit - (yield* Clock.currentTimeMillis),
      onTimeout: () => new DeviceBusy("The phone stayed busy until this call's time ran out.")
    }),
    Effect.catchTag("DeviceBusy", (busy) => Effect.flatMap(phoneTime, (now) => (now < endAt ? Effect.succeed(undefined) : busy)))
  )
})

/** Waits until the screen differs from the last one that the conversation saw, or until `seconds` or the call's time are over. */
export const watchForChange = Effect.fnUntraced(function* (seconds: number, mode: ObserveMode) {
  const startedAt = yield* phoneTime
  const endAt = startedAt + Math.min(seconds * 1000, (yield* Call).stopAt - (yield* Clock.currentTimeMillis))
  const once = look(mode, startedAt, endAt)
  // A batch has the phone already, and keeps it from its first step to its last.
  const looking: Look<DeviceBusy | PolicyInvalid> = (yield* Step).inSequence ? once : inOwnTurn(once, endAt)
  for (;;) {
    const watched = yield* looking
    if (watched !== undefined) return watched
    yield* reportProgress("Nothing has changed yet")
    yield* restFor(Math.min(BETWEEN_LOOKS, endAt - (yield* phoneTime)))
  }
})
