import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { SHELL } from "../core/call.ts"
import { approveCommand, Settings } from "../core/settings.ts"
import { runningCall } from "../owner/activity.ts"
import { noteOwnerActed } from "../owner/approvals.ts"
import { type KeptFrame, LiveView, type Showing } from "../owner/live-view.ts"
import { beginPause, currentPause, liftPause, type Pause, failAsPaused } from "../owner/pause.ts"
import { Conversation } from "../phone/conversation.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { takeTurn } from "../steps/turn.ts"
import { ACTIVITY, ANSWERS } from "../store/files.ts"
import { Lock } from "../store/lock.ts"
import { currentReservation, requireNotReserved } from "../store/reservation.ts"
import { load } from "../store/store.ts"
import { observeScreen } from "../tools/read/observe.ts"
import { watch } from "./capture.ts"
import { appNamer } from "./app-name.ts"
import { cards } from "./cards.ts"
import { isPerson } from "./key.ts"
import type { PageState, ScreenState } from "./protocol.ts"

/** Bridges the gap between two calls, so that the badge does not flicker. */
const AFTERGLOW_MILLIS = 650
const EVENT_MILLIS = 10_000

const stateUnder = Effect.fnUntraced(function* (pause: Pause | undefined, { frame }: Showing, lastEventId: number) {
  const now = yield* Clock.currentTimeMillis
  const { finished_at = 0, events, last_event_id } = yield* load(ACTIVITY)
  const input_busy = (yield* runningCall) !== undefined
  // The count starts again when the activity file expires.
  const after = lastEventId > last_event_id ? 0 : lastEventId
  return {
    server_time: now,
    stream_id: yield* LiveView.streamId,
    device: { model: (yield* (yield* RunnerBackend.phoneInUse()).model) ?? (yield* Settings).device ?? "iPhone" },
    frame: null,
    frame_available: frame !== undefined,
    frame_age_ms: frame === undefined ? null : now - frame.seenAt,
    viewport: (yield* ScreenReader.knownViewport) ?? events.at(-1)?.viewport ?? null,
    busy: input_busy || now - finished_at < AFTERGLOW_MILLIS,
    input_busy,
    paused: pause !== undefined,
    pause_reason: pause?.reason ?? null,
    paused_by: pause?.by ?? null,
    events: pause === undefined ? events.filter(({ id, at }) => id > after && now - at < EVENT_MILLIS) : []
  } satisfies ScreenState
})

/** The state as an agent may know it. */
export const screenState = Effect.gen(function* () {
  const pause = yield* currentPause
  return yield* stateUnder(pause, pause === undefined ? yield* LiveView.showing : {}, 0)
})

const asSent = ({ seq, jpeg, width, height }: KeptFrame) =>
  ({ seq, data: jpeg.toString("base64"), mimeType: "image/jpeg", width, height }) as const

interface Poll {
  readonly after_seq: number
  readonly last_event_id: number
  readonly hidden?: boolean | undefined
  readonly key?: string | undefined
}

const pastSteps = Effect.gen(function* () {
  const [{ steps }, answers, nameOf] = [yield* load(ACTIVITY), yield* load(ANSWERS), yield* appNamer]
  return steps.map((step) => ({
    ...step,
    target: step.target !== undefined && step.tool.endsWith("_app") ? nameOf(step.target) : step.target,
    answer: answers.find(({ hold }) => hold === step.hold)?.answer
  }))
})

/** An agent has no business with a phone that another conversation has reserved. */
export const requireOwnPhone = Effect.asVoid(Effect.flatMap(Conversation.id, requireNotReserved))

export const pageState = Effect.fnUntraced(function* ({ after_seq, last_event_id, hidden, key }: Poll) {
  // The pause is read once, so that the frame is judged by the one under which it was taken.
  const [pause, by_person] = [yield* currentPause, yield* isPerson(key)]
  if (!by_person) yield* requireOwnPhone
  const reservation = yield* currentReservation
  const maySee = pause === undefined || (pause.by === "person" && by_person)
  const showing: Showing = maySee && !hidden ? yield* Effect.zipRight(watch(pause), LiveView.showing) : {}
  const [state, running] = [yield* stateUnder(pause, showing, last_event_id), yield* runningCall]
  const { frame, source, problem } = showing
  return {
    ...state,
    frame: frame === undefined || frame.seq === after_seq ? null : asSent(frame),
    by_person,
    source: source ?? null,
    problem: problem ?? null,
    running: running?.tool ?? null,
    progress:
      running === undefined
        ? null
        : { seconds: Math.floor((state.server_time - running.since) / 1000), touches: running.touches ?? 0, step: running.step },
    reserved: reservation === undefined ? null : { by: reservation.holder, until: reservation.until },
    steps: yield* pastSteps,
    holds: yield* cards(by_person),
    approve_command: approveCommand(yield* Settings)
  } satisfies PageState
})

/** With the page's key, a pause is a take-over, in which the owner may well do what they had approved. */
export const pause = Effect.fnUntraced(function* (byPerson: boolean) {
  const inForce = yield* byPerson ? beginPause("unknown", "person") : beginPause("authentication", "tool")
  if (byPerson) yield* noteOwnerActed()
  if (inForce?.by === "tool") yield* LiveView.stop
})

/** Anyone may pause a reserved phone. Of the others, only the owner may resume it, in the preview or at a shell. */
export const resume = Effect.fnUntraced(function* (byPerson: boolean) {
  if (!byPerson && (yield* Conversation.id) !== SHELL) yield* requireOwnPhone
  const remaining = yield* liftPause(({ by }) => byPerson || by === "tool")
  if (remaining !== undefined) yield* failAsPaused(remaining)
})

/** What the owner has changed during a pause, in a turn of its own. */
export const changesSeen = Effect.gen(function* () {
  const looking = Effect.map(observeScreen({ asDiff: true }), (observation) => ({ result: observation, observation }))
  return (yield* (yield* Lock).inTurn(takeTurn(looking))).result
})
