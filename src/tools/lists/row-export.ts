import * as Effect from "effect/Effect"
import { join } from "node:path"
import { inColumns } from "../../screen/lists/columns.ts"
import type { PageRow } from "../../screen/lists/join.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"

export type ExportFormat = "csv" | "json"

type ExportedRow = Pick<PageRow, "data" | "places">

const AMOUNT = /^[+-][$€£¥￥]?\d+([.,]\d+)*%?$/
const STARTS_A_FORMULA = /^\s*[=+\-@＝＋－＠]|^[\t\r]/

/** A spreadsheet runs a cell that begins like a formula. An apostrophe keeps it text, and an amount stays a number. */
const asCell = (text: string): string => (STARTS_A_FORMULA.test(text) && !AMOUNT.test(text) ? `'${text}` : text)

/** One line for each row, below a header line. The byte-order mark tells Excel that the file is UTF-8. */
const toCsv = (rows: ReadonlyArray<ExportedRow>): Effect.Effect<string> =>
  Effect.map(
    Effect.promise(() => import("csv-stringify/sync")),
    ({ stringify }) => {
      const sections = rows.some(({ data }) => data.section !== undefined)
      const cells = inColumns(rows.map(({ data, places }) => ({ texts: data.texts, places })))
      const width = cells.reduce((widest, row) => Math.max(widest, row.length), 1)
      const line = (section: string, text: (column: number) => string): ReadonlyArray<string> =>
        [...(sections ? [section] : []), ...Array.from({ length: width }, (_, column) => text(column))].map(asCell)
      const lines = [
        line("section", (column) => `text_${column + 1}`),
        ...rows.map(({ data }, at) => line(data.section ?? "", (column) => cells[at]?.[column] ?? ""))
      ]
      // A row with no text would otherwise be a blank line, which readers skip.
      return stringify(lines, { bom: true, quoted_empty: width === 1 && !sections })
    }
  )

const toJson = (rows: ReadonlyArray<ExportedRow>): string => `[\n${rows.map(({ data }) => JSON.stringify(data)).join(",\n")}\n]\n`

/** Saves rows in the state directory, and gives the path of the file. */
export const exportRows = Effect.fnUntraced(function* (rows: ReadonlyArray<ExportedRow>, stem: string, format: ExportFormat) {
  const files = yield* Store
  const name = join(PATHS.exports, `${stem}.${format}`)
  yield* files.writeBytes(name, format === "csv" ? yield* toCsv(rows) : toJson(rows))
  return files.path(name)
})
