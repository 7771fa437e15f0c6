import { describe, expect, it } from "vitest"
import { centre } from "../../src/screen/geometry.ts"
import { down, finger, move, ofType, pause, SETTINGS, start, up } from "./driver.ts"

const LEDGER = { app: "com.example.ledger" }

describe("Settings", () => {
  it.each([
    ["portrait", {}],
    ["landscape", { size: { width: 852, height: 393 } }],
    ["an iPad", { size: { width: 820, height: 1180 } }],
    ["right to left", { rightToLeft: true }]
  ])("opens from Home, flips a switch and goes back, in %s", async (_, options) => {
    const { nodes, phone, tap, tapAt } = await start(options)
    await tap("Settings")
    await tap("Bluetooth")
    const { rect } = (await nodes()).find((node) => node.type === "Switch")
    expect(rect.x < 100).toBe("rightToLeft" in options)
    await tapAt(centre(rect))
    await tap("Settings")
    expect(phone.state).toMatchObject({ page: "Settings", switches: { Bluetooth: false } })
    expect(phone.touches.map((touch) => touch.control.key)).toEqual([SETTINGS.app, "Bluetooth", "Bluetooth", "back"])
  })

  it("has a row-wide switch that only its small part works, a slider and segments", async () => {
    const { element, get, nodes, phone, post, tap, tapAt } = await start(SETTINGS)
    await tap("Display & Brightness")
    await tap("Bold Text")
    expect(phone.state.switches["Bold Text"]).toBe(false)
    await tapAt(centre((await nodes()).find((node) => node.type === "Switch" && node.label === "").rect))
    expect(phone.state.switches["Bold Text"]).toBe(true)
    const slider = await element(ofType("Slider"))
    await post(`${slider}/value`, { value: "0.8" })
    expect((await post(`${slider}/value`, { value: "80" })).error).toBe("invalid argument")
    expect(await get(`${slider}/attribute/value`)).toBe("80%")
    await tap("Dark")
    expect((await nodes()).filter((node) => node.selected).map((node) => node.label)).toEqual(["Dark"])
  })

  it("erases only after its alert", async () => {
    const { get, phone, post, tap } = await start(SETTINGS)
    await tap("General")
    await tap("Erase All Content and Settings")
    expect(await get("/wda/alert/buttons")).toEqual(["Cancel", "Erase iPhone"])
    expect((await post("/alert/accept", { name: "OK" })).error).toBe("invalid element state")
    expect(phone.state.erasures).toBe(0)
    await post("/alert/accept")
    expect(phone.state.erasures).toBe(1)
    expect((await get("/alert/text")).error).toBe("no such alert")
  })

  it("goes back on a swipe from the edge", async () => {
    const { act, phone, tap } = await start(SETTINGS)
    await tap("Apps")
    await act(move(2, 400), down, move(300, 400, 300), up)
    expect(phone.state.page).toBe("Settings")
  })
})

describe("motion", () => {
  it("mixes two pages in a read that does not wait, and ignores a touch then", async () => {
    const { nodes, phone, set, tap, tapAt } = await start({ ...SETTINGS, transitionMs: 60_000 })
    const bars = async () => (await nodes()).filter((node) => node.type === "NavigationBar").map((node) => node.name)
    await set({ animationCoolOffTimeout: 0 })
    await tap("General")
    expect(await bars()).toEqual(["Settings", "General"])
    await tapAt({ x: 150, y: 200 })
    expect([phone.touches.at(-1).moving, phone.state.page]).toEqual([true, "General"])
    await set({ animationCoolOffTimeout: 100 })
    expect(await bars()).toEqual(["General"])
  })

  it("uses up the whole wait on a screen that never rests", async () => {
    const { nodes, phone } = await start({ endlessAnimation: true })
    await nodes()
    expect(phone.requests.at(-1).waitedMs).toBe(2000)
  })

  it("scrolls by the drag less its slop, and stops at the ends", async () => {
    const { drag, phone, rectOf } = await start({ app: "com.example.feed", feedNodes: 300, scrollBars: true })
    const { y } = await rectOf("Post 1")
    const travelled = async () => y - (await rectOf("Post 1")).y
    await drag(600, 300)
    expect(await travelled()).toBe(290)
    await drag(110, 800)
    expect(await travelled()).toBe(0)
    await drag(80, 700)
    expect(phone.touches.at(-1).node.label).toBe("Feed")
  })

  it("tells gestures apart", async () => {
    const { act, phone, post } = await start({ app: "com.apple.mobilesafari" })
    await act(move(99, 300), down, pause(50), up, pause(80), down, pause(50), up)
    await act(move(99, 300), down, pause(800), up)
    await act(move(99, 300), pause(400), down, up)
    const spread = [-1, 1].map((way) => finger(move(200 + 20 * way, 400), down, move(200 + 60 * way, 400, 300), up))
    await post("/actions", { actions: spread })
    await post("/wda/pinch", { scale: 0.5, velocity: -1 })
    expect(phone.touches.map((touch) => touch.kind)).toEqual(["double_tap", "long_press", "double_tap", "pinch", "pinch"])
    expect(phone.state.zoom).toBe(1.5)
    expect((await act(down, up)).error).toBe("unknown error")
  })
})

