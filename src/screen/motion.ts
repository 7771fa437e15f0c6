import { bottom, centre, contains, type Point, type Rect, sameRect, sameSize } from "./geometry.ts"
import { asRecognised, OCR } from "./picture/text.ts"
import { closest, isScroller, type ScreenNode, slackOf } from "./tree/node.ts"
import { digest, type Line } from "./outline/refs.ts"
import { drawnLines, type Screen } from "./screen.ts"

/** The way that the finger moves. */
export type Direction = "up" | "down" | "left" | "right"

export const OPPOSITE: Readonly<Record<Direction, Direction>> = { up: "down", down: "up", left: "right", right: "left" }

/** Where the content lies that a finger brings into view. */
export const LIES: Readonly<Record<Direction, string>> = {
  up: "below",
  down: "above",
  left: "to the right",
  right: "to the left"
}

export const HEADINGS: Readonly<Record<Direction, Point>> = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 }
}

/** The way that a finger mostly moves between two points. */
export const directionOf = (from: Point, to: Point): Direction => {
  const [x, y] = [to.x - from.x, to.y - from.y]
  return Math.abs(x) > Math.abs(y) ? (x < 0 ? "left" : "right") : y < 0 ? "up" : "down"
}

// The drawn lines without the status bar, whose clock changes whatever the page does.
const inPlay = (screen: Screen): ReadonlyArray<Line> => drawnLines(screen).filter(({ node }) => node.type !== "StatusBar")

const sameCovers = (a: Screen, b: Screen): boolean =>
  a.layout.covers.length === b.layout.covers.length &&
  a.layout.covers.every((cover, at) => sameRect(cover.box, b.layout.covers[at]?.box ?? cover.box, 1))

/** The edges of a text in a picture are found to within this many points. */
const PICTURE_SLACK = 3

const withinSlack = (node: ScreenNode, distance: number): boolean =>
  distance === 0 || Math.abs(distance) <= (node.type === OCR ? PICTURE_SLACK : Math.min(1, slackOf(node)))

const agree = (a: Screen, b: Screen, test: (one: Line, other: Line) => boolean): boolean => {
  const [these, those] = [inPlay(a), inPlay(b)]
  const sameFrame = a.app === b.app && sameSize(a.layout.viewport, b.layout.viewport) && sameCovers(a, b)
  return sameFrame && these.length === those.length && these.every((line, at) => test(line, those[at] ?? line))
}

/** Nothing has moved between two reads. A text that changes where it stands, such as a timer, is not movement. */
export const isStill = (a: Screen, b: Screen): boolean =>
  agree(
    a,
    b,
    ({ node }, other) =>
      withinSlack(node, node.rect.y - other.node.rect.y) &&
      (withinSlack(node, node.rect.x - other.node.rect.x) || node.label !== other.node.label)
  )

/** The names of the pictures on screen. One with no line can still be all that a tap changes, as `heart` turns to `heart.fill`. */
const picturesOn = ({ tree, layout }: Screen): string =>
  tree.nodes
    .filter((node) => node.type === "Image" && layout.place(node).box && !closest(node, ({ type }) => type === "StatusBar"))
    .map(({ name }) => name)
    .join("\n")

export const samePictures = (a: Screen, b: Screen): boolean => picturesOn(a) === picturesOn(b)

/** Nothing that a person would notice differs. */
export const isUnchanged = (a: Screen, b: Screen): boolean =>
  a.systemAlert?.text === b.systemAlert?.text &&
  samePictures(a, b) &&
  agree(
    a,
    b,
    ({ key, node }, { key: otherKey, node: other }) =>
      key === otherKey &&
      sameRect(node.rect, other.rect, 1) &&
      node.value === other.value &&
      node.enabled === other.enabled &&
      node.selected === other.selected
  )

/** In a picture, a caret that blinks is read as a bar after the text. */
const contentOfLine = ({ kind, node, texts }: Line): string =>
  node.type === OCR
    ? asRecognised(node.label.replace(/\|$/, ""))
    : JSON.stringify([kind, texts.map(({ text }) => text), node.value, node.enabled, node.selected])

