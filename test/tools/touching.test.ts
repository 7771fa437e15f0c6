import { describe, expect, it } from "vitest"
import { applyDiff } from "../../src/screen/outline/diff.ts"
import { box, button, node, row } from "../../src/virtual/virtual-phone.ts"
import { APPS, lines, refOf, rig } from "../support/rig.ts"
import { app, cell, el, FULL, navigationBar, table } from "../support/source.ts"

const SENT = { action_executed: true, action_complete: true, verified: false, verification_deferred: true }

describe("pua_tap", () => {
  it("sends one touch, and claims no more than that", async () => {
    const { call, phone, writes } = await rig({ app: APPS.clock })
    expect(await call("pua_tap", { selector: { label: "Add" } })).toEqual(SENT)
    expect([writes().length, phone.touches.map((touch) => touch.control?.label)]).toEqual([1, ["Add"]])
  })

  it.each([
    ["only_match_on_screen", app(el("Button", "Go", [16, 900, 80, 40]), el("Button", "Go", [16, 200, 80, 40]))],
    ["innermost_of_nested_matches", app(el("Cell", "Go", [0, 190, 393, 60], el("StaticText", "Go", [16, 200, 80, 40])))]
  ])("says when it chose the %s", async (chosen, source) => {
    const { call, phone } = await rig({ source })
    expect((await call("pua_tap", { selector: { label: "Go" } })).target).toEqual({ matches: 2, chosen, index: 1 })
    expect(phone.touches).toMatchObject([{ x: 56, y: 220 }])
  })

  const bar = navigationBar("Top")
  const twins = app(bar, el("Button", "Go", [16, 200, 80, 40]), el("Button", "Go", [16, 300, 80, 40]))
  const wrapped = app(
    bar,
    el("Other", "Near Far", FULL, el("StaticText", "Near", [16, 200, 80, 20]), el("StaticText", "Far", [16, 900, 80, 20]))
  )

  it.each([
    ["no_such_element", twins, { label: "Stop" }, { recovery: { use: "coordinates" } }],
    ["no_such_element", twins, { label: "Go", index: 2 }, { matches: 2 }],
    [
      "ambiguous_target",
      twins,
      { label: "Go" },
      { matches: 2, candidates_truncated: false, candidates: [{ index: 0, hittable: true, tap: [56, 220] }, { index: 1 }] }
    ],
    [
      "offscreen_target",
      app(table(cell(100, "Near"), cell(900, "Far"))),
      { label: "Far" },
      { target_rect: [16, 914, 110, 22], viewport: { height: 852 }, recovery: { next_tool: "pua_scroll_find" } }
    ],
    ["offscreen_target", wrapped, { label_contains: "Far" }, {}],
    [
      "occluded_target",
      app(navigationBar("Top"), table(cell(20, "Under"))),
      { label: "Under" },
      { covered_by: "NavigationBar", tap_point: { x: 71, y: 45 } }
    ],
    ["occluded_target", app(bar, el("Button", { label: "Ghost", visible: false }, [16, 200, 80, 40])), { label: "Ghost" }, {}]
  ])("refuses with %s and a picture, touching nothing", async (code, source, selector, details) => {
    const { call, writes, routes } = await rig({ source })
    const { error } = await call("pua_tap", { selector })
    expect(error).toMatchObject({
      code,
      action_executed: false,
      uncertain: false,
      observation: { image: { width: 723 } },
      ...details
    })
    expect(error.recovery).toMatchObject({ visual_check_required: true, replay_action: false, next_step: expect.any(String) })
    expect([writes(), routes().filter((route) => route === "GET /screenshot").length]).toEqual([[], 1])
  })

  it("keeps its error when the picture fails", async () => {
    const { call, phone } = await rig()
    phone.fault("GET /screenshot", "error", { error: "unable to capture screen" })
    expect((await call("pua_tap", { selector: { label: "Nothing" } })).error).toMatchObject({
      code: "no_such_element",
      observation_error: { code: "unable to capture screen" },
      recovery: { next_tool: "pua_observe", next_arguments: { mode: "screenshot" } }
    })
  })

  it("suggests, and does not touch, what reads nearly the same", async () => {
    const { call, writes } = await rig({ app: APPS.settings })
    expect((await call("pua_tap", { selector: { label: "Blutooth" } })).error.nearest[0]).toContain("Bluetooth")
    expect(writes()).toEqual([])
  })

  it("touches nothing under an app's own overlay", async () => {
    const { call, writes } = await rig({ app: APPS.signIn, whatsNew: true })
    expect([(await call("pua_tap", { selector: { label: "Sign In", type: "Button" } })).error.code, writes()]).toEqual([
      "occluded_target",
      []
    ])
  })

  it("never lands on a floating bar that WebDriverAgent overlooks", async () => {
    const { call, phone } = await rig({ app: APPS.ledger })
    const cells = (await call("pua_find", { selector: { type: "Cell" }, limit: 30 })).elements.filter(
      ({ rect }: any) => rect[1] > 650
    )
    const [, barTop, , barHeight] = (await call("pua_find", { selector: { type: "Toolbar" } })).elements[0].rect
    expect(cells.some(({ rect: [, y, , height] }: any) => y + height / 2 > barTop && y + height / 2 < barTop + barHeight)).toBe(
      true
    )
    for (const { index } of cells) {
      phone.clearLogs()
      const { error } = await call("pua_tap", { selector: { type: "Cell", index } })
      expect(phone.touches.map((touch) => touch.control?.type)).toEqual(error ? [] : ["Cell"])
      if (!error) await call("pua_gesture", { kind: "back" })
    }
  })

  it("keeps off a button that lies in the middle of its row", async () => {
    const { call, phone } = await rig({
      source: app(table(el("Cell", "Song", [0, 200, 393, 60], el("Button", "Delete", [160, 210, 80, 40]))))
    })
    await call("pua_tap", { selector: { label: "Song" } })
    expect(phone.touches.map((touch) => touch.control?.label)).toEqual(["Song"])
  })

  it("touches a row-wide switch on its control", async () => {
    const { call, phone } = await rig({ app: APPS.settings })
    await call("pua_tap", { selector: { label: "Display & Brightness" } })
    await call("pua_tap", { selector: { label: "True Tone" } })
    await call("pua_tap", { selector: { label: "Bold Text" } })
    expect(phone.state.switches).toMatchObject({ "True Tone": false, "Bold Text": true })
  })

  it("takes a ref from another process, after the rows were reordered", async () => {
    const { cli, phone } = await rig({ app: APPS.settings })
    const ref = refOf((await cli("pua_observe")).json, "Battery")
    phone.state.settingsRows.reverse()
    expect((await cli("pua_tap", { selector: { ref } })).code).toBe(0)
    expect(phone.touches.map((touch) => touch.control?.key)).toEqual(["Battery"])
  })

  it("does not take a far row's double for it", async () => {
    const entry = (payee: string, at: number) => ({ id: `row-${at}`, payee, date: "2026-01-01", amount: "-1.00" })
    const { call, phone } = await rig({
      app: APPS.ledger,
      ledgerRows: Array.from({ length: 80 }, (_, at) => entry(at === 3 || at === 35 ? "Double" : `Payee ${at}`, at))
    })
    const ref = refOf(await call("pua_observe"), "Double")
    for (let swipes = 0; swipes < 7; swipes++) await call("pua_swipe")
    phone.clearLogs()
    expect([(await call("pua_tap", { selector: { ref } })).error?.code, phone.touches]).toEqual(["stale_observation", []])
  })

  it("does not trust an earlier read once the page has changed by itself", async () => {
    const { call, phone } = await rig()
    const page = (title: string) => ({ title, nodes: [button("Delete", box(16, 300, 100, 44))] })
    phone.show(page("Invoice"))
    const ref = refOf(await call("pua_observe"), "Delete")
    phone.show(page("Receipt"))
    expect([(await call("pua_tap", { selector: { ref } })).error.reason, phone.touches]).toEqual(["ref_not_found", []])
    phone.show({ title: "Receipt", nodes: [button("Delete", box(16, 300, 100, 44)), button("Delete", box(16, 400, 100, 44))] })
    expect([(await call("pua_tap", { selector: { label: "Delete" } })).error.code, phone.touches]).toEqual([
      "ambiguous_target",
      []
    ])
  })

  it("taps by coordinates after one read, inside the viewport only", async () => {
    const { call, phone, routes } = await rig()
    expect(await call("pua_tap", { x: 392.5, y: 400 })).toEqual(SENT)
    expect((await call("pua_tap", { x: 393, y: 400 })).error).toMatchObject({ code: "invalid_argument", action_executed: false })
    expect([phone.touches.length, routes().filter((route) => route === "GET /source").length]).toEqual([1, 1])
  })

  it("refuses coordinates from an observation that no longer holds", async () => {
    const { call, phone, writes } = await rig({ app: APPS.notes })
    const { observation_id } = await call("pua_observe")
    const reason = async (id: string) => (await call("pua_tap", { x: 50, y: 200, observation_id: id })).error
    expect(await reason("000000000000")).toMatchObject({
      code: "stale_observation",
      reason: "unknown_observation",
      freshness_scope: "page",
      recovery: { next_arguments: { mode: "both" }, same_observation_retry: false }
    })
    phone.rotate("LANDSCAPE")
    expect((await reason(observation_id)).reason).toBe("viewport_changed")
    phone.open(APPS.chat)
    expect([(await reason(observation_id)).reason, writes()]).toEqual(["foreground_changed", []])
  })

  it("uses the route that rescales points where the app does not fill the display", async () => {
    const { call, phone, writeState, writes } = await rig({ app: APPS.clock })
    await call("pua_ready", { screenshot: false })
    writeState("display.json", { session_id: phone.state.sessionId, size: { width: 1024, height: 1366 } })
    await call("pua_tap", { selector: { label: "Add" } })
    await call("pua_swipe")
    for (const kind of ["long_press", "double_tap"]) await call("pua_gesture", { kind, x: 20, y: 600 })
    await call("pua_gesture", { kind: "pinch", scale: 0.5 })
    expect((await call("pua_gesture", { kind: "pinch", scale: 2, x: 50, y: 300 })).error.code).toBe("invalid_argument")
    expect(writes().map(({ route, status }) => `${route} ${status}`)).toEqual(
      ["tap", "dragfromtoforduration", "touchAndHold", "doubleTap", "pinch"].map((name) => `POST /wda/${name} 200`)
    )
  })

  it("touches a control whose row has a figure that never stops changing", async () => {
    const { call, phone } = await rig()
    let percent = 0
    phone.onRequest(() => {
      percent++
    })
    const parts = () => [
      node("StaticText", box(16, 210, 60, 22), { label: `${percent}%` }),
      button("Stop", box(300, 210, 80, 40))
    ]
    phone.show({ title: "Downloads", nodes: () => [node("Cell", box(0, 200, 393, 60), { children: parts() })] })
    await call("pua_tap", { selector: { label: "Stop" } })
    expect(phone.touches.map((touch) => touch.control?.label)).toEqual(["Stop"])
  })

  it("applies its settings again when another client has changed them", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    await call("pua_observe")
    phone.state.settings.shouldUseCompactResponses = true
    expect(await call("pua_tap", { selector: { label: "Add" } })).toEqual(SENT)
  })
})

