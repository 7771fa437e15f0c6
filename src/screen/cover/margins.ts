// Bars also take touches in a margin around them. That hides nothing, so it affects where to touch but not the outline.
import { clearOf, intersect, padded, type Rect, union } from "../geometry.ts"
import { type Cover, type Layout, pagesOver, uncoveredPart } from "./layout.ts"
import { descendants, isControl, isWithin, type ScreenNode } from "../tree/node.ts"
import { remembering } from "../remembering.ts"

/** A glass bar swallows taps up to 18 points above its controls, and a floating tab bar up to 12. */
const GLASS_MARGIN = 24
const TAB_BAR_MARGIN = 12
const MAX_CONTROLS = 12

const marginsAround = (layout: Layout, bar: ScreenNode): ReadonlyArray<Cover> => {
  const { width, height } = layout.viewport
  const floats = bar.rect.height > height / 2
  const boxes = descendants(bar)
    .flatMap((node) => (isControl(node) && node.visible !== false ? (layout.place(node).box ?? []) : []))
    .slice(0, MAX_CONTROLS)
    .map((box) => padded(box, floats ? GLASS_MARGIN : TAB_BAR_MARGIN))
  const low = boxes.filter((box) => box.y > height / 2)
  const band = low.length === 0 ? undefined : low.reduce(union)
  // Controls that together span most of the width act as one bar, which takes every touch from there down.
  const isBar = band !== undefined && band.width > width * 0.6
  const areas = isBar ? [{ x: 0, y: band.y, width, height: height - band.y }] : floats ? boxes : []
  const behind = areas.length === 0 ? [] : pagesOver(bar, layout)
  return areas.map((box) => ({ kind: bar.type, node: bar, box, layer: 1, behind }))
}

const marginsOf = remembering((layout: Layout) => layout.bars.flatMap((bar) => marginsAround(layout, bar)))

/** The margins of bars that reach over some part of a node. */
export const marginsOver = (layout: Layout, node: ScreenNode): ReadonlyArray<Cover> => {
  const { box, layer } = layout.place(node)
  return marginsOf(layout).filter(
    ({ node: bar, box: margin, behind = [] }) =>
      layer === 0 && intersect(margin, box) !== undefined && ![bar, ...behind].some((around) => isWithin(node, around))
  )
}

/** A large part of the node, or of `within`, where a finger would reach it. */
export const touchablePart = (layout: Layout, node: ScreenNode, within: Rect = node.rect): Rect | undefined => {
  const open = uncoveredPart(layout, node, within)
  const clear =
    open &&
    clearOf(
      open,
      marginsOver(layout, node).map(({ box }) => box)
    )
  // An app can hide the status bar, so a control that lies wholly in its place is left to the phone's hit test.
  return clear && (layout.place(node).layer > 0 ? clear : (clearOf(clear, [layout.statusBand]) ?? clear))
}
