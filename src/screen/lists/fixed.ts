// A web page's fixed bars and sticky headings stay on screen as the rows pass under them. Nothing marks them, but a web
// page's tree is in reading order, and they are out of it.
import { bottom, centre, intersect, type Rect } from "../geometry.ts"
import { digest } from "../outline/refs.ts"
import type { Block } from "./blocks.ts"

/** So many pieces have to lie on the wrong side of one. A page keeps a few out of sight for screen readers. */
const WITNESSES = 4

/** The pieces on screen, given in document order, that come before others which are above it, or after others below it. */
const outOfOrder = (pieces: ReadonlyArray<Block>, frame: Rect) => {
  const lastAbove = pieces.flatMap(({ rect }, at) => (bottom(rect) < frame.y ? [at] : [])).at(-WITNESSES) ?? 0
  const firstBelow = pieces.flatMap(({ rect }, at) => (rect.y > bottom(frame) ? [at] : []))[WITNESSES - 1] ?? Infinity
  const isDrawn = ({ rect }: Block): boolean => intersect(rect, frame) !== undefined
  const [early, late] = [pieces.slice(0, lastAbove).filter(isDrawn), pieces.slice(firstBelow).filter(isDrawn)]
  // In a page of several columns the middle of the screen is out of order too.
  const hasColumns = [...early, ...late].some(({ rect }) => Math.abs(centre(rect).y - centre(frame).y) < frame.height / 4)
  return hasColumns ? { early: [], late: [] } : { early, late }
}

const markOf = ({ rect, words }: Block): string =>
  digest(
    rect,
    words.map(({ text }) => text)
  )

/** Marks by which the bars at the foot are known later, when the page's end has come up and they are in order. */
export const fixedAtFoot = (pieces: ReadonlyArray<Block>, frame: Rect): ReadonlyArray<string> =>
  outOfOrder(pieces, frame).late.map(markOf)

/** The pieces without those that stay put. A lone heading goes back to where its section begins. */
export const withoutFixed = (pieces: ReadonlyArray<Block>, frame: Rect, marks: ReadonlyArray<string>): ReadonlyArray<Block> => {
  const { early, late } = outOfOrder(pieces, frame)
  const known = new Set(marks)
  const marked = pieces.filter((piece) => known.size > 0 && intersect(piece.rect, frame) && known.has(markOf(piece)))
  const [stuck, fixed] = [new Set<Block | undefined>(early), new Set([...early, ...late, ...marked])]
  return pieces.flatMap((piece, at) => {
    if (!fixed.has(piece)) return [piece]
    const next = pieces[at + 1]
    const isHeading = stuck.has(piece) && piece.words.length === 1 && !stuck.has(pieces[at - 1]) && !stuck.has(next)
    return isHeading && next ? [{ ...piece, rect: { ...piece.rect, y: next.rect.y - piece.rect.height } }] : []
  })
}
