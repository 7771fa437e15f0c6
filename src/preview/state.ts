import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { PreviewPaused, StateUnavailable } from "../core/errors.ts"
import { randomHex } from "../core/ids.ts"
import { readActivity } from "../owner/activity.ts"
import { waitingHolds } from "../owner/approvals.ts"
import { beginPause, currentPause, liftPause, pausedError } from "../owner/pause.ts"
import { LiveView } from "./live-view.ts"
import { Memory, type PhoneContext } from "../phone/conversation.ts"
import { stopCapture, watch } from "./capture.ts"
import { modelName } from "./device.ts"
import { isPerson } from "./key.ts"
import type { PageState, ScreenState } from "./protocol.ts"

/** A process that was killed leaves its call marked as running. */
const RUNNING_MILLIS = 15_000
/** Bridges the gap between two calls, so that the badge does not flicker. */
const AFTERGLOW_MILLIS = 650
const EVENT_MILLIS = 10_000

export const screenState = (lastEventId = 0): Effect.Effect<ScreenState, never, PhoneContext> =>
  Effect.gen(function* () {
    const view = yield* LiveView
    const now = yield* Clock.currentTimeMillis
    const pause = yield* currentPause
    const { running, finished_at = 0, events, last_event_id } = yield* readActivity
    const frame = pause === undefined ? view.frame : undefined
    const input_busy = running !== undefined && now - running.since < RUNNING_MILLIS
    // The count starts again when the activity file expires.
    const after = lastEventId > last_event_id ? 0 : lastEventId
    return {
      server_time: now,
      stream_id: (view.streamId ??= randomHex(12)),
      device: { model: yield* modelName },
      frame: null,
      frame_available: frame !== undefined,
      frame_age_ms: frame === undefined ? null : now - frame.seenAt,
      viewport: (yield* Memory).viewport?.size ?? events.at(-1)?.viewport ?? null,
      busy: input_busy || now - finished_at < AFTERGLOW_MILLIS,
      input_busy,
      paused: pause !== undefined,
      pause_reason: pause?.reason ?? null,
      paused_by: pause?.by ?? null,
      events: pause === undefined ? events.filter(({ id, at }) => id > after && now - at < EVENT_MILLIS) : []
    }
  })

export const poll = (
  afterSeq: number,
  lastEventId: number,
  key: string | undefined
): Effect.Effect<PageState, never, PhoneContext> =>
  Effect.gen(function* () {
    yield* watch
    const state = yield* screenState(lastEventId)
    const { frame, source, problem } = yield* LiveView
    const { running, steps } = yield* readActivity
    return {
      ...state,
      frame:
        state.paused || frame === undefined || frame.seq === afterSeq
          ? null
          : {
              seq: frame.seq,
              data: frame.jpeg.toString("base64"),
              mimeType: "image/jpeg",
              width: frame.width,
              height: frame.height
            },
      by_person: yield* isPerson(key),
      source: source ?? null,
      problem: problem ?? null,
      running: (state.input_busy ? running?.tool : undefined) ?? null,
      steps: steps.filter(({ tool }) => !tool.endsWith("_viewport")),
      holds: (yield* waitingHolds).map(({ id, app, label }) => ({ id, app, label }))
    }
  })

export const pause = (byPerson: boolean): Effect.Effect<void, StateUnavailable, PhoneContext> =>
  Effect.zipRight(byPerson ? beginPause("unknown", "person") : beginPause("authentication", "tool"), stopCapture)

export const resume = (byPerson: boolean): Effect.Effect<void, StateUnavailable | PreviewPaused, PhoneContext> =>
  Effect.flatMap(
    liftPause(({ by }) => byPerson || by === "tool"),
    (remaining) => (remaining === undefined ? Effect.void : pausedError(remaining))
  )
