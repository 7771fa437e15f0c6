import type { Point, Rect } from "../geometry.ts"

/** One element of a page source. Missing texts are empty strings. */
export interface ScreenNode {
  /** Position in document order. */
  readonly order: number
  readonly depth: number
  /** Without the `XCUIElementType` prefix. */
  readonly type: string
  readonly label: string
  readonly name: string
  readonly value: string
  readonly placeholder: string
  readonly enabled: boolean
  readonly selected: boolean
  /** WebDriverAgent's `visible` attribute. It is slow to compute, so most reads leave it out. */
  readonly visible: boolean | undefined
  /** From the corner of the app's window. */
  readonly rect: Rect
  /** The frame as WebDriverAgent gives it, which a lookup has to use. It differs in a widget or an inset window. */
  readonly reported: Rect
  readonly parent: ScreenNode | undefined
  readonly children: ReadonlyArray<ScreenNode>
}

export interface Tree {
  /** Every node, in document order. */
  readonly nodes: ReadonlyArray<ScreenNode>
  /** A failed snapshot has no Application node. */
  readonly application: ScreenNode | undefined
  readonly bundleId: string | undefined
  /** Where the app's window is on the display, if that is not its corner. */
  readonly origin?: Point
}

export const TYPE_PREFIX = "XCUIElementType"

const typeTest = (...types: ReadonlyArray<string>): ((node: { readonly type: string }) => boolean) => {
  const known = new Set(types)
  return (node) => known.has(node.type)
}

export const isScroller = typeTest("Table", "CollectionView", "ScrollView", "WebView")
export const isModal = typeTest("Alert", "Sheet")
export const isField = typeTest("TextField", "SearchField", "TextView", "SecureTextField")
export const isSwitch = typeTest("Switch", "Toggle", "CheckBox")

/** What a person operates, as opposed to reads. A row is not one: it holds them. */
export const isControl = typeTest(
  "TextField",
  "SearchField",
  "TextView",
  "SecureTextField",
  "Switch",
  "Toggle",
  "CheckBox",
  "RadioButton",
  "Button",
  "Link",
  "Icon",
  "Key",
  "Tab",
  "MenuItem",
  "Slider",
  "PickerWheel",
  "PageIndicator"
)

export const isTouchable = (node: ScreenNode): boolean => isControl(node) || node.type === "Cell"

export const isSelected = (node: ScreenNode): boolean => node.selected || (node.type === "Button" && node.value === "1")

/** An empty field reports its placeholder as its value. */
export const contentOf = (field: { readonly value: string; readonly placeholder: string }): string =>
  field.value === field.placeholder ? "" : field.value

/** The node itself, or else its nearest ancestor, that passes the test. */
export const closest = (node: ScreenNode | undefined, test: (node: ScreenNode) => boolean): ScreenNode | undefined => {
  let current = node
  while (current !== undefined && !test(current)) current = current.parent
  return current
}

export const isWithin = (node: ScreenNode, ancestor: ScreenNode): boolean =>
  closest(node, (each) => each === ancestor) !== undefined

/** Everything below a node, in document order. */
export const descendants = (node: ScreenNode, found: Array<ScreenNode> = []): ReadonlyArray<ScreenNode> => {
  for (const child of node.children) {
    found.push(child)
    descendants(child, found)
  }
  return found
}

export const isInWebPage = (node: ScreenNode): boolean => closest(node.parent, ({ type }) => type === "WebView") !== undefined

export const buttonsIn = (node: ScreenNode): ReadonlyArray<ScreenNode> =>
  descendants(node).filter(({ type }) => type === "Button")

/**
 * How many points a still node's position may differ between two reports. Glass controls wobble by one. A list gets none,
 * since a tap on a moving list only stops it. A keyboard gets any, since the page source and a lookup can disagree on it.
 */
export const slackOf = (node: ScreenNode): number => {
  const around = closest(
    node,
    (each) => each.type === "Keyboard" || each.name === "inputView" || (each !== node && isScroller(each))
  )
  return around === undefined ? 1 : isScroller(around) ? 0 : Infinity
}
