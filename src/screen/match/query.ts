// Maestro's selectors, which have rules of their own: patterns, edges that are compared, and the first match wins.
import { isHidden, modalOver } from "../cover/layout.ts"
import { shareIn } from "../geometry.ts"
import { isInSight } from "../outline/sight.ts"
import type { Screen } from "../screen.ts"
import { closest, descendants, isSelected, isSwitch, isTouchable, type ScreenNode } from "../tree/node.ts"
import { ancestorsOf, innermostOf } from "./relations.ts"

/** Gives those of the texts that it matches. It takes them all at once, so that a caller can put one time limit on it. */
export type Pattern = (texts: ReadonlyArray<string>) => ReadonlySet<string>

export type Trait = "text" | "long-text" | "square"

/** Every field that is given has to hold. */
export interface Query {
  readonly text?: Pattern | undefined
  readonly id?: Pattern | undefined
  /** The text or id as it was written, for suggestions. */
  readonly written?: string | undefined
  readonly enabled?: boolean | undefined
  readonly selected?: boolean | undefined
  readonly checked?: boolean | undefined
  readonly focused?: boolean | undefined
  readonly width?: number | undefined
  readonly height?: number | undefined
  readonly tolerance?: number | undefined
  readonly traits?: ReadonlyArray<Trait> | undefined
  readonly above?: Query | undefined
  readonly below?: Query | undefined
  readonly leftOf?: Query | undefined
  readonly rightOf?: Query | undefined
  readonly childOf?: Query | undefined
  readonly containsChild?: Query | undefined
  readonly containsDescendants?: ReadonlyArray<Query> | undefined
  /** From the top and then the left. A negative one counts from the end. */
  readonly index?: number | undefined
}

type Nodes = ReadonlyArray<ScreenNode>

const partsOf = (query: Query): ReadonlyArray<Query> =>
  [query.above, query.below, query.leftOf, query.rightOf, query.childOf, query.containsChild]
    .concat(query.containsDescendants ?? [])
    .filter((part) => part !== undefined)

/** The tree does not say what has the focus, so the phone has to be asked. */
export const asksForFocus = (query: Query): boolean => query.focused !== undefined || partsOf(query).some(asksForFocus)

/** Whether it goes by where things lie, so that a scroll can change what it means. */
export const goesByPlace = (query: Query): boolean => query.index !== undefined || partsOf(query).length > 0

/** Whether a text alone can meet it, as that of a system alert has to. */
export const textMeets = ({ text, enabled, index = 0, ...others }: Query, said: string): boolean =>
  enabled !== false &&
  index === 0 &&
  Object.entries(others).every(([name, field]) => name === "written" || field === undefined) &&
  text?.([said]).size === 1

/** The text that a node is known by. */
export const textOfNode = ({ value, placeholder, label }: ScreenNode): string => value || placeholder || label

const LEAST_SHARE = 0.1
const LONG_TEXT = 200

const HAS_TRAIT: Readonly<Record<Trait, (node: ScreenNode) => boolean>> = {
  text: (node) => textOfNode(node) !== "",
  "long-text": (node) => textOfNode(node).length > LONG_TEXT,
  square: ({ rect }) => Math.abs(1 - rect.width / rect.height) < 0.03
}

/** What is drawn on the screen, and what holds any of that. The app's own node is left out: its name is not shown. */
const candidatesOn = ({ tree, layout }: Screen): Nodes => {
  const drawn = tree.nodes.filter((node) => !isHidden(layout, node) && shareIn(node.rect, layout.place(node).box) >= LEAST_SHARE)
  const kept = new Set([...drawn, ...ancestorsOf(drawn)])
  return tree.nodes.filter((node) => kept.has(node) && node.type !== "Application")
}

