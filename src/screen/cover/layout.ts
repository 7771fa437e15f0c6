import { bottom, centre, clearOf, frameOf, contains, intersect, type Rect, type Size, union } from "../geometry.ts"
import { closest, descendants, isModal, isScroller, isWithin, type ScreenNode, type Tree } from "../tree/node.ts"

/** What floats over content, from the lowest to the highest. Document order says nothing about that. */
const LAYERS: Readonly<Record<string, number>> = {
  NavigationBar: 1,
  TabBar: 1,
  Toolbar: 1,
  StatusBar: 2,
  Sheet: 3,
  Alert: 4,
  Keyboard: 5
}

export const COVER_TYPES: ReadonlyArray<string> = Object.keys(LAYERS)

/** A bar that starts no lower than the status bar ends is drawn up to the top of the screen. */
const STATUS_BAR_HEIGHT = 70
const HOME_INDICATOR_STRIP = 100

export interface Placement {
  /** The part inside the screen, the node's rows and its scrollers. `undefined` if there is none. */
  readonly box: Rect | undefined
  readonly layer: number
  /** The nearest scroller around the node. */
  readonly scroller: ScreenNode | undefined
}

export interface Cover {
  readonly node: ScreenNode
  readonly box: Rect
  readonly layer: number
  /** Pages, such as sheets, that lie over this bar's own page. The bar covers nothing in them. */
  readonly behind?: ReadonlyArray<ScreenNode>
}

/** What covers what, by geometry alone. It misses an app's own overlays, so it can refuse a touch but never prove one safe. */
export interface Layout {
  readonly viewport: Size
  readonly place: (node: ScreenNode) => Placement
  readonly covers: ReadonlyArray<Cover>
  /** Alerts and sheets on screen, the topmost last. */
  readonly modals: ReadonlyArray<ScreenNode>
  /** Tab bars and toolbars on screen, those that only hold floating controls included. */
  readonly bars: ReadonlyArray<ScreenNode>
  readonly keyboard: Cover | undefined
}

const footprint = ({ type, rect }: ScreenNode, screen: Rect): Rect => {
  if (type === "NavigationBar" && rect.y > 0 && rect.y <= STATUS_BAR_HEIGHT) return { ...rect, y: 0, height: bottom(rect) }
  // The Keyboard node stops short of the strip that holds the emoji and dictation buttons.
  const docked = type === "Keyboard" && rect.width >= screen.width && screen.height - bottom(rect) < HOME_INDICATOR_STRIP
  return docked ? { ...rect, height: screen.height - rect.y } : rect
}

/** The windows that hold a keyboard and no page. Everything in them is on the keyboard's layer. */
const keyboardWindows = (tree: Tree): ReadonlySet<ScreenNode | undefined> => {
  const page = tree.nodes.find((node) => node.type === "Window")
  const keyboards = tree.nodes.filter((node) => node.type === "Keyboard")
  const windows = keyboards.map((keyboard) => closest(keyboard, (node) => node.type === "Window"))
  return new Set(windows.filter((window) => window !== page))
}

const COVERS_OF_A_TYPE = 8

/** Each node is tested against each cover, so surplus covers of one type are merged. That can only refuse more touches. */
const fewEnough = (covers: ReadonlyArray<Cover>): ReadonlyArray<Cover> => {
  const kept: Array<Cover> = []
  for (const cover of covers) {
    const last = kept.filter(({ node }) => node.type === cover.node.type)[COVERS_OF_A_TYPE - 1]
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

const NOWHERE: Placement = { box: undefined, layer: 0, scroller: undefined }

export const layOut = (tree: Tree, viewport: Size): Layout => {
  const screen = frameOf(viewport)
  const withKeyboard = keyboardWindows(tree)
  const placements: Array<Placement> = []
  const clips: Array<Rect | undefined> = []
  const covers: Array<Cover> = []
  for (const node of tree.nodes) {
    const { parent } = node
    const outer = parent === undefined ? NOWHERE : (placements[parent.order] ?? NOWHERE)
    const clip = parent === undefined || isModal(node) ? screen : clips[parent.order]
    const box = intersect(node.rect, clip)
    // Some apps have a "toolbar" that spans the screen and only holds floating buttons.
    const own = LAYERS[node.type] === 1 && node.rect.height > viewport.height / 2 ? 0 : (LAYERS[node.type] ?? 0)
    const layer = Math.max(own, withKeyboard.has(node) ? (LAYERS.Keyboard ?? 0) : outer.layer)
    const scroller = parent !== undefined && isScroller(parent) ? parent : outer.scroller
    placements.push({ box, layer, scroller: isModal(node) ? undefined : scroller })
    // Other ancestors do not clip: the icons on the Home Screen have a parent with no area.
    // A row that has been swiped aside shows its action buttons outside its own rect, so it clips to the screen's width.
    const aside =
      node.type === "Cell" && box !== undefined && box.width < node.rect.width && node.rect.width >= viewport.width * 0.6
    clips.push(
      aside ? intersect({ ...box, x: 0, width: viewport.width }, clip) : isScroller(node) || node.type === "Cell" ? box : clip
    )
    const covered =
      own > 0 && box !== undefined && node.visible !== false ? intersect(footprint(node, screen), screen) : undefined
    if (covered !== undefined) covers.push({ node, box: covered, layer })
  }
  const place: Layout["place"] = (node) => placements[node.order] ?? NOWHERE
  return {
    viewport,
    place,
    covers: fewEnough(covers).map((cover) =>
      cover.layer === 1 ? { ...cover, behind: pagesOver(cover.node, { place, viewport }) } : cover
    ),
    modals: covers
      .filter((cover) => isModal(cover.node))
      .toSorted((a, b) => a.layer - b.layer)
      .map((cover) => cover.node),
    bars: tree.nodes
      .filter((node) => (node.type === "TabBar" || node.type === "Toolbar") && place(node).box)
      .slice(0, COVERS_OF_A_TYPE),
    keyboard: covers.find((cover) => cover.node.type === "Keyboard")
  }
}

/** The bars, keyboards, sheets and alerts that lie over some part of a node. */
export const coversOver = (layout: Layout, node: ScreenNode): ReadonlyArray<Cover> => {
  const { box, layer } = layout.place(node)
  return layout.covers.filter(
    (cover) =>
      cover.layer > layer && intersect(cover.box, box) !== undefined && !cover.behind?.some((page) => isWithin(node, page))
  )
}

/** A large part of the node that nothing known covers. */
export const uncoveredPart = (layout: Layout, node: ScreenNode): Rect | undefined => {
  const { box } = layout.place(node)
  if (box === undefined) return undefined
  const holes = coversOver(layout, node).map((cover) => cover.box)
  return clearOf(box, holes)
}

/** The alert or sheet that takes every touch in place of this node. */
export const modalOver = (layout: Layout, node: ScreenNode): ScreenNode | undefined => {
  const top = layout.modals.at(-1)
  if (top === undefined || layout.place(node).layer > layout.place(top).layer) return undefined
  return isWithin(node, top) ? undefined : top
}

/** Its centre is inside the viewport, and it has not been scrolled out of its row or list. */
export const isOnScreen = (layout: Layout, node: ScreenNode): boolean =>
  layout.place(node).box !== undefined && contains(frameOf(layout.viewport), centre(node.rect))

export const navigationBar = (layout: Layout): ScreenNode | undefined =>
  layout.covers.find(({ node }) => node.type === "NavigationBar")?.node
