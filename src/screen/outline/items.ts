import { intersect } from "../geometry.ts"
import { isControl, isField, isModal, isScroller, isSwitch, type ScreenNode, type Tree } from "../tree/node.ts"
import { partsOf } from "../text.ts"

export interface Text {
  readonly node: ScreenNode
  readonly text: string
}

/** One thing that a person would see or press. Each makes one line of the outline. */
export interface Item {
  /** What a touch on the item is aimed at. */
  readonly node: ScreenNode
  readonly texts: ReadonlyArray<Text>
  /** The row that the item is, or is in. */
  readonly row: Row | undefined
  /** The nodes that the item stands for: its own, its texts', and a row that it was merged with. */
  readonly members: ReadonlyArray<ScreenNode>
}

export interface Row {
  readonly node: ScreenNode
  readonly texts: ReadonlyArray<Text>
  /** It has a chevron, so it leads to another page. */
  readonly navigates: boolean
}

/** A cell with more texts than this is a page section rather than a row. */
const MAX_ROW_TEXTS = 12

const isBlank = (text: string): boolean => text.trim() === ""

const wordsOf = (text: string): ReadonlyArray<string> => text.split(/[\s,，、]+/).filter((word) => word !== "")

/** Tests whether a text only repeats what `others` say, as a wrapper's label joins those of its children. */
const repeating = (others: ReadonlyArray<string>): ((text: string) => boolean) => {
  let known: ReadonlySet<string> | undefined
  return (text) => {
    if (others.includes(text)) return true
    const words = (known ??= new Set(wordsOf(others.join(" "))))
    return words.size > 0 && wordsOf(text).every((word) => words.has(word))
  }
}

const isScrollBar = ({ type, label, value, rect, parent }: ScreenNode): boolean =>
  type === "ScrollBar" ||
  (type === "Other" &&
    Math.min(rect.width, rect.height) <= 30 &&
    (/scroll bar|滚动条|捲軸|スクロールバー/i.test(label) ||
      (parent !== undefined && isScroller(parent) && /^\d+\s?%$/.test(value) && /\d/.test(label))))

const isChevron = (node: ScreenNode): boolean =>
  (node.type === "Image" || (node.type === "Button" && !node.enabled)) &&
  /^chevron(\.(right|forward|left))?$/.test(node.name || node.label)

/** A node's own text. Its identifier is used only for a text or a standalone image that has nothing else to show. */
const captionOf = (node: ScreenNode, enclosed: boolean): string => {
  // iOS labels these "Tab Bar" and "Toolbar", which nobody sees.
  if (node.type === "TabBar" || node.type === "Toolbar") return ""
  if (node.label !== "") return node.label
  if (node.type === "StaticText") return node.value || node.name
  if (node.type === "Image") return enclosed ? "" : node.name
  return isControl(node) || node.type === "Cell" || node.children.length > 0 ? "" : node.value
}

/** What has been found below a node: finished items, and texts that an enclosing row or control may still take. */
interface Found {
  readonly entries: Array<Draft | Text>
  chevron: boolean
}

interface Draft {
  readonly node: ScreenNode
  texts: ReadonlyArray<Text>
  row: Row | undefined
  readonly members: Array<ScreenNode>
}

const isDraft = (entry: Draft | Text): entry is Draft => "members" in entry
const isText = (entry: Draft | Text): entry is Text => !isDraft(entry)

const draft = (node: ScreenNode, texts: ReadonlyArray<Text>, absorbed: ReadonlyArray<Text> = []): Draft => ({
  node,
  texts,
  row: undefined,
  members: [node, ...absorbed.map((text) => text.node)]
})

const standalone = (entry: Draft | Text): Draft => (isDraft(entry) ? entry : draft(entry.node, [entry]))

const saidBy = (entries: ReadonlyArray<Draft | Text>): ReadonlyArray<string> => {
  // A plain loop: this runs on everything below each labelled wrapper, and `flatMap` takes ten times as long.
  const said: Array<string> = []
  for (const entry of entries) {
    if (isDraft(entry)) for (const { text } of entry.texts) said.push(text)
    else said.push(entry.text)
    if (entry.node.value !== "") said.push(entry.node.value)
  }
  return said
}

/** A row's or alert's label, its texts and its value, each said once. */
const groupTexts = (node: ScreenNode, inner: ReadonlyArray<Text>, controls: ReadonlyArray<Draft>): ReadonlyArray<Text> => {
  const ownLabel = !isBlank(node.label) && !repeating(inner.map(({ text }) => text))(node.label)
  const parts = new Set(ownLabel ? partsOf(node.label) : [])
  const texts = [...(ownLabel ? [{ node, text: node.label }] : []), ...inner.filter(({ text }) => !parts.has(text))]
  const ownValue =
    !isBlank(node.value) &&
    !repeating(saidBy([...texts.filter((text) => text.node !== node), ...controls]))(node.value) &&
    node.value !== node.label
  return ownValue ? [...texts, { node, text: node.value }] : texts
}

