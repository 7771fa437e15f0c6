// One read of a list: its rows, and all that says whether there are more.
import { RowData } from "../../core/shapes.ts"
import { area, bottom, centre, intersect, type Rect } from "../geometry.ts"
import { contextChanges } from "../motion.ts"
import { digest } from "../outline/refs.ts"
import type { Screen } from "../screen.ts"
import { countLeading } from "../sorted.ts"
import { caseless } from "../text.ts"
import { closest, descendants, isControl, type ScreenNode } from "../tree/node.ts"
import { along, sticksOut } from "./axis.ts"
import { type Block, blocksNear, inOrder, undrawnRows } from "./blocks.ts"
import { type Ends, endsOf } from "./ends.ts"
import type { Page, Place } from "./join.ts"
import { lineNodes, type List, listAgain, mainList } from "./list.ts"
import { type Loading, loadingOf } from "./loading.ts"
import { learnPattern, type Pattern } from "./pattern.ts"
import { judge, type Judged } from "./roles.ts"
import { offersMore } from "./wording.ts"
import { wordsIn } from "./words.ts"

export interface RowsWanted {
  /** Without it, rows are known by their shape. */
  readonly row_type?: string | undefined
  readonly region?: Rect | undefined
}

export interface ListView {
  readonly screen: Screen
  readonly list: List
  readonly pattern: Pattern
  /** The list's `frame` and `open`, turned along it as the rows are. */
  readonly frame: Rect
  readonly open: Rect
  /** Its rows in the tree, on screen or not. */
  readonly rows: ReadonlyArray<Block>
  readonly page: Page
  /** Its rows as the tree has them, on screen or not. `undefined` if anything among them is not plainly a row or a title. */
  readonly everyRow: () => Page | undefined
  readonly loading: Loading
  /** The words of a control that would bring more rows. */
  readonly offer: string | undefined
  readonly ends: Ends
  /** The type of a row on screen that `row_type` leaves out. */
  readonly skipped: string | undefined
  /** Rows lie off to one side, where no drag along the list shows them. */
  readonly hasRowsAside: boolean
}

const isInLane = ({ rect }: Block, frame: Rect): boolean => intersect({ ...rect, y: frame.y }, frame) !== undefined

/** The outermost nodes of one type that the list itself holds. */
const ofType = (screen: Screen, list: List, { direction }: Pattern, type: string): ReadonlyArray<Block> =>
  screen.tree.nodes
    .filter((node) => {
      const { scroller, layer, box } = screen.layout.place(node)
      const isOwn = node.type === type && scroller === list.scroller && (scroller !== undefined || layer === 0)
      const isReal = isOwn && area(node.rect) > 0 && (box !== undefined || intersect(node.rect, list.frame) === undefined)
      return isReal && closest(node.parent, (each) => each.type === type || each === list.scroller)?.type !== type
    })
    .map((node) => {
      const [words, text] = [wordsIn(screen, node), node.label || node.value]
      const said = words.length > 0 || text === "" ? words : [{ node, text }]
      return { rect: along(node.rect, direction), nodes: [node], words: said, regular: true }
    })
    .toSorted(inOrder)

const dataOf = ({ nodes, words, regular }: Block): RowData => {
  const texts = words.map(({ text }) => text)
  const [node] = nodes
  if (node === undefined || (nodes.length > 1 && !regular)) return { type: "Other", texts }
  const { type, label, name, value } = node
  return {
    type,
    ...(label !== "" && { label }),
    ...(name !== "" && name !== label && { name }),
    ...(value !== "" && value !== (label || name) && type !== "SecureTextField" && { value }),
    texts
  }
}

/** Where each text is in its row. A tile is measured from its own edge, and a text that is the row's own label has no place. */
const placesOf = (
  { nodes: [first], words, rect, regular }: Block,
  { frame, pattern }: Pick<ListView, "frame" | "pattern">
): ReadonlyArray<Place> => {
  const sideways = pattern.direction === "left"
  const isTile = regular && rect.width < frame.width * 0.6
  const [left, top] = sideways ? [rect.y, rect.x] : [isTile ? rect.x : 0, rect.y]
  return words.map(({ node }) =>
    regular && node === first ? null : [node.rect.x - left, node.rect.y - top, node.rect.width, node.rect.height]
  )
}

