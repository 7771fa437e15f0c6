import { describe, expect, it } from "vitest"
import { box, button, group, row, text } from "../../src/virtual/builders.ts"
import { EVERYDAY_QUIRKS } from "../../src/virtual/device/quirk-names.ts"
import { APPS, lines, rig } from "../support/rig.ts"
import { app, cell, el, FULL, navigationBar, table } from "../support/source.ts"

const hide = (source: string) => source.replaceAll(" x=", ' visible="false" x=')
const words = (observation: any) => lines(observation).map((line) => line.slice(line.indexOf(" ") + 1))
const view = (...children: Array<string>) => el("Other", "", FULL, ...children)
const label = (said: string, y: number) => el("StaticText", said, [20, y, 353, 30])
const press = (said: string, y: number) => el("Button", said, [20, y, 353, 50])

const INBOX = view(navigationBar("Inbox"), table(cell(200, "Invoice"), cell(400, "Receipt")))
const FRONT = [label("Results", 300), press("Close", 500)]

/** In each, "Invoice" is in the tree and is not drawn, and `FRONT` is. */
const PAGES = {
  "a page under a cover": app(hide(INBOX), view(...FRONT)),
  "a page under a sheet": app(hide(INBOX), view(el("Other", "", [0, 280, 393, 572], ...FRONT))),
  "a page in another window": el(
    "Application",
    { label: "Sample", bundleId: "com.example.sample" },
    FULL,
    el("Window", "", FULL, hide(INBOX)),
    el("Window", "", FULL, ...FRONT)
  ),
  "a list under results that come first": app(
    view(el("Other", "", [0, 103, 393, 749], ...FRONT), hide(table(cell(290, "Invoice"), cell(340, "Receipt"))))
  ),
  "a list under results of its own size": app(view(hide(table(cell(110, "Invoice"))), table(...FRONT))),
  "a tab with only a heading": app(view(view(hide(label("Invoice", 110))), view(...FRONT))),
  "the other tabs": app(view(view(hide(label("Invoice", 400))), view(...FRONT), view(hide(label("Profile", 600))))),
  "a hidden page that is listed piece by piece": app(
    view(hide(label("Invoice", 150)), FRONT[0]!, hide(press("Continue", 505)), FRONT[1]!)
  )
}

describe.each(Object.entries(PAGES))("%s", (_, source) => {
  it("is not listed, met or touched, at the cost of one lookup", async () => {
    const { call, phone, routes, writes } = await rig({ source })
    await call("pua_ready", { screenshot: false })
    phone.clearLogs()
    expect(words(await call("pua_observe"))).toEqual(["text Results", "button Close"])
    expect(routes().filter((route) => route === "POST /elements")).toHaveLength(1)
    const selector = { label: "Invoice" }
    expect((await call("pua_wait", { selector, timeout_seconds: 0 })).error.code).toBe("postcondition_failed")
    expect((await call("pua_find", { selector })).elements[0]).toMatchObject({ visible: false })
    const { error } = await call("pua_tap", { selector })
    expect([error.code, error.tap_point, writes()]).toEqual(["occluded_target", undefined, []])
    expect((await call("pua_tap", { selector: { label: "Close" }, expect: { label: "Results" } })).verified).toBe(true)
  })
})

it("takes the title, and a label that both pages have, from the page in front", async () => {
  const front = view(navigationBar("Plans"), press("Continue", 500))
  const { call, phone } = await rig({ source: app(hide(view(navigationBar("Welcome"), press("Continue", 700))), front) })
  const { outline } = await call("pua_observe")
  await call("pua_tap", { selector: { label: "Continue" } })
  expect(phone.touches).toMatchObject([{ y: 525 }])
  phone.showSource(app(front))
  expect((await call("pua_observe")).outline).toBe(outline)
})

it("calls a view that was hidden in place gone, and a page that is only covered not", async () => {
  const { call, phone } = await rig({ source: PAGES["the other tabs"] })
  const gone = () => call("pua_wait", { selector: { label: "Invoice" }, gone: true, timeout_seconds: 0 })
  expect((await gone()).verified).toBe(true)
  phone.showSource(PAGES["a page under a sheet"])
  expect((await gone()).error.code).toBe("postcondition_failed")
})

