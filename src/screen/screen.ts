import { AlertText } from "../core/shapes.ts"
import { type Front, layOut, type Layout } from "./cover/layout.ts"
import type { Size } from "./geometry.ts"
import { itemsOf } from "./outline/items.ts"
import { digest, identify, type Line, pageTitle } from "./outline/refs.ts"
import { type PictureText } from "./picture/text.ts"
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
  /** Set if the screenshot was read too. */
  readonly picture?: PictureReading
}

export interface PictureReading {
  /** The same read with its tree alone. */
  readonly without: Screen
  /** The nodes that the picture added. */
  readonly texts: ReadonlyMap<ScreenNode, PictureText>
  /** Why it could not be read. */
  readonly failure?: string
}

export const withLines = (lines: ReadonlyArray<Line>): Pick<Screen, "lines" | "lineOf"> => {
  const owners = new Map<ScreenNode, Line>()
  for (const line of lines) for (const member of line.members) owners.set(member, line)
  return { lines, lineOf: (node) => owners.get(node) }
}

export const toScreen = (tree: Tree, viewport: Size, app: string, front?: Front): Screen => {
  const layout = layOut(tree, viewport, front)
  const lines = identify(itemsOf(tree, layout), layout, app)
  return { app, title: pageTitle(layout), tree, layout, ...withLines(lines) }
}

/** Tells one page from another, without keeping its title. */
export const pageKey = ({ app, title }: Screen): string => digest(app, title)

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
export const isUnreadable = (screen: Screen): boolean => treeOf(screen).lines.every(({ node }) => node.type === "StatusBar")

/** A read without its picture's texts, which is all that WebDriverAgent can be asked about. */
export const treeOf = (screen: Screen): Screen => screen.picture?.without ?? screen

export const hasPictureTexts = (screen: Screen): boolean => (screen.picture?.texts.size ?? 0) > 0

/** Neither its tree nor its picture gave anything. */
export const showsNothing = (screen: Screen): boolean => isUnreadable(screen) && !hasPictureTexts(screen)

export const alertButtonKey = (alert: AlertText, button: string): string => digest("alert", alert.text, button)

export const SPRINGBOARD = "com.apple.springboard"

/** Looks for the padlock or the passcode pad. Notification Centre has neither, although WebDriverAgent calls it locked. */
export const isLockScreen = ({ app, tree }: Screen): boolean =>
  app === SPRINGBOARD && tree.nodes.some(({ name }) => name === "proud-lock" || name === "passcode-view")
