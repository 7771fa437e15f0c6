// Finds the views that compete for one place. A tree keeps hidden pages, and its order does not say which is in front.
import { area, bottom, centre, contains, encloses, intersect, type Rect, shareIn, union } from "../geometry.ts"
import { closest, descendants, isControl, isField, isScroller, isWithin, type ScreenNode, type Tree } from "../tree/node.ts"
import { type Layout, uncoveredPart } from "./layout.ts"

/** Something that shows words or takes a touch. A row, a control or a web page stands for all that is in it. */
export interface Piece {
  readonly node: ScreenNode
  readonly box: Rect
}

/** One of two siblings that compete: a piece, or a view with pieces in it. */
export interface Side {
  readonly node: ScreenNode
  readonly pieces: ReadonlyArray<Piece>
}

/** In document order. */
export type Contest = readonly [earlier: Side, later: Side]

/** No page shows more. With these limits, an absurd tree costs no more than a crowded one. */
const MOST = { pieces: 800, contests: 40, inPiece: 24 }

const isPiece = (node: ScreenNode): boolean =>
  isControl(node) ||
  ["Cell", "WebView", "NavigationBar"].includes(node.type) ||
  (node.type === "StaticText" ? (node.label || node.value) !== "" : node.type === "Other" && node.label !== "" && isPlain(node))

/** Scroll bars have a label too. */
const isPlain = ({ children, value }: ScreenNode): boolean => children.length === 0 && !value.endsWith("%")

/** iOS presents a sheet or a cover as a view of the window, or as a window of its own. */
export const isPresented = ({ parent }: ScreenNode): boolean => parent?.type === "Window" || parent?.type === "Application"

/** The pictures of a page that shows nothing else, such as a photo viewer. Anywhere else a picture may be a background. */
const picturesOn = (layout: Layout, page: ScreenNode): ReadonlyArray<ScreenNode> =>
  descendants(page).filter(
    (node) =>
      node.type === "Image" &&
      layout.place(node).layer === 0 &&
      (node.label !== "" || area(node.rect) >= area(layout.viewport) / 4)
  )

/** The pieces that nothing of the system's covers, in document order. */
const piecesOf = ({ application }: Tree, layout: Layout): ReadonlyArray<Piece> => {
  const system = { ...layout, covers: layout.covers.filter(({ over }) => over === undefined) }
  const pieces: Array<Piece> = []
  const take = (node: ScreenNode): void => {
    const { box } = layout.place(node)
    if (pieces.length < MOST.pieces && box !== undefined && uncoveredPart(system, node) !== undefined) pieces.push({ node, box })
  }
  const visit = (node: ScreenNode): void => {
    const { layer } = layout.place(node)
    if (pieces.length === MOST.pieces || node.type === "Toolbar" || (layer > 0 && node.type !== "NavigationBar")) return
    if (isPiece(node)) return take(node)
    const before = pieces.length
    node.children.forEach(visit)
    if (pieces.length === before && node.type === "Other" && isPresented(node)) picturesOn(layout, node).forEach(take)
  }
  if (application !== undefined) visit(application)
  return pieces
}

/** The share of the screen's height, at its top and at its bottom, in which apps pin their own bars. */
const EDGE = 0.22

const isAtEdge = ({ viewport, keyboard }: Layout, box: Rect): boolean =>
  bottom(box) <= viewport.height * EDGE || box.y >= (keyboard?.box.y ?? viewport.height) - viewport.height * EDGE

/** A section's header sticks to the top of its list, over the rows. */
const STICKY = 0.35

/** The area of a fingertip. */
const SMALL = 2500

/** A map's pins lie on each other, and under its controls. */
const isPin = ({ node, box }: Piece): boolean => node.type === "Other" && area(box) < SMALL

/** Whether two pieces with different words have one place, as Follow and Unfollow do when an app shows either. */
const takeTurns = ({ node: a, box }: Piece, { node: b, box: other }: Piece): boolean =>
  a.type === b.type &&
  a.label !== b.label &&
  a.label !== "" &&
  b.label !== "" &&
  Math.abs(a.rect.y - b.rect.y) <= 2 &&
  Math.abs(a.rect.height - b.rect.height) <= 2 &&
  Math.max(shareIn(box, other), shareIn(other, box)) > 0.5 &&
  !isWithin(b, a) &&
  !isWithin(a, b)