describe("after an action", () => {
  it("returns a diff that is enough to go on from", async () => {
    const { call } = await rig({ app: APPS.settings })
    const before = await call("pua_observe")
    const { observation } = await call("pua_tap", { selector: { label: "Airplane Mode" }, observe: "diff" })
    expect([observation.outline, observation.diff]).toEqual([
      undefined,
      `~ ${refOf(before, "Airplane Mode")} switch Airplane Mode =on`
    ])
    expect(applyDiff(before.outline, observation.diff)).toBe((await call("pua_observe")).outline)
  })

  it("returns the outline where there is nothing to compare with, or a diff would be longer", async () => {
    const { call, cli } = await rig({ app: APPS.settings })
    expect((await cli("pua_tap", { selector: { label: "Airplane Mode" }, observe: "diff" })).json.observation.outline).toContain(
      "Airplane Mode =on"
    )
    await call("pua_observe")
    expect((await call("pua_tap", { selector: { label: "General" }, observe: "diff" })).observation.outline).toContain(
      "title General"
    )
  })

  it("waits out a transition that another process began", async () => {
    const { call, cli, phone } = await rig({ app: APPS.settings, transitionMs: 1800 })
    await cli("pua_tap", { selector: { label: "General" } })
    expect((await call("pua_observe")).outline).not.toContain("Bluetooth")
    await call("pua_batch", {
      steps: [
        { op: "gesture", args: { kind: "back" } },
        { op: "tap", args: { selector: { label: "Battery" } } }
      ]
    })
    expect(phone.touches.filter((touch) => touch.moving)).toEqual([])
  })

  it("says so when the screen never stops, and touches nothing that moves", async () => {
    const { call, library, phone } = await rig()
    let y = 200
    phone.show({
      title: "Restless",
      nodes: () => [button("Start", box(16, 120, 100, 44)), button("Runaway", box(16, y, 100, 44))]
    })
    await call("pua_observe")
    phone.onRequest(() => void (y = 200 + ((y + 7) % 300)))
    expect((await call("pua_tap", { selector: { label: "Start" }, observe: "tree" })).observation).toMatchObject({
      settled: false
    })
    await call("pua_tap", { x: 60, y: 140 })
    expect((await library().call("pua_observe")).settled).toBe(false)
    phone.clearLogs()
    expect([(await call("pua_tap", { selector: { label: "Runaway" } })).error.reason, phone.touches]).toEqual([
      "target_moving",
      []
    ])
  })

  it("finds a system alert that the tree does not show", async () => {
    const { call, phone } = await rig()
    phone.show({
      title: "Camera",
      rows: [
        row("Take photo", {
          onTap: () =>
            phone.showAlert({ title: "Use the camera?", buttons: ["Don’t Allow", "OK"], system: true, inSource: false })
        })
      ]
    })
    const { observation } = await call("pua_tap", { selector: { label: "Take photo" }, observe: "tree" })
    expect([observation.unchanged, lines(observation)[0]]).toEqual([undefined, expect.stringContaining("alert Use the camera?")])
    expect((await call("pua_tap", { selector: { label: "OK" } })).error.message).toContain("system alert")
    expect(phone.state.answers).toEqual([])
  })

  it("counts for expect only what is on screen", async () => {
    const { call } = await rig({ source: app(table(cell(100, "Near"), cell(900, "Far"))), env: { WDA_CALL_BUDGET_SECONDS: "5" } })
    expect(await call("pua_tap", { x: 5, y: 500, expect: { label: "Near" } })).toMatchObject({
      verified: true,
      verification_deferred: false,
      postcondition: { matches: 1 }
    })
    expect((await call("pua_tap", { x: 5, y: 500, expect: { label: "Far" } })).error).toMatchObject({
      code: "postcondition_failed",
      action_executed: true,
      action_complete: false,
      verification_required: true
    })
  })
})

