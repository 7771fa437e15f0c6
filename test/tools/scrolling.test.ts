import { parse } from "csv-parse/sync"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { node, row } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig } from "../support/rig.ts"

const entry = (payee: string, at: number, amount = "-3.50") => ({ id: `row-${at}`, payee, date: "2026-01-01", amount })
const entries = (count: number) => Array.from({ length: count }, (_, at) => entry(`Payee ${at}`, at))
const payees = (rows: Array<any>) => rows.map(({ texts }) => texts[0]).filter((text) => text !== "Payment history")
const ALERT = { title: "Stop", buttons: ["OK"] }

const inApps = async () => {
  const made = await rig({ app: APPS.settings })
  await made.call("pua_tap", { selector: { label: "Apps" } })
  await made.call("pua_observe")
  made.phone.clearLogs()
  return made
}

/** Runs `change` once, just after the nth touch. */
const afterTouch = (phone: any, nth: number, change: () => void) => {
  const stop = phone.onRequest(() => {
    if (phone.touches.length < nth) return
    stop()
    change()
  })
}

describe("pua_swipe", () => {
  it("drags once through the middle, and reads the screen only before it", async () => {
    const { call, phone, routes } = await inApps()
    expect(await call("pua_swipe", { max_attempts: 2 })).toMatchObject({
      verified: false,
      strategy: "short_drag",
      attempts: 1,
      progress_verified: false
    })
    expect(phone.touches).toMatchObject([
      { kind: "drag", x: expect.closeTo(196.5), y: expect.closeTo(562.32), to: { y: expect.closeTo(289.68) } }
    ])
    expect(routes().filter((route) => /source|actions/.test(route))).toEqual(["GET /source", "POST /actions"])
  })

  it("verifies that content moved, and says when it did not", async () => {
    const { call, writes } = await inApps()
    expect((await call("pua_swipe", { direction: "down", verify: true, observe: "tree" })).error).toMatchObject({
      code: "no_scroll_progress",
      action_executed: true,
      changed: false,
      attempts: 1,
      observation: { outline: expect.any(String), image: {} },
      recovery: { same_gesture_retry: false, end_of_list_proven: false }
    })
    expect(await call("pua_swipe", { verify: true })).toMatchObject({ verified: true, changed: true, progress_verified: true })
    expect(writes()).toHaveLength(2)
  })

  it("does not drag across an alert, and notices one that comes up", async () => {
    const { call, phone, writes } = await inApps()
    afterTouch(phone, 1, () => phone.showAlert(ALERT))
    expect((await call("pua_swipe", { verify: true })).error).toMatchObject({
      code: "scroll_context_changed",
      reasons: ["modal_changed"],
      attempts: 1
    })
    expect((await call("pua_swipe", { verify: true })).error).toMatchObject({
      code: "modal_requires_region",
      action_executed: false,
      native_modals: [{ type: "Alert" }]
    })
    expect((await call("pua_swipe", { verify: true, region: { x: 0, y: 100, width: 300, height: 600 } })).error.code).toBe(
      "blocked_scroll_region"
    )
    expect((await call("pua_swipe", { region: { x: 300, y: 0, width: 100, height: 100 } })).error.code).toBe("invalid_argument")
    expect(writes()).toHaveLength(1)
  })
})

