import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { noteProgress } from "../../core/call.ts"
import { aimAt, touchedNode } from "../../screen/cover/aim.ts"
import { isHidden, isOnScreen } from "../../screen/cover/layout.ts"
import { centre, moved, type Point } from "../../screen/geometry.ts"
import { type Choice, chooseAmong } from "../../screen/match/choose.ts"
import type { Selector } from "../../screen/match/match.ts"
import { isOcr } from "../../screen/picture/text.ts"
import { type Screen, treeOf } from "../../screen/screen.ts"
import { closest, isTouchable, type ScreenNode, slackOf } from "../../screen/tree/node.ts"
import { type Claim, claimOn, type Matched } from "./claim.ts"
import { isGoodToJudge } from "./current-page.ts"
import { type LiveElement, matchesOn } from "./lookup.ts"
import { noteMeaning } from "./meaning.ts"
import type { Miss } from "./miss.ts"
import { objectionToText, probe, type Probed, staysPictured } from "./probe.ts"
import { VIEW_IN_FRONT } from "./way-on.ts"

/** Something that WebDriverAgent has just confirmed to be where the tree has it, and hittable, or that a fresh picture shows. */
export interface Target {
  readonly _tag: "Met"
  readonly screen: Screen
  readonly node: ScreenNode
  /** A text in a picture has neither an element nor a claim. */
  readonly element?: LiveElement
  /** An uncovered part of it. */
  readonly point: Point
  readonly matches: ReadonlyArray<ScreenNode>
  readonly index: number
  /** Why this one, where several matched. */
  readonly chosen: Extract<Choice, { outcome: "chosen" }>["reason"]
  readonly claim?: Claim
}

export type ElementTarget = Target & { readonly element: LiveElement }

export const hasElement = (target: Target): target is ElementTarget => target.element !== undefined

export interface Seeking {
  /** If any matches pass this test, only those count. */
  readonly prefer?: (node: ScreenNode) => boolean
  /** Goes from the match to the node that is wanted, such as from a row to its slider. */
  readonly refine?: (screen: Screen, node: ScreenNode) => ScreenNode
  /** An earlier target of the same touch, such as where a drag ends. The lookup that confirms this one confirms it again. */
  readonly alongWith?: Target | undefined
  /** A target whose centre is off screen will do, if a finger can reach the rest. */
  readonly partly?: boolean
  /** A disabled control will not do. */
  readonly enabled?: boolean
}

/** Whether the read is reused from an earlier call, or is a retry. */
type Circumstances = Partial<Pick<Matched, "reused" | "isRetry">>

/** XCTest drags these itself, across their whole frame. */
const isSetByDragging = ({ type }: ScreenNode): boolean => type === "Slider" || type === "PickerWheel"

/** React Native's buttons are plain views, and none is higher than this. */
const TALLEST_BUTTON = 120

const isDisabled = (node: ScreenNode): boolean =>
  !node.enabled ||
  closest(node, (each) => isTouchable(each) || (!each.enabled && each.rect.height <= TALLEST_BUTTON))?.enabled === false

/** A match that geometry allows to be touched, and where. */
type Aimed = Omit<Target, "element" | "claim">

/** Why the phone would not let the touch through, with what a miss says of it. */
type Refused = Pick<Miss, "_tag"> & Partial<Miss>

const CHANGED: Refused = { _tag: "Changed" }

const confirmText = Effect.fnUntraced(function* (aimed: Aimed, { alongWith }: Seeking, reused: boolean) {
  // Only its own place is confirmed, so the rest of an earlier call's picture proves nothing.
  const why = reused ? CHANGED : yield* objectionToText(aimed.screen, aimed.node, aimed.point, alongWith)
  if (why === undefined) yield* noteProgress(({ pictured = 0 }) => ({ pictured: pictured + 1 }))
  return why ?? aimed
})

const confirmElement = Effect.fnUntraced(function* (
  aimed: Aimed,
  matched: Matched,
  { alongWith }: Seeking,
  staysEnabled: boolean
) {
  const { screen, node, point } = aimed
  const claim = (yield* staysPictured(alongWith)) ? claimOn(matched, node) : undefined
  if (claim === undefined || !(matched.isRetry || (yield* isGoodToJudge(screen, node, point, matched.reused)))) return CHANGED
  const live: Probed = yield* probe(claim, point, alongWith?.claim)
  if (Either.isLeft(live)) return live.left._tag === "Unconfirmed" ? { ...live.left, among: [node], point } : live.left
  const element = live.right
  if (staysEnabled && element.enabled !== node.enabled) return CHANGED
  // The page source can misplace a keyboard, so a key is touched where the lookup has it.
  const offset = { x: node.rect.x - node.reported.x, y: node.rect.y - node.reported.y }
  return { ...aimed, element, claim, point: slackOf(node) === Infinity ? moved(centre(element.rect), offset) : point }
})

/** Looks for a target on one read. */
export const seekOn = Effect.fnUntraced(function* (
  screen: Screen,
  selector: Selector,
  seeking: Seeking = {},
  { reused = false, isRetry = false }: Circumstances = {}
) {
  const matches = yield* matchesOn(screen, selector)
  const miss = (_tag: Miss["_tag"], more?: Partial<Miss>): Miss => ({ _tag, screen, matches: matches ?? [], ...more })
  if (matches === undefined) return miss("Changed")
  const choice = chooseAmong(screen, matches, selector, seeking.prefer ?? (() => false))
  if (choice.outcome === "none") return miss("Absent")
  const { among } = choice
  if (among.every((node) => isHidden(screen.layout, node))) return miss("Covered", { coveredBy: VIEW_IN_FRONT })
  if (choice.outcome !== "chosen") return miss(choice.outcome === "ambiguous" ? "Ambiguous" : "OutOfSight", { among })
  const needsEnabled = seeking.enabled === true && selector.enabled === undefined
  const matched = { screen: treeOf(screen), selector, matches: matches.filter((each) => !isOcr(each)), reused, isRetry }
  let coveredBy: string | undefined
  for (const match of among) {
    const meant = seeking.refine?.(screen, match) ?? match
    const node = touchedNode(meant)
    const aim = aimAt(screen, node)
    const showsEnough = seeking.partly === true && "point" in aim && !isSetByDragging(node)
    if (!isOnScreen(screen.layout, node) && !showsEnough) return miss("OutOfSight", { among: [node] })
    if ("coveredBy" in aim) {
      coveredBy ??= aim.coveredBy
      continue
    }
    if (needsEnabled && isDisabled(node)) return miss("Disabled", { among: [node] })
    const index = Math.max(0, matches.indexOf(match))
    const aimed: Aimed = { _tag: "Met", screen, matches, node, index, chosen: choice.reason, point: aim.point }
    const seen: Target | Refused = isOcr(node)
      ? yield* confirmText(aimed, seeking, reused)
      : yield* confirmElement(aimed, matched, seeking, needsEnabled)
    if (seen._tag === "Met") return yield* Effect.as(noteMeaning({ selector, screen, node: meant }), seen)
    // After a failed hit test, the control around this match may still take the touch.
    if (seen._tag !== "Covered" || seen.coveredBy !== undefined)
      return miss(seen._tag, { ...((seen._tag === "Covered" || isOcr(node)) && { among }), ...seen })
  }
  return miss("Covered", { among, coveredBy })
})
