import { bottom, contains, moved, type Rect, right, sameRect } from "../geometry.ts"
import { navigationBar } from "../cover/layout.ts"
import { COVER_TYPES } from "../cover/system.ts"
import type { Selector } from "./match.ts"
import { closest, isField, isModal, type ScreenNode, slackOf, type Tree, TYPE_PREFIX } from "../tree/node.ts"
import type { Line } from "../outline/refs.ts"
import { lineAround, type Screen } from "../screen.ts"
import { unicodeEscape } from "../text.ts"

/** A text as a quoted NSPredicate string, with every special character escaped. */
export const literal = (text: string): string =>
  `'${text.replace(/[\\']/g, "\\$&").replace(/[\p{Cc}\u2028\u2029]/gu, unicodeEscape)}'`

const all = (...clauses: ReadonlyArray<string | false>): string =>
  `(${clauses.filter((clause) => clause !== false).join(" AND ")})`
export const anyOf = (clauses: ReadonlyArray<string>): string => `(${clauses.join(" OR ")})`
const noneOf = (clauses: ReadonlyArray<string>): string | false => clauses.length > 0 && `NOT ${anyOf(clauses)}`
const oneOf = (texts: Iterable<string>): string => `{${[...new Set(texts)].map(literal).join(", ")}}`

/** What WebDriverAgent says about an element, in the terms of a page source. */
export type Shape = Pick<ScreenNode, "type" | "label" | "name" | "rect">

/** The page source drops characters that XML cannot hold, which a lookup's reply still has. */
const asInSource = (text: string): string => text.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, "")

export const sameNames = (a: Omit<Shape, "rect">, b: Omit<Shape, "rect">): boolean =>
  a.type === b.type && asInSource(a.label) === asInSource(b.label) && asInSource(a.name) === asInSource(b.name)

export const sameShape = (node: ScreenNode, other: Shape & Partial<Pick<ScreenNode, "reported">>): boolean =>
  sameNames(node, other) && sameRect(node.reported, other.reported ?? other.rect, slackOf(node))

const calledAs = ({ label, name }: Shape): string | false =>
  label === "" ? name !== "" && `name == ${literal(name)}` : `label == ${literal(label)}`

const startsIn = (region: Rect): string =>
  `rect.x >= ${region.x} AND rect.x < ${right(region)} AND rect.y >= ${region.y} AND rect.y < ${bottom(region)}`

const placedAs = (node: ScreenNode): ReadonlyArray<string> => {
  const slack = slackOf(node)
  return (slack === Infinity ? [] : (["x", "y", "width", "height"] as const)).map((side) =>
    slack === 0
      ? `rect.${side} == ${node.reported[side]}`
      : `rect.${side} >= ${node.reported[side] - slack} AND rect.${side} <= ${node.reported[side] + slack}`
  )
}

/** A predicate for a node's type, its rect and its label or name, as the page source had them. */
export const shapeOf = (node: ScreenNode): string =>
  all(`type == ${literal(TYPE_PREFIX + node.type)}`, ...placedAs(node), calledAs(node))

/** `visible` comes last, so that it is worked out only for those nodes: it costs a call to the app for each. */
export const invisibleAmong = (nodes: ReadonlyArray<ScreenNode>): string => all(anyOf(nodes.map(shapeOf)), "visible == 0")

/** A predicate for a node's type and rect only, since its real label can hold characters that the page source drops. */
export const placeOf = (node: ScreenNode): string =>
  slackOf(node) === Infinity ? shapeOf(node) : all(`type == ${literal(TYPE_PREFIX + node.type)}`, ...placedAs(node))

/**
 * WebDriverAgent runs the lookup that found an element again whenever its id is used. A field can move or grow as it takes
 * the focus, so its lookup has to match it anywhere.
 */
export const wherever = (node: ScreenNode): ReadonlyArray<string> =>
  isField(node) ? [all(`type == ${literal(TYPE_PREFIX + node.type)}`, calledAs(node))] : []

const onDisplay = ({ origin }: Tree, rect: Rect): Rect => (origin === undefined ? rect : moved(rect, origin))

const unknownTextIn = (screen: Screen, region: Rect): string => {
  const known = screen.tree.nodes.filter((node) => node.type === "StaticText" && contains(region, node.reported))
  return all(
    `type == ${literal(`${TYPE_PREFIX}StaticText`)}`,
    startsIn(region),
    `label != nil AND NOT (label IN ${oneOf(["", ...known.map((node) => node.label)])})`
  )
}