describe("Ledger", () => {
  it("reuses a cell's id for another row", async () => {
    const { drag, find, nodes } = await start(LEDGER)
    const ids = async () => (await find(ofType("Cell"))).map((each) => each.ELEMENT)
    const [first, texts] = [await ids(), (await nodes()).map((node) => node.label)]
    expect(first.length).toBeLessThan(20)
    expect(texts).toEqual(expect.arrayContaining(["Payment history", "December 2026", "-3.50", "=SUM(A1:A9)"]))
    for (let count = 0; count < 3; count++) await drag(700, 150)
    expect((await ids()).filter((id) => first.includes(id))).not.toEqual([])
    expect((await nodes()).map((node) => node.label)).not.toContain("=SUM(A1:A9)")
  })

  it("calls a row under the floating bar hittable, and gives its touch to Pay", async () => {
    const ledgerRows = Array.from({ length: 30 }, (_, index) => ({
      payee: `Shop ${index}`,
      date: "2026-01-01",
      amount: `-${index}.00`
    }))
    const { element, hittable, phone, post, tap } = await start({ ...LEDGER, ledgerRows })
    expect(await hittable(`label == "-10.00"`)).toBe(true)
    await post(`${await element(`label == "-10.00"`)}/click`)
    expect(phone.state.payments).toBe(1)
    phone.state.ledgerRows.reverse()
    await tap("Shop 28")
    expect(phone.touches.at(-1)).toMatchObject({
      control: { key: phone.state.ledgerRows[1].id },
      rowTexts: ["Shop 28", "2026-01-01", "-28.00"]
    })
  })
})

describe("typing", () => {
  it("sends a chat message, with the composer above a keyboard that covers the tabs", async () => {
    const { drag, element, get, hittable, labels, phone, post, tap } = await start({ app: "com.example.chat" })
    await tap("家庭群")
    await post("/wda/keys", { value: ["lost"] })
    const composer = await element(ofType("TextField"))
    expect(await get(`${composer}/attribute/value`)).toBe("Message")
    await post(`${composer}/value`, { value: "饺子 👨‍👩‍👧\b" })
    await post(`${composer}/value`, { value: "😀" })
    expect([await hittable(`label == "Send"`), await hittable(`label == "Profile"`)]).toEqual([true, false])
    await tap("Send")
    expect(await labels()).toContain("饺子 😀")
    expect(phone.typed.map((each) => each.field)).toEqual([undefined, "message", "message"])
    await drag(200, 400)
    expect(phone.state.keyboard).toBe(false)
  })

  it("signs in past an overlay, hiding the password, and submits when Return dismisses the keyboard", async () => {
    const { element, get, hittable, phone, post, tap } = await start({ app: "com.example.signin", whatsNew: true })
    expect(await hittable(`label == "Sign In"`)).toBe(false)
    await tap("Continue")
    const [email, password] = [await element(ofType("TextField")), await element(ofType("SecureTextField"))]
    await post(`${email}/value`, { value: "wrong" })
    await post(`${email}/clear`)
    await post(`${email}/value`, { value: "a@example.com" })
    await tap("Done")
    expect((await get("/element/active")).error).toBe("no such element")
    await post(`${password}/value`, { value: "abc" })
    expect(await get(`${password}/attribute/value`)).toBe("•••")
    expect((await post("/wda/keyboard/dismiss", { keyNames: ["Done"] })).error).toBe("invalid element state")
    await post("/wda/keyboard/dismiss", { keyNames: ["go"] })
    expect(phone.state).toMatchObject({ signIns: ["a@example.com"], page: "Account" })
  })

  it("sets an alarm's wheels by their bare values only", async () => {
    const { find, get, phone, post, tap } = await start({ app: "com.apple.mobiletimer" })
    await tap("Add")
    const [hour, minute] = (await find(ofType("PickerWheel"))).map((each) => each.ELEMENT)
    await post(`/element/${hour}/value`, { value: "07" })
    await post(`/element/${hour}/value`, { value: "8" })
    expect(await get(`/element/${hour}/attribute/value`)).toBe("07 o’clock")
    await post(`/wda/pickerwheel/${minute}/select`, { order: "next", value: "45 minutes" })
    await tap("Save")
    expect(phone.state.alarms.at(-1).time).toBe("07:45")
  })
})

