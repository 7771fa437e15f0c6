import * as Effect from "effect/Effect"
import { type Advice, ANSWER_ALERT } from "../../core/advice.ts"
import * as Errors from "../../core/errors.ts"
import { type CallContext, withDetails } from "../../core/failure.ts"
import { type Point, round, toTuple } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import { anyOf, shapeOf } from "../../screen/match/predicate.ts"
import { describeElement, pointOn } from "../../screen/outline/node-view.ts"
import { describeNearest } from "../../screen/outline/outline.ts"
import { sightOf } from "../../screen/outline/sight.ts"
import { isOcr } from "../../screen/picture/text.ts"
import { hasPictureTexts, type Screen, showsNothing } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { appQuit } from "../read/crash.ts"
import { NOT_IN_PICTURE, present, UNREADABLE } from "../read/observation.ts"
import { findElements, isHittable, pairUp } from "./lookup.ts"
import { hasAlert, pastCover, scrollingTo, towardsMissing } from "./way-on.ts"

/** Why a look did not find what it was for. */
export interface Miss {
  /**
   * - `OutOfSight` is off screen or under a bar, where a scroll could help. `Covered` is under something else.
   * - `Changed`: the screen was no longer as it had been read.
   * - `Unconfirmed`: WebDriverAgent could not be asked about the target.
   * - `Unproven`: the read shows too little to tell.
   * - `Differs`: it is there, and not as it should be.
   */
  readonly _tag:
    "Absent" | "OutOfSight" | "Covered" | "Ambiguous" | "Changed" | "Unconfirmed" | "Unproven" | "Differs" | "Disabled"
  readonly screen: Screen
  readonly matches: ReadonlyArray<ScreenNode>
  /** The matches that the verdict is about. */
  readonly among?: ReadonlyArray<ScreenNode>
  readonly coveredBy?: string | undefined
  /** For a target that WebDriverAgent could not be asked about: where it would have been touched. */
  readonly point?: Point
  /** Why it is unconfirmed or unproven. */
  readonly reason?: string
  /** The app that has quit under the call, whatever the screen now shows. */
  readonly quit?: string
  /** The value that differs. */
  readonly shown?: string
}

const MAX_CANDIDATES = 8

const whereabouts = ({ screen, matches, among = [], point }: Miss): Errors.OffscreenTarget["details"] => {
  const [only] = among
  const viewport = { ...screen.layout.viewport, units: "iPhone points" }
  const candidates = among
    .slice(0, MAX_CANDIDATES)
    .map((node) => describeElement(screen, node, Math.max(0, matches.indexOf(node))))
  if (only === undefined) return { viewport }
  const at = point ?? pointOn(screen, only)
  return {
    viewport,
    target_rect: toTuple(only.rect),
    ...(at && { tap_point: { x: round(at.x), y: round(at.y) } }),
    ...(matches.length > 1 && { matches: matches.length, candidates })
  }
}

const ambiguous = Effect.fnUntraced(function* ({ screen, matches, among = [] }: Miss) {
  const listed = among.slice(0, MAX_CANDIDATES)
  const asked = listed.filter((node) => !isOcr(node))
  const lookup = asked.length === 0 ? Effect.succeed([]) : findElements(screen, anyOf(asked.map(shapeOf)))
  const hittable = yield* Effect.flatMap(lookup, (elements) => {
    const live = pairUp(screen, elements)
    return Effect.forEach(listed, (node) => {
      const element = live?.get(node)
      return element === undefined ? Effect.succeed(undefined) : isHittable(element)
    })
  }).pipe(Effect.catchIf(isRefusal, () => Effect.succeed([])))
  return new Errors.AmbiguousTarget(`${among.length} things on screen match. Choose one by its ref or index.`, {
    matches: matches.length,
    candidates: listed.map((node, at) => describeElement(screen, node, matches.indexOf(node), hittable[at])),
    candidates_truncated: among.length > listed.length
  })
})

