import { bottom, centre, type Rect, right } from "../../screen/geometry.ts"
import { button, field, type FieldOptions, group, node, shape, text, tile, toggle } from "./nodes.ts"
import { deletable } from "./swiping.ts"
import { textHeight, textWidth } from "./text.ts"
import { COLOR, type IconName } from "./theme.ts"
import { box, type Handler, inset, type Look, type Page, type Row, type Ui, type View, type Wheel } from "./view.ts"

export const WHEEL_STEP = 34

/** A white cell with a hairline under it. */
export const cell = (rect: Rect, children: ReadonlyArray<View>, details: Partial<View> = {}): View => {
  const rule = node("Other", box(rect.x + 16, bottom(rect) - 1, rect.width - 16, 1), { look: { fill: COLOR.rule } })
  return group("Cell", rect, [...children, rule], { look: { fill: COLOR.paper }, ...details })
}

/** What a row has besides its title. */
export interface RowOptions {
  /** The title unless given. */
  readonly key?: string
  readonly subtitle?: string
  /** Grey text at the far end. */
  readonly detail?: string
  readonly icon?: IconName
  readonly tint?: string
  readonly height?: number
  /** The cell has no label: only its children have texts. */
  readonly unlabelled?: boolean
  readonly opens?: Page
  readonly onTap?: Handler
  readonly onLongPress?: Handler
  /** Lets a `row` be deleted by a leftward swipe. */
  readonly onDelete?: Handler
}

/** A row's icon, title and subtitle, clear of `reserved` points at the far end. */
const leading = (title: string, { icon, subtitle, tint }: RowOptions, rect: Rect, reserved: number): ReadonlyArray<View> => {
  const side = subtitle === undefined ? 29 : 42
  const x = rect.x + 16 + (icon === undefined ? 0 : side + 14)
  const { y } = centre(rect)
  const width = right(rect) - reserved - x
  return [
    ...(icon === undefined ? [] : [tile(icon, tint ?? COLOR.blue, box(rect.x + 16, Math.round(y - side / 2), side, side))]),
    text(title, box(x, Math.round(y) - (subtitle === undefined ? 11 : 21), width, 22)),
    ...(subtitle === undefined ? [] : [text(subtitle, box(x, Math.round(y) + 2, width, 18), { size: 14, color: COLOR.muted })])
  ]
}

const heightOf = (options: RowOptions): number => options.height ?? (options.subtitle === undefined ? 44 : 64)

/** A row with a title, as in Settings. */
export const row = (title: string, options: RowOptions = {}): Row => ({
  height: heightOf(options),
  draw: (rect, ui) => {
    const { detail, onDelete, opens, unlabelled } = options
    const y = Math.round(centre(rect).y)
    const end = opens === undefined ? 16 : 38
    const detailWidth = detail === undefined ? 0 : Math.min(textWidth(detail, 17), rect.width / 2)
    const children = [...leading(title, options, rect, end + detailWidth + 8)]
    if (detail !== undefined) {
      children.push(
        text(detail, box(right(rect) - end - detailWidth, y - 11, detailWidth, 22), { color: COLOR.muted, align: "end" })
      )
    }
    if (opens !== undefined) {
      const look: Look = { icon: "forward", color: COLOR.faint }
      children.push(node("Image", box(right(rect) - 32, y - 9, 18, 18), { name: "chevron", look }))
    }
    const view = cell(rect, children, {
      key: options.key ?? title,
      label: unlabelled ? undefined : title,
      onTap: opens === undefined ? options.onTap : (ui) => ui.push(opens),
      onLongPress: options.onLongPress
    })
    return onDelete === undefined ? view : deletable(view, onDelete, ui)
  }
})

/** The title of a section. */
export const header = (title: string): Row => ({
  height: 44,
  draw: (rect) =>
    group("Other", rect, [text(title, box(rect.x + 16, rect.y + 20, rect.width - 32, 18), { size: 13, color: COLOR.muted })], {
      label: title,
      key: `header:${title}`
    })
})

/** Empty space between sections. */
export const gap = (height = 24): Row => ({ height, draw: (rect) => node("Other", rect) })

/** Text that wraps over as many lines as it needs. */
export const paragraph = (content: string, ui: Ui, look: Look = {}): Row => ({
  height: textHeight(content, look.size ?? 17, ui.frame.inner - 32) + 16,
  draw: (rect) => text(content, inset(rect, 16, 8), { ...look, wrap: true })
})

