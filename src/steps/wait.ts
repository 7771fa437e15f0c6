import * as Effect from "effect/Effect"
import { PostconditionFailed, type ReadError } from "../core/errors.ts"
import { uncoveredPart } from "../screen/cover/layout.ts"
import type { Selector } from "../screen/match/match.ts"
import type { ScreenNode } from "../screen/tree/node.ts"
import { describeNearest } from "../screen/outline/outline.ts"
import { isUnreadable, type Screen } from "../screen/screen.ts"
import { withSystemAlert } from "../phone/read/alerts.ts"
import { matchesOn } from "../phone/target/lookup.ts"
import { Memory, type PhoneContext } from "../phone/conversation.ts"
import { failShowing, UNREADABLE } from "../phone/read/observation.ts"
import { poll } from "../phone/poll.ts"
import { provesAbsence } from "../phone/read/source.ts"
import { type SettledScreen, settledScreen } from "../phone/read/settle.ts"

/** `in_tree` counts matches wherever they are; `on_screen` only those that can be seen; `gone` waits for there to be none. */
export type Criterion = "in_tree" | "on_screen" | "gone"

/** A selector that was seen to hold, and how many reads that took. */
export interface Postcondition {
  readonly verified: true
  readonly matches: number
  readonly polls: number
  readonly criterion: Criterion
}

const counts = (criterion: Criterion, { layout }: Screen, node: ScreenNode): boolean => {
  if (criterion === "on_screen") return uncoveredPart(layout, node) !== undefined
  // A row that has only scrolled away has not gone; a keyboard that waits below the screen has.
  return criterion === "in_tree" || layout.place(node).box !== undefined || layout.place(node).scroller !== undefined
}

/** The matches that count, or `undefined` when this read proves nothing. */
export const countedMatches = (
  screen: Screen,
  selector: Selector,
  criterion: Criterion
): Effect.Effect<ReadonlyArray<ScreenNode> | undefined, ReadError, PhoneContext> =>
  Effect.map(matchesOn(screen, selector), (matches) =>
    criterion === "gone" && !provesAbsence(screen) ? undefined : matches?.filter((node) => counts(criterion, screen, node))
  )

const failure = (
  selector: Selector,
  criterion: Criterion,
  read: Screen,
  polls: number
): Effect.Effect<never, ReadError | PostconditionFailed, PhoneContext> =>
  Effect.gen(function* () {
    const screen = yield* withSystemAlert(read, true)
    const nearest = criterion === "gone" ? [] : describeNearest(screen, selector)
    const late = criterion === "gone" ? "The target was not seen to go in time." : "What was expected did not appear in time."
    const error = new PostconditionFailed(isUnreadable(screen) ? UNREADABLE : late, {
      polls,
      ...(nearest.length > 0 && { nearest })
    })
    return yield* failShowing(error, screen)
  })

/** Reads the screen until a selector meets the criterion. `first` stands in for the first read. */
export const waitFor = (
  selector: Selector,
  criterion: Criterion,
  seconds: number,
  first?: SettledScreen
): Effect.Effect<SettledScreen & { readonly postcondition: Postcondition }, ReadError | PostconditionFailed, PhoneContext> =>
  Effect.gen(function* () {
    const look = Effect.fnUntraced(function* (nth: number) {
      const read = nth === 1 && first !== undefined ? first : yield* settledScreen()
      const matches = yield* countedMatches(read.screen, selector, criterion)
      return { read, count: matches?.length, node: matches?.[selector.index ?? 0] }
    })
    const { last, met, polls } = yield* poll(look, {
      until: ({ count, node }) => (criterion === "gone" ? count !== undefined && node === undefined : node !== undefined),
      forMillis: seconds * 1000,
      everyMillis: 250
    })
    const { read, count = 0, node } = last
    if (!met) return yield* failure(selector, criterion, read.screen, polls)
    if (node !== undefined) (yield* Memory).resolved.push({ selector, screen: read.screen, node })
    return { ...read, postcondition: { verified: true, matches: count, polls, criterion } }
  })