const missing = (selector: Selector, screen: Screen, matches: number): Errors.NoSuchElement | Errors.StaleObservation => {
  const alert = screen.systemAlert === undefined ? "" : " A system alert is showing."
  if (showsNothing(screen)) return new Errors.NoSuchElement(`${UNREADABLE}${alert}`, { unreadable: true })
  if (selector.ref !== undefined) {
    return new Errors.StaleObservation(`That ref names nothing on the screen as it is now.${alert}`, {
      reason: "ref_not_found",
      freshness_scope: "page"
    })
  }
  if (selector.index !== undefined && matches > 0)
    return new Errors.NoSuchElement(`Only ${matches} match, and index counts from 0.`, { matches })
  const nearest = describeNearest(screen, selector)
  return new Errors.NoSuchElement(
    `Nothing matches the selector.${hasPictureTexts(screen) ? ` ${NOT_IN_PICTURE}` : ""}${alert}`,
    nearest.length > 0 ? { nearest } : {}
  )
}

const advising = (advice: Advice | undefined): CallContext => (advice ? { recovery: { ...advice, replay_action: false } } : {})

const wayRound = (cover: string | undefined): string => {
  if (cover === "Keyboard") return ' Dismiss it with pua_device {"action":"hide_keyboard"}.'
  return cover === "Alert" || cover === "Sheet" ? " Answer it first." : ""
}

const covered = (selector: Selector, found: Miss, screen: Screen): Errors.OccludedTarget => {
  const cover = screen.systemAlert === undefined ? found.coveredBy : "Alert"
  const message =
    cover === undefined
      ? "WebDriverAgent says that the target cannot be hit: it is hidden or under something."
      : `The target is covered (${cover}).`
  const { tap_point, ...place } = whereabouts(found)
  return new Errors.OccludedTarget(message + wayRound(cover), {
    ...place,
    ...(tap_point && !hasAlert(screen) && { tap_point }),
    ...(cover !== undefined && { covered_by: cover }),
    ...advising(pastCover(screen, selector, cover, found.among?.[0]))
  })
}

const whereItLies = ({ screen, among: [node] = [] }: Miss): string => {
  const sight = node && sightOf(screen.layout, screen.lineOf(node) ?? { node, row: undefined })
  if (sight === "left" || sight === "right") return `, to the ${sight}`
  return sight === "above" || sight === "below" ? `, ${sight}` : ""
}

export const keptChanging = (message: string): Errors.StaleObservation =>
  new Errors.StaleObservation(message, { reason: "target_moving", freshness_scope: "page" })

const errorFor = Effect.fnUntraced(function* (selector: Selector, found: Miss) {
  if (found._tag === "Ambiguous") return yield* ambiguous(found)
  if (found._tag === "Unconfirmed")
    return new Errors.UnconfirmedTarget(
      `WebDriverAgent could not confirm the target, so it was not touched: ${found.reason?.slice(0, 200)}`,
      whereabouts(found)
    )
  if (found.quit !== undefined) return withDetails(appQuit(found.quit), { observation: yield* present(found.screen) })
  if (found._tag === "OutOfSight") {
    const advice = hasAlert(found.screen) ? ANSWER_ALERT : scrollingTo(selector)
    return new Errors.OffscreenTarget(`The target is off screen${whereItLies(found)}.`, {
      ...whereabouts(found),
      ...advising(advice)
    })
  }
  if (found._tag === "Disabled")
    return new Errors.DisabledTarget("The control stayed disabled, so it was not touched.", {
      observation: yield* present(found.screen)
    })
  const explained = found.screen.systemAlert !== undefined || found.coveredBy !== undefined
  const screen = explained ? found.screen : yield* withSystemAlert(found.screen, true)
  const shown = { observation: yield* present(screen) }
  if (found._tag === "Absent")
    return withDetails(missing(selector, screen, found.matches.length), {
      ...shown,
      ...advising(towardsMissing(screen, selector))
    })
  if (found._tag === "Covered") return withDetails(covered(selector, found, screen), shown)
  return withDetails(keptChanging("The screen kept changing around the target, so it was not touched."), shown)
})

/** Fails with the error for a miss. If the target is absent, covered or changing, the error carries the outline. */
export const failForMiss = Effect.fnUntraced(function* (selector: Selector, found: Miss, context: CallContext = {}) {
  return yield* withDetails<Errors.TargetError>(yield* errorFor(selector, found), context)
})
