import * as Predicate from "effect/Predicate"
import type { Recollection, RecordedStep, Resolved } from "../phone/conversation.ts"
import { durableSelector, owningRow, picksOnly } from "../screen/match/durable.ts"
import { matchNodes } from "../screen/match/match.ts"
import type { Screen } from "../screen/screen.ts"
import type { Plan } from "../tools/tool.ts"

/** The most steps that a flow can have, and so the most that are remembered. */
export const MAX_FLOW_STEPS = 200

/** The tools whose calls can be steps of a flow, without `pua_`. */
export const RECORDED_OPS = [
  "launch_app",
  "tap",
  "type_text",
  "set_value",
  "swipe",
  "scroll_find",
  "gesture",
  "press_button",
  "alert",
  "device",
  "wait",
  "collect_list",
  "screenshot"
] as const

export type RecordedOp = (typeof RECORDED_OPS)[number]

/** Arguments that mean something only in the call that they were given to. */
export const PASSING_FIELDS: ReadonlyArray<string> = ["observe", "observation_id", "continue_token", "max_attempts"]

const SELECTOR_FIELDS = ["selector", "to", "expect", "end_selector"]

type Args = Record<string, unknown>

const opOf = ({ tool }: Plan): RecordedOp | undefined => RECORDED_OPS.find((op) => `pua_${op}` === tool)

const spelled = (selector: object): string =>
  JSON.stringify(
    Object.entries(selector)
      .flatMap(([field, value]) => (value === undefined ? [] : [`${field} ${value}`]))
      .toSorted()
  )

/** What a selector turned out to mean. One that was waited out is looked up on the screen from before the step. */
const meaningOf = (given: Args, resolved: ReadonlyArray<Resolved>, before: Screen | undefined): Resolved | undefined => {
  const met = resolved.find(({ selector }) => spelled(selector) === spelled(given))
  if (met !== undefined || before === undefined || typeof given.ref !== "string") return met
  const selector = { ref: given.ref }
  const [node] = matchNodes(before, selector)
  return node && { selector, screen: before, node }
}

/** A caller's own words stay, unless they hit their target only by where it happened to be. */
const holdsAsGiven = ({ selector, screen, node }: Resolved, touched: boolean): boolean => {
  if (selector.ref !== undefined) return false
  if (!touched) return true
  if (selector.index !== undefined) return false
  if (selector.predicate !== undefined) return true
  return picksOnly(screen, selector, node) && (selector.row !== undefined || owningRow(screen, node) === undefined)
}

const toStep = (op: RecordedOp, input: Args, memory: Recollection, before: Screen | undefined): RecordedStep => {
  const args = Object.fromEntries(
    Object.entries(input).filter(([field, value]) => value !== undefined && !PASSING_FIELDS.includes(field))
  )
  const warnings: Array<string> = []
  if (op === "tap" && memory.answered !== undefined)
    return toStep("alert", { button: memory.answered, expect: args.expect }, memory, before)
  for (const field of SELECTOR_FIELDS) {
    const given = args[field]
    if (!Predicate.isRecord(given)) continue
    const meant = meaningOf(given, field === "expect" ? memory.resolved.toReversed() : memory.resolved, before)
    if (meant !== undefined && !holdsAsGiven(meant, op !== "wait" && (field === "selector" || field === "to"))) {
      const { selector, positional } = durableSelector(meant.screen, meant.node)
      args[field] = selector
      if (positional) warnings.push(`Its ${field} goes by position, since no text tells the target apart.`)
    } else if (given.ref !== undefined) {
      delete args[field]
      warnings.push(`Its ${field} was a ref to something that was no longer known, and is left out.`)
    }
  }
  if ((args.x ?? args.to_x ?? args.region) !== undefined)
    warnings.push("It goes by coordinates, which hold only while the screen's size and layout stay the same.")
  return { op, args, warnings }
}

const keep = ({ recording }: Recollection, step: RecordedStep): void => {
  const gap = recording.gap ? ["A step before it changed the phone and then failed, and is left out."] : []
  // A text from a page source is a slice that keeps the whole source in memory. A copy is not.
  recording.steps.push(structuredClone({ ...step, warnings: [...gap, ...step.warnings] }))
  recording.steps.splice(0, recording.steps.length - MAX_FLOW_STEPS)
  recording.unsaved++
  recording.gap = false
}

/** Notes a call that succeeded, from what it has read already. `before` is the last screen from before it. */
export const record = (memory: Recollection, plan: Plan, result: object, before: Screen | undefined): void => {
  const { recording } = memory
  const op = opOf(plan)
  if (op === undefined || !Predicate.isRecord(plan.input)) return
  const { continue_token, expect, max_swipes: _, ...input } = plan.input
  if ((op === "alert" && input.button === undefined) || input.action === "get_clipboard") return
  if (op === "collect_list" && continue_token !== undefined) {
    // The list was wanted beyond its first pages, and a replay has nobody to ask for the rest.
    const at = recording.steps.findLastIndex((step) => step.op === op)
    const begun = recording.steps[at]
    if (begun !== undefined) recording.steps[at] = { ...begun, args: { ...begun.args, max_pages: 200 } }
    return
  }
  // What was there before a submission would stop every replay, since it proves nothing.
  const proof = "expect_held_before" in result ? {} : { expect }
  const reach = op === "scroll_find" ? { through_list: true } : {}
  const step = continue_token === undefined ? toStep(op, { ...input, ...reach, ...proof }, memory, before) : recording.unfinished
  if (recording.unfinished !== undefined && continue_token === undefined) recording.gap = true
  recording.unfinished = "input_complete" in result ? structuredClone(step) : undefined
  const pointless = op === "wait" && step?.args.selector === undefined
  if (step !== undefined && recording.unfinished === undefined && !pointless) keep(memory, step)
}

/** Notes that a call changed the phone and then failed. Scrolling is no loss, since a replay scrolls by itself. */
export const recordGap = ({ recording }: Recollection, plan: Plan): void => {
  const op = opOf(plan)
  recording.gap ||= op !== undefined && !["scroll_find", "swipe", "collect_list"].includes(op)
}
