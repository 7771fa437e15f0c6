// One swipe, whose effect is not measured.
import * as Effect from "effect/Effect"
import { BlockedScrollRegion, InvalidArgument } from "../../core/errors.ts"
import { rivalsOf } from "../../screen/cover/aim.ts"
import { uncoveredPart } from "../../screen/cover/layout.ts"
import { centre, intersect, padded, type Rect, type Size } from "../../screen/geometry.ts"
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
import { closest } from "../../screen/tree/node.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { screenToJudge } from "../input/approval.ts"
import { touchOn, touchPoint, touchTarget } from "../input/guarded-touch.ts"
import { scrollTouch } from "../input/touch.ts"
import { withSystemAlert } from "../read/alerts.ts"
import type { Target } from "../target/target.ts"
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

const EDGE = 8
const SHORTEST_SIDEWAYS = 40

/** Swipes across the row that a confirmed target is in, which shows the row's actions and cannot delete it. */
export const swipeRow = Effect.fnUntraced(function* (target: Target, leftwards: boolean) {
  const { screen, node, point } = target
  const row = closest(node, ({ type }) => type === "Cell") ?? node
  const around = padded({ x: centre(row.rect).x, y: point.y, width: 0, height: 0 }, EDGE)
  const { controls } = rivalsOf(screen, row, row.rect)
  const isFree = uncoveredPart(screen.layout, row, around) !== undefined && !controls.some(({ rect }) => intersect(rect, around))
  // A tap is aimed at a row's text, which would leave a swipe no room.
  const from = isFree ? centre(around) : point
  const to = { ...from, x: leftwards ? EDGE : screen.layout.viewport.width - EDGE }
  if (Math.abs(to.x - from.x) < SHORTEST_SIDEWAYS)
    return yield* new InvalidArgument("The target is too near that edge to be swiped.")
  yield* touchTarget(target, scrollTouch(sideways(screen, { from, to }) ?? (yield* ROW_IS_OPEN), false))
})
