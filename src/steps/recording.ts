import * as Predicate from "effect/Predicate"
import type { RecordedStep, Recording } from "../phone/conversation.ts"
import type { Meaning, Resolved } from "../phone/target/meaning.ts"
import { durableSelector, owningRow, picksOnly } from "../screen/match/durable.ts"
import { matchNodes, type Selector } from "../screen/match/match.ts"
import { isSparse } from "../screen/picture/sparse.ts"
import { isOcr, OCR } from "../screen/picture/text.ts"
import { type Screen, treeOf } from "../screen/screen.ts"
import type { Plan, Review } from "./plan.ts"

/** The most steps that a flow can have, and so the most that are remembered. */
export const MAX_FLOW_STEPS = 200

/** Arguments that mean something only in the call that they were given to. */
export const PER_CALL_FIELDS: ReadonlyArray<string> = ["observe", "observation_id", "continue_token", "max_attempts"]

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

export const resolvedAmong = (meanings: ReadonlyArray<Meaning>): ReadonlyArray<Resolved> =>
  meanings.filter((each) => "node" in each)

const toStep = (plan: Plan, input: Args, { meanings, before }: Happened): RecordedStep => {
  // An alert's button is recorded by its label, however it was pressed.
  const answer = meanings.find((each) => "button" in each)
  const asked: Args = answer === undefined ? input : { ...answer, expect: input.expect }
  const args = Object.fromEntries(
    Object.entries(asked).filter(([field, value]) => value !== undefined && !PER_CALL_FIELDS.includes(field))
  )
  const [resolved, warnings] = [resolvedAmong(meanings), new Array<string>()]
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
  // A text from a page source is a slice that keeps the whole source in memory. A copy is not.
  return structuredClone({ op: answer === undefined ? opOf(plan.tool) : "alert", args, warnings })
}

const GAP = "A step before it changed the phone and then failed, and is left out."

const keep = ({ steps, unsaved, gap }: Recording, step: RecordedStep): Recording => ({
  steps: [...steps, gap ? { ...step, warnings: [GAP, ...step.warnings] } : step].slice(-MAX_FLOW_STEPS),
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
  const step = toStep(plan, { ...plan.input, ...recorded }, happened)
  const rest = { ...recording, unfinished: undefined, gap: recording.gap === true || unfinished !== undefined }
  if (continues) return { ...rest, unfinished: step }
  const lostItsPoint = plan.inFlow.onlyWaits !== undefined && step.args.selector === undefined
  return lostItsPoint ? rest : keep(rest, step)
}

/** The recording after a call that changed the phone and then failed. */
export const recordGap = (recording: Recording, { inFlow }: Plan): Recording =>
  inFlow === undefined || inFlow.onlyScrolls ? recording : { ...recording, gap: true }