/** Matches a new element with this node's type and label, on the screen or within a screen's height of it. */
const newDouble = ({ layout: { viewport }, tree }: Screen, node: ScreenNode): string => {
  const near = onDisplay(tree, { x: 0, y: -viewport.height, width: viewport.width, height: 3 * viewport.height })
  const known = tree.nodes.filter(
    (each) => each.type === node.type && contains(near, each.reported) && (calledAs(node) === false || each.label === node.label)
  )
  return all(
    `type == ${literal(TYPE_PREFIX + node.type)}`,
    calledAs(node),
    startsIn(near),
    noneOf(known.map(({ reported: rect }) => `(rect.x == ${rect.x} AND rect.y == ${rect.y})`))
  )
}

/** The last of a run of equal rows. If one is removed the rest move up, and only the last one's place shows the change. */
const lastTwinOf = (screen: Screen, line: Line | undefined): Line | undefined =>
  line?.twin ? screen.lines.findLast(({ kind }) => kind === line.kind) : undefined

/** Where a page with no navigation bar would have its heading. */
const TITLE_STRIP = { x: 0, y: 44, height: 76 }

/**
 * Matches nothing while the screen around a target is as it was read: the same bars, no new alert or keyboard, the same
 * title, the same texts in its row or alert, and no equal row that has come or moved. An element costs the phone a
 * snapshot only when it matches, so asking is free.
 */
export const signsOfChange = (screen: Screen, target: ScreenNode, textsMatter: boolean): ReadonlyArray<string> => {
  const covers = screen.tree.nodes.filter((node) => COVER_TYPES.includes(node.type))
  const title =
    navigationBar(screen.layout)?.reported ?? onDisplay(screen.tree, { ...TITLE_STRIP, width: screen.layout.viewport.width })
  const line = lineAround(screen, target)
  const around = textsMatter ? [title, line?.row?.node.reported, lastTwinOf(screen, line)?.row?.node.reported] : []
  const regions = [...new Set([...around, closest(target, isModal)?.reported])].filter((region) => region !== undefined)
  return [
    all(`type IN ${oneOf(COVER_TYPES.map((type) => TYPE_PREFIX + type))}`, noneOf(covers.map(shapeOf))),
    ...regions.map((region) => unknownTextIn(screen, region)),
    newDouble(screen, line?.row?.texts[0]?.node ?? target)
  ]
}

/** Matches a new text in the rows above and below: the only sign that a scroll has put an equal row in the target's place. */
export const newNeighbours = (screen: Screen, target: ScreenNode): ReadonlyArray<string> => {
  const row = lineAround(screen, target)?.row?.node.reported
  return row === undefined ? [] : [unknownTextIn(screen, { ...row, y: row.y - row.height, height: 3 * row.height })]
}

/**
 * The nodes that a lookup must find again, since no predicate can match something that has gone. Each costs a snapshot,
 * so they are only those without which the selector would mean a different target.
 */
export const landmarksFor = (
  screen: Screen,
  target: ScreenNode,
  { ref, row }: Selector,
  reused: boolean
): ReadonlyArray<ScreenNode> => {
  const line = lineAround(screen, target)
  // Another row may have only some of this one's texts.
  const texts = reused || (ref ?? row) !== undefined ? (line?.row?.texts.slice(1) ?? []) : []
  const last = lastTwinOf(screen, line)
  const twin = last?.row?.texts.length ? last.row.texts : [last]
  // A ref is valid on one page only. The next page may have no title, so the navigation bar itself has to be found again.
  const bar = ref === undefined || screen.layout.place(target).layer > 0 ? undefined : navigationBar(screen.layout)
  return [...[...texts, ...twin].map((each) => each?.node), bar].filter((node) => node !== undefined)
}

/** Matches what a selector would match now and did not when `known` was read. */
export const newMatches = (
  { label, label_contains, name, value }: Selector,
  known: ReadonlyArray<ScreenNode>
): ReadonlyArray<string> => {
  const fields = [
    label !== undefined && `label == ${literal(label)}`,
    label_contains !== undefined && `label CONTAINS ${literal(label_contains)}`,
    name !== undefined && `name == ${literal(name)}`,
    value !== undefined && `value == ${literal(value)}`
  ]
  return fields.some((field) => field !== false) ? [all(...fields, noneOf(known.map(shapeOf)))] : []
}
