// What each block of a list is. In doubt it is a row, so that nothing is left out of an export.
import { area, bottom, intersect, type Rect } from "../geometry.ts"
import type { Text } from "../outline/items.ts"
import type { Screen } from "../screen.ts"
import { closest, descendants, isControl, isField } from "../tree/node.ts"
import { along, bandsOf } from "./axis.ts"
import { type Block, blocksNear, blocksOf, inOrder, LOWEST_ROW } from "./blocks.ts"
import type { List } from "./list.ts"
import { isSkeleton } from "./loading.ts"
import { type Pattern, RUN, TALLEST_HEADER } from "./pattern.ts"
import { countsAPart, isSentence, offersMore, saysLoading, saysNext } from "./wording.ts"

/**
 * - `hole` stands where rows are still to come: a blank row, or one that only says that it is loading.
 * - `offer` is a control that would bring more rows.
 * - `furniture` is neither a row nor about the rows, such as a search field.
 */
export type Role = "row" | "hole" | "offer" | "header" | "footnote" | "furniture"

export interface Judged extends Block {
  readonly role: Role
  /** For an offer, its words. */
  readonly offer?: string | undefined
}

/** A block with the blocks around it, and the list that they are in. Its rects are turned along the list. */
interface Setting {
  readonly block: Block
  /** The block so many places later, or earlier. Those with words and those without are counted apart. */
  readonly beside: (places: number) => Block | undefined
  readonly pattern: Pattern
  readonly frame: Rect
}

/** The texts that are there to be read, and not pressed. */
const plainWords = ({ words, nodes }: Block): ReadonlyArray<Text> => {
  const own = new Set(nodes)
  return words.filter(({ node }) => {
    const holder = closest(node, (each) => isControl(each) || own.has(each))
    return holder === undefined || !(holder.type === "Button" || holder.type === "Link" || isField(holder))
  })
}

const spansList = ({ block, frame }: Setting): boolean => block.rect.width >= frame.width * 0.6

const isSameBuild = (a: Block | undefined, b: Block): boolean =>
  a?.nodes[0]?.type === b.nodes[0]?.type && a?.words.length === b.words.length && Math.abs(a.rect.height - b.rect.height) <= 1

const hasTwinBeside = ({ block, beside }: Setting): boolean =>
  [beside(-1), beside(1)].some(
    (other) => other && isSameBuild(other, block) && Math.abs(other.rect.y - block.rect.y) < 1.5 * block.rect.height
  )

const isInRun = ({ block, beside }: Setting): boolean => {
  const places = Array.from({ length: RUN }, (_, nth) => nth)
  return places.some((back) => places.every((nth) => !beside(nth - back)?.regular && isSameBuild(beside(nth - back), block)))
}

/** Whether nothing comes before it, or nothing after. A list that reuses its cells cuts the last one that it has. */
const isAtAnEnd = ({ block: { rect }, beside, frame }: Setting): boolean =>
  (!beside(-1)?.regular && rect.y >= frame.y) || (!beside(1)?.regular && bottom(rect) <= bottom(frame))

const blankRole = (setting: Setting): Role => {
  const { block, pattern } = setting
  const { height } = block.rect
  const parts = block.nodes.flatMap((node) => [node, ...descendants(node)])
  const isUsual = Math.abs(height - pattern.height) <= 2
  if (!block.regular) {
    const isDrawnAsRow = isUsual && pattern.rowsAre === "nodes" && spansList(setting) && !parts.some(isControl)
    return isDrawnAsRow && (parts.length > 2 || hasTwinBeside(setting)) ? "hole" : "furniture"
  }
  // A picture is a row of its own kind, unless it stands where the other rows have texts, as a skeleton's does.
  if (parts.some(isControl) || (!isUsual && parts.some(({ type }) => type === "Image"))) return "row"
  const isHighEnough = height >= Math.min(LOWEST_ROW, pattern.height * 0.6 || LOWEST_ROW)
  return isUsual || (isHighEnough && (block.nodes[0]?.type === "Cell" || hasTwinBeside(setting))) ? "hole" : "furniture"
}

/** A section's header can be the same kind of view as its rows. It is lower than they all are, and stands alone. */
const regularRole = (setting: Setting): Role => {
  const { block, pattern } = setting
  const isLow = pattern.uniform && block.rect.height <= Math.min(TALLEST_HEADER, pattern.height * 0.75)
  const [first, ...others] = block.words
  if (!isLow || first === undefined || others.length > 0 || block.nodes[0]?.type !== "Other" || hasTwinBeside(setting))
    return "row"
  return isSentence(first.text) ? "footnote" : "header"
}

/** A footnote keeps close to the rows above it, and a header to those below. A short text is taken for a header anyway. */
const hugsWhatIsAbove = ({ block: { rect, words }, beside }: Setting): boolean => {
  const [above, below] = [beside(-1), beside(1)]
  if (above === undefined || below === undefined || (words[0]?.text.length ?? 0) < 20) return false
  return rect.y - bottom(above.rect) + 8 < below.rect.y - bottom(rect)
}

