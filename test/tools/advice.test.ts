import { describe, expect, it } from "vitest"
import { ADVICE } from "../../src/core/advice.ts"
import * as catalogue from "../../src/tools/catalogue.ts"
import { box, button, fieldRow, group, node, type Page, row } from "../../src/virtual/builders.ts"
import { APPS, rig } from "../support/rig.ts"

type Rig = Awaited<ReturnType<typeof rig>>
type Call = [tool: string, input: object]

const label = (text: string) => ({ selector: { label: text } })
const list = (more: Partial<Page> = {}): Page => ({
  title: "List",
  rows: Array.from({ length: 60 }, (_, at) => row(`Row ${at}`)),
  ...more
})
const showing =
  (page: Page) =>
  ({ phone }: Rig) =>
    phone.show(page)
const under =
  (kind: object) =>
  ({ phone }: Rig) => {
    phone.show(list())
    phone.showAlert({ title: "Notice", buttons: ["Fine"], ...kind })
  }
const scrolled = async ({ call, phone }: Rig) => {
  phone.show(list())
  await call("pua_scroll_find", { ...label("Row 50"), through_list: true })
}
const basket = group("Other", box(0, 730, 393, 122), [button("Basket", box(16, 740, 361, 56))], { solid: true })
const popover = ({ phone }: Rig) => {
  let open = true
  const outside = node("Other", box(0, 0, 393, 852), {
    name: "PopoverDismissRegion",
    label: "dismiss popup",
    solid: true,
    onTap: () => (open = false)
  })
  phone.show(
    list({
      nodes: () =>
        open ? [outside, group("Popover", box(60, 380, 240, 120), [button("Block", box(76, 440, 208, 48))], { solid: true })] : []
    })
  )
}

/** How each failure comes about, the call that meets it, and its code. */
const FAILURES: Record<string, [before: (rig: Rig) => unknown, Call, code: string]> = {
  "a row below": [showing(list()), ["pua_tap", label("Row 40")], "offscreen_target"],
  "a row that the tree lacks": [showing(list({ reuse: true })), ["pua_tap", label("Row 50")], "no_such_element"],
  "a row above": [scrolled, ["pua_tap", label("Row 2")], "offscreen_target"],
  "a row under the app's bar": [showing(list({ nodes: [basket] })), ["pua_tap", label("Row 15")], "occluded_target"],
  "a row under a popover": [popover, ["pua_tap", label("Row 1")], "occluded_target"],
  "a row under an alert": [under({}), ["pua_tap", label("Row 1")], "occluded_target"],
  "a far row under a sheet": [under({ sheet: true }), ["pua_tap", label("Row 40")], "offscreen_target"],
  "a row under a system alert": [under({ system: true }), ["pua_tap", label("Row 1")], "no_such_element"],
  "a row under an alert that the tree lacks": [
    under({ system: true, inSource: false }),
    ["pua_tap", label("Row 1")],
    "occluded_target"
  ],
  "a search under an alert": [
    under({}),
    ["pua_scroll_find", { ...label("Row 40"), through_list: true }],
    "modal_requires_region"
  ],
  "a search of one swipe": [showing(list({ reuse: true })), ["pua_scroll_find", label("Row 55")], "search_exhausted"],
  "a launch under an alert": [under({ system: true }), ["pua_launch_app", { bundle_id: APPS.clock }], "occluded_target"],
  "typing under an alert": [
    async ({ call, phone }) => {
      phone.show({ title: "Form", rows: [fieldRow({ key: "name", label: "Name" }, 44)] })
      await call("pua_tap", label("Name"))
      phone.showAlert({ title: "Notice", buttons: ["Fine"], system: true })
    },
    ["pua_type_text", { text: "Ada" }],
    "no_focused_field"
  ],
  "a tab under the keyboard": [
    ({ call, phone }) => (phone.open(APPS.chat), call("pua_tap", { selector: { type: "SearchField" } })),
    ["pua_tap", { selector: { label: "Profile", type: "Button" } }],
    "occluded_target"
  ],
  "a write after one in doubt": [
    ({ call, phone }) => (phone.show(list()), phone.fault("POST /actions", "reset-after"), call("pua_tap", label("Row 1"))),
    ["pua_tap", label("Row 2")],
    "observation_required"
  ],
  "a garbled reply": [({ phone }) => phone.fault("GET /source", "garbage"), ["pua_observe", {}], "invalid_response"]
}

describe.each(Object.entries(FAILURES))("the advice for %s", (_, [before, first, code]) => {
  it("gets the call done, followed to the letter", async () => {
    const started = await rig()
    const { call } = started
    await before(started)
    let { error } = await call(...first)
    expect(error.code).toBe(code)
    const made = [JSON.stringify(first)]
    while (error !== undefined) {
      const { next_tool: tool, next_arguments: input = {}, use } = error.recovery
      const [x, y] = [error.tap_point?.x ?? 0, error.tap_point?.y ?? 0]
      expect([x >= 0 && x < 393 && y >= 0 && y < 852, made.includes(JSON.stringify([tool, input])), made.length < 4]).toEqual([
        true,
        false,
        true
      ])
      made.push(JSON.stringify([tool, input]))
      const followed = await call(tool, input)
      if (followed.alert) {
        expect([use === "coordinates", error.tap_point]).toEqual([false, undefined])
        await call("pua_alert", { button: followed.alert.buttons[0] })
      }
      error = followed.error ?? (await call(...first)).error
    }
  })
})

it("names only tools that exist", () => {
  const names = Object.values(catalogue).map((tool: any) => tool.name)
  expect(Object.values(ADVICE).filter((advice) => advice?.next_tool !== undefined && !names.includes(advice.next_tool))).toEqual(
    []
  )
})
