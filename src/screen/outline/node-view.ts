import { DescribedElement, NodeView } from "../../core/shapes.ts"
import { isHidden, uncoveredPart } from "../cover/layout.ts"
import { area, centre, contains, frameOf, intersect, type Point, round, toTuple } from "../geometry.ts"
import type { Screen } from "../screen.ts"
import { isModal, type ScreenNode } from "../tree/node.ts"

const inViewport = (screen: Screen, node: ScreenNode): boolean =>
  intersect(node.rect, frameOf(screen.layout.viewport)) !== undefined

export const viewOf = (screen: Screen, node: ScreenNode): NodeView => {
  const { type, label, name, value } = node
  return {
    type,
    ...(label !== "" && { label }),
    ...(name !== "" && name !== label && { name }),
    ...(value !== "" && value !== (label || name) && { value }),
    ...(!node.enabled && { enabled: false }),
    ...((node.visible === false || isHidden(screen.layout, node)) && { visible: false }),
    ...(!inViewport(screen, node) && { in_viewport: false }),
    rect: toTuple(node.rect)
  }
}

/** The nodes that the Python plugin lists, in document order. */
export const listedNodes = (screen: Screen, includeInvisible: boolean): ReadonlyArray<ScreenNode> =>
  screen.tree.nodes.filter(
    (node) =>
      node.type !== "Application" &&
      node.type !== "Window" &&
      (node.label !== "" || node.name !== "" || node.value !== "" || isModal(node)) &&
      (includeInvisible ||
        (node.visible !== false && !isHidden(screen.layout, node) && area(node.rect) > 0 && inViewport(screen, node)))
  )

/** The point to offer for a node: its centre if that shows, or else the middle of what does. None if it is not drawn. */
export const pointOn = ({ layout }: Pick<Screen, "layout">, node: ScreenNode): Point | undefined => {
  const part = uncoveredPart(layout, node) ?? layout.place(node).box
  const { x, y } = centre(part === undefined || contains(part, centre(node.rect)) ? node.rect : part)
  return part && { x: round(x), y: round(y) }
}

export const describeElement = (screen: Screen, node: ScreenNode, index: number, hittable?: boolean): DescribedElement => {
  const point = pointOn(screen, node)
  const ref = screen.lineOf(node)?.ref
  return {
    index,
    ...viewOf(screen, node),
    ...(point && { tap: [point.x, point.y] as const }),
    ...(hittable !== undefined && { hittable }),
    ...(ref !== undefined && { ref })
  }
}
