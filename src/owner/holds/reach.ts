// What a finger could press or slide. Where that is in doubt, it counts as reached.
import { coversOver, modalOver } from "../../screen/cover/layout.ts"
import { bottom, contains, padded, type Point, type Rect, right } from "../../screen/geometry.ts"
import type { Line } from "../../screen/outline/refs.ts"
import { OCR } from "../../screen/picture/text.ts"
import type { Screen } from "../../screen/screen.ts"
import { closest, isTouchable, type ScreenNode } from "../../screen/tree/node.ts"
import { TALLEST_CONTROL } from "./controls.ts"
import { readLabel, slideOf } from "./label.ts"
import { textsOf } from "./screen-page.ts"
import { mentions, wordsOf } from "./words.ts"

/** Where a finger lands and, if it is dragged, where it lifts. */
export interface Finger {
  readonly at: Point
  readonly to?: Point
  readonly kind?: string
}

/** A control takes touches this far outside its frame, and an app's own button is larger than the text in it. */
const SLOP = 12
/** iOS still counts a finger that lifts this close to a button as a press of it. */
const PRESS_REACH = 70
/** A finger that moves this far up or down a table scrolls it, which cancels the press. */
const SCROLLS_AFTER = 20
/** A slider's track is taller than the words on it. */
const TRACK_MARGIN = 24
/** "Slide to pay" can also be written above its track, or below it. */
const CAPTION_MARGIN = 64
/** A drag from this near the side of the screen goes back a page. No knob lies there. */
const EDGE = 4

/** Whether a view has so little in it, and is so small, that it is probably one button. */
const wraps = ({ type, rect, children }: ScreenNode): boolean =>
  type === "Other" && rect.height <= TALLEST_CONTROL && children.length <= 4

/** A line's own box or, for a text, that of the view which an app has made a button of. */
export const boxOf = ({ layout }: Screen, { node }: Line): Rect | undefined => {
  let outer = node
  while (!isTouchable(node) && outer.parent !== undefined && wraps(outer.parent)) outer = outer.parent
  const own = layout.place(node).box
  const around = layout.place(outer).box
  return own && around && contains(around, own) ? around : own
}

const isSideways = ({ at, to = at }: Finger): boolean => Math.abs(to.x - at.x) > Math.abs(to.y - at.y)

/** Whether a finger could press what is drawn in a box, if nothing else is known of it. */
export const couldPress = (finger: Finger, box: Rect): boolean =>
  contains(padded(box, SLOP), finger.at) &&
  (finger.to === undefined || isSideways(finger) || contains(padded(box, PRESS_REACH), finger.to))

/** A slider's knob lies beside its words, so a sideways drag counts anywhere at their height. */
const couldSlide = (finger: Finger, line: Line, box: Rect, width: number): boolean => {
  const { at, to } = finger
  if (to === undefined) return false
  if (!isSideways(finger)) return to.y < at.y && line.row === undefined && slideOf(textsOf(line)) === "up"
  const isWithin = (margin: number): boolean => at.y >= box.y - margin && at.y < bottom(box) + margin
  if (!isWithin(CAPTION_MARGIN)) return false
  const goesBack = at.x <= EDGE || at.x >= width - EDGE
  return slideOf(textsOf(line)) !== undefined || (isWithin(TRACK_MARGIN) && line.row === undefined && !goesBack)
}

const scrollsRow = ({ row }: Line, finger: Finger): boolean =>
  row !== undefined && !isSideways(finger) && Math.abs((finger.to ?? finger.at).y - finger.at.y) >= SCROLLS_AFTER

/** How far above and below its text a button in a picture is taken to reach. */
const PICTURED_REACH = 20
/** How far from the name of what is sold its price can be, on one card. */
const CARD_REACH = 100

/**
 * A picture does not show where a button ends. So a touch beside the texts counts for the nearest one on each side, and a
 * touch on what is sold, such as "500 gems", for the prices around it.
 */
const picturedNear = ({ lines }: Screen, finger: Finger, under: ReadonlyArray<Line>): ReadonlyArray<Line> => {
  const { at, to } = finger
  if (to !== undefined && Math.hypot(to.x - at.x, to.y - at.y) > PRESS_REACH) return []
  const within = (reach: number): ReadonlyArray<Line> =>
    lines.filter(({ node: { type, rect } }) => type === OCR && at.y >= rect.y - reach && at.y < bottom(rect) + reach)
  const away = ({ node: { rect } }: Line): number => Math.max(0, rect.x - at.x, at.x - right(rect))
  const level = within(PICTURED_REACH).toSorted((a, b) => away(a) - away(b))
  const sides = [level.find(({ node }) => node.rect.x <= at.x), level.find(({ node }) => right(node.rect) >= at.x)]
  const touched = under.length > 0 ? under : [...sides.flatMap((line) => line ?? []), ...level.filter((line) => away(line) === 0)]
  const sells = touched.some(({ node }) => node.type === OCR && mentions(wordsOf(node.label), "goods"))
  const card = sells ? [...level, ...within(CARD_REACH).filter((line) => away(line) <= SLOP * 3)] : []
  return [...touched, ...card.filter((line) => readLabel(textsOf(line)).priced)]
}

/** The lines that a finger could set off, the surest first. */
export const linesReached = (screen: Screen, finger: Finger): ReadonlyArray<Line> => {
  const { layout } = screen
  const drawn = screen.lines.flatMap((line) => {
    const box = boxOf(screen, line)
    return box === undefined || modalOver(layout, line.node) !== undefined ? [] : [{ line, box }]
  })
  // An app's own covers are only presumed, so they excuse nothing.
  const isCovered = ({ node }: Line): boolean =>
    coversOver(layout, node).some(({ box, over }) => over === undefined && contains(box, finger.at))
  const near = drawn.filter(({ line, box }) => couldPress(finger, box) && !isCovered(line))
  const under = near.filter(({ box }) => contains(box, finger.at))
  // A control or a row that is touched squarely keeps the touch from its neighbours and from a view around it.
  const taken = under.some(({ line }) => isTouchable(line.node))
  const pressed = taken
    ? under.filter(({ line }) => contains(line.node.rect, finger.at) || closest(line.node, isTouchable) !== undefined)
    : [...under, ...near]
  const slid = drawn.filter(({ line, box }) => couldSlide(finger, line, box, layout.viewport.width))
  const reached = [...pressed.filter(({ line }) => !scrollsRow(line, finger)), ...slid].map(({ line }) => line)
  const onText = under.map(({ line }) => line).filter(({ node }) => node.type === OCR || isTouchable(node))
  return [...new Set([...reached, ...(screen.picture === undefined ? [] : picturedNear(screen, finger, onText))])]
}
