import * as Effect from "effect/Effect"
import { SearchExhausted } from "../../core/errors.ts"
import { poll } from "../../core/pace.ts"
import { swipeAcross } from "../../phone/lists/swipe.ts"
import { withSystemAlert } from "../../phone/read/alerts.ts"
import { appQuit } from "../../phone/read/crash.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { uncoveredPart } from "../../screen/cover/layout.ts"
import { area, centre, frameOf, intersect } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import { type Direction, isUnchanged } from "../../screen/motion.ts"
import type { Screen } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { judge } from "../../steps/condition.ts"
import type { Finished } from "../../steps/plan.ts"
import { stepAt } from "../file/nodes.ts"
import { type Command, MAX_MILLIS } from "./command.ts"
import { selectorIn } from "./selectors.ts"
import { DIRECTIONS } from "./touches.ts"

interface Search {
  readonly selector: Selector
  /** Where the finger goes. */
  readonly direction: Direction
  readonly millis: number
  readonly whole: boolean
  readonly centred: boolean
}

/** Maestro names where the content that is sought lies, which is the other way from the finger. */
const FINGER = { DOWN: "up", UP: "down", RIGHT: "left", LEFT: "right" } as const

/** Whether a match that can be seen is far enough in. One that has passed the middle is, since more swipes would lose it. */
const isFarEnough = ({ layout }: Screen, node: ScreenNode, { direction, whole, centred }: Search): boolean => {
  const { width, height } = layout.viewport
  const { x, y } = centre(node.rect)
  const toGo = { up: y / height, down: 1 - y / height, left: x / width, right: 1 - x / width }[direction]
  const [shown, onScreen] = [uncoveredPart(layout, node), intersect(node.rect, frameOf(layout.viewport))]
  const isWhole = shown !== undefined && onScreen !== undefined && area(shown) >= 0.98 * area(node.rect)
  return toGo < 0.7 || (!centred && (isWhole || !whole))
}

/** After this many swipes that move nothing, the search only waits for more rows. */
const IDLE_SWIPES = 2

const scrollUntil = Effect.fnUntraced(function* (search: Search) {
  const { selector, direction, millis } = search
  let [dragged, idle] = [0, 0]
  let before: Screen | undefined
  const look = Effect.fnUntraced(function* (nth: number) {
    if (nth > 1 && before !== undefined && idle < IDLE_SWIPES)
      dragged = yield* swipeAcross(undefined, direction, before.layout.viewport, yield* withSystemAlert(before, false))
    const { screen } = yield* ScreenReader.settled({ dragged: dragged || undefined })
    idle = before !== undefined && isUnchanged(before, screen) ? idle + 1 : 0
    before = screen
    const verdict = yield* judge({ want: "on_screen", selector }, screen, { isRetry: nth > 1 })
    if (verdict._tag !== "Met") return verdict.quit === undefined ? "absent" : yield* appQuit(verdict.quit)
    const [node] = verdict.matches
    return node === undefined || idle > 0 || isFarEnough(screen, node, search) ? "found" : "seen"
  })
  const { last, outOfTime } = yield* poll(look, { until: (seen) => seen === "found", forMillis: millis, everyMillis: 100 })
  if (last !== "absent") return { result: {} }
  if (outOfTime) return { result: {}, stop: { reason: "time_budget" } } satisfies Finished
  const end = idle >= IDLE_SWIPES ? "the screen scrolls no further" : "there may be more to scroll: give it a longer timeout"
  return yield* new SearchExhausted(`Nothing matched in ${millis / 1000} s, and ${end}.`)
})

export const scrollUntilVisible: Command = {
  steps: ({ fields, place }) => {
    fields.require("element")
    fields.number("speed", 0, 100)
    fields.number("waitToSettleTimeoutMs", 0, Infinity)
    const run = scrollUntil({
      selector: selectorIn(fields, "element") ?? {},
      direction: FINGER[fields.oneOf("direction", DIRECTIONS) ?? "DOWN"],
      millis: fields.number("timeout", 0, MAX_MILLIS) ?? 20_000,
      whole: (fields.number("visibilityPercentage", 0, 100) ?? 100) === 100,
      centred: fields.flag("centerElement") ?? false
    })
    return [stepAt(place, "scroll_find", { plan: { access: "acts", run }, traits: { onlyScrolls: true } })]
  }
}