const rowEntries = (node: ScreenNode, { entries, chevron }: Found): ReadonlyArray<Draft> => {
  const inner = entries.filter(isText)
  const controls = entries.filter(isDraft)
  if (inner.length > MAX_ROW_TEXTS || controls.some((each) => each.row !== undefined))
    return wrapperEntries(node, entries, false).map(standalone)
  const texts = groupTexts(node, inner, controls)
  const row: Row = { node, texts, navigates: chevron }
  for (const control of controls) control.row = row
  const [only] = controls
  const [title] = texts
  if (title === undefined && only !== undefined) return controls
  const nameless = only !== undefined && only.node.label === "" && only.node.type !== "Button"
  // A row whose only text names its only control is merged into that control's line.
  if (
    only !== undefined &&
    controls.length === 1 &&
    texts.length === 1 &&
    !chevron &&
    (nameless || only.node.label === title?.text)
  ) {
    if (nameless) only.texts = texts
    only.members.push(node, ...inner.map((text) => text.node))
    return controls
  }
  return [{ ...draft(node, texts, inner), row }, ...controls]
}

const controlEntries = (node: ScreenNode, { entries }: Found): ReadonlyArray<Draft> => {
  const inner = entries.filter(isText)
  const isPart = (other: Draft): boolean =>
    other.node.type === node.type && (other.node.label === node.label || (isSwitch(node) && other.node.label === ""))
  const nested = entries.filter(isDraft)
  const own = isBlank(node.label) ? [] : [{ node, text: node.label }]
  const repeats = repeating([node.label, node.value, node.placeholder])
  const extra = inner.filter(({ text }) => !repeats(text))
  const named = own.length + extra.length === 0 && !isBlank(node.name) ? [{ node, text: node.name }] : []
  const control = draft(node, [...own, ...extra, ...named], inner)
  control.members.push(...nested.filter(isPart).flatMap((part) => part.members))
  return [control, ...nested.filter((other) => !isPart(other))]
}

const wrapperEntries = (
  node: ScreenNode,
  entries: ReadonlyArray<Draft | Text>,
  enclosed: boolean
): ReadonlyArray<Draft | Text> => {
  const text = captionOf(node, enclosed)
  const said = isBlank(text) || (entries.length > 0 && repeating(saidBy(entries))(text))
  const own = said ? entries : [{ node, text }, ...entries]
  // The texts of a list nested in a row become items of their own, and not part of that row.
  return isScroller(node) && enclosed ? own.map(standalone) : own
}

const entriesOf = (node: ScreenNode, below: Found, enclosed: boolean): ReadonlyArray<Draft | Text> => {
  if (node.type === "Cell") return rowEntries(node, below)
  if (isControl(node)) return controlEntries(node, below)
  if (isModal(node) || node.type === "StatusBar") {
    const inner = below.entries.filter(isText)
    const controls = below.entries.filter(isDraft)
    const texts = groupTexts(node, inner, controls)
    return texts.length === 0 && !isModal(node) ? controls : [draft(node, texts, inner), ...controls]
  }
  return node.type === "Application" || node.type === "Window" ? below.entries : wrapperEntries(node, below.entries, enclosed)
}

const collect = (node: ScreenNode, enclosed: boolean, into: Found): void => {
  if (node.type === "Keyboard" || isScrollBar(node)) return
  if (enclosed && isChevron(node)) {
    into.chevron = true
    return
  }
  const encloses = node.type === "Cell" || isControl(node)
  // A bare wrapper adds nothing, so its children report straight to its parent.
  const bare = !encloses && !isModal(node) && !isScroller(node) && node.type !== "StatusBar" && captionOf(node, enclosed) === ""
  const below: Found = bare ? into : { entries: [], chevron: false }
  for (const child of node.children) collect(child, enclosed || encloses, below)
  if (bare) return
  for (const entry of entriesOf(node, below, enclosed)) into.entries.push(entry)
  into.chevron ||= below.chevron && node.type !== "Cell"
}

/** Boils a tree down to items, in document order. Where things are plays no part, so an item is the same after a scroll. */
export const itemsOf = (tree: Tree): ReadonlyArray<Item> => {
  const found: Found = { entries: [], chevron: false }
  if (tree.application !== undefined) collect(tree.application, false, found)
  return found.entries.map(standalone)
}

/** The texts that are drawn in an item. A recycled row can keep texts that lie somewhere else entirely. */
export const drawnTexts = ({ node, row, texts }: Item, onScreen: boolean): ReadonlyArray<Text> =>
  onScreen && row !== undefined
    ? texts.filter(
        (text) => text.node === node || (text.node.visible !== false && intersect(text.node.rect, row.node.rect) !== undefined)
      )
    : texts

const ROLES: Readonly<Record<string, string>> = {
  StaticText: "text",
  Other: "item",
  TextField: "field",
  SecureTextField: "password",
  SearchField: "search",
  PickerWheel: "wheel",
  StatusBar: "status"
}

/** The word for a node's type in the outline. */
export const roleOf = (node: ScreenNode): string => ROLES[node.type] ?? node.type.toLowerCase()

/** Whether a node's value is state, such as a field's text, and so no part of its identity. */
export const holdsState = (node: ScreenNode): boolean =>
  isField(node) || isSwitch(node) || ["Slider", "PickerWheel", "PageIndicator"].includes(node.type)
