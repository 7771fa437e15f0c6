import { bottom } from "../geometry.ts"
import { asRecognised, OCR } from "../picture/text.ts"
import { closest } from "../tree/node.ts"
import { digest, type Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"

/** Where a line was when its ref was given out: its key, its top, and which list it was in (-1 for none). It holds no text. */
export type Sighting = readonly [key: string, top: number, list: number]

/** A game's score never stands still, so a text in a picture is known as a neighbour by its words alone too. */
const keysOf = ({ key, node }: Line): ReadonlyArray<string> =>
  node.type === OCR && /\d/.test(node.label) ? [key, digest(asRecognised(node.label.replace(/[\d.,]/g, "")))] : [key]

export const sightingsOf = (screen: Screen, lines: ReadonlyArray<Line>): ReadonlyArray<Sighting> =>
  lines.flatMap((line) =>
    keysOf(line).map((key): Sighting => [key, line.node.rect.y, screen.layout.place(line.node).scroller?.order ?? -1])
  )

const SAME_PLACE = 2

/**
 * Whether a line is the one that its ref was given for. An equal row can lie outside the tree of a list that reuses cells,
 * and two untitled pages can have the same button. So the lines that were around it then are checked too.
 */
export const isSameThing = (then: ReadonlyArray<Sighting>, screen: Screen, line: Line): boolean => {
  const seen = then.find(([key]) => key === line.key)
  if (seen === undefined) return false
  const [, top, list] = seen
  const { scroller, layer } = screen.layout.place(line.node)
  const placed = layer > 0 && line.node.type !== OCR && closest(line.node, (node) => node.type === "NavigationBar") === undefined
  if (line.twin || placed || (list < 0 && screen.title !== "")) return true
  const now = new Map(screen.lines.flatMap((each) => keysOf(each).map((key) => [key, each] as const)))
  // Lines of the same row prove nothing, since an equal row has them too.
  const isOwn = (key: string): boolean => keysOf(line).includes(key) || (line.row !== undefined && now.get(key)?.row === line.row)
  const neighbours = then.filter(([key, y, within]) => !isOwn(key) && within === list && (list < 0 || y !== top))
  const moves = neighbours.flatMap(([key, y]) => (now.has(key) ? [(now.get(key)?.node.rect.y ?? y) - y] : []))
  const ownMove = line.node.rect.y - top
  // If none of its neighbours is left, it is the same only if it had none, or had few and has not moved.
  if (moves.length === 0) return neighbours.length === 0 || (list >= 0 && ownMove === 0 && neighbours.length < 3)
  if (list < 0) return true
  // A neighbour can have an equal row too, so the median of their moves is used.
  const move = moves.toSorted((a, b) => a - b)[moves.length >> 1] ?? 0
  const agreeing = (distance: number): number => moves.filter((other) => Math.abs(other - distance) <= SAME_PLACE).length
  if (agreeing(ownMove) * 2 >= moves.length) return true
  if (moves.length * 2 < neighbours.length) return false
  if (agreeing(move) * 2 <= moves.length) return true
  // The list scrolled, and this row did not move with it. It is another row if that scroll took the original out of the tree.
  const rows = screen.lines.filter(({ node }) => screen.layout.place(node).scroller === scroller).map(({ node }) => node.rect)
  return rows.some((rect) => rect.y <= top + move) && rows.some((rect) => bottom(rect) > top + move)
}