/** Whether two pieces overlap in a way that no app intends. */
const collide = (layout: Layout, a: Piece, b: Piece): boolean => {
  const [small, large] = area(a.box) <= area(b.box) ? [a, b] : [b, a]
  if (shareIn(small.box, large.box) <= 0.5 || isPin(a) || isPin(b)) return false
  if (a.node.type === "NavigationBar" || b.node.type === "NavigationBar") return a.node.type === b.node.type
  const [one, other] = [layout.place(a.node).scroller, layout.place(b.node).scroller]
  if (one === other && a.node.type !== "Cell" && takeTurns(a, b)) return true
  const scrolls = one !== other || large.node.type === "WebView"
  if (scrolls ? isAtEdge(layout, small.box) : one !== undefined && small.box.y < layout.viewport.height * STICKY) return false
  if (a.node.label === b.node.label) return false
  // A caption under a transparent button, a hint in a field, or a small button on a card.
  const isDrawnOn =
    (isControl(large.node) && large.node.label === "") ||
    isField(large.node) ||
    (isControl(small.node) && isControl(large.node) && area(small.box) < area(large.box) / 3)
  return !(isDrawnOn && a.node.parent === b.node.parent && encloses(large.box, small.box, 1))
}

const anyCollide = (layout: Layout, one: Side, other: Side): boolean =>
  one.pieces.some((a) => other.pieces.some((b) => collide(layout, a, b)))

const isPage = (layout: Layout, { node }: Side): boolean => area(node.rect) >= area(layout.viewport) / 2

/** Whether a side has a list of its own, and not just a strip. */
const hasList = (layout: Layout, { node, pieces }: Side): boolean =>
  pieces.some((piece) => {
    const list = piece.node.type === "WebView" ? piece.node : layout.place(piece.node).scroller
    return list !== undefined && list.depth >= node.depth && list.rect.height > layout.viewport.height / 3
  })

const isInRow = (layout: Layout, { parent }: ScreenNode): boolean =>
  parent !== undefined && layout.place(parent).scroller !== undefined && parent.rect.height <= layout.viewport.height * EDGE

/** Whether a side is a bar of the other's. A header or a toast can come in a transparent view as large as the page. */
const isBarOf = (layout: Layout, side: Side, other: Side): boolean =>
  !isInRow(layout, side.node) &&
  side.pieces.every(({ box }) => isAtEdge(layout, box)) &&
  !hasList(layout, side) &&
  (!isPage(layout, side) || hasList(layout, other) || boundsOf(side).y > layout.viewport.height / 2)

/** Whether a later view is laid over an earlier one's pieces. */
const liesAcross = (layout: Layout, [earlier, later]: Contest): boolean => {
  const { box } = layout.place(later.node)
  if (box === undefined || area(box) < area(layout.viewport) / 20) return false
  if (isPiece(later.node) && later.node.type !== "WebView") return false
  const under = earlier.pieces.filter((piece) => piece.node.type !== "NavigationBar" && contains(box, centre(piece.box)))
  if (under.every(isPin)) return false
  // A debugging badge or a floating bubble has a window of its own.
  if (later.node.type === "Window" && later.pieces.every((piece) => area(piece.box) < SMALL)) return false
  const isCover = isPresented(later.node) && isPage(layout, later) && !isScroller(later.node)
  if (isCover && (isPage(layout, earlier) || !hasList(layout, later))) return true
  return !isBarOf(layout, earlier, later) && !isBarOf(layout, later, earlier)
}

/** The views among one parent's children that hold pieces. */
const sidesIn = (pieces: ReadonlyArray<Piece>, depth: number): ReadonlyArray<Side> => {
  const sides: Array<{ node: ScreenNode; pieces: Array<Piece> }> = []
  for (const piece of pieces) {
    const node = closest(piece.node, (each) => each.depth === depth) ?? piece.node
    const last = sides.at(-1)
    if (last?.node === node) last.pieces.push(piece)
    else sides.push({ node, pieces: [piece] })
  }
  return sides
}

