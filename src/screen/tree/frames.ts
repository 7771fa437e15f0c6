// Brings all frames into one system of coordinates, whose origin is the corner of the app's window.
import { moved, type Point, sameRect } from "../geometry.ts"
import { closest, isInWebPage, type ScreenNode, type Tree } from "./node.ts"

const isAtCorner = ({ x, y }: Point): boolean => x === 0 && y === 0

/** A copy of a tree in which each node has moved by `shiftOf` it, and by the shifts of its ancestors. */
const shifted = (tree: Tree, shiftOf: (node: ScreenNode) => Point | undefined): Tree => {
  const nodes: Array<ScreenNode> = []
  const copy = (node: ScreenNode, parent: ScreenNode | undefined, outer: Point): ScreenNode => {
    const by = moved(outer, shiftOf(node) ?? { x: 0, y: 0 })
    const children: Array<ScreenNode> = []
    const made = { ...node, rect: moved(node.rect, by), parent, children }
    nodes.push(made)
    for (const child of node.children) children.push(copy(child, made, by))
    return made
  }
  for (const root of tree.nodes.filter(({ parent }) => parent === undefined)) copy(root, undefined, { x: 0, y: 0 })
  return { ...tree, nodes, application: tree.application && nodes[tree.application.order] }
}

/** Where the app's window is, if that is not the display's corner. */
export const insetOf = ({ application }: Tree): Point | undefined =>
  application === undefined || isAtCorner(application.rect) ? undefined : { x: application.rect.x, y: application.rect.y }

/** A tree of an inset window, in the coordinates that WebDriverAgent's own gestures take. */
export const fromWindowCorner = (tree: Tree, origin: Point): Tree => {
  const { application } = tree
  // A window that starts at 0,0 and has the app's size is in those coordinates already.
  const isRelative = ({ rect }: ScreenNode): boolean => sameRect(rect, { ...(application?.rect ?? rect), x: 0, y: 0 })
  const back = { x: -origin.x, y: -origin.y }
  const shiftOf = (node: ScreenNode): Point | undefined =>
    node === application ? back : node.parent === application && isRelative(node) ? origin : undefined
  return { ...shifted(tree, shiftOf), origin }
}

/** A widget's name is drawn under it, and is part of its icon's frame. */
const WIDGET_SLACK = { width: 12, height: 32 }

const fillsParentFromCorner = ({ rect, parent }: ScreenNode): boolean =>
  parent !== undefined &&
  isAtCorner(rect) &&
  !isAtCorner(parent.rect) &&
  rect.width > 0 &&
  Math.abs(rect.width - parent.rect.width) <= WIDGET_SLACK.width &&
  Math.abs(rect.height - parent.rect.height) <= WIDGET_SLACK.height

/** Another process draws a widget, and counts from the widget's corner. A web page has a similar node, and does not. */
const startsWidget = (node: ScreenNode): boolean =>
  fillsParentFromCorner(node) && !isInWebPage(node) && closest(node.parent, fillsParentFromCorner) === undefined

/** The Home Screen's tree with each widget's contents where they are drawn. */
export const withWidgetsPlaced = (tree: Tree): Tree =>
  tree.nodes.some(startsWidget) ? shifted(tree, (node) => (startsWidget(node) ? node.parent?.rect : undefined)) : tree
