import { groupBy } from "effect/Array"
import { area, encloses } from "../geometry.ts"
import { isHidden, isOnScreen } from "../cover/layout.ts"
import { anchorsOf, isRelative, type Selector } from "./match.ts"
import { ancestorsOf, nearestOf } from "./relations.ts"
import { isControl, isField, isSwitch, isTouchable, isWithin, type ScreenNode } from "../tree/node.ts"
import type { Line } from "../outline/refs.ts"
import { remembering } from "../remembering.ts"
import type { Screen } from "../screen.ts"

export type Choice =
  | { readonly outcome: "none" }
  | { readonly outcome: "offscreen" | "ambiguous"; readonly among: ReadonlyArray<ScreenNode> }
  | {
      readonly outcome: "chosen"
      /** Nodes that stand for the same thing, innermost first. The first that can be touched is the target. */
      readonly among: ReadonlyArray<ScreenNode>
      readonly reason?: "only_match_on_screen" | "innermost_of_nested_matches"
    }

/** Drops wrappers that match only because they repeat a descendant's label: their centre can lie on anything. */
const withoutWrappers = (matches: ReadonlyArray<ScreenNode>): ReadonlyArray<ScreenNode> => {
  const around = ancestorsOf(matches)
  return matches.filter(
    (node) => node.type !== "Application" && node.type !== "Window" && (isTouchable(node) || !around.has(node))
  )
}

const areNested = (bySize: ReadonlyArray<ScreenNode>): boolean =>
  bySize.every((node, at) => encloses(bySize[at + 1]?.rect ?? node.rect, node.rect, 1))

/** The lines of a screen's controls, by the `order` of their captions. */
const captionedOn = remembering(({ lines }: Screen) =>
  groupBy(
    lines.filter(({ caption }) => caption !== undefined),
    ({ caption }) => `${caption?.node.order}`
  )
)

/** Whether a text labels a transparent button that lies over it. */
const isDrawnUnder = ({ node }: Line, text: ScreenNode): boolean => isControl(node) && !isWithin(text, node)

/** Picks the match that a selector means, or says why it cannot. If any on screen are `preferred`, only those count. */
export const chooseAmong = (
  screen: Screen,
  matches: ReadonlyArray<ScreenNode>,
  selector: Selector,
  preferred: (node: ScreenNode) => boolean
): Choice => {
  if (selector.query !== undefined) return matches.length === 0 ? { outcome: "none" } : { outcome: "chosen", among: matches }
  const indexed = selector.index === undefined ? undefined : matches[selector.index]
  if (selector.index !== undefined && indexed === undefined) return { outcome: "none" }
  const { layout } = screen
  // A caller that wants a field means the one beside a caption that matches.
  const meant = (node: ScreenNode): ReadonlyArray<ScreenNode> => [
    node,
    ...(captionedOn(screen)[node.order] ?? []).map((line) => line.node).filter(preferred)
  ]
  const all = indexed === undefined ? [...new Set(withoutWrappers(matches).flatMap(meant))] : [indexed]
  const drawn = all.filter((node) => !isHidden(layout, node))
  const present = drawn.length > 0 ? drawn : all
  // The nearest is chosen before the screen's edges count, so that a farther one never stands in for one that is out of sight.
  const considered = isRelative(selector) ? nearestOf(present, anchorsOf(screen, selector)) : present
  if (considered.length === 0) return { outcome: "none" }
  // One that is cut by an edge counts only where no other is on screen.
  const whole = considered.filter((node) => isOnScreen(layout, node))
  const onScreen = whole.length > 0 ? whole : considered.filter((node) => layout.place(node).box !== undefined)
  const suitable = onScreen.filter(preferred)
  const among = (suitable.length > 0 ? suitable : onScreen).toSorted((a, b) => area(a.rect) - area(b.rect) || b.order - a.order)
  const [innermost] = among
  if (innermost === undefined || (whole.length === 0 && !areNested(among))) return { outcome: "offscreen", among: considered }
  const settled = matches.length > 1 && indexed === undefined
  const reason = among.length > 1 || considered.length < matches.length ? "innermost_of_nested_matches" : "only_match_on_screen"
  const chosen = (nodes: ReadonlyArray<ScreenNode>): Choice => ({ outcome: "chosen", among: nodes, ...(settled && { reason }) })
  // A row, its text and its switch often share one label. They make one line of the outline, so its control is chosen.
  const line = screen.lineOf(innermost)
  const oneLine = line !== undefined && among.every((node) => screen.lineOf(node) === line)
  const mergedRow = line?.row !== undefined && line.node !== line.row.node && line.members.includes(line.row.node)
  if (
    oneLine &&
    (mergedRow || isSwitch(line.node) || isField(line.node) || isDrawnUnder(line, innermost)) &&
    selector.type === undefined &&
    indexed === undefined
  )
    return chosen([line.node])
  if (!areNested(among)) return { outcome: "ambiguous", among: among.toSorted((a, b) => a.order - b.order) }
  return chosen([innermost, ...among.slice(1).filter(isTouchable)])
}
