// A target that is named by where it lies: "the Add to the right of Milk".
import { bottom, centre, type Rect, right } from "../geometry.ts"
import { closest, type ScreenNode } from "../tree/node.ts"

export const RELATIONS = ["above", "below", "left_of", "right_of", "inside"] as const

export type Relation = (typeof RELATIONS)[number]

/** For each relation that a selector has, the nodes that it is measured from. */
export type Anchors = ReadonlyArray<readonly [Relation, ReadonlyArray<ScreenNode>]>

/** Drops each node that has another of them within it. */
export const innermostOf = (nodes: ReadonlyArray<ScreenNode>): ReadonlyArray<ScreenNode> => {
  const around = ancestorsOf(nodes)
  return nodes.filter((node) => !around.has(node))
}

export const ancestorsOf = (nodes: ReadonlyArray<ScreenNode>): ReadonlySet<ScreenNode> => {
  const around = new Set<ScreenNode>()
  for (const { parent } of nodes)
    for (let node = parent; node !== undefined && !around.has(node); node = node.parent) around.add(node)
  return around
}

const isLevel = (one: Rect, other: Rect): boolean => one.y < bottom(other) && other.y < bottom(one)

const LIES: Readonly<Record<Exclude<Relation, "inside">, (rect: Rect, anchor: Rect) => boolean>> = {
  above: (rect, anchor) => bottom(rect) <= centre(anchor).y,
  below: (rect, anchor) => rect.y >= centre(anchor).y,
  left_of: (rect, anchor) => right(rect) <= centre(anchor).x && isLevel(rect, anchor),
  right_of: (rect, anchor) => rect.x >= centre(anchor).x && isLevel(rect, anchor)
}

/** Each match is compared with each anchor. An anchor that matches more often than this names no place. */
const MAX_ANCHORS = 50

export const inRelation = (nodes: ReadonlyArray<ScreenNode>, anchors: Anchors): ReadonlyArray<ScreenNode> =>
  anchors.reduce((left, [relation, from]) => {
    const [around, inner] = [new Set(from), innermostOf(from).slice(0, MAX_ANCHORS)]
    return left.filter((node) =>
      relation === "inside"
        ? closest(node.parent, (each) => around.has(each)) !== undefined
        : inner.some(({ rect }) => LIES[relation](node.rect, rect))
    )
  }, nodes)

const gapBetween = (one: Rect, other: Rect): number =>
  Math.hypot(Math.max(0, one.x - right(other), other.x - right(one)), Math.max(0, one.y - bottom(other), other.y - bottom(one)))

/** Matches whose distances differ by less than this are equally near, so neither is chosen. */
const TIE = 4

/** The matches that lie nearest to an anchor, with those that they are nested in. Several anchors leave several. */
export const nearestOf = (nodes: ReadonlyArray<ScreenNode>, anchors: Anchors): ReadonlyArray<ScreenNode> => {
  const inner = innermostOf(nodes)
  const nearest = anchors.flatMap(([relation, from]) =>
    relation === "inside"
      ? []
      : innermostOf(from)
          .slice(0, MAX_ANCHORS)
          .flatMap(({ rect: anchor }) => {
            const beside = inner.filter(({ rect }) => LIES[relation](rect, anchor))
            // Above and below, only the height counts: a row's button lies far to the side of its title.
            const isUpright = relation === "above" || relation === "below"
            const gap = ({ rect }: ScreenNode): number => gapBetween(isUpright ? { ...rect, x: anchor.x } : rect, anchor)
            const least = beside.reduce((soFar, node) => Math.min(soFar, gap(node)), Infinity)
            return beside.filter((node) => gap(node) < least + TIE)
          })
  )
  const kept = new Set([...nearest, ...ancestorsOf(nearest)])
  return nearest.length === 0 ? nodes : nodes.filter((node) => kept.has(node))
}
