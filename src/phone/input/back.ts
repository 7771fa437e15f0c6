import * as Effect from "effect/Effect"
import { navigationBar } from "../../screen/cover/layout.ts"
import { centre } from "../../screen/geometry.ts"
import { sideways } from "../../screen/lists/stroke.ts"
import type { Screen } from "../../screen/screen.ts"
import { isRightToLeft } from "../../screen/text.ts"
import { buttonsIn } from "../../screen/tree/node.ts"
import { ROW_IS_OPEN } from "../lists/scroll.ts"
import { stillScreen } from "../read/reader.ts"
import { touchOn } from "./guarded-touch.ts"
import { scrollTouch } from "./touch.ts"

/** Whether the app is right-to-left, so that the back swipe starts at the right edge. A wrong guess could delete a row. */
const isMirrored = ({ layout }: Screen): boolean => {
  const bar = navigationBar(layout)
  const [leading] = bar === undefined ? [] : buttonsIn(bar)
  if (leading === undefined || centre(leading.rect).x < layout.viewport.width / 2) return false
  return leading.name === "BackButton" || isRightToLeft(leading.label)
}

/** Swipes in from the edge of the screen. */
export const swipeBack = Effect.gen(function* () {
  const screen = yield* stillScreen
  const { width, height } = screen.layout.viewport
  const [start, end] = isMirrored(screen) ? [width - 1, width * 0.2] : [1, width * 0.8]
  const whole = { from: { x: start, y: height * 0.4 }, to: { x: end, y: height * 0.4 } }
  // On a page that does not go back, the stroke is a swipe on whatever row lies there.
  const path = sideways(screen, whole) ?? (yield* ROW_IS_OPEN)
  yield* touchOn(screen, scrollTouch({ ...path, flick: true }))
})
