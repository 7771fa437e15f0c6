// An app's own bars and floating buttons: controls that lie over a list and do not scroll with it.
import { encloses, intersect, type Rect, shareIn, union } from "../geometry.ts"
import { closest, isControl, isScroller, isWithin, type ScreenNode, type Tree } from "../tree/node.ts"
import type { Cover, Layout } from "./layout.ts"

export const PINNED = "a pinned control"

/** Every node is tested against each of them. Controls past these limits still keep a finger away, in `aimAt`. */
const MOST = { lists: 8, controls: 24 }

type Placed = Pick<Layout, "place" | "viewport">

/** The plain view that holds a pinned control or is drawn behind it, if its controls span most of it. */
const barAround = (control: ScreenNode, list: ScreenNode, all: ReadonlyArray<ScreenNode>, layout: Placed): Rect | undefined => {
  const couldBeBar = (node: ScreenNode): boolean =>
    node.type === "Other" && node.rect.height <= layout.viewport.height / 4 && encloses(node.rect, control.rect, 1)
  const outermost = closest(control, ({ parent }) => parent === undefined || !couldBeBar(parent) || isWithin(list, parent))
  const bar = outermost === control ? control.parent?.children.find(couldBeBar) : outermost
  const held = bar === undefined ? [] : all.map(({ rect }) => rect).filter((rect) => encloses(bar.rect, rect, 1))
  return bar !== undefined && held.length > 0 && held.reduce(union).width >= bar.rect.width * 0.6
    ? layout.place(bar).box
    : undefined
}

/** `panels` are known to lie on top, so nothing that they cover can be pinned over a list in them. */
export const pinnedCovers = ({ nodes }: Tree, layout: Placed, panels: ReadonlyArray<Cover>): ReadonlyArray<Cover> => {
  const { place, viewport } = layout
  const drawn = nodes.filter((node) => (isScroller(node) || isControl(node)) && place(node).box && place(node).layer === 0)
  const controls = drawn.filter((node) => isControl(node) && node.visible !== false && node.rect.height <= viewport.height / 4)
  return drawn
    .filter(isScroller)
    .slice(0, MOST.lists)
    .flatMap((list) => {
      const { box: frame = list.rect } = place(list)
      const liesOver = (control: ScreenNode): boolean => {
        const { box, scroller } = place(control)
        return (
          scroller !== list &&
          intersect(box, frame) !== undefined &&
          shareIn(frame, box) < 0.9 &&
          (scroller === undefined || isWithin(list, scroller)) &&
          !isWithin(list, control) &&
          !panels.some(({ node, over = node }) => isWithin(list, node) && isWithin(control, over))
        )
      }
      const pinned = controls.filter(liesOver).slice(0, MOST.controls)
      return pinned.map((node) => {
        const box = barAround(node, list, pinned, layout) ?? place(node).box ?? node.rect
        const kind = closest(node, ({ type }) => type === "Toolbar")?.type ?? PINNED
        return { kind, node, box, layer: 0, over: list }
      })
    })
}
