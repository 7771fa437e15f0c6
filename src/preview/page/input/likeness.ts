// Compares two pictures of the phone, to tell whether a touch that was aimed at one still suits the other.

/** A small picture, as a canvas gives it. */
export interface Pixels {
  readonly width: number
  readonly height: number
  readonly data: ArrayLike<number>
}

/** More than compression changes a colour by. */
const NOISE = 32
/** The clock and the signal change by themselves. */
const STATUS_BAR = 0.06
/** Half the height of a control. */
const REACH = 0.024

/** The share of the whole picture that has changed between two heights, which are shares too. */
export const changedShare = (a: Pixels, b: Pixels, top = STATUS_BAR, bottom = 1): number => {
  if (a.width !== b.width || a.height !== b.height) return 1
  const offsetOf = (share: number): number => Math.round(Math.min(1, Math.max(0, share)) * a.height) * a.width * 4
  const differs = (at: number): boolean => Math.abs((a.data[at] ?? 0) - (b.data[at] ?? 0)) > NOISE
  let changed = 0
  for (let at = offsetOf(top); at < offsetOf(bottom); at += 4) if (differs(at) || differs(at + 1) || differs(at + 2)) changed++
  return changed / (a.width * a.height)
}

/**
 * Whether the same thing lies at height `y`, on the same page. Its own row may differ by a caret, and what is above it by some
 * typed text. What is below does not count, since the keyboard rises there.
 */
export const isSamePlace = (then: Pixels, now: Pixels, y: number): boolean =>
  changedShare(then, now, y - REACH, y + REACH) < 0.0003 && changedShare(then, now, STATUS_BAR, y) < 0.01
