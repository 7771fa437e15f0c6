import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { BlockedScrollRegion, ModalRequiresRegion, NoScrollProgress } from "../../core/errors.ts"
import { encloses, type Rect, toTuple } from "../../screen/geometry.ts"
import { along, isVertical } from "../../screen/lists/axis.ts"
import { type List, longestDrag } from "../../screen/lists/list.ts"
import { hasPages, lengthOfStroke, sideways, strokeIn } from "../../screen/lists/stroke.ts"
import { goesOn, SHORTEST_STROKE, type Travel, travelOf } from "../../screen/lists/travel.ts"
import { type Direction, OPPOSITE } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import { hasFailed, lessonsOf, noteApp } from "../../wda/lessons.ts"
import { touchOn } from "../input/guarded-touch.ts"
import { scrollTouch } from "../input/touch.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { ScreenReader, stillScreen } from "../read/reader.ts"
import { pastModal } from "./advice.ts"

/** The reason not to drag, if an alert or a sheet would take the drag in place of the list. */
export const modalInTheWay = (
  screen: Screen,
  region: Rect,
  regionGiven: boolean
): ModalRequiresRegion | BlockedScrollRegion | undefined => {
  const { modals } = screen.layout
  const inside = screen.systemAlert === undefined && modals.every((modal) => encloses(modal.rect, region))
  if (screen.systemAlert === undefined && (modals.length === 0 || (regionGiven && inside))) return undefined
  const native_modals = [
    ...modals.map(({ type, name, label, rect }) => ({ type, name, label, rect: toTuple(rect) })),
    ...(screen.systemAlert === undefined ? [] : [{ type: "Alert", label: screen.systemAlert.text }])
  ]
  const details = { region, native_modals, verified: false, recovery: pastModal(screen) }
  return regionGiven
    ? new BlockedScrollRegion("The region is not wholly inside the alert or sheet that is showing.", details)
    : new ModalRequiresRegion("An alert or sheet is showing, so nothing was dragged.", details)
}

/** The screen to drag on. A system alert would take the drag, so one is looked for. */
export const stillScreenWithAlert = Effect.flatMap(stillScreen, (screen) => withSystemAlert(screen, false))

export const ROW_IS_OPEN: Effect.Effect<never, NoScrollProgress> = Effect.suspend(
  () =>
    new NoScrollProgress(
      "The row there shows its actions already, and another swipe could carry one out. Tap the one that you want."
    )
)

/** The kind of drag that an app has been found to need. */
export const dragIn = Effect.fnUntraced(function* (app: string | undefined) {
  return (yield* lessonsOf(app)).drag ?? ((yield* hasFailed("glide")) ? ("exact" as const) : undefined)
})

type Pace = "glide" | "exact" | "flick"

/** One drag, and the screen once it has stopped, with any system alert that has come up. */
const dragOnce = Effect.fnUntraced(function* (screen: Screen, list: List, direction: Direction, distance: number, pace: Pace) {
  const path = { ...strokeIn(screen, list, direction, distance), flick: pace === "flick" }
  const safe = isVertical(direction) ? path : sideways(screen, path)
  // Never drag a row sideways, which could delete it.
  if (safe === undefined || ("onRow" in safe && safe.onRow)) return screen
  const touch = scrollTouch(lengthOfStroke(safe) < lengthOfStroke(path) ? safe : path, pace === "exact")
  yield* touchOn(screen, touch, { type: list.scroller?.type })
  return yield* withSystemAlert((yield* ScreenReader.settled({ dragged: distance })).screen, false)
})

/** A list that moves this much further than the finger was flung. A large title that shrinks adds less. */
const OVERSHOOT = 60
const DRAGS_BACK = 8

const overshot = (travel: Travel, distance: number): boolean => travel._tag === "Moved" && (travel.by ?? 0) > distance + OVERSHOOT

/** Whether a list has gone so far that its rows cannot be joined to those that it showed before. */
const isLost = (travel: Travel, distance: number): boolean =>
  travel._tag === "Moved" && (travel.shared === 0 || (travel.shared < 2 && overshot(travel, distance)))

const followsOn = (travel: Travel): boolean => travel._tag === "Still" || (travel._tag === "Moved" && travel.by !== undefined)

const hasLeftStart = (screen: Screen, list: List, direction: Direction): boolean =>
  goesOn(screen, { ...list, frame: list.open }, OPPOSITE[direction])

