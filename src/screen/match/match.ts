import { isHidden } from "../cover/layout.ts"
import { roleOf, wordsOn } from "../outline/items.ts"
import { isOcr, readsAs, readsWith } from "../picture/text.ts"
import { type ScreenNode, TYPE_PREFIX } from "../tree/node.ts"
import { type Line, shortRef } from "../outline/refs.ts"
import { remembering } from "../remembering.ts"
import { matchQuery, type Query } from "./query.ts"
import { type Anchors, inRelation, type Relation, RELATIONS } from "./relations.ts"
import { type RowTexts, rowTexts, titleIn } from "./row-texts.ts"
import type { Screen } from "../screen.ts"
import { asSeen, caseless } from "../text.ts"

/** Names a target. Every field that is given has to hold. */
export interface Selector extends Readonly<Partial<Record<Relation, Selector | undefined>>> {
  readonly ref?: string | undefined
  readonly label?: string | undefined
  readonly label_contains?: string | undefined
  readonly name?: string | undefined
  readonly value?: string | undefined
  readonly type?: string | undefined
  readonly enabled?: boolean | undefined
  /** The title of the row that the target is, or is in. More of its texts can follow, each after ` | `. */
  readonly row?: string | undefined
  /** Which of the matches, counted from 0 in document order. */
  readonly index?: number | undefined
  /** An NSPredicate, which only WebDriverAgent can evaluate. */
  readonly predicate?: string | undefined
  /** A selector of Maestro's, which decides alone what matches. No tool takes one as an argument. */
  readonly query?: Query | undefined
}

export const isRelative = (selector: Selector): boolean => RELATIONS.some((relation) => selector[relation] !== undefined)

const hasType = (node: ScreenNode, type: string): boolean => {
  const wanted = type.replace(TYPE_PREFIX, "").toLowerCase()
  return wanted === node.type.toLowerCase() || wanted === roleOf(node)
}

const matcher = (
  selector: Selector,
  fold: (text: string) => string
): ((node: ScreenNode, labels: ReadonlyArray<string>) => boolean) => {
  const [label, part, name, value] = [selector.label, selector.label_contains, selector.name, selector.value].map(
    (text) => text && fold(text)
  )
  return (node, labels) =>
    (selector.type === undefined || hasType(node, selector.type)) &&
    (selector.enabled === undefined || node.enabled === selector.enabled) &&
    (name === undefined || (name !== "" && fold(node.name) === name)) &&
    (value === undefined || (value !== "" && fold(node.value) === value)) &&
    (label === undefined ||
      (label !== "" && labels.some((text) => (isOcr(node) ? readsAs(text, label) : fold(text) === label)))) &&
    (part === undefined ||
      (part !== "" && labels.some((text) => (isOcr(node) ? readsWith(text, part) : fold(text).includes(part)))))
}

/** What the outline shows for a line, which is all that a model has to go by. */
const shownLabels = remembering((line: Line): ReadonlyArray<string> => {
  const { node, texts, caption } = line
  const whole = texts.length > 1 ? [wordsOn(line, true).join(" | "), wordsOn(line, false).join(" | ")] : []
  return [node.label, node.placeholder, ...texts.map(({ text }) => text), ...whole, caption?.text ?? ""]
})

const partsSeen = (texts: ReadonlyArray<string>): ReadonlySet<string> =>
  new Set(texts.flatMap((text) => [titleIn(text), ...text.split(" | ")].map(asSeen)))

const saidIn = remembering(({ titles, others }: RowTexts) => ({ titles: partsSeen(titles), others: partsSeen(others) }))

const isInRow = (screen: Screen, node: ScreenNode, row: string | undefined): boolean => {
  if (row === undefined) return true
  const { titles, others } = saidIn(rowTexts(screen, node))
  return row.split(" | ").every((wanted, at) => titles.has(asSeen(wanted)) || (at > 0 && others.has(asSeen(wanted))))
}

/** What a selector's relations are measured from. */
export const anchorsOf = (screen: Screen, selector: Selector): Anchors =>
  RELATIONS.flatMap((relation) => {
    const anchor = selector[relation]
    if (anchor === undefined) return []
    const all = matchNodes(screen, anchor)
    const meant = anchor.index === undefined ? all : all.slice(anchor.index, anchor.index + 1)
    return [[relation, meant.filter((node) => !isHidden(screen.layout, node))] as const]
  })

/**
 * The nodes that a selector matches, in document order, on screen or not. If any match exactly, only those are returned.
 * Otherwise invisible differences are ignored, and a label can match any text on the node's line of the outline.
 */
export const matchNodes = (screen: Screen, selector: Selector): ReadonlyArray<ScreenNode> => {
  const { ref, query } = selector
  if (query !== undefined) return matchQuery(screen, query)
  const anchors = anchorsOf(screen, selector)
  const loosely = matcher(selector, asSeen)
  const byLine = (lines: ReadonlyArray<Line>): ReadonlyArray<ScreenNode> =>
    inRelation(
      lines
        .filter((line) => loosely(line.node, shownLabels(line)) && isInRow(screen, line.node, selector.row))
        .map((line) => line.node),
      anchors
    )
  if (ref !== undefined) return byLine(screen.lines.filter((line) => line.key === ref || shortRef(line.key) === ref))
  const exactly = matcher(selector, (text) => text)
  const exact = inRelation(
    screen.tree.nodes.filter((node) => exactly(node, [node.label]) && isInRow(screen, node, selector.row)),
    anchors
  )
  const isDrawn = (node: ScreenNode): boolean => !isHidden(screen.layout, node)
  if (exact.some(isDrawn)) return exact
  const loose = byLine(screen.lines)
  return exact.length === 0 || loose.some(isDrawn) ? loose : exact
}

const pairsOf = (text: string): ReadonlySet<string> => {
  const folded = ` ${caseless(text).slice(0, 200)} `
  return new Set(Array.from({ length: folded.length - 1 }, (_, at) => folded.slice(at, at + 2)))
}

/** Scores texts from 0 to 1 by how much they read like this one. */
export const likenessTo = (sought: string): ((text: string) => number) => {
  const wanted = pairsOf(sought)
  return (text) => {
    const pairs = pairsOf(text)
    return (2 * [...wanted].filter((pair) => pairs.has(pair)).length) / (wanted.size + pairs.size)
  }
}

/** The lines that read most like what a selector asked for, best first. They are only ever suggested, never touched. */
export const nearestLines = (screen: Screen, selector: Selector, limit: number): ReadonlyArray<Line> => {
  const sought =
    selector.row ?? selector.label ?? selector.label_contains ?? selector.name ?? selector.value ?? selector.query?.written
  if (sought === undefined) return []
  const likeness = likenessTo(sought)
  return screen.lines
    .filter(({ node }) => !isHidden(screen.layout, node))
    .map((line) => ({
      line,
      score: Math.max(...[line.node.name, ...shownLabels(line)].map((text) => (text === "" ? 0 : likeness(text))))
    }))
    .filter(({ score }) => score >= 0.25)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ line }) => line)
}
