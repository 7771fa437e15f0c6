import { describe, expect, it } from "vitest"
import { EVERYDAY_QUIRKS, pagerRow, row, sliderRow } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig } from "../support/rig.ts"

const entries = (count: number) =>
  Array.from({ length: count }, (_, at) => ({ payee: `Payee ${at}`, date: "1 Jan", amount: `-${at}.25` }))
const ledger = (count: number, ...quirks: Array<any>) =>
  rig({ app: APPS.ledger, ledgerRows: entries(count), quirks: [...EVERYDAY_QUIRKS, ...quirks] })
const payees = (result: any) => result.rows.slice(1).map((each: any) => each.texts[0])
const EXACT = "POST /wda/dragfromtoforduration"

describe("an export", () => {
  it("glides, with one read for each drag and no wait for the cool-off", async () => {
    const { call, phone, writes, routes } = await ledger(120)
    expect(payees(await call("pua_collect_list", { max_pages: 40 }))).toEqual(entries(120).map(({ payee }) => payee))
    expect(new Set(writes().map(({ route }) => route))).toEqual(new Set(["POST /actions"]))
    expect(phone.touches.filter(({ speed }) => speed! > 300)).toEqual([])
    // A drag that runs into either end needs a second read.
    expect(routes().filter((route) => route === "GET /source").length).toBeLessThan(writes().length + 8)
    expect(phone.requests.filter(({ waitedMs }) => waitedMs > 0)).toEqual([])
  })

  it.each([
    ["a glide flings", ["glideFlings"]],
    ["a glide flings and half of the exact drags are ignored", ["glideFlings", "exactDragIgnored"]],
    ["every drag flings", ["alwaysFlings"]],
    ["a touch needs a whole snapshot", ["shallowGesturesIgnored"]]
  ])("goes back for missed rows, and is exact, where %s", async (_, quirks) => {
    const { call } = await ledger(120, ...quirks)
    const result = await call("pua_collect_list", { max_pages: 200 })
    expect([result.complete, payees(result)]).toEqual([true, entries(120).map(({ payee }) => payee)])
  })

  it("uses the exact drag from then on in that app alone, in any process", async () => {
    const { call, library, phone, writes } = await ledger(60, "glideFlings")
    await call("pua_collect_list", { max_pages: 3 })
    phone.clearLogs()
    await library().call("pua_swipe")
    phone.open(APPS.settings)
    await call("pua_observe")
    await call("pua_swipe")
    expect(writes().map(({ route }) => route)).toEqual([EXACT, "POST /actions"])
  })

  it.each([1, 2, 3, 4, 5, 6])(
    "is never called complete with a wrong count, among runs of equal rows that fling (seed %i)",
    async (seed) => {
      const { call, phone } = await rig({
        app: APPS.ledger,
        ledgerRows: 110,
        seed,
        quirks: [seed % 2 ? "alwaysFlings" : "glideFlings"]
      })
      phone.state.ledgerRows.splice(
        10 * seed,
        0,
        ...Array.from({ length: 20 + seed }, () => ({ ...phone.state.ledgerRows[10 * seed]!, id: undefined as any }))
      )
      const result = await call("pua_collect_list", { max_pages: 200 })
      if (result.complete) expect(payees(result)).toEqual(phone.state.ledgerRows.map(({ payee }) => payee))
      else expect(result.limitations).not.toEqual([])
    }
  )
})

it.each([[[]], [["glideFlings"]], [["alwaysFlings"]]])("a search does not fly past its row, with quirks %j", async (quirks) => {
  const { call, phone } = await ledger(120, ...quirks)
  for (const label of ["Payee 17", "Payee 58", "Payee 119"]) {
    expect(await call("pua_scroll_find", { selector: { label }, through_list: true })).toMatchObject({ verified: true })
  }
  await call("pua_tap", { selector: { label: "Payee 119" } })
  expect(phone.touches.at(-1)).toMatchObject({ kind: "tap", moving: false, rowTexts: expect.arrayContaining(["Payee 119"]) })
})

describe("a sideways swipe", () => {
  it("shows a row's actions, and never deletes it, however often it is made", async () => {
    const { call, phone } = await rig({ app: APPS.chat })
    const before = structuredClone(phone.state.conversations)
    const [, y, , height] = (await call("pua_find", { selector: { type: "Cell", index: 1 } })).elements[0].rect
    const swipe = { direction: "left", region: { x: 0, y, width: 393, height }, observe: "tree" }
    expect((await call("pua_swipe", swipe)).observation.outline).toContain("button Delete")
    expect((await call("pua_swipe", swipe)).error).toMatchObject({ code: "no_scroll_progress", action_executed: false })
    expect([phone.touches.length, phone.state.conversations]).toEqual([1, before])
    await call("pua_tap", { selector: { label: "Delete" } })
    expect(phone.state.conversations).toEqual(before.toSpliced(1, 1))
  })

  it("is not made on rows by a search", async () => {
    const { call, phone } = await rig()
    let deleted = 0
    phone.show({ title: "Mail", rows: Array.from({ length: 30 }, (_, at) => row(`Mail ${at}`, { onDelete: () => deleted++ })) })
    const { error } = await call("pua_scroll_find", { selector: { label: "Nothing" }, direction: "left", through_list: true })
    expect([error.code, deleted, phone.touches]).toEqual(["search_exhausted", 0, []])
  })

  it("turns a page with a flick, for a swipe and for a search", async () => {
    const { call, phone } = await rig()
    phone.show({
      title: "Tour",
      rows: [
        pagerRow(
          "tour",
          [1, 2, 3, 4].map((page) => [row(`Page ${page}`)]),
          600
        )
      ]
    })
    await call("pua_swipe", { direction: "left" })
    expect(phone.state.pagers.tour).toBe(1)
    const found = await call("pua_scroll_find", { selector: { label: "Page 4" }, direction: "left", through_list: true })
    expect([found.verified, phone.state.pagers.tour]).toEqual([true, 3])
  })
})

it("a swipe starts beside a slider that it has seen", async () => {
  const { call, phone } = await rig()
  const rows = Array.from({ length: 30 }, (_, at) => row(`Row ${at}`))
  phone.show({ title: "Sound", rows })
  await call("pua_swipe")
  const { y } = phone.touches[0]!
  for (let at = 5; at < 14; at++) {
    phone.show({ title: "Sound", rows: rows.toSpliced(at, 0, sliderRow("Level")) })
    await call("pua_observe")
    await call("pua_swipe")
  }
  expect(phone.touches.filter(({ node }) => node?.type === "Slider")).toEqual([])
  expect(phone.touches.some((touch) => touch.y !== y || touch.x !== phone.touches[0]!.x)).toBe(true)
})
