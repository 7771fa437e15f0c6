import * as Predicate from "effect/Predicate"
import type { RecordedStep, Recording } from "../phone/conversation.ts"
import type { Meaning, Resolved } from "../phone/target/meaning.ts"
import { durableSelector, owningRow, picksOnly } from "../screen/match/durable.ts"
import { matchNodes, type Selector } from "../screen/match/match.ts"
import { isSparse } from "../screen/picture/sparse.ts"
import { isOcr, OCR } from "../screen/picture/text.ts"
import { type Screen, treeOf } from "../screen/screen.ts"
import { cluesOf } from "./clues.ts"
import { resolvedAmong } from "./listing.ts"
import type { Plan, Review } from "./plan.ts"

/** The most steps that a flow can have, and so the most that are remembered. */
export const MAX_FLOW_STEPS = 200

/** Arguments that mean something only in the call that they were given to. */
export const PER_CALL_FIELDS: ReadonlyArray<string> = ["observe", "observation_id", "continue_token", "max_attempts", "changed"]

const SELECTOR_FIELDS = ["selector", "to", "expect", "end_selector"]

type Args = Record<string, unknown>

/** A tool as a batch or a flow names it. */
export const opOf = (tool: string): string => tool.replace(/^pua_/, "")

const spelled = (selector: object): string =>
  JSON.stringify(
    Object.entries(selector)
      .flatMap(([field, value]) => (value === undefined ? [] : [`${field} ${value}`]))
      .toSorted()
  )

/** The node that a selector matched. A ref that has gone, as after a wait for `gone`, is looked up on the earlier screen. */
const meaningOf = (given: Args, resolved: ReadonlyArray<Resolved>, before: Screen | undefined): Resolved | undefined => {
  const met = resolved.find(({ selector }) => spelled(selector) === spelled(given))
  if (met !== undefined || before === undefined || typeof given.ref !== "string") return met
  const selector = { ref: given.ref }
  const [node] = matchNodes(before, selector)
  return node && { selector, screen: before, node }
}

/** Whether the caller's selector can be recorded as it is. A ref cannot, nor one that hit its target only by position. */
const isDurable = ({ selector, screen, node }: Resolved, touched: boolean): boolean => {
  if (selector.ref !== undefined) return false
  if (!touched) return true
  if (selector.index !== undefined) return false
  if (selector.predicate !== undefined) return true
  return picksOnly(screen, selector, node) && (selector.row !== undefined || owningRow(screen, node) === undefined)
}

/**
 * The type `ocr` makes a replay read the picture of a page that has a tree. Where the picture is read anyway it is left out,
 * so that the step still works once the app can be read.
 */
const forPicture = (selector: Selector, screen: Screen): Selector => {
  const { type: _, ...rest } = selector
  return isSparse(treeOf(screen)) && (rest.label ?? rest.label_contains) !== undefined ? rest : { type: OCR, ...rest }
}

/** What is known of a call when it ends. */
export interface Happened {
  readonly meanings: ReadonlyArray<Meaning>
  /** The last screen from before it. */
  readonly before: Screen | undefined
}

const toStep = (plan: Plan, input: Args, { meanings, before }: Happened, recording: Recording): RecordedStep => {
  // An alert's button is recorded by its label, however it was pressed.
  const answer = meanings.find((each) => "button" in each)
  const asked: Args = answer === undefined ? input : { ...answer, expect: input.expect }
  const args = Object.fromEntries(
    Object.entries(asked).filter(([field, value]) => value !== undefined && !PER_CALL_FIELDS.includes(field))
  )
  const [resolved, warnings] = [resolvedAmong(meanings), new Array<string>()]
  const target = Predicate.isRecord(args.selector) ? meaningOf(args.selector, resolved, before) : undefined
  for (const field of SELECTOR_FIELDS) {
    const given = args[field]
    if (!Predicate.isRecord(given)) continue
    const meant = meaningOf(given, field === "expect" ? resolved.toReversed() : resolved, before)
    if (
      meant !== undefined &&
      !isDurable(meant, plan.inFlow?.onlyWaits === undefined && (field === "selector" || field === "to"))
    ) {
      const { selector, positional } = durableSelector(meant.screen, meant.node)
      args[field] = selector
      if (positional) warnings.push(`Its ${field} goes by position, since no text tells the target apart.`)
    } else if (given.ref !== undefined) {
      delete args[field]
      warnings.push(`Its ${field} was a ref to something that was no longer known, and is left out.`)
    }
    if (meant !== undefined && isOcr(meant.node)) args[field] = forPicture(args[field] ?? {}, meant.screen)
  }
  if ((args.x ?? args.to_x ?? args.region) !== undefined)
    warnings.push("It goes by coordinates, which hold only while the screen's size and layout stay the same.")
  const step = {
    op: answer === undefined ? opOf(plan.tool) : "alert",
    args,
    warnings,
    call: recording.calls,
    opens: plan.inFlow?.opens
  }
  // A text from a page source is a slice that keeps the whole source in memory. A copy is not.
  return structuredClone({ ...step, ...cluesOf(step, target, recording.steps) })
}