it("meets no expectation with what lies behind an alert", async () => {
  const { call, phone } = await rig({ app: APPS.settings })
  phone.showAlert({ title: "Sure?" })
  expect((await call("pua_wait", { selector: { label: "General" }, timeout_seconds: 0 })).error.code).toBe("postcondition_failed")
})

it("asks one by one where predicates are refused, and claims nothing where the phone cannot say", async () => {
  const { call, phone } = await rig({
    source: PAGES["a page under a cover"],
    quirks: [...EVERYDAY_QUIRKS, "compoundPredicatesRefused"]
  })
  expect(words(await call("pua_observe"))).toEqual(["text Results", "button Close"])
  phone.fault("POST /elements", "error", { times: 99 })
  expect(words(await call("pua_observe"))).toContain("cell Invoice [may be hidden]")
  expect((await call("pua_wait", { selector: { label: "Invoice" }, timeout_seconds: 0 })).error.code).toBe("postcondition_failed")
})

it("refuses a row under a menu, although the phone calls both visible", async () => {
  const rows = view(press("Rent", 380), press("Loan", 435), press("Fuel", 600))
  const menu = el(
    "Other",
    "",
    [20, 420, 353, 130],
    el("Button", "Own account", [40, 430, 313, 52]),
    el("Button", "Abroad", [40, 486, 313, 52])
  )
  const { call, phone } = await rig({ source: app(view(rows, menu)) })
  expect((await call("pua_tap", { selector: { label: "Loan" } })).error.code).toBe("occluded_target")
  await call("pua_tap", { selector: { label: "Own account" } })
  expect(phone.touches).toMatchObject([{ control: { label: "Own account" } }])
})

it("asks nothing where nothing competes", async () => {
  const header = view(label("Monday", 110))
  const { call, phone, routes } = await rig({
    source: app(view(view(table(cell(300, "Steps"), cell(740, "Sleep"))), header, press("Add", 750)))
  })
  await call("pua_observe")
  for (const bundleId of Object.values(APPS)) {
    phone.open(bundleId)
    await call("pua_observe")
  }
  expect(routes()).not.toContain("POST /elements")
})

it("touches the part that shows of a control whose centre is off screen", async () => {
  const { call, phone } = await rig({
    source: app(
      el("ScrollView", "", FULL, el("Button", "Card", [360, 300, 200, 100]), el("Button", "Sliver", [389, 500, 200, 100]))
    )
  })
  await call("pua_tap", { selector: { label: "Card" } })
  expect(phone.touches).toMatchObject([{ x: 376.5, control: { label: "Card" } }])
  expect((await call("pua_tap", { selector: { label: "Sliver" } })).error.code).toBe("offscreen_target")
})

it("counts points from the corner of an inset window, in touches and in pictures", async () => {
  const { call, library, phone } = await rig()
  phone.state.window = { origin: { x: 300, y: 100 }, display: { width: 1180, height: 1000 } }
  const keys = group("Other", box(0, 200, 393, 300), [
    button("Archive", box(10, 200, 70, 44)),
    button("Discard", box(310, 300, 70, 44)),
    text("Draft", box(10, 400, 90, 20))
  ])
  phone.show({ title: "Mail", rows: [row("Invoice")], nodes: [keys] })
  await call("pua_tap", { selector: { label: "Archive" } })
  const [x, y] = (await call("pua_find", { selector: { label: "Discard" } })).elements[0].tap
  await call("pua_tap", { x, y })
  expect(phone.touches.map(({ control }) => control?.label)).toEqual(["Archive", "Discard"])
  const { image } = await library().call("pua_observe", { mode: "screenshot" })
  expect([image.width * image.pixel_to_point[0], image.height * image.pixel_to_point[1]].map(Math.round)).toEqual([393, 852])
  expect(image.pixel_to_point[0]).toBeCloseTo(image.pixel_to_point[1], 2)
})
