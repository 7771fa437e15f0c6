import * as Effect from "effect/Effect"
import { InvalidResponse, type ReadError } from "../../core/errors.ts"
import type { Rect } from "../../screen/geometry.ts"
import { childLimitFor } from "../../screen/lists/list.ts"
import { matchNodes, type Selector } from "../../screen/match/match.ts"
import { sameNames, sameShape, type Shape } from "../../screen/match/predicate.ts"
import { asksForFocus, matchQuery } from "../../screen/match/query.ts"
import { isSameThing } from "../../screen/match/sightings.ts"
import type { Screen } from "../../screen/screen.ts"
import { withheldFrom } from "../../screen/secrets/conceal.ts"
import { type ScreenNode, TYPE_PREFIX } from "../../screen/tree/node.ts"
import { isSessionGone, isStale, refusedWith } from "../../wda/refusals.ts"
import { type ElementReply, routes } from "../../wda/routes.ts"
import type { Tuning } from "../../wda/session.ts"
import { distrustSettings, read } from "../../wda/wda.ts"
import { sightingsWith } from "../read/last-screen.ts"
import { ScreenReader } from "../read/reader.ts"
import { DEEPEST, depthFor } from "../read/source.ts"

/** An element as WebDriverAgent has just reported it. Its id is never shown to a caller. */
export interface LiveElement extends Shape {
  readonly id: string
  readonly value: string
  readonly placeholder: string
  readonly enabled: boolean
  /** The settings that it was found under. */
  readonly tuning: Tuning
}

export const textOf = (value: string | number | boolean | null | undefined): string =>
  typeof value === "boolean" ? String(Number(value)) : String(value ?? "")

const isTrue = (value: unknown): boolean => value === true || value === 1 || value === "true" || value === "1"

const toElement = (reply: ElementReply, tuning: Tuning): LiveElement | undefined =>
  reply.type === undefined || reply.rect === undefined || reply["attribute/placeholderValue"] === undefined
    ? undefined
    : {
        id: reply.ELEMENT,
        type: reply.type.replace(TYPE_PREFIX, ""),
        label: textOf(reply.label),
        name: textOf(reply["attribute/name"]),
        value: textOf(reply["attribute/value"]),
        placeholder: textOf(reply["attribute/placeholderValue"]),
        rect: reply.rect,
        enabled: isTrue(reply.enabled),
        tuning
      }

/** Another client of the shared session can change which fields a reply has. Ours are then applied again, once. */
const withOurFields = Effect.fnUntraced(function* <R>(
  tuning: Tuning,
  lookUp: Effect.Effect<ReadonlyArray<ElementReply>, ReadError, R>
) {
  for (let tries = 0; tries < 2; tries++) {
    const replies = yield* lookUp
    const elements: ReadonlyArray<LiveElement> = replies.flatMap((reply) => toElement(reply, tuning) ?? [])
    if (elements.length === replies.length) return elements
    yield* distrustSettings
  }
  return yield* new InvalidResponse("WebDriverAgent does not report the element fields that its settings ask for.")
})

/** A lookup fails as a whole when one of its matches goes while it runs, so it is made once more. */
const find = (using: string, value: string, tuning: Tuning) =>
  withOurFields(tuning, Effect.retry(read(routes.find, { body: { using, value }, tuning }), { while: isStale, times: 1 }))

export const findElements = Effect.fnUntraced(function* (screen: Screen, predicate: string, snapshotMaxChildren?: number) {
  return yield* find("predicate string", predicate, { ...depthFor(screen), snapshotMaxChildren })
})

/** Finds elements with a node's type, label and name without a predicate: by accessibility id, or else by class. */
export const findByName = Effect.fnUntraced(function* (like: Omit<Shape, "rect">, tuning: Tuning) {
  const ofType = find("class name", TYPE_PREFIX + like.type, tuning)
  const named = like.name === "" ? [] : yield* find("accessibility id", like.name, tuning)
  return (named.length > 0 ? named : yield* ofType).filter((element) => sameNames(like, element))
})

