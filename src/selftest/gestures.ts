// Trials that scroll Settings, open a page of it and type into its search field. None of that changes a setting.
import * as Effect from "effect/Effect"
import { phoneTime, restUntil } from "../core/pace.ts"
import { swipeBack } from "../phone/input/back.ts"
import { touchTarget } from "../phone/input/guarded-touch.ts"
import { clearField, focusField, typeKeys } from "../phone/input/keyboard.ts"
import { verifyText } from "../phone/input/read-back.ts"
import { scrollTouch, sendTouch } from "../phone/input/touch.ts"
import { ScreenReader, stillScreen } from "../phone/read/reader.ts"
import { hasElement } from "../phone/target/target.ts"
import { aimAt } from "../screen/cover/aim.ts"
import { isOnScreen, navigationBar } from "../screen/cover/layout.ts"
import { bottom, centre, right } from "../screen/geometry.ts"
import { pageList } from "../screen/lists/list.ts"
import { strokeIn } from "../screen/lists/stroke.ts"
import { goesOn, SHORTEST_STROKE, travelOf } from "../screen/lists/travel.ts"
import { type Direction, isStill } from "../screen/motion.ts"
import type { Line } from "../screen/outline/refs.ts"
import type { Screen } from "../screen/screen.ts"
import { buttonsIn, contentOf } from "../screen/tree/node.ts"
import { locate, seek } from "../steps/wait.ts"
import { hasFailed, noteAssumption } from "../wda/lessons.ts"
import { isRefusal } from "../wda/refusals.ts"
import type { Trial, TrialResult } from "./check.ts"

export const SETTINGS = "com.apple.Preferences"

/** Whether Settings is on its first page. On any other, tapping a row could change a setting. */
const isFirstPage = ({ app, layout }: Screen): boolean => {
  const bar = navigationBar(layout)
  return app === SETTINGS && layout.modals.length === 0 && (bar === undefined || buttonsIn(bar).every(({ rect }) => rect.x > 100))
}

/** A row that only leads to another page, General if that is in reach. */
const harmlessRow = (screen: Screen): Line | undefined => {
  const rows = screen.lines.filter(
    ({ node, row }) => row?.node === node && row.navigates && isOnScreen(screen.layout, node) && "point" in aimAt(screen, node)
  )
  const general = rows.find(
    ({ node, texts }) => /^(com\.apple\.settings\.)?general$/i.test(node.name) || texts[0]?.text === "General"
  )
  return isFirstPage(screen) ? (general ?? rows.at(-2)) : undefined
}

const NO_ROW = { untried: "Settings is not on its first page." }
const NO_LIST = { untried: "Settings shows no list that scrolls." }
const DISTANCE = 150

/** Drags Settings' list, and gives how far it went: `Infinity` if too far to measure. */
const drag = Effect.fnUntraced(function* (direction: Direction, distance: number, exact: boolean) {
  const before = yield* stillScreen
  const list = pageList(before)
  if (before.app !== SETTINGS || list === undefined) return 0
  yield* sendTouch(scrollTouch(strokeIn(before, list, direction, distance), exact), before.layout.viewport, { app: SETTINGS })
  const travel = travelOf(before, list, yield* stillScreen, direction, distance)
  return travel._tag === "Moved" ? (travel.by ?? Infinity) : 0
})

/** Drags the list back to where `start` had it. */
const scrollBack = Effect.fnUntraced(function* (start: Screen) {
  const list = pageList(start)
  for (let drags = 0; list !== undefined && drags < 5; drags++) {
    const travel = travelOf(start, list, yield* stillScreen, "up", 0)
    const by = travel._tag === "Moved" ? (travel.by ?? 400) : 0
    if (Math.abs(by) < SHORTEST_STROKE / 2) return
    const back = (exact: boolean) => drag(by > 0 ? "down" : "up", Math.abs(by) + 10, exact)
    yield* Effect.catchIf(back(true), isRefusal, () => back(false))
  }
})

/** Makes a trial of drags on a list that has room for them, and then puts the list back. */
const withList = <E, R>(trial: (direction: Direction) => Effect.Effect<boolean, E, R>) =>
  Effect.gen(function* () {
    const start = yield* stillScreen
    const list = start.app === SETTINGS ? pageList(start) : undefined
    const direction = list && (["up", "down"] as const).find((each) => goesOn(start, list, each))
    if (direction === undefined) return NO_LIST
    const held = yield* trial(direction)
    yield* scrollBack(start)
    return held satisfies TrialResult
  })

const keptToFinger = (moved: number): boolean => moved > 0 && moved <= DISTANCE + SHORTEST_STROKE / 2

const onRow = <E, R>(trial: (row: Line, screen: Screen) => Effect.Effect<TrialResult, E, R>) =>
  Effect.gen(function* () {
    const screen = yield* stillScreen
    const row = harmlessRow(screen)
    return row === undefined ? NO_ROW : yield* trial(row, screen)
  })

export const LOOKUP_TRIALS: ReadonlyArray<Trial> = [
  {
    name: "predicates",
    claim: "A row is found again by its shape",
    run: onRow(({ ref }) => Effect.zipRight(seek({ ref }), Effect.negate(hasFailed("predicates"))))
  },
  {
    name: "hit_test",
    claim: "A row in plain sight is hittable",
    otherwise: "Selectors cannot be touched. Their errors offer a point and a picture.",
    run: onRow(({ ref }) => Effect.map(seek({ ref }), (found) => found._tag === "Met"))
  }
]

