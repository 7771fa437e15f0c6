import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { ClipboardUnavailable, type WriteError } from "../../core/errors.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { SPRINGBOARD } from "../../screen/screen.ts"
import { settingsAs } from "../../store/config-file.ts"
import { read, refusedWith, write } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { readAlert } from "../read/alerts.ts"
import { activateApp, awaitForeground, goHome } from "./apps.ts"
import { foregroundApp } from "../read/viewport.ts"
import type { PhoneContext } from "../conversation.ts"

export const RUNNER_SUFFIX = ".xctrunner"

type OnClipboard<A> = Effect.Effect<A, WriteError | ClipboardUnavailable, PhoneContext>

const STOCK_RUNNER = "com.facebook.WebDriverAgentRunner"

/** `/status` gives the stock bundle id whatever the runner was signed as, unless its launcher has said otherwise. */
const runnerBundleId: OnClipboard<string> = Effect.gen(function* () {
  const reported = (yield* read(routes.status)).build?.productBundleIdentifier ?? STOCK_RUNNER
  const config = yield* settingsAs(Schema.Struct({ bundle_id: Schema.String }))
  const id = reported === STOCK_RUNNER ? (config?.bundle_id ?? reported) : reported
  return id.endsWith(RUNNER_SUFFIX) ? id : id + RUNNER_SUFFIX
})

/** iOS gives the clipboard only to the app in front, and WebDriverAgent reports success regardless. */
const withRunnerInFront = <A>(use: OnClipboard<A>): OnClipboard<A> =>
  Effect.gen(function* () {
    if ((yield* readAlert) !== undefined)
      return yield* new ClipboardUnavailable("An alert is showing, and using the clipboard could accept it. Answer it first.")
    const [runner, previous] = [yield* runnerBundleId, yield* foregroundApp]
    yield* requireAllowedApp(previous)
    const unavailable = (): ClipboardUnavailable =>
      new ClipboardUnavailable(`The clipboard works only with ${runner} in front, and that app did not come forward.`)
    yield* write(routes.activate, { body: { bundleId: runner }, opens: runner }, { app: runner }).pipe(
      Effect.catchIf(refusedWith("invalid argument"), unavailable)
    )
    const outcome = yield* Effect.either(
      Effect.zipRight(
        Effect.catchTags(awaitForeground(runner), { PostconditionFailed: unavailable, OccludedTarget: unavailable }),
        use
      )
    )
    // After a write that is in doubt, nothing more may be sent.
    if (previous !== runner && !(Either.isLeft(outcome) && outcome.left.uncertain))
      yield* previous === SPRINGBOARD ? goHome : activateApp(previous)
    return yield* outcome
  })

export const getClipboard: OnClipboard<string> = withRunnerInFront(
  Effect.map(write(routes.getClipboard, { body: { contentType: "plaintext" } }), (content) =>
    Buffer.from(content ?? "", "base64").toString()
  )
)

export const setClipboard = (text: string): OnClipboard<void> =>
  withRunnerInFront(
    Effect.asVoid(
      write(routes.setClipboard, { body: { content: Buffer.from(text).toString("base64"), contentType: "plaintext" } })
    )
  )
