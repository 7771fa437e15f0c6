import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hasTimeFor } from "../core/call.ts"
import { PostconditionFailed, type ReadError, ScreenUnreadable, type ToolError } from "../core/errors.ts"
import { SPRINGBOARD } from "../screen/screen.ts"
import { readAlert, withSystemAlert } from "../phone/read/alerts.ts"
import { countedMatches } from "../steps/wait.ts"
import { focusedElement, matchesOn } from "../phone/target/lookup.ts"
import { Memory, type PhoneContext } from "../phone/conversation.ts"
import { UNREADABLE } from "../phone/read/observation.ts"
import { provesAbsence } from "../phone/read/source.ts"
import { settledScreen } from "../phone/read/settle.ts"
import { chooseAmong } from "../screen/match/choose.ts"
import type { Selector } from "../screen/match/match.ts"
import { isUnchanged } from "../screen/motion.ts"
import { isField } from "../screen/tree/node.ts"
import { isUnreadable, type Screen } from "../screen/screen.ts"
import { isSettable } from "../screen/match/values.ts"
import { scrollFind } from "../tools/lists/scroll-find.ts"
import { type Candidate, listGoesOn, nearestTo, readingOf, type Standing, standingToSee, standingToTouch } from "./sight.ts"
import type { Goal } from "./file/steps.ts"
import { isWrongScreen } from "./run/verdict.ts"

/** How one look at the screen went. `unknown` is a read that proves nothing, and `unmet` a target that is not as wanted. */
export interface Look {
  readonly standing: Standing | "unknown" | "unmet"
  readonly screen: Screen
  readonly shown?: string
}

const judge = (goal: Goal, screen: Screen): Effect.Effect<Omit<Look, "screen">, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    if (goal.want === "alert") return { standing: (yield* readAlert)?.buttons.includes(goal.button) ? "there" : "absent" }
    if (goal.want === "focus") return { standing: (yield* focusedElement) === undefined ? "unmet" : "there" }
    const { selector } = goal
    const matches = yield* goal.want === "gone" ? countedMatches(screen, selector, "gone") : matchesOn(screen, selector)
    if (matches === undefined) return { standing: "unknown" }
    const exists = matches[selector.index ?? 0] !== undefined
    // A system alert takes the app's place in the tree, and hides whatever is still there.
    const hidden = screen.app === SPRINGBOARD && screen.layout.modals.length > 0
    if (goal.want === "gone") return { standing: exists ? "unmet" : hidden ? "unknown" : "there" }
    if (goal.want === "exists") return { standing: exists ? "there" : "absent" }
    const standing = (goal.want === "touch" ? standingToTouch : standingToSee)(screen, matches, selector)
    if (goal.want !== "value" || standing !== "there") return { standing }
    const choice = chooseAmong(screen, matches, selector, (node) => isSettable(node) || isField(node))
    if (choice.outcome === "ambiguous") return { standing: "unmet" }
    const node = choice.outcome === "chosen" ? choice.among[0] : undefined
    if (node === undefined) return { standing: "away" }
    const { holds, shown } = readingOf(screen, node, goal.value)
    return { standing: holds ? "there" : "unmet", shown }
  })

const look = (goal: Goal): Effect.Effect<Look, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const { screen } = yield* settledScreen()
    const seen = yield* judge(goal, screen)
    return { ...seen, ...(seen.standing === "absent" && !provesAbsence(screen) && { standing: "unknown" }), screen }
  })

/**
 * An endless feed has no end to stop at, so each way has a limit. The way back has the way there to undo first. It goes a
 * swipe at a time, since a search that fails ends with it, and every page may hold a candidate.
 */
const WAYS = [
  { direction: "up", max_swipes: 10, rounds: 6 },
  { direction: "down", max_swipes: 1, rounds: 120 }
] as const

/** Searches the list, first onwards and then back. Where that ends is for the next look to judge. */
const search = (selector: Selector, passed: (screen: Screen) => void): Effect.Effect<void, ToolError, PhoneContext> =>
  Effect.gen(function* () {
    const memory = yield* Memory
    for (const { rounds, ...way } of WAYS) {
      const plan = yield* scrollFind.plan({ selector, through_list: true, ...way })
      for (let round = 0, stop: unknown = "max_swipes"; round < rounds && stop === "max_swipes"; round++) {
        stop = yield* plan.run.pipe(
          Effect.as("found"),
          Effect.catchIf(isWrongScreen, (error) => Effect.succeed(error.details.stop_reason))
        )
        if (memory.last !== undefined) passed(memory.last.screen)
        if (stop !== "max_swipes" && stop !== "end_of_list") return
      }
    }
  })

