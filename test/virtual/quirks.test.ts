import { describe, expect, it } from "vitest"
import { EVERYDAY_QUIRKS } from "../../src/virtual/virtual-phone.ts"
import { CHAT, FEED, NO_WAITS, ofType, SETTINGS, SPRINGBOARD, start } from "./driver.ts"

const STALE = "stale element reference"
const NOTES = { app: "com.apple.mobilenotes" }

it("starts with the everyday quirks, in a state that a test can clone and change", async () => {
  const { hittable, phone } = await start({ ...SETTINGS, quirks: undefined })
  expect(structuredClone(phone.state).quirks).toEqual([
    "staleLookup",
    "textNotHittable",
    "swapOnFocus",
    "busyAfterDrag",
    "openingZoom",
    "wobble"
  ])
  const text = `${ofType("StaticText")} AND label == "Wi-Fi"`
  expect(await hittable(text)).toBe(false)
  phone.state.quirks.length = 0
  expect([await hittable(text), EVERYDAY_QUIRKS.length]).toEqual([true, 6])
})

describe("everyday quirks", () => {
  it("staleLookup fails the first find after a request, but not a test, changed the page", async () => {
    const { find, phone, tap } = await start({ ...SETTINGS, quirks: ["staleLookup"] })
    const error = async () => (await find(ofType("Cell"))).error
    expect(await error()).toBeUndefined()
    await tap("General")
    expect([await error(), await error()]).toEqual([STALE, undefined])
    await tap("Background App Refresh")
    expect(await error()).toBeUndefined()
    await tap("About")
    phone.open(CHAT.app)
    expect(await error()).toBeUndefined()
  })

  it("textNotHittable spares the row, a text outside it, and the touch", async () => {
    const { element, hittable, phone, post } = await start({ ...SETTINGS, quirks: ["textNotHittable"] })
    const text = (label) => `${ofType("StaticText")} AND label == "${label}"`
    expect([await hittable(text("Wi-Fi")), await hittable(`label == "Wi-Fi"`), await hittable(text("Device"))]).toEqual([
      false,
      true,
      true
    ])
    await post(`${await element(text("Wi-Fi"))}/click`)
    expect(phone.state.page).toBe("Wi-Fi")
  })

  it.each([
    [CHAT.app, "SearchField", "search", "value"],
    [SETTINGS.app, "SearchField", "settings-search", "clear"],
    ["com.apple.mobilesafari", "TextField", "address", "value"]
  ])("swapOnFocus replaces the field in %s", async (app, type, key, route) => {
    const { element, get, phone, post } = await start({ app, quirks: ["swapOnFocus"] })
    const old = await element(ofType(type))
    expect((await post(`${old}/${route}`, { value: "lost" })).error).toBe(STALE)
    expect([phone.state.keyboard, phone.typed, (await get(`${old}/rect`)).error]).toEqual([true, [], STALE])
    await post(`${await element(ofType(type))}/value`, { value: "kept" })
    expect(phone.state.fields[key]).toBe("kept")
  })

  it("swapOnFocus leaves other fields alone", async () => {
    const { element, phone, post } = await start({ ...NOTES, quirks: ["swapOnFocus"] })
    await post(`${await element(ofType("TextView"))}/value`, { value: "kept" })
    expect(phone.state.fields.note).toBe("kept")
  })

  it.each([
    [0, 0],
    [0.2, 18_000],
    [2, 2000]
  ])("busyAfterDrag makes a cool-off of %d s take %i ms, until two seconds have passed", async (seconds, ms) => {
    const { drag, nodes, phone, set } = await start({ ...SETTINGS, quirks: ["busyAfterDrag"] })
    const waitedAfter = async (between) => {
      await set(NO_WAITS)
      await drag(600, 500)
      between()
      await set({ animationCoolOffTimeout: seconds })
      await nodes()
      return phone.requests.at(-1).waitedMs
    }
    expect(await waitedAfter(() => {})).toBe(ms)
    expect(await waitedAfter(() => phone.advance(2000))).toBe(0)
    expect(await waitedAfter(() => phone.open(CHAT.app))).toBe(0)
  })

  it("openingZoom drops a tap just after a request, but not a test, opened the app", async () => {
    const { phone, post, set, tapAt } = await start({ quirks: ["openingZoom"], transitionMs: 0 })
    await set(NO_WAITS)
    await post("/wda/apps/activate", { bundleId: SETTINGS.app })
    await tapAt({ x: 200, y: 200 })
    expect([phone.touches[0].swallowed, phone.state.page]).toEqual([true, "Settings"])
    phone.advance(100)
    await tapAt({ x: 200, y: 200 })
    expect(phone.state.page).toBe("Wi-Fi")
    await tapAt({ x: 30, y: 75 })
    expect(phone.state.page).toBe("Settings")
    phone.open(CHAT.app)
    await tapAt({ x: 200, y: 180 })
    expect(phone.state.page).toBe("Book Club")
  })

  it("wobble moves bar buttons in every other read of a new page, and then stops", async () => {
    const { nodes, phone, set, tap } = await start({ ...SETTINGS, quirks: ["wobble"], transitionMs: 0 })
    await set(NO_WAITS)
    const places = async () => (await nodes()).filter(({ type }) => type === "Button").map(({ rect }) => rect.x)
    await tap("General")
    expect([await places(), await places(), await places()]).toEqual([
      [1, 16],
      [0, 16],
      [1, 16]
    ])
    phone.advance(800)
    expect([await places(), await places()]).toEqual([
      [0, 16],
      [0, 16]
    ])
  })
})

