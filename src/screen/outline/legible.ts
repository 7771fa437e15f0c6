// Which of a node's texts a person would read, and which only a programmer would.
import { area } from "../geometry.ts"
import { asSeen } from "../text.ts"
import { closest, isInWebPage, isScroller, isTouchable, type ScreenNode } from "../tree/node.ts"

export const isBlank = (text: string): boolean => text.trim() === ""

/** Scroll bars are up to 32 points thick, and frames are rounded outwards. */
const SCROLL_BAR = 33

const isScrollBar = ({ type, label, value, rect, parent }: ScreenNode): boolean =>
  type === "ScrollBar" ||
  (type === "Other" &&
    Math.min(rect.width, rect.height) <= SCROLL_BAR &&
    (/^(vertical |horizontal )?scroll bar(,|$)|滚动条|捲軸|スクロールバー/i.test(label) ||
      // In any language its label counts pages, its value is a percentage, and it runs along an edge of its list.
      (/^\d+\s?%$/.test(value) &&
        /\d/.test(label) &&
        [parent, parent?.parent].some((list) => list && isScroller(list)) &&
        isAlongEdge(rect, parent))))

const isAlongEdge = (rect: ScreenNode["rect"], list: ScreenNode | undefined): boolean =>
  list !== undefined && (isScroller(list) || rect.height > rect.width * 2 || rect.width >= list.rect.width * 0.8)

/** A spinner stays in the tree when it has stopped and is no longer drawn. */
const isStoppedSpinner = ({ type, value }: ScreenNode): boolean => type === "ActivityIndicator" && value === "0"

const isDimming = ({ name, label, children }: ScreenNode): boolean =>
  children.length === 0 && (label === "" || label === name) && /Dimming[A-Z]|[a-z]Dimming/.test(name)

/** Neither it nor anything in it makes a line. */
export const isFurniture = (node: ScreenNode): boolean =>
  node.type === "Keyboard" || isScrollBar(node) || isStoppedSpinner(node) || isDimming(node)

export const isChevron = (node: ScreenNode): boolean =>
  (node.type === "Image" || (node.type === "Button" && !node.enabled)) &&
  /^chevron(\.(right|forward|left))?$/.test(node.name || node.label)

/** The name of one of Apple's symbols, such as `xmark.circle.fill`. A host name or a file name ends otherwise. */
export const isSymbolName = (text: string): boolean =>
  /^[a-z\d]+(\.[a-z\d]+)*\.(fill|circle|square|badge|slash|forward|backward|left|right|up|down|plus|minus|horizontal|vertical|clockwise)$/.test(
    text
  )

/** An icon font draws private characters, which say nothing without that font. */
export const isGlyphs = (text: string): boolean => /^[\p{Co}\s]+$/u.test(text)

/** An image that has only an identifier is listed if it is about a finger's size, since apps use those as buttons. */
const couldBeButton = ({ rect: { width, height } }: ScreenNode): boolean =>
  Math.min(width, height) >= 20 && Math.max(width, height) <= 64

const imageWords = (node: ScreenNode, enclosed: boolean): string => {
  const { label, name } = node
  const words = label === "" && !enclosed && couldBeButton(node) ? name : label
  return isSymbolName(words) || /^(\/|file:)\S/.test(words) || (label === "" && /^[a-z\d]+(\.[a-z\d]+)+$/.test(name)) ? "" : words
}

/** The name of a part of a web page, such as "main" or "Account, navigation". The outermost is the page's title. */
const isLandmark = (node: ScreenNode): boolean =>
  node.type === "Other" &&
  node.children.length > 0 &&
  isInWebPage(node) &&
  closest(node.parent, (each) => each.type === "WebView" || each.label !== "")?.type === "Other" &&
  area(node.rect) > 0 &&
  node.rect.width >= (closest(node, ({ type }) => type === "WebView")?.rect.width ?? 0) * 0.9

/** A node's own text. Its identifier is used only for a text or a standalone image that has nothing else to show. */
export const wordsOf = (node: ScreenNode, enclosed: boolean): string => {
  // iOS labels these, and nobody sees their labels.
  if (node.type === "TabBar" || node.type === "Toolbar" || node.name === "Typing Predictions") return ""
  if (node.type === "Image") return imageWords(node, enclosed)
  if (node.label !== "") return isLandmark(node) ? "" : node.label
  if (node.type === "StaticText") return node.value || node.name
  return isTouchable(node) || node.children.length > 0 ? "" : node.value
}

/** WebKit labels a control with its icon's description and then its caption, which are often the same words. */
export const saidOnce = (control: ScreenNode): string => {
  const { label, children } = control
  const half = label.slice(0, label.length >> 1)
  // A name such as "Duran Duran" has a text inside that says the same.
  const isDoubled = label === `${half} ${half}` && /\p{L}/u.test(half) && !children.some((child) => child.label === label)
  return isDoubled && isInWebPage(control) ? half : label
}

/** The tick that marks a row as chosen or done. An app may give no other sign of that. */
export const isTick = ({ type, name, visible }: ScreenNode): boolean =>
  type === "Image" && visible !== false && /^checkmark\.(circle|square)(\.fill)?$/.test(name)

/** Whether a node's value adds to what `texts` say. WebKit gives a heading's level as the value of all that is in it. */
export const valueAdds = (node: ScreenNode, texts: ReadonlyArray<string>): boolean =>
  node.value !== "" &&
  !texts.some((text) => text === node.value || asSeen(text) === asSeen(node.value)) &&
  !(/^[1-6]$/.test(node.value) && ["Link", "StaticText", "Other"].includes(node.type) && isInWebPage(node))
