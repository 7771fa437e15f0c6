import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { PreviewPaused, StateUnavailable } from "../core/errors.ts"
import { Settings } from "../core/settings.ts"
import { waitingHolds } from "../owner/approvals.ts"
import { type KeptFrame, LiveView } from "../owner/live-view.ts"
import { beginPause, currentPause, liftPause, pausedError } from "../owner/pause.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import type { Work } from "../steps/plan.ts"
import { ACTIVITY } from "../store/files.ts"
import { load } from "../store/store.ts"
import { watch } from "./capture.ts"
import { isPerson } from "./key.ts"
import type { PageState, ScreenState } from "./protocol.ts"

/** A call that is marked as running for longer than this is ignored, since a killed process leaves that mark behind. */
const RUNNING_MILLIS = 15_000
/** Bridges the gap between two calls, so that the badge does not flicker. */
const AFTERGLOW_MILLIS = 650
const EVENT_MILLIS = 10_000

export const screenState = Effect.fnUntraced(function* (lastEventId: number = 0) {
  const now = yield* Clock.currentTimeMillis
  const pause = yield* currentPause
  const { running, finished_at = 0, events, last_event_id } = yield* load(ACTIVITY)
  const frame = pause === undefined ? (yield* LiveView.showing).frame : undefined
  const input_busy = running !== undefined && now - running.since < RUNNING_MILLIS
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

const asSent = ({ seq, jpeg, width, height }: KeptFrame) =>
  ({ seq, data: jpeg.toString("base64"), mimeType: "image/jpeg", width, height }) as const

export const pageState = Effect.fnUntraced(function* (afterSeq: number, lastEventId: number, key: string | undefined) {
  yield* watch
  const state = yield* screenState(lastEventId)
  const { frame, source, problem } = yield* LiveView.showing
  const { running, steps } = yield* load(ACTIVITY)
  return {
    ...state,
    frame: state.paused || frame === undefined || frame.seq === afterSeq ? null : asSent(frame),
    by_person: yield* isPerson(key),
    source: source ?? null,
    problem: problem ?? null,
    running: (state.input_busy ? running?.tool : undefined) ?? null,
    steps: steps.filter(({ tool }) => !tool.endsWith("_viewport")),
    holds: (yield* waitingHolds).map(({ id, app, label }) => ({ id, app, label }))
  } satisfies PageState
})

export const pause = (byPerson: boolean): Work<void, StateUnavailable> =>
  Effect.zipRight(byPerson ? beginPause("unknown", "person") : beginPause("authentication", "tool"), LiveView.stop)

export const resume = (byPerson: boolean): Work<void, StateUnavailable | PreviewPaused> =>
  Effect.flatMap(
    liftPause(({ by }) => byPerson || by === "tool"),
    (remaining) => (remaining === undefined ? Effect.void : pausedError(remaining))
  )