const matchingBy = (nodes: Nodes, pattern: Pattern | undefined, textsOf: (node: ScreenNode) => ReadonlyArray<string>): Nodes => {
  if (pattern === undefined) return nodes
  const matched = pattern([...new Set(nodes.flatMap(textsOf))].filter((text) => text !== ""))
  return nodes.filter((node) => textsOf(node).some((text) => matched.has(text)))
}

const hasState = (node: ScreenNode, query: Query, focus: ScreenNode | undefined): boolean => {
  const is = (wanted: boolean | undefined, test: () => boolean): boolean => wanted === undefined || wanted === test()
  const fits = (wanted: number | undefined, size: number): boolean =>
    wanted === undefined || Math.abs(Math.trunc(size) - wanted) <= (query.tolerance ?? 0)
  return (
    // The text in a button has no state of its own.
    is(query.enabled, () => node.enabled && closest(node, isTouchable)?.enabled !== false) &&
    is(query.selected, () => isSelected(node) || isSelected(closest(node, isTouchable) ?? node)) &&
    is(query.checked, () => closest(node, isSwitch)?.value === "1") &&
    is(query.focused, () => node === focus) &&
    fits(query.width, node.rect.width) &&
    fits(query.height, node.rect.height) &&
    (query.traits ?? []).every((trait) => HAS_TRAIT[trait](node))
  )
}

/** Each side, with the edge that is compared and whether it has to be greater than an anchor's. */
const SIDES = [
  ["below", "y", 1],
  ["above", "y", -1],
  ["rightOf", "x", 1],
  ["leftOf", "x", -1]
] as const

const byPosition = (a: ScreenNode, b: ScreenNode): number => a.rect.y - b.rect.y || a.rect.x - b.rect.x

/** All that a query matches among some nodes, and the innermost of those, which are the ones that count. */
const search = (screen: Screen, among: Nodes, query: Query, focus: ScreenNode | undefined): { all: Nodes; found: Nodes } => {
  const find = (part: Query): Nodes => search(screen, among, part, focus).found
  let all = among
  if (query.childOf !== undefined) {
    const [parent] = find(query.childOf)
    const within = new Set(parent && descendants(parent))
    all = all.filter((node) => within.has(node))
  }
  all = matchingBy(all, query.text, ({ value, placeholder, label }) => [value, placeholder, label])
  all = matchingBy(all, query.id, ({ name }) => [name, name.slice(name.lastIndexOf("/") + 1)])
  all = all.filter((node) => hasState(node, query, focus))
  for (const [side, edge, sign] of SIDES) {
    const anchor = query[side]
    if (anchor === undefined) continue
    const first = find(anchor).reduce((least, { rect }) => Math.min(least, sign * rect[edge]), Infinity)
    all = all.filter(({ rect }) => sign * rect[edge] > first)
  }
  const holders = [
    ...(query.containsChild ? [new Set(find(query.containsChild).map(({ parent }) => parent))] : []),
    ...(query.containsDescendants ?? []).map((part) => ancestorsOf(find(part)))
  ]
  all = all.filter((node) => holders.every((nodes) => nodes.has(node)))
  const inner = innermostOf(all)
  if (query.index === undefined) return { all, found: inner }
  // What lies under an alert does not count beside what is in it.
  const inFront = inner.filter((node) => modalOver(screen.layout, node) === undefined)
  const nth = (inFront.length > 0 ? inFront : inner).toSorted(byPosition).at(query.index)
  return { all, found: nth === undefined ? [] : [nth] }
}

/**
 * The one thing that a query means: its first match in the tree, or the first that can be seen if there is one. The controls
 * around it that match too come after it, since iOS may call only those hittable.
 */
export const matchQuery = (screen: Screen, query: Query, focus?: ScreenNode): Nodes => {
  const { all, found } = search(screen, candidatesOn(screen), query, focus)
  const meant = found.find((node) => isInSight(screen.layout, node)) ?? found[0]
  if (meant === undefined) return []
  const around = ancestorsOf([meant])
  return [meant, ...all.filter((node) => around.has(node) && isTouchable(node)).toReversed()]
}
