import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { noteProgress } from "../../core/call.ts"
import { aimAt, touchedNode } from "../../screen/cover/aim.ts"
import { isHidden, isOnScreen } from "../../screen/cover/layout.ts"
import { proxyOf } from "../../screen/cover/proxy.ts"
import { centre, moved, type Point } from "../../screen/geometry.ts"
import { type Choice, chooseAmong } from "../../screen/match/choose.ts"
import type { Selector } from "../../screen/match/match.ts"
import { isOcr } from "../../screen/picture/text.ts"
import { type Screen, SPRINGBOARD, treeOf } from "../../screen/screen.ts"
import { closest, isTouchable, type ScreenNode, slackOf } from "../../screen/tree/node.ts"
import { addressedApp, appsBeside, isRealApp } from "../../wda/active-apps.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { sessionId } from "../../wda/wda.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { ScreenReader } from "../read/reader.ts"
import { type Claim, claimOn, confirm, type Matched } from "./claim.ts"
import { isGoodToJudge } from "./current-page.ts"
import { isStillPictured } from "./in-picture.ts"
import { isHittable, isVisible, type LiveElement, matchesOn } from "./lookup.ts"
import { noteMeaning } from "./meaning.ts"
import type { Miss } from "./miss.ts"
import { BANNER, VIEW_IN_FRONT } from "./way-on.ts"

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

/** Why the phone would not let a touch through. Without `coveredBy`, `Covered` is a failed hit test. */
type Objection = Pick<Miss, "_tag" | "coveredBy" | "reason"> & Partial<Pick<Miss, "screen">>

type Probed = Either.Either<LiveElement, Objection>

const objection = (why: Objection): Probed => Either.left(why)
const CHANGED = objection({ _tag: "Changed" })

/** WebDriverAgent calls an element hittable under anything that another process draws: an alert, a banner or a system sheet. */
const foreignCover = Effect.fnUntraced(function* (screen: Screen, point: Point) {
  const { x, y } = moved(point, screen.tree.origin ?? { x: 0, y: 0 })
  const others = yield* appsBeside(screen)
  if (others === undefined) return CHANGED
  if (others.length === 0) return undefined
  const now = others.includes(SPRINGBOARD) ? yield* withSystemAlert(screen, true) : screen
  if (now.systemAlert !== undefined) return objection({ _tag: "Covered", screen: now, coveredBy: "Alert" })
  const owner = yield* addressedApp({ activeAppDetectionPoint: `${x},${y}` })
  if (owner === screen.app || !isRealApp(owner)) return undefined
  return objection({ _tag: "Covered", coveredBy: owner === SPRINGBOARD ? BANNER : owner })
})

/** The hit test. If iOS calls a visible node unhittable and it has a proxy (see `proxyOf`), that is tested instead. */
const canBeHit = Effect.fnUntraced(function* (element: LiveElement, proxy: LiveElement | undefined) {
  const hittable = yield* isHittable(element)
  return hittable === false && proxy !== undefined ? (yield* isVisible(element)) && (yield* isHittable(proxy)) : hittable
})

/** Asks the phone whether a touch at a point of a claim's node would reach it now, and whether an `earlier` claim still holds. */
const probe = Effect.fnUntraced(
  function* (claim: Claim, point: Point, earlier: Claim | undefined) {
    yield* ScreenReader.untilQuiet
    const proxy = proxyOf(claim.screen, claim.node, point)
    const around = proxy && { ...claim, node: proxy, landmarks: [], signs: [], stateMatters: false }
    const found = yield* confirm([claim, around, earlier].filter((each) => each !== undefined))
    const element = found.get(claim)
    if (element === undefined || (earlier !== undefined && !found.has(earlier))) return CHANGED
    const foundIn = yield* sessionId
    const hittable = yield* canBeHit(element, around && found.get(around))
    if (!hittable) return hittable === undefined ? CHANGED : objection({ _tag: "Covered" })
    const other = earlier && found.get(earlier)
    if (other !== undefined && !(yield* other.type === "StaticText" ? isVisible(other) : isHittable(other))) return CHANGED
    // An element's id means nothing in the session that has replaced its own.
    return (yield* foreignCover(claim.screen, point)) ?? ((yield* sessionId) === foundIn ? Either.right(element) : CHANGED)
  },
  Effect.catchIf(isRefusal, ({ message }) => Effect.succeed(objection({ _tag: "Unconfirmed", reason: message })))
)

