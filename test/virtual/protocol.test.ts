import { Effect } from "effect"
import { describe, expect, it, vi } from "vitest"
import { box, make, node, row } from "../../src/virtual/virtual-phone.ts"
import { NO_WAITS, SETTINGS, start } from "./driver.ts"

describe("sessions", () => {
  it("has each route only in WebDriverAgent's forms", async () => {
    const { send, session } = await start()
    const errors = async (method, path) => [
      (await send(method, path)).value?.error,
      (await send(method, session + path)).value?.error
    ]
    expect(await errors("POST", "/wda/homescreen")).toEqual([undefined, "unknown command"])
    expect(await errors("GET", "/appium/settings")).toEqual(["unknown command", undefined])
    expect(await errors("GET", "/wda/locked")).toEqual([undefined, undefined])
    expect(await errors("GET", "/wda/locked/")).toEqual(["unknown command", "unknown command"])
  })

  it("keeps one session, and resets only the session's settings with the next", async () => {
    const { get, phone, send, set } = await start()
    expect(await set({ snapshotMaxDepth: 3, mjpegScalingFactor: 50, madeUp: 1 })).not.toHaveProperty("madeUp")
    const { sessionId } = await send("POST", "/session", { capabilities: { alwaysMatch: { "appium:waitForIdleTimeout": 0 } } })
    expect((await get("/wda/locked")).error).toBe("invalid session id")
    expect(await send("GET", "/status")).toMatchObject({ sessionId, value: { ready: true } })
    expect(phone.state.settings).toMatchObject({ snapshotMaxDepth: 50, mjpegScalingFactor: 50, waitForIdleTimeout: 0 })
    phone.restart()
    expect(phone.state).toMatchObject({ sessionId: null, settings: { mjpegScalingFactor: 100 } })
  })

  it("lets status pass a blocked queue, and runs a request whose client has gone", async () => {
    const { phone, send } = await start(SETTINGS)
    let release
    phone.onRequest((request) => request.write && new Promise((resolve) => (release = resolve)))
    const hangUp = new AbortController()
    const home = send("POST", "/wda/homescreen", {}, hangUp.signal)
    await vi.waitUntil(() => release, 30_000)
    hangUp.abort()
    await expect(home).rejects.toThrow()
    expect((await send("GET", "/status")).status).toBe(200)
    expect(phone.state.page).toBe("Settings")
    release()
    await phone.idle()
    expect(phone.state.page).toBe("Home")
  })

  it("answers a queued request at once when its session ends", async () => {
    const { phone, post, send, session } = await start()
    const late = phone.fault("GET /wda/locked", "late", { ms: 60_000 })
    void send("GET", "/wda/locked").catch(() => {})
    await vi.waitUntil(() => late.hits, 30_000)
    const queued = post("/wda/apps/activate", { bundleId: SETTINGS.app })
    await vi.waitUntil(() => phone.requests.at(-1).write, 30_000)
    await send("DELETE", session)
    expect((await queued).error).toBe("invalid session id")
    expect(phone.requests.find((request) => request.write).applied).toBe(false)
  })
})

