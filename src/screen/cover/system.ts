// What iOS itself lays over an app's content: bars, sheets, popovers, alerts and the keyboard.
import { bottom, isWide, type Rect, type Size } from "../geometry.ts"
import { closest, isScroller, type ScreenNode, type Tree } from "../tree/node.ts"

/** From the lowest to the highest. Document order says nothing about that. */
export const LAYER = {
  NavigationBar: 1,
  TabBar: 1,
  Toolbar: 1,
  StatusBar: 2,
  Popover: 3,
  Sheet: 3,
  Alert: 4,
  Keyboard: 5
} as const

export type SystemCover = keyof typeof LAYER

export const COVER_TYPES: ReadonlyArray<string> = Object.keys(LAYER)

const isCoverType = (type: string): type is SystemCover => Object.hasOwn(LAYER, type)

/** It fills the screen behind a popover, and a tap on it closes the popover. */
export const closesPopover = (node: ScreenNode): boolean => node.name === "PopoverDismissRegion"

/** Which kind of cover a node is, if any. `before` is the node before it in document order. */
export const systemCoverOf = (node: ScreenNode, before: ScreenNode | undefined, viewport: Size): SystemCover | undefined => {
  const { type, rect, parent } = node
  if (!isCoverType(type)) return before !== undefined && before.parent === parent && closesPopover(before) ? "Popover" : undefined
  // Some apps have a "toolbar" that spans the screen and only holds floating buttons.
  return LAYER[type] === 1 && rect.height > viewport.height / 2 ? undefined : type
}

const isInputView = ({ name }: ScreenNode): boolean => name === "inputView" || name === "SystemInputAssistantView"

const STRIP_HEIGHT = 60
/** The rounded top of the panel that the keys lie on. */
const PANEL_EDGE = 25

/** The strip of suggestions is no part of the Keyboard node, and can be in another window. */
const isStripOf = (keyboard: ScreenNode, node: ScreenNode): boolean => {
  const { rect } = node
  if (rect.width < keyboard.rect.width || rect.y >= keyboard.rect.y || keyboard.rect.y - rect.y > STRIP_HEIGHT) return false
  const isBesideKeys = node.type === "Other" && node.parent === keyboard.parent && node.parent?.type !== "Window"
  return (
    isInputView(node) ||
    (bottom(rect) === keyboard.rect.y && (isScroller(node) || isBesideKeys || node.name === "Typing Predictions"))
  )
}

export interface KeyboardParts {
  /** The windows and strips in which everything is on the keyboard's layer. */
  readonly parts: ReadonlySet<ScreenNode>
  /** Where the keyboard begins, with its strip. */
  readonly top: number
}

export const keyboardPartsOf = ({ nodes }: Tree): KeyboardParts => {
  const keyboard = nodes.find((node) => node.type === "Keyboard")
  if (keyboard === undefined) return { parts: new Set(), top: Infinity }
  const page = nodes.find((node) => node.type === "Window")
  const strips = nodes.filter((node) => isStripOf(keyboard, node))
  const windows = nodes
    .filter((node) => node.type === "Keyboard" || isInputView(node))
    .flatMap((node) => closest(node, (each) => each.type === "Window" && each !== page) ?? [])
  const panel = closest(keyboard, ({ rect }) => rect.y < keyboard.rect.y)
  const edges = panel !== undefined && keyboard.rect.y - panel.rect.y <= PANEL_EDGE ? [panel, ...strips] : strips
  return { parts: new Set([...windows, ...strips]), top: edges.reduce((top, { rect }) => Math.min(top, rect.y), keyboard.rect.y) }
}

/** A bar that starts no lower than the status bar ends is drawn up to the top of the screen. */
const STATUS_BAR_HEIGHT = 70
const HOME_INDICATOR_STRIP = 100

/** All that a cover is drawn over, which can be more than its frame. */
export const footprintOf = ({ type, rect }: ScreenNode, screen: Size, keyboardTop: number): Rect => {
  if (type === "NavigationBar" && rect.y > 0 && rect.y <= STATUS_BAR_HEIGHT) return { ...rect, y: 0, height: bottom(rect) }
  // The Keyboard node stops short of the strip that holds the emoji and dictation buttons.
  const docked = type === "Keyboard" && rect.width >= screen.width && screen.height - bottom(rect) < HOME_INDICATOR_STRIP
  const y = Math.min(rect.y, keyboardTop)
  return docked ? { ...rect, y, height: screen.height - y } : rect
}

/** Where the status bar takes taps, if it is showing. It is seldom in an app's tree. */
export const statusBandOf = ({ origin }: Tree, viewport: Size): Rect => ({
  x: 0,
  y: 0,
  width: viewport.width,
  height: isWide(viewport) || (origin?.y ?? 0) > 0 ? 0 : viewport.height >= 800 && viewport.width < 500 ? 54 : 20
})
