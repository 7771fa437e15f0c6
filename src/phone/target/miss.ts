import * as Effect from "effect/Effect"
import {
  AmbiguousTarget,
  type Details,
  NoSuchElement,
  OccludedTarget,
  OffscreenTarget,
  type ReadError,
  StaleObservation,
  type TargetError,
  UnconfirmedTarget,
  withDetails
} from "../../core/errors.ts"
import { centre, type Point, round, toTuple } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { describeElement } from "../../screen/outline/node-view.ts"
import { describeNearest } from "../../screen/outline/outline.ts"
import { anyOf, shapeOf } from "../../screen/match/predicate.ts"
import { isUnreadable, type Screen } from "../../screen/screen.ts"
import { isRefusal } from "../../wda/client.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { findElements, isHittable, pairUp } from "./lookup.ts"
import type { PhoneContext } from "../conversation.ts"
import { present, UNREADABLE } from "../read/observation.ts"

/** A look that found nothing to touch. `changed` means that the screen was no longer as it had been read. */
export interface Miss {
  readonly miss: "none" | "offscreen" | "ambiguous" | "covered" | "changed" | "unconfirmed"
  readonly screen: Screen
  readonly matches: ReadonlyArray<ScreenNode>
  /** The matches that the verdict is about. */
  readonly among?: ReadonlyArray<ScreenNode>
  readonly coveredBy?: string | undefined
  /** For a target that WebDriverAgent could not be asked about: where it would have been touched, and what went wrong. */
  readonly point?: Point
  readonly reason?: string
}

export const BANNER = "a notification's banner"

const MAX_CANDIDATES = 8

const whereabouts = ({ screen, matches, among = [], point }: Miss): Details => {
  const [only] = among
  const viewport = { ...screen.layout.viewport, units: "iPhone points" }
  const candidates = among
    .slice(0, MAX_CANDIDATES)
    .map((node) => describeElement(screen, node, Math.max(0, matches.indexOf(node))))
  if (only === undefined) return { viewport }
  const { x, y } = point ?? centre(only.rect)
  return {
    viewport,
    target_rect: toTuple(only.rect),
    tap_point: { x: round(x), y: round(y) },
    ...(matches.length > 1 && { matches: matches.length, candidates })
  }
}

const ambiguous = ({ screen, matches, among = [] }: Miss): Effect.Effect<AmbiguousTarget, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const listed = among.slice(0, MAX_CANDIDATES)
    const hittable = yield* Effect.flatMap(findElements(screen, anyOf(listed.map(shapeOf))), (elements) => {
      const live = pairUp(screen, elements)
      return Effect.forEach(listed, (node) => {
        const element = live?.get(node)
        return element === undefined ? Effect.succeed(undefined) : isHittable(element)
      })
    }).pipe(Effect.catchIf(isRefusal, () => Effect.succeed([])))
    return new AmbiguousTarget(`${among.length} things on screen match. Choose one by its ref or index.`, {
      matches: matches.length,
      candidates: listed.map((node, at) => describeElement(screen, node, matches.indexOf(node), hittable[at])),
      candidates_truncated: among.length > listed.length
    })
  })

const missing = (selector: Selector, screen: Screen, matches: number): NoSuchElement | StaleObservation => {
  const alert = screen.systemAlert === undefined ? "" : " A system alert is showing."
  if (isUnreadable(screen)) return new NoSuchElement(`${UNREADABLE}${alert}`, { unreadable: true })
  if (selector.ref !== undefined) {
    return new StaleObservation(`That ref names nothing on the screen as it is now.${alert}`, {
      reason: "ref_not_found",
      freshness_scope: "page"
    })
  }
  if (selector.index !== undefined && matches > 0)
    return new NoSuchElement(`Only ${matches} match, and index counts from 0.`, { matches })
  const nearest = describeNearest(screen, selector)
  return new NoSuchElement(`Nothing matches the selector.${alert}`, nearest.length > 0 ? { nearest } : {})
}

const wayRound = (cover: string | undefined): string => {
  if (cover === "Keyboard") return ' Dismiss it with pua_device {"action":"hide_keyboard"}.'
  return cover === "Alert" || cover === "Sheet" ? " Answer it first." : ""
}

const covered = (found: Miss, screen: Screen): OccludedTarget => {
  const cover = screen.systemAlert === undefined ? found.coveredBy : "Alert"
  const message =
    cover === undefined
      ? "WebDriverAgent says that the target cannot be hit: it is hidden or under something."
      : `The target is covered (${cover}).`
  return new OccludedTarget(message + wayRound(cover), {
    ...whereabouts(found),
    ...(cover !== undefined && { covered_by: cover })
  })
}

export const keptChanging = (message: string): StaleObservation =>
  new StaleObservation(message, { reason: "target_moving", freshness_scope: "page" })

const errorFor = (selector: Selector, found: Miss): Effect.Effect<TargetError, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    if (found.miss === "ambiguous") return yield* ambiguous(found)
    if (found.miss === "unconfirmed")
      return new UnconfirmedTarget(
        `WebDriverAgent could not confirm the target, so it was not touched: ${found.reason?.slice(0, 200)}`,
        whereabouts(found)
      )
    if (found.miss === "offscreen")
      return new OffscreenTarget("The target is off screen. Scroll to it with pua_scroll_find.", whereabouts(found))
    const explained = found.screen.systemAlert !== undefined || found.coveredBy !== undefined
    const screen = explained ? found.screen : yield* withSystemAlert(found.screen, true)
    const shown = { observation: yield* present(screen) }
    if (found.miss === "none") return withDetails(missing(selector, screen, found.matches.length), shown)
    if (found.miss === "covered") return withDetails(covered(found, screen), shown)
    return withDetails(keptChanging("The screen kept changing around the target, so it was not touched."), shown)
  })

/** Fails with the error for a miss. Where the caller's idea of the screen was wrong, it carries the outline. */
export const failForMiss = (
  selector: Selector,
  found: Miss,
  details: Details = {}
): Effect.Effect<never, TargetError | ReadError, PhoneContext> =>
  Effect.flatMap(errorFor(selector, found), (error) => Effect.fail(withDetails(error, details)))