/** With `nested`, the shape that iOS 17 gives: a row-wide Switch that ignores touches, around a nameless one that works. */
export const switchRow = (title: string, options: RowOptions & { readonly nested?: boolean } = {}): Row => ({
  height: heightOf(options),
  draw: (rect, ui) => {
    const { key = title, nested, onLongPress } = options
    const control = toggle(key, box(right(rect) - 67, Math.round(centre(rect).y) - 16, 51, 31), ui, nested ? undefined : title)
    const parts = [...leading(title, options, rect, 75), control]
    const children = nested ? [group("Switch", rect, parts, { label: title, value: control.value })] : parts
    return cell(rect, children, { key, label: nested ? undefined : title, onLongPress })
  }
})

/** A slider whose position, from 0 to 1, is `state.sliders[label]`. */
export const sliderRow = (label: string): Row => ({
  height: 56,
  draw: (rect, ui) => {
    const position = ui.state.sliders[label] ?? 0.5
    const track = inset(rect, 24, 12)
    const filled = track.width * position
    const parts = [
      shape(inset(track, 0, 14), { fill: COLOR.well, radius: 2 }),
      shape({ ...inset(track, 0, 14), width: filled }, { fill: COLOR.blue, radius: 2 }),
      shape(box(track.x + filled - 14, track.y + 2, 28, 28), { fill: COLOR.rule, radius: 14 }),
      shape(box(track.x + filled - 13, track.y + 3, 26, 26), { fill: COLOR.paper, radius: 13 })
    ]
    const value = `${Math.round(position * 100)}%`
    return cell(rect, [group("Slider", track, parts, { key: label, label, value, slider: label })], { key: label })
  }
})

/** A segmented control whose choice is `state.choices[key]`. */
export const segmentedRow = (key: string, options: ReadonlyArray<string>): Row => ({
  height: 56,
  draw: (rect, ui) => {
    const well = inset(rect, 16, 11)
    const width = Math.floor((well.width - 4) / options.length)
    const segments = options.map((option, index): View => {
      const selected = option === (ui.state.choices[key] ?? options[0])
      const place = box(well.x + 2 + index * width, well.y + 2, width, well.height - 4)
      const look = { size: 14, color: COLOR.ink, ...(selected && { fill: COLOR.paper, radius: 7, bold: true }) }
      const choose: Handler = ({ state }) => void (state.choices[key] = option)
      return { ...button(option, place, choose, look), selected, value: selected ? "1" : undefined }
    })
    return cell(rect, [group("SegmentedControl", well, segments, { name: key, look: { fill: COLOR.well, radius: 9 } })], { key })
  }
})

export const wheelIndex = (wheel: Wheel, ui: Ui): number => Math.max(0, wheel.options.indexOf(ui.state.choices[wheel.key] ?? ""))

const wheelView = (wheel: Wheel, rect: Rect, ui: Ui): View => {
  const index = wheelIndex(wheel, ui)
  const faces = [-2, -1, 0, 1, 2].map((step) =>
    shape(box(rect.x, centre(rect).y + (step - 0.5) * WHEEL_STEP, rect.width, WHEEL_STEP), {
      text: wheel.options[index + step] ?? "",
      size: 23 - Math.abs(step) * 2,
      color: [COLOR.ink, COLOR.muted][Math.abs(step)] ?? COLOR.faint,
      align: "center"
    })
  )
  const value = [wheel.options[index], wheel.unit].filter((part) => part !== undefined).join(" ")
  return group("PickerWheel", rect, faces, { key: wheel.key, value, wheel })
}

/** Nameless picker wheels, side by side. */
export const wheelsRow = (...wheels: ReadonlyArray<Wheel>): Row => ({
  height: 216,
  draw: (rect, ui) => {
    const width = Math.min(100, Math.floor(rect.width / wheels.length))
    const left = Math.round(centre(rect).x - (width * wheels.length) / 2)
    const band = shape(inset(rect, 16, (rect.height - WHEEL_STEP) / 2), { fill: COLOR.grouped, radius: 8 })
    const views = wheels.map((wheel, index) => wheelView(wheel, box(left + index * width, rect.y, width, rect.height), ui))
    return group("Picker", rect, [band, ...views], { look: { fill: COLOR.paper } })
  }
})

/** A row that holds a text field. */
export const fieldRow = (options: FieldOptions, height = 56): Row => ({
  height,
  draw: (rect, ui) => field(options, inset(rect, 16, 6), ui)
})

/** A row that holds one button. */
export const buttonRow = (label: string, onTap?: Handler, look: Look = { fill: COLOR.paper, radius: 12 }): Row => ({
  height: 60,
  draw: (rect) => button(label, inset(rect, 16, 6), onTap, look)
})
