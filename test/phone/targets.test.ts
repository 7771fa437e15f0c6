import { describe, expect, it } from "vitest"
import { aimAt } from "../../src/screen/cover/aim.ts"
import { box, EVERYDAY_QUIRKS, node, row } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig } from "../support/rig.ts"
import { app, cell, el, FULL, navigationBar, screenOf, table } from "../support/source.ts"

const aim = (source: string, label: string) => {
  const screen = screenOf(source)
  return aimAt(
    screen,
    screen.tree.nodes.find((each) => each.label === label)!
  ) as any
}

describe("a lookup that fails as stale", () => {
  it.each([1, 2])("is made again (%i times in a row)", async (times) => {
    const { call, phone } = await rig({ app: APPS.settings, quirks: [] })
    phone.fault("POST /elements", "error", { error: "stale element reference", times })
    await call("pua_tap", { selector: { label: "General" } })
    expect(phone.state.page).toBe("General")
  })
})

describe("a text that is not hittable", () => {
  it("is judged by its row, and touched itself", async () => {
    const { call, phone } = await rig()
    phone.show({ title: "Bills", rows: [row("Water", { subtitle: "3.50" })] })
    await call("pua_tap", { selector: { label: "3.50" } })
    expect(phone.touches).toMatchObject([{ node: { label: "3.50" } }])
  })

  it("is not touched under something that leaves the middle of its row free", async () => {
    const { call, phone } = await rig()
    const badge = node("Other", box(0, 90, 120, 120), { solid: true })
    phone.show({ title: "Bills", rows: [row("Water", { subtitle: "3.50" })], nodes: [badge] })
    expect([(await call("pua_tap", { selector: { label: "3.50" } })).error.code, phone.touches]).toEqual(["occluded_target", []])
  })
})

it("finds a label by its frame when the page source has dropped one of its characters", async () => {
  const { call, phone } = await rig()
  phone.show({ title: "Files", rows: [row("Re\u0007port")] })
  await call("pua_tap", { selector: { label: "Report" } })
  expect(phone.touches).toHaveLength(1)
})

it("taps a key, and a button beside the keyboard, where the page source misplaces the keyboard", async () => {
  const { call, phone } = await rig({ app: APPS.notes, quirks: [...EVERYDAY_QUIRKS, "keyboardFrameDiffers"] })
  await call("pua_type_text", { selector: { type: "TextView" }, text: "a" })
  expect((await call("pua_tap", { selector: { type: "Key", label: "g" } })).error).toBeUndefined()
  expect(phone.touches.at(-1)).toMatchObject({ node: { label: "g" } })
})

describe("the margins of bars", () => {
  const glass = el("Toolbar", "", FULL, el("SearchField", "Search", [28, 780, 337, 44]))
  const rows = (y: number) => table(el("Cell", "Row", [0, y, 393, 52]))

  it("keep a finger 24 points above a glass bar", () => {
    expect(aim(app(rows(732), glass), "Row").point.y).toBeLessThan(756)
    expect(aim(app(rows(760), glass), "Row")).toEqual({ coveredBy: "Toolbar" })
    expect(aim(app(rows(732), glass), "Search").point).toEqual({ x: 196.5, y: 802 })
  })

  it("keep it 12 points above a tab bar's buttons, and out of the status bar", () => {
    const tabs = el(
      "TabBar",
      "",
      [0, 769, 393, 83],
      el("Button", "A", [25, 773, 170, 54]),
      el("Button", "B", [200, 773, 170, 54])
    )
    expect(aim(app(rows(740), tabs), "Row").point.y).toBeLessThan(761)
    expect(aim(app(rows(20)), "Row").point.y).toBeGreaterThan(54)
  })

  it("let every row of Settings be reached, with no tap swallowed", async () => {
    const { call, phone } = await rig({ app: APPS.settings })
    const label = phone.state.settingsRows.at(-1)!.title
    await call("pua_batch", {
      steps: [
        { op: "scroll_find", args: { selector: { label }, through_list: true } },
        { op: "tap", args: { selector: { label } } }
      ]
    })
    expect([phone.state.page, phone.touches.filter(({ swallowed }) => swallowed)]).toEqual([label, []])
  })
})

describe("the bars of a page", () => {
  const tabs = el("TabBar", "", [0, 769, 393, 83], el("Button", "Cart", [260, 773, 100, 54]))
  const sheet = el(
    "Other",
    "",
    [0, 62, 393, 790],
    el("Button", "Close", [335, 66, 44, 36]),
    el("Button", "Continue", [40, 776, 300, 44])
  )

  it("cover nothing in a sheet that lies over it", () => {
    const source = app(el("Other", "", FULL, navigationBar("Shop"), el("Button", "Old", [40, 300, 300, 44]), tabs), sheet)
    expect([aim(source, "Close"), aim(source, "Continue")]).toEqual([{ point: { x: 357, y: 84 } }, { point: { x: 190, y: 798 } }])
  })

  it("still cover a list that only comes after them", () => {
    const source = app(el("Other", "", FULL, navigationBar("Shop")), el("Other", "", FULL, table(cell(52, "Under"))))
    expect(aim(source, "Under")).toEqual({ coveredBy: "NavigationBar" })
  })
})

it("aims at the text of a wide row whose middle is blank", () => {
  const source = app(el("Button", "Account", [0, 200, 393, 50], el("StaticText", "Account", [16, 214, 80, 22])))
  expect(aim(source, "Account").point).toEqual({ x: 56, y: 225 })
})

it("a text is looked up without its row once the app's texts have been hittable, until one is not", async () => {
  const { call, phone } = await rig({ quirks: [] })
  phone.show({ title: "Shelf", rows: [row("Maps"), row("Atlases")] })
  const tap = async () => {
    phone.clearLogs()
    await call("pua_tap", { selector: { label: "Maps", type: "StaticText" } })
    expect(phone.touches).toMatchObject([{ rowTexts: ["Maps"] }])
    const lookups = phone.requests.filter(({ route }) => route === "POST /elements")
    return lookups.map(({ body }) => JSON.stringify(body).includes("type == 'XCUIElementTypeCell'"))
  }
  expect([await tap(), await tap()]).toEqual([[true], [false]])
  phone.state.quirks.push("textNotHittable")
  expect([await tap(), await tap()]).toEqual([[false, true], [true]])
})
