import { area, frameOf, type Rect } from "../geometry.ts"
import { drawnLines, isUnreadable, type Screen, SPRINGBOARD } from "../screen.ts"
import { isField } from "../tree/node.ts"

/** A mini program's frame has a title, More and Close, and a game may label its canvas. */
const MOST_LINES = 3

/** An app that has one of these is made of the system's own views, so its tree is to be believed however little it says. */
const NATIVE = new Set(["NavigationBar", "TabBar", "Table", "CollectionView", "Alert", "Sheet", "ActivityIndicator"])

/** Whether a tree has so little in it that the app may be drawing its page by itself. */
export const isSparse = (screen: Screen): boolean =>
  isUnreadable(screen) ||
  (screen.app !== SPRINGBOARD &&
    screen.lines.filter(({ node }) => node.type !== "StatusBar").length <= MOST_LINES &&
    !screen.tree.nodes.some((node) => (NATIVE.has(node.type) || isField(node)) && screen.layout.place(node).box))

/** The places whose content the tree tells. One label on a large view says nothing of what is drawn in it. */
export const placesTold = (screen: Screen): ReadonlyArray<Rect> => {
  const { viewport, keyboard, statusBand } = screen.layout
  const small = drawnLines(screen).filter(
    ({ node }) => node.type === "StaticText" || area(node.rect) < area(frameOf(viewport)) / 8
  )
  return [statusBand, ...(keyboard ? [keyboard.box] : []), ...small.map(({ node }) => node.rect)]
}
