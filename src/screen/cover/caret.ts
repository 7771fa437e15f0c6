import { bottom, centre, contains, padded, type Point, right } from "../geometry.ts"
import type { Screen } from "../screen.ts"
import { isRightToLeft } from "../text.ts"
import type { ScreenNode } from "../tree/node.ts"
import { rivalsOf } from "./aim.ts"
import { touchablePart } from "./margins.ts"

/** How far a finger stays from a field's edge, and from a button in it, which may be the one that clears it. */
const CLEARANCE = 10

/** A tap puts the caret at the nearest character. This is a free point past the last one, if a field has such a point. */
export const endOfText = (screen: Screen, field: ScreenNode): Point | undefined => {
  const open = touchablePart(screen.layout, field)
  if (open === undefined) return undefined
  const y = field.type === "TextView" ? Math.max(centre(open).y, bottom(open) - CLEARANCE) : centre(open).y
  const { controls, others } = rivalsOf(screen, field, open)
  const taken = [...controls, ...others].map(({ rect }) => padded(rect, CLEARANCE - 1))
  const insets = [1, 2, 3, 4, 5, 6, 7, 8].map((steps) => steps * CLEARANCE).filter((inset) => inset < open.width / 2)
  return insets
    .map((inset) => ({ x: isRightToLeft(field.value) ? open.x + inset : right(open) - inset, y }))
    .find((point) => !taken.some((other) => contains(other, point)))
}
