import { isHidden, type Layout } from "../cover/layout.ts"
import { intersect } from "../geometry.ts"
import { isControl, isField, isSwitch, type ScreenNode, type Tree } from "../tree/node.ts"
import { withCaptions, withoutDoubles } from "./captions.ts"
import { gather } from "./gather.ts"
import { isSymbolName, valueAdds } from "./legible.ts"
import { withTableRows } from "./tables.ts"

export interface Text {
  readonly node: ScreenNode
  readonly text: string
  /** It is the node's identifier, for want of anything that a person would read. */
  readonly isName?: boolean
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
  /** The text beside a field, switch or slider that says what it is for. */
  readonly caption?: Text | undefined
}

export interface Row {
  readonly node: ScreenNode
  readonly texts: ReadonlyArray<Text>
  /** It has a chevron, so it leads to another page. */
  readonly navigates: boolean
}

/** A row that is drawn, without the texts that the app has hidden in it. */
const withoutHiddenTexts = (item: Item, layout: Layout): Item => {
  const isUndrawn = ({ node }: Text): boolean => isHidden(layout, node)
  return item.texts.some(isUndrawn) && !isHidden(layout, item.node)
    ? { ...item, texts: item.texts.filter((text) => !isUndrawn(text)) }
    : item
}

/** The things on a page, on screen or not, in document order. */
export const itemsOf = (tree: Tree, layout: Layout): ReadonlyArray<Item> =>
  withTableRows(
    withCaptions(
      withoutDoubles(
        gather(tree).map((item) => withoutHiddenTexts(item, layout)),
        layout
      ),
      layout
    ),
    layout
  )

/** The texts that are drawn in an item. A recycled row can keep texts that lie somewhere else entirely. */
export const drawnTexts = ({ node, row, texts }: Item, onScreen: boolean): ReadonlyArray<Text> =>
  onScreen && row !== undefined
    ? texts.filter(
        (text) => text.node === node || (text.node.visible !== false && intersect(text.node.rect, row.node.rect) !== undefined)
      )
    : texts

/** An identifier is marked as one, and so is a label that is only a symbol's name. */
export const isIdentifier = ({ node, text, isName }: Text): boolean =>
  isName === true || (node.type !== "StaticText" && isSymbolName(text))

/** What a line's texts read as. The mark that stands for an inline picture draws nothing. */
export const wordsOn = (line: Item, inSight: boolean): ReadonlyArray<string> =>
  drawnTexts(line, inSight)
    .filter((text) => !isIdentifier(text))
    .flatMap(({ node, text }) =>
      node !== line.node && valueAdds(node, [text, node.label]) && !isControl(node) ? [text, node.value] : [text]
    )
    .map((text) => text.replaceAll("\ufffc", ""))

export const ROLES: Readonly<Record<string, string>> = {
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
