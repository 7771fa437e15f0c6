import { bottom } from "../geometry.ts"
import { closest } from "../tree/node.ts"
import type { Line } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"

/** Where a line was when its ref was given out: its key, its top, and which list it was in (-1 for none). It holds no text. */
export type Sighting = readonly [key: string, top: number, list: number]

export const sightingsOf = (screen: Screen, lines: ReadonlyArray<Line>): ReadonlyArray<Sighting> =>
  lines.map(({ key, node }) => [key, node.rect.y, screen.layout.place(node).scroller?.order ?? -1])

const SAME_PLACE = 2

/**
 * A list that reuses its cells shows only some of them, so a row can look unique while its double waits a few screens
 * away. Its old neighbours tell the two apart, as they do a button that two untitled pages share.
 */
export const isSameThing = (then: ReadonlyArray<Sighting>, screen: Screen, line: Line): boolean => {
  const seen = then.find(([key]) => key === line.key)
  if (seen === undefined) return false
  const [, top, list] = seen
  const { scroller, layer } = screen.layout.place(line.node)
  const placed = layer > 0 && closest(line.node, (node) => node.type === "NavigationBar") === undefined
  if (line.twin || placed || (list < 0 && screen.title !== "")) return true
  const now = new Map(screen.lines.map((each) => [each.key, each]))
  // What is in the same row goes wherever the row goes, and its double has the same.
  const isOwn = (key: string): boolean => key === line.key || (line.row !== undefined && now.get(key)?.row === line.row)
  const neighbours = then.filter(([key, y, within]) => !isOwn(key) && within === list && (list < 0 || y !== top))
  const moves = neighbours.flatMap(([key, y]) => (now.has(key) ? [(now.get(key)?.node.rect.y ?? y) - y] : []))
  const ownMove = line.node.rect.y - top
  // With no neighbour left, only a row that has not stirred can be the one that was shown.
  if (moves.length === 0) return neighbours.length === 0 || (list >= 0 && ownMove === 0 && neighbours.length < 3)
  if (list < 0) return true
  // A neighbour can have a double too, so it is what most of them did that counts.
  const move = moves.toSorted((a, b) => a - b)[moves.length >> 1] ?? 0
  const agreeing = (distance: number): number => moves.filter((other) => Math.abs(other - distance) <= SAME_PLACE).length
  if (agreeing(ownMove) * 2 >= moves.length) return true
  if (moves.length * 2 < neighbours.length) return false
  if (agreeing(move) * 2 <= moves.length) return true
  // The list scrolled as one and this row did not. It is a double if the scroll took the first out of the tree.
  const rows = screen.lines.filter(({ node }) => screen.layout.place(node).scroller === scroller).map(({ node }) => node.rect)
  return rows.some((rect) => rect.y <= top + move) && rows.some((rect) => bottom(rect) > top + move)
}
