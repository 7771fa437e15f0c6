import { centre, clearOf, encloses, contains, intersect, type Point, type Rect, right } from "../geometry.ts"
import { coversOver, modalOver } from "./layout.ts"
import { marginsOver, touchablePart } from "./margins.ts"
import { closest, descendants, isControl, isSwitch, isWithin, type ScreenNode } from "../tree/node.ts"
import type { Screen } from "../screen.ts"
import { isRightToLeft } from "../text.ts"

/** A strip any thinner than this is too close to whatever covers the rest. */
const MIN_STRIP = 8
const SWITCH_WIDTH = 52
const SWITCH_MARGIN = 20

/** The node that takes the touch. A row-wide switch holds the small one that a finger can move. */
export const touchedNode = (node: ScreenNode): ScreenNode =>
  isSwitch(node) ? (descendants(node).findLast(isSwitch) ?? node) : node

/** Where the control is drawn in a switch that spans its row and has no smaller one inside. */
const knobOf = (node: ScreenNode): Rect | undefined => {
  const { rect } = node
  if (node.type !== "Switch" || rect.width <= SWITCH_WIDTH * 2) return undefined
  const caption = descendants(node).find((each) => each.type === "StaticText")
  const mirrored = caption === undefined ? isRightToLeft(node.label) : caption.rect.x - rect.x > right(rect) - right(caption.rect)
  return { ...rect, x: mirrored ? rect.x + SWITCH_MARGIN : right(rect) - SWITCH_MARGIN - SWITCH_WIDTH, width: SWITCH_WIDTH }
}

/** Parts of `region` where a touch might go to something else: a control inside the node, or whatever lies across it. */
const rivals = ({ layout, tree, lineOf }: Screen, node: ScreenNode, region: Rect): ReadonlyArray<Rect> =>
  tree.nodes.flatMap((other) => {
    const { box, layer } = layout.place(other)
    if (box === undefined || intersect(box, region) === undefined || encloses(box, region) || layer < layout.place(node).layer)
      return []
    if (isWithin(other, node)) return other !== node && isControl(other) && other.enabled ? [box] : []
    const related = isWithin(node, other) || (lineOf(other) !== undefined && lineOf(other) === lineOf(node) && !isControl(other))
    return !related && (other.order > node.order || isControl(other)) ? [box] : []
  })

const isRoomy = (part: Rect | undefined, whole: Rect): part is Rect =>
  part !== undefined && part.width >= Math.min(MIN_STRIP, whole.width) && part.height >= Math.min(MIN_STRIP, whole.height)

/** A wide SwiftUI row takes taps only where it draws something, so one with a blank middle is touched on its first text. */
const wordsIn = ({ layout }: Screen, node: ScreenNode, middle: Point): Rect | undefined => {
  if ((node.type !== "Button" && node.type !== "Cell") || node.rect.width < layout.viewport.width * 0.8) return undefined
  const drawn = descendants(node).filter((each) => each.children.length === 0 && each.type !== "Other")
  if (drawn.some((each) => contains(each.rect, middle))) return undefined
  return drawn.find((each) => each.type === "StaticText" && each.visible !== false && encloses(node.rect, each.rect))?.rect
}

export type Aim = { readonly point: Point } | { readonly coveredBy: string }

/** Picks the point to touch: the centre if that is clear, or else the middle of a part that is. */
export const aimAt = (screen: Screen, node: ScreenNode): Aim => {
  const { layout } = screen
  const modal = screen.systemAlert === undefined ? modalOver(layout, node)?.type : "Alert"
  if (modal !== undefined) return { coveredBy: modal }
  const whole = knobOf(node) ?? node.rect
  const open = intersect(touchablePart(layout, node), whole)
  if (!isRoomy(open, whole))
    return { coveredBy: [...coversOver(layout, node), ...marginsOver(layout, node)][0]?.node.type ?? "the edge of its list" }
  const middle = centre(whole)
  const margin = Math.min(MIN_STRIP, whole.width, whole.height) / 2
  const finger = { x: middle.x - margin, y: middle.y - margin, width: margin * 2, height: margin * 2 }
  const point = encloses(open, finger) ? middle : centre(open)
  const others = rivals(screen, node, open)
  const words = intersect(wordsIn(screen, node, point), open)
  const free = [...(isRoomy(words, whole) ? [centre(words)] : []), point].find(
    (each) => !others.some((other) => contains(other, each))
  )
  if (free !== undefined) return { point: free }
  const clear = clearOf(open, others)
  return { point: isRoomy(clear, whole) ? centre(clear) : point }
}

/**
 * The row or button to hit-test in place of a text, since iOS calls some texts unhittable that a finger can reach.
 * `undefined` if something covers `point` but not the row's middle: then the text may really be unhittable.
 */
export const containerOf = (screen: Screen, text: ScreenNode, point: Point): ScreenNode | undefined => {
  const holder = closest(text.parent, (each) => isControl(each) || each.type === "Cell")
  if (holder === undefined) return undefined
  const covered = screen.tree.nodes.some((other) => {
    const { box } = screen.layout.place(other)
    if (box === undefined || !contains(box, point) || isWithin(text, other) || isWithin(other, text)) return false
    return isWithin(other, holder) ? isControl(other) && other.enabled : !contains(box, centre(holder.rect))
  })
  return covered ? undefined : holder
}
