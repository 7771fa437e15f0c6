// The view to hit-test in place of a target. iOS calls some texts unhittable that a finger can reach, and may try only a
// node's centre, which can be out of sight or under another control.
import { centre, contains, NO_AREA, type Point, type Rect } from "../geometry.ts"
import type { Screen } from "../screen.ts"
import { closest, isControl, isScroller, isTouchable, isWithin, type ScreenNode } from "../tree/node.ts"
import { uncoveredPart } from "./layout.ts"
import { lastLineOf } from "./wrapped.ts"

const boxOf = ({ layout }: Screen, node: ScreenNode): Rect => layout.place(node).box ?? NO_AREA

const showsCentre = (screen: Screen, node: ScreenNode): boolean => contains(boxOf(screen, node), centre(node.rect))

/** What is drawn at a point of a node, apart from what holds the node and what it holds. */
const strangersAt = (screen: Screen, node: ScreenNode, point: Point): ReadonlyArray<ScreenNode> =>
  screen.tree.nodes.filter((other) => contains(boxOf(screen, other), point) && !isWithin(node, other) && !isWithin(other, node))

const hasLine = (screen: Screen, node: ScreenNode): boolean => screen.lineOf(node) !== undefined

const linesOnCentre = (screen: Screen, node: ScreenNode): ReadonlyArray<ScreenNode> =>
  strangersAt(screen, node, centre(node.rect)).filter((other) => screen.lineOf(other)?.node === other)

/** For a node whose centre is out of sight: its list or its window. */
const listAround = (screen: Screen, node: ScreenNode, point: Point): ScreenNode | undefined =>
  strangersAt(screen, node, point).some((other) => hasLine(screen, other))
    ? undefined
    : closest(node.parent, (each) => showsCentre(screen, each) && (isScroller(each) || each.type === "Window"))

/** For a text: the row or the control that it is in. */
const rowAround = (screen: Screen, node: ScreenNode, point: Point): ScreenNode | undefined => {
  const row = node.type === "StaticText" ? closest(node.parent, isTouchable) : undefined
  if (row === undefined) return undefined
  const isInTheWay = (other: ScreenNode): boolean =>
    isWithin(other, row) ? isControl(other) && other.enabled : !contains(boxOf(screen, other), centre(row.rect))
  return strangersAt(screen, node, point).some(isInTheWay) ? undefined : row
}

/** For a node with something else on its centre: the next row, card or words. A backdrop over the node would cover those too. */
const neighbourOf = (screen: Screen, node: ScreenNode, point: Point): ScreenNode | undefined => {
  const middle = centre(node.rect)
  const onCentre = point.x === middle.x && point.y === middle.y ? [] : linesOnCentre(screen, node)
  // The words around a link that wraps share its frame.
  const wraps = lastLineOf(node) !== undefined
  if (onCentre.length === 0 || !(wraps || onCentre.every(isControl))) return undefined
  const isClearPeer = (other: ScreenNode): boolean =>
    other.type === node.type &&
    other.rect.width === node.rect.width &&
    hasLine(screen, other) &&
    contains(uncoveredPart(screen.layout, other) ?? NO_AREA, centre(other.rect)) &&
    linesOnCentre(screen, other).length === 0
  const siblings = node.parent?.children ?? []
  const at = siblings.indexOf(node)
  const neighbour = [siblings[at + 1], siblings[at - 1]].find(
    (other) => other !== undefined && (wraps ? onCentre.includes(other) : isClearPeer(other))
  )
  if (neighbour === undefined) return undefined
  const isInTheWay = (other: ScreenNode): boolean =>
    !contains(boxOf(screen, other), centre(neighbour.rect)) && !(wraps && other.parent === node.parent)
  return strangersAt(screen, node, point).some(isInTheWay) ? undefined : neighbour
}

/** `undefined` if something covers `point` and may not cover that view's middle: then the node may really be unhittable. */
export const proxyOf = (screen: Screen, node: ScreenNode, point: Point): ScreenNode | undefined =>
  showsCentre(screen, node)
    ? (rowAround(screen, node, point) ?? neighbourOf(screen, node, point))
    : listAround(screen, node, point)
