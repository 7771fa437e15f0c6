// Crossing several screens of a list with one stroke, where the tree says how far there is to go.
import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { isVertical } from "../../screen/lists/axis.ts"
import { SLOP } from "../../screen/lists/join.ts"
import { dragToEnd, type List, longestDrag } from "../../screen/lists/list.ts"
import { strokeIn } from "../../screen/lists/stroke.ts"
import { travelOf } from "../../screen/lists/travel.ts"
import type { Direction } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import { lessonsOf, noteApp } from "../../wda/lessons.ts"
import { touchOn } from "../input/guarded-touch.ts"
import { flingTouch } from "../input/touch.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { COAST_MILLIS } from "../read/quiet.ts"
import { ScreenReader } from "../read/reader.ts"
import { dragIn, goBack, type Scrolled } from "./scroll.ts"

/**
 * A fling pays beyond this many glides, given that the list then coasts for two seconds. One that no end stops can need a
 * glide after it.
 */
const GLIDES_WORTH = { toEnd: 2, partWay: 3 }

export interface Fling {
  readonly list: List
  readonly direction: Direction
  /** How far there is to go. One fling may not cover it all. */
  readonly distance: number
  /** Whether a screen shows that nothing which matters was lost on the way. */
  readonly keepsTrack: (screen: Screen) => boolean
}

/**
 * Flings a list, and reads it once it has stopped. `undefined` if glides would do better, or if the list stayed where it was.
 * A list that loses track is taken back. An app in which a fling goes wrong gets only drags from then on.
 */
export const flingList = Effect.fnUntraced(function* (start: Screen, { list, direction, distance, keepsTrack }: Fling) {
  const longest = longestDrag(list, direction)
  const toEnd = Math.abs(distance - dragToEnd(list, direction)) <= SLOP
  const pays = isVertical(direction) && distance > longest * (toEnd ? GLIDES_WORTH.toEnd : GLIDES_WORTH.partWay)
  if (!pays || !(yield* hasTimeFor(COAST_MILLIS))) return undefined
  if ((yield* lessonsOf(start.app)).flings_fail || (yield* dragIn(start.app)) !== undefined) return undefined
  const touch = flingTouch(strokeIn(start, list, direction, longest), toEnd ? Infinity : distance)
  yield* touchOn(start, touch, { type: list.scroller?.type })
  const screen = yield* withSystemAlert((yield* ScreenReader.settled({ flung: true })).screen, false)
  const scrolled = (end: Screen, follows: boolean): Scrolled => ({
    screen: end,
    progress: follows ? "advanced" : "other",
    loose: true
  })
  const travel = travelOf(start, list, screen, direction, distance)
  if (travel._tag === "Left") return scrolled(screen, false)
  const by = travel._tag === "Moved" ? travel.by : 0
  const isOnTrack = keepsTrack(screen)
  // A fling that goes no further than a glide gains nothing, and one that goes much too far could swing to and fro.
  const wasAsAimed = by === undefined || (by > longest && by < distance + longest)
  if (!isOnTrack || !wasAsAimed) yield* noteApp(start.app, { flings_fail: true })
  if (isOnTrack) return scrolled(screen, true)
  if (travel._tag === "Still") return undefined
  const back = yield* goBack(start, list, direction, screen)
  return scrolled(back.screen, back.follows)
})
