import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { hasTimeFor } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import type { Work } from "../steps/plan.ts"
import { noteReturn } from "../wda/journal.ts"
import { type Assumption, hasFailed, WAYS_OUT } from "../wda/lessons.ts"

/** The result of one trial. `detail` is in our own words, so it holds nothing from the screen. */
export interface Check {
  readonly name: string
  readonly ok: boolean
  readonly ms: number
  readonly detail: string
}

export interface Skipped {
  readonly name: string
  readonly detail: string
}

export type TrialResult = boolean | { readonly untried: string }

export interface Trial {
  readonly name: string
  /** What holds if it passes. */
  readonly claim: string
  /** What a failure means for the user. It is shown when there is no fallback to name. */
  readonly otherwise?: string
  readonly run: Work<TrialResult, ToolError>
  /** It puts things back, so it runs even when time is short. */
  readonly tidies?: boolean
}

/** After these, nothing more can be asked of the phone. */
const endsTheRun = (error: ToolError): boolean =>
  error.transport_error !== undefined ||
  ["PhoneLocked", "PreviewPaused", "PolicyDenied", "StateUnavailable", "NotReady"].includes(error._tag)

const isAssumption = (name: string): name is Assumption => Object.hasOwn(WAYS_OUT, name)

const detailOf = Effect.fnUntraced(function* ({ name, claim, otherwise }: Trial, outcome: Either.Either<boolean, ToolError>) {
  if (Either.getOrUndefined(outcome) === true) return `${claim}.`
  const wayOut = isAssumption(name) && (yield* hasFailed(name)) ? `From now on, ${WAYS_OUT[name]}.` : otherwise
  return [
    `Not so${Either.isLeft(outcome) ? ` (${outcome.left.code})` : ""}: ${claim}.`,
    ...(wayOut === undefined ? [] : [wayOut])
  ].join(" ")
})

/** Runs trials in turn, and tells `onCheck` of each as it ends. */
export const runTrials = Effect.fnUntraced(function* (
  trials: ReadonlyArray<Trial>,
  onCheck: (check: Check | Skipped) => Effect.Effect<void>
) {
  const [checks, skipped] = [new Array<Check>(), new Array<Skipped>()]
  let stoppedBy: ToolError | undefined
  for (const trial of trials) {
    const startedAt = yield* Clock.currentTimeMillis
    const inTime = trial.tidies === true || (yield* hasTimeFor(0))
    const why = stoppedBy === undefined ? (inTime ? undefined : "Time ran out.") : "The phone could not be used."
    const outcome: Either.Either<TrialResult, ToolError> =
      why === undefined ? yield* Effect.either(trial.run) : Either.right({ untried: why })
    const verdict = Either.getOrElse(outcome, () => false)
    if (typeof verdict === "object") {
      skipped.push({ name: trial.name, detail: verdict.untried })
      yield* onCheck({ name: trial.name, detail: verdict.untried })
      continue
    }
    if (Either.isLeft(outcome) && endsTheRun(outcome.left)) stoppedBy = outcome.left
    // Reading the screen clears the unconfirmed write, so that the next trial may act. The write is never repeated.
    else if (Either.isLeft(outcome) && outcome.left.uncertain)
      yield* logged("look after a write in doubt")(Effect.zipRight(ScreenReader.settled(), noteReturn(true)))
    const detail = yield* detailOf(
      trial,
      Either.map(outcome, () => verdict)
    )
    const check = { name: trial.name, ok: verdict, ms: (yield* Clock.currentTimeMillis) - startedAt, detail }
    checks.push(check)
    yield* onCheck(check)
  }
  return { checks, skipped, stoppedBy }
})
