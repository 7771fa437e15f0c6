import * as Effect from "effect/Effect"
import { readAlert, withSystemAlert } from "../phone/read/alerts.ts"
import { appThatQuit } from "../phone/read/crash.ts"
import { appLeft } from "../phone/read/history.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { provesAbsence } from "../phone/read/source.ts"
import { focusedElement, matchesOn } from "../phone/target/lookup.ts"
import type { Miss } from "../phone/target/miss.ts"
import { type Seeking, seekOn } from "../phone/target/target.ts"
import { aimAt, touchedNode } from "../screen/cover/aim.ts"
import { PANEL } from "../screen/cover/front.ts"
import { coversOver, isHidden, isOnScreen, modalOver } from "../screen/cover/layout.ts"
import { chooseAmong } from "../screen/match/choose.ts"
import type { Selector } from "../screen/match/match.ts"
import { textMeets } from "../screen/match/query.ts"
import { readingOf } from "../screen/match/reading.ts"
import { innermostOf } from "../screen/match/relations.ts"
import { isSettable } from "../screen/match/values.ts"
import { isInSight, sightOf } from "../screen/outline/sight.ts"
import { type Screen, SPRINGBOARD } from "../screen/screen.ts"
import { asSeen } from "../screen/text.ts"
import { isField, type ScreenNode } from "../screen/tree/node.ts"

/** `in_tree` counts matches anywhere on the page in front, `on_screen` only those that can be seen, and `gone` waits for there to be none. */
export type Criterion = "in_tree" | "on_screen" | "gone"

/**
 * All that can be waited for. A target is `in_reach` by geometry, and `touchable` once WebDriverAgent has confirmed it.
 * Unlike `gone`, `off_screen` holds for a match that has only scrolled away. `count` is of the things that can be seen.
 */
export type Condition =
  | { readonly want: Criterion | "in_reach" | "off_screen"; readonly selector: Selector }
  | { readonly want: "count"; readonly selector: Selector; readonly count: number }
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
  layout.place(node).standing === undefined &&
  modalOver(layout, node) === undefined &&
  (isInSight(layout, node) || !coversOver(layout, node).some(({ kind }) => kind === PANEL))

export const isSeen = (screen: Screen, node: ScreenNode): boolean => isPresent(screen, node) && isInSight(screen.layout, node)

const whyUnseen = (screen: Screen, nodes: ReadonlyArray<ScreenNode>): Miss["_tag"] => {
  const { layout } = screen
  if (nodes.some((node) => layout.place(node).standing === "doubtful")) return "Unproven"
  if (nodes.every((node) => isHidden(layout, node))) return "Absent"
  return nodes.some((node) => layout.place(node).scroller !== undefined && isPresent(screen, node)) ? "OutOfSight" : "Covered"
}

/** A match that the keyboard or a banner lies over has not left the screen. */
const isOnPage = (screen: Screen, node: ScreenNode): boolean =>
  screen.layout.place(node).standing === "doubtful" ||
  (isPresent(screen, node) && ["shown", "covered"].includes(sightOf(screen.layout, { node, row: undefined })))

/** A system alert takes the app's place in the tree, and hides whatever is still there. */
const hidesApp = ({ app, layout }: Screen): boolean => app === SPRINGBOARD && layout.modals.length > 0

/** A row and its text can both match, and are one thing. */
const judgeCount = (screen: Screen, all: ReadonlyArray<ScreenNode>, count: number): Verdict => {
  const matches = innermostOf(all.filter((node) => isSeen(screen, node)))
  const things = new Set(matches.map((node) => screen.lineOf(node) ?? node)).size
  const isDoubtful = all.some((node) => screen.layout.place(node).standing === "doubtful") || (things === 0 && hidesApp(screen))
  if (isDoubtful || !provesAbsence(screen)) return { _tag: "Unproven", screen, matches }
  return things === count ? { _tag: "Met", screen, matches } : { _tag: "Differs", screen, matches, shown: String(things) }
}

const judgeMatches = (condition: Condition, selector: Selector, screen: Screen, all: ReadonlyArray<ScreenNode>): Verdict => {
  const { want } = condition
  const verdict = (_tag: Verdict["_tag"], matches = all): Verdict => ({ _tag, screen, matches })
  const meant = selector.index === undefined ? all : all.slice(selector.index, selector.index + 1)
  if (condition.want === "count") return judgeCount(screen, meant, condition.count)
  if (want === "gone" || want === "off_screen") {
    const left = want === "gone" ? all.filter((node) => isAround(screen, node)) : meant.filter((node) => isOnPage(screen, node))
    if (!provesAbsence(screen)) return verdict("Unproven")
    return verdict(
      left[want === "gone" ? (selector.index ?? 0) : 0] !== undefined ? "Differs" : hidesApp(screen) ? "Unproven" : "Met",
      left
    )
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

/** What a wait has learnt from its earlier looks. */
export interface Earlier {
  /** A read has failed to confirm the target. */
  readonly isRetry: boolean
  /** The app in which the selector last matched. */
  readonly matchedIn?: string | undefined
}

/** Why a screen that lacks a selector's match does not show it to have gone. */
const doubtOfAbsence = Effect.fnUntraced(function* (screen: Screen, selector: Selector, { matchedIn }: Earlier) {
  const left = matchedIn === screen.app ? undefined : yield* appLeft
  if (left !== undefined) return `${left} is no longer in front, so the screen of ${screen.app} says nothing about it.`
  return (yield* ScreenReader.scrolledAway(screen, selector))
    ? "A row that may match has scrolled out of the list's tree, so it may still be there. pua_scroll_find can look for it."
    : undefined
})

/** Whether a condition holds on one read. */
export const judge = Effect.fnUntraced(function* (condition: Condition, screen: Screen, earlier: Earlier) {
  const plain = (_tag: Verdict["_tag"]): Verdict => ({ _tag, screen, matches: [] })
  const unproven = (why: Pick<Miss, "quit" | "reason">): Verdict => ({ _tag: "Unproven", screen, matches: [], ...why })
  const quit = yield* appThatQuit(screen)
  if (quit !== undefined) return unproven({ quit })
  if (condition.want === "focus") return plain((yield* focusedElement) === undefined ? "Differs" : "Met")
  if (condition.want === "alert")
    return plain((yield* readAlert)?.buttons.some((button) => asSeen(button) === asSeen(condition.button)) ? "Met" : "Absent")
  const { selector } = condition
  if (condition.want === "touchable") return yield* seekOn(screen, selector, condition.seeking, earlier)
  const matches = yield* matchesOn(screen, selector)
  const verdict = matches === undefined ? plain("Unproven") : judgeMatches(condition, selector, screen, matches)
  const { query } = selector
  // Maestro's flows name a system alert's texts and buttons as they do any other, and the tree can lack them.
  const alert =
    query && matches?.some((node) => isSeen(screen, node)) === false
      ? (yield* withSystemAlert(screen, false)).systemAlert
      : undefined
  if (query && alert && [alert.text, ...alert.text.split("\n"), ...alert.buttons].some((said) => textMeets(query, said)))
    return plain(condition.want === "off_screen" ? "Differs" : "Met")
  const reason =
    condition.want === "gone" && verdict._tag === "Met" ? yield* doubtOfAbsence(screen, selector, earlier) : undefined
  return reason === undefined ? verdict : unproven({ reason })
})
