import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { ClipboardUnavailable, type WriteError } from "../../core/errors.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { configured } from "../../store/config-file.ts"
import { RUNNER_SUFFIX } from "../../store/formats.ts"
import { foregroundApp } from "../../wda/active-apps.ts"
import { refusedWith } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { read, write } from "../../wda/wda.ts"
import { readAlert } from "../read/alerts.ts"
import { activateApp, awaitForeground, goHome } from "./apps.ts"

/** The problem, if an app that is to be quit or changed is the runner. */
export const runnerProblem = (bundleId: string | undefined): string | undefined =>
  bundleId?.toLowerCase().endsWith(RUNNER_SUFFIX) ? "names the runner, which is the only way to the phone" : undefined

const STOCK_RUNNER = "com.facebook.WebDriverAgentRunner"

/** `/status` gives the stock bundle id whatever the runner was signed as, unless its launcher has said otherwise. */
const runnerBundleId = Effect.gen(function* () {
  const reported = (yield* read(routes.status)).build?.productBundleIdentifier ?? STOCK_RUNNER
  const id = reported === STOCK_RUNNER ? ((yield* configured).bundle_id ?? reported) : reported
  return id.endsWith(RUNNER_SUFFIX) ? id : id + RUNNER_SUFFIX
})

/** iOS gives the clipboard only to the app in front, and WebDriverAgent reports success regardless. */
const withRunnerInFront = Effect.fnUntraced(function* <A, R>(use: Effect.Effect<A, WriteError, R>) {
  if ((yield* readAlert) !== undefined)
    return yield* new ClipboardUnavailable("An alert is showing, and using the clipboard could accept it. Answer it first.")
  const [runner, previous] = [yield* runnerBundleId, yield* foregroundApp]
  yield* requireAllowedApp(previous)
  const unavailable = (): ClipboardUnavailable =>
    new ClipboardUnavailable(`The clipboard works only with ${runner} in front, and that app did not come forward.`)
  yield* write(routes.activate, { body: { bundleId: runner }, opens: runner, subject: { app: runner } }).pipe(
    Effect.catchIf(refusedWith("invalid argument"), unavailable)
  )
  const inFront = Effect.catchTags(awaitForeground(runner), { PostconditionFailed: unavailable, OccludedTarget: unavailable })
  const outcome = yield* Effect.either(Effect.zipRight(inFront, use))
  // After a write that is in doubt, nothing more may be sent.
  if (previous !== runner && !(Either.isLeft(outcome) && outcome.left.uncertain))
    yield* previous === SPRINGBOARD ? goHome : activateApp(previous)
  return yield* outcome
})

export const getClipboard = withRunnerInFront(
  Effect.map(write(routes.getClipboard, { body: { contentType: "plaintext" } }), (content) =>
    Buffer.from(content ?? "", "base64").toString()
  )
)

export const setClipboard = Effect.fnUntraced(function* (text: string) {
  const body = { content: Buffer.from(text).toString("base64"), contentType: "plaintext" }
  yield* withRunnerInFront(write(routes.setClipboard, { body }))
})
