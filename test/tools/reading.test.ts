import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import sharp from "sharp"
import { describe, expect, it } from "vitest"
import { APPS, lines, rig } from "../support/rig.ts"
import { app, cell, el, FULL, table } from "../support/source.ts"

const nested = (depth: number, inner: string) =>
  Array.from({ length: depth }).reduce<string>((child) => el("Other", "", FULL, child), inner)

describe("pua_observe", () => {
  it("gives an outline with its id, time, app and viewport", async () => {
    const { call } = await rig({ app: APPS.clock })
    expect(await call("pua_observe")).toEqual({
      observation_id: expect.stringMatching(/^[\da-f]{12}$/),
      observed_at: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
      app: APPS.clock,
      viewport: { width: 393, height: 852, units: "iPhone points" },
      outline: expect.stringMatching(/^\w{4} title Alarms\n\w{4} button Add\n/),
      total_nodes: 6,
      truncated: false
    })
  })

  it.each([
    ["an argument", { format: "nodes" }, {}],
    ["the environment", {}, { IPHONE_USE_FORMAT: "nodes" }]
  ])("gives the Python plugin's nodes when %s asks", async (_, input, env) => {
    const page = app(
      el("Switch", { label: "Wi-Fi", name: "wifi", value: "0", enabled: false }, [20.5, 182, 300, 53]),
      el("Other", "", FULL),
      el("Button", "Far", [0, 900, 50, 50])
    )
    const { call } = await rig({ source: page, env })
    const observation = await call("pua_observe", input)
    expect(observation.outline).toBeUndefined()
    expect(JSON.stringify(observation.nodes)).toMatch(
      /^\[\{"type":"Switch","label":"Wi-Fi","name":"wifi","value":"0","enabled":false,"rect":\[20,182,30[01],53\]\}\]$/
    )
    expect((await call("pua_observe", { ...input, include_invisible: true })).nodes[1]).toMatchObject({
      label: "Far",
      in_viewport: false
    })
  })

  it("says what max_nodes cut, and shows what is off screen when asked", async () => {
    const { call } = await rig({ source: app(table(cell(100, "One"), cell(150, "Two"), cell(900, "Three"))) })
    expect(await call("pua_observe", { max_nodes: 1 })).toMatchObject({
      total_nodes: 2,
      truncated: true,
      note: "at least 1 more below, 1 cut by max_nodes"
    })
    expect(lines(await call("pua_observe", { include_invisible: true })).at(-1)).toMatch(/cell Three \[below\]$/)
  })

  it("asks the phone what is visible only when told to", async () => {
    const { call, phone } = await rig({
      source: app(el("Button", { label: "Ghost", visible: false }, [16, 200, 80, 40]), el("Button", "Real", [16, 300, 80, 40]))
    })
    expect(lines(await call("pua_observe"))).toHaveLength(2)
    expect(await call("pua_observe", { expensive_visibility: true })).toMatchObject({
      visibility_computed: true,
      outline: expect.not.stringContaining("Ghost")
    })
    expect(phone.requests.filter(({ route }) => route === "GET /source").map(({ path }) => path.split("=").at(-1))).toEqual([
      "visible,accessible",
      "accessible"
    ])
  })

  it("saves a picture as it came, shows a smaller one, and reads no tree for it", async () => {
    const { call, routes } = await rig({ size: { width: 440, height: 956 } })
    const { image, outline } = await call("pua_observe", { mode: "screenshot" })
    expect(image).toMatchObject({ mimeType: "image/jpeg", width: 722, height: 1568, pixel_to_point: [0.6094, 0.6097] })
    expect(image.path).toMatch(/artifacts\/\d{8}T\d{12}Z-[\da-f]{8}\.jpg$/)
    expect(await sharp(image.path).metadata()).toMatchObject({ format: "jpeg", width: 722, height: 1568 })
    expect(await sharp(image.path.replace(/jpg$/, "png")).metadata()).toMatchObject({ width: 1320, height: 2868 })
    expect([outline, routes().includes("GET /source"), statSync(image.path).mode & 0o777]).toEqual([undefined, false, 0o600])
  })

  it("shows the original picture when WDA_IMAGE says so", async () => {
    const { call } = await rig({ env: { WDA_IMAGE: "original" } })
    expect((await call("pua_observe", { mode: "both" })).image).toMatchObject({
      mimeType: "image/png",
      width: 1179,
      pixel_to_point: [0.3333, 0.3333]
    })
  })

  it("keeps 100 pictures, and none for more than a day", async () => {
    const { call, stateDir, writeState } = await rig({ env: { WDA_IMAGE: "original" } })
    const { image } = await call("pua_observe", { mode: "screenshot" })
    for (let at = 0; at < 120; at++) writeState(`artifacts/2020${String(at).padStart(3, "0")}.png`, "")
    await call("pua_observe", { mode: "screenshot" })
    expect(readdirSync(join(stateDir, "artifacts"))).toHaveLength(100)
    utimesSync(image.path, 0, Date.now() / 1000 - 86_500)
    await call("pua_observe")
    expect(existsSync(image.path)).toBe(false)
  })

  it("records the old snapshot limits before it changes them, and puts them back", async () => {
    const { call, phone, stateDir } = await rig({ app: APPS.settings })
    await call("pua_observe")
    phone.state.settings.snapshotMaxDepth = 40
    const session = () => JSON.parse(readFileSync(join(stateDir, "session.json"), "utf8"))
    let during
    phone.onRequest(({ route }) => {
      if (route === "GET /source") during = [session().settings_restore, phone.state.settings.snapshotMaxDepth]
    })
    expect(await call("pua_observe", { snapshot_max_depth: 3 })).toMatchObject({
      snapshot_limits: { snapshotMaxDepth: 3 },
      tree_complete: false,
      truncated: true,
      total_nodes_scope: "bounded_snapshot"
    })
    expect(during).toEqual([{ snapshotMaxDepth: 40, snapshotMaxChildren: 2_147_483_647 }, 3])
    expect([phone.state.settings.snapshotMaxDepth, session()]).toEqual([
      40,
      { url: phone.url, session_id: phone.state.sessionId }
    ])
  })

  it("leaves limits that it could not put back to the next call of any process", async () => {
    const { call, cli, phone, routes } = await rig({ app: APPS.settings })
    await call("pua_observe")
    phone.fault(
      ({ route, body }: any) => route === "POST /appium/settings" && body.settings.snapshotMaxChildren > 2,
      "reset-before"
    )
    expect((await call("pua_observe", { snapshot_max_children: 2 })).error).toMatchObject({
      operation: "snapshot_settings_restore",
      uncertain: false
    })
    expect(phone.state.settings.snapshotMaxChildren).toBe(2)
    phone.clearLogs()
    await cli("pua_press_button", { name: "home" })
    expect([routes()[0], phone.state.settings.snapshotMaxChildren]).toEqual(["POST /appium/settings", 2_147_483_647])
  })

  it("flags a tree that reaches the depth limit", async () => {
    const { call } = await rig({
      source: app(el("Button", "Top", [0, 100, 80, 40]), nested(70, el("Button", "Deep", [16, 200, 80, 40])))
    })
    expect(await call("pua_observe")).toMatchObject({ tree_complete: false, warnings: [expect.stringContaining("62")] })
    expect((await call("pua_wait", { selector: { label: "Deep" }, gone: true, timeout_seconds: 0 })).error.code).toBe(
      "postcondition_failed"
    )
  })

  it("says that an empty tree proves nothing", async () => {
    const { call } = await rig({ source: app() })
    expect(await call("pua_observe")).toMatchObject({
      outline: "",
      unreadable: true,
      warnings: [expect.stringContaining("screenshot")]
    })
    expect((await call("pua_tap", { selector: { label: "OK" } })).error).toMatchObject({
      code: "no_such_element",
      unreadable: true
    })
    expect(await call("pua_tap", { x: 10, y: 100 })).toMatchObject({ action_executed: true })
  })
})

