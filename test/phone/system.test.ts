import { describe, expect, it, onTestFinished } from "vitest"
import { EVERYDAY_QUIRKS } from "../../src/virtual/virtual-phone.ts"
import { gate, openPhone, openStage } from "../proof/stage.ts"
import { APPS, rig } from "../support/rig.ts"

const HOME = ["pua_press_button", { name: "home" }] as const

describe("a notification's banner", () => {
  it("is not taken for the app in front, and does not stop a tap below it", async () => {
    const { call, phone } = await rig({ app: APPS.settings })
    phone.state.banner = "Private words"
    expect(await call("pua_observe")).toMatchObject({ app: APPS.settings, outline: expect.not.stringContaining("Private") })
    await call("pua_tap", { selector: { label: "General" } })
    expect([phone.state.page, phone.state.settings.activeAppDetectionPoint]).toEqual(["General", "160,300"])
  })

  it("is waited out by a tap under it", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    phone.state.banner = "Hello"
    setTimeout(() => (phone.state.banner = undefined), 400)
    await call("pua_tap", { selector: { label: "Add" } })
    expect(phone.touches).toMatchObject([{ control: { label: "Add" } }])
  })
})

it("gets past an invisible overlay, in one app and then the next, and stops naming the app when it has gone", async () => {
  const { call, library, phone } = await rig({ app: APPS.settings, quirks: [...EVERYDAY_QUIRKS, "overlayApp"] })
  expect((await call("pua_observe")).outline).toContain("General")
  await call("pua_launch_app", { bundle_id: APPS.clock })
  await library().call("pua_tap", { selector: { label: "Add" } })
  expect([phone.state.page, phone.requests.filter(({ modelledMs }) => modelledMs >= 8000).length]).toEqual(["Add Alarm", 1])
  phone.state.quirks.pop()
  await call("pua_observe")
  expect(phone.state.settings.defaultActiveApplication).toBe("auto")
})

it("launches an app that has a privacy sheet at once, and says what is in front", async () => {
  const { call, phone } = await rig()
  phone.state.privacySheets.push(APPS.notes)
  const result = await call("pua_launch_app", { bundle_id: APPS.notes, verify: true, observe: "tree" })
  expect(result).toMatchObject({
    verified: false,
    foreground_app: "com.apple.PDUIApp",
    observation: { outline: expect.stringContaining("Continue") }
  })
  expect(phone.requests.filter(({ modelledMs }) => modelledMs > 2000)).toEqual([])
})

it.each([HOME, ["pua_launch_app", { bundle_id: APPS.notes }] as const])(
  "%s reports the system alert that it did nothing under",
  async (tool, input) => {
    const { call, phone } = await rig({ app: APPS.clock })
    phone.showAlert({ title: "Allow?", buttons: ["No", "Yes"], system: true })
    const { error } = await call(tool, input)
    expect(error).toMatchObject({
      code: "occluded_target",
      alert: { buttons: ["No", "Yes"] },
      recovery: { next_tool: "pua_alert" }
    })
    await call("pua_alert", { button: "No" })
    expect((await call(tool, { ...input, verify: true })).verified).toBe(true)
  }
)

describe("a lock state that lies", () => {
  it("does not keep Notification Centre from being closed", async () => {
    const { call, phone } = await rig()
    phone.state.notificationCentre = true
    expect([(await call(...HOME)).error, phone.state.notificationCentre]).toEqual([undefined, false])
  })

  it.each([
    ["pua_ready", {}],
    ["pua_tap", { selector: { type: "StaticText", index: 0 } }],
    ["pua_launch_app", { bundle_id: APPS.notes }]
  ])("does not make %s take the lock screen for a page, nor a touch by coordinates after it", async (tool, input) => {
    const { call, library, phone } = await rig({ locked: true, quirks: ["lockFlagStuck"] })
    expect((await call(tool, input)).error.code).toBe("phone_locked")
    expect([(await library().call("pua_tap", { x: 100, y: 400 })).error.code, phone.touches]).toEqual(["phone_locked", []])
    phone.setLocked(false)
    expect((await call("pua_ready")).ready).toBe(true)
  })

  it("is asked for when a read fails", async () => {
    const { call, phone } = await rig({ locked: true })
    phone.fault("GET /source", "error")
    expect((await call("pua_observe")).error).toMatchObject({
      code: "phone_locked",
      recovery: { next_step: expect.stringContaining("Low Power Mode") }
    })
  })
})

