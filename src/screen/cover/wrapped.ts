import { bottom, intersect, padded, type Rect, right } from "../geometry.ts"
import { countLeading } from "../sorted.ts"
import { isRightToLeft } from "../text.ts"
import type { ScreenNode } from "../tree/node.ts"

/** About two letters, which is the least that a line can begin with. */
const FIRST_LETTERS = 16
const LINE_HEIGHT = 20

/**
 * Where a link that wraps in a paragraph is sure to have text: the start of its last line. Its frame spans both lines, and
 * most of that belongs to the words around it. `undefined` for any other node.
 */
export const lastLineOf = (link: ScreenNode): Rect | undefined => {
  const { rect, parent, children } = link
  const isPlainText = children.every((child) => child.type === "StaticText" && child.rect.height >= rect.height - 2)
  if (link.type !== "Link" || parent === undefined || !isPlainText || rect.height < LINE_HEIGHT * 1.5) return undefined
  const at = countLeading(parent.children, ({ order }) => order < link.order)
  const sharesLine = (other: ScreenNode | undefined): other is ScreenNode =>
    other !== undefined && ["StaticText", "Link"].includes(other.type) && intersect(padded(other.rect, -2), rect) !== undefined
  const [before, after] = [parent.children[at - 1], parent.children[at + 1]].map((other) =>
    sharesLine(other) ? other.rect : undefined
  )
  // The words before it end on its first line, and those after it begin on its last.
  const wraps =
    (before !== undefined && bottom(before) < bottom(rect) - rect.height / 4) ||
    (after !== undefined && after.y > rect.y + rect.height / 4)
  if (!wraps) return undefined
  const height = Math.min(LINE_HEIGHT, rect.height / 2, bottom(rect) - (after?.y ?? 0))
  const width = Math.min(FIRST_LETTERS, rect.width)
  return { x: isRightToLeft(link.label) ? right(rect) - width : rect.x, y: bottom(rect) - height, width, height }
}