/** Each depends on what the one before has found out about touches. */
export const SCROLL_TRIALS: ReadonlyArray<Trial> = [
  {
    name: "actions",
    claim: "A touch through /actions arrives",
    run: withList((direction) =>
      Effect.gen(function* () {
        yield* noteAssumption("shallow_gestures", "failed")
        const moved = yield* Effect.onExit(drag(direction, DISTANCE, false), (exit) =>
          noteAssumption("actions", exit._tag === "Success" && exit.value > 0 ? "confirmed" : "failed")
        )
        return moved > 0
      })
    ).pipe(Effect.ensuring(noteAssumption("shallow_gestures", "confirmed")))
  },
  {
    name: "shallow_gestures",
    claim: "A touch works with a snapshot of the app's frame alone",
    run: withList((direction) =>
      drag(direction, DISTANCE, false).pipe(
        Effect.map((moved) => moved > 0),
        Effect.onExit((exit) =>
          noteAssumption("shallow_gestures", exit._tag === "Success" && exit.value ? "confirmed" : "failed")
        )
      )
    )
  },
  {
    name: "glide",
    claim: "A list stops where a finger that slows down does",
    run: withList((direction) =>
      Effect.tap(Effect.map(drag(direction, DISTANCE, false), keptToFinger), (held) =>
        noteAssumption("glide", held ? "confirmed" : "failed")
      )
    )
  },
  {
    name: "exact_drag",
    claim: "XCTest's own drag moves a list by its length",
    otherwise: "Where a glide fails too, drags are shortened and repeated, and an export may say that it is incomplete.",
    run: withList((direction) => Effect.map(drag(direction, DISTANCE, true), keptToFinger))
  }
]

const LATER_MILLIS = 1500

/** Opens a row and comes back. The three trials share what they saw. */
export const pageTrials = (): ReadonlyArray<Trial> => {
  let first: Screen | undefined
  let opened: Screen | undefined
  const NOT_OPENED = { untried: "No page was opened." }
  return [
    {
      name: "tap",
      claim: "A tap on a row opens its page",
      run: onRow(({ ref }, screen) =>
        Effect.gen(function* () {
          first = screen
          yield* touchTarget(yield* locate({ ref }))
          const next = yield* stillScreen
          opened = next.app === SETTINGS && !isStill(screen, next) ? next : undefined
          return opened !== undefined
        })
      )
    },
    {
      name: "settling",
      claim: "A page that has been quiet for half a second stays as it is",
      otherwise: "Set WDA_SETTLE_SECONDS=0.5, or use expect.",
      run: Effect.gen(function* () {
        if (opened === undefined) return NOT_OPENED
        yield* restUntil((yield* phoneTime) + LATER_MILLIS)
        return isStill(opened, yield* ScreenReader.now)
      })
    },
    {
      name: "back",
      claim: "A swipe from the edge goes back",
      otherwise: "Tap the back button instead.",
      tidies: true,
      run: Effect.gen(function* () {
        if (opened === undefined) return NOT_OPENED
        yield* swipeBack
        const now = yield* stillScreen
        if (now.title === first?.title) return true
        const bar = navigationBar(now.layout)
        const button = bar && now.lineOf(buttonsIn(bar).find(({ rect }) => rect.x <= 100) ?? bar)
        if (now.app === SETTINGS && button !== undefined) yield* touchTarget(yield* locate({ ref: button.ref }))
        return false
      })
    }
  ]
}

const SAMPLE = "zq7 xv"

/** Empties the search field, and presses the button that has come up beside it. */
const endSearch = Effect.gen(function* () {
  const screen = yield* stillScreen
  const field = screen.tree.nodes.find((node) => node.type === "SearchField" && isOnScreen(screen.layout, node))?.rect
  const cancel = screen.lines.findLast(
    ({ node: { type, rect } }) =>
      field !== undefined &&
      type === "Button" &&
      rect.x >= right(field) &&
      centre(rect).y > field.y &&
      centre(rect).y < bottom(field)
  )
  if (cancel !== undefined) yield* touchTarget(yield* locate({ ref: cancel.ref }))
})

export const TYPING_TRIAL: Trial = {
  name: "typing",
  claim: "A search field takes the focus, and holds what is typed",
  otherwise: "Lower WDA_TYPING_FREQUENCY, and type with verify.",
  run: Effect.gen(function* () {
    const screen = yield* stillScreen
    const line = screen.lines.find(
      ({ node }) => node.type === "SearchField" && isOnScreen(screen.layout, node) && contentOf(node) === ""
    )
    if (line === undefined || !isFirstPage(screen) || screen.layout.keyboard !== undefined)
      return { untried: "Settings shows no empty search field." }
    const target = yield* locate({ ref: line.ref })
    if (!hasElement(target)) return { untried: "The search field is not in the tree." }
    const { focused: field } = yield* focusField({ element: target.element, target }, false)
    yield* typeKeys(SAMPLE)
    const arrived = yield* Effect.isSuccess(verifyText(field, SAMPLE))
    yield* clearField({ ...field, value: SAMPLE })
    yield* endSearch
    return arrived
  })
}
