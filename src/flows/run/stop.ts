import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Call } from "../../core/call.ts"
import { type ToolError, toWire, type WireError } from "../../core/errors.ts"
import { Memory, type PhoneContext } from "../../phone/conversation.ts"
import type { Observation } from "../../phone/read/observation.ts"
import { observeScreen } from "../../tools/read/observe.ts"
import { stopAfter } from "../../steps/step.ts"
import type { Flow } from "../file/load.ts"
import { nearestTo } from "../sight.ts"
import type { FlowStep } from "../file/steps.ts"
import { isWrongScreen } from "./verdict.ts"
import type { Outcome, StepProgress } from "../perform.ts"

/** Where and why a replay stopped. Steps count from 0. */
export interface Stopped {
  readonly stopped_at?: number
  /** That step in words, and its line in the file. */
  readonly step?: string
  readonly line?: number
  /** `time_budget`, `input_continues`, `submission_requires_verification`, or an error code. */
  readonly stop_reason?: string
  /** Where to go on. It is never a step whose action may have been sent, and is missing if no step is left. */
  readonly from_step?: number
  readonly next_step?: string
  readonly continue_token?: string
  /** The lines that read most like the step's target. */
  readonly nearest?: ReadonlyArray<string>
  readonly error?: WireError
  /** The screen at the end, where it could be read. */
  readonly observation?: Observation
}

export interface Stop {
  readonly stop_reason: string
  readonly continue_token?: string
  readonly error?: ToolError
}

export const stopFor = (outcome: Either.Either<Outcome, ToolError>, step: FlowStep): Stop | undefined => {
  if (Either.isLeft(outcome)) return { stop_reason: outcome.left.code, error: outcome.left }
  if (outcome.right.ended !== "done") return outcome.right.ended === "skipped" ? undefined : { stop_reason: "time_budget" }
  const { result } = outcome.right
  const token = "continue_token" in result ? { continue_token: String(result.continue_token) } : {}
  if ("stop_reason" in result && result.stop_reason === "time_budget") return { stop_reason: "time_budget", ...token }
  // A submission with nothing to expect is left for the steps after it to prove.
  const unchecked = step.kind === "type_text" && !("input_complete" in result) && !("expect_held_before" in result)
  const stop = unchecked ? undefined : stopAfter(result)
  return stop && { stop_reason: stop.stop_reason, ...token }
}

const adviceFor = (
  { error, continue_token, stop_reason }: Stop,
  step: FlowStep,
  at: number,
  sent: boolean,
  isLast: boolean
): string => {
  const onwards = isLast ? "It was the last step." : `Then run again with from_step ${at + 1} and the same params.`
  if (continue_token !== undefined) return `Finish step ${at} by calling pua_${step.kind} with continue_token. ${onwards}`
  if (sent)
    return `Step ${at} may have changed the phone, so never run it again. See what it did, and do what is missing. ${onwards}`
  const again = `run again with from_step ${at} and the same params`
  if (error === undefined)
    return `Time ran out before step ${at}. To go on, ${again}. If it stops here again, scroll to the target first.`
  if (stop_reason === "approval_required") return `Once the owner has approved the touch, ${again}.`
  return `Step ${at} was not done. Put right what stopped it and ${again}, or do it yourself. ${isLast ? "" : `In that case use from_step ${at + 1}.`}`.trim()
}

/** The phone is there to be read after a wrong screen, a hold or a write in doubt, but not after its channel has failed. */
export const leavesReadable = (error: ToolError | undefined): boolean =>
  error === undefined || isWrongScreen(error) || error._tag === "ApprovalRequired" || error._tag === "ActionUncertain"

const isObservation = (value: unknown): value is Observation =>
  typeof value === "object" && value !== null && "observation_id" in value

/** The screen as it is now, with the picture that came with the error. */
export const screenAfter = (
  error: ToolError | undefined
): Effect.Effect<{ readonly observation?: Observation }, never, PhoneContext> => {
  const given = error?.details.observation
  const known = isObservation(given) ? given : undefined
  if ((known?.outline ?? known?.nodes) !== undefined || !leavesReadable(error))
    return Effect.succeed({ ...(known && { observation: known }) })
  return Effect.match(observeScreen({}), {
    onSuccess: (seen) => ({ observation: Object.assign(seen, known?.image && { image: known.image }) }),
    onFailure: () => ({ ...(known && { observation: known }) })
  })
}

export const describeStop = (
  stop: Stop,
  flow: Flow,
  at: number,
  step: FlowStep,
  progress: StepProgress
): Effect.Effect<Stopped, never, PhoneContext> =>
  Effect.gen(function* () {
    const { error, ...why } = stop
    const { writes } = yield* Call
    const sent = progress.writesBefore !== undefined && (writes > progress.writesBefore || error?.uncertain === true)
    const from = sent ? at + 1 : at
    // Part of a secret may be in a field, where no mask would know it.
    const concealed = step.secret && sent
    const seen = concealed ? {} : yield* screenAfter(error)
    const screen = "observation" in seen ? (yield* Memory).last?.screen : undefined
    const onScreen = step.goal && screen ? nearestTo(step.goal, screen).map(({ described }) => described) : []
    const nearest = concealed ? [] : (progress.nearest ?? onScreen)
    // The screen and the candidates are given once, and a secret's length not at all.
    const left = ["observation", "nearest", ...(step.secret ? ["characters_total", "characters_confirmed", "actual_length"] : [])]
    return {
      stopped_at: at,
      step: step.summary,
      line: step.line,
      ...why,
      ...(from < flow.steps.length && { from_step: from }),
      next_step: adviceFor(stop, step, at, sent, at === flow.steps.length - 1),
      ...(nearest.length > 0 && { nearest }),
      ...(error && {
        error: { ...toWire(error), ...Object.fromEntries(left.map((field) => [field, undefined])), step_executed: sent }
      }),
      ...seen
    }
  })
