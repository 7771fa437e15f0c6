// Which parts of a picture have to be read again.
import { bottom, frameOf, intersect, padded, type Rect, union } from "../../screen/geometry.ts"
import { contrast, type Pixels, rowOf } from "./pixels.ts"

/** A colour that moves by no more than this, of 255, is noise. */
const NOISE = 12

const rowDiffers = (one: Buffer, other: Buffer): boolean => {
  if (one.equals(other)) return false
  for (let at = 0; at < one.length; at += 3) if (contrast(one, at, other, at) > NOISE) return true
  return false
}

/** The rows of `rect` in which two pictures of one size differ. */
export const changedRows = (before: Pixels, now: Pixels, rect: Rect = frameOf(now)): ReadonlyArray<Rect> =>
  Array.from({ length: rect.height }, (_, row) => ({ ...rect, y: rect.y + row, height: 1 })).filter(({ y }) =>
    rowDiffers(rowOf(before, rect, y), rowOf(now, rect, y))
  )

/** Strips that hold the changed rows and every known line that those cross, so that no line is read in halves. */
export const stripsAround = (rows: ReadonlyArray<Rect>, lines: ReadonlyArray<Rect>, margin: number): ReadonlyArray<Rect> => {
  const crossed = lines.filter((line) => rows.some((row) => intersect(padded(row, margin / 2), line) !== undefined))
  const strips: Array<Rect> = []
  for (const part of [...rows, ...crossed].toSorted((a, b) => a.y - b.y)) {
    const last = strips.at(-1)
    // Each strip is read with a margin, so two that are close cost less as one.
    if (last !== undefined && part.y <= bottom(last) + 2 * margin) strips[strips.length - 1] = union(last, part)
    else strips.push(part)
  }
  return strips
}
