// A web table comes as one text for each of its cells. This makes one item of each row, going by where the texts lie.
import type { Layout } from "../cover/layout.ts"
import { bottom, centre, type Rect, right, union } from "../geometry.ts"
import type { Item, Text } from "./items.ts"

/** Items that follow each other, and the rectangle around them. */
interface Run<Part> {
  readonly parts: Array<Part>
  rect: Rect
}

type Cell = Run<Item>

const runsOf = <Part>(
  parts: ReadonlyArray<Part>,
  rectOf: (part: Part) => Rect,
  continues: (run: Run<Part>, next: Part) => boolean
): ReadonlyArray<Run<Part>> => {
  const runs: Array<Run<Part>> = []
  for (const part of parts) {
    const run = runs.at(-1)
    if (run === undefined || !continues(run, part)) runs.push({ parts: [part], rect: rectOf(part) })
    else {
      run.parts.push(part)
      run.rect = union(run.rect, rectOf(part))
    }
  }
  return runs
}

/** The words of a sentence touch each other, and cells do not. */
const GUTTER = 2
const LINES_IN_A_CELL = 4
const LINE_GAP = 6

const isUnder = ({ parts, rect }: Cell, { node: { rect: next } }: Item): boolean =>
  parts.length < LINES_IN_A_CELL &&
  Math.abs(next.y - bottom(rect)) <= LINE_GAP &&
  (Math.abs(centre(next).x - centre(rect).x) <= 2 || (next.x === rect.x && rect.width < 200))

const isBeside = (row: Run<Cell>, { rect }: Cell): boolean =>
  rect.x >= right(row.rect) + GUTTER &&
  Math.min(bottom(rect), bottom(row.rect)) - Math.max(rect.y, row.rect.y) >= Math.min(rect.height, row.rect.height) / 2

const isText = ({ node }: Item): boolean => node.type === "StaticText"

/** A cell's words. Its pictures count only where it has none. */
const textOf = ({ parts }: Cell): ReadonlyArray<Text> => {
  const words = parts.filter(({ node }) => node.type !== "Image")
  const texts = (words.length > 0 ? words : parts).flatMap((item) => item.texts)
  return texts.slice(0, 1).map(({ node }) => ({ node, text: texts.map(({ text }) => text).join(" ") }))
}

/** The row's line, and then its links, which are still things to press. */
const itemsOfRow = (layout: Layout, { parts: cells }: Run<Cell>): ReadonlyArray<Item> => {
  const all = cells.flatMap(({ parts }) => parts)
  const [links, plain] = [all.filter(({ node }) => node.type === "Link"), all.filter(({ node }) => node.type !== "Link")]
  const lead = plain.filter(isText).find(({ node }) => layout.place(node).box) ?? plain.find(isText)
  if (lead === undefined) return all
  return [
    { node: lead.node, texts: cells.flatMap(textOf), row: undefined, members: plain.flatMap(({ members }) => members) },
    ...links
  ]
}

export const withTableRows = (items: ReadonlyArray<Item>, layout: Layout): ReadonlyArray<Item> => {
  const fits = ({ node, row }: Item): boolean =>
    layout.place(node).scroller?.type === "WebView" && row === undefined && ["StaticText", "Image", "Link"].includes(node.type)
  if (!items.some(fits)) return items
  const bothFit = (last: Item | undefined, next: Item | undefined): boolean => [last, next].every((item) => item && fits(item))
  const cells = runsOf(
    items,
    ({ node }) => node.rect,
    (cell, next) => bothFit(cell.parts[0], next) && isUnder(cell, next)
  )
  const rows = runsOf(
    cells,
    ({ rect }) => rect,
    (row, next) => bothFit(row.parts[0]?.parts[0], next.parts[0]) && isBeside(row, next)
  )
  const isRow = (row: Run<Cell> | undefined): boolean => (row?.parts.filter(({ parts }) => parts.some(isText)).length ?? 0) >= 2
  return rows.flatMap((row, at) =>
    isRow(row) && (row.parts.length > 2 || isRow(rows[at - 1]) || isRow(rows[at + 1]))
      ? itemsOfRow(layout, row)
      : row.parts.flatMap(({ parts }) => parts)
  )
}
