// Makes a flow of the steps that a conversation has recorded.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { omit } from "effect/Struct"
import { InvalidArgument } from "../../core/errors.ts"
import { Conversation, type RecordedStep, type Recording } from "../../phone/conversation.ts"
import { GAP, MAX_FLOW_STEPS } from "../../steps/recording.ts"
import { Store } from "../../store/store.ts"
import { loadFlow } from "../file/load.ts"
import { fileFor } from "../file/saved.ts"
import type { SavedFlow } from "../results.ts"
import { composeFlow } from "./compose.ts"
import { launchFor, startOfJob } from "./job.ts"
import { lineFor, numbered } from "./lines.ts"
import { noteSeen, replaceFlow } from "./versions.ts"

type Steps = ReadonlyArray<RecordedStep>

/** The last so many steps, the present job, or all since the last save. */
export type Extent = number | "job" | "unsaved"

const NOTHING_RECORDED =
  "There are no steps to save. A flow is made of the actions that succeeded in this process since its last save, and each " +
  "command-line call is a process of its own. Record through the MCP server or the library, or write the file by hand."

const countOf = ({ steps, unsaved }: Recording, extent: Extent): Either.Either<number, InvalidArgument> => {
  const refuse = (why: string) => Either.left(new InvalidArgument(why, { recorded_steps: steps.length }))
  if (steps.length === 0) return Either.left(new InvalidArgument(NOTHING_RECORDED))
  if (typeof extent === "number")
    return extent <= steps.length
      ? Either.right(extent)
      : refuse(`arguments.steps is ${extent}, and only ${steps.length} have been recorded. Reads are not steps.`)
  if (unsaved === 0) return refuse("There are no steps to save since the last save. Pass steps to save the last so many again.")
  const candidates = steps.slice(-unsaved)
  const start = extent === "job" ? startOfJob(candidates) : 0
  return start === 0 && unsaved > steps.length
    ? refuse(
        `There have been ${unsaved} steps since the last save, and a flow has ${MAX_FLOW_STEPS} at most. Pass steps to save the last so many.`
      )
    : Either.right(candidates.length - start)
}

const stepInWords = ({ op, args }: RecordedStep): string => lineFor({ [op]: omit(args, "expect") })

const JOBS_NAMED = 3

/** The jobs among `earlier`, the latest first, each with the `steps` that would take it along with the `count` steps after them. */
const jobsIn = (earlier: Steps, count: number, most = JOBS_NAMED): ReadonlyArray<string> => {
  const start = startOfJob(earlier)
  const [first, ...rest] = earlier.slice(start)
  if (first === undefined || most === 0) return []
  const [all, last] = [count + rest.length + 1, rest.at(-1)]
  const span = last === undefined ? stepInWords(first) : `${stepInWords(first)} … ${stepInWords(last)}`
  return [`steps:${all} adds ${span}`, ...jobsIn(earlier.slice(0, start), all, most - 1)]
}

/** What failed before a flow opens its app has nothing to do with the flow. */
const withoutGap = (step: RecordedStep): RecordedStep => ({ ...step, warnings: step.warnings.filter((each) => each !== GAP) })

export const saveFlow = Effect.fnUntraced(function* (name: string, extent: Extent) {
  const recording = yield* Conversation.recording
  const { steps: known, unsaved } = recording
  const count = yield* countOf(recording, extent)
  const [earlier, taken] = [unsaved > count ? known.slice(-unsaved, -count) : [], known.slice(-count)]
  const launch = extent === "job" && taken[0] ? launchFor(earlier, taken[0]) : undefined
  const steps = (launch === undefined ? taken : [launch, ...taken]).map((step, at) =>
    at === 0 && step.opens ? withoutGap(step) : step
  )
  const { yaml, params, entries, warnings: ofSteps } = composeFlow(steps)
  const saved = yield* fileFor(yield* Store, name)
  const previous = yield* replaceFlow(saved.path, yaml)
  yield* noteSeen(saved.path, yaml, steps)
  yield* Conversation.record((now) => ({ ...now, unsaved: now.unsaved - unsaved }))
  const checked = yield* Effect.either(loadFlow(saved.path, {}))
  const leftOut = unsaved - steps.length
  const warnings = [
    ...(previous === undefined ? [] : [`It replaces a different flow of that name, which is kept as ${previous}.`]),
    ...(extent === "job" && leftOut > 0 && !steps[0]?.opens
      ? ["It opens no app, so it runs only from the page that step 0 is on."]
      : []),
    ...ofSteps,
    ...(Either.isLeft(checked) ? [`It has to be edited before it can run. ${checked.left.message}`] : [])
  ]
  const why = extent === "job" ? " that seem to be of other jobs" : ""
  return {
    ...saved,
    steps: steps.length,
    lines: numbered(entries),
    params,
    ...(leftOut > 0 && {
      left_out: [`Earlier steps${why}: ${leftOut}. To take more, save again with steps.`, ...jobsIn(earlier, count)]
    }),
    ...(previous && { previous }),
    ...(warnings.length > 0 && { warnings })
  } satisfies SavedFlow
})