describe("the system", () => {
  it.each([true, false])("swallows touches under a system alert (in the source: %s)", async (inSource) => {
    const { get, labels, phone, post, rectOf, tapAt } = await start(SETTINGS)
    const target = centre(await rectOf("Wi-Fi"))
    phone.showAlert({ title: "Camera", message: "May it?", buttons: ["No", "Allow"], system: true, inSource })
    const seen = await labels()
    expect([seen.includes("Allow"), seen.includes("Wi-Fi")]).toEqual([inSource, !inSource])
    await tapAt(target)
    expect(await get("/alert/text")).toBe("Camera\nMay it?")
    await post("/alert/accept", { name: "No" })
    expect(phone.state).toMatchObject({ page: "Settings", answers: ["No"] })
  })

  it("shares the pasteboard only with the runner in front", async () => {
    const { phone, post, send } = await start()
    const content = Buffer.from("你好").toString("base64")
    await post("/wda/setPasteboard", { content })
    expect(phone.state.pasteboard).toBe("")
    await post("/wda/apps/activate", {
      bundleId: `${(await send("GET", "/status")).value.build.productBundleIdentifier}.xctrunner`
    })
    await post("/wda/setPasteboard", { content })
    expect([await post("/wda/getPasteboard"), phone.state.pasteboard]).toEqual([content, "你好"])
  })

  it("opens links, quits apps, rotates and locks", async () => {
    const { drag, get, labels, nodes, phone, post } = await start()
    const safari = { bundleId: "com.apple.mobilesafari" }
    await post("/url", { url: "https://example.com/a" })
    expect(await labels()).toContain("https://example.com/a")
    await post("/orientation", { orientation: "LANDSCAPE" })
    expect((await nodes())[0].rect).toMatchObject({ width: 852, height: 393 })
    expect([
      await post("/wda/apps/state", safari),
      await post("/wda/apps/terminate", safari),
      await post("/wda/apps/state", safari)
    ]).toEqual([4, true, 1])
    phone.setLocked(true)
    expect([await get("/wda/locked"), (await post("/wda/apps/activate", safari)).error]).toEqual([true, "invalid argument"])
    await drag(300, 100)
    expect(await get("/wda/locked")).toBe(false)
  })

  it.each([30, 2001, 20_000])("has a feed of exactly %i nodes", async (feedNodes) => {
    const { nodes } = await start({ app: "com.example.feed", feedNodes })
    expect(await nodes()).toHaveLength(feedNodes)
  })
})

describe("captured sources", () => {
  const tag = (type, label, [x, y, width, height], visible, inner = "") =>
    `<XCUIElementType${type} label="${label}" visible="${visible}" x="${x}" y="${y}" width="${width}" height="${height}">${inner}</XCUIElementType${type}>`

  it("roots a fragment, and keeps touches off what it marks invisible", async () => {
    const rows = tag("Cell", "Shown", [0, 100, 375, 44], true) + tag("Button", "Hidden", [0, 100, 80, 20], false)
    const { get, hittable, nodes, phone, tap } = await start({
      source: `\ufeff${tag("Table", "", [0, 0, 375, 667], true, rows)}\r\n`
    })
    expect((await nodes())[0]).toMatchObject({ type: "Application", rect: { width: 375, height: 667 }, visible: undefined })
    expect(await get("/source")).toMatch(/label="Hidden" enabled="true" visible="false"/)
    expect([await hittable(`label == "Shown"`), await hittable(`label == "Hidden"`)]).toEqual([true, false])
    await tap("Hidden")
    expect(phone.touches[0].control.label).toBe("Shown")
  })

  it("takes a source that is still inside its reply, and explains an error reply", async () => {
    const reply = (value) => JSON.stringify({ value, sessionId: null })
    const { labels, phone } = await start({ source: reply(tag("Application", "From XML", [0, 0, 402, 874], true)) })
    expect(await labels()).toEqual(["From XML"])
    phone.showSource(
      reply({ type: "Application", label: "From JSON", value: "x", rect: { x: 0, y: 0, width: 402, height: 874 } })
    )
    expect(await labels()).toEqual(["From JSON"])
    expect(() => phone.showSource(reply({ error: "invalid session id", message: "Session does not exist" }))).toThrow(
      "it is an error reply from WebDriverAgent (invalid session id: Session does not exist)"
    )
    expect(() => phone.showSource(reply(null))).toThrow("nor a reply that holds a source")
  })

  it("serves the JSON format, and a failed snapshot as it is", async () => {
    const rect = { x: 0, y: 0, width: 414, height: 896 }
    const source = JSON.stringify({
      type: "Application",
      rect,
      label: null,
      children: [{ type: "Icon", label: "相机", isVisible: "1", rect }]
    })
    const { labels, nodes, phone } = await start({ source })
    expect(await labels()).toEqual(["", "相机"])
    phone.showSource(`<AppiumAUT>${tag("Any", "", [-1, -1, 0, 0], false)}</AppiumAUT>`)
    expect((await nodes()).map((node) => node.type)).toEqual(["Any"])
  })
})
