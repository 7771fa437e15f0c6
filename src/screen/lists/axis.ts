// Which way a scroller runs. The tree does not say, so it is judged from where the content lies.
import { area, bottom, intersect, type Rect, right } from "../geometry.ts"
import { type Direction, HEADINGS } from "../motion.ts"
import { remembering } from "../remembering.ts"
import type { Screen } from "../screen.ts"
import { isScroller, type ScreenNode } from "../tree/node.ts"

export const isVertical = (direction: Direction): boolean => HEADINGS[direction].x === 0

/** A rectangle turned so that a drag in `direction` becomes a drag upwards. One piece of code then serves all four. */
export const along = (rect: Rect, direction: Direction): Rect => {
  const { x: dx, y: dy } = HEADINGS[direction]
  const turned = dx === 0 ? rect : { x: rect.y, y: rect.x, width: rect.height, height: rect.width }
  return dx + dy < 0 ? turned : { ...turned, y: -bottom(turned) }
}

/** Things that follow each other can overlap by less than this, through rounding. */
const SHARED = 4

/** Gathers things, from the top down, into bands of those that lie side by side. */
export const bandsOf = <A extends { readonly rect: Rect }>(things: ReadonlyArray<A>): ReadonlyArray<ReadonlyArray<A>> => {
  const bands: Array<Array<A>> = []
  let end = -Infinity
  for (const thing of things.toSorted((a, b) => a.rect.y - b.rect.y)) {
    const { y, height } = thing.rect
    const last = bands.at(-1)
    if (last !== undefined && end - y >= Math.min(SHARED, height / 2)) last.push(thing)
    else bands.push([thing])
    end = Math.max(end, y + height)
  }
  return bands
}

/** The cells, labelled things and inner scrollers that a scroller itself moves. */
const cargoOf = remembering((scroller: ScreenNode): ReadonlyArray<ScreenNode> => {
  const cargo: Array<ScreenNode> = []
  const visit = (node: ScreenNode): void => {
    const whole = node.type === "Cell" || isScroller(node) || (node.label !== "" && node.children.length === 0)
    if (!whole) node.children.forEach(visit)
    else if (area(node.rect) > 0) cargo.push(node)
  }
  scroller.children.forEach(visit)
  return cargo
})

/** Frames are rounded outwards, and a text's can be a little wider than its row. */
const OVERHANG = 8

export const sticksOut = (rect: Rect, frame: Rect): boolean =>
  rect.x < frame.x - OVERHANG || right(rect) > right(frame) + OVERHANG

/** What lies level with a scroller and reaches past its left or right edge. */
export const offToTheSide = (scroller: ScreenNode): ReadonlyArray<ScreenNode> =>
  scroller.type === "Table"
    ? []
    : cargoOf(scroller).filter(
        ({ rect }) => sticksOut(rect, scroller.rect) && intersect({ ...rect, x: scroller.rect.x }, scroller.rect) !== undefined
      )

/** Whether a scroller runs sideways and not down, as a carousel does. */
export const isStrip = (scroller: ScreenNode): boolean => {
  const { rect: frame, type, children } = scroller
  const cargo = cargoOf(scroller)
  if (type === "Table" || cargo.some(({ rect }) => rect.y < frame.y - OVERHANG || bottom(rect) > bottom(frame) + OVERHANG))
    return false
  if (offToTheSide(scroller).length > 0 || children.some(({ rect }) => rect.width > frame.width * 1.5)) return true
  // A strip that drops what is off screen is known by having room for only one row of things.
  return cargo.length > 1 && cargo.every(({ rect }) => rect.height > frame.height / 2 && rect.width < frame.width * 0.6)
}

export const pageDots = ({ tree, layout }: Screen): ScreenNode | undefined =>
  tree.nodes.find((node) => node.type === "PageIndicator" && layout.place(node).box !== undefined)

/** Whether the dots say that no page is left for a swipe in `direction`. Languages differ in which number comes first. */
export const isLastPage = ({ value }: ScreenNode, direction: Direction): boolean => {
  const numbers = (value.match(/\d+/g) ?? []).map(Number)
  return numbers.length === 2 && Math.min(...numbers) === (direction === "left" ? Math.max(...numbers) : 1)
}
