import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { named } from "../../core/shapes.ts"
import { area, bottom, frameOf, type Rect, right, type Size } from "../../screen/geometry.ts"
import { contentOf, isControl, isField, isModal, isSwitch, type ScreenNode } from "../../screen/tree/node.ts"
import { parseSource } from "../../screen/tree/parse.ts"
import { backdrop } from "../ui/alert.ts"
import { field, shape, toggle } from "../ui/nodes.ts"
import { COLOR } from "../ui/theme.ts"
import { LAYER, type Look, type Ui, type View } from "../ui/view.ts"

type Captured = Omit<ScreenNode, "reported" | "order" | "depth" | "parent" | "children"> & {
  readonly children: ReadonlyArray<Captured>
}

/** A page source from a real phone, ready to be shown. */
export interface Capture {
  readonly bundleId: string
  readonly size: Size
  readonly root: Captured
}

type Loose = "label" | "name" | "value" | "placeholderValue" | "isEnabled" | "isVisible" | "traits"

interface JsonNode extends Partial<Readonly<Record<Loose, unknown>>> {
  readonly type: string
  readonly rect: Rect
  readonly children?: ReadonlyArray<JsonNode> | undefined
}

const loose = Schema.optional(Schema.Unknown)
const JsonNode: Schema.Schema<JsonNode> = Schema.Struct({
  type: Schema.String,
  rect: Schema.Struct({ x: Schema.Number, y: Schema.Number, width: Schema.Number, height: Schema.Number }),
  ...named(loose)<Loose>("label", "name", "value", "placeholderValue", "isEnabled", "isVisible", "traits"),
  children: Schema.optional(Schema.Array(Schema.suspend(() => JsonNode)))
})

const textOf = (value: unknown): string => (typeof value === "string" || typeof value === "number" ? `${value}` : "")

const fromJson = (node: JsonNode): Captured => ({
  type: node.type,
  rect: node.rect,
  label: textOf(node.label),
  name: textOf(node.name),
  value: textOf(node.value),
  placeholder: textOf(node.placeholderValue),
  enabled: Number(node.isEnabled ?? 1) === 1,
  selected: textOf(node.traits).includes("Selected"),
  visible: node.isVisible === undefined ? undefined : Number(node.isVisible) === 1,
  children: node.children?.map(fromJson) ?? []
})

const BLANK = { label: "", name: "", value: "", placeholder: "", enabled: true, selected: false, visible: true }

/** A fragment gets an application around it, of the smaller classic screen if it was evidently cut from one. */
const toCapture = (roots: ReadonlyArray<Captured>, bundleId = "com.example.capture"): Either.Either<Capture, string> => {
  const [first] = roots
  if (first === undefined) return Either.left("it has no XCUIElementType elements")
  const { rect } = first
  if (first.type === "Application" && area(rect) > 0) return Either.right({ bundleId, size: rect, root: first })
  const size =
    rect.width === 375 && bottom(rect) <= 667 && right(rect) <= 375 ? { width: 375, height: 667 } : { width: 414, height: 736 }
  const whole = first.type === "Any" || first.type === "Application"
  const root = whole ? first : { ...BLANK, type: "Application", label: "Capture", rect: frameOf(size), children: roots }
  return Either.right({ bundleId, size, root })
}

const isRoot = (node: ScreenNode): boolean => node.parent === undefined

const fromXml = (text: string): Either.Either<Capture, string> =>
  Either.flatMap(
    Either.mapLeft(parseSource(text), (fault) => fault.message),
    ({ bundleId, nodes }) => toCapture(nodes.filter(isRoot), bundleId)
  )

const ErrorReply = Schema.Struct({ error: Schema.String, message: loose })
const JsonSource = Schema.parseJson(
  Schema.Union(JsonNode, Schema.Struct({ value: Schema.Union(JsonNode, ErrorReply, Schema.String) }))
)

/** Reads WebDriverAgent's XML or JSON source format, bare or still inside its reply, or says what is wrong with it. */
export const readCapture = (source: string): Either.Either<Capture, string> => {
  const text = source.trim()
  if (!text.startsWith("{")) return fromXml(text)
  return Schema.decodeUnknownEither(JsonSource)(text).pipe(
    Either.mapLeft(() => "it is neither a JSON tree of nodes that each have a type and a rect, nor a reply that holds a source"),
    Either.flatMap((json) => {
      const value = "type" in json ? json : json.value
      if (typeof value === "string") return fromXml(value.trim())
      if ("type" in value) return toCapture([fromJson(value)])
      return Either.left(`it is an error reply from WebDriverAgent (${value.error}: ${textOf(value.message)}). Capture it again.`)
    })
  )
}

const COVERS: Record<string, number> = {
  NavigationBar: LAYER.bar,
  TabBar: LAYER.bar,
  Toolbar: LAYER.bar,
  Keyboard: LAYER.keyboard,
  Alert: LAYER.alert,
  Sheet: LAYER.alert
}

const lookOf = (node: Captured): Look | undefined => {
  if (node.type in COVERS) return { fill: COLOR.bar, radius: isModal(node) ? 14 : 0 }
  if (node.type === "Image") return node.children.length === 0 ? { fill: "#8a8a8e30", radius: 6 } : undefined
  if (node.children.some((child) => child.label !== "" || child.children.length > 0)) return undefined
  const size = Math.min(15, node.rect.height * 0.75)
  const text = node.label || node.value
  if (node.type === "StaticText") return { text, size, wrap: node.rect.height > 30 }
  return isControl(node) ? { text, size, color: COLOR.blue, align: "center" } : undefined
}

/** Fields take text and switches flip; the rest stays as captured. */
const behaviour = (node: Captured, key: string, ui: Ui): Partial<View> => {
  if (isField(node)) {
    const view = field({ key, type: node.type, placeholder: node.placeholder, initial: contentOf(node) }, node.rect, ui)
    return {
      field: view.field,
      slot: view.slot,
      look: view.children?.[0]?.look,
      value: key in ui.state.fields ? view.value : node.value
    }
  }
  if (!isSwitch(node)) return {}
  const on = (ui.state.switches[key] ??= node.value === "1")
  return { value: on ? "1" : "0", look: { text: on ? "On" : "Off", align: "end" }, onTap: toggle(key, node.rect, ui).onTap }
}

/** A capture has no stacking order. Bars and modals go on top; within a layer controls do, and then the smaller node. */
const toView = (node: Captured, key: string, base: number, ui: Ui): View => {
  const cover = node.visible === false ? undefined : COVERS[node.type]
  const floor = Math.max(base, cover ?? 0)
  const children = node.children.map((child, index) => toView(child, `${key}.${index}`, floor, ui))
  if (cover !== undefined && isModal(node)) children.unshift({ ...backdrop(ui.frame), layer: floor - 0.1 })
  const rank = cover !== undefined ? 0 : (isControl(node) ? 0.5 : 0) + 1 / (area(node.rect) + 3)
  const placed = { key, children, layer: floor + rank, solid: cover !== undefined, look: lookOf(node) }
  const { enabled, label, name, placeholder, rect, selected, type, value, visible } = node
  return { type, rect, label, name, value, placeholder, enabled, selected, visible, ...placed, ...behaviour(node, key, ui) }
}

/** Keys start with `prefix`, so that one capture's typed text and switches do not show in the next. */
export const captureView = (capture: Capture, prefix: string, ui: Ui): View => {
  const view = toView(capture.root, prefix, 0, ui)
  const paper = { ...shape(frameOf(capture.size), { fill: COLOR.paper }), layer: -1 }
  return { ...view, children: [paper, ...(view.children ?? [])] }
}