describe("apps and buttons", () => {
  it("launches, and verifies only when asked", async () => {
    const { call, phone } = await rig()
    expect(await call("pua_launch_app", { bundle_id: APPS.notes })).toEqual({ ...SENT, foreground_verified: false })
    expect(await call("pua_launch_app", { bundle_id: APPS.chat, verify: true })).toMatchObject({
      verified: true,
      foreground_verified: true,
      verification_deferred: false
    })
    expect((await call("pua_launch_app", { bundle_id: "com.example.missing" })).error).toMatchObject({
      code: "invalid argument",
      uncertain: false,
      action_executed: false
    })
    expect(phone.state.foreground).toBe(APPS.chat)
  })

  it("says when Home did not come", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    phone.onRequest(({ route }) => (route === "GET /wda/activeAppInfo" ? phone.open(APPS.notes) : undefined))
    expect((await call("pua_press_button", { name: "home", verify: true })).error).toMatchObject({
      code: "postcondition_failed",
      action_executed: true,
      requested_app: APPS.home,
      foreground_app: APPS.notes,
      home_foreground_verified: false
    })
  })

  it("presses volume keys, and saves a screenshot on the phone", async () => {
    const { call, writes } = await rig()
    expect(await call("pua_press_button", { name: "volumedown", verify: true })).toEqual(SENT)
    expect(await call("pua_screenshot")).toMatchObject({ ...SENT, screenshot_requested: true, destination: "iPhone Photos" })
    expect(writes().map(({ body }) => body)).toEqual([{ name: "volumedown" }, { page: 12, usage: 101, duration: 0.005 }])
  })

  it("labels a fault of the channel, in a batch too", async () => {
    const { call, phone } = await rig()
    phone.fault("GET /source", "error", {
      error: "unknown error",
      message: "Not authorized for performing UI testing actions.",
      times: 2
    })
    const labelled = {
      category: "channel_runtime",
      recovery: { tool: "pua_ready", arguments: { screenshot: false }, replay_action: false }
    }
    expect((await call("pua_observe")).error).toMatchObject(labelled)
    expect((await call("pua_batch", { steps: [{ op: "observe", args: {} }] })).error).toMatchObject(labelled)
  })
})

