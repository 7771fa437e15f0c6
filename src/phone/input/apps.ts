import * as Effect from "effect/Effect"
import { ANSWER_ALERT } from "../../core/advice.ts"
import { OccludedTarget, PostconditionFailed } from "../../core/errors.ts"
import { poll } from "../../core/pace.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { foregroundApp } from "../../wda/active-apps.ts"
import { hasFailed, noteAssumption } from "../../wda/lessons.ts"
import { isRefusal, refusedWith, wouldNotLaunch } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { write } from "../../wda/wda.ts"
import { readAlert } from "../read/alerts.ts"
import { ScreenReader } from "../read/reader.ts"

/** It asks about privacy when one of Apple's apps is first opened, and lies in front of that app until it is answered. */
const PRIVACY_SHEET = "com.apple.PDUIApp"

/** Each of the two routes for Home does nothing on some phones. The default one needs no session. */
export const goHome = Effect.gen(function* () {
  yield* ScreenReader.forgetViewport
  const [route, body] = (yield* hasFailed("home")) ? [routes.pressButton, { name: "home" }] : [routes.home, {}]
  yield* write(route, { body, opens: SPRINGBOARD, subject: { app: SPRINGBOARD } })
})

/** Waits until the app is in front, which takes 65 s under a privacy sheet. */
export const activateApp = Effect.fnUntraced(function* (bundleId: string) {
  yield* requireAllowedApp(bundleId)
  yield* ScreenReader.forgetViewport
  yield* write(routes.activate, { body: { bundleId }, opens: bundleId, subject: { app: bundleId } })
})

/** Asks iOS to open an app, and does not wait for it. */
export const launchApp = Effect.fnUntraced(function* (bundleId: string) {
  if (yield* hasFailed("launch")) return yield* activateApp(bundleId)
  yield* requireAllowedApp(bundleId)
  yield* ScreenReader.forgetViewport
  yield* write(routes.launch, { body: { bundleId }, opens: bundleId, subject: { app: bundleId } }).pipe(
    Effect.catchIf(refusedWith("unknown command"), () =>
      Effect.zipRight(noteAssumption("launch", "failed"), activateApp(bundleId))
    ),
    // The refusal gives no reason. Reading the screen reveals a locked phone, and `activate` reports any other cause.
    Effect.catchIf(wouldNotLaunch, () =>
      Effect.gen(function* () {
        const front = yield* inFront
        if (front === PRIVACY_SHEET) return
        if (front === SPRINGBOARD) yield* ScreenReader.now
        yield* activateApp(bundleId)
      })
    )
  )
})

/** Quits an app, and says whether it was running. */
export const quitApp = Effect.fnUntraced(function* (bundleId: string) {
  yield* requireAllowedApp(bundleId)
  yield* ScreenReader.forgetViewport
  return (yield* write(routes.terminate, { body: { bundleId }, opens: "", subject: { app: bundleId } })) === true
})

interface Launch {
  readonly arguments?: ReadonlyArray<string> | undefined
  readonly environment?: Readonly<Record<string, string>> | undefined
}

/** Starts an app that is not running. An app that is would only be brought forward, and would be given nothing. */
export const startAppWith = Effect.fnUntraced(function* (bundleId: string, launch: Launch) {
  yield* requireAllowedApp(bundleId)
  // Tests pass tokens this way, so the body stays out of the debug log.
  yield* write(routes.start, { body: { bundleId, ...launch }, unlogged: true, opens: bundleId, subject: { app: bundleId } })
})

/** The app in front, or `null`: an app that is starting can have no bundle id for a moment. */
const inFront = Effect.catchIf(
  foregroundApp,
  (error) => error._tag === "ForegroundUnavailable" || isRefusal(error),
  () => Effect.succeed(null)
)

const FRONT_MILLIS = { home: 2000, app: 5000 }

/**
 * Waits for an app to be in front, or its privacy sheet, and says which is. Under a system alert, WebDriverAgent reports
 * success for Home and for a launch, and nothing happens.
 */
export const awaitForeground = Effect.fnUntraced(function* (bundleId: string) {
  const home = bundleId === SPRINGBOARD
  const look = Effect.gen(function* () {
    const app = yield* inFront
    // An alert makes SpringBoard the app in front, so SpringBoard alone proves nothing.
    return { app, alert: app === SPRINGBOARD ? yield* readAlert : undefined }
  })
  const millis = home ? FRONT_MILLIS.home : FRONT_MILLIS.app
  const { last, met } = yield* poll(() => look, {
    until: ({ app, alert }) => alert !== undefined || app === bundleId || (app === PRIVACY_SHEET && !home),
    forMillis: millis
  })
  const assumption = home ? "home" : "launch"
  const alert = met ? last.alert : yield* readAlert
  const details = { requested_app: bundleId, foreground_app: last.app, foreground_verified: false }
  if (alert !== undefined) {
    const recovery = { next_tool: "pua_alert", next_arguments: {}, next_step: ANSWER_ALERT.next_step, replay_action: false }
    const message = `An alert is showing, and iOS ${home ? "does not go Home" : "opens no app"} under one.`
    return yield* new OccludedTarget(message, { ...details, alert, covered_by: "Alert", recovery })
  }
  if (met) return last.app ?? bundleId
  const other = last.app !== null && !(yield* hasFailed(assumption))
  if (other) yield* noteAssumption(assumption, "failed")
  const hint = other ? " The next try will go another way." : ""
  return yield* new PostconditionFailed(`${bundleId} did not come to the front in ${millis / 1000} s.${hint}`, details)
})

/** Fails unless the app itself comes to the front, with no sheet of the system's over it. */
export const requireInFront = (bundleId: string): ReturnType<typeof awaitForeground> =>
  Effect.filterOrFail(
    awaitForeground(bundleId),
    (app) => app === bundleId,
    (app) =>
      new OccludedTarget(`A privacy notice of the system's lies over ${bundleId}.`, {
        requested_app: bundleId,
        foreground_app: app
      })
  )
