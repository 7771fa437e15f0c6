// What an app itself draws over a list. No element type marks it, so it is known by coming after the list and lying on it.
import { bottom, centre, encloses, intersect, type Rect, union } from "../geometry.ts"
import type { Screen } from "../screen.ts"
import { isWithin, type ScreenNode } from "../tree/node.ts"

/** Anything taller, as a share of the screen, is a page or a wrapper that lets touches through. */
const TALLEST_BAR = 0.25
const MOST_OVERLAYS = 40

/** The boxes of the small things that lie over a scroller, such as a floating button, and of their backgrounds. */
export const floatingOver = ({ tree, layout, lineOf }: Screen, scroller: ScreenNode | undefined): ReadonlyArray<Rect> => {
  if (scroller === undefined) return []
  const { box: frame, layer } = layout.place(scroller)
  const later = tree.nodes.slice(scroller.order).flatMap((node) => {
    const { box, layer: own } = layout.place(node)
    const isSmall = box !== undefined && box.height <= layout.viewport.height * TALLEST_BAR
    return isSmall && own === layer && intersect(box, frame) && !isWithin(node, scroller) ? [{ node, box }] : []
  })
  const seen = later.filter(({ node }) => lineOf(node) !== undefined).slice(0, MOST_OVERLAYS)
  return later.filter(({ box }) => seen.some((each) => encloses(box, each.box, 1))).map(({ box }) => box)
}

/** A bar lies within this share of the list's height from its top or its foot. */
const BAR_ZONE = 0.25

/** The strips at the top and the foot of `part` that the app's own bars take up. */
export const drawnBars = (screen: Screen, scroller: ScreenNode, part: Rect): ReadonlyArray<Rect> => {
  if (part.height < screen.layout.viewport.height * TALLEST_BAR) return []
  const boxes = floatingOver(screen, scroller).filter((box) => intersect(box, part) !== undefined)
  const barAmong = (isNear: (y: number) => boolean): Rect | undefined => {
    const near = boxes.filter((box) => isNear(centre(box).y))
    const band = near.length === 0 ? undefined : near.reduce(union)
    return band !== undefined && band.width > part.width / 2 ? band : undefined
  }
  const top = barAmong((y) => y < part.y + part.height * BAR_ZONE)
  const foot = barAmong((y) => y > bottom(part) - part.height * BAR_ZONE)
  return [
    ...(top === undefined ? [] : [{ ...part, height: bottom(top) - part.y }]),
    ...(foot === undefined ? [] : [{ ...part, y: foot.y, height: bottom(part) - foot.y }])
  ]
}