describe("elements", () => {
  const labels = ["Wi-Fi", `say "hi" \\ it's`, "two\nlines", "设置"]
  const page = {
    title: "Page",
    nodes: labels.map((label, index) => node("Button", box(10, 200 + 50 * index, 100, 40), { label }))
  }

  it.each([
    [`label == "Wi-Fi"`, [0]],
    [`label ==[c] 'wi-fi' OR name BEGINSWITH "two"`, [0, 2]],
    [`label == "say \\"hi\\" \\\\ it's"`, [1]],
    [`label IN {"two\\nlines", "\\u8bbe\\u7f6e"}`, [2, 3]],
    [`rect.y >= 250 AND NOT (label CONTAINS "hi" OR label ENDSWITH "置")`, [2]],
    [`rect.x >= 9 AND rect.x <= 11 AND rect.y >= 299.5 AND rect.y <= 350`, [2, 3]],
    [`rect.x >= -1 AND rect.x <= 9`, []],
    [`value == nil AND enabled == true AND hittable == 1 AND rect.y < 250`, [0]]
  ])("finds %s", async (predicate, expected) => {
    const { find, phone, set } = await start()
    phone.show(page)
    await set({ shouldUseCompactResponses: false, elementResponseAttributes: "label,attribute/hittable" })
    const found = await find(`type == "XCUIElementTypeButton" AND (${predicate})`)
    expect(found).toMatchObject(expected.map((index) => ({ label: labels[index], "attribute/hittable": true })))
  })

  it.each([`label == "open`, `identifier == "x"`, `label == "a" "b"`, `(label == "a"`, ""])(
    "refuses the predicate %j",
    async (predicate) => {
      const { find } = await start()
      expect((await find(predicate)).error).toBe("unknown error")
    }
  )

  it.each([
    ["accessibility id", labels[1], [labels[1]]],
    ["name", "Wi-Fi", ["Wi-Fi"]],
    ["id", "Wi", []],
    ["class name", "XCUIElementTypeButton", labels]
  ])("finds by %s", async (using, value, expected) => {
    const { phone, post, set } = await start()
    phone.show(page)
    await set({ shouldUseCompactResponses: false })
    expect((await post("/elements", { using, value })).map((each) => each.label)).toEqual(expected)
  })

  it("gives back awkward labels intact in the source", async () => {
    const driver = await start()
    driver.phone.show(page)
    expect(await driver.labels()).toEqual(expect.arrayContaining(labels))
  })

  it("lets a page's own controls and solid nodes cover its rows, but not its wrappers", async () => {
    const { hittable, phone } = await start()
    const cover = box(0, 90, 393, 60)
    const under = async (view) => {
      phone.show({ title: "Page", rows: [row("Target")], nodes: [view] })
      return hittable(`label == "Target"`)
    }
    expect(await under(node("Other", cover))).toBe(true)
    expect(await under(node("Other", cover, { solid: true }))).toBe(false)
    expect(await under(node("Button", cover))).toBe(false)
  })

  it("cuts sources and finds at the snapshot limits", async () => {
    const { find, nodes, set } = await start(SETTINGS)
    await set({ snapshotMaxDepth: 1 })
    expect((await nodes()).map((each) => each.type)).toEqual(["Application", "Window"])
    expect(await find(`label == "General"`)).toEqual([])
    expect(await find(`label == "Settings"`)).toHaveLength(1)
    await set({ snapshotMaxDepth: 50, snapshotMaxChildren: 3 })
    expect(Math.max(...(await nodes()).map((each) => each.children.length))).toBe(3)
  })

  it("keeps an element's id as it moves, until it leaves", async () => {
    const { element, get, phone } = await start()
    const titles = ["One", "Two"]
    phone.show({ title: "List", rows: () => titles.map((title) => row(title)) })
    const two = await element(`label == "Two"`)
    const { y } = await get(`${two}/rect`)
    titles.unshift("Zero")
    expect((await get(`${two}/rect`)).y).toBe(y + 44)
    titles.pop()
    expect((await get(`${two}/rect`)).error).toBe("stale element reference")
  })
})

describe("faults", () => {
  it.each([
    ["reset-before", {}, false, "ECONNRESET"],
    ["reset-after", {}, true, "ECONNRESET"],
    ["late", { ms: 5 }, true, 200],
    ["cut", {}, true, "ECONNRESET"],
    ["garbage", {}, true, "SyntaxError"],
    ["error", { error: "timeout" }, false, 408],
    ["error", { apply: true }, true, 500],
    ["evict", {}, false, 404],
    ["evict", { apply: true }, true, 404],
    ["restart", {}, false, "ECONNRESET"]
  ] as const)("%s %j strikes once", async (kind, options, applied, outcome) => {
    const { phone, send, session } = await start(SETTINGS)
    const fault = phone.fault("write", kind, options)
    const reply = send("POST", `${session}/wda/pressButton`, { name: "home" })
    expect(
      await reply.then(
        ({ status }) => status,
        (error) => error.code ?? error.name
      )
    ).toBe(outcome)
    expect([phone.requests.at(-1).applied, phone.state.page]).toEqual([applied, applied ? "Home" : "Settings"])
    expect((await send("POST", "/wda/homescreen")).status).toBe(200)
    expect(fault.hits).toBe(1)
  })

  it("never applies a hung request", async () => {
    const { phone, send } = await start(SETTINGS)
    const fault = phone.fault("POST /wda/homescreen", "hang")
    void send("POST", "/wda/homescreen").catch(() => {})
    await vi.waitUntil(() => fault.hits, 30_000)
    expect((await send("GET", "/wda/locked")).status).toBe(200)
    expect(phone.state.page).toBe("Settings")
  })

  it.each(["*", "GET /status"])("refuses connections from %s until cleared", async (match) => {
    const { phone, send } = await start()
    const fault = phone.fault(match, "refuse")
    if (match !== "*") expect((await send("GET", "/status")).status).toBe(200)
    await expect(send("GET", "/status")).rejects.toMatchObject({ code: "ECONNREFUSED" })
    fault.clear()
    expect((await send("GET", "/status")).status).toBe(200)
  })

  it("rejects a fault on a route that it lacks, which would never strike", async () => {
    const { phone } = await start()
    expect(() => phone.fault("POST /element/:e/click", "hang")).toThrow("POST /element/:id/click")
  })
})

