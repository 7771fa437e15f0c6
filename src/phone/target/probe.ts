// Asking the phone, just before a touch, whether it would reach its target.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { proxyOf } from "../../screen/cover/proxy.ts"
import { moved, type Point } from "../../screen/geometry.ts"
import { type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"
import { addressedApp, appsBeside, isRealApp } from "../../wda/active-apps.ts"
import { lessonsOf, noteApp } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { sessionId } from "../../wda/wda.ts"
import { withSystemAlert } from "../read/alerts.ts"
import { ScreenReader } from "../read/reader.ts"
import { type Claim, confirm } from "./claim.ts"
import { isStillPictured } from "./in-picture.ts"
import { isHittable, isVisible, type LiveElement } from "./lookup.ts"
import type { Miss } from "./miss.ts"
import { BANNER } from "./way-on.ts"

/** A node that has been confirmed. A text in a picture has no claim. */
export interface Confirmed {
  readonly screen: Screen
  readonly node: ScreenNode
  readonly claim?: Claim
}

/** Why the phone would not let a touch through. Without `coveredBy`, `Covered` is a failed hit test. */
type Objection = Pick<Miss, "_tag" | "coveredBy" | "reason"> & Partial<Pick<Miss, "screen">>

export type Probed = Either.Either<LiveElement, Objection>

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
const canBeHit = Effect.fnUntraced(function* ({ app }: Screen, element: LiveElement, proxy: LiveElement | undefined) {
  const itself = yield* isHittable(element)
  if (proxy === undefined) return itself
  const hittable = itself === false ? (yield* isVisible(element)) && (yield* isHittable(proxy)) : itself
  const { texts_hittable } = yield* lessonsOf(app)
  if (hittable && element.type === "StaticText" && texts_hittable !== false && texts_hittable !== itself)
    yield* noteApp(app, { texts_hittable: itself })
  return hittable
})

const UNHITTABLE = objection({ _tag: "Covered" })

/** Asks the phone whether a touch at a point of a claim's node would reach it now, and whether an `earlier` claim still holds. */
const probeWith = Effect.fnUntraced(
  function* (claim: Claim, point: Point, earlier: Claim | undefined, proxy: ScreenNode | undefined) {
    const around = proxy && { ...claim, node: proxy, landmarks: [], signs: [], stateMatters: false }
    const found = yield* confirm([claim, around, earlier].filter((each) => each !== undefined))
    const element = found.get(claim)
    if (element === undefined || (earlier !== undefined && !found.has(earlier))) return CHANGED
    const foundIn = yield* sessionId
    const hittable = yield* canBeHit(claim.screen, element, around && found.get(around))
    if (!hittable) return hittable === undefined ? CHANGED : UNHITTABLE
    const other = earlier && found.get(earlier)
    if (other !== undefined && !(yield* other.type === "StaticText" ? isVisible(other) : isHittable(other))) return CHANGED
    // An element's id means nothing in the session that has replaced its own.
    return (yield* foreignCover(claim.screen, point)) ?? ((yield* sessionId) === foundIn ? Either.right(element) : CHANGED)
  },
  Effect.catchIf(isRefusal, ({ message }) => Effect.succeed(objection({ _tag: "Unconfirmed", reason: message })))
)

/** Each element in a lookup costs the phone a snapshot, so where an app's texts have been hittable, a text is tried without its row. */
export const probe = Effect.fnUntraced(function* (claim: Claim, point: Point, earlier: Claim | undefined) {
  yield* ScreenReader.untilQuiet
  const { screen, node } = claim
  const proxy = proxyOf(screen, node, point)
  const triesAlone = proxy !== undefined && node.type === "StaticText" && (yield* lessonsOf(screen.app)).texts_hittable === true
  const alone = triesAlone ? yield* probeWith(claim, point, earlier, undefined) : UNHITTABLE
  return alone === UNHITTABLE ? yield* probeWith(claim, point, earlier, proxy) : alone
})

/** Whether an earlier target that was read from the picture is still there. */
export const staysPictured = Effect.fnUntraced(function* (earlier: Confirmed | undefined) {
  return earlier === undefined || earlier.claim !== undefined || (yield* isStillPictured(earlier.screen, earlier.node))
})

/** Why a text in a picture cannot be touched, if it cannot. The screenshot comes last, so that it is as fresh as can be. */
export const objectionToText = Effect.fnUntraced(function* (
  screen: Screen,
  node: ScreenNode,
  point: Point,
  earlier: Confirmed | undefined
) {
  const holds = earlier?.claim === undefined ? yield* staysPictured(earlier) : (yield* confirm([earlier.claim])).size > 0
  const objected = holds ? yield* foreignCover(screen, point) : CHANGED
  const verdict = objected ?? ((yield* isStillPictured(screen, node, point)) ? undefined : CHANGED)
  return verdict !== undefined && Either.isLeft(verdict) ? verdict.left : undefined
})
