// Chooses the lines that stay when there are more than the caller asked for.
import { groupBy } from "effect/Array"
import { type Layout, modalOver } from "../cover/layout.ts"
import { isControl, type ScreenNode } from "../tree/node.ts"
import type { Line } from "./refs.ts"
import type { Sight } from "./sight.ts"

export interface Sighted {
  readonly line: Line
  readonly sight: Sight
}

const PIN_SIZE = 60
const SWARM = 12

/** A map's pins: many small siblings that lie in no grid. */
const pinsAmong = (lines: ReadonlyArray<Sighted>): ReadonlySet<ScreenNode> => {
  const small = lines.map(({ line }) => line.node).filter(({ rect }) => Math.max(rect.width, rect.height) <= PIN_SIZE)
  const families = groupBy(small, ({ parent, type }) => `${parent?.order} ${type}`)
  const isSwarm = (nodes: ReadonlyArray<ScreenNode>): boolean =>
    nodes.length >= SWARM &&
    (nodes[0]?.parent?.type === "Map" ||
      nodes[0]?.type === "Other" ||
      new Set(nodes.map(({ rect }) => `${rect.y}`)).size > nodes.length / 2)
  return new Set(Object.values(families).filter(isSwarm).flat())
}

/** At most `most` lines, in their order. Alerts and bars are the last to go, and pins go before anything else in sight. */
export const capped = (layout: Layout, lines: ReadonlyArray<Sighted>, most: number): ReadonlyArray<Sighted> => {
  if (lines.length <= most) return lines
  const pins = pinsAmong(lines.filter(({ sight }) => sight === "shown"))
  const pinned = new Set(layout.covers.map(({ node }) => node))
  const rankOf = ({ line: { node }, sight }: Sighted): number => {
    const { layer, scroller } = layout.place(node)
    if (sight !== "shown") return sight === "covered" || modalOver(layout, node) ? 5 : 6
    if (layer > 0) return node.type === "StatusBar" ? 4 : 0
    if (pins.has(node)) return 4
    return pinned.has(node) ? 1 : scroller === undefined && isControl(node) ? 2 : 3
  }
  const ranked = lines.map((each) => ({ each, rank: rankOf(each) })).toSorted((a, b) => a.rank - b.rank)
  const kept = new Set(ranked.slice(0, most).map(({ each }) => each))
  return lines.filter((each) => kept.has(each))
}
