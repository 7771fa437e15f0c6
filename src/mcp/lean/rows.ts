import type { RowData } from "../../core/shapes.ts"
import { unmistakable } from "../../screen/outline/outline.ts"
import { partsOf } from "../../screen/text.ts"

/** A row as an outline would give it. Its label and its value are added only where they say what its texts do not. */
const lineOf = ({ type, label = "", name = "", value = "", texts }: RowData): string => {
  const adds = (text: string): boolean => partsOf(text).some((part) => !texts.some((each) => each.includes(part)))
  const words = label !== "" && adds(label) ? [label, ...texts] : texts
  const parts = [
    words.map(unmistakable).join(" | "),
    words.length === 0 && name !== "" ? `id=${unmistakable(name)}` : "",
    value === "" || texts.includes(value) ? "" : `=${unmistakable(value)}`
  ]
  return parts.filter((part) => part !== "").join(" ") || `[${type} with no text]`
}

/** One line for each row, and a line in brackets wherever the section changes. */
export const linesOf = (rows: ReadonlyArray<RowData>): ReadonlyArray<string> =>
  rows.flatMap((row, at) => {
    const heading = row.section === undefined ? "[no section]" : `[section ${unmistakable(row.section)}]`
    return row.section === rows[at - 1]?.section ? [lineOf(row)] : [heading, lineOf(row)]
  })
