// Puts the texts of a list's rows into columns by where they are drawn, so that a missing one leaves its column empty.
import type { Rect } from "../geometry.ts"
import type { Place } from "./join.ts"

export interface PlacedTexts {
  readonly texts: ReadonlyArray<string>
  readonly places?: ReadonlyArray<Place> | undefined
}

interface Column {
  /** The place of the first text that was put in it. */
  readonly rect: Rect | undefined
  /** That text ran on from the one before it, so the column has no fixed place. */
  readonly flows: boolean
}

/** Rows with more texts, and lists with more columns, are no table. Their texts are given in order. */
const MOST_COLUMNS = 40
const ALIGNED = 4
const WORD_GAP = 12

const runsOn = (before: Rect | undefined, rect: Rect | undefined): boolean =>
  before !== undefined &&
  rect !== undefined &&
  Math.abs(rect.x - before.x - before.width) <= WORD_GAP &&
  Math.abs(rect.y - before.y) < before.height

/** How badly a text fits a column. Columns are aligned on their left, their right or their middle. */
const misfit = (a: Rect | undefined, b: Rect | undefined): number => {
  if (a === undefined || b === undefined) return Infinity
  const across = Math.min(...[0, 0.5, 1].map((share) => Math.abs(a.x + a.width * share - b.x - b.width * share)))
  const overlap = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x)
  if (across > ALIGNED && overlap < Math.min(a.width, b.width) / 2) return Infinity
  return across + Math.abs(a.y + a.height / 2 - b.y - b.height / 2) + Math.abs(a.height - b.height) / 2
}

/** The column of each text of one row. `columns` gains those that are missing, in reading order. */
const assign = (rects: ReadonlyArray<Rect | undefined>, columns: Array<Column>): ReadonlyArray<Column | undefined> => {
  const chosen: Array<Column | undefined> = rects.map(() => undefined)
  const pairs = rects.flatMap((rect, at) => columns.map((column) => ({ at, column, cost: misfit(rect, column.rect) })))
  for (const { at, column } of pairs.filter(({ cost }) => cost < Infinity).toSorted((a, b) => a.cost - b.cost))
    if (chosen[at] === undefined && !chosen.includes(column)) chosen[at] = column
  rects.forEach((rect, at) => {
    if (chosen[at] !== undefined) return
    const previous = chosen[at - 1]
    let index = previous === undefined ? 0 : columns.indexOf(previous) + 1
    const [next, flows] = [columns[index], runsOn(rects[at - 1], rect)]
    if (
      next !== undefined &&
      !chosen.includes(next) &&
      (rect === undefined || next.rect === undefined || (flows && next.flows))
    ) {
      chosen[at] = next
      return
    }
    const comesFirst = (column: Column | undefined): boolean =>
      column?.rect !== undefined && rect !== undefined && !chosen.includes(column) && column.rect.x < rect.x
    while (comesFirst(columns[index])) index++
    columns.splice(index, 0, (chosen[at] = { rect, flows }))
  })
  return chosen
}

const rectsOf = ({ texts, places = [] }: PlacedTexts): ReadonlyArray<Rect | undefined> =>
  texts.map((_, at) => {
    const place = places[at]
    return place ? { x: place[0], y: place[1], width: place[2], height: place[3] } : undefined
  })

/** The cells of each row. The fullest rows go first, since they show the most columns. */
export const inColumns = (rows: ReadonlyArray<PlacedTexts>): ReadonlyArray<ReadonlyArray<string>> => {
  const columns: Array<Column> = []
  const assigned = new Map<PlacedTexts, ReadonlyArray<Column | undefined>>()
  for (const row of rows.toSorted((a, b) => b.texts.length - a.texts.length)) {
    if (row.texts.length <= MOST_COLUMNS) assigned.set(row, assign(rectsOf(row), columns))
    if (columns.length > MOST_COLUMNS) return rows.map(({ texts }) => texts)
  }
  return rows.map((row) => {
    const chosen = assigned.get(row)
    return chosen === undefined ? row.texts : columns.map((column) => row.texts[chosen.indexOf(column)] ?? "")
  })
}
