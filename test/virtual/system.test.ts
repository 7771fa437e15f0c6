import { describe, expect, it } from "vitest"
import { CHAT, SETTINGS, SPRINGBOARD, start } from "./driver.ts"

describe("launching", () => {
  it("launches unattached, without a session only", async () => {
    const { launchUnattached, phone, post } = await start()
    expect((await post("/wda/apps/launchUnattached", { bundleId: CHAT.app })).error).toBe("unknown command")
    expect([await launchUnattached(CHAT.app), phone.state.foreground]).toEqual([null, CHAT.app])
    expect(phone.requests.at(-1)).toMatchObject({ write: true, modelledMs: 700 })
    const refusal = { error: "unknown error", message: "LSApplicationWorkspace failed to launch app" }
    expect(await launchUnattached("com.example.missing")).toMatchObject(refusal)
    phone.setLocked(true)
    expect(await launchUnattached(SETTINGS.app)).toMatchObject(refusal)
  })

  it("answers Home and launches under a system alert, and does nothing", async () => {
    const { launchUnattached, phone, post, send } = await start(SETTINGS)
    phone.showAlert({ title: "Camera", system: true })
    const replies = [
      (await send("POST", "/wda/homescreen")).value,
      await post("/wda/pressButton", { name: "home" }),
      await post("/wda/performIoHidEvent", { page: 12, usage: 64 }),
      await post("/wda/apps/activate", { bundleId: CHAT.app }),
      await post("/wda/apps/launch", { bundleId: CHAT.app }),
      await post("/url", { url: "https://example.com" }),
      await launchUnattached(CHAT.app)
    ]
    expect(new Set(replies)).toEqual(new Set([null]))
    expect(phone.state).toMatchObject({ foreground: SETTINGS.app, url: "" })
    phone.open(CHAT.app)
    expect(phone.state.foreground).toBe(CHAT.app)
  })

  it.each(["activate", "launch", "launchUnattached"])("meets a privacy sheet on %s", async (route) => {
    const { activeApp, labels, launchUnattached, phone, post, tap } = await start()
    phone.state.privacySheets.push(CHAT.app, SETTINGS.app)
    const unattached = route === "launchUnattached"
    await (unattached ? launchUnattached(CHAT.app) : post(`/wda/apps/${route}`, { bundleId: CHAT.app }))
    expect(Math.floor(phone.requests.at(-1).modelledMs / 1000)).toBe(unattached ? 0 : 65)
    expect(await activeApp()).toBe("com.apple.PDUIApp")
    expect(await labels()).toContain("Chat & Privacy")
    await tap("Continue")
    expect([await activeApp(), phone.state.privacySheets]).toEqual([CHAT.app, [SETTINGS.app]])
  })
})

describe("the active app", () => {
  it("is SpringBoard while a banner holds the detection point", async () => {
    const { activeApp, activeApps, find, get, labels, phone, set } = await start(SETTINGS)
    expect((await get("/appium/settings")).activeAppDetectionPoint).toBe("78.60,78.60")
    phone.state.banner = "Dinner is ready"
    const view = async () => {
      const seen = await labels()
      return [
        await activeApp(),
        seen.includes("Dinner is ready"),
        seen.includes("Wi-Fi"),
        (await find(`label == "Wi-Fi"`)).length
      ]
    }
    expect(await activeApps()).toEqual([SPRINGBOARD, SETTINGS.app])
    expect(await view()).toEqual([SPRINGBOARD, true, false, 0])
    await set({ activeAppDetectionPoint: "196,426" })
    expect(await view()).toEqual([SETTINGS.app, false, true, 2])
    expect((await set({ activeAppDetectionPoint: "middle" })).error).toBe("invalid argument")
  })

  it("is the preferred one if that is active, on session routes only", async () => {
    const { activeApp, get, labels, phone, send, set } = await start(SETTINGS)
    phone.showAlert({ title: "Camera", system: true })
    await set({ defaultActiveApplication: CHAT.app })
    expect(await activeApp()).toBe(SPRINGBOARD)
    await set({ defaultActiveApplication: SETTINGS.app })
    expect([await activeApp(), (await send("GET", "/wda/activeAppInfo")).value.bundleId]).toEqual([SETTINGS.app, SPRINGBOARD])
    expect([(await labels()).includes("Camera"), await get("/alert/text")]).toEqual([false, "Camera"])
  })

  it("calls what lies under a banner hittable, and gives the touch to the banner", async () => {
    const { element, get, phone, post, tap, tapAt } = await start(SETTINGS)
    await tap("General")
    const back = await element(`name == "BackButton"`)
    phone.state.banner = "Dinner is ready"
    expect(await get(`${back}/attribute/hittable`)).toBe(true)
    await post(`${back}/click`)
    expect([phone.touches.at(-1).node.key, phone.state.page]).toEqual(["banner", "General"])
    await tapAt({ x: 200, y: 158 })
    expect(phone.state.page).toBe("About")
  })

  it("shows a banner among the icons at Home", async () => {
    const { activeApps, labels, phone } = await start()
    phone.state.banner = "Dinner is ready"
    expect(await labels()).toEqual(expect.arrayContaining(["Dinner is ready", "Chat"]))
    expect(await activeApps()).toEqual([SPRINGBOARD])
  })

  it("tells Notification Centre from the lock screen only by proud-lock", async () => {
    const { activeApp, find, get, labels, phone, send } = await start({ ...SETTINGS, locked: true })
    const view = async () => [
      await get("/wda/locked"),
      await activeApp(),
      (await find(`name == "proud-lock" AND label == nil`)).length
    ]
    expect(await view()).toEqual([true, SPRINGBOARD, 1])
    Object.assign(phone.state, { locked: false, notificationCentre: true })
    expect(await view()).toEqual([true, SPRINGBOARD, 0])
    expect(await labels()).toContain("No Older Notifications")
    await send("POST", "/wda/homescreen")
    expect(await view()).toEqual([false, SETTINGS.app, 0])
  })
})

it("holds the queue in real time for a deep snapshot of a slow app", async () => {
  const { get, nodes, phone, set } = await start(SETTINGS)
  phone.state.slowApps = { [SETTINGS.app]: 200, [CHAT.app]: 600_000 }
  await nodes()
  const { endedAt, startedAt } = phone.requests.at(-1)
  expect(endedAt - startedAt).toBeGreaterThan(190)
  phone.open(CHAT.app)
  await set({ snapshotMaxDepth: 1 })
  expect(await get("/window/size")).toEqual({ width: 393, height: 852 })
})

it("reports the versions and the address in its state", async () => {
  const { phone, send } = await start()
  const status = async () => (await send("GET", "/status")).value
  expect(await status()).toMatchObject({ os: { version: "18.0" }, build: { version: "16.12.7" }, ios: { ip: null } })
  Object.assign(phone.state, { versions: { ios: "26.1", wda: "9.0.0" }, ip: "192.0.2.7" })
  expect(await status()).toMatchObject({ os: { version: "26.1" }, build: { version: "9.0.0" }, ios: { ip: "192.0.2.7" } })
})
