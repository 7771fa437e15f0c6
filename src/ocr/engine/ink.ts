// Where the strokes of a line of text are. The models place letters only roughly, and often miss the spaces between them.
import type { Rect } from "../../screen/geometry.ts"
import { contrast, type Pixels } from "./pixels.ts"

export interface Ink {
  /** The smallest rectangle around the strokes. On a patterned background it is the whole picture. */
  readonly box: Rect
  /** Whether each column of the picture has a stroke in it. */
  readonly columns: ReadonlyArray<boolean>
}

/** A stroke's edge has at least this share of the line's strongest contrast. */
const EDGE_SHARE = 0.3
const STEP = 2

/** The run of marked rows around the middle, which leaves out the tails of the lines above and below. */
const middleRun = (marked: ReadonlyArray<boolean>): readonly [first: number, last: number] => {
  const [from, to] = [marked.indexOf(true, marked.length * 0.35), marked.lastIndexOf(true, marked.length * 0.65)]
  if (from < 0 || to < from) return [0, marked.length - 1]
  const after = marked.indexOf(false, to)
  return [marked.lastIndexOf(false, from) + 1, after < 0 ? marked.length - 1 : after - 1]
}

export const inkOf = ({ data, width, height }: Pixels): Ink => {
  const [across, down] = [new Uint8Array(width * height), new Uint8Array(width * height)]
  let strongest = 0
  for (let at = STEP * width; at < across.length; at++) {
    across[at] = at % width < STEP ? 0 : contrast(data, at * 3, data, (at - STEP) * 3)
    down[at] = contrast(data, at * 3, data, (at - STEP * width) * 3)
    strongest = Math.max(strongest, across[at] ?? 0)
  }
  const isEdge = (level = 0): boolean => level > strongest * EDGE_SHARE
  const [top, low] = middleRun(Array.from({ length: height }, (_, y) => across.subarray(y * width, (y + 1) * width).some(isEdge)))
  const columns = Array.from({ length: width }, (_, x) => {
    for (let y = top; y <= low; y++) if (isEdge(down[y * width + x])) return true
    return false
  })
  const [left, last] = columns.includes(true) ? [columns.indexOf(true), columns.lastIndexOf(true)] : [0, width - 1]
  return { box: { x: left, y: top, width: last - left + 1, height: low - top + 1 }, columns }
}

export interface Gap {
  readonly from: number
  readonly width: number
}

/** The widest run of empty columns between two places. */
export const widestGap = ({ columns }: Ink, from: number, to: number): Gap => {
  let widest: Gap = { from, width: 0 }
  for (let [x, run] = [Math.max(0, Math.round(from)), 0]; x <= to; x++) {
    run = columns[x] === false ? run + 1 : 0
    if (run > widest.width) widest = { from: x - run + 1, width: run }
  }
  return widest
}