/** Drags a list that has overshot until it shows some of the rows of `start` again, and some new ones. */
export const goBack = Effect.fnUntraced(function* (start: Screen, list: List, direction: Direction, flung: Screen) {
  const longest = longestDrag(list, direction)
  let screen = flung
  let travel = travelOf(start, list, screen, direction, 0)
  for (let drags = 0; drags < DRAGS_BACK && travel._tag !== "Left" && (yield* hasTimeFor(0)); drags++) {
    const by = travel._tag === "Still" ? 0 : travel.by
    if (travel._tag === "Moved" && travel.shared >= (drags < DRAGS_BACK / 2 ? 2 : 1) && (by ?? 0) > 0) break
    const here = travel._tag === "Moved" ? travel.list : list
    const way = by !== undefined && by <= 0 ? direction : OPPOSITE[direction]
    // A list at its start has not overshot. Pulled further, it would refresh, or its sheet would close.
    if (way !== direction && by === undefined && !hasLeftStart(screen, here, direction)) break
    const distance = by === undefined ? longest * 0.7 : Math.abs(by - longest * 0.6)
    screen = yield* dragOnce(screen, here, way, Math.min(longest, Math.max(SHORTEST_STROKE, distance)), "exact")
    travel = travelOf(start, list, screen, direction, 0)
  }
  return { screen, travel, follows: followsOn(travel) }
})

export interface Scrolled {
  readonly screen: Screen
  /** `other` is a screen that is not that list, or whose rows cannot be told to follow on. */
  readonly progress: "advanced" | "still" | "other"
  /** The list did not simply follow the finger by the distance that was asked for. */
  readonly loose: boolean
  /** One drag of the length that was asked for moved it, though perhaps further. */
  readonly direct?: boolean
  /** How far it went, if that is known and is no more than its own length. */
  readonly measured?: number | undefined
}

/**
 * Scrolls a list, and measures how far it really went. A drag that did nothing is followed by one of another kind before
 * that counts as the end. With `skipsNothing`, a list that overshoots is taken back to the rows that it flew past.
 */
export const scrollList = Effect.fnUntraced(function* (
  start: Screen,
  list: List,
  direction: Direction,
  wanted: number,
  skipsNothing: boolean
) {
  const lesson = yield* dragIn(start.app)
  const vertical = isVertical(direction)
  const distance = lesson === "short" ? Math.min(wanted, Math.max(SHORTEST_STROKE, wanted / 5)) : wanted
  const paces: ReadonlyArray<Pace> = !vertical
    ? hasPages(start, list.open.y + list.open.height / 2)
      ? ["flick"]
      : ["glide", "flick"]
    : lesson !== undefined
      ? ["exact", "exact", "glide"]
      : goesOn(start, list, direction)
        ? ["glide", "exact", "exact"]
        : ["glide"]
  let [screen, loose, used] = [start, distance !== wanted || lesson === "short", paces[0]]
  let travel: Travel = { _tag: "Still", certain: true }
  for (const pace of paces) {
    // Equal rows may have moved unnoticed, and another drag after that glide would make them impossible to count.
    if (travel._tag !== "Still" || (!travel.certain && used === "glide")) break
    loose ||= !travel.certain
    screen = yield* dragOnce(screen, list, direction, distance, (used = pace))
    travel = travelOf(start, list, screen, direction, distance)
  }
  if (travel._tag !== "Moved") return { screen, progress: travel._tag === "Still" ? "still" : "other", loose } satisfies Scrolled
  const measured = (moved: Travel): number | undefined =>
    moved._tag === "Moved" && (moved.by ?? Infinity) <= along(list.frame, direction).height + 1 ? moved.by : undefined
  if (used === "flick") return { screen, progress: "advanced", loose: true, measured: measured(travel) } satisfies Scrolled
  let flung = overshot(travel, distance)
  if (skipsNothing && isLost(travel, distance) && (travel.by !== undefined || hasLeftStart(screen, travel.list, direction))) {
    ;({ screen, travel } = yield* goBack(start, list, direction, screen))
    flung ||= travel._tag !== "Left" && !isLost(travel, Infinity)
    loose = true
  }
  if (flung || (used === "exact" && lesson === undefined))
    yield* noteApp(start.app, { drag: flung && used === "exact" ? "short" : (lesson ?? "exact") })
  return {
    screen,
    progress: followsOn(travel) ? "advanced" : "other",
    loose: loose || flung,
    direct: !loose,
    measured: measured(travel)
  } satisfies Scrolled
})
