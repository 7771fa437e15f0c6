import { contains, padded, type Point, union } from "../geometry.ts"
import { isUnreadable, type Screen, treeOf } from "../screen.ts"
import { asSeen } from "../text.ts"
import { isControl, isField, type ScreenNode } from "../tree/node.ts"
import { spellsDigit } from "./wording.ts"

/** One character, or a digit with the letters that a telephone has under it. */
const KEY_LABEL = /^(?:\S|\d[\s,]*(?:[A-Z] ?){3,4})$/u

const FEWEST_KEYS = 9

/** "Digit 7" or "7 key". A list's rows can be called that too, so it counts only for a narrow button. */
const NUMBERED = /^(?:\p{L}+ ?\d|\d ?\p{L}+)$/u
const WIDEST_KEY = 160

const hasKeyLabel = ({ type, label, rect }: ScreenNode): boolean =>
  KEY_LABEL.test(asSeen(label)) || (type === "Button" && rect.width <= WIDEST_KEY && (NUMBERED.test(label) || spellsDigit(label)))

/** A key's text can be much smaller than the area that takes its touches. */
const KEY_REACH = 40

/** The keys of an app's own pad. A pad for secrets may leave them without labels, and a calendar's days are none. */
const padKeys = ({ tree, layout }: Screen): ReadonlyArray<ScreenNode> => {
  const drawn = tree.nodes.filter((node) => layout.place(node).box !== undefined && !isField(node))
  const labelled = drawn.filter(hasKeyLabel)
  const isCalendar = ["10", "11", "12"].every((day) => drawn.some(({ label }) => label === day))
  if (new Set(labelled.map(({ label }) => label)).size >= FEWEST_KEYS && !isCalendar) return labelled
  const blank = drawn.filter(({ type, label }) => (type === "Button" || type === "Key") && label === "")
  return blank.length >= FEWEST_KEYS ? blank : []
}

/** A row of a keyboard's letters, or a telephone key's, which OCR reads as one word. */
const KEY_ROW = /qwert|asdfg|^\d?(abc|def|ghi|jkl|mno|pqrs|tuv|wxyz)$/i
const FEWEST_KEYS_PICTURED = 3

/** OCR misses some keys, so where it has read a few, a touch that is on no word is taken to be on one. */
const mayBeOnPicturedKey = ({ picture }: Screen, at: Point): boolean => {
  const texts = [...(picture?.texts.keys() ?? [])]
  const isRow = ({ label }: ScreenNode): boolean => KEY_ROW.test(label.replaceAll(" ", ""))
  const isKey = (node: ScreenNode): boolean => isRow(node) || KEY_LABEL.test(node.label) || /^[\d •]+$/.test(node.label)
  const hasKeys = texts.some(isRow) || texts.filter(isKey).length >= FEWEST_KEYS_PICTURED
  return hasKeys && !texts.some((node) => !isKey(node) && contains(padded(node.rect, 8), at))
}

/** Whether a touch would put characters into a field: by the keyboard, by a pad, or by the menu that pastes. */
export const entersText = (screen: Screen, at: Point): boolean => {
  const { tree, layout } = screen
  const onKeyboard = layout.keyboard !== undefined && contains(layout.keyboard.box, at)
  const pressed = tree.nodes.findLast((node) => {
    const { box, layer } = layout.place(node)
    return isControl(node) && box !== undefined && contains(box, at) && (!onKeyboard || layer === layout.keyboard?.layer)
  })
  if (pressed?.type === "Key" || pressed?.type === "MenuItem") return true
  // Return, Cancel and their like enter nothing.
  if (pressed !== undefined && (isField(pressed) || (pressed.label !== "" && !hasKeyLabel(pressed)))) return false
  if (onKeyboard || mayBeOnPicturedKey(screen, at)) return true
  const keys = padKeys(treeOf(screen)).map(({ rect }) => rect)
  return keys.length > 0 && contains(padded(keys.reduce(union), KEY_REACH), at)
}

/** Whether a touch could spell out what is typed, as the keyboard's suggestions also do. On an unreadable screen, any could. */
export const mayBeOnKey = (screen: Screen | undefined, at: Point): boolean =>
  screen === undefined ||
  isUnreadable(screen) ||
  (screen.layout.keyboard !== undefined && contains(screen.layout.keyboard.box, at)) ||
  entersText(screen, at)