describe("pua_scroll_find", () => {
  it("swipes once at most, unless told to go through the list", async () => {
    const { call, writes } = await rig({ app: APPS.ledger, ledgerRows: entries(100) })
    const search = (label: string, options = {}) => call("pua_scroll_find", { selector: { label }, ...options })
    expect(await search("Payee 2")).toMatchObject({
      verified: true,
      swipes: 0,
      matches: 1,
      target: { hittable: true, ref: expect.any(String) }
    })
    expect((await search("Payee 90", { max_swipes: 0 })).error).toMatchObject({
      code: "search_exhausted",
      swipes: 0,
      max_swipes: 0
    })
    expect((await search("Payee 90", { max_swipes: 10 })).error).toMatchObject({
      stop_reason: "visual_check_required",
      swipes: 1,
      max_swipes: 10
    })
    expect((await search("-3.50")).error).toMatchObject({ code: "ambiguous_target", swipes: 0 })
    expect(writes()).toHaveLength(1)
  })

  it("brings every row of a reused list clear of the bars, for a tap that lands on it", async () => {
    for (const at of [10, 11, 12, 47, 48, 99]) {
      const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: entries(100) })
      const { target } = await call("pua_scroll_find", { selector: { label: `Payee ${at}` }, through_list: true })
      expect(phone.touches.filter(({ kind }) => kind !== "drag")).toEqual([])
      await call("pua_tap", { selector: { ref: target.ref } })
      expect(phone.touches.at(-1)?.control?.key).toBe(`row-${at}`)
    }
  })

  it("goes through a run of equal rows, and back up", async () => {
    const ledgerRows = [entry("First", 0), ...Array.from({ length: 60 }, (_, at) => entry("Coffee", at + 1)), entry("Last", 61)]
    const { call } = await rig({ app: APPS.ledger, ledgerRows })
    expect((await call("pua_scroll_find", { selector: { label: "Last" }, through_list: true })).verified).toBe(true)
    expect(
      (await call("pua_scroll_find", { selector: { label: "First" }, through_list: true, direction: "down" })).verified
    ).toBe(true)
  })

  it("stops at the end of the list, with a picture", async () => {
    const { call } = await inApps()
    const { error } = await call("pua_scroll_find", { selector: { label: "Nowhere" }, through_list: true })
    expect(error).toMatchObject({
      code: "search_exhausted",
      stop_reason: "end_of_list",
      observation: { image: {}, outline: expect.stringContaining("Zodiac") }
    })
  })

  it.each([
    ["modal_changed", (phone: any) => phone.showAlert(ALERT)],
    ["modal_changed", (phone: any) => phone.showAlert({ ...ALERT, system: true, inSource: false })],
    [
      "page_changed",
      (phone: any) => phone.show({ title: "Ledger", rows: Array.from({ length: 40 }, (_, at) => row(`Other ${at}`)) })
    ]
  ])("stops at once on %s", async (reason, change) => {
    const { call, phone, writes } = await rig({ app: APPS.ledger })
    afterTouch(phone, 2, () => change(phone))
    const { error } = await call("pua_scroll_find", { selector: { label: "Nowhere" }, through_list: true })
    expect(error).toMatchObject({ code: "scroll_context_changed", reasons: [reason], swipes: 2, observation: { image: {} } })
    expect(writes()).toHaveLength(2)
  })
})