describe("pua_find", () => {
  const page = app(
    table(cell(100, "Tea", "3"), cell(150, "Green Tea", "4"), cell(900, "Tea", "5")),
    el("Button", { label: 'It\'s \\ "odd"', enabled: false }, [16, 400, 100, 40])
  )

  it("describes each match, off screen too", async () => {
    const { call } = await rig({ source: page })
    expect(await call("pua_find", { selector: { label: "Tea" } })).toEqual({
      matches: 2,
      truncated: false,
      elements: [
        { index: 0, type: "StaticText", label: "Tea", rect: [16, 114, 110, 22], tap: [71, 125], ref: expect.any(String) },
        expect.objectContaining({ index: 1, in_viewport: false })
      ]
    })
  })

  it.each([
    [{ label_contains: "Tea" }, 3],
    [{ label_contains: "tea" }, 0],
    [{ type: "XCUIElementTypeCell" }, 3],
    [{ type: "Button", enabled: "false" }, 1],
    [{ label: 'It\'s \\ "odd"' }, 1],
    [{ type: "Cell", label: "Green\u00a0Tea" }, 1],
    [{ predicate: "label BEGINSWITH 'Green'" }, 1]
  ])("matches %j %i times", async (selector, matches) => {
    expect((await (await rig({ source: page })).call("pua_find", { selector })).matches).toBe(matches)
  })

  it("keeps to its limit", async () => {
    const found = await (await rig({ source: page })).call("pua_find", { selector: { type: "StaticText" }, limit: 2 })
    expect([found.matches, found.elements.length, found.truncated]).toEqual([6, 2, true])
  })
})

