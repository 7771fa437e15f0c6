// One swipe, whose effect is not measured.
import * as Effect from "effect/Effect"
import { BlockedScrollRegion } from "../../core/errors.ts"
import type { Rect, Size } from "../../screen/geometry.ts"
import { clearPart } from "../../screen/lists/list.ts"
import {
  blindStroke,
  defaultRegion,
  lengthOfStroke,
  shortened,
  sideways,
  type Stroke,
  strokeAcross
} from "../../screen/lists/stroke.ts"
import type { Direction } from "../../screen/motion.ts"
import { isUnreadable, type Screen } from "../../screen/screen.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { screenToJudge } from "../input/approval.ts"
import { touchOn, touchPoint } from "../input/guarded-touch.ts"
import { scrollTouch } from "../input/touch.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { HIDE_KEYBOARD, OTHER_REGION } from "./advice.ts"
import { dragIn, modalInTheWay, ROW_IS_OPEN } from "./scroll.ts"

/** The screen with any system alert over it, or `undefined` where the app cannot be read. */
export const screenToSwipe = Effect.flatMap(screenToJudge, (screen) =>
  screen === undefined ? Effect.succeed(undefined) : withSystemAlert(screen, false)
)

/** Sends one stroke, and gives its length. A sideways one is shortened where it could delete a row. */
export const sendSwipe = Effect.fnUntraced(function* (whole: Stroke, viewport: Size, screen: Screen | undefined) {
  const vertical = whole.from.x === whole.to.x
  const path = vertical
    ? whole
    : screen === undefined
      ? shortened(whole, viewport.width)
      : (sideways(screen, whole) ?? (yield* ROW_IS_OPEN))
  const touch = scrollTouch(path, vertical && (yield* dragIn(screen?.app ?? (yield* load(LAST_SCREEN))?.app)) !== undefined)
  yield* screen === undefined || isUnreadable(screen) ? touchPoint(touch, viewport) : touchOn(screen, touch)
  return lengthOfStroke(path)
})

const coveredRegion = ({ layout }: Screen, region: Rect): BlockedScrollRegion =>
  new BlockedScrollRegion("The keyboard or a bar lies over the region, so nothing was dragged.", {
    region,
    native_modals: [],
    verified: false,
    recovery: layout.keyboard === undefined ? OTHER_REGION : HIDE_KEYBOARD
  })

/** Makes one swipe across a region, or across the middle of the screen. It starts on no cover. */
export const swipeAcross = Effect.fnUntraced(function* (
  given: Rect | undefined,
  direction: Direction,
  viewport: Size,
  screen: Screen | undefined
) {
  const region = given ?? defaultRegion(viewport)
  const modal = screen && modalInTheWay(screen, region, given !== undefined)
  if (modal !== undefined) return yield* Effect.fail(modal)
  if (screen === undefined || isUnreadable(screen))
    return yield* sendSwipe(blindStroke(given, direction, viewport), viewport, screen)
  const rest = given === undefined ? clearPart(screen, undefined) : undefined
  const stroke = strokeAcross(region, direction, screen) ?? (rest && strokeAcross(rest, direction, screen))
  return yield* stroke === undefined ? coveredRegion(screen, region) : sendSwipe(stroke, viewport, screen)
})