describe("pua_set_value", () => {
  it.each([
    ["True Tone", "off", "off", ({ switches }: any) => switches["True Tone"], false],
    ["Brightness", "52%", "52%", ({ sliders }: any) => sliders.Brightness, 0.52],
    ["Light", "dark", "Dark", ({ choices }: any) => choices.Appearance, "Dark"]
  ])("sets %s to %s, reads it back, and sends nothing the second time", async (label, value, shown, read, expected) => {
    const { call, phone, writes } = await rig({ app: APPS.settings })
    await call("pua_tap", { selector: { label: "Display & Brightness" } })
    expect(await call("pua_set_value", { selector: { label }, value })).toMatchObject({
      verified: true,
      changed: true,
      value: shown
    })
    phone.clearLogs()
    expect(await call("pua_set_value", { selector: { label }, value })).toMatchObject({
      verified: true,
      changed: false,
      action_executed: false
    })
    expect([read(phone.state), writes()]).toEqual([expected, []])
  })

  it("refuses what has no such value, and reports a wheel that did not turn", async () => {
    const { call, writes } = await rig({ app: APPS.clock })
    await call("pua_tap", { selector: { label: "Add" } })
    for (const [label, value] of [
      ["Snooze", "maybe"],
      ["Save", "on"]
    ])
      expect((await call("pua_set_value", { selector: { label }, value })).error.code).toBe("not_settable")
    expect((await call("pua_set_value", { selector: { type: "PickerWheel", index: 0 }, value: "99" })).error).toMatchObject({
      code: "postcondition_failed",
      value: "09 o’clock",
      action_executed: true
    })
    expect(writes()).toHaveLength(2)
  })
})