/** The warnings that are about one step alone, as they begin. */
export const ABOUT_ITS_STEP = new RegExp(
  `^(?:Its (?:${SELECTOR_FIELDS.join("|")}) (?:goes by|was a ref|means the one)|It goes by coordinates,)`
)

export const GAP = "A step before it changed the phone and then failed, and is left out."

const keep = ({ steps, unsaved, gap, hadBreak, calls, idleSince, seen }: Recording, step: RecordedStep): Recording => ({
  calls,
  idleSince,
  seen,
  steps: [...steps, { ...step, warnings: gap ? [GAP, ...step.warnings] : step.warnings, afterBreak: hadBreak }].slice(
    -MAX_FLOW_STEPS
  ),
  unsaved: unsaved + 1
})

/** The recording after a call that succeeded. It sends no request to the phone. */
export const record = (recording: Recording, plan: Plan, { recorded = {}, stop }: Review, happened: Happened): Recording => {
  if (plan.inFlow === undefined || recorded === false || !Predicate.isRecord(plan.input)) return recording
  const { steps, unfinished } = recording
  const [op, continues] = [opOf(plan.tool), stop?.reason === "input_continues"]
  if (plan.input.continue_token !== undefined) {
    // A continuation is no step of its own: it finishes the one that began it, or changes its arguments.
    if (unfinished?.op === op) return continues ? recording : keep(recording, unfinished)
    const begun = steps.findLast((step) => step.op === op)
    return {
      ...recording,
      steps: steps.map((step) => (step === begun ? { ...step, args: { ...step.args, ...recorded } } : step))
    }
  }
  const step = toStep(plan, { ...plan.input, ...recorded }, happened, recording)
  const rest = { ...recording, unfinished: undefined, gap: recording.gap === true || unfinished !== undefined }
  if (continues) return { ...rest, unfinished: step }
  const lostItsPoint = plan.inFlow.onlyWaits !== undefined && step.args.selector === undefined
  return lostItsPoint ? rest : keep(rest, step)
}

/** The recording after a call that failed, and perhaps changed the phone first. */
export const recordFailure = (recording: Recording, { inFlow }: Plan, executed: boolean): Recording => ({
  ...recording,
  hadFailure: true,
  ...(executed && inFlow !== undefined && !inFlow.onlyScrolls && { gap: true })
})

/** A model takes seconds between calls. A longer pause is the person's turn. */
const BREAK_MILLIS = 120_000
/** With a text unsent or an error unanswered, that turn is likely to be an approval or a password for the same job. */
const LONG_BREAK_MILLIS = 900_000

/** The recording as a call begins, at the time `now`. */
export const recordCall = (recording: Recording, tool: string, now: number): Recording => {
  const { steps, calls = 0, idleSince = now, hadBreak, hadFailure } = recording
  const last = steps.at(-1)
  const isMidJob = hadFailure === true || (last?.op === "type_text" && last.args.submit !== true)
  const isBreak =
    tool === "pua_flow" || (tool === "pua_ready" && !isMidJob) || now - idleSince >= (isMidJob ? LONG_BREAK_MILLIS : BREAK_MILLIS)
  return { ...recording, calls: calls + 1, hadBreak: hadBreak === true || isBreak }
}