describe("a request that was given up on", () => {
  /** A phone on which matching requests hold the queue until `release`, and run out of time at once, as does all that waits behind them. */
  const slow = async (isSlow: (route: string) => boolean) => {
    const { phone, close } = await openPhone()
    const stage = openStage(phone)
    onTestFinished(() => stage.close().then(close))
    phone.open(APPS.settings)
    const call = stage.library()
    await call("pua_ready")
    let [held, blocked] = [gate(), false]
    phone.onRequest(({ route }) => isSlow(route) && held.opened)
    phone.fault(({ route }) => {
      blocked ||= isSlow(route)
      if (blocked && !/status|screenshot|DELETE/.test(route)) setImmediate(stage.expire)
      return false
    }, "hang")
    phone.clearLogs()
    const release = async () => {
      held.open()
      await phone.idle()
      ;[held, blocked] = [gate(), false]
    }
    const sent = (route: string) => phone.requests.filter((each) => each.route === route).length
    return { phone, stage, call, release, sent }
  }

  it("has no read piled up behind it by any process, while a screenshot still comes", async () => {
    const { stage, call, sent } = await slow((route) => route === "GET /source")
    for (const caller of [call, stage.library()]) expect((await caller("pua_observe")).error.code).toBe("pua_timeout")
    expect((await call("pua_find", { selector: { label: "General" } })).error.code).toBe("pua_timeout")
    expect(await stage.library()("pua_observe", { mode: "screenshot" })).toMatchObject({
      app: "unknown",
      image: { width: expect.any(Number) }
    })
    expect(sent("GET /source")).toBe(1)
  })

  it("marks its app the second time, which then gets pictures and touches by coordinates, and no other app does", async () => {
    const { phone, stage, call, release, sent } = await slow(
      (route) => route === "GET /source" && phone.state.foreground === APPS.settings
    )
    for (const _ of [1, 2]) {
      expect((await call("pua_observe")).error.code).toBe("pua_timeout")
      await release()
    }
    const seen = await stage.library()("pua_observe")
    expect(seen).toMatchObject({ app: APPS.settings, unreadable: true, image: { width: expect.any(Number) } })
    expect([(await call("pua_tap", { x: 100, y: 200 })).error, sent("GET /source")]).toEqual([undefined, 2])
    await call("pua_launch_app", { bundle_id: APPS.clock })
    expect((await call("pua_observe")).outline).toContain("Alarms")
  })

  it("fails the touch by coordinates that needed it, and the next try is sent with no second read", async () => {
    const { phone, call, release, sent } = await slow((route) => route === "GET /source")
    expect((await call("pua_tap", { x: 100, y: 200 })).error).toMatchObject({ code: "pua_timeout", action_executed: false })
    await release()
    expect([(await call("pua_tap", { x: 100, y: 200 })).error, sent("GET /source"), phone.touches.length]).toEqual([
      undefined,
      1,
      1
    ])
  })

  it("is called a hang at the third unanswered probe, with the command that ends it", async () => {
    const { call, stage } = await slow((route) => route === "GET /wda/locked")
    const errors = [(await call("pua_ready")).error, (await call("pua_ready")).error, (await call("pua_ready")).error]
    const restart_command = `iphone-use setup --restart --state-dir ${stage.stateDir}`
    expect(errors).toMatchObject(
      [false, false, true].map((runner_hung) => ({ code: "pua_timeout", runner_hung, restart_command }))
    )
    expect([errors[0].message, errors[2].recovery.next_step]).toEqual([
      expect.stringContaining(restart_command),
      expect.stringContaining(restart_command)
    ])
  })

  it("is taken back if it is a touch that still waits in the queue", async () => {
    const { phone, call } = await rig({ app: APPS.clock })
    await call("pua_ready")
    const stage = openStage(phone)
    onTestFinished(() => stage.close())
    const caller = stage.library()
    await caller("pua_observe")
    phone.fault(({ write }) => write && Boolean(setImmediate(stage.expire)), "late", { ms: 300 })
    expect((await caller("pua_tap", { x: 360, y: 76 })).error.uncertain).toBe(true)
    await phone.idle()
    expect([phone.touches, (await caller("pua_observe")).outline]).toEqual([[], expect.stringContaining("Alarms")])
  })
})