/** Whether an earlier target that was read from the picture is still there. */
const staysPictured = (earlier: Target | undefined) =>
  earlier === undefined || earlier.claim !== undefined ? Effect.succeed(true) : isStillPictured(earlier.screen, earlier.node)

/** The same for a text in a picture. The screenshot comes last, so that it is as fresh as can be. */
const objectionToText = Effect.fnUntraced(function* (
  screen: Screen,
  node: ScreenNode,
  point: Point,
  earlier: Target | undefined
) {
  const holds = earlier?.claim === undefined ? yield* staysPictured(earlier) : (yield* confirm([earlier.claim])).size > 0
  const objected = holds ? yield* foreignCover(screen, point) : CHANGED
  const verdict = objected ?? ((yield* isStillPictured(screen, node, point)) ? undefined : CHANGED)
  return verdict !== undefined && Either.isLeft(verdict) ? verdict.left : undefined
})

/** XCTest drags these itself, across their whole frame. */
const isSetByDragging = ({ type }: ScreenNode): boolean => type === "Slider" || type === "PickerWheel"

/** React Native's buttons are plain views, and none is higher than this. */
const TALLEST_BUTTON = 120

const isDisabled = (node: ScreenNode): boolean =>
  !node.enabled ||
  closest(node, (each) => isTouchable(each) || (!each.enabled && each.rect.height <= TALLEST_BUTTON))?.enabled === false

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
    if (seeking.enabled === true && selector.enabled === undefined && isDisabled(node)) return miss("Disabled", { among: [node] })
    const met = { _tag: "Met", screen, matches, node, index: Math.max(0, matches.indexOf(match)), chosen: choice.reason } as const
    if (isOcr(node)) {
      // Only its own place is confirmed, so the rest of an earlier call's picture proves nothing.
      const why = reused ? { _tag: "Changed" as const } : yield* objectionToText(screen, node, aim.point, seeking.alongWith)
      if (why !== undefined) return miss(why._tag, { ...why, among })
      yield* noteMeaning({ selector, screen, node })
      yield* noteProgress(({ pictured = 0 }) => ({ pictured: pictured + 1 }))
      const pictured: Target = { ...met, point: aim.point }
      return pictured
    }
    if (!(yield* staysPictured(seeking.alongWith))) return miss("Changed")
    const claim = claimOn(
      { screen: treeOf(screen), selector, matches: matches.filter((each) => !isOcr(each)), reused, isRetry },
      node
    )
    if (claim === undefined || !(isRetry || (yield* isGoodToJudge(screen, node, aim.point, reused)))) return miss("Changed")
    const live: Probed = yield* probe(claim, aim.point, seeking.alongWith?.claim)
    if (Either.isLeft(live)) {
      const { _tag } = live.left
      if (_tag === "Covered" && live.left.coveredBy === undefined) continue
      return miss(_tag, {
        ...live.left,
        ...(_tag === "Covered" && { among }),
        ...(_tag === "Unconfirmed" && { among: [node], point: aim.point })
      })
    }
    if (seeking.enabled === true && selector.enabled === undefined && live.right.enabled !== node.enabled) return miss("Changed")
    yield* noteMeaning({ selector, screen, node: meant })
    // The page source can misplace a keyboard, so a key is touched where the lookup has it.
    const point =
      slackOf(node) === Infinity
        ? moved(centre(live.right.rect), { x: node.rect.x - node.reported.x, y: node.rect.y - node.reported.y })
        : aim.point
    const target: Target = { ...met, element: live.right, point, claim }
    return target
  }
  return miss("Covered", { among, coveredBy })
})
