import type { Size } from "../geometry.ts"
import { type ScreenNode, type Tree } from "../tree/node.ts"

/** Two views with one frame can be a control and its double. Three are rows that were never laid out. */
const PILE = 3

const isRow = (node: ScreenNode): boolean => node.type === "Cell" || (node.label !== "" && node.type !== "Image")

/** The rows that a list has not drawn yet, and reports all at the same place. */
export const collapsedRows = ({ nodes }: Tree, viewport: Size): ReadonlySet<ScreenNode> => {
  const collapsed = new Set<ScreenNode>()
  for (const { children } of nodes) {
    if (children.length < PILE) continue
    const piles = new Map<string, Array<ScreenNode>>()
    for (const child of children) {
      const { x, y, width, height } = child.rect
      if (width < viewport.width / 2 || height > viewport.height / 3 || !isRow(child)) continue
      const place = `${child.type} ${x} ${y} ${width} ${height}`
      if (!piles.get(place)?.push(child)) piles.set(place, [child])
    }
    for (const pile of piles.values()) if (pile.length >= PILE) for (const row of pile) collapsed.add(row)
  }
  return collapsed
}
