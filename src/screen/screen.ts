import { AlertText } from "../core/shapes.ts"
import { type Front, layOut, type Layout } from "./cover/layout.ts"
import type { Size } from "./geometry.ts"
import { itemsOf } from "./outline/items.ts"
import { digest, identify, type Line, pageTitle } from "./outline/refs.ts"
import { closest, type ScreenNode, type Tree } from "./tree/node.ts"

/** Everything that is known from one read of the page source. */
export interface Screen {
  readonly app: string
  readonly title: string
  readonly tree: Tree
  readonly layout: Layout
  /** Every item, on screen or not, in document order. */
  readonly lines: ReadonlyArray<Line>
  /** The line that a node is part of. */
  readonly lineOf: (node: ScreenNode) => Line | undefined
  /** An alert that lies over the app and is not in its tree. */
  readonly systemAlert?: AlertText | undefined
  /** The app's reads are known to take too long, so none was made and the tree is empty. */
  readonly unread?: true
  /** The same read before the phone was asked what is in front, where its answer made a difference. */
  readonly asRead?: Screen
}

export const toScreen = (tree: Tree, viewport: Size, app: string, front?: Front): Screen => {
  const layout = layOut(tree, viewport, front)
  const lines = identify(itemsOf(tree, layout), layout, app)
  const owners = new Map<ScreenNode, Line>()
  for (const line of lines) for (const member of line.members) owners.set(member, line)
  return { app, title: pageTitle(layout), tree, layout, lines, lineOf: (node) => owners.get(node) }
}

/** A read, once it is known what is in front. */
export const withFront = (screen: Screen, front: Front): Screen =>
  front.standings.size + front.panels.length === 0
    ? screen
    : { ...toScreen(screen.tree, screen.layout.viewport, screen.app, front), asRead: screen }

/** The line of a node, or of the nearest ancestor that has one. */
export const lineAround = (screen: Screen, node: ScreenNode): Line | undefined => {
  const owner = closest(node, (each) => screen.lineOf(each) !== undefined)
  return owner && screen.lineOf(owner)
}

/** The lines that are drawn on the screen, covered or not. */
export const drawnLines = ({ lines, layout }: Screen): ReadonlyArray<Line> =>
  lines.filter(({ node }) => layout.place(node).box !== undefined)

/** A failed snapshot, or a page such as a game that exposes nothing. Either way the tree proves nothing. */
export const isUnreadable = (screen: Screen): boolean => screen.lines.every(({ node }) => node.type === "StatusBar")

export const alertButtonKey = (alert: AlertText, button: string): string => digest("alert", alert.text, button)

export const SPRINGBOARD = "com.apple.springboard"

/** Looks for the padlock or the passcode pad. Notification Centre has neither, although WebDriverAgent calls it locked. */
export const isLockScreen = ({ app, tree }: Screen): boolean =>
  app === SPRINGBOARD && tree.nodes.some(({ name }) => name === "proud-lock" || name === "passcode-view")
