import * as Effect from "effect/Effect"
import { writesSoFar } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { loggedOr } from "../../core/log.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import type { Work } from "../../steps/plan.ts"
import type { Outcome } from "../../steps/sequence.ts"
import { observeScreen } from "../../tools/read/observe.ts"
import type { Flow } from "../file/load.ts"
import type { FlowStep } from "../file/nodes.ts"
import { FlowResult } from "../results.ts"
import { nearestTo } from "./nearest.ts"
import type { StepProgress } from "./perform.ts"
import { isWrongScreen } from "./verdict.ts"

export type Ending = Exclude<Outcome, { readonly _tag: "Done" }>

const adviceFor = (ending: Ending, step: FlowStep, at: number, sent: boolean, isLast: boolean): string => {
  const onwards = isLast ? "It was the last step." : `Then run again with from_step ${at + 1} and the same params.`
  if (ending._tag === "Stopped" && ending.stop.continue_token !== undefined)
    return `Finish step ${at} by calling pua_${step.kind} with continue_token. ${onwards}`
  if (sent)
    return `Step ${at} may have changed the phone, so never run it again. See what it did, and do what is missing. ${onwards}`
  const again = `run again with from_step ${at} and the same params`
  if (ending._tag === "Stopped")
    return `Time ran out before step ${at}. To go on, ${again}. If it stops here again, scroll to the target first.`
  if (ending.error._tag === "ApprovalRequired") return `Once the owner has approved the touch, ${again}.`
  return `Step ${at} was not done. Put right what stopped it and ${again}, or do it yourself. ${isLast ? "" : `In that case use from_step ${at + 1}.`}`.trim()
}

/** For a stop that no `from_step` can go on from: inside a subflow or a loop that has acted, or in a flow with hooks or scripts. */
const adviceToStartOver = (ending: Ending, sent: boolean): string => {
  const over = "The flow cannot go on from here, and running it again repeats what it has done."
  if (ending._tag === "Stopped" && ending.stop.reason === "time_budget")
    return `Time ran out. ${over} \`iphone-use run\` has no time limit.`
  return sent ? `The step may have changed the phone, so see what it did. ${over}` : `The step was not done. ${over}`
}

/** The screen can still be read after a wrong screen, a held touch or an uncertain write, but not after other errors. */
export const leavesReadable = (error: ToolError | undefined): boolean =>
  error === undefined || isWrongScreen(error) || error._tag === "ApprovalRequired" || error._tag === "ActionUncertain"

/** The screen as it is now, with the picture that came with the error. */
export const screenAfter = (error: ToolError | undefined): Work<Pick<FlowResult, "observation">> => {
  const known = error?.observation
  const asKnown = { ...(known && { observation: known }) }
  if ((known?.outline ?? known?.nodes) !== undefined || !leavesReadable(error)) return Effect.succeed(asKnown)
  return observeScreen({}).pipe(
    Effect.map((seen) => ({ observation: Object.assign(seen, known?.image && { image: known.image }) })),
    loggedOr("read the screen after a flow", asKnown)
  )
}

export interface Stopping {
  /** The number of the flow's own step, which may be a block that holds `step`. */
  readonly at: number
  readonly step: FlowStep
  readonly progress: StepProgress
  /** An earlier part of that block has acted. */
  readonly isBegun: boolean
  /** Nothing of that block would have come after `step`. */
  readonly isLast: boolean
}

/** Whether a step's own action may have reached the phone. */
export const wasSent = Effect.fnUntraced(function* ({ writesBefore }: StepProgress, error: ToolError | undefined) {
  return writesBefore !== undefined && ((yield* writesSoFar) > writesBefore || error?.uncertain === true)
})

/** Where and why a replay stopped, and how to go on. */
export const describeStop = Effect.fnUntraced(function* (ending: Ending, stopping: Stopping, { stepCount, resumable }: Flow) {
  const { at, step, progress, isBegun, isLast } = stopping
  const [error, stop] = ending._tag === "Failed" ? [ending.error] : [undefined, ending.stop]
  const sent = yield* wasSent(progress, error)
  const canGoOn = resumable && (sent ? isLast : !isBegun)
  const from = sent ? at + 1 : at
  // A field may hold part of the secret, which the mask would not recognise, so the screen is left out.
  const concealed = step.secret && sent
  const { observation } = concealed ? {} : yield* screenAfter(error)
  const screen = observation && (yield* ScreenReader.last)
  const onScreen = step.traits.awaits && screen ? nearestTo(step.traits.awaits, screen).map(({ described }) => described) : []
  const nearest = concealed ? [] : (progress.nearest ?? onScreen)
  // Dropped from the error: what the result already has, and anything that gives away a secret's length.
  const left = ["observation", "nearest", ...(step.secret ? ["characters_total", "characters_confirmed", "actual_length"] : [])]
  return {
    stopped_at: at,
    step: step.summary,
    line: step.line,
    ...(step.file !== undefined && { file: step.file }),
    stop_reason: error?.code ?? stop?.reason,
    ...(stop?.continue_token && { continue_token: stop.continue_token }),
    ...(canGoOn && from < stepCount && { from_step: from }),
    next_step: canGoOn ? adviceFor(ending, step, at, sent, at === stepCount - 1) : adviceToStartOver(ending, sent),
    ...(nearest.length > 0 && { nearest }),
    ...(error && {
      error: withDetails(error, { ...Object.fromEntries(left.map((field) => [field, undefined])), step_executed: sent })
    }),
    ...(observation && { observation })
  }
})
