import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { statSync } from "node:fs"
import { advised } from "../core/advice.ts"
import { beginCall, Call } from "../core/call.ts"
import { Settings } from "../core/settings.ts"
import { type DeviceBusy, InternalError, messageOf, type PolicyInvalid, type ToolError } from "../core/errors.ts"
import { Metrics, recordCall } from "../core/metrics.ts"
import { Policy } from "../owner/policy.ts"
import { holdingPhone, type PhoneServices } from "../steps/turn.ts"
import { runStep, type StepError } from "../steps/step.ts"
import type { Plan } from "../tools/tool.ts"
import { errorReply, imageOf, isError } from "./reply.ts"

/** What any call can fail with, whatever its tool. */
export type PipelineError = StepError | DeviceBusy | PolicyInvalid | InternalError

export interface CallOptions {
  /** In place of the configured budget. `Infinity` is for work that no host is waiting on. */
  readonly budgetSeconds?: number
}

const base64Length = (path: string): number => 4 * Math.ceil((statSync(path, { throwIfNoEntry: false })?.size ?? 0) / 3)

const measure = (
  tool: string,
  startedAt: number,
  outcome: Either.Either<object, ToolError>
): Effect.Effect<void, never, Metrics> =>
  Effect.gen(function* () {
    const reply = Either.getOrElse(outcome, errorReply)
    const image = imageOf(reply)
    const sizes = {
      textBytes: Buffer.byteLength(JSON.stringify(reply)),
      imageBytes: image === undefined ? 0 : base64Length(image.path)
    }
    recordCall(yield* Metrics, { tool, startedAt, endedAt: yield* Clock.currentTimeMillis, failed: isError(reply), ...sizes })
  })

/** Runs a checked call: lock, guard, run, measure. MCP, the CLI and the library all come through here. */
export const runPlan = <Result extends object, E extends ToolError>(
  plan: Plan<Result, E>,
  options: CallOptions = {}
): Effect.Effect<Result, E | PipelineError, PhoneServices> =>
  Effect.gen(function* () {
    const startedAt = yield* Clock.currentTimeMillis
    const call = yield* beginCall(plan.tool, options.budgetSeconds ?? (yield* Settings).budgetSeconds, false)
    const run: Effect.Effect<Result, E | PipelineError, PhoneServices | Call> =
      plan.access === "none" ? Effect.provideService(plan.run, Policy, {}) : holdingPhone(runStep(plan, false))
    const outcome = yield* run.pipe(
      Effect.provideService(Call, call),
      Effect.catchAllDefect(
        (defect) =>
          new InternalError(`Something unforeseen went wrong: ${messageOf(defect)}`, {
            uncertain: true,
            action_executed: call.writes > 0
          })
      ),
      Effect.mapError(advised),
      Effect.either
    )
    if (!plan.appOnly) yield* measure(plan.tool, startedAt, outcome)
    return yield* outcome
  })
