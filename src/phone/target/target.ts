import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { hasTimeFor, Step } from "../../core/call.ts"
import type { ReadError, TargetError } from "../../core/errors.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import { aimAt, holderOf, touchedNode } from "../../screen/cover/aim.ts"
import { type Choice, chooseAmong } from "../../screen/match/choose.ts"
import { centre, type Point } from "../../screen/geometry.ts"
import { isOnScreen } from "../../screen/cover/layout.ts"
import type { Selector } from "../../screen/match/match.ts"
import { type ScreenNode, slackOf } from "../../screen/tree/node.ts"
import { type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { addressedApp, isRealApp, isRefusal } from "../../wda/client.ts"
import { Session } from "../../wda/session.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { type Claim, claimOn, confirm, type Matched } from "./claim.ts"
import { appsBeside, displaySize } from "../read/viewport.ts"
import { isHittable, isVisible, type LiveElement, matchesOn } from "./lookup.ts"
import { Memory, type PhoneContext } from "../conversation.ts"
import { BANNER, failForMiss, type Miss } from "./miss.ts"
import { rememberedScreen } from "../read/source.ts"
import { BETWEEN_LOOKS, SETTLE_MILLIS } from "../read/quiet.ts"
import { settledScreen } from "../read/settle.ts"

/** Something that WebDriverAgent has just confirmed to be where the tree has it, and hittable. */
export interface Target {
  readonly screen: Screen
  readonly node: ScreenNode
  readonly element: LiveElement
  /** An uncovered part of it. */
  readonly point: Point
  readonly matches: number
  readonly index: number
  /** Why this one, where several matched. */
  readonly chosen: Extract<Choice, { outcome: "chosen" }>["reason"]
  readonly claim: Claim
}

export interface Seeking {
  /** Matches of this kind displace the others. */
  readonly prefer?: (node: ScreenNode) => boolean
  /** Goes from the match to the node that is wanted, such as from a row to its slider. */
  readonly refine?: (screen: Screen, node: ScreenNode) => ScreenNode
  /** An earlier target of the same touch, such as where a drag ends. The lookup that confirms this one confirms it again. */
  readonly alongWith?: Target | undefined
}

/** How a read differs from the first that a call makes itself. */
type Circumstances = Partial<Pick<Matched, "reused" | "restless">>

type Probe =
  | { readonly found: "changed" | "unhittable" }
  | { readonly found: "unconfirmed"; readonly reason: string }
  | { readonly found: "cover"; readonly screen: Screen; readonly coveredBy: string }
  | { readonly found: "element"; readonly element: LiveElement }

/** WebDriverAgent calls an element hittable under anything that another process draws: an alert, a banner or a system sheet. */
const foreignCover = Effect.fnUntraced(function* (screen: Screen, { x, y }: Point) {
  const others = yield* appsBeside(screen)
  if (others === undefined) return { found: "changed" } as const
  if (others.length === 0) return undefined
  const now = others.includes(SPRINGBOARD) ? yield* withSystemAlert(screen, true) : screen
  if (now.systemAlert !== undefined) return { found: "cover", screen: now, coveredBy: "Alert" } as const
  const owner = yield* addressedApp({ activeAppDetectionPoint: `${x},${y}` })
  if (owner === screen.app || !isRealApp(owner)) return undefined
  return { found: "cover", screen, coveredBy: owner === SPRINGBOARD ? BANNER : owner } as const
})

/** Where iOS calls a text unhittable, its row or button answers for it, so long as the text is visible. */
const canBeHit = Effect.fnUntraced(function* (element: LiveElement, holder: LiveElement | undefined) {
  const hittable = yield* isHittable(element)
  return hittable === false && holder !== undefined ? (yield* isVisible(element)) && (yield* isHittable(holder)) : hittable
})

/** Asks the phone whether a touch at a point of a claim's node would reach it now, and whether an `earlier` claim still holds. */
const probe = (claim: Claim, point: Point, earlier: Claim | undefined): Effect.Effect<Probe, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    yield* restUntil((yield* Memory).quietAt)
    const holder = claim.node.type === "StaticText" ? holderOf(claim.screen, claim.node, point) : undefined
    const around = holder && { ...claim, node: holder, witnesses: [], signs: [], stateMatters: false }
    const found = yield* confirm([claim, around, earlier].filter((each) => each !== undefined))
    const element = found.get(claim)
    if (element === undefined || (earlier !== undefined && !found.has(earlier))) return { found: "changed" } as const
    const { id: foundIn } = yield* Session
    const hittable = yield* canBeHit(element, around && found.get(around))
    if (!hittable) return { found: hittable === undefined ? "changed" : "unhittable" } as const
    const other = earlier && found.get(earlier)
    if (other !== undefined && !(yield* other.type === "StaticText" ? isVisible(other) : isHittable(other)))
      return { found: "changed" } as const
    const cover = yield* foreignCover(claim.screen, point)
    // An element's id means nothing in the session that has replaced its own.
    return cover ?? ((yield* Session).id === foundIn ? ({ found: "element", element } as const) : ({ found: "changed" } as const))
  }).pipe(Effect.catchIf(isRefusal, ({ message }) => Effect.succeed({ found: "unconfirmed", reason: message } as const)))