export interface Patience {
  readonly seconds: number
  /** A prompt that may not appear is not hunted for through the list. */
  readonly optional?: boolean
  /** The screen that the last action began on. While it is still showing, the app has yet to answer. */
  readonly previous?: Screen | undefined
  /** Give up waiting when the call's budget ends. */
  readonly withinBudget: boolean
}

export interface Reached extends Look {
  /** If the goal was not met, the lines most like its target, from all of the list that was seen. */
  readonly nearest: ReadonlyArray<string>
  readonly outOfTime: boolean
}

const BETWEEN_LOOKS = 200
/** How long a page has to stand still without its target before its list is searched. */
const STILL_MILLIS = 400
const MAX_SEARCHES = 3

/** Waits until a goal holds, and scrolls its target into view. It touches nothing but a list, by dragging it. */
export const reach = (goal: Goal, patience: Patience): Effect.Effect<Reached, ToolError, PhoneContext> =>
  Effect.gen(function* () {
    const startedAt = yield* Clock.currentTimeMillis
    const asked = goal.want === "touch" && goal.search === true
    // What an index counts changes as a list drops rows from the tree, so a target that has one is never hunted for.
    const hunts = "selector" in goal && goal.selector.index === undefined && (asked || !patience.optional)
    const searched: Array<Screen> = []
    let seen = yield* look(goal)
    let candidates: ReadonlyArray<Candidate> = []
    const passed = (screen: Screen): void => void (candidates = nearestTo(goal, screen, candidates))
    const end = (outOfTime: boolean): Reached => {
      if (seen.standing !== "there") passed(seen.screen)
      return { ...seen, nearest: candidates.map(({ described }) => described), outOfTime }
    }
    for (let stillSince = startedAt; ;) {
      const { standing, screen } = seen
      if (standing === "there") return end(false)
      const now = yield* Clock.currentTimeMillis
      const late = now - startedAt >= patience.seconds * 1000
      const unanswered = patience.previous !== undefined && isUnchanged(patience.previous, screen)
      const loading = screen.tree.nodes.some((node) => node.type === "ActivityIndicator" && screen.layout.place(node).box)
      const settled = late || (!unanswered && !loading && (asked || now - stillSince >= STILL_MILLIS))
      const worthIt = standing === "away" || (standing === "absent" && hunts && settled && (asked || listGoesOn(screen)))
      const isNewPage = !searched.some(({ app, title }) => app === screen.app && title === screen.title)
      if (worthIt && "selector" in goal && isNewPage && searched.length < MAX_SEARCHES) {
        searched.push(screen)
        yield* search(goal.selector, passed)
        seen = yield* look(goal)
        if (seen.standing !== "there" && !(yield* hasTimeFor(0))) return end(true)
        continue
      }
      if (late) return end(false)
      if (patience.withinBudget && !(yield* hasTimeFor(0))) return end(true)
      yield* Effect.sleep(BETWEEN_LOOKS)
      seen = yield* look(goal)
      if (!isUnchanged(screen, seen.screen)) stillSince = yield* Clock.currentTimeMillis
    }
  })

/** The error for an assertion that did not hold. */
export const unmet = (goal: Goal, { standing, screen, shown }: Look): Effect.Effect<never, ToolError, PhoneContext> =>
  Effect.gen(function* () {
    if (standing === "unknown")
      return yield* new ScreenUnreadable(
        isUnreadable(screen) ? UNREADABLE : "The app's screen could not be read whole, so it proves nothing."
      )
    if (goal.want === "gone") return yield* new PostconditionFailed("What should have gone is still there.")
    if (goal.want === "value" && standing === "unmet") {
      const message =
        shown === undefined ? "Several things match, so there is no one value." : `The value is "${shown}", not "${goal.value}".`
      return yield* new PostconditionFailed(message, { value: shown })
    }
    const alert = (yield* withSystemAlert(screen, true)).systemAlert === undefined ? "" : " A system alert is showing."
    const message = standing === "absent" ? "What was expected did not appear." : "What was expected is covered or out of sight."
    return yield* new PostconditionFailed(message + alert)
  })
