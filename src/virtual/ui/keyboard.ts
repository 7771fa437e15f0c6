import { centre, type Rect } from "../../screen/geometry.ts"
import { button, group, shape } from "./nodes.ts"
import { COLOR, type IconName } from "./theme.ts"
import { box, type Frame, type Handler, inset, type KeyPlane, LAYER, type Ui, type View } from "./view.ts"

const TOOLBAR_HEIGHT = 44
const GREY_KEY = "#adb3bc"

const keysHeight = (frame: Frame): number => (frame.height < 500 ? 160 : 224)
const padHeight = (frame: Frame): number => keysHeight(frame) + frame.bottom * (frame.height < 500 ? 1 : 2)

export const keyboardHeight = (ui: Ui): number => padHeight(ui.frame) + (ui.focus?.doneButton ? TOOLBAR_HEIGHT : 0)

/** The three upper rows of each plane. */
const ROWS: Readonly<Record<KeyPlane, ReadonlyArray<string>>> = {
  letters: ["qwertyuiop", "asdfghjkl", "zxcvbnm"],
  capitals: ["QWERTYUIOP", "ASDFGHJKL", "ZXCVBNM"],
  numbers: ["1234567890", '-/:;()$&@"', ".,?!'"],
  symbols: ["[]{}#%^*+=", "_\\|~<>€£¥•", ".,?!'"]
}

/** Shift lasts for one key. */
const typing =
  (text: string): Handler =>
  (ui) => {
    if (ui.keyPlane === "capitals") ui.keyPlane = "letters"
    ui.type(text)
  }

const turningTo =
  (plane: KeyPlane): Handler =>
  (ui) =>
    void (ui.keyPlane = plane)

const key = (type: string, label: string, rect: Rect, onTap: Handler, face: { icon?: IconName; text?: string } = {}): View => {
  const { x, y } = centre(rect)
  const letter = label.length === 1
  const cap = shape(inset(rect, 3, 5), {
    fill: letter || label === "space" ? COLOR.paper : GREY_KEY,
    radius: 5,
    text: face.icon === undefined ? (face.text ?? label) : "",
    size: letter ? 22 : 16,
    align: "center"
  })
  const parts = face.icon === undefined ? [cap] : [cap, shape(box(x - 11, y - 11, 22, 22), { icon: face.icon })]
  return group(type, rect, parts, { label, key: label, onTap })
}

/** The keyboard's own window, fully raised. */
export const keyboard = (ui: Ui): View => {
  const { frame } = ui
  const top = frame.height - padHeight(frame)
  const [unit, pitch] = [frame.inner / 10, (keysHeight(frame) - 8) / 4]
  const at = (line: number, column: number, span = 1): Rect =>
    box(Math.round(frame.side + column * unit), top + 6 + line * pitch, Math.floor(span * unit), pitch)
  const characters = ROWS[ui.keyPlane].flatMap((line, index) =>
    [...line].map((each, column) => key("Key", each, at(index, column + (10 - line.length) / 2), typing(each)))
  )
  const returnKey = ui.focus?.returnKey ?? "return"
  const lettered = ui.keyPlane === "letters" || ui.keyPlane === "capitals"
  const shifted = ({ letters: "capitals", capitals: "letters", numbers: "symbols", symbols: "numbers" } as const)[ui.keyPlane]
  const shiftFace = lettered ? ({ icon: "shift" } as const) : { text: shifted === "symbols" ? "#+=" : "123" }
  const forAddresses = lettered && ui.focus?.email ? ["@", "."] : []
  const keys = [
    ...characters,
    key("Button", "shift", at(2, 0, 1.3), turningTo(shifted), shiftFace),
    key("Key", "delete", at(2, 8.7, 1.3), typing("\b"), { icon: "erase" }),
    lettered
      ? key("Key", "numbers", at(3, 0, 2.5), turningTo("numbers"), { text: "123" })
      : key("Key", "letters", at(3, 0, 2.5), turningTo("letters"), { text: "ABC" }),
    key("Key", "space", at(3, 2.5, 5 - forAddresses.length), typing(" ")),
    ...forAddresses.map((each, nth) => key("Key", each, at(3, 5.5 + nth), typing(each))),
    { ...key("Button", returnKey, at(3, 7.5, 2.5), typing("\n")), name: returnKey.charAt(0).toUpperCase() + returnKey.slice(1) }
  ]
  const area = box(0, top, frame.width, keysHeight(frame))
  const pad = group("Other", { ...area, height: padHeight(frame) }, [group("Keyboard", area, [group("Other", area, keys)])], {
    name: "inputView",
    solid: true,
    look: { fill: "#d1d4da" }
  })
  const bar = box(0, top - TOOLBAR_HEIGHT, frame.width, TOOLBAR_HEIGHT)
  const place = box(frame.width - frame.side - 68, bar.y, 60, TOOLBAR_HEIGHT)
  const done = button("Done", place, () => ui.setFocus(undefined), { bold: true })
  const toolbar = group("Toolbar", bar, [done], { label: "Toolbar", key: "toolbar", solid: true, look: { fill: COLOR.grouped } })
  const height = keyboardHeight(ui)
  return group("Window", box(0, frame.height - height, frame.width, height), ui.focus?.doneButton ? [pad, toolbar] : [pad], {
    slot: "keyboard",
    layer: LAYER.keyboard
  })
}
