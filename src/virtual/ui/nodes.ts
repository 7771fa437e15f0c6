import type { Rect } from "../../screen/geometry.ts"
import { textWidth } from "./text.ts"
import { COLOR, type IconName } from "./theme.ts"
import { box, type Field, type Handler, inset, type Look, type Ui, type View } from "./view.ts"

type Details = Partial<Omit<View, "type" | "rect">>

const SEE_THROUGH = new Set(["Other", "Window", "StaticText", "Image", "ActivityIndicator"])

/** Any element at any rect, drawn as its label or value. Wrappers, texts and images cover nothing unless they are made `solid`. */
export const node = (type: string, rect: Rect, details: Details = {}): View => ({
  type,
  rect,
  solid: !SEE_THROUGH.has(type),
  ...(details.children === undefined && { look: { text: details.label ?? details.value ?? "" } }),
  ...details
})

/** An element that holds others. */
export const group = (type: string, rect: Rect, children: ReadonlyArray<View>, details: Details = {}): View => ({
  type,
  rect,
  children,
  ...details
})

/** Decoration, which the page source leaves out. */
export const shape = (rect: Rect, look: Look): View => ({ type: "Other", rect, look, ghost: true })

/** Like a real label, a single line takes only as much of `rect` as its text needs. */
export const text = (label: string, rect: Rect, look: Look = {}): View => {
  const width = look.wrap ? rect.width : Math.min(rect.width, textWidth(label, (look.size ?? 17) * (look.bold ? 1.04 : 1)))
  const x = rect.x + (rect.width - width) * { start: 0, center: 0.5, end: 1 }[look.align ?? "start"]
  return { type: "StaticText", rect: { ...rect, x, width }, label, value: label, look: { ...look, text: label } }
}

/** A button that shows its label. */
export const button = (label: string, rect: Rect, onTap?: Handler, look: Look = {}): View => ({
  type: "Button",
  rect,
  label,
  key: label,
  solid: true,
  onTap,
  look: { text: label, color: COLOR.blue, align: "center", ...look }
})

/** The look of a page's main button. */
export const FILLED: Look = { fill: COLOR.blue, color: COLOR.paper, radius: 12, bold: true }

/** A white line drawing on a coloured tile. */
export const tile = (icon: IconName, fill: string, rect: Rect, radius = rect.width * 0.23): View =>
  group("Image", rect, [shape(inset(rect, rect.width * 0.17, rect.width * 0.17), { icon, color: COLOR.paper })], {
    look: { fill, radius }
  })

/** A switch whose state is `state.switches[key]`. */
export const toggle = (key: string, rect: Rect, ui: Ui, label?: string): View => {
  const on = ui.state.switches[key] ?? false
  const knob = box(rect.x + (on ? rect.width - rect.height : 0), rect.y, rect.height, rect.height)
  return group("Switch", rect, [shape(inset(knob, 2, 2), { fill: COLOR.paper, radius: rect.height / 2 - 2 })], {
    key,
    label,
    value: on ? "1" : "0",
    look: { fill: on ? COLOR.green : COLOR.well, radius: rect.height / 2 },
    onTap: ({ state }) => void (state.switches[key] = !on)
  })
}

/** A field, and how it is shown. */
export interface FieldOptions extends Field {
  /** TextField unless given; SecureTextField, SearchField and TextView are the others. */
  readonly type?: string
  readonly label?: string
  readonly placeholder?: string
  readonly fill?: string
}

/** A text field whose text is `state.fields[key]`. */
export const field = (options: FieldOptions, rect: Rect, ui: Ui): View => {
  const { key, label, placeholder, type = "TextField", fill = COLOR.grouped } = options
  const content = ui.state.fields[key] ?? options.initial ?? ""
  const shown = type === "SecureTextField" ? "•".repeat(content.length) : content
  const multiline = type === "TextView"
  const writing = shape(inset(rect, 12, multiline ? 8 : 0), {
    text: shown === "" ? (placeholder ?? "") : shown + (ui.focus?.key === key ? "|" : ""),
    color: shown === "" ? COLOR.muted : COLOR.ink,
    wrap: multiline
  })
  const swapOnFocus = (options.swapOnFocus ?? type === "SearchField") && ui.state.quirks.includes("swapOnFocus")
  return group(type, rect, [writing], {
    key,
    slot: swapOnFocus && ui.focus?.key === key ? `${key} with focus` : undefined,
    label,
    placeholder,
    value: shown === "" ? placeholder : shown,
    solid: true,
    field: { multiline, ...options, swapOnFocus },
    look: { fill, radius: 10 }
  })
}
