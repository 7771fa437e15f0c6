import { groupBy } from "effect/Array"
import type { Size } from "../geometry.ts"
import { type ScreenNode, type Tree } from "../tree/node.ts"

/** Two views with one frame can be a control and its double. Three are rows that were never laid out. */
const PILE = 3

const isRow = (node: ScreenNode): boolean => node.type === "Cell" || (node.label !== "" && node.type !== "Image")

/** The rows that a list has not drawn yet, and reports all at the same place. */
export const collapsedRows = ({ nodes }: Tree, viewport: Size): ReadonlySet<ScreenNode> => {
  const couldPile = (node: ScreenNode): boolean =>
    node.rect.width >= viewport.width / 2 && node.rect.height <= viewport.height / 3 && isRow(node)
  const pilesIn = ({ children }: ScreenNode): ReadonlyArray<ReadonlyArray<ScreenNode>> =>
    Object.values(
      groupBy(children.filter(couldPile), ({ type, rect }) => `${type} ${rect.x} ${rect.y} ${rect.width} ${rect.height}`)
    )
  const piles = nodes.filter(({ children }) => children.length >= PILE).flatMap(pilesIn)
  return new Set(piles.filter((pile) => pile.length >= PILE).flat())
}
