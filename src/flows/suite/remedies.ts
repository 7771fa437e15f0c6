// The advice that comes with an error is for a model. This is for the person who ran the suite.
import * as Effect from "effect/Effect"
import type { ToolError } from "../../core/errors.ts"
import { commandFor, Settings } from "../../core/settings.ts"
import { loadPolicy } from "../../owner/policy.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { folderAt } from "../../store/disk.ts"
import { LAST_SCREEN, PATHS } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import type { FlowResult } from "../results.ts"

export const needsPassword = (error: ToolError | undefined): boolean => error?._tag === "NotEditable" && error.secure_field

/** The line of `policy.json` that would have let the step through, in the file that this phone keeps to. */
const testAppsLine = Effect.fnUntraced(function* (app: string) {
  const { root, stateDir } = yield* Settings
  const path = folderAt((yield* folderAt(stateDir).stat(PATHS.policy)) === undefined ? root : stateDir).path(PATHS.policy)
  const { test_apps: listed = [] } = yield* Effect.orElseSucceed(loadPolicy, () => ({ test_apps: [] }))
  if (listed.includes(app)) return []
  const line = `"test_apps": ${JSON.stringify([...listed, app]).replaceAll(",", ", ")}`
  const exists = (yield* folderAt("").stat(path)) !== undefined
  return [`If ${app} is only for testing, ${exists ? `put this line in ${path}: ${line}` : `create ${path} with: { ${line} }`}`]
})

interface Run {
  /** The app that the flow names. */
  readonly app: string | undefined
  /** Whether the phone is still as the flow left it, and the flow can start in its middle. */
  readonly canResume: boolean
}

export const remediesFor = Effect.fnUntraced(function* ({ error, stopped_at, from_step }: Partial<FlowResult>, run: Run) {
  const settings = yield* Settings
  const heldIn =
    error?._tag === "ApprovalRequired" ? error.hold?.app : needsPassword(error) ? (yield* load(LAST_SCREEN))?.app : undefined
  // The keychain has a hold and no bundle id.
  const app = heldIn === undefined || heldIn.includes(".") ? heldIn : run.app
  const command = (words: string): string => `\`${commandFor(settings, words)}\``
  const byCode: Partial<Record<string, string>> = {
    approval_required: settings.virtual ? "" : `To allow it once, answer with ${command("approve")} and run the flow again.`,
    observation_required: `Look at the phone, then run ${command("pua_observe")} to allow actions again.`,
    phone_locked: "Unlock the phone.",
    pua_unreachable: `Check the connection with ${command("doctor")}.`,
    device_busy: "Wait for the other process to finish."
  }
  const isHeld = heldIn !== undefined
  const mayGoOn = run.canResume && from_step !== undefined && from_step > 0 && error?._tag !== "AppQuit"
  return [
    ...(app === undefined || app === SPRINGBOARD || !isHeld ? [] : yield* testAppsLine(app)),
    needsPassword(error) &&
      run.canResume &&
      `The phone is paused, so that you can type it yourself. Either way, end the pause with ${command("approve")}.`,
    byCode[error?.code ?? ""],
    (error?.uncertain === true || (mayGoOn && from_step !== stopped_at)) &&
      `Step ${stopped_at} may have changed the phone: see what it did before going on.`,
    mayGoOn && `To go on from there, add --from-step ${from_step}.`
  ].filter((remedy): remedy is string => typeof remedy === "string" && remedy !== "")
})
