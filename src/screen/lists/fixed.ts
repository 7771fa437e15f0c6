// A web page's fixed bars and sticky headings stay on screen as the rows pass under them. Nothing marks them, but a web
// page's tree is in reading order, and they are out of it.
import { bottom, centre, intersect, type Rect } from "../geometry.ts"
import type { Block } from "./blocks.ts"

/** So many pieces have to lie on the wrong side of one. A page keeps a few out of sight for screen readers. */
const WITNESSES = 4

/** The pieces, given in document order, without those that stay put. A lone heading goes back to where its section begins. */
export const withoutFixed = (pieces: ReadonlyArray<Block>, frame: Rect): ReadonlyArray<Block> => {
  const lastAbove = pieces.flatMap(({ rect }, at) => (bottom(rect) < frame.y ? [at] : [])).at(-WITNESSES) ?? -1
  const firstBelow = pieces.flatMap(({ rect }, at) => (rect.y > bottom(frame) ? [at] : []))[WITNESSES - 1] ?? Infinity
  const fixed = new Set(pieces.filter(({ rect }, at) => (at < lastAbove || at > firstBelow) && intersect(rect, frame)))
  // In a page of several columns the middle of the screen is out of order too.
  if ([...fixed].some(({ rect }) => Math.abs(centre(rect).y - centre(frame).y) < frame.height / 4)) return pieces
  return pieces.flatMap((piece, at) => {
    if (!fixed.has(piece)) return [piece]
    const [before, next] = [pieces[at - 1], pieces[at + 1]]
    const isHeading = at < lastAbove && piece.words.length === 1 && !(before && fixed.has(before)) && next && !fixed.has(next)
    return isHeading ? [{ ...piece, rect: { ...piece.rect, y: next.rect.y - piece.rect.height } }] : []
  })
}