const asking =
  (route: typeof routes.hittable) =>
  ({ id, tuning }: LiveElement) =>
    Effect.catchIf(
      Effect.map(read(route, { element: id, tuning }), isTrue),
      (error) => isStale(error) || isSessionGone(error),
      () => Effect.succeed(undefined)
    )

/** The phone's own hit test. `undefined` if the element is no longer there. */
export const isHittable = asking(routes.hittable)

/** Whether WebDriverAgent calls an element visible. True does not prove that a touch would reach it. */
export const isVisible = asking(routes.visible)

/** Looks up a predicate without a long list's far rows, which is faster. If a `wanted` node is missed, it searches them too. */
export const findOnScreen = Effect.fnUntraced(function* (screen: Screen, predicate: string, wanted: ReadonlyArray<ScreenNode>) {
  const children = childLimitFor(screen)
  const found = yield* findElements(screen, predicate, children)
  const enough = children === undefined || wanted.every((node) => found.some((element) => sameShape(node, element)))
  return enough ? found : yield* findElements(screen, predicate)
})

const focusedUnder = (tuning: Tuning) =>
  withOurFields(
    tuning,
    Effect.map(read(routes.focused, { tuning }), (reply) => [reply])
  ).pipe(
    Effect.map(([element]) => element),
    Effect.catchIf(refusedWith("no such element"), () => Effect.succeed(undefined))
  )

/** The element that has keyboard focus, which can lie deeper than a lookup goes by default. */
export const focusedElement = Effect.gen(function* () {
  const tuning = yield* ScreenReader.depth
  const near = yield* focusedUnder(tuning)
  if (near !== undefined || tuning.snapshotMaxDepth === DEEPEST) return near
  const deep = yield* focusedUnder({ snapshotMaxDepth: DEEPEST })
  if (deep !== undefined) yield* ScreenReader.noteDeep
  return deep
})

const placeOf = (type: string, rect: Rect): string => `${type} ${rect.x} ${rect.y} ${rect.width} ${rect.height}`

/** Pairs elements with the nodes that they are. `undefined` if any of them was not in the tree, so the screen has changed. */
export const pairUp = (
  screen: Screen,
  elements: ReadonlyArray<LiveElement>
): ReadonlyMap<ScreenNode, LiveElement> | undefined => {
  const places = new Map(elements.map((element) => [placeOf(element.type, element.rect), new Array<ScreenNode>()]))
  for (const node of screen.tree.nodes) places.get(placeOf(node.type, node.reported))?.push(node)
  const pairs = new Map<ScreenNode, LiveElement>()
  for (const element of elements) {
    const isIt = (each: ScreenNode): boolean => !pairs.has(each) && sameShape(each, element)
    const node = places.get(placeOf(element.type, element.rect))?.find(isIt) ?? screen.tree.nodes.find(isIt)
    if (node === undefined) return undefined
    pairs.set(node, element)
  }
  return pairs
}

const isPlacedAs = (node: ScreenNode, element: Shape): boolean =>
  sameShape(node, { ...element, label: node.label, name: node.name })

/** The nodes that a selector matches. `undefined` if the screen changed while WebDriverAgent evaluated a predicate. */
export const matchesOn = Effect.fnUntraced(function* (screen: Screen, selector: Selector) {
  if (selector.predicate !== undefined) {
    const [found, withheld] = [yield* findElements(screen, selector.predicate), withheldFrom(screen, selector.predicate)]
    const pairs = pairUp(
      screen,
      found.filter((element) => !withheld.some((node) => isPlacedAs(node, element)))
    )
    return pairs && [...pairs.keys()]
  }
  if (selector.query !== undefined && asksForFocus(selector.query)) {
    const focus = yield* focusedElement
    const pairs = pairUp(screen, focus === undefined ? [] : [focus])
    return pairs && matchQuery(screen, selector.query, [...pairs.keys()][0])
  }
  const matches = matchNodes(screen, selector)
  if (selector.ref === undefined || matches.length === 0) return matches
  const then = yield* sightingsWith(selector.ref)
  return matches.filter((node) => {
    const line = screen.lineOf(node)
    return line !== undefined && (then === undefined ? matches.length === 1 : isSameThing(then, screen, line))
  })
})
