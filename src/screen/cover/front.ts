// Chooses the few nodes whose visibility settles each contest, and works out from the answers what is in front.
import { area, centre, contains, encloses, type Rect, shareIn, union } from "../geometry.ts"
import { closest, descendants, isControl, isWithin, type ScreenNode } from "../tree/node.ts"
import { boundsOf, type Contested, isPresented, type Piece, type Side } from "./contests.ts"
import { type Cover, type Front, isOnScreen, type Layout, type Standing } from "./layout.ts"

export const PANEL = "a panel of the app's"

/** Containers are no use to ask about: iOS calls many invisible whose children show. */
const speakerFor = (layout: Layout, { node }: Piece, contested: ReadonlySet<ScreenNode>): ScreenNode =>
  (["Cell", "NavigationBar", "TabBar", "Toolbar"].includes(node.type)
    ? descendants(node).find(
        (each) =>
          (isControl(each) || each.type === "StaticText") &&
          each.label !== "" &&
          each.enabled &&
          isOnScreen(layout, each) &&
          !contested.has(each)
      )
    : undefined) ?? node

/** The innermost view that holds all of a side's pieces. A sheet is often a small view in one that fills the screen. */
const coreOf = (layout: Layout, side: Side): Rect => {
  const [first, last] = [side.pieces[0]?.node ?? side.node, side.pieces.at(-1)?.node ?? side.node]
  const holder = closest(last, (node) => isWithin(first, node)) ?? side.node
  return union(layout.place(holder).box ?? boundsOf(side), boundsOf(side))
}

/** The nodes to ask about for one side: two that lie in its rival's place, and one that does not. */
interface Witnesses {
  readonly side: Side
  readonly inside: ReadonlyArray<ScreenNode>
  readonly outside: ReadonlyArray<ScreenNode>
}

export interface Inquiry {
  /** Every node to ask about. */
  readonly nodes: ReadonlyArray<ScreenNode>
  /** What is in front, given those of them that are invisible. `undefined` stands for no answer. */
  readonly front: (invisible: ReadonlySet<ScreenNode> | undefined) => Front
}

const MOST_BYSTANDERS = 16

const shapeOf = ({ type, label, name, rect }: ScreenNode): string =>
  [type, label || name, rect.x, rect.y, rect.width, rect.height].join()

/** How much of a view its pieces have to fill before it is taken for opaque. */
const FILLED = 0.35

/** iOS can call a row visible under a menu. Then a small, later view that is full of pieces is taken to lie on top. */
const floatsOver = (layout: Layout, later: Side, earlier: Side): boolean => {
  const core = coreOf(layout, later)
  // One piece over a list is pinned there, whichever comes first.
  const scrollsWithIt = ({ node }: Piece): boolean => layout.place(node).scroller === layout.place(earlier.node).scroller
  return (
    later.pieces.length > 1 &&
    area(core) < area(layout.viewport) * 0.6 &&
    (earlier.pieces.length === 1 ? later.pieces.every(scrollsWithIt) : encloses(earlier.node.rect, core)) &&
    later.pieces.some((piece) => earlier.pieces.some(({ box }) => shareIn(box, piece.box) > 0.2)) &&
    later.pieces.reduce((sum, { box }) => sum + area(box), 0) >= area(core) * FILLED
  )
}

/** Whether a view that is not drawn only lies under a later one. A list does: an app that drops its rows does not hide them. */
const liesBehind = (layout: Layout, earlier: Side, later: Side): boolean =>
  later.pieces[0]?.node !== later.node &&
  (isPresented(later.node) ||
    earlier.pieces.some(({ node }) => layout.place(node).scroller !== layout.place(earlier.node).scroller))