/** The header of a grouped table can be this high, and so higher than low rows. */
const GROUPED_HEADER = 56
/** No header is higher than this and than the rows too. */
const BANNER_HEIGHT = 64

/** The role of a block that is not built as the list's rows are. */
const oddRole = (setting: Setting): Role => {
  const { block, pattern } = setting
  const { words, rect, nodes } = block
  const [first, node] = [words[0], nodes[0]]
  if (first === undefined || node === undefined || words.every((word) => isField(word.node))) return "furniture"
  // With nothing to compare it with, only texts side by side make a row. Stacked ones may say that the list is empty.
  if (pattern.height === 0) return bandsOf(words.map((word) => word.node)).length < words.length ? "row" : "furniture"
  const plain = plainWords(block)
  const sameFont = first.node.rect.height === pattern.textHeight
  const inColumn = sameFont && first.node.rect.x === pattern.indent
  const areBands = pattern.rowsAre === "bands"
  if (pattern.rowsAre === "texts" || isInRun(setting) || (areBands && words.length > 1 && plain.length > 0)) return "row"
  if (plain[0] === first && isSentence(first.text) && !(inColumn && plain.length > 1)) return "footnote"
  if (inColumn && (areBands || hasTwinBeside(setting))) return "row"
  const isTall = rect.height >= Math.min(pattern.height * 0.85, GROUPED_HEADER)
  if (plain.length === 0) {
    const isOneControl = nodes.length === 1 && (isControl(node) || words.length === 1)
    return isOneControl && spansList(setting) && rect.height >= Math.min(LOWEST_ROW, pattern.height) ? "row" : "furniture"
  }
  if (plain.length > 1 && (isTall || sameFont)) return "row"
  const isAsHigh = rect.height === pattern.height || (pattern.height >= GROUPED_HEADER && rect.height >= pattern.height * 0.85)
  const isTwin = isAsHigh && (first.node === node || inColumn)
  if (node.type !== "StaticText" && (isTwin || rect.height > Math.max(pattern.height, BANNER_HEIGHT))) return "row"
  return node.type === "Image" ? "furniture" : hugsWhatIsAbove(setting) ? "footnote" : "header"
}

/** The words with which a block offers more rows. Among a row's own texts, they would be about that row. */
const offerIn = (setting: Setting, role: Role): string | undefined => {
  const { words, nodes, regular } = setting.block
  const [first] = words
  if (words.length === 1 && nodes.some(({ name }) => /load[-_]?more/i.test(name))) return first?.text
  const plain = plainWords(setting.block)
  if (role === "row" && (regular || plain.length > 1)) {
    const standsOut = isAtAnEnd(setting) || (words.length === 1 && plain.length === 0)
    return first !== undefined && standsOut && (offersMore(first.text) || countsAPart(first.text)) ? first.text : undefined
  }
  return words.find(({ text, node }) => offersMore(text) || countsAPart(text) || (node.type === "Link" && saysNext(text)))?.text
}

/** One row among others that says "Loading" without dots is about something that has that name. */
const isPlaceholder = (setting: Setting): boolean => {
  const { block, beside } = setting
  const says = (each: Block | undefined): boolean => each?.words.every(({ text }) => saysLoading(text)) === true
  const isMeant =
    !block.regular || isAtAnEnd(setting) || says(beside(-1)) || says(beside(1)) || /[.…]$/.test(block.words[0]?.text ?? "")
  return (says(block) && isMeant) || block.nodes.some(isSkeleton)
}

/** A list's blocks in order, each with its role. */
export const judge = (screen: Screen, list: List, pattern: Pattern): ReadonlyArray<Judged> => {
  const blocks = blocksOf(screen, list, pattern)
  const [frame, open] = [along(list.frame, pattern.direction), along(list.open, pattern.direction)]
  const rows = blocks.filter((block) => block.regular && block.words.length > 0)
  const liesOnRow = ({ rect }: Block): boolean =>
    blocksNear(rows, rect).some((row) => area(intersect(row.rect, rect) ?? { width: 0, height: 0 }) > area(rect) / 3)
  const settingsOf = (among: ReadonlyArray<Block>): ReadonlyArray<Setting> =>
    among.map((block, at) => ({ block, beside: (places) => among[at + places], pattern, frame }))
  const worded = settingsOf(blocks.filter(({ words }) => words.length > 0)).map((setting): Judged => {
    const { block } = setting
    if (isPlaceholder(setting)) return { ...block, role: "hole" }
    // A header sticks at the top, over the rows. Anywhere else, what lies on a row is off screen and misplaced by iOS.
    const sticks = block.rect.y < open.y + open.height / 4 && plainWords(block).length > 0
    const role = block.regular ? regularRole(setting) : !liesOnRow(block) ? oddRole(setting) : sticks ? "header" : "furniture"
    const offer = offerIn(setting, role)
    return { ...block, role: offer === undefined ? role : "offer", offer }
  })
  const blanks = blocks.filter((block) => block.words.length === 0 && block.rect.height > 4 && !liesOnRow(block))
  return [...worded, ...settingsOf(blanks).map((setting) => ({ ...setting.block, role: blankRole(setting) }))].toSorted(inOrder)
}
