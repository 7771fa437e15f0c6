import { DescribedElement, NodeView } from "../../core/shapes.ts"
import { area, centre, frameOf, intersect, round, toTuple } from "../geometry.ts"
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
    ...(node.visible === false && { visible: false }),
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
      (includeInvisible || (node.visible !== false && area(node.rect) > 0 && inViewport(screen, node)))
  )

export const describeElement = (screen: Screen, node: ScreenNode, index: number, hittable?: boolean): DescribedElement => {
  const { x, y } = centre(node.rect)
  const ref = screen.lineOf(node)?.ref
  return {
    index,
    ...viewOf(screen, node),
    tap: [round(x), round(y)],
    ...(hittable !== undefined && { hittable }),
    ...(ref !== undefined && { ref })
  }
}