describe("starting", () => {
  const refusal = (options) => Effect.runPromise(Effect.scoped(Effect.flip(make(options)))).then((error) => error.message)

  it("names what is wrong", async () => {
    const { phone } = await start()
    expect(await refusal({ port: Number(new URL(phone.url).port) })).toMatch(/cannot listen.*EADDRINUSE/)
    expect(await refusal({ app: "com.example.missing" })).toMatch(/no app com.example.missing/)
    expect(await refusal({ size: { width: 0, height: 800 } })).toMatch(/size.width/)
    expect(await refusal({ source: "<XCUIElementTypeOther" })).toMatch(/page source cannot be shown/)
    expect(await refusal({ quirks: ["wobble", "wibble"] })).toMatch(/no quirk "wibble". There are staleLookup, /)
    expect(await refusal({ source: "<html/>" })).toMatch(/no XCUIElementType/)
  })
})

describe("the cost model", () => {
  it("lands near the public measurements", async () => {
    const { drag, element, exactDrag, find, get, nodes, phone, post, set, tapAt } = await start(SETTINGS)
    const within = async (work, [least, most], snapshots) => {
      await work
      const { modelledMs, route, snapshots: taken } = phone.requests.at(-1)
      expect(modelledMs, route).toBeGreaterThanOrEqual(least)
      expect(modelledMs, route).toBeLessThanOrEqual(most)
      expect(taken, route).toBe(snapshots)
      return modelledMs
    }
    const about = (ms) => [ms * 0.94, ms * 1.06]
    await within(set(NO_WAITS), about(50), 0)
    await within(get("/wda/locked"), about(5), 0)
    await within(get("/wda/screen"), about(100), 2)
    await within(get("/alert/text"), about(400), 2)
    const lean = await within(nodes(), [130, 210], 1)
    await within(get("/source?excluded_attributes=visible"), about(2.5 * lean), 1)
    await within(get("/source"), about((0.95 / 0.12) * lean), 1)
    await within(find(`label == "Bluetooth" AND rect.width > 300`), [290, 440], 1)
    await within(get(`${await element(`label == "Apps"`)}/attribute/hittable`), [110, 210], 0)
    await within(tapAt({ x: 200, y: 20 }), about(480), 1)
    await within(post("/wda/tap", { x: 200, y: 20 }), [600, 700], 2)
    await within(drag(600, 200), [1100, 1300], 5)
    await within(exactDrag(200, 600), [1600, 1800], 3)
    await within(post(`${await element(`label == "Apps"`)}/click`), [490, 720], 1)
    await within(post("/wda/keys", { value: ["x".repeat(400)] }), about(8700), 0)
    phone.open("com.example.feed")
    await within(nodes(), about(4900), 1)
    await within(find(`label == "Post 3"`), about(6000), 1)
    phone.state.feedNodes = 4000
    await within(get(`${await element(`label == "Post 3"`)}/attribute/hittable`), about(2100), 0)
  })

  it("ends an animation when its clock is advanced", async () => {
    const { labels, phone, set, tap } = await start({ ...SETTINGS, transitionMs: 600_000 })
    await set(NO_WAITS)
    await tap("General")
    expect(await labels()).toContain("Wi-Fi")
    const before = phone.now()
    phone.advance(600_000)
    expect(phone.now() - before).toBeCloseTo(600_000, -4)
    expect(await labels()).not.toContain("Wi-Fi")
    for (const ms of [-1, NaN, Infinity]) expect(() => phone.advance(ms)).toThrow("cannot advance")
  })

  it("sleeps the modelled time when asked to", async () => {
    const { nodes, phone } = await start({ ...SETTINGS, latency: 1 })
    await nodes()
    const { endedAt, modelledMs, startedAt } = phone.requests.at(-1)
    expect(endedAt - startedAt).toBeGreaterThan(modelledMs * 0.9)
  })
})