/** A header's texts without its buttons. Its label often repeats its text in other letter case, which is said once. */
const titleOf = ({ words }: Block): string =>
  [...new Map(words.flatMap(({ node, text }) => (isControl(node) ? [] : [[caseless(text), text] as const]))).values()].join(" ")

const pageOf = (view: Pick<ListView, "frame" | "pattern" | "rows">, notes: ReadonlyArray<Judged>): Page => {
  const middle = ({ rect }: Block): number => centre(rect).y
  const sorted = notes.toSorted((a, b) => middle(a) - middle(b))
  return view.rows.map((row) => {
    const data = dataOf(row)
    const note = sorted[countLeading(sorted, (each) => middle(each) < middle(row)) - 1]
    // A footnote ends the section above it, which the empty title says.
    const title = note?.role === "header" ? titleOf(note) : ""
    const { x, y, height } = row.rect
    return {
      key: digest(data.label, data.texts.toSorted(), x, height),
      y,
      height,
      data: note === undefined ? data : { ...data, section: title },
      places: placesOf(row, view)
    }
  })
}

/** Whether all from the first row to the last is a row of the usual build, a header or a footnote. */
const hasOnlyRows = (blocks: ReadonlyArray<Judged>): boolean => {
  const isRow = ({ role }: Judged): boolean => role === "row"
  return blocks
    .slice(blocks.findIndex(isRow), blocks.findLastIndex(isRow) + 1)
    .every(({ role, regular, words }) =>
      role === "row" ? regular && words.length > 0 : role === "header" || role === "footnote"
    )
}

/** A "Load more" that stays put below or over a list, and so is not one of its blocks. */
const pinnedOffer = ({ lines, layout }: Screen, { frame, scroller }: List): string | undefined =>
  lines.find(({ node }) => {
    const { box, scroller: own } = layout.place(node)
    const isBelow = box !== undefined && box.y > centre(frame).y && intersect({ ...box, y: frame.y }, frame) !== undefined
    return isBelow && scroller !== undefined && own === undefined && isControl(node) && offersMore(node.label)
  })?.node.label

export const viewOf = (screen: Screen, list: List, { row_type }: RowsWanted, known?: Pattern): ListView => {
  const pattern = known !== undefined && known.height > 0 ? known : learnPattern(screen, list)
  const [frame, open] = [along(list.frame, pattern.direction), along(list.open, pattern.direction)]
  const all = judge(screen, list, pattern)
  const blocks = all.filter((block) => isInLane(block, frame))
  const found = blocks.filter(({ role }) => role === "row")
  const isDrawn = ({ rect }: Block): boolean => intersect(rect, frame) !== undefined
  const notRows = new Set(blocks.flatMap(({ role, nodes }) => (role === "offer" || role === "hole" ? nodes : [])))
  const rows =
    row_type === undefined
      ? found
      : ofType(screen, list, pattern, row_type).filter(
          (row) => isInLane(row, frame) && (!isDrawn(row) || closest(row.nodes[0], (node) => notRows.has(node)) === undefined)
        )
  const holdsRow = ({ rect }: Block): boolean =>
    blocksNear(rows, { ...rect, y: bottom(rect) - 1, height: 0 }).some((row) => bottom(row.rect) > rect.y + rect.height / 4)
  const notes = blocks.filter(
    (block) => (block.role === "header" || block.role === "footnote") && (row_type === undefined || !holdsRow(block))
  )
  const showsWords = ({ words }: Block): boolean => words.some(({ node }) => intersect(node.rect, list.frame) !== undefined)
  const whole = along(list.scroller?.rect ?? list.frame, pattern.direction)
  // Off screen, a table's cells look blank, and they are rows all the same.
  const unseen = row_type === undefined ? blocks.filter((block) => block.role === "hole" && block.regular && !isDrawn(block)) : []
  const inTree = unseen.length === 0 ? rows : [...rows, ...unseen].toSorted(inOrder)
  return {
    screen,
    list,
    pattern,
    frame,
    open,
    rows: inTree,
    // Rows off screen are left out, since iOS may only estimate their sizes and texts.
    page: pageOf({ frame, pattern, rows: rows.filter(isDrawn) }, notes),
    everyRow: () => (row_type === undefined && hasOnlyRows(blocks) ? pageOf({ frame, pattern, rows }, notes) : undefined),
    loading: loadingOf(screen, list, pattern.direction, blocks),
    offer: blocks.find((block) => block.role === "offer" && isDrawn(block))?.offer ?? pinnedOffer(screen, list),
    ends: endsOf(blocks, frame),
    skipped: row_type === undefined ? undefined : found.filter((row) => showsWords(row) && !holdsRow(row)).map(dataOf)[0]?.type,
    hasRowsAside: all.some(
      ({ role, regular, rect }) => role === "row" && regular && rect.width < whole.width * 0.95 && sticksOut(rect, whole)
    )
  }
}

