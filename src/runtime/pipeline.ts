import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { advised } from "../core/advice.ts"
import { beginCall, Call, Redaction, writesSoFar } from "../core/call.ts"
import { InternalError, type ToolError } from "../core/errors.ts"
import { messageOf, toWire } from "../core/failure.ts"
import { traced } from "../core/log.ts"
import { Metrics } from "../core/metrics.ts"
import { Settings } from "../core/settings.ts"
import { Policy } from "../owner/policy.ts"
import { Conversation } from "../phone/conversation.ts"
import * as Cause from "effect/Cause"
import type { Finished, PhoneServices, Plan } from "../steps/plan.ts"
import { runStep } from "../steps/step.ts"
import { takeTurn } from "../steps/turn.ts"
import { anywhere } from "../store/disk.ts"
import type { CallOptions, PipelineError } from "../tools/iphone.ts"

const measure = Effect.fnUntraced(function* (tool: string, startedAt: number, { result, picture, error }: Finished) {
  const pictureBytes = picture && (yield* anywhere.stat(picture.path))?.size
  const sizes = { textBytes: Buffer.byteLength(JSON.stringify(result)), imageBytes: 4 * Math.ceil((pictureBytes ?? 0) / 3) }
  const endedAt = yield* Clock.currentTimeMillis
  yield* Metrics.noteCall({ tool, startedAt, endedAt, failed: error !== undefined, ...sizes })
  yield* Effect.logDebug(`${tool} ${endedAt - startedAt} ms: ${error?.code ?? "ok"}`)
})

/** The caller gets the message, and the log the stack. */
const asInternalError = Effect.fnUntraced(function* (defect: unknown) {
  const { mask } = yield* Redaction
  yield* Effect.logError(mask(Cause.pretty(Cause.die(defect))))
  const details = { uncertain: true, action_executed: (yield* writesSoFar) > 0 }
  return yield* new InternalError(`Something unforeseen went wrong: ${messageOf(defect)}`, details)
})

/** Runs a checked call: lock, guard, run, measure. MCP, the CLI and the library all come through here. */
export const runPlan = Effect.fnUntraced(
  function* <Result extends object, E extends ToolError>(plan: Plan<Result, E>, options: CallOptions | undefined) {
    const startedAt = yield* Clock.currentTimeMillis
    const budgetSeconds = options?.budgetSeconds ?? (yield* Settings).budgetSeconds
    const run: Effect.Effect<Finished<Result>, E | PipelineError, PhoneServices | Call> = plan.access === "none"
      ? Effect.provideService(plan.run, Policy, {})
      : takeTurn(runStep(plan, false))
    const outcome = yield* run.pipe(
      Effect.catchAllDefect(asInternalError),
      Effect.provideServiceEffect(Call, beginCall(plan.tool, budgetSeconds, yield* Conversation.id)),
      Effect.mapError(advised),
      Effect.either
    )
    if (!plan.unmeasured) yield* measure(plan.tool, startedAt, Either.getOrElse(outcome, errorReply))
    return yield* outcome
  },
  (running, { tool }) => traced(`tool ${tool}`)(running)
)

/** An error as the result that MCP and the CLI give. Set-up's results all have `ok`, so its failures do too. */
export const errorReply = (error: ToolError): Finished => ({
  result: { ...(error._tag === "SetupFailed" && { ok: false }), error: toWire(error) },
  error,
  picture: error.observation?.image
})
