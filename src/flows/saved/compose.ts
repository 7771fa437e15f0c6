import { Document, isMap, isScalar, isSeq, type Node, visit } from "yaml"
import type { RecordedStep } from "../../phone/conversation.ts"
import { FORMAT_VERSION } from "../file/format.ts"
import { withParameters, type Written } from "./parameters.ts"

export interface Composed {
  readonly yaml: string
  /** What was typed or set, by the parameter that stands for it. */
  readonly params: Readonly<Record<string, string>>
  /** The steps as they are written. */
  readonly entries: ReadonlyArray<object>
  readonly warnings: ReadonlyArray<string>
}

const LINE_WIDTH = 100

/** Selectors always go on one line, and so does a step that is short. */
const layOut = (entry: unknown, step: Written): void => {
  const args = isMap(entry) ? entry.items[0]?.value : undefined
  if (!isMap(entry) || !isMap(args)) return
  args.flow = JSON.stringify(args).length < LINE_WIDTH - 20
  for (const { value } of args.items) if (isMap(value)) value.flow = true
  if (step.warnings.length > 0) entry.commentBefore = step.warnings.map((warning) => ` ${warning}`).join("\n")
}

/** Recorded steps as a file for a person to edit. */
export const composeFlow = (recorded: ReadonlyArray<RecordedStep>): Composed => {
  const { steps, params } = withParameters(recorded)
  const entries = steps.map(({ op, args }) => ({ [op]: args }))
  const document = new Document<Node>(
    { version: FORMAT_VERSION, ...(Object.keys(params).length > 0 && { params }), steps: entries },
    { aliasDuplicateObjects: false }
  )
  const list = document.get("steps")
  steps.forEach((step, at) => layOut(isSeq(list) ? list.items[at] : undefined, step))
  visit(document, {
    Pair: (_, { value }) => {
      // Quotes keep a text on its line, and show the spaces and marks that cannot be seen.
      if (isScalar(value) && typeof value.value === "string" && /[^\S ]|\p{C}/u.test(value.value)) value.type = "QUOTE_DOUBLE"
    }
  })
  const warnings = steps.flatMap((step, at) => step.warnings.map((warning) => `Step ${at} (${step.op}): ${warning}`))
  return { yaml: document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }), params, entries, warnings }
}
