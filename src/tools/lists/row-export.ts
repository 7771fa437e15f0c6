import * as Effect from "effect/Effect"
import { join } from "node:path"
import { RowData } from "../../core/shapes.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"

export type ExportFormat = "csv" | "json"

const AMOUNT = /^[+-][$€£¥￥]?\d+([.,]\d+)*%?$/
const STARTS_A_FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/

/** A spreadsheet runs a cell that begins like a formula. An apostrophe keeps it text, and an amount stays a number. */
const asCell = (text: string): string => (STARTS_A_FORMULA.test(text) && !AMOUNT.test(text) ? `'${text}` : text)

/** One line for each row, below a header line. The byte-order mark tells Excel that the file is UTF-8. */
const toCsv = (rows: ReadonlyArray<RowData>): Effect.Effect<string> =>
  Effect.map(
    Effect.promise(() => import("csv-stringify/sync")),
    ({ stringify }) => {
      const sections = rows.some((row) => row.section !== undefined)
      const width = rows.reduce((widest, row) => Math.max(widest, row.texts.length), 1)
      const line = (section: string, text: (column: number) => string): ReadonlyArray<string> =>
        [...(sections ? [section] : []), ...Array.from({ length: width }, (_, column) => text(column))].map(asCell)
      const lines = [
        line("section", (column) => `text_${column + 1}`),
        ...rows.map((row) => line(row.section ?? "", (column) => row.texts[column] ?? ""))
      ]
      // A row with no text would otherwise be a blank line, which readers skip.
      return stringify(lines, { bom: true, quoted_empty: width === 1 && !sections })
    }
  )

const toJson = (rows: ReadonlyArray<RowData>): string => `[\n${rows.map((row) => JSON.stringify(row)).join(",\n")}\n]\n`

/** Saves rows in the state directory, and gives the path of the file. */
export const exportRows = Effect.fnUntraced(function* (rows: ReadonlyArray<RowData>, stem: string, format: ExportFormat) {
  const files = yield* Store
  const name = join(PATHS.exports, `${stem}.${format}`)
  yield* files.writeBytes(name, format === "csv" ? yield* toCsv(rows) : toJson(rows))
  return files.path(name)
})
