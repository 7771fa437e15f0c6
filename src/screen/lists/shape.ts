// Finds the node that a list repeats, where its rows are not cells: a button in SwiftUI, a plain view in React Native or on the web.
import { bottom } from "../geometry.ts"
import type { Direction } from "../motion.ts"
import type { Screen } from "../screen.ts"
import { closest, isControl, isScroller, type ScreenNode } from "../tree/node.ts"
import { along, bandsOf, isStrip } from "./axis.ts"
import type { List } from "./list.ts"
import { wordCount, wordsIn } from "./words.ts"

/** What the rows of one list have in common. Their length along the list is left out, since it varies with their text. */
export const shapeOf = (node: ScreenNode, { scroller, frame }: List, direction: Direction): string | undefined => {
  const { width, height } = along(node.rect, direction)
  // A row can be a post that overfills the screen. Without a scroller, anything near that size is a page.
  const longest = along(scroller?.rect ?? frame, direction).height * (scroller === undefined ? 0.6 : 1.5)
  return height > longest ? undefined : `${node.type} ${node.depth - (scroller?.depth ?? 0)} ${Math.round(width / 4)}`
}

/** Whether a node is one thing to its list, whatever it holds. */
export const isIndivisible = (node: ScreenNode): boolean =>
  node.type === "Cell" || node.type === "StaticText" || isControl(node) || (isScroller(node) && isStrip(node))

const SHORTEST_ROW = 24
/** A tile of a grid is at least this long each way. The cells of a web table are lower. */
const SMALLEST_TILE = 64
/** Things of one height up to this are rows, even if each is made of like halves. */
const PLAIN_ROW = 120

export const commonest = <A>(values: ReadonlyArray<A>): { readonly value: A | undefined; readonly share: number } => {
  const counts = new Map<A, number>()
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1)
  const [value, count] = [...counts].reduce<readonly [A | undefined, number]>((a, b) => (b[1] > a[1] ? b : a), [undefined, 0])
  return { value, share: count / Math.max(1, values.length) }
}

interface Group {
  readonly shape: string
  readonly nodes: Array<ScreenNode>
  words: number
}

/** The nodes that could be rows, by shape, and how many texts the list has outside its cells and in them. */
const survey = (screen: Screen, list: List, root: ScreenNode, direction: Direction) => {
  const frame = along(list.scroller?.rect ?? list.frame, direction)
  const groups = new Map<string, Group>()
  let inCells = 0
  const visit = (node: ScreenNode): void => {
    const words = wordCount(screen, node)
    if (words === 0 || screen.layout.place(node).layer > screen.layout.place(root).layer) return
    if (node.type === "Cell") return void (inCells += words)
    const { width, height } = along(node.rect, direction)
    const fits = width >= frame.width / 2 ? height >= SHORTEST_ROW : Math.min(width, height) >= SMALLEST_TILE
    const shape = fits && node.type !== "StaticText" && !isScroller(node) ? shapeOf(node, list, direction) : undefined
    if (shape !== undefined) {
      const group = groups.get(shape) ?? { shape, nodes: [], words: 0 }
      group.nodes.push(node)
      group.words += words
      groups.set(shape, group)
    }
    if (!isIndivisible(node)) node.children.forEach(visit)
  }
  root.children.forEach(visit)
  return { repeated: [...groups.values()].filter(({ nodes }) => nodes.length > 1), inCells }
}

const FEWEST_LINES = 4

/** Whether a node's texts stand in like lines, as those of a table or a section do, and those of a card do not. */
const isStack = (screen: Screen, node: ScreenNode): boolean => {
  if (node.rect.height <= PLAIN_ROW || isIndivisible(node)) return false
  const bands = bandsOf(wordsIn(screen, node).map((word) => word.node))
  const builds = bands.map(([first, ...rest], at) => {
    const gap = (first?.rect.y ?? 0) - bottom(bands[at - 1]?.[0]?.rect ?? node.rect)
    // Single texts that follow each other closely are a paragraph.
    return rest.length === 0 && at > 0 && gap <= 10 ? `${at}` : `${rest.length} ${first?.rect.height}`
  })
  const { share } = commonest(builds)
  return share * builds.length >= FEWEST_LINES && share >= 0.4
}

/** Whether the nodes of a group hold rows, and are none themselves. Cards that all have the same parts are rows. */
const areHolders = (screen: Screen, { nodes, words }: Group): boolean =>
  !(nodes.length > 2 && commonest(nodes.map((node) => wordCount(screen, node))).share > 0.8) &&
  nodes.reduce((sum, node) => sum + (isStack(screen, node) ? wordCount(screen, node) : 0), 0) > words / 2

/** Only so many shapes are compared, which keeps the work linear. */
const MOST_SHAPES = 12

/** The shape of a list's rows. `undefined` if they are cells, or if their texts have no node around them. */
export const repeatedShape = (screen: Screen, list: List, root: ScreenNode, direction: Direction): string | undefined => {
  const { repeated, inCells } = survey(screen, list, root, direction)
  const depthOf = ({ nodes }: Group): number => nodes[0]?.depth ?? 0
  const ranked = repeated
    .toSorted((a, b) => b.words - a.words || depthOf(a) - depthOf(b))
    .slice(0, MOST_SHAPES)
    .filter((group) => !areHolders(screen, group))
  const size = (node: ScreenNode) => along(node.rect, direction)
  const layoutOf = (node: ScreenNode): string => {
    const first = size(wordsIn(screen, node)[0]?.node ?? node)
    return `${Math.round((first.y - size(node).y) / 3)} ${first.x > size(node).x + size(node).width / 2}`
  }
  /** Whether `outer` is a list's sections or a grid's lines, and `inner` the rows or tiles in them. */
  const holds = (outer: Group, inner: Group): boolean => {
    if (inner.nodes.length < outer.nodes.length * 1.5 || inner.words < outer.words * 0.5) return false
    const holders = new Set(outer.nodes)
    const [sample] = inner.nodes
    const holder = closest(sample?.parent, (node) => holders.has(node))
    if (sample === undefined || holder === undefined) return false
    const heights = commonest(outer.nodes.map((node) => size(node).height))
    const isTile = size(sample).width < size(holder).width * 0.6
    if (!isTile && heights.share > 0.8 && (heights.value ?? 0) <= PLAIN_ROW) return false
    // The parts of a card differ from each other, and the rows of a section do not.
    return commonest(inner.nodes.map((node) => `${layoutOf(node)} ${wordCount(screen, node)}`)).share > 0.5
  }
  let [best] = ranked
  for (const inner of ranked.toSorted((a, b) => depthOf(a) - depthOf(b))) if (best && holds(best, inner)) best = inner
  const [top] = ranked
  if (top === undefined || top.words <= inCells) return undefined
  // Each row can have a header of its own, but a picture beside loose texts must not pass for a tile.
  const areBroad = top.nodes.length > 2 && top.nodes.every((node) => size(node).width >= along(list.frame, direction).width / 2)
  return top.words > (wordCount(screen, root) - inCells) / (areBroad ? 3 : 2) ? best?.shape : undefined
}