describe("rarer quirks", () => {
  it("overlayApp fails reads slowly until the app in front is preferred", async () => {
    const { activeApp, activeApps, find, get, phone, send, set } = await start({ ...SETTINGS, quirks: ["overlayApp"] })
    const failure = { error: STALE, message: expect.stringContaining("Application 'com.apple.siri.IntelligentLight'") }
    expect(await activeApps()).toEqual(["com.apple.siri.IntelligentLight", SETTINGS.app])
    for (const path of ["/source", "/window/size", "/wda/activeAppInfo", "/element/active"])
      expect(await get(path)).toMatchObject(failure)
    expect(await find(ofType("Cell"))).toMatchObject(failure)
    expect(phone.requests.at(-1).modelledMs).toBe(8005)
    await set({ defaultActiveApplication: SETTINGS.app })
    expect(await activeApp()).toBe(SETTINGS.app)
    expect((await send("GET", "/source")).value).toMatchObject(failure)
  })

  it.each([
    ["glideFlings", 290],
    ["alwaysFlings", 290 + 426]
  ] as const)("%s carries a glide too far, and the exact drag %i points", async (quirk, exact) => {
    const { drag, exactDrag, scrolledBy } = await start({ ...FEED, quirks: [quirk] })
    const screens = async () => ((await scrolledBy(() => drag(600, 300))) - 290) / 852
    expect([await screens(), await screens()]).toEqual([expect.closeTo(1.12), expect.closeTo(0.74)])
    expect(await scrolledBy(() => exactDrag(600, 300))).toBe(exact)
  })

  it("exactDragIgnored drops every other exact drag", async () => {
    const { exactDrag, scrolledBy } = await start({ ...FEED, quirks: ["exactDragIgnored"] })
    const moved = () => scrolledBy(() => exactDrag(600, 300))
    expect([await moved(), await moved(), await moved()]).toEqual([0, 290, 0])
  })

  it("compoundPredicatesRefused goes by the predicate's words, not by its texts", async () => {
    const { find } = await start({ ...SETTINGS, quirks: ["compoundPredicatesRefused"] })
    for (const predicate of [`label == "a" OR label == "b"`, `label IN {"a"}`, `rect.x > 0`]) {
      expect(await find(predicate)).toMatchObject({
        error: "unknown error",
        message: expect.stringContaining("Unable to parse the format string")
      })
    }
    expect(await find(`label == "Wi-Fi" AND name != "this OR that IN rect.x"`)).toHaveLength(2)
  })

  it("shallowGesturesIgnored drops /actions at depth 1", async () => {
    const { phone, set, tapAt } = await start({ ...SETTINGS, quirks: ["shallowGesturesIgnored"] })
    await set({ snapshotMaxDepth: 1 })
    expect([await tapAt({ x: 200, y: 200 }), phone.touches]).toEqual([null, []])
    await set({ snapshotMaxDepth: 2 })
    await tapAt({ x: 200, y: 200 })
    expect(phone.state.page).toBe("Wi-Fi")
  })

  it("appListLacksApp lists SpringBoard alone", async () => {
    const { activeApp, activeApps } = await start({ ...SETTINGS, quirks: ["appListLacksApp"] })
    expect([await activeApps(), await activeApp()]).toEqual([[SPRINGBOARD], SETTINGS.app])
  })

  it("lockFlagStuck denies the lock screen", async () => {
    const { find, get } = await start({ locked: true, quirks: ["lockFlagStuck"] })
    expect([await get("/wda/locked"), (await find(`name == "proud-lock"`)).length]).toEqual([false, 1])
  })

  it("homescreenIgnored leaves the Home button working", async () => {
    const { phone, post, send } = await start({ ...SETTINGS, quirks: ["homescreenIgnored"] })
    expect([(await send("POST", "/wda/homescreen")).status, phone.state.page]).toEqual([200, "Settings"])
    await post("/wda/pressButton", { name: "home" })
    expect(phone.state.page).toBe("Home")
  })

  it("unattachedLaunchIgnored leaves activation working", async () => {
    const { launchUnattached, phone, post } = await start({ quirks: ["unattachedLaunchIgnored"] })
    expect([await launchUnattached(CHAT.app), phone.state.page]).toEqual([null, "Home"])
    await post("/wda/apps/activate", { bundleId: CHAT.app })
    expect(phone.state.page).toBe("Chats")
  })

  it.each([
    ["droppedKeys", "😀bcd", "12345", "😀bd1245"],
    ["smartPunctuation", `"it's" `, `'so'`, "“it’s” ‘so’"]
  ] as const)("%s changes what is typed", async (quirk, first, second, expected) => {
    const { element, phone, post } = await start({ ...NOTES, quirks: [quirk] })
    await post(`${await element(ofType("TextView"))}/value`, { value: first })
    await post("/wda/keys", { value: [second] })
    expect(phone.state.fields.note).toBe(expected)
  })

  it("keyboardFrameDiffers raises the keyboard in the source only", async () => {
    const { find, nodes, phone, set, tap, tapAt } = await start({ ...NOTES, quirks: ["keyboardFrameDiffers"] })
    await tap("Note")
    await set({ shouldUseCompactResponses: false, elementResponseAttributes: "rect" })
    for (const type of ["Keyboard", "Key"]) {
      const { y } = (await find(ofType(type)))[0].rect
      expect((await nodes()).find((node) => node.type === type).rect.y).toBe(y - 40)
    }
    const { x, y } = (await find(`label == "q"`))[0].rect
    await tapAt({ x: x + 5, y: y + 5 })
    expect(phone.state.fields.note).toBe("q")
  })
})
