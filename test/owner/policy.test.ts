import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { AUDIT_FILE_BYTES } from "../../src/owner/audit.ts"
import { APPS, rig, runCli } from "../support/rig.ts"

const under = async (policy: unknown, options = {}) => {
  const made = await rig(options)
  mkdirSync(made.stateDir)
  made.writeState("policy.json", policy)
  return made
}

const ANY = { label: "Add" }

/** One call of every tool that uses the phone, and whether it changes the phone. */
const CALLS: Array<[string, object, boolean]> = [
  ["pua_ready", {}, false],
  ["pua_observe", {}, false],
  ["pua_observe", { mode: "screenshot" }, false],
  ["pua_find", { selector: ANY }, false],
  ["pua_wait", { selector: ANY }, false],
  ["pua_alert", {}, false],
  ["pua_batch", { steps: [{ op: "observe", args: {} }] }, false],
  ["pua_tap", { selector: ANY }, true],
  ["pua_tap", { x: 50, y: 300 }, true],
  ["pua_swipe", {}, true],
  ["pua_type_text", { text: "a" }, true],
  ["pua_screenshot", {}, true],
  ["pua_scroll_find", { selector: ANY }, true],
  ["pua_collect_list", {}, true],
  ["pua_set_value", { selector: ANY, value: "on" }, true],
  ["pua_gesture", { kind: "back" }, true],
  ["pua_alert", { button: "OK" }, true],
  ["pua_device", { action: "get_clipboard" }, true]
]

describe("policy.json", () => {
  it("in read-only mode lets the phone be read and nothing else", async () => {
    const { call, writes } = await under({ read_only: true }, { app: APPS.clock })
    for (const [name, input, acts] of [...CALLS, ["pua_press_button", { name: "home" }, true] as const]) {
      expect([name, (await call(name, input)).error?.reason]).toEqual([name, acts ? "read_only" : undefined])
    }
    expect(writes()).toEqual([])
  })

  it.each([[{ blocked_apps: ["COM.APPLE.mobiletimer "] }], [{ allowed_apps: [APPS.notes] }]])(
    "with %j keeps an app from being read or touched, and lets it be left",
    async (policy) => {
      const { call, phone, routes, writes } = await under(policy, { app: APPS.clock })
      for (const [name, input] of [...CALLS, ["pua_launch_app", { bundle_id: APPS.clock }] as const]) {
        expect([name, (await call(name, input)).error?.reason]).toEqual([name, "app_blocked"])
      }
      expect([writes(), routes().filter((route) => /source|screenshot|element|alert/.test(route))]).toEqual([[], []])
      await call("pua_press_button", { name: "home" })
      const { error } = await call("pua_tap", { selector: { label: "Clock" }, observe: "both" })
      expect([error.reason, error.action_executed, error.observation]).toEqual(["app_blocked", true, undefined])
      expect([
        (await call("pua_launch_app", { bundle_id: APPS.notes, observe: "tree" })).observation.app,
        phone.state.foreground
      ]).toEqual([APPS.notes, APPS.notes])
    }
  )

  it("passes on nothing from a blocked app that comes forward during a read", async () => {
    const { call, phone } = await under({ blocked_apps: [APPS.ledger] }, { app: APPS.notes })
    phone.onRequest(({ route }) => (route === "GET /screenshot" ? phone.open(APPS.ledger) : undefined))
    expect((await call("pua_observe", { mode: "screenshot" })).error.reason).toBe("app_blocked")
  })

  it("reads nothing while the app in front cannot be identified", async () => {
    const { call, phone } = await under({ blocked_apps: [APPS.ledger] }, { app: APPS.ledger })
    phone.showSource('<XCUIElementTypeApplication bundleId="unknown" x="0" y="0" width="393" height="852"/>')
    expect((await call("pua_observe", { mode: "screenshot" })).error.code).toBe("pua_foreground_unavailable")
  })

  it("holds more labels, on the Return key and by coordinates too", async () => {
    const { call, phone, writeState } = await under({}, { app: APPS.chat })
    await call("pua_tap", { selector: { label: "Support" } })
    await call("pua_type_text", { selector: { label: "Message" }, text: "draft" })
    const [x, y] = (await call("pua_find", { selector: { label: "Send" } })).elements[0].tap
    writeState("policy.json", { hold_labels: ["send"] })
    for (const [name, input] of [
      ["pua_tap", { x, y }],
      ["pua_tap", { selector: { label: "Send" } }],
      ["pua_type_text", { text: "draft", submit: true }]
    ] as const) {
      expect((await call(name, input)).error.code).toBe("approval_required")
    }
    expect(phone.state.messages.filter(({ text }) => text === "draft")).toEqual([])
  })

  it("reads the screen before a touch by coordinates, whatever a stored `strict` says", async () => {
    const { call, phone } = await under({ strict: false }, { app: APPS.ledger })
    const [x, y] = (await call("pua_find", { selector: { label: "Pay" } })).elements[0].tap
    phone.open(APPS.notes)
    await call("pua_observe")
    phone.open(APPS.ledger)
    expect([(await call("pua_tap", { x, y })).error.code, phone.state.payments]).toEqual(["approval_required", 0])
  })

  it.each([
    ['{"read_only": tru}', "line 1"],
    ['{"read_only": true', "line 1"],
    ["", "one JSON object"],
    ['{"readonly": true}', "readonly"],
    ['{"read_only": "yes"}', "read_only"],
    ['{"blocked_apps": ["WeChat"]}', "bundle id"],
    ['{"blocked_apps": ["a.b"],\n"blocked_apps": []}', "line 2"],
    ['{"version": 2}', "version"],
    ['{"hold_labels": ["Caf\ufffd"]}', "UTF-8"]
  ])("stops every tool when it is %j, and says why", async (text, why) => {
    const { call, phone } = await under(text)
    for (const [name, input] of CALLS)
      expect((await call(name, input)).error).toMatchObject({ code: "policy_invalid", message: expect.stringContaining(why) })
    expect([(await call("pua_metrics")).error, phone.requests]).toEqual([undefined, []])
  })

  it("opens as people save it", async () => {
    const { call } = await under('\ufeff// Mine\r\n{\r\t"version" : 1,\r\n\t"hold_labels":["添加", " Add\u00a0"],\r\n}\r\n\r\n', {
      app: APPS.clock
    })
    expect((await call("pua_tap", { selector: ANY })).error.code).toBe("approval_required")
  })

  it("binds a named phone that has no policy of its own", async () => {
    const { where, writes } = await under({ read_only: true })
    expect([
      (await runCli(["pua_press_button", '{"name":"home"}', "--device", "other", ...where])).json.error.code,
      writes()
    ]).toEqual(["policy_denied", []])
  })
})

