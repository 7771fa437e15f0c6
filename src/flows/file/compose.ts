import * as Predicate from "effect/Predicate"
import { Document, isMap, isScalar, isSeq, type Node, visit } from "yaml"
import type { RecordedStep } from "../../phone/conversation.ts"
import { FORMAT_VERSION } from "./format.ts"
import { escapePlaceholders, PARAMETER_NAME, placeholder } from "./placeholders.ts"

export interface Composed {
  readonly yaml: string
  /** The text that was typed, by the parameter that stands for it. */
  readonly params: Readonly<Record<string, string>>
}

/** An unused parameter name for a step's typed text, taken from its field's label if there is one. */
const parameterFor = ({ op, args: { selector } }: RecordedStep, taken: ReadonlyMap<string, string>): string => {
  const said = Predicate.isRecord(selector)
    ? (selector.label ?? selector.name ?? selector.label_contains ?? selector.row)
    : undefined
  const words =
    (typeof said === "string" ? said : "")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]{1,20}/gu)
      ?.slice(0, 3)
      .join("_") ?? ""
  const stem = PARAMETER_NAME.test(words) ? words : op === "device" ? "clipboard" : "text"
  let name = stem
  for (let nth = 2; taken.has(name); nth++) name = `${stem}_${nth}`
  return name
}

const mapTexts = (value: unknown, change: (text: string) => string): unknown => {
  if (typeof value === "string") return change(value)
  if (!Predicate.isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([field, each]) => [field, mapTexts(each, change)]))
}

/** Adds a step's typed text to `params`. An `expect` or `wait` for that text uses the parameter; a touch's target does not. */
const entryFor = (step: RecordedStep, params: Map<string, string>): object => {
  const { op, args } = step
  const own = typeof args.text === "string" ? parameterFor(step, params) : undefined
  if (own !== undefined) params.set(own, String(args.text))
  const following = (text: string): string => {
    const name = [...params].findLast(([, typed]) => typed === text)?.[0]
    return name === undefined ? escapePlaceholders(text) : placeholder(name)
  }
  const written = Object.entries(args).map(([field, value]) => {
    if (field === "text" && own !== undefined) return [field, placeholder(own)]
    const isCheck = field === "expect" || (op === "wait" && field === "selector")
    return [field, mapTexts(value, isCheck ? following : escapePlaceholders)]
  })
  return { [op]: Object.fromEntries(written) }
}

const LINE_WIDTH = 100

/** Selectors always go on one line, and so does a step that is short. */
const layOut = (entry: unknown, step: RecordedStep): void => {
  const args = isMap(entry) ? entry.items[0]?.value : undefined
  if (!isMap(entry) || !isMap(args)) return
  args.flow = JSON.stringify(args).length < LINE_WIDTH - 20
  for (const { value } of args.items) if (isMap(value)) value.flow = true
  if (step.warnings.length > 0) entry.commentBefore = step.warnings.map((warning) => ` ${warning}`).join("\n")
}

/** Recorded steps as a file for a person to edit. */
export const composeFlow = (recorded: ReadonlyArray<RecordedStep>): Composed => {
  const typed = new Map<string, string>()
  const steps = recorded.map((step) => entryFor(step, typed))
  const params = Object.fromEntries(typed)
  const document = new Document<Node>(
    { version: FORMAT_VERSION, ...(typed.size > 0 && { params }), steps },
    { aliasDuplicateObjects: false }
  )
  const entries = document.get("steps")
  recorded.forEach((step, at) => layOut(isSeq(entries) ? entries.items[at] : undefined, step))
  visit(document, {
    Pair: (_, { value }) => {
      // Quotes keep a text on its line, and show the spaces and marks that cannot be seen.
      if (isScalar(value) && typeof value.value === "string" && /[^\S ]|\p{C}/u.test(value.value)) value.type = "QUOTE_DOUBLE"
    }
  })
  return { yaml: document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }), params }
}
