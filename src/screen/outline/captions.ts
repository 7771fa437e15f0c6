// Joins items that a tree lists apart and a person sees as one. Each is compared with its few neighbours only.
import type { Layout } from "../cover/layout.ts"
import { bottom, centre, encloses, padded, right, shareIn, intersect } from "../geometry.ts"
import { asSeen } from "../text.ts"
import { isControl, isField, isSwitch, type ScreenNode } from "../tree/node.ts"
import type { Item, Text } from "./items.ts"

const NEIGHBOURS = 3
const MOST_MEMBERS = 32

const isLoose = ({ node, row }: Item): boolean => row === undefined && ["StaticText", "Image", "Other"].includes(node.type)
const isWords = (item: Item): boolean => isLoose(item) && item.node.type === "StaticText"
const isNameless = ({ node, texts }: Item): boolean => node.placeholder === "" && texts.every(({ isName }) => isName)
const saidBy = ({ texts }: Item): string => texts.map(({ text }) => text).join("|")

/** Neither is hidden while the other shows, and they scroll together. */
const areTogether = (layout: Layout, a: ScreenNode, b: ScreenNode): boolean => {
  const [one, other] = [layout.place(a), layout.place(b)]
  return one.scroller === other.scroller && one.standing === other.standing && one.layer === other.layer
}

const taking = (item: Item, others: ReadonlyArray<Item>): Item => ({
  ...item,
  members: [...item.members, ...others.flatMap(({ members }) => members)]
})

/** Which of two neighbours stays, if they are one thing listed twice, or a picture and the words under it. */
const keptOf = (layout: Layout, a: Item, b: Item): Item | undefined => {
  if (a.node.parent !== b.node.parent || a.texts[0]?.text !== b.texts[0]?.text || a.texts.length === 0) return undefined
  if (saidBy(a) !== saidBy(b) || a.row !== b.row || !areTogether(layout, a.node, b.node)) return undefined
  if (a.node.type === b.node.type)
    return a.node.type !== "Cell" &&
      a.node.value === b.node.value &&
      a.node.enabled === b.node.enabled &&
      shareIn(a.node.rect, b.node.rect) > 0.9
      ? a
      : undefined
  const [picture, words] = a.node.type === "Image" ? [a, b] : [b, a]
  return picture.node.type === "Image" && intersect(padded(picture.node.rect, 12), words.node.rect) ? words : undefined
}

export const withoutDoubles = (items: ReadonlyArray<Item>, layout: Layout): ReadonlyArray<Item> => {
  const kept: Array<Item> = []
  for (const item of items) {
    const last = kept.at(-1)
    const one = last && last.members.length < MOST_MEMBERS ? keptOf(layout, last, item) : undefined
    if (last === undefined || one === undefined) kept.push(item)
    else kept[kept.length - 1] = taking(one, [one === last ? item : last])
  }
  return kept
}

/** The most points between a caption and the field under it, and the height of a caption of two lines. */
const CAPTION = { gap: 20, height: 44, indent: 24 }

const isCaptionOf = ({ rect: field }: ScreenNode, { rect: text }: ScreenNode): boolean => {
  const [gap, { y }] = [field.y - bottom(text), centre(text)]
  const isAligned = Math.min(Math.abs(text.x - field.x), Math.abs(right(text) - right(field))) <= CAPTION.indent
  const isAbove = gap >= -2 && gap <= CAPTION.gap && isAligned
  const isBeside = y > field.y && y < bottom(field) && (right(text) <= field.x + 2 || text.x >= right(field) - 2)
  return text.height <= CAPTION.height && (isAbove || isBeside)
}

const takesCaption = (node: ScreenNode): boolean => isField(node) || isSwitch(node) || node.type === "Slider"

/** The first of the texts just before a control that lies above or beside it. A second can be a mark, such as "(optional)". */
const captionFor = (layout: Layout, control: Item, before: ReadonlyArray<Item>): Item | undefined => {
  // In a form of two columns, both captions can come before both fields.
  const isLevel = ({ node }: Item): boolean => takesCaption(node) && Math.abs(node.rect.y - control.node.rect.y) <= 2
  const since = before.slice(before.findLastIndex((item) => !isWords(item) && !isLevel(item)) + 1)
  const last = since.findLastIndex(isLevel)
  const texts = since.filter((item, at) => isWords(item) && (at > last || bottom(item.node.rect) <= control.node.rect.y + 2))
  const near = texts.filter(({ node }) => areTogether(layout, node, control.node) && isCaptionOf(control.node, node))
  return near.find(({ node }) => node.rect.y + 2 >= (near.at(-1)?.node.rect.y ?? 0))
}

const withCaption = (layout: Layout, control: Item, kept: Array<Item>): Item => {
  if (control.row !== undefined) return { ...control, caption: control.row.texts[0] }
  const item = captionFor(layout, control, kept.slice(-NEIGHBOURS))
  const caption = item?.texts[0]
  if (item === undefined || caption === undefined) return control
  // Above a field that has words of its own, the text could as well be the page's heading, so it keeps its line.
  const repeats = asSeen(caption.text) === asSeen(control.node.label)
  if (!repeats && !isNameless(control)) return { ...control, caption }
  kept.splice(kept.lastIndexOf(item), 1)
  return { ...taking(control, [item]), caption, texts: repeats ? control.texts : [caption] }
}

/** A transparent button is labelled by the texts that are drawn in its frame. */
const withTextsUnder = (layout: Layout, button: Item, after: ReadonlyArray<Item>): readonly [Item, taken: number] => {
  const isUnder = ({ node }: Item): boolean =>
    node.parent === button.node.parent && encloses(button.node.rect, node.rect, 1) && areTogether(layout, node, button.node)
  const end = after.findIndex((item) => !isLoose(item) || !isUnder(item))
  const under = end < 0 ? after : after.slice(0, end)
  const texts: ReadonlyArray<Text> = under.filter(isWords).flatMap((item) => item.texts)
  const isBackdrop = button.node.rect.height > layout.viewport.height / 4
  return texts.length === 0 || isBackdrop ? [button, 0] : [{ ...taking(button, under), texts }, under.length]
}

export const withCaptions = (items: ReadonlyArray<Item>, layout: Layout): ReadonlyArray<Item> => {
  const kept: Array<Item> = []
  let skipped = 0
  items.forEach((item, at) => {
    if (skipped-- > 0) return
    if (takesCaption(item.node)) return void kept.push(withCaption(layout, item, kept))
    const isTransparent = isControl(item.node) && item.row === undefined && isNameless(item)
    const [whole, taken] = isTransparent ? withTextsUnder(layout, item, items.slice(at + 1, at + 1 + NEIGHBOURS)) : [item, 0]
    kept.push(whole)
    skipped = taken
  })
  return kept
}
