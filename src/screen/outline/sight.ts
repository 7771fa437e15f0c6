// Whether a person can see a node, and if not, where it is.
import { coversOver, isHidden, type Layout, modalOver, uncoveredPart } from "../cover/layout.ts"
import { LAYER } from "../cover/system.ts"
import { bottom, centre, frameOf, type Rect, right } from "../geometry.ts"
import type { ScreenNode } from "../tree/node.ts"
import type { Line } from "./refs.ts"

export type Side = "above" | "below" | "left" | "right"

/** Where a line is: in sight, under something, past an edge of the screen or its list, or nowhere. */
export type Sight = "shown" | "covered" | "hidden" | Side

/** A sliver this thin shows nothing that can be read. */
const SLIVER = 3

const isLegible = (part: Rect | undefined, whole: Rect | undefined): boolean =>
  part !== undefined &&
  whole !== undefined &&
  part.height >= Math.min(SLIVER, whole.height) &&
  part.width >= Math.min(SLIVER, whole.width)

/** Some of it is drawn, and neither a cover nor an alert lies over that. */
export const isInSight = (layout: Layout, node: ScreenNode): boolean =>
  isLegible(uncoveredPart(layout, node), layout.place(node).box) && modalOver(layout, node) === undefined

const sideOf = (layout: Layout, node: ScreenNode): Side | "hidden" => {
  const { scroller } = layout.place(node)
  if (node.rect.width <= 0 || node.rect.height <= 0 || isHidden(layout, node)) return "hidden"
  // What is in a strip that is itself out of sight lies where the strip does.
  if (scroller !== undefined && layout.place(scroller).box === undefined) return sideOf(layout, scroller)
  const frame = (scroller && layout.place(scroller).box) ?? frameOf(layout.viewport)
  if (bottom(node.rect) <= frame.y) return "above"
  if (node.rect.y >= bottom(frame)) return "below"
  if (right(node.rect) <= frame.x) return "left"
  return node.rect.x >= right(frame) ? "right" : "hidden"
}

export const sightOf = (layout: Layout, { node, row }: Pick<Line, "node" | "row">): Sight => {
  const { box, scroller } = layout.place(node)
  if (box === undefined) return sideOf(layout, row?.node ?? node)
  if (isInSight(layout, node)) return node.visible === false ? "hidden" : "shown"
  // Content that has scrolled under one of the system's bars is as far out of reach as content past the edge.
  const covers = coversOver(layout, node)
  const bars = covers.filter(({ layer, over }) => over === undefined && layer <= LAYER.StatusBar)
  const isUnderBars = bars.length > 0 && !isLegible(uncoveredPart({ ...layout, covers: bars }, node), box)
  if (scroller === undefined || !isUnderBars || covers.some((cover) => cover === layout.keyboard)) return "covered"
  return centre(box).y < layout.viewport.height / 2 ? "above" : "below"
}