describe("the pause", () => {
  it("stops a write when it begins while the policy's question about the app in front is out", async () => {
    const { call, phone, writeState, writes } = await rig({ app: APPS.settings })
    await call("pua_observe")
    writeState("policy.json", { blocked_apps: [APPS.ledger] })
    phone.onRequest(({ route }) => route === "GET /wda/apps/list" && writeState("screen-state.json", { paused: true }))
    expect([(await call("pua_screenshot")).error.code, writes()]).toEqual(["preview_paused", []])
  })

  it("begins at a password field, with no picture, and stops every tool in every process until it is lifted", async () => {
    const { call, cli, phone } = await rig({ app: APPS.signIn })
    const { error } = await call("pua_batch", {
      steps: [{ op: "type_text", args: { selector: { type: "SecureTextField" }, text: "hunter2" } }]
    })
    expect([error.code, error.secure_field, error.observation, phone.typed]).toEqual(["not_editable", true, undefined, []])
    phone.clearLogs()
    for (const [name, input] of CALLS)
      expect((await call(name, input)).error).toMatchObject({
        code: "preview_paused",
        message: expect.stringContaining("resume")
      })
    expect([(await cli("pua_press_button", { name: "home" })).json.error.code, phone.requests]).toEqual(["preview_paused", []])
    await cli("pua_screen", { action: "resume" })
    expect((await call("pua_observe")).app).toBe(APPS.signIn)
  })

  it("stops a batch that is under way in another process", async () => {
    const { call, cli, phone, writes } = await rig()
    let requestsAtPause = 0
    phone.onRequest(async ({ write }) => {
      if (write) await cli("pua_screen", { action: "pause" })
      if (write) requestsAtPause = phone.requests.length
    })
    const result = await call("pua_batch", {
      steps: [
        { op: "tap", args: { selector: { label: "Clock" } } },
        { op: "tap", args: { selector: ANY } }
      ]
    })
    expect([result.stop_reason, result.stopped_at, writes().length, phone.requests.length]).toEqual([
      "preview_paused",
      1,
      1,
      requestsAtPause
    ])
  })

  it("for a locked phone blocks no tool, and ends at READY", async () => {
    const { call, phone } = await rig({ locked: true })
    await call("pua_swipe")
    expect([(await call("pua_screen")).pause_reason, (await call("pua_observe")).error]).toEqual(["device_locked", undefined])
    phone.setLocked(false)
    expect((await call("pua_ready", { screenshot: false })).preview).toEqual({ paused: false, pause_reason: null })
  })
})

describe("the log", () => {
  it("has every write and hold, and no file holds typed text", async () => {
    const { call, stateDir, writes } = await rig({ app: APPS.chat })
    await call("pua_tap", { selector: { label: "Support" } })
    await call("pua_type_text", { selector: { label: "Message" }, text: "my-private-words", submit: true, observe: "tree" })
    await call("pua_gesture", { kind: "double_tap", selector: { label: "my-private-words" } })
    await call("pua_device", { action: "set_clipboard", text: "my-private-words" })
    await call("pua_device", { action: "open_url", url: "https://example.com/my-private-words" })
    await call("pua_launch_app", { bundle_id: APPS.ledger })
    await call("pua_tap", { selector: { label: "Pay" } })
    const entries = readFileSync(join(stateDir, "audit.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
    expect(entries.filter(({ event }) => event === "write").map(({ request }) => request)).toEqual(
      writes().map(({ route }) => route)
    )
    expect(entries.at(-1)).toMatchObject({ event: "held", label: "Pay", at: expect.any(String) })
    const files = readdirSync(stateDir).filter((name) => statSync(join(stateDir, name)).isFile())
    expect(files.filter((name) => readFileSync(join(stateDir, name), "utf8").includes("my-private-words"))).toEqual([])
  })

  it("keeps one older file when it is full", async () => {
    const { call, stateDir, writeState } = await under({})
    for (const filler of ["a", "b"]) {
      writeState("audit.jsonl", filler.repeat(AUDIT_FILE_BYTES))
      await call("pua_press_button", { name: "home" })
    }
    const logs = readdirSync(stateDir).filter((name) => name.startsWith("audit"))
    expect(logs.map((name) => [name, readFileSync(join(stateDir, name), "utf8")[0]])).toEqual([
      ["audit.1.jsonl", "b"],
      ["audit.jsonl", "{"]
    ])
  })
})
