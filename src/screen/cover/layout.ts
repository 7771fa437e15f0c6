import { centre, clearOf, contains, frameOf, intersect, type Rect, type Size, union } from "../geometry.ts"
import { descendants, isScroller, isWithin, type ScreenNode, type Tree } from "../tree/node.ts"
import { collapsedRows } from "./collapsed.ts"
import { pinnedCovers } from "./pinned.ts"
import { closesPopover, footprintOf, keyboardPartsOf, LAYER, statusBandOf, systemCoverOf } from "./system.ts"

/**
 * What the phone said of a view that competes with another for its place.
 * - `behind`: a page or a list that another lies over. `hidden`: any other view that is not drawn.
 * - `doubtful`: the phone could not be asked.
 */
export type Standing = "behind" | "hidden" | "doubtful"

export interface Placement {
  /** The part inside the screen, the node's rows and its scrollers. `undefined` if there is none, or the node is not drawn. */
  readonly box: Rect | undefined
  readonly layer: number
  /** The nearest scroller around the node. */
  readonly scroller: ScreenNode | undefined
  readonly standing: Standing | undefined
}

export interface Cover {
  /** What a message calls it. */
  readonly kind: string
  readonly node: ScreenNode
  readonly box: Rect
  readonly layer: number
  /** Pages, such as sheets, that lie over this bar's own page. The bar covers nothing in them. */
  readonly behind?: ReadonlyArray<ScreenNode>
  /** Set for an app's own cover, which is on the layer of the view that it covers: that view. */
  readonly over?: ScreenNode
}

/** How the views that compete for a place were found to lie. */
export interface Front {
  readonly standings: ReadonlyMap<ScreenNode, Standing>
  /** Views that lie over a part of another. */
  readonly panels: ReadonlyArray<Cover>
}

/** What covers what. It can miss an app's own overlays, so it can refuse a touch but never prove one safe. */
export interface Layout {
  readonly viewport: Size
  readonly place: (node: ScreenNode) => Placement
  readonly covers: ReadonlyArray<Cover>
  /** Alerts, sheets and popovers on screen, the topmost last. */
  readonly modals: ReadonlyArray<ScreenNode>
  /** Tab bars and toolbars on screen, those that only hold floating controls included. */
  readonly bars: ReadonlyArray<ScreenNode>
  readonly keyboard: Cover | undefined
  readonly statusBand: Rect
}

const COVERS_OF_A_TYPE = 8

/** Each node is tested against each cover, so surplus covers of one type are merged. That can only refuse more touches. */
const fewEnough = (covers: ReadonlyArray<Cover>): ReadonlyArray<Cover> => {
  const kept: Array<Cover> = []
  for (const cover of covers) {
    const last = kept.filter(({ kind }) => kind === cover.kind)[COVERS_OF_A_TYPE - 1]
    if (last === undefined) kept.push(cover)
    else kept[kept.indexOf(last)] = { ...last, box: union(last.box, cover.box), layer: Math.max(last.layer, cover.layer) }
  }
  return kept
}

/**
 * The pages, such as sheets, that are drawn over a bar's own page. Coming later in the tree is not enough, since a bar also
 * comes before the list that it covers. So the later page must also overlap labelled content of the bar's page.
 */
export const pagesOver = (
  bar: ScreenNode,
  { place, viewport }: Pick<Layout, "place" | "viewport">
): ReadonlyArray<ScreenNode> => {
  const isPage = (node: ScreenNode): boolean =>
    node.rect.width >= viewport.width * 0.9 && node.rect.height >= viewport.height / 4 && place(node).layer === 0
  const pages: Array<ScreenNode> = []
  for (let own = bar.parent; own?.parent !== undefined; own = own.parent) {
    const { order } = own
    const later = isPage(own)
      ? own.parent.children.filter((each) => each.order > order && isPage(each)).slice(-COVERS_OF_A_TYPE)
      : []
    const content = later.length === 0 ? [] : descendants(own).filter((each) => each.label !== "" && place(each).layer === 0)
    pages.push(...later.filter((page) => content.some((each) => intersect(place(each).box, page.rect) !== undefined)))
  }
  return pages
}

const NOWHERE: Placement = { box: undefined, layer: 0, scroller: undefined, standing: undefined }

const UNCONTESTED: Front = { standings: new Map(), panels: [] }

const isModalLayer = (layer: number): boolean => layer === LAYER.Sheet || layer === LAYER.Alert

/** What a node clips its children to. Most do not clip: the icons on the Home Screen have a parent with no area. */
const clipOf = (node: ScreenNode, box: Rect | undefined, outer: Rect | undefined, { width }: Size): Rect | undefined => {
  // A row that has been swiped aside shows its action buttons outside its own rect, so it clips to the screen's width.
  if (node.type === "Cell" && box !== undefined && box.width < node.rect.width && node.rect.width >= width * 0.6)
    return intersect({ ...box, x: 0, width }, outer)
  return isScroller(node) || node.type === "Cell" ? box : outer
}

