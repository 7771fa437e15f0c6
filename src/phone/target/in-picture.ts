// Confirms a target that was read from the picture, which WebDriverAgent cannot be asked about.
import * as Effect from "effect/Effect"
import { centre, contains, padded, type Point, sameRect } from "../../screen/geometry.ts"
import { asRecognised } from "../../screen/picture/text.ts"
import type { Screen } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { ScreenReader } from "../read/reader.ts"

/** A button may glow by this much, of 255. A page that a dialog dims changes by more. */
const SHADE_SLACK = 20
/** How many points the edges of a text may move, as they do on a button that pulses. */
const EDGE_SLACK = 8

/** Whether a fresh screenshot shows the same text at the same place, as light as it was, and under `point`. */
export const isStillPictured = Effect.fnUntraced(function* (screen: Screen, node: ScreenNode, point: Point = centre(node.rect)) {
  const read = screen.picture?.texts.get(node)
  if (read === undefined) return false
  const now = yield* ScreenReader.textsAround(screen, padded(read.rect, EDGE_SLACK))
  return now.some(
    ({ text, rect, shade }) =>
      asRecognised(text) === asRecognised(read.text) &&
      sameRect(rect, read.rect, EDGE_SLACK) &&
      contains(rect, point) &&
      Math.abs(shade - read.shade) <= SHADE_SLACK
  )
})