export const inquiryInto = ({ contests, bystanders, underStatusBar }: Contested, layout: Layout): Inquiry => {
  // What may be hidden by itself cannot speak for its row.
  const contested = new Set(contests.flat().map(({ node }) => node))
  const speakers = new Map(
    [...contests.flat(), ...bystanders, ...underStatusBar]
      .flatMap(({ pieces }) => pieces)
      .map((piece) => [piece, speakerFor(layout, piece, contested)])
  )
  const shapes = new Map<string, Set<ScreenNode>>()
  for (const node of speakers.values()) shapes.set(shapeOf(node), (shapes.get(shapeOf(node)) ?? new Set<ScreenNode>()).add(node))
  const witnessesOf = (side: Side, place?: Rect): Witnesses => {
    // An answer about one of two look-alikes could be about either.
    const able = side.pieces.flatMap((piece) => speakers.get(piece) ?? []).filter((node) => shapes.get(shapeOf(node))?.size === 1)
    const whole = able.filter((node) => isOnScreen(layout, node))
    const usable = whole.length > 0 ? whole : able
    const isInside = (node: ScreenNode): boolean => place === undefined || contains(place, centre(node.rect))
    // iOS calls a node visible if any of it shows, so one across the edge of that place says nothing about it.
    const wholly = usable.filter((node) => place === undefined || encloses(place, node.rect, 1))
    const inside = wholly.length > 0 ? wholly : usable.filter(isInside)
    return {
      side,
      inside: inside.filter((_, at) => at === 0 || at === inside.length - 1),
      outside: usable.filter((node) => !isInside(node)).slice(0, 1)
    }
  }
  const pairs = contests.map(([a, b]) => [witnessesOf(a, coreOf(layout, b)), witnessesOf(b, coreOf(layout, a))] as const)
  const beside = bystanders.slice(0, MOST_BYSTANDERS).map((side) => witnessesOf(side))
  const banded = underStatusBar.slice(0, MOST_BYSTANDERS).map((side) => witnessesOf(side))
  const allOf = ({ inside, outside }: Witnesses): ReadonlyArray<ScreenNode> => [...inside, ...outside]

  const front: Inquiry["front"] = (invisible) => {
    if (invisible === undefined) return { standings: new Map(contests.flat().map(({ node }) => [node, "doubtful"])), panels: [] }
    const areUnseen = (nodes: ReadonlyArray<ScreenNode>): boolean =>
      nodes.length > 0 && nodes.every((node) => invisible.has(node))
    const standings = new Map<ScreenNode, Standing>()
    const panels: Array<readonly [top: Side, under: Side]> = []
    for (const [earlier, later] of pairs) {
      // Where both are called invisible, a third view hides them or the answers are wrong, as they are on the lock screen.
      const [loser, winner] =
        areUnseen(allOf(later)) || (areUnseen(later.inside) && !areUnseen(earlier.inside)) ? [later, earlier] : [earlier, later]
      if (areUnseen(allOf(winner))) continue
      if (areUnseen(allOf(loser)))
        standings.set(loser.side.node, loser === earlier && liesBehind(layout, earlier.side, later.side) ? "behind" : "hidden")
      else if (areUnseen(loser.inside) || floatsOver(layout, later.side, earlier.side)) panels.push([winner.side, loser.side])
    }
    const lost = new Map([...standings].map(([node, standing]) => [node.parent, standing]))
    for (const each of [...beside, ...pairs.flat()]) {
      const standing = lost.get(each.side.node.parent)
      if (standing !== undefined && areUnseen(allOf(each)) && !standings.has(each.side.node))
        standings.set(each.side.node, standing)
    }
    for (const each of banded) if (areUnseen(allOf(each))) standings.set(each.side.node, "hidden")
    const isDrawn = (side: Side): boolean => closest(side.node, (node) => standings.has(node)) === undefined
    const toCover = ([top, under]: readonly [Side, Side]): Cover => ({
      kind: PANEL,
      node: top.node,
      box: coreOf(layout, top),
      layer: 0,
      over: under.node
    })
    return { standings, panels: panels.filter((sides) => sides.every(isDrawn)).map(toCover) }
  }
  return { nodes: [...new Set([...pairs.flat(), ...beside, ...banded].flatMap(allOf))], front }
}