describe("pua_collect_list", () => {
  it("reads a whole list, and shows where it stopped", async () => {
    const { call, phone } = await inApps()
    const result = await call("pua_collect_list")
    expect(result).toMatchObject({
      complete: true,
      coverage_verified: true,
      stop_reason: "no_progress",
      end_marker_seen: false,
      observation: { image: {} }
    })
    expect(result.rows.map(({ texts }: any) => texts[0])).toEqual(phone.state.appRows.map(({ title }) => title))
    expect(result.pages[0]).toMatchObject({ page: 1, truncated: false })
  })

  it("goes on by its token in another process, with no row lost or repeated", async () => {
    const { call, cli, phone } = await rig({ app: APPS.ledger, ledgerRows: 70 })
    const parts = [await call("pua_collect_list", { max_pages: 3 })]
    expect(parts[0]).toMatchObject({ complete: false, stop_reason: "page_budget" })
    while (parts.at(-1).continue_token)
      parts.push((await cli("pua_collect_list", { continue_token: parts.at(-1).continue_token })).json)
    expect(
      parts
        .flatMap(({ rows }) => rows)
        .slice(1)
        .map(({ texts, section }) => [texts[0], section])
    ).toEqual(phone.state.ledgerRows.map(({ payee, month }) => [payee, month]))
    expect(parts.at(-1)).toMatchObject({ complete: true, row_count: 71 })
    expect((await call("pua_collect_list", { continue_token: parts[0].continue_token })).error.code).toBe(
      "input_continuation_expired"
    )
  })

  it("stops at the call budget, and finishes the same file later", async () => {
    const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: entries(60), env: { WDA_CALL_BUDGET_SECONDS: "5" } })
    afterTouch(phone, 2, () => phone.fault("write", "late", { ms: 4100 }))
    const first = await call("pua_collect_list", { save_as: "json" })
    expect(first).toMatchObject({ stop_reason: "time_budget", complete: false })
    let last = first
    while (last.continue_token) last = await call("pua_collect_list", { continue_token: last.continue_token })
    expect(last).toMatchObject({ complete: true, path: first.path })
    expect(payees(JSON.parse(readFileSync(first.path, "utf8")))).toEqual(entries(60).map(({ payee }) => payee))
  })

  it("goes on with its second pass in a later call, and sees there a row that has come behind it", async () => {
    const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: entries(40), env: { WDA_CALL_BUDGET_SECONDS: "5" } })
    const isGoingBack = () => phone.touches.slice(2).some(({ y, to }) => to!.y > y)
    const stop = phone.onRequest(() => isGoingBack() && (stop(), phone.fault("GET /source", "late", { ms: 4100 })))
    let result = await call("pua_collect_list")
    while (!isGoingBack()) result = await call("pua_collect_list", { continue_token: result.continue_token })
    expect(result).toMatchObject({ complete: false, row_count: 41, limitations: [expect.stringContaining("not yet checked")] })
    phone.state.ledgerRows[1] = entry("Newcomer", 1)
    while (result.continue_token) result = await call("pua_collect_list", { continue_token: result.continue_token })
    expect(result).toMatchObject({ complete: false, limitations: [expect.stringContaining("changed its order")] })
  })

  it("is not complete when it began part of the way down, unless it goes to the top first", async () => {
    const { call } = await rig({ app: APPS.ledger, ledgerRows: entries(40) })
    await call("pua_swipe")
    expect(await call("pua_collect_list")).toMatchObject({ complete: false, limitations: [expect.stringContaining("top")] })
    const whole = await call("pua_collect_list", { from_top: true })
    expect([whole.complete, payees(whole.rows).length]).toEqual([true, 40])
  })

  it("counts a list that is nothing but equal rows", async () => {
    const { call } = await rig({ app: APPS.ledger, ledgerRows: Array.from({ length: 47 }, (_, at) => entry("Coffee", at)) })
    expect(await call("pua_collect_list", { max_pages: 30 })).toMatchObject({ complete: true, row_count: 48 })
  })

  it.each([
    ["waits for the rows that a spinner promises", 700, { complete: true, row_count: 45 }],
    ["is not complete while a spinner goes on", 60_000, { complete: false, row_count: 30 }]
  ])("%s", async (_, millis, expected) => {
    const { call, phone } = await rig({ env: { WDA_CALL_BUDGET_SECONDS: "5" } })
    let loadedAt = Infinity
    const spinner = { height: 50, draw: (rect: any) => node("ActivityIndicator", rect, { label: "In progress", value: "1" }) }
    const numbered = (count: number) => Array.from({ length: count }, (_, at) => row(`Row ${at}`))
    phone.show({ title: "Feed", rows: () => (Date.now() > loadedAt ? numbered(45) : [...numbered(30), spinner]) })
    afterTouch(phone, 1, () => (loadedAt = Date.now() + millis))
    expect(await call("pua_collect_list", { max_pages: 20 })).toMatchObject(expected)
  })

  it("reports a gap when the list jumps", async () => {
    const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: entries(90) })
    afterTouch(phone, 3, () => phone.state.ledgerRows.splice(5, 25))
    expect(await call("pua_collect_list", { max_pages: 30 })).toMatchObject({
      complete: false,
      coverage_verified: false,
      gaps: [{ after_row: expect.any(Number) }]
    })
  })

  it("stops at its end marker, or at an alert, and keeps its rows", async () => {
    const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: entries(90) })
    const marked = await call("pua_collect_list", { end_selector: { label: "Payee 20" } })
    expect(marked).toMatchObject({
      stop_reason: "explicit_end_marker",
      end_marker_seen: true,
      coverage_verified: true,
      complete: false
    })
    expect(payees(marked.rows)).toContain("Payee 20")
    afterTouch(phone, phone.touches.length + 1, () => phone.showAlert(ALERT))
    expect(await call("pua_collect_list")).toMatchObject({
      stop_reason: "scroll_context_changed",
      complete: false,
      rows: expect.arrayContaining([expect.anything()])
    })
  })

  it("keeps only the rows that contain a text, from the whole list", async () => {
    const { call, phone } = await rig({ app: APPS.ledger, ledgerRows: 120 })
    const count = phone.state.ledgerRows.filter(({ payee }) => payee === "Coffee Cart").length
    const result = await call("pua_collect_list", { contains: "coffee cart" })
    expect(result).toMatchObject({ complete: true, row_count: count, rows_searched: 121 })
    expect(payees(result.rows)).toEqual(Array.from({ length: count }, () => "Coffee Cart"))
  })

  it("takes rows of another type, from a region", async () => {
    const { call } = await rig({
      app: APPS.ledger,
      ledgerRows: [entry("Tea", 0, "-1.00"), entry("Tea", 1, "-1.00"), entry("Bus", 2, "-2.00")]
    })
    const { rows } = await call("pua_collect_list", {
      row_type: "StaticText",
      region: { x: 280, y: 160, width: 110, height: 500 }
    })
    expect(rows.map(({ label }: any) => label)).toEqual(["-1.00", "-1.00", "-2.00"])
  })

  it("lets no cell become a formula, and keeps amounts as numbers", async () => {
    const texts = ["=1+1", "+cmd|' /C calc'!A0", "@SUM(A1)", "-2+3", " =x", 'a,"b"', "-3.50", "+1,200.00", "-$4.00"]
    const { call } = await rig({ app: APPS.ledger, ledgerRows: texts.map((text, at) => entry(text, at)) })
    const cells = parse(readFileSync((await call("pua_collect_list", { save_as: "csv" })).path), { bom: true }).slice(2)
    expect(cells.map((line: Array<string>) => line[0])).toEqual(texts.map((text, at) => (at < 5 ? `'${text}` : text)))
  })
})