export const boundsOf = ({ pieces }: Side): Rect => pieces.map(({ box }) => box).reduce(union)

export interface Contested {
  readonly contests: ReadonlyArray<Contest>
  /** Pieces beside those that compete. Where an app lists a hidden page's pieces one by one, these can be more of them. */
  readonly bystanders: ReadonlyArray<Side>
  /** Controls where the status bar is, unless the app has hidden it. */
  readonly underStatusBar: ReadonlyArray<Side>
}

const alone = (piece: Piece): Side => ({ node: piece.node, pieces: [piece] })

const placed = (layout: Layout, nodes: ReadonlyArray<ScreenNode>): ReadonlyArray<Piece> =>
  nodes.flatMap((node) => {
    const { box } = layout.place(node)
    return box === undefined ? [] : [{ node, box }]
  })

const contestsAmong = (pieces: ReadonlyArray<Piece>, compete: (a: Piece, b: Piece) => boolean): ReadonlyArray<Contest> =>
  pieces.flatMap((later, at) =>
    pieces
      .slice(0, at)
      .filter((earlier) => compete(earlier, later))
      .map((earlier): Contest => [alone(earlier), alone(later)])
  )

/** The texts and controls that take turns inside a row or a navigation bar. */
const contestsInside = (layout: Layout, { node }: Piece): ReadonlyArray<Contest> => {
  if (node.type !== "Cell" && node.type !== "NavigationBar") return []
  const parts = descendants(node).filter(
    (each) => (isControl(each) || each.type === "StaticText") && closest(each.parent, isControl) === undefined
  )
  return contestsAmong(placed(layout, parts.slice(0, MOST.inPiece)), takeTurns)
}

/** Tab bars and toolbars. They lie over their own page, so they compete only with each other. */
const footBarsOf = (layout: Layout): ReadonlyArray<Piece> => {
  const bars = layout.covers.filter(({ kind, over }) => over === undefined && (kind === "TabBar" || kind === "Toolbar"))
  const nodes = bars.map(({ node }) => node)
  return placed(
    layout,
    nodes.filter((node) => !nodes.some((outer) => outer !== node && isWithin(node, outer)))
  )
}

export const contestedIn = (tree: Tree, layout: Layout): Contested => {
  const [pieces, bars] = layout.modals.length > 0 ? [[], []] : [piecesOf(tree, layout), footBarsOf(layout)]
  const [contests, bystanders] = [new Array<Contest>(), new Array<Side>()]
  const search = (within: ReadonlyArray<Piece>, depth: number): void => {
    if (within.length < 2) return
    const sides = sidesIn(within, depth)
    const bounds = sides.map(boundsOf)
    const competing = new Set<Side>()
    // The last first, since that is most often the one in front.
    for (const [at, later] of [...sides.entries()].toReversed()) {
      for (const [before, earlier] of sides.slice(0, at).entries()) {
        if (contests.length === MOST.contests) break
        const mayCollide = intersect(bounds[before], bounds[at]) !== undefined
        if (!liesAcross(layout, [earlier, later]) && !(mayCollide && anyCollide(layout, earlier, later))) continue
        contests.push([earlier, later])
        competing.add(earlier).add(later)
      }
    }
    if (competing.size > 0) bystanders.push(...sides.filter((side) => !competing.has(side) && side.node.type !== "Cell"))
    for (const side of sides) search(side.pieces, depth + 1)
  }
  search(pieces, (tree.application?.depth ?? 0) + 1)
  const parents = new Set(contests.map(([{ node }]) => node.parent))
  bystanders.unshift(...bars.filter(({ node }) => parents.has(node.parent)).map(alone))
  contests.push(...contestsAmong(bars, (a, b) => shareIn(a.box, b.box) > 0.5))
  contests.push(...pieces.flatMap((piece) => contestsInside(layout, piece)).slice(0, MOST.contests))
  const banded = pieces.filter(({ node, box }) => isControl(node) && encloses(layout.statusBand, box))
  return { contests, bystanders, underStatusBar: banded.map(alone) }
}
