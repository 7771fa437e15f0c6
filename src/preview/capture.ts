import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { LiveView } from "../owner/live-view.ts"
import { currentPause, type Pause } from "../owner/pause.ts"
import { loadPolicy, Policy, restrictsApps } from "../owner/policy.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import type { PhoneServices } from "../steps/plan.ts"
import type { Store } from "../store/store.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import { requireVisible, takeScreenshot, toFrame } from "./frame.ts"
import { findStream, readStream } from "./mjpeg.ts"

const RETRY_MILLIS = { first: 500, last: 2000 }
const SCREENSHOT_GAP_MILLIS = 300
/** An app that has left the front is still drawn while it slides away. */
const LEAVING_MILLIS = 700
/** If asking for the app in front takes longer than this, a blocked app may have come and gone meanwhile. */
const PROMPT_MILLIS = 1500

interface Picture {
  readonly bytes: Buffer
  readonly source: "stream" | "screenshots"
}

/** Whether a pause has begun or ended since a capture started. Its pictures were meant for other eyes then. */
type Outdated = Effect.Effect<boolean, never, Store>

/** Takes pictures for ever: from the stream while there is one, and by screenshots between attempts to reach it. */
const produce = (isOutdated: Outdated, offer: (picture: Picture) => void) => {
  let retryMillis = RETRY_MILLIS.first
  const screenshots = (millis: number) =>
    Effect.gen(function* () {
      const endAt = (yield* Clock.currentTimeMillis) + millis
      do {
        if (!(yield* isOutdated)) offer({ bytes: yield* takeScreenshot, source: "screenshots" })
        yield* Effect.sleep(SCREENSHOT_GAP_MILLIS)
      } while ((yield* Clock.currentTimeMillis) < endAt)
    })
  return Effect.gen(function* () {
    const address = yield* findStream(yield* peek(routes.status, 2))
    if (address !== undefined && !(yield* isOutdated)) {
      yield* readStream(address, (bytes) => {
        retryMillis = RETRY_MILLIS.first
        offer({ bytes, source: "stream" })
      })
    }
    yield* screenshots(retryMillis)
  }).pipe(
    Effect.catchAll((error) => Effect.zipRight(LiveView.report(error), Effect.sleep(retryMillis))),
    Effect.tap(() => (retryMillis = Math.min(RETRY_MILLIS.last, retryMillis * 2))),
    Effect.forever
  )
}

/** Gives the function that makes a picture the frame that viewers get, if the policy lets it be seen. */
const publisher = () => {
  let shown: Buffer | undefined
  let allowedSince = Number.POSITIVE_INFINITY
  const mayShow = Effect.gen(function* () {
    if (!restrictsApps(yield* Policy)) return true
    const askedAt = yield* Clock.currentTimeMillis
    yield* Effect.tapError(requireVisible, () => Effect.map(LiveView.blank, () => (allowedSince = Number.POSITIVE_INFINITY)))
    const now = yield* Clock.currentTimeMillis
    allowedSince = now - askedAt > PROMPT_MILLIS ? now : Math.min(allowedSince, now)
    return askedAt - allowedSince >= LEAVING_MILLIS
  })
  return Effect.fnUntraced(function* ({ bytes, source }: Picture) {
    const [{ frame }, seenAt] = [yield* LiveView.showing, yield* Clock.currentTimeMillis]
    const same = shown?.equals(bytes) ? frame : undefined
    if (same === undefined && !(yield* mayShow)) return
    yield* LiveView.publish(same ?? (yield* toFrame(bytes)), source, seenAt)
    shown = bytes
  }, Effect.catchAll(LiveView.report))
}

/** Only the newest picture waits to be published, so a slow step drops pictures and never piles them up. */
const capture = Effect.fnUntraced(function* (during: Pause | undefined) {
  const isOutdated = Effect.map(currentPause, (pause) => pause?.by !== during?.by || pause?.id !== during?.id)
  yield* Effect.fork(Effect.flatMap(RunnerBackend.phoneInUse(), (phone) => phone.learnModel))
  const [arrived, publish] = [yield* Effect.makeLatch(), publisher()]
  let newest: Picture | undefined
  const consume = Effect.suspend(() => {
    arrived.unsafeClose()
    return newest === undefined ? Effect.void : publish(newest)
  }).pipe(arrived.whenOpen, Effect.forever)
  const producing = produce(isOutdated, (picture) => {
    newest = picture
    arrived.unsafeOpen()
  })
  const untilUnwanted = Effect.gen(function* () {
    while ((yield* LiveView.isWatched) && !(yield* isOutdated)) yield* Effect.sleep("50 millis")
  })
  yield* untilUnwanted.pipe(Effect.raceFirst(producing), Effect.raceFirst(consume))
  if (during !== undefined || (yield* isOutdated)) yield* LiveView.blank
})

/**
 * Keeps the capture going for a viewer, who must be the owner if there is a pause. Afterwards the kept frame, if any, was taken
 * under the present policy and pause.
 */
export const watch = Effect.fnUntraced(
  function* (pause: Pause | undefined) {
    const policy = yield* loadPolicy
    const terms = JSON.stringify([yield* Endpoint.url, policy.allowed_apps, policy.blocked_apps, pause])
    const services = Context.add(yield* Effect.context<PhoneServices>(), Policy, policy)
    yield* LiveView.watch(terms, Effect.provide(capture(pause), services))
  },
  Effect.catchAll((error) => Effect.zipRight(LiveView.stop, LiveView.report(error)))
)