describe("pua_gesture", () => {
  it("shows a row's actions by its label, and does not swipe it a second time", async () => {
    const { call, phone } = await rig({ app: APPS.chat })
    const swipe = () => call("pua_gesture", { kind: "swipe_left", selector: { label: "Support" }, observe: "tree" })
    const before = phone.state.conversations.length
    expect((await swipe()).observation.outline).toMatch(/Support.*\n\w+ button Delete/)
    expect([(await swipe()).error?.action_executed, phone.touches.length, phone.state.conversations.length]).toEqual([
      false,
      1,
      before
    ])
    expect((await call("pua_gesture", { kind: "swipe_right", x: 9, y: 300 })).error.code).toBe("invalid_argument")
  })

  it("long-presses, double-taps, drags and pinches", async () => {
    const { call, phone } = await rig({ app: APPS.chat })
    await call("pua_tap", { selector: { label: "Support" } })
    await call("pua_gesture", { kind: "double_tap", selector: { label_contains: "parcel" }, expect: { label: "Liked" } })
    await call("pua_gesture", { kind: "long_press", selector: { label_contains: "parcel" }, duration: 0.8 })
    await call("pua_alert", { button: "Copy" })
    expect(phone.state.pasteboard).toBe("My parcel has not arrived.")
    await call("pua_device", { action: "open_url", url: "https://example.com/" })
    await call("pua_gesture", { kind: "pinch", scale: 2 })
    expect(phone.state.zoom).toBeCloseTo(2)
    phone.show({
      title: "Board",
      nodes: [button("From", box(20, 200, 80, 40)), node("Other", box(200, 500, 80, 40), { label: "To" })]
    })
    await call("pua_gesture", { kind: "drag", selector: { label: "From" }, to: { label: "To" } })
    expect(phone.touches.at(-1)).toMatchObject({ kind: "drag", x: 60, y: 220, to: { x: 240, y: 520 } })
  })
})

describe("pua_alert", () => {
  it("reads an alert, and answers only by an exact name", async () => {
    const { call, phone, writes } = await rig({ app: APPS.notes })
    expect(await call("pua_alert")).toMatchObject({ alert: null, action_executed: false })
    expect((await call("pua_alert", { button: "OK" })).error.code).toBe("no_such_element")
    phone.showAlert({ title: "Allow tracking?", message: "For ads.", buttons: ["No", "Allow"], system: true })
    expect((await call("pua_alert")).alert).toEqual({ text: "Allow tracking?\nFor ads.", buttons: ["No", "Allow"] })
    expect([(await call("pua_alert", { button: "no" })).error.alert.buttons, writes()]).toEqual([["No", "Allow"], []])
    await call("pua_alert", { button: "No" })
    expect(writes().map(({ body }) => body)).toEqual([{ name: "No" }])
  })
})

