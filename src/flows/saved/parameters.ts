// Turns each value that was typed or set into a parameter, and makes whatever went by that value follow it.
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import type { RecordedStep } from "../../phone/conversation.ts"
import { parseSwitch } from "../../screen/match/values.ts"
import {
  escapePlaceholders,
  MAX_PLACEHOLDERS,
  PARAMETER_NAME,
  type Piece,
  placeholder,
  templateOf
} from "../file/placeholders.ts"

/** The arguments of each kind of step that are such values, and what each is called if its target has no name. */
const VALUES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  type_text: { text: "text" },
  set_value: { value: "value" },
  collect_list: { contains: "contains" },
  device: { text: "clipboard", url: "url", latitude: "latitude", longitude: "longitude", appearance: "appearance" }
}

interface Parameter {
  readonly name: string
  readonly value: string
  /** Other texts can follow it. A switch's "on" cannot be told from the word. */
  readonly leads: boolean
}

const selectorOf = ({ args: { selector } }: RecordedStep): Record<string, unknown> =>
  Predicate.isRecord(selector) ? selector : {}

/** An unused name, made from the label of the step's target if that says more than the value does. */
const nameFor = (said: unknown, value: string, otherwise: string, taken: ReadonlyArray<Parameter>): string => {
  const words = (typeof said === "string" && said !== value ? said : "").toLowerCase().match(/[\p{L}\p{M}\p{N}]{1,20}/gu)
  const joined = words?.slice(0, 3).join("_") ?? ""
  const stem = PARAMETER_NAME.test(joined) ? joined : otherwise
  let name = stem
  for (let nth = 2; taken.some((each) => each.name === name); nth++) name = `${stem}_${nth}`
  return name
}

const WORD = /[\p{L}\p{N}]/u

const isWholeAt = (text: string, value: string, at: number): boolean =>
  text.startsWith(value, at) && !WORD.test(text.charAt(at - 1)) && !WORD.test(text.charAt(at + value.length))

/** Splits a text at the values that it has as whole words, such as the hour and the minutes in "07:45". */
const piecesIn = (text: string, params: ReadonlyArray<Parameter>): ReadonlyArray<Piece> => {
  const pieces: Array<Piece> = []
  const used: Array<Parameter> = []
  let from = 0
  for (let at = 0; at < text.length && used.length < MAX_PLACEHOLDERS; at++) {
    const fitting = at < from ? [] : params.filter(({ value, leads }) => leads && isWholeAt(text, value, at))
    const longest = fitting.filter(({ value }) => fitting.every((other) => other.value.length <= value.length))
    // Of equal values the latest is meant, unless the text has each of them in turn, as "07:07" does.
    const left = text.slice(at).split(longest[0]?.value ?? text).length - 1
    const meant = longest.at(-Math.min(left, longest.length))
    if (meant === undefined) continue
    pieces.push(text.slice(from, at), { name: meant.name })
    used.push(meant)
    from = at + meant.value.length
  }
  return [...pieces, text.slice(from)]
}

const escaped = (value: unknown): unknown => {
  if (typeof value === "string") return escapePlaceholders(value)
  if (Array.isArray(value)) return value.map(escaped)
  return Predicate.isRecord(value) ? Record.map(value, escaped) : value
}

const TEXT_FIELDS = ["label", "label_contains", "value", "row"]

/** A check follows a value wherever its text has it. */
const asCheck = (selector: Record<string, unknown>, params: ReadonlyArray<Parameter>): unknown =>
  Record.map(selector, (text, field) =>
    typeof text === "string" && (TEXT_FIELDS.includes(field) || field === "name")
      ? templateOf(piecesIn(text, params))
      : escaped(text)
  )

/** A target follows only if it is a row, or in one, whose title is nothing but values. No parameter may choose a button. */
const asTarget = (selector: Record<string, unknown>, isRow: boolean, params: ReadonlyArray<Parameter>): unknown =>
  Record.map(selector, (text, field) => {
    if (typeof text !== "string" || !(field === "row" || (isRow && TEXT_FIELDS.includes(field)))) return escaped(text)
    const pieces = piecesIn(text, params)
    return pieces.some((piece) => typeof piece === "string" && WORD.test(piece)) ? escaped(text) : templateOf(pieces)
  })

export interface Written {
  readonly op: string
  readonly args: Readonly<Record<string, unknown>>
  readonly warnings: ReadonlyArray<string>
}

export const withParameters = (
  steps: ReadonlyArray<RecordedStep>
): { readonly steps: ReadonlyArray<Written>; readonly params: Readonly<Record<string, string>> } => {
  const params: Array<Parameter> = []
  const add = (said: unknown, value: string, otherwise: string, leads = true): string => {
    const name = nameFor(said, value, otherwise, params)
    params.push({ name, value, leads: leads && value !== "" })
    return placeholder(name)
  }
  /** The selector of a row that was picked from what a typed text found, and what has to be said of it. */
  const pickedBy = (step: RecordedStep): readonly [selector: unknown, ...warnings: Array<string>] => {
    const [selector, { found }] = [selectorOf(step), step]
    const target = asTarget(selector, step.isRow === true || step.op === "scroll_find", params)
    const typed = params.findLast(({ value }) => value === found?.by)
    const field = TEXT_FIELDS.findLast((each) => typeof selector[each] === "string")
    const follows = JSON.stringify(target) !== JSON.stringify(escaped(selector))
    if (follows || typed === undefined || field === undefined) return [target]
    const title = String(selector[field])
    if (found?.type === undefined) return [{ ...Record.map(selector, escaped), [field]: add(undefined, title, "result") }]
    return [
      { type: found.type, label_contains: placeholder(typed.name) },
      `Its selector means the one row that has the typed text, which was ${JSON.stringify(title)}.`
    ]
  }
  const written = steps.map((step): Written => {
    const { op, args } = step
    const { label, name, label_contains, row } = selectorOf(step)
    const [selector, ...warnings] = op === "wait" ? [asCheck(selectorOf(step), params)] : pickedBy(step)
    const own = Object.entries(VALUES[op] ?? {}).flatMap(([field, otherwise]) => {
      const value = String(args[field])
      const isSwitch = op === "set_value" && !/\d/.test(value) && parseSwitch(value) !== undefined
      const said = label ?? name ?? label_contains ?? row ?? step.called
      return args[field] === undefined ? [] : [[field, add(said, value, otherwise, !isSwitch)] as const]
    })
    const changed = {
      ...Object.fromEntries(own),
      ...(args.selector !== undefined && { selector }),
      ...(Predicate.isRecord(args.expect) && { expect: asCheck(args.expect, params) })
    }
    return { op, args: { ...Record.map(args, escaped), ...changed }, warnings: [...step.warnings, ...warnings] }
  })
  return { steps: written, params: Object.fromEntries(params.map(({ name, value }) => [name, value])) }
}