/** Looks for a target on one read. */
export const seekOn = (
  screen: Screen,
  selector: Selector,
  seeking: Seeking = {},
  { reused = false, restless = false }: Circumstances = {}
): Effect.Effect<Target | Miss, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const matches = yield* matchesOn(screen, selector)
    if (matches === undefined) return { miss: "changed", screen, matches: [] }
    const choice = chooseAmong(screen, matches, selector, seeking.prefer ?? (() => false))
    if (choice.outcome === "none") return { miss: "none", screen, matches }
    const { among } = choice
    if (choice.outcome !== "chosen") return { miss: choice.outcome, screen, matches, among }
    let coveredBy: string | undefined
    for (const match of among) {
      const meant = seeking.refine?.(screen, match) ?? match
      const node = touchedNode(meant)
      if (!isOnScreen(screen.layout, node)) return { miss: "offscreen", screen, matches, among: [node] }
      const aim = aimAt(screen, node)
      if ("coveredBy" in aim) {
        coveredBy ??= aim.coveredBy
        continue
      }
      const claim = claimOn({ screen, selector, matches, reused, restless }, node)
      if (claim === undefined) return { miss: "changed", screen, matches }
      const live = yield* probe(claim, aim.point, seeking.alongWith?.claim)
      if (live.found === "unhittable") continue
      if (live.found === "cover") return { miss: "covered", screen: live.screen, matches, among, coveredBy: live.coveredBy }
      if (live.found === "unconfirmed")
        return { miss: "unconfirmed", screen, matches, among: [node], point: aim.point, reason: live.reason }
      if (live.found !== "element") return { miss: "changed", screen, matches }
      const { resolved } = yield* Memory
      resolved.push({ selector, screen, node: meant })
      const index = Math.max(0, matches.indexOf(match))
      return {
        screen,
        node,
        element: live.element,
        // The page source can misplace a keyboard, so a key is touched where the lookup has it.
        point: slackOf(node) === Infinity ? centre(live.element.rect) : aim.point,
        matches: matches.length,
        index,
        chosen: choice.reason,
        claim
      }
    }
    return { miss: "covered", screen, matches, among, coveredBy }
  })

export const isMiss = (found: Target | Miss): found is Miss => "miss" in found

/** A banner goes by itself after about five seconds. */
const BANNER_MILLIS = 8000

/** Looks until the target holds still. A step of a batch or flow also gives it time to arrive, or to be uncovered. */
export const seek = (selector: Selector, seeking: Seeking = {}): Effect.Effect<Target | Miss, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    // Asked first, so that nothing slow comes between the confirmation and the touch.
    yield* displaySize
    const remembered = selector.predicate === undefined ? yield* rememberedScreen() : undefined
    const shortcut = remembered && (yield* seekOn(remembered, selector, seeking, { reused: true }))
    if (shortcut !== undefined && !isMiss(shortcut)) return shortcut
    const patience = (yield* Step).targetWaitSeconds * 1000
    const startedAt = yield* Clock.currentTimeMillis
    for (let looks = 1; ; looks++) {
      const { screen, settled } = yield* settledScreen({ confirms: looks === 1 })
      const found = yield* seekOn(screen, selector, seeking, { restless: looks > 1 })
      if (!isMiss(found)) return found
      // The page may not have finished loading.
      const early = looks === 1 && !settled
      const waited = (yield* Clock.currentTimeMillis) - startedAt
      const moving = found.miss === "changed" && (looks < 2 || waited < Math.max(patience, SETTLE_MILLIS))
      const due = (found.miss === "none" || (found.miss === "covered" && found.coveredBy === undefined)) && waited < patience
      const passing = found.coveredBy === BANNER && waited < BANNER_MILLIS
      if (!(early || moving || due || passing) || !(yield* hasTimeFor(0))) return found
      yield* early ? restUntil((yield* phoneTime) + BETWEEN_LOOKS) : Effect.sleep(BETWEEN_LOOKS)
    }
  })

/** The one thing that a selector means, ready to be touched; or the reason why there is none. */
export const locate = (selector: Selector, seeking: Seeking = {}): Effect.Effect<Target, ReadError | TargetError, PhoneContext> =>
  Effect.flatMap(seek(selector, seeking), (found) => (isMiss(found) ? failForMiss(selector, found) : Effect.succeed(found)))
