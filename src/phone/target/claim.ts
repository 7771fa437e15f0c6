import * as Effect from "effect/Effect"
import { isRelative, type Selector } from "../../screen/match/match.ts"
import * as Predicates from "../../screen/match/predicate.ts"
import { goesByPlace } from "../../screen/match/query.ts"
import { isStill } from "../../screen/motion.ts"
import { lineAround, type Screen } from "../../screen/screen.ts"
import { isControl, type ScreenNode } from "../../screen/tree/node.ts"
import { hasFailed, noteAssumption } from "../../wda/lessons.ts"
import { isRefusal, isStale } from "../../wda/refusals.ts"
import { ScreenReader } from "../read/reader.ts"
import { depthFor } from "../read/source.ts"
import { findByName, findElements, findOnScreen, type LiveElement, pairUp } from "./lookup.ts"

/** What a lookup must find, and must not find, to prove that a node from an earlier read is unchanged. */
export interface Claim {
  readonly screen: Screen
  readonly node: ScreenNode
  /** Nodes that have to be found beside it. */
  readonly landmarks: ReadonlyArray<ScreenNode>
  /** Predicates that match only if something has changed. */
  readonly signs: ReadonlyArray<string>
  /** Its value and whether it is enabled have to be as they were read. */
  readonly stateMatters: boolean
  /** An earlier lookup missed, so this one goes by frames alone and the texts are compared here. */
  readonly byFrames: boolean
}

/** What a selector matched on one read. */
export interface Matched {
  readonly screen: Screen
  readonly selector: Selector
  readonly matches: ReadonlyArray<ScreenNode>
  /** The read is from an earlier call, so more has to be proved. */
  readonly reused: boolean
  /** This is a retry. Texts near the target may never stop changing, as a timer's does, so fewer are checked. */
  readonly isRetry: boolean
}

const MAX_KNOWN_MATCHES = 8

/** An older read is good only for a target that its content alone picks out. */
const canReuse = ({ screen, selector, matches }: Matched, node: ScreenNode): boolean =>
  selector.index === undefined &&
  selector.value === undefined &&
  selector.row === undefined &&
  selector.enabled === undefined &&
  !isRelative(selector) &&
  matches.length <= MAX_KNOWN_MATCHES &&
  (selector.ref ?? selector.label ?? selector.label_contains ?? selector.name) !== undefined &&
  lineAround(screen, node)?.twin === false

/** What would prove that `node` is still what the selector means. `undefined` if only a new read could. */
export const claimOn = (matched: Matched, node: ScreenNode): Claim | undefined => {
  const { screen, selector, matches, reused, isRetry } = matched
  if (reused && !canReuse(matched, node)) return undefined
  // A control that is chosen by its own label stays the same one when a timer or a progress figure beside it changes.
  const byPlace = isRelative(selector) || (selector.query !== undefined && goesByPlace(selector.query))
  const byItself =
    !byPlace && (selector.ref ?? selector.row ?? selector.index) === undefined && isControl(node) && node.label !== ""
  return {
    screen,
    node,
    landmarks: Predicates.landmarksFor(screen, node, selector, reused),
    signs: [
      ...Predicates.signsOfChange(screen, node, !(isRetry && byItself)),
      ...(reused ? Predicates.newMatches(selector, matches) : []),
      ...(selector.ref === undefined || isRetry ? [] : Predicates.newNeighbours(screen, node))
    ],
    byFrames: isRetry,
    // An old read may have a stale value, and a selector may have chosen by `value` or `enabled`.
    stateMatters: reused || (selector.value ?? selector.enabled ?? selector.query?.checked) !== undefined
  }
}

const lookUp = (screen: Screen, claims: ReadonlyArray<Claim>) => {
  const wanted = ({ node, landmarks }: Claim): ReadonlyArray<ScreenNode> => [node, ...landmarks]
  const predicate = Predicates.anyOf(
    claims.flatMap((claim) => [
      ...wanted(claim).map(claim.byFrames ? Predicates.placeOf : Predicates.shapeOf),
      ...Predicates.wherever(claim.node),
      ...claim.signs
    ])
  )
  // What tells equal rows apart can lie anywhere in their list.
  const amongTwins = claims.some((claim) => lineAround(claim.screen, claim.node)?.twin)
  return amongTwins ? findElements(screen, predicate) : findOnScreen(screen, predicate, claims.flatMap(wanted))
}

const upheld = ({ screen, node, landmarks }: Claim, found: ReadonlyArray<LiveElement>): LiveElement | undefined => {
  const pairs = pairUp(screen, found)
  const lookalikes = screen.tree.nodes.filter((each) => Predicates.sameShape(each, node))
  return [...landmarks, ...lookalikes].every((each) => pairs?.has(each)) ? pairs?.get(node) : undefined
}

/** A lookup's reply can cut a long value short. */
const VALUE_COMPARED = 100

const hasSameState = (node: ScreenNode, element: LiveElement): boolean =>
  node.enabled === element.enabled && node.value.slice(0, VALUE_COMPARED) === element.value.slice(0, VALUE_COMPARED)

/** One lookup proves that each node is still there, and that nothing around it has changed. */
const byPredicate = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>) {
  const [first] = claims
  const found = first === undefined ? [] : yield* lookUp(first.screen, claims)
  return claims.map((claim) => upheld(claim, found))
})

/** The slow way: a plain lookup for each element, and a whole new read to show that the screen is as it was. */
const byReading = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>) {
  const found = yield* Effect.forEach(claims, ({ screen, node }) => findByName(node, depthFor(screen)))
  const now = yield* ScreenReader.now
  return claims.map(({ screen, node, byFrames }, at) => {
    const again = now.tree.nodes.filter((each) => Predicates.sameShape(node, each))
    const [element, double] = (found[at] ?? []).filter((each) => Predicates.sameShape(node, each))
    const kinds = ({ lines }: Screen): string =>
      byFrames ? "" : lines.map(({ node: each, kind }) => (each.type === "StatusBar" ? "" : kind)).join()
    const same =
      again.some((each) => lineAround(now, each)?.key === lineAround(screen, node)?.key) && kinds(now) === kinds(screen)
    return same && now.title === screen.title && isStill(screen, now) && (double === undefined || again.length > 1)
      ? element
      : undefined
  })
})

const confirmAll = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>) {
  if (yield* hasFailed("predicates")) return yield* byReading(claims)
  return yield* byPredicate(claims).pipe(
    Effect.retry({ while: (error) => isRefusal(error) && !isStale(error), times: 1 }),
    Effect.catchIf(isRefusal, (error) =>
      Effect.tap(byReading(claims), () => noteAssumption("predicates", isStale(error) ? "doubted" : "failed"))
    )
  )
})

/** The element of each claim that still holds. */
export const confirm = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>) {
  const elements = yield* confirmAll(claims)
  const isUpheld = (claim: Claim, element: LiveElement): boolean =>
    claim.screen.app === claims[0]?.screen.app && (!claim.stateMatters || hasSameState(claim.node, element))
  return new Map(
    claims.flatMap((claim, at) => {
      const element = elements[at]
      return element !== undefined && isUpheld(claim, element) ? [[claim, element] as const] : []
    })
  )
})