/** A digest of what a screen says, without where it says it. The status bar and a caret are no part of it. */
export const gistOf = (screen: Screen): string => {
  const parts = [...inPlay(screen).map(contentOfLine), ...picturesOn(screen).split("\n")].filter((part) => part !== "")
  return digest(screen.app, screen.systemAlert?.text, screen.layout.keyboard !== undefined, parts)
}

/** How far each line that is unique in both reads has moved. */
export const shiftsOf = (before: ReadonlyArray<Line>, after: ReadonlyArray<Line>): ReadonlyArray<Point> => {
  const was = new Map(before.flatMap((line) => (line.twin ? [] : [[line.key, line.node.rect] as const])))
  return after.flatMap(({ key, node: { rect } }) => {
    const old = was.get(key)
    return old === undefined ? [] : [{ x: rect.x - old.x, y: rect.y - old.y }]
  })
}

/** The shifts of the drawn lines that did not stand still. */
export const movements = (before: Screen, after: Screen): ReadonlyArray<Point> =>
  shiftsOf(inPlay(before), inPlay(after)).filter(({ x, y }) => x !== 0 || y !== 0)

/** A page that is part of the way across the screen, or a sheet or keyboard that is part of the way up. */
export const looksMidTransition = ({ layout, tree }: Screen): boolean =>
  tree.nodes.some((node) => {
    const { width, height } = layout.viewport
    if (layout.place(node).box === undefined) return false
    if (node.type === "Sheet" || node.type === "Keyboard") return bottom(node.rect) > height + 1
    const spansPage = node.rect.width === width && (node.type === "NavigationBar" || node.type === "Window" || isScroller(node))
    return spansPage && node.rect.x !== 0
  })

const ANCHOR_TYPES = new Set(["Cell", "StaticText", "Other", "Image", OCR])
const BELOW_STATUS_BAR = 45

const anchorsIn = (screen: Screen, region: Rect): ReadonlyMap<string, ScreenNode | undefined> => {
  const anchors = new Map<string, ScreenNode | undefined>()
  for (const node of screen.tree.nodes) {
    if (!ANCHOR_TYPES.has(node.type) || node.rect.y < BELOW_STATUS_BAR || !contains(region, centre(node.rect))) continue
    const keys = [node.name && `name ${node.type} ${node.name}`, node.label && `label ${node.type} ${node.label}`]
    for (const key of keys) if (key !== "") anchors.set(key, anchors.has(key) ? undefined : node)
  }
  return anchors
}

/** Whether something in the region that is the only one of its kind moved the way that the finger did. */
export const scrolledIn = (before: Screen, after: Screen, region: Rect, direction: Direction): boolean => {
  const heading = HEADINGS[direction]
  const now = anchorsIn(after, region)
  return [...anchorsIn(before, region)].some(([key, old]) => {
    const moved = now.get(key)
    if (old === undefined || moved === undefined) return false
    const [dx, dy] = [moved.rect.x - old.rect.x, moved.rect.y - old.rect.y]
    const keptSize = Math.abs(moved.rect.width - old.rect.width) <= 2 && Math.abs(moved.rect.height - old.rect.height) <= 2
    return keptSize && dx * heading.x + dy * heading.y > 2 && Math.abs(dx * heading.y + dy * heading.x) <= 3
  })
}

export type ContextChange = "viewport_changed" | "modal_changed" | "page_changed"

const modalsOf = (screen: Screen): string =>
  JSON.stringify([screen.systemAlert, screen.layout.modals.map(({ type, name, label, rect }) => [type, name, label, rect])])

/** Some pages show their title only once they have scrolled. */
const isSamePage = (a: Screen, b: Screen): boolean =>
  a.app === b.app && (a.title.startsWith(b.title) || b.title.startsWith(a.title))

/** The reasons why two reads do not show the same list in the same setting. */
export const contextChanges = (before: Screen, after: Screen): ReadonlyArray<ContextChange> => {
  const changes: Array<ContextChange> = []
  if (!sameSize(before.layout.viewport, after.layout.viewport)) changes.push("viewport_changed")
  if (modalsOf(before) !== modalsOf(after)) changes.push("modal_changed")
  else if (!isSamePage(before, after)) changes.push("page_changed")
  return changes
}
