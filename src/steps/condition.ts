import * as Effect from "effect/Effect"
import { readAlert } from "../phone/read/alerts.ts"
import { provesAbsence } from "../phone/read/source.ts"
import { focusedElement, matchesOn } from "../phone/target/lookup.ts"
import type { Miss } from "../phone/target/miss.ts"
import { type Seeking, seekOn } from "../phone/target/target.ts"
import { aimAt, touchedNode } from "../screen/cover/aim.ts"
import { isHidden, isOnScreen, modalOver } from "../screen/cover/layout.ts"
import { chooseAmong } from "../screen/match/choose.ts"
import type { Selector } from "../screen/match/match.ts"
import { readingOf } from "../screen/match/reading.ts"
import { isSettable } from "../screen/match/values.ts"
import { isInSight } from "../screen/outline/sight.ts"
import { type Screen, SPRINGBOARD } from "../screen/screen.ts"
import { isField, type ScreenNode } from "../screen/tree/node.ts"

/** `in_tree` counts matches anywhere on the page in front, `on_screen` only those that can be seen, and `gone` waits for there to be none. */
export type Criterion = "in_tree" | "on_screen" | "gone"

/** All that can be waited for. A target is `in_reach` by geometry, and `touchable` once WebDriverAgent has confirmed it. */
export type Condition =
  | { readonly want: Criterion | "in_reach"; readonly selector: Selector }
  | { readonly want: "touchable"; readonly selector: Selector; readonly seeking: Seeking }
  | { readonly want: "value"; readonly selector: Selector; readonly value: string }
  | { readonly want: "alert"; readonly button: string; readonly selector?: undefined }
  | { readonly want: "focus"; readonly selector?: undefined }

/** A condition that is met, and the matches that count. For `touchable`, it is a `Target`. */
export interface Met {
  readonly _tag: "Met"
  readonly screen: Screen
  readonly matches: ReadonlyArray<ScreenNode>
}

export type Verdict = Met | Miss

/**
 * For `gone`. A row that has scrolled out of sight is still there, and so is a page that another lies over. A keyboard that is
 * parked below the screen is not, and neither is a view that the app has hidden.
 */
const isAround = ({ layout }: Screen, node: ScreenNode): boolean => {
  const { box, scroller, standing } = layout.place(node)
  return standing === "behind" || (standing !== "hidden" && (box ?? scroller) !== undefined)
}

/** It is on the page that is in front, on screen or not. */
const isPresent = ({ layout }: Screen, node: ScreenNode): boolean =>
  layout.place(node).standing === undefined && modalOver(layout, node) === undefined

export const isSeen = (screen: Screen, node: ScreenNode): boolean => isPresent(screen, node) && isInSight(screen.layout, node)

const whyUnseen = (screen: Screen, nodes: ReadonlyArray<ScreenNode>): Miss["_tag"] => {
  const { layout } = screen
  if (nodes.some((node) => layout.place(node).standing === "doubtful")) return "Unproven"
  if (nodes.every((node) => isHidden(layout, node))) return "Absent"
  return nodes.some((node) => layout.place(node).scroller !== undefined && isPresent(screen, node)) ? "OutOfSight" : "Covered"
}

const judgeMatches = (condition: Condition, selector: Selector, screen: Screen, all: ReadonlyArray<ScreenNode>): Verdict => {
  const { want } = condition
  const verdict = (_tag: Verdict["_tag"], matches = all): Verdict => ({ _tag, screen, matches })
  const meant = selector.index === undefined ? all : all.slice(selector.index, selector.index + 1)
  if (want === "gone") {
    const left = all.filter((node) => isAround(screen, node))
    // A system alert takes the app's place in the tree, and hides whatever is still there.
    const hidden = screen.app === SPRINGBOARD && screen.layout.modals.length > 0
    if (!provesAbsence(screen)) return verdict("Unproven")
    return verdict(left[selector.index ?? 0] !== undefined ? "Differs" : hidden ? "Unproven" : "Met", left)
  }
  const absent = (): Verdict => verdict(provesAbsence(screen) ? "Absent" : "Unproven")
  if (want === "in_reach") {
    // Several matches are fine here: the tool reports an ambiguous selector itself.
    const choice = chooseAmong(screen, all, selector, () => false)
    if (choice.outcome === "none") return absent()
    const nodes = choice.among.map(touchedNode)
    return verdict(
      nodes.some((node) => isOnScreen(screen.layout, node) && "point" in aimAt(screen, node)) ? "Met" : whyUnseen(screen, nodes)
    )
  }
  if (meant.length === 0) return absent()
  const counts = (node: ScreenNode): boolean => (want === "in_tree" ? isPresent : isSeen)(screen, node)
  if (!meant.some(counts)) return verdict(whyUnseen(screen, meant))
  if (condition.want !== "value") return verdict("Met", all.filter(counts))
  const choice = chooseAmong(screen, all, selector, (node) => isSettable(node) || isField(node))
  const [node] = choice.outcome === "chosen" ? choice.among : []
  if (node === undefined) return verdict(choice.outcome === "ambiguous" ? "Ambiguous" : "OutOfSight")
  const { agrees, shown } = readingOf(screen, node, condition.value)
  return agrees ? verdict("Met") : { _tag: "Differs", screen, matches: all, shown }
}

/** Whether a condition holds on one read. With `isRetry`, an earlier read has failed to confirm the target. */
export const judge = Effect.fnUntraced(function* (condition: Condition, screen: Screen, isRetry: boolean) {
  const plain = (_tag: Verdict["_tag"]): Verdict => ({ _tag, screen, matches: [] })
  if (condition.want === "focus") return plain((yield* focusedElement) === undefined ? "Differs" : "Met")
  if (condition.want === "alert") return plain((yield* readAlert)?.buttons.includes(condition.button) ? "Met" : "Absent")
  const { selector } = condition
  if (condition.want === "touchable") return yield* seekOn(screen, selector, condition.seeking, { isRetry })
  const matches = yield* matchesOn(screen, selector)
  return matches === undefined ? plain("Unproven") : judgeMatches(condition, selector, screen, matches)
})