/** The main list of a screen or a region. `pattern` is what an earlier call has learnt of it. */
export const firstView = (screen: Screen, wanted: RowsWanted, pattern?: Pattern): ListView | undefined => {
  const typed = screen.tree.nodes.filter((node) => node.type === (wanted.row_type ?? "Cell"))
  const members = wanted.row_type === undefined || typed.length === 0 ? [...typed, ...lineNodes(screen)] : typed
  const list = mainList(screen, members, wanted.region)
  return list && viewOf(screen, list, wanted, pattern)
}

/** The same list on a later screen, if that still shows it. */
export const viewAgain = (screen: Screen, was: ListView, wanted: RowsWanted): ListView | undefined => {
  const list = contextChanges(was.screen, screen).length > 0 ? undefined : listAgain(screen, was.list)
  return list && viewOf(screen, list, wanted, was.pattern)
}

/** Whether rows of the tree lie past either end of what is drawn, or are cut by it. */
export const reachesBeyond = ({ frame, rows }: ListView): { readonly above: boolean; readonly below: boolean } => ({
  above: rows.some(({ rect }) => rect.y < frame.y - 1),
  below: rows.some(({ rect }) => bottom(rect) > bottom(frame) + 1)
})

/**
 * How far a list moved, when both reads hold all of its rows, as a UIKit table's do. That needs no matching by content.
 * A list that reuses cells holds only a window of rows, and so never reaches this far past its frame.
 */
export const shiftOfWholeList = ({ frame, rows: before }: ListView, { rows: after }: ListView): number | undefined => {
  const [first, last] = [before[0], before.at(-1)]
  if (first === undefined || last === undefined || before.length !== after.length) return undefined
  const shift = first.rect.y - (after[0]?.rect.y ?? 0)
  const whole = bottom(last.rect) - first.rect.y > 2.5 * frame.height
  return whole && before.every((row, at) => Math.abs(row.rect.y - shift - (after[at]?.rect.y ?? 0)) <= 1) ? shift : undefined
}

/** Whether the tree holds a row that the joined list lacks: one that was moved behind the walk, or that iOS never drew. */
export const holdsMoreThan = ({ screen, list, pattern, rows }: ListView, joined: Page): boolean => {
  const known = new Set(joined.flatMap(({ data }) => [data.label, ...data.texts]))
  const isMissing = (node: ScreenNode): boolean => {
    const title = [node, ...descendants(node)].find(({ label }) => label !== "")?.label
    return screen.layout.place(node).scroller === list.scroller && title !== undefined && !known.has(title)
  }
  // Loose texts may be grouped otherwise off screen, so they are not counted.
  const isUnread = ({ words }: Block): boolean => words.some(({ text }) => !known.has(text))
  const hasMore = rows.length > joined.length && (pattern.rowsAre === "nodes" || rows.some(isUnread))
  return hasMore || [...undrawnRows(screen)].some(isMissing)
}