export const layOut = (tree: Tree, viewport: Size, { standings, panels }: Front = UNCONTESTED): Layout => {
  const screen = frameOf(viewport)
  const [keyboard, collapsed] = [keyboardPartsOf(tree), collapsedRows(tree, viewport)]
  const placements: Array<Placement> = []
  const clips: Array<Rect | undefined> = []
  const covers: Array<Cover> = []
  for (const node of tree.nodes) {
    const { parent } = node
    const outer = parent === undefined ? NOWHERE : (placements[parent.order] ?? NOWHERE)
    const kind = systemCoverOf(node, tree.nodes[node.order - 1], viewport)
    const own = kind === undefined ? 0 : LAYER[kind]
    const standing = standings.get(node) ?? outer.standing
    const isDrawn = (standing === undefined || standing === "doubtful") && !collapsed.has(node)
    const clip = !isDrawn ? undefined : parent === undefined || isModalLayer(own) ? screen : clips[parent.order]
    const box = intersect(node.rect, clip)
    const layer = Math.max(own, keyboard.parts.has(node) ? LAYER.Keyboard : outer.layer)
    const scroller = parent !== undefined && isScroller(parent) ? parent : outer.scroller
    placements.push({ box, layer, scroller: isModalLayer(own) ? undefined : scroller, standing })
    clips.push(clipOf(node, box, clip, viewport))
    if (kind === undefined || box === undefined || node.visible === false) continue
    covers.push({ kind, node, box: intersect(footprintOf(node, viewport, keyboard.top), screen) ?? box, layer })
  }
  const place: Layout["place"] = (node) => placements[node.order] ?? NOWHERE
  const system = fewEnough(covers).map((cover) =>
    cover.layer === 1 ? { ...cover, behind: pagesOver(cover.node, { place, viewport }) } : cover
  )
  return {
    viewport,
    place,
    covers: [...system, ...panels, ...pinnedCovers(tree, { place, viewport }, panels)],
    modals: covers
      .filter(({ kind }) => kind === "Alert" || kind === "Sheet" || kind === "Popover")
      .toSorted((a, b) => a.layer - b.layer)
      .map((cover) => cover.node),
    bars: tree.nodes
      .filter((node) => (node.type === "TabBar" || node.type === "Toolbar") && place(node).box)
      .slice(0, COVERS_OF_A_TYPE),
    keyboard: covers.find(({ kind }) => kind === "Keyboard"),
    statusBand: statusBandOf(tree, viewport)
  }
}

/** What lies over some part of a node. */
export const coversOver = (layout: Layout, node: ScreenNode): ReadonlyArray<Cover> => {
  const { box, layer } = layout.place(node)
  return layout.covers.filter(
    (cover) =>
      (cover.over === undefined ? cover.layer > layer : cover.layer >= layer) &&
      intersect(cover.box, box) !== undefined &&
      (cover.over === undefined || isWithin(node, cover.over)) &&
      !cover.behind?.some((page) => isWithin(node, page))
  )
}

/** A large part of the node that nothing known covers. The status bar lies over whatever has scrolled under it. */
export const uncoveredPart = (layout: Layout, node: ScreenNode, within: Rect = node.rect): Rect | undefined => {
  const { layer, scroller } = layout.place(node)
  const box = intersect(layout.place(node).box, within)
  if (box === undefined) return undefined
  const holes = coversOver(layout, node).map((cover) => cover.box)
  return clearOf(box, scroller !== undefined && layer === 0 ? [...holes, layout.statusBand] : holes)
}

/** The alert, sheet or popover that takes every touch in place of this node. */
export const modalOver = (layout: Layout, node: ScreenNode): ScreenNode | undefined => {
  const top = layout.modals.at(-1)
  if (top === undefined || layout.place(node).layer > layout.place(top).layer) return undefined
  return isWithin(node, top) || (closesPopover(node) && top.type !== "Alert") ? undefined : top
}

/** The phone said that it is not drawn. */
export const isHidden = (layout: Layout, node: ScreenNode): boolean => {
  const { standing } = layout.place(node)
  return standing === "behind" || standing === "hidden"
}

/** Its centre is inside the viewport, and it has not been scrolled out of its row or list. */
export const isOnScreen = (layout: Layout, node: ScreenNode): boolean =>
  layout.place(node).box !== undefined && contains(frameOf(layout.viewport), centre(node.rect))

export const navigationBar = (layout: Layout): ScreenNode | undefined =>
  layout.covers.find(({ node }) => node.type === "NavigationBar")?.node
