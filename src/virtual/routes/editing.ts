import * as Schema from "effect/Schema"
import { centre } from "../../screen/geometry.ts"
import { nearest, subtree } from "../device/scene.ts"
import { bodyOf, type Call, gesture, locate, look, resolve, type Routes, write } from "../server/call.ts"
import { Refusal } from "../server/errors.ts"
import { WHEEL_STEP } from "../ui/rows.ts"
import type { Field } from "../ui/view.ts"

const Frequency = Schema.optional(Schema.Number)
const Text = Schema.optional(Schema.Union(Schema.String, Schema.Number, Schema.Array(Schema.String)))
const NewValue = Schema.Struct({ value: Text, text: Text, frequency: Frequency })
const Keys = Schema.Struct({ value: Schema.Array(Schema.String), frequency: Frequency })
const WheelStep = Schema.Struct({
  order: Schema.Lowercase.pipe(Schema.compose(Schema.Literal("next", "previous"))),
  value: Schema.optional(Schema.String),
  maxAttempts: Schema.optional(Schema.Number)
})
const Dismissal = Schema.Struct({ keyNames: Schema.optional(Schema.Array(Schema.String)) })

const type = async ({ agent, device, meter, quirks }: Call, text: string, frequency: number | undefined): Promise<void> => {
  await meter.spend((text.length * 1000) / (frequency || agent.number("maxTypingFrequency") || 60))
  await meter.charge("keystroke", text.length)
  device.type(quirks.garble(text))
}

/** Like XCTest, scrolls the element into view if need be, and taps its middle even when something covers it. */
const click = (call: Call): Promise<void> =>
  gesture(call, () => {
    const before = locate(call).element
    const scroll = nearest(before, (view) => view.scroll)?.view.scroll
    if (before.shown === undefined) scroll?.moveTo(scroll.offset + centre(before.rect).y - call.device.frame.height / 2)
    const { element, scene } = locate(call)
    const point = scene.hitPoint(element) ?? (element.shown && centre(element.shown))
    return point && { kind: "tap", ...point }
  })

const focus = async (call: Call, field: Field | undefined): Promise<void> => {
  if (field !== undefined && field.key === call.device.focus?.key) return
  await click(call)
  // XCTest looks for the element again, and fails if another has taken its place.
  if (field?.swapOnFocus) locate(call)
}

const setValue = async (call: Call): Promise<void> => {
  const { field, slider, wheel } = (await resolve(call)).element.view
  const { frequency, ...given } = bodyOf(call, NewValue)
  const parts = given.value ?? given.text
  if (parts === undefined) throw new Refusal("invalid argument", "Neither 'value' nor 'text' parameter is provided")
  const text = [parts].flat().join("")
  const { choices, sliders } = call.device.state
  if (wheel === undefined && slider === undefined) {
    await focus(call, field)
    return type(call, text, frequency)
  }
  const position = Number.parseFloat(text) || 0
  if (slider !== undefined && (position < 0 || position > 1))
    throw new Refusal("invalid argument", "Value of slider should be in 0..1 range")
  await gesture(call, () => {
    if (slider !== undefined) sliders[slider] = position
    if (wheel?.options.includes(text)) choices[wheel.key] = text
    return undefined
  })
}

const clear = async (call: Call): Promise<void> => {
  const { field } = (await resolve(call)).element.view
  const { fields } = call.device.state
  if (field === undefined || !(field.swapOnFocus || (fields[field.key] ?? field.initial))) return
  await focus(call, field)
  await call.meter.charge("event")
  await call.meter.charge("elementSnapshot")
  if (call.device.focus?.key === field.key && call.device.alerts.length === 0) fields[field.key] = ""
}

const selectOnWheel = async (call: Call): Promise<void> => {
  const { rect, view } = (await resolve(call)).element
  if (view.type !== "PickerWheel") throw new Refusal("invalid argument", `Expected a picker wheel, not ${view.type}`)
  const { maxAttempts = 25, order, value } = bodyOf(call, WheelStep)
  const { x, y } = centre(rect)
  let shown = view.value
  for (let attempt = 0; attempt < maxAttempts; attempt++) {
    await gesture(call, () => ({ kind: "tap", x, y: y + (order === "next" ? WHEEL_STEP : -WHEEL_STEP) }))
    const before = shown
    shown = (await resolve(call)).element.view.value
    if (shown === before) throw new Refusal("invalid element state", `Picker wheel value has not been changed from '${before}'`)
    if (value === undefined || shown === value) return
  }
  throw new Refusal(
    "invalid element state",
    `Cannot select the expected picker wheel value '${value}' after ${maxAttempts} attempts`
  )
}

/** Only keys count, not the toolbar above them, so the one way that this can work is by pressing Return. */
const dismissKeyboard = async (call: Call): Promise<void> => {
  const { keyNames = [] } = bodyOf(call, Dismissal)
  const { state } = call.device
  if (!state.keyboard) return
  const keys = look(call).elements.flatMap((element) => (element.view.type === "Keyboard" ? subtree(element) : []))
  const key = keys.find(({ view }) => keyNames.some((name) => name === view.name || name === view.label))
  if (key !== undefined) await gesture(call, () => ({ kind: "tap", ...centre(key.rect) }))
  if (!state.keyboard) return
  await call.meter.wait(3000)
  throw new Refusal("invalid element state", "Did not know how to dismiss the keyboard")
}

export const editingRoutes: Routes = {
  "POST /element/:id/click": write("session", async (call) => {
    await resolve(call)
    await click(call)
  }),
  "POST /element/:id/value": write("session", setValue),
  "POST /element/:id/clear": write("session", clear),
  "POST /wda/keys": write("session", (call) => {
    const { frequency, value } = bodyOf(call, Keys, "unknown error")
    return type(call, value.join(""), frequency)
  }),
  "POST /wda/pickerwheel/:id/select": write("session", selectOnWheel),
  "POST /wda/keyboard/dismiss": write("session", dismissKeyboard)
}
