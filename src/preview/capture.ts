import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Option from "effect/Option"
import type { ReadError } from "../core/errors.ts"
import type { Processes } from "../core/processes.ts"
import type { RunnerBackend } from "../setup/backends/backend.ts"
import { currentPause } from "../owner/pause.ts"
import { loadPolicy, Policy, restrictsApps } from "../owner/policy.ts"
import { LiveView } from "./live-view.ts"
import type { Store } from "../store/store.ts"
import { wdaUrl } from "../store/config-file.ts"
import { routes } from "../wda/routes.ts"
import { learnModel } from "./device.ts"
import { glance, type GlanceContext, requireVisible, takeScreenshot, toFrame } from "./glance.ts"
import { findStream, readStream } from "./mjpeg.ts"
import type { Problem } from "./protocol.ts"

export const WATCHED_MILLIS = 5000

const RETRY_MILLIS = { first: 500, last: 2000 }
const SCREENSHOT_GAP_MILLIS = 300
/** An app that has left the front is still drawn while it slides away. */
const LEAVING_MILLIS = 700
/** After an answer that took longer, another app may have come and gone unseen. */
const PROMPT_MILLIS = 1500

type CaptureContext = GlanceContext | LiveView | Processes | RunnerBackend

interface Picture {
  readonly bytes: Buffer
  readonly source: "stream" | "screenshots"
}

const report = ({ code, message }: Problem): Effect.Effect<void, never, LiveView> =>
  Effect.map(LiveView, (view) => void (view.problem = { code, message }))

const isPaused: Effect.Effect<boolean, never, Store> = Effect.map(currentPause, (pause) => pause !== undefined)

/** Takes pictures for ever: from the stream while there is one, and by screenshots between attempts to reach it. */
const produce = (url: string, offer: (picture: Picture) => void): Effect.Effect<never, never, CaptureContext> => {
  let retryMillis = RETRY_MILLIS.first
  const screenshots = (millis: number): Effect.Effect<void, ReadError, CaptureContext> =>
    Effect.gen(function* () {
      const endAt = (yield* Clock.currentTimeMillis) + millis
      do {
        if (!(yield* isPaused)) offer({ bytes: yield* takeScreenshot(url), source: "screenshots" })
        yield* Effect.sleep(SCREENSHOT_GAP_MILLIS)
      } while ((yield* Clock.currentTimeMillis) < endAt)
    })
  return Effect.gen(function* () {
    const address = yield* findStream(url, yield* glance(url, routes.status, 2))
    if (address !== undefined && !(yield* isPaused)) {
      yield* readStream(address, (bytes) => {
        retryMillis = RETRY_MILLIS.first
        offer({ bytes, source: "stream" })
      })
    }
    yield* screenshots(retryMillis)
  }).pipe(
    Effect.catchAll((error) => Effect.zipRight(report(error), Effect.sleep(retryMillis))),
    Effect.tap(() => (retryMillis = Math.min(RETRY_MILLIS.last, retryMillis * 2))),
    Effect.forever
  )
}

/** Gives the function that makes a picture the frame that viewers get, if the policy lets it be seen. */
const publisher = (url: string): ((picture: Picture) => Effect.Effect<void, never, CaptureContext>) => {
  let shown: Buffer | undefined
  let allowedSince = Number.POSITIVE_INFINITY
  const mayShow = Effect.gen(function* () {
    if (!restrictsApps(yield* Policy)) return true
    const askedAt = yield* Clock.currentTimeMillis
    yield* Effect.tapError(requireVisible(url), () =>
      Effect.map(LiveView, (view) => {
        view.frame = shown = undefined
        allowedSince = Number.POSITIVE_INFINITY
      })
    )
    const now = yield* Clock.currentTimeMillis
    allowedSince = now - askedAt > PROMPT_MILLIS ? now : Math.min(allowedSince, now)
    return askedAt - allowedSince >= LEAVING_MILLIS
  })
  return ({ bytes, source }) =>
    Effect.gen(function* () {
      const view = yield* LiveView
      const seenAt = yield* Clock.currentTimeMillis
      if (view.frame !== undefined && shown?.equals(bytes)) {
        view.frame = { ...view.frame, seenAt }
      } else {
        if (!(yield* mayShow)) return
        const frame = yield* toFrame(bytes)
        view.frame = { ...frame, seenAt, seq: view.frame?.jpeg.equals(frame.jpeg) ? view.frame.seq : ++view.seq }
        shown = bytes
      }
      view.source = source
      view.problem = undefined
    }).pipe(Effect.catchAll(report))
}

const forget: Effect.Effect<void, never, LiveView> = Effect.map(LiveView, (view) => {
  view.frame = view.source = view.problem = undefined
})

/** Ends when nobody has polled lately, or any process has begun a pause. */
const untilUnwanted: Effect.Effect<void, never, LiveView | Store> = Effect.gen(function* () {
  const view = yield* LiveView
  while ((yield* Clock.currentTimeMillis) - view.polledAt < WATCHED_MILLIS && !(yield* isPaused)) yield* Effect.sleep("50 millis")
})

/** Only the newest picture waits to be published, so a slow step drops pictures and never piles them up. */
const capture = (url: string): Effect.Effect<void, never, CaptureContext> =>
  Effect.gen(function* () {
    yield* Effect.fork(learnModel)
    const arrived = yield* Effect.makeLatch()
    const publish = publisher(url)
    let newest: Picture | undefined
    const consume = Effect.suspend(() => {
      arrived.unsafeClose()
      return newest === undefined ? Effect.void : publish(newest)
    }).pipe(arrived.whenOpen, Effect.forever)
    const producing = produce(url, (picture) => {
      newest = picture
      arrived.unsafeOpen()
    })
    yield* untilUnwanted.pipe(Effect.raceFirst(producing), Effect.raceFirst(consume))
    yield* Effect.whenEffect(forget, isPaused)
  })

/** Closes the stream, and drops the last frame. */
export const stopCapture: Effect.Effect<void, never, LiveView> = LiveView.pipe(
  Effect.flatMap((view) => FiberHandle.clear(view.capture)),
  Effect.zipRight(forget)
)

/** Keeps the capture going for a viewer. Afterwards the kept frame, if any, is one that the present rules let be seen. */
export const watch: Effect.Effect<void, never, Exclude<CaptureContext, Policy>> = Effect.gen(function* () {
  const view = yield* LiveView
  view.polledAt = yield* Clock.currentTimeMillis
  if (yield* isPaused) return yield* stopCapture
  const policy = yield* loadPolicy
  const url = yield* wdaUrl
  const terms = JSON.stringify([url, policy.allowed_apps, policy.blocked_apps])
  if (view.terms !== terms) yield* stopCapture
  view.terms = terms
  if (Option.isNone(FiberHandle.unsafeGet(view.capture)))
    yield* FiberHandle.run(view.capture, Effect.provideService(capture(url), Policy, policy))
}).pipe(Effect.catchAll((error) => Effect.zipRight(stopCapture, report(error))))