describe("pua_wait", () => {
  it("polls until its target comes, and until it goes", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    let reads = 0
    phone.onRequest(({ route }) => {
      if (route === "GET /source" && ++reads === 2) phone.state.alarms.push({ time: "11:11", label: "New" })
      if (route === "GET /source" && reads === 4) phone.state.alarms.pop()
    })
    expect(await call("pua_wait", { selector: { label: "New" } })).toMatchObject({ verified: true, matches: 1, polls: 2 })
    expect(await call("pua_wait", { selector: { label: "New" }, gone: true })).toMatchObject({
      verified: true,
      matches: 0,
      polls: 2
    })
  })

  it("reports a missing target as that, however slow the last read", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    phone.fault("GET /source", "late", { ms: 300, times: 9 })
    expect((await call("pua_wait", { selector: { label: "Never" }, timeout_seconds: 0.1 })).error).toMatchObject({
      code: "postcondition_failed",
      polls: 1,
      action_executed: false,
      observation: { image: { mimeType: "image/jpeg" } },
      recovery: { use: "screenshot", visual_check_required: true, replay_action: false }
    })
  })

  it("does not take a row that has scrolled away for one that has gone", async () => {
    const { call } = await rig({ source: app(table(cell(100, "Near"), cell(900, "Far"))) })
    expect(await call("pua_wait", { selector: { label: "Far" } })).toMatchObject({ verified: true })
    expect((await call("pua_wait", { selector: { label: "Far" }, gone: true, timeout_seconds: 0 })).error.code).toBe(
      "postcondition_failed"
    )
  })
})

describe("pua_ready", () => {
  it("proves the channel, and says that the phone is virtual", async () => {
    const { call, writes } = await rig()
    const proof = {
      status_ready: true,
      phone_unlocked: true,
      session_usable: true,
      foreground_resolved: true,
      source_readable: true,
      viewport_readable: true
    }
    expect(await call("pua_ready", { screenshot: false })).toMatchObject({
      ready: true,
      state: "ready",
      virtual: true,
      proof: { ...proof, screenshot_readable: false },
      preview: { paused: false }
    })
    expect(writes()).toEqual([])
  })

  it("replaces a dead session without a word", async () => {
    const { call, phone } = await rig()
    await call("pua_ready", { screenshot: false })
    phone.evictSession()
    expect(await call("pua_ready", { screenshot: false })).toMatchObject({ ready: true })
  })
})

describe("pua_metrics", () => {
  it("counts requests and calls without their texts or ids, and clears after it reports", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    await call("pua_type_text", { selector: { type: "TextView" }, text: "private words" })
    await call("pua_tap", { selector: { label: "private label" } })
    const metrics = await call("pua_metrics", { reset: true })
    expect(metrics).toMatchObject({
      retained_requests: phone.requests.length,
      tools: { count: 2, errors: 1 },
      rounds: { waits: 1 },
      endpoints: { "GET /session/:id/element/:id/attribute/hittable": { count: 1 } }
    })
    expect(metrics.responses.image_bytes).toBeGreaterThan(1000)
    expect(JSON.stringify(metrics)).not.toMatch(new RegExp(`private|${phone.state.sessionId}`))
    expect((await call("pua_metrics")).retained_requests).toBe(0)
  })
})
