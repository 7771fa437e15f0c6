// Boils a tree down to items: wrappers go, and a row or a control takes in its texts.
import { area, intersect } from "../geometry.ts"
import { isControl, isField, isModal, isScroller, isSelected, isSwitch, type ScreenNode, type Tree } from "../tree/node.ts"
import type { Item, Row, Text } from "./items.ts"
import { isBlank, isChevron, isFurniture, saidOnce, wordsOf } from "./legible.ts"
import { partsOf } from "../text.ts"

/** A cell with more texts than this is a page section rather than a row. */
const MAX_ROW_TEXTS = 12

const split = (text: string): ReadonlyArray<string> => text.split(/[\s,，、]+/).filter((word) => word !== "")

/** Tests whether a text only repeats what `others` say, as a wrapper's label joins those of its children. */
const repeating = (others: ReadonlyArray<string>): ((text: string) => boolean) => {
  let known: ReadonlySet<string> | undefined
  return (text) => {
    if (others.includes(text)) return true
    const words = (known ??= new Set(split(others.join(" "))))
    return words.size > 0 && split(text).every((word) => words.has(word))
  }
}

/** What has been found below a node: finished items, and texts that an enclosing row or control may still take. */
interface Found {
  readonly entries: Array<Draft | Text>
  chevron: boolean
  /** The labels of all scroll bars so far. React Native joins them into its wrappers' labels. */
  readonly furniture: Set<string>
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

/** A row's controls, without a blank button that fills it behind labelled ones. */
const withoutBacking = (row: ScreenNode, entries: Found["entries"]): ReadonlyArray<Draft> => {
  const controls = entries.filter(isDraft)
  const backs = ({ node, texts }: Draft): boolean =>
    node.type === "Button" && texts.length === 0 && area(node.rect) >= area(row.rect) * 0.9
  const front = controls.find(({ node }) => node.label !== "")
  if (front === undefined) return controls
  front.members.push(...controls.filter(backs).map(({ node }) => node))
  return controls.filter((control) => !backs(control))
}

const rowEntries = (node: ScreenNode, below: Found): ReadonlyArray<Draft> => {
  const { entries, chevron } = below
  const inner = entries.filter(isText)
  const controls = withoutBacking(node, entries)
  if (inner.length > MAX_ROW_TEXTS || controls.some((each) => each.row !== undefined))
    return wrapperEntries(node, below, false).map(standalone)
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

/** Whether a control inside another is only a part of it. WebKit calls everything in a link a link. */
const isPartOf = (node: ScreenNode, { node: part }: Draft): boolean =>
  part.type === node.type
    ? part.label === node.label ||
      node.type === "Link" ||
      (isSwitch(node) && part.label === "") ||
      (isField(node) && part.label === node.value)
    : node.type === "Link" && part.type === "TextView" && part.label === node.label

/** An icon beside a label says nothing more, unless it is the only sign that the control is chosen. */
const isOrnament = (control: ScreenNode, { node }: Text): boolean =>
  node.type === "Image" &&
  (isSelected(control) || !node.name.startsWith("checkmark") || intersect(node.rect, control.rect) === undefined)

const controlEntries = (node: ScreenNode, { entries }: Found): ReadonlyArray<Draft> => {
  const nested = entries.filter(isDraft)
  const parts = nested.filter((other) => isPartOf(node, other))
  const inner = [...entries.filter(isText), ...parts.flatMap(({ texts }) => texts.filter(({ isName }) => !isName))]
  const own = isBlank(node.label) ? [] : [{ node, text: saidOnce(node) }]
  const repeats = repeating([node.label, node.value, node.placeholder])
  const hasWords = own.length > 0 || node.placeholder !== "" || inner.some((text) => text.node.type !== "Image")
  const extra = inner.filter((text) => !repeats(text.text) && !(hasWords && isOrnament(node, text)))
  const named =
    own.length + extra.length === 0 && !isBlank(node.name)
      ? [{ node, text: node.name, isName: node.name !== node.placeholder }]
      : []
  const control = draft(node, [...own, ...extra, ...named], entries.filter(isText))
  control.members.push(...parts.flatMap((part) => part.members))
  return [control, ...nested.filter((other) => !isPartOf(node, other))]
}

const wrapperEntries = (node: ScreenNode, { entries, furniture }: Found, enclosed: boolean): ReadonlyArray<Draft | Text> => {
  const text = wordsOf(node, enclosed)
  // A list's label is never drawn, but an empty list's is all that says it is there.
  const said = isBlank(text) || (entries.length > 0 && (isScroller(node) || repeating([...saidBy(entries), ...furniture])(text)))
  const own = said ? entries : [{ node, text, isName: node.type === "Image" && node.label === "" }, ...entries]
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
  return node.type === "Application" || node.type === "Window" ? below.entries : wrapperEntries(node, below, enclosed)
}

const FURNITURE_KEPT = 16

const collect = (node: ScreenNode, enclosed: boolean, into: Found): void => {
  if (isFurniture(node)) {
    if (into.furniture.size < FURNITURE_KEPT) into.furniture.add(node.label)
    return
  }
  if (enclosed && isChevron(node)) {
    into.chevron = true
    return
  }
  const encloses = node.type === "Cell" || isControl(node)
  // A bare wrapper adds nothing, so its children report straight to its parent.
  const bare = !encloses && !isModal(node) && !isScroller(node) && node.type !== "StatusBar" && wordsOf(node, enclosed) === ""
  const below: Found = bare ? into : { entries: [], chevron: false, furniture: into.furniture }
  for (const child of node.children) collect(child, enclosed || encloses, below)
  if (bare) return
  for (const entry of entriesOf(node, below, enclosed)) into.entries.push(entry)
  into.chevron ||= below.chevron && node.type !== "Cell"
}

/** In document order. Where things are plays no part, so an item is the same after a scroll. */
export const gather = (tree: Tree): ReadonlyArray<Item> => {
  const found: Found = { entries: [], chevron: false, furniture: new Set() }
  if (tree.application !== undefined) collect(tree.application, false, found)
  return found.entries.map(standalone)
}