describe("pua_device", () => {
  it("opens a link, quits an app and rotates", async () => {
    const { call, phone } = await rig()
    await call("pua_device", { action: "open_url", url: "https://example.com/?q=1" })
    expect(await call("pua_device", { action: "rotate", orientation: "landscape" })).toMatchObject({
      verified: true,
      viewport: { width: 852 }
    })
    expect(await call("pua_device", { action: "terminate_app", bundle_id: APPS.safari })).toMatchObject({ was_running: true })
    expect(phone.state).toMatchObject({ url: "https://example.com/?q=1", foreground: APPS.home })
  })

  it("says that an app would not turn, and leaves nothing in doubt", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    phone.fault("POST /orientation", "error", { message: "Unable To Rotate Device" })
    expect((await call("pua_device", { action: "rotate", orientation: "landscape" })).error).toMatchObject({
      code: "postcondition_failed",
      uncertain: false
    })
  })

  it("uses the clipboard with the runner in front, and comes back", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    await call("pua_device", { action: "set_clipboard", text: "你好 👋" })
    expect([(await call("pua_device", { action: "get_clipboard" })).text, phone.state.foreground]).toEqual([
      "你好 👋",
      APPS.notes
    ])
    phone.showAlert({ title: "Allow?", buttons: ["No", "Yes"], system: true })
    expect((await call("pua_device", { action: "get_clipboard" })).error).toMatchObject({
      code: "clipboard_unavailable",
      action_executed: false
    })
  })

  it.each([
    ["by its toolbar", APPS.signIn, [], { type: "TextField" }],
    ["by a drag", APPS.chat, ["Support"], { label: "Message" }]
  ])("hides the keyboard %s, without submitting", async (_, bundleId, path, selector) => {
    const { call, phone } = await rig({ app: bundleId })
    for (const label of path) await call("pua_tap", { selector: { label } })
    await call("pua_type_text", { selector, text: "draft" })
    expect(await call("pua_device", { action: "hide_keyboard" })).toMatchObject({ verified: true, action_executed: true })
    expect([phone.state.keyboard, phone.state.signIns, phone.state.messages.some(({ text }) => text === "draft")]).toEqual([
      false,
      [],
      false
    ])
    expect(await call("pua_device", { action: "hide_keyboard" })).toMatchObject({ verified: true, action_executed: false })
  })
})

describe("pua_batch", () => {
  const tap = (label: string) => ({ op: "tap", args: { selector: { label } } })

  it("checks every step before it runs any", async () => {
    const { call, phone } = await rig()
    const { error } = await call("pua_batch", { steps: [tap("Clock"), { op: "tap", args: { x: 1, y: 1, z: 1, a: 1 } }] })
    expect(error).toMatchObject({
      code: "invalid_argument",
      argument_path: "arguments.steps[1].args",
      unknown_fields: ["a", "z"],
      allowed_fields: expect.arrayContaining(["x"])
    })
    expect(phone.requests).toEqual([])
  })

  it("waits for a target that comes late", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    setTimeout(() => phone.state.alarms.push({ time: "11:11", label: "Late" }), 700)
    expect(await call("pua_batch", { steps: [tap("Late")] })).toMatchObject({ complete: true, completed_steps: 1 })
  })

  it("stops at a failure, and keeps the results before it", async () => {
    const { call, writes } = await rig()
    const result = await call("pua_batch", {
      steps: [tap("Clock"), { op: "tap", args: { selector: { type: "Switch" } } }, tap("Add")]
    })
    expect(result).toMatchObject({
      complete: false,
      completed_steps: 1,
      stopped_at: 1,
      stop_reason: "ambiguous_target",
      results: [SENT],
      error: { action_executed: true, step_executed: false, observation: { image: {} } }
    })
    expect(writes()).toHaveLength(1)
  })

  it("stops when its time is used up, without starting the next step", async () => {
    const { call, phone, writes } = await rig({ env: { WDA_CALL_BUDGET_SECONDS: "5" } })
    phone.fault("write", "late", { ms: 4100 })
    const result = await call("pua_batch", { steps: [tap("Clock"), tap("Add")] })
    expect([result.error, writes().length]).toEqual([undefined, 1])
    expect(result).toMatchObject({ complete: false, completed_steps: 1, stopped_at: 1, stop_reason: "time_budget" })
  })

  it("stops when the phone locks between two steps", async () => {
    const { call, phone, writes } = await rig()
    phone.onRequest(() => phone.setLocked(writes().some(({ applied }) => applied)))
    expect([
      (await call("pua_batch", { steps: [tap("Clock"), { op: "tap", args: { x: 9, y: 300 } }] })).stop_reason,
      writes().length
    ]).toEqual(["phone_locked", 1])
  })
})
