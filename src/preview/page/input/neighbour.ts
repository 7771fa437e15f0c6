import { bottom, centre, type Point, type Rect, right } from "../../../screen/geometry.ts"

const gap = (start: number, end: number, otherStart: number, otherEnd: number): number =>
  Math.max(0, start - otherEnd, otherStart - end)

/** The box that an arrow leads to: the nearest that way, with one in line preferred to one that lies off to the side. */
export const neighbourOf = <A extends { readonly box: Rect }>(from: Rect, arrow: Point, all: ReadonlyArray<A>): A | undefined => {
  const start = centre(from)
  const ahead = all.flatMap((each) => {
    const { box } = each
    const [dx, dy] = [centre(box).x - start.x, centre(box).y - start.y]
    const [gapX, gapY] = [gap(from.x, right(from), box.x, right(box)), gap(from.y, bottom(from), box.y, bottom(box))]
    const [forward, aside] = arrow.x === 0 ? [dy * arrow.y, gapX] : [dx * arrow.x, gapY]
    // Left and right stay within a row. Up and down may leave a column, or some controls could not be reached.
    const isAhead = forward > 2 && (arrow.x === 0 || Math.abs(dy) < Math.max(from.height, box.height) / 2)
    return isAhead ? [{ each, cost: forward + aside / 4 + Math.abs(arrow.x === 0 ? dx : dy) / 50 }] : []
  })
  return ahead.toSorted((a, b) => a.cost - b.cost)[0]?.each
}
