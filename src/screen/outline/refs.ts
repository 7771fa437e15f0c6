import { hash } from "node:crypto"
import { asRecognised, OCR } from "../picture/text.ts"
import { holdsState, type Item, type Row } from "./items.ts"
import { isHidden, type Layout } from "../cover/layout.ts"
import { closest, descendants, isModal, type ScreenNode } from "../tree/node.ts"
import { remembering } from "../remembering.ts"

/** An item with its identity. */
export interface Line extends Item {
  /** A digest of what the item is and where it belongs. Items that share it are called twins. */
  readonly kind: string
  /** Tells the item from every other, twins included. */
  readonly key: string
  /** The first characters of the key, as a model writes it. */
  readonly ref: string
  readonly twin: boolean
}

const REF_LENGTH = 4

export const shortRef = (key: string): string => key.slice(0, REF_LENGTH)

/** A letter and nine letters or digits, so that no ref reads as a number. */
export const digest = (...parts: ReadonlyArray<unknown>): string => {
  const hex = hash("sha1", JSON.stringify(parts))
  const letter = (10 + (Number.parseInt(hex.slice(0, 4), 16) % 26)).toString(36)
  return letter + (Number.parseInt(hex.slice(4, 17), 16) % 36 ** 9).toString(36).padStart(9, "0")
}

const textsBelow = (node: ScreenNode): ReadonlyArray<string> =>
  descendants(node).flatMap((each) => (each.type === "StaticText" ? [each.label || each.value] : []))

/** Frameworks name a bar after a class when the page gives it no title. */
const CLASS_NAME = /^_Tt|^\S+(View|Controller)$/

/** The titles in the navigation bars. They tell one page of an app from the next. */
export const pageTitle = (layout: Layout): string =>
  layout.covers
    .filter(({ node }) => node.type === "NavigationBar")
    .flatMap(({ node }) => (node.name === "" || CLASS_NAME.test(node.name) ? [node.name, ...textsBelow(node)] : [node.name]))
    .join("\n")

// Sorted, because a row's children change order when it leaves the screen, and its ref must not change.
const sorted = (texts: Item["texts"] | undefined): ReadonlyArray<string> => (texts ?? []).map(({ text }) => text).toSorted()

/** Replaces a long text with its digest, since the text goes into the digests of many items. */
const brief = (text: string): string => (text.length > 200 ? digest(text) : text)

const kindsOf = (items: ReadonlyArray<Item>, layout: Layout, app: string): ReadonlyArray<string> => {
  const title = brief(pageTitle(layout))
  const wordsOf = remembering((row: Row) => [row.node.name, ...sorted(row.texts)].map(brief))
  const modals = new Map(layout.modals.map((modal) => [modal, digest(modal.label, textsBelow(modal))]))
  return items.map(({ node, row, texts }) => {
    if (node.type === OCR) return digest(app, title, OCR, asRecognised(node.label))
    const floating = layout.place(node).layer > 0 ? closest(node, (each) => isModal(each) || each.type === "TabBar") : undefined
    // A tab is the same tab on every page, and "OK" is a different button in every alert.
    const place = floating === undefined ? title : (modals.get(floating) ?? "tabs")
    // What is hidden is no twin of what shows.
    if (isHidden(layout, node)) return digest(app, "hidden", node.type, node.name, node.label, sorted(texts))
    const words = node.type === "StatusBar" || (holdsState(node) && node.label !== "") ? [] : sorted(texts)
    const rowWords = row === undefined || row.node === node ? [] : wordsOf(row)
    return digest(app, place, node.type, node.name, node.label, node.placeholder, words, rowWords)
  })
}

const commonAncestor = (first: ScreenNode, last: ScreenNode): ScreenNode =>
  closest(last, (each) => each.order <= first.order) ?? first

const lastOrderWithin = (node: ScreenNode): number => {
  const last = node.children.at(-1)
  return last === undefined ? node.order : lastOrderWithin(last)
}

interface Twin {
  readonly at: number
  readonly node: ScreenNode
}

/**
 * Content cannot tell twins apart, so a twin's key also takes in its place among them and everything in their list. Any
 * change to the list gives all of them new keys. Where the list holds nothing unique, even a scroll does.
 */
const twinKeys = (items: ReadonlyArray<Item>, kinds: ReadonlyArray<string>): ReadonlyMap<number, string> => {
  const groups = new Map<string | undefined, Array<Twin>>()
  items.forEach(({ node }, at) => {
    const group = groups.get(kinds[at]) ?? []
    group.push({ at, node })
    groups.set(kinds[at], group)
  })
  const lists = new Map<ScreenNode, { readonly print: string; readonly anchored: boolean }>()
  const describe = (list: ScreenNode, from: number): { readonly print: string; readonly anchored: boolean } => {
    const last = lastOrderWithin(list)
    const inside = (at: number): boolean =>
      (items[at]?.node.order ?? -1) >= list.order && (items[at]?.node.order ?? Infinity) <= last
    let [start, end] = [from, from]
    while (inside(start - 1)) start--
    while (inside(end)) end++
    const content = kinds.slice(start, end)
    return { print: digest(content), anchored: content.some((kind) => groups.get(kind)?.length === 1) }
  }
  const keys = new Map<number, string>()
  for (const [kind, twins] of groups) {
    const [first, last] = [twins[0], twins.at(-1)]
    if (first === undefined || last === undefined || first === last) continue
    const list = commonAncestor(first.node, last.node)
    const { print, anchored } = lists.get(list) ?? describe(list, first.at)
    lists.set(list, { print, anchored })
    twins.forEach(({ at, node }, nth) => keys.set(at, digest(kind, print, nth, anchored ? 0 : node.rect)))
  }
  return keys
}

/** Gives each item a ref that comes from its content alone, so that any process derives the same one. */
export const identify = (items: ReadonlyArray<Item>, layout: Layout, app: string): ReadonlyArray<Line> => {
  const kinds = kindsOf(items, layout, app)
  const twins = twinKeys(items, kinds)
  const keys = kinds.map((kind, at) => twins.get(at) ?? kind)
  const uses = new Map<string, number>()
  for (const short of keys.map(shortRef)) uses.set(short, (uses.get(short) ?? 0) + 1)
  return items.map(({ node, texts, row, members, caption }, at) => {
    const key = keys[at] ?? ""
    const short = shortRef(key)
    return {
      node,
      texts,
      row,
      members,
      caption,
      kind: kinds[at] ?? "",
      key,
      ref: uses.get(short) === 1 ? short : key,
      twin: twins.has(at)
    }
  })
}
