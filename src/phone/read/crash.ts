import * as Effect from "effect/Effect"
import { ADVICE } from "../../core/advice.ts"
import { writesSoFar } from "../../core/call.ts"
import { AppQuit } from "../../core/errors.ts"
import { type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { appLeft } from "./history.ts"

/** XCTest's state for an app that is not running. Those above it are suspended, in the background and in front. */
const NOT_RUNNING = 1

/**
 * The app that this call was working in, if it has stopped running and left the Home Screen in its place. An app that has
 * only gone behind Notification Centre or an alert is still running.
 */
export const appThatQuit = Effect.fnUntraced(function* ({ app, layout }: Screen) {
  const bundleId = app === SPRINGBOARD && layout.modals.length === 0 && (yield* writesSoFar) > 0 ? yield* appLeft : undefined
  if (bundleId === undefined) return undefined
  const state = yield* Effect.catchIf(read(routes.appState, { body: { bundleId } }), isRefusal, () => Effect.succeed(NOT_RUNNING))
  return state <= NOT_RUNNING ? bundleId : undefined
})

export const appQuit = (app: string): AppQuit =>
  new AppQuit(`${app} is no longer running, and the Home Screen is showing. It may have crashed.`, {
    app,
    recovery: {
      ...ADVICE.app_quit,
      next_tool: "pua_launch_app",
      next_arguments: { bundle_id: app, observe: "tree" },
      replay_action: false
    }
  })
