import { Clock, Duration, Effect } from "effect"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import sharp from "sharp"
import { describe, expect, it } from "vitest"
import { reply } from "./support/reply.ts"
import { APPS, lines, refOf, rig, runCli, scratch, spawnCli, startPhone } from "./support/rig.ts"
import { app, el, FULL } from "./support/source.ts"

const NOTE = { type: "TextView" }
const line = (id: number, method: string, params: object) => `${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`
const HELLO = line(0, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "test", version: "0" }
})

describe("coordinates", () => {
  it("F1: a picture says how its pixels relate to points", async () => {
    const source = el("Application", "Sample", [0, 0, 402, 874], el("Button", "Here", [306, 74, 30, 20]))
    const { call, phone } = await rig({ size: { width: 402, height: 874 }, source })
    const { image } = await call("pua_observe", { mode: "screenshot" })
    const [x, y] = [(353 / 442) * image.width * image.pixel_to_point[0], (92 / 960) * image.height * image.pixel_to_point[1]]
    await call("pua_tap", { x, y })
    expect(phone.touches).toMatchObject([{ x: expect.closeTo(321, 0), y: expect.closeTo(84, 0), control: { label: "Here" } }])
  })

  it("F2: a point is neither refused nor clamped after the phone has turned", async () => {
    const { call, phone } = await rig({ app: APPS.notes, size: { width: 375, height: 667 } })
    await call("pua_observe")
    phone.rotate("LANDSCAPE")
    await call("pua_tap", { x: 600, y: 50 })
    expect(phone.touches).toMatchObject([{ x: 600, y: 50 }])
  })
})

describe("targets", () => {
  it("F3: a ref from the page before is refused", async () => {
    const { call, phone } = await rig({ app: APPS.clock })
    const ref = refOf((await call("pua_tap", { selector: { label: "Add" }, observe: "tree" })).observation, "Save")
    await call("pua_gesture", { kind: "back" })
    phone.clearLogs()
    expect([(await call("pua_tap", { selector: { ref } })).error.code, phone.touches]).toEqual(["stale_observation", []])
  })

  it("F4: a tab under the keyboard is shown as covered, and refused with advice", async () => {
    const { call, phone } = await rig({ app: APPS.chat })
    const { observation } = await call("pua_tap", { selector: { type: "SearchField" }, observe: "tree" })
    phone.clearLogs()
    const { error } = await call("pua_tap", { selector: { ref: refOf(observation, "button Profile [covered]") } })
    expect([error.code, error.message, phone.touches]).toEqual(["occluded_target", expect.stringContaining("hide_keyboard"), []])
  })

  it("F5: a switch and a wheel are listed with their values, and the wheel is set through its own", async () => {
    const { call, phone, writes } = await rig({ app: APPS.clock })
    const { observation } = await call("pua_tap", { selector: { label: "Add" }, observe: "tree" })
    expect(observation.outline).toMatch(/wheel =41 minutes[^]*switch Snooze =off/)
    phone.clearLogs()
    expect(await call("pua_set_value", { selector: { ref: refOf(observation, "minutes") }, value: "27" })).toMatchObject({
      verified: true,
      value: "27 minutes"
    })
    expect(writes().map(({ route }) => route)).toEqual(["POST /element/:id/value"])
  })

  it("F6: a touch that changes nothing is sent, and not said to have worked", async () => {
    const { call } = await rig({ source: app(el("Button", { label: "Send", enabled: false }, [16, 200, 80, 40])) })
    await call("pua_observe")
    expect(await call("pua_tap", { selector: { label: "Send" }, observe: "diff" })).toMatchObject({
      action_executed: true,
      verified: false,
      target_disabled: true,
      observation: { diff: "unchanged", unchanged: true }
    })
  })
})

describe("typing", () => {
  it("F7: text arrives intact, and is never split inside a character", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    const text = `${"x".repeat(190)}Hi 😀 你好 👨‍👩‍👧`
    expect((await call("pua_type_text", { selector: NOTE, text, verify: true })).verified).toBe(true)
    expect(phone.typed.map((typed) => typed.text).filter(Boolean)).toEqual([text.replace("👨‍👩‍👧", ""), "👨‍👩‍👧"])
  })

  it("F8: a dropped character is pointed out, and nothing is typed again or submitted", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    phone.onRequest(({ route }) => {
      for (const key of route.includes("attribute") ? Object.keys(phone.state.fields) : []) phone.state.fields[key] = "ACDEFG"
    })
    const { error } = await call("pua_type_text", { selector: NOTE, text: "ABCDEFG", verify: true, submit: true })
    expect(error).toMatchObject({
      code: "input_mismatch",
      expected_length: 7,
      actual_length: 6,
      first_difference: 1,
      observation: { image: {} }
    })
    expect(phone.typed.map(({ text }) => text).filter(Boolean)).toEqual(["ABCDEFG"])
  })

  it("F9: a placeholder is a hint and not content", async () => {
    const { call } = await rig({
      source: app(el("TextField", { value: "Email", placeholderValue: "Email" }, [16, 200, 300, 40]))
    })
    expect((await call("pua_observe")).outline).toMatch(/field hint=Email @166,220 \[empty\]$/)
    expect(
      (await call("pua_type_text", { selector: { label: "Email" }, text: "a@example.com", replace: false, verify: true }))
        .verified
    ).toBe(true)
  })

  it("keys that would go nowhere, though WebDriverAgent would say 200, are not sent", async () => {
    const { call, writes } = await rig({ app: APPS.notes })
    expect([(await call("pua_type_text", { text: "lost" })).error.code, writes()]).toEqual(["no_focused_field", []])
  })
})

describe("reading the screen", () => {
  it("F10: a read has a deadline and a cheaper way, and its output is capped", async () => {
    const { call, phone, runtime } = await rig({ app: APPS.feed, feedNodes: 3000 })
    // A deadline passes as soon as its request is known to hang.
    const real = Clock.make()
    const hanging = Effect.async<void>((resume) => {
      const timer = setInterval(
        () => phone.requests.at(-1)?.fault === "hang" && resume(Effect.sync(() => (clearInterval(timer), phone.clearLogs()))),
        20
      )
      return Effect.sync(() => clearInterval(timer))
    })
    const clock: Clock.Clock = Object.assign(Object.create(real), {
      sleep: (time: Duration.Duration) => (Duration.toSeconds(time) > 5 ? hanging : real.sleep(time))
    })
    const observe = (input: object): Promise<any> => runtime.runPromise(Effect.withClock(reply("pua_observe", input), clock))
    phone.fault("GET /source", "hang")
    expect(await observe({ expensive_visibility: true })).toMatchObject({
      outline: expect.any(String),
      warnings: [expect.stringContaining("left out")]
    })
    phone.fault("GET /source", "hang")
    expect((await observe({})).error).toMatchObject({
      code: "pua_timeout",
      recovery: { next_arguments: { mode: "screenshot" }, max_wait_retries: 2 }
    })
    expect(await call("pua_observe")).toMatchObject({ tree_complete: false, warnings: [expect.stringContaining("left out")] })
    expect(await call("pua_observe", { include_invisible: true })).toMatchObject({
      truncated: true,
      note: expect.stringMatching(/\d+ cut by max_nodes/)
    })
  })

  it("F11: a control 55 levels deep is found with a limit of 62 at most", async () => {
    const deep = Array.from({ length: 53 }).reduce<string>(
      (child) => el("Other", "", FULL, child),
      el("Button", "Deep", [16, 200, 80, 40])
    )
    const { call, phone } = await rig({ source: app(deep) })
    await call("pua_tap", { selector: { label: "Deep" } })
    expect(phone.touches.map((touch) => touch.control?.label)).toEqual(["Deep"])
    expect(Math.max(...phone.requests.map(({ body }: any) => body?.settings?.snapshotMaxDepth ?? 0))).toBe(62)
  })

  it("F12: a prompt that the app's source lacks comes first, and is left unanswered", async () => {
    const { call, phone, writes } = await rig({ app: APPS.notes })
    phone.showAlert({ title: "Use the camera?", buttons: ["Don’t Allow", "OK"], system: true, inSource: false })
    expect(
      lines(await call("pua_observe"))
        .slice(0, 3)
        .map((each) => each.slice(5))
    ).toEqual(["alert Use the camera? [system, covers the page]", "button Don’t Allow", "button OK"])
    expect(writes()).toEqual([])
  })
})

describe("screenshots and the connection", () => {
  it("F13, F16: a picture is small, and comes with no structuredContent", async () => {
    const result = await (
      await (await rig({ app: APPS.ledger, size: { width: 402, height: 874 } })).mcp()
    ).raw("pua_observe", { mode: "both" })
    expect((await sharp(Buffer.from(result.content[1].data, "base64")).metadata()).height).toBeLessThan(2000)
    expect([JSON.stringify(result).length < 1_000_000, result.structuredContent]).toEqual([true, undefined])
  })

  it("F14: a dead session is replaced, with its settings, before the write", async () => {
    const { call, phone, writes } = await rig({ app: APPS.clock })
    await call("pua_observe")
    phone.evictSession()
    expect((await call("pua_tap", { selector: { label: "Add" } })).action_executed).toBe(true)
    expect([writes().map(({ status }) => status), phone.state.settings.waitForIdleTimeout]).toEqual([[200], 0])
  })

  it("F15: a call goes to the phone that it names, and with none named the choices are listed", async () => {
    const stateDir = scratch()
    const phones = { home: await startPhone(), work: await startPhone() }
    for (const [name, { url }] of Object.entries(phones)) {
      mkdirSync(join(stateDir, "devices", name), { recursive: true })
      writeFileSync(join(stateDir, "devices", name, "config.json"), JSON.stringify({ local_port: Number(new URL(url).port) }))
    }
    const observe = (...words: Array<string>) => runCli(["pua_observe", "--state-dir", stateDir, ...words])
    expect((await observe("--device", "work")).code).toBe(0)
    for (const words of [[], ["--device", "typo"]])
      expect((await observe(...words)).json.error).toMatchObject({ code: "invalid_configuration", devices: ["home", "work"] })
    expect([phones.home.requests.length, phones.work.requests.length > 0]).toEqual([0, true])
  })
})

describe("MCP hosts", () => {
  it("F17, F19: the tool list is flat, and is given without touching the phone", async () => {
    const { mcp, phone } = await rig()
    const { tools } = await (await mcp()).client.listTools()
    expect(
      tools.filter(
        ({ inputSchema }) =>
          inputSchema.type !== "object" || /"(oneOf|anyOf|allOf|\$ref|\$defs)"/.test(JSON.stringify(inputSchema))
      )
    ).toEqual([])
    expect([tools.length > 20, phone.requests]).toEqual([true, []])
  })

  it("F18: plainly numeric strings are numbers, and other strings are refused", async () => {
    const { mcp, phone } = await rig()
    const { call } = await mcp()
    for (const x of ["", "abc", " ", "0x10", "1e2", null, true])
      expect((await call("pua_tap", { x, y: "50" })).error.code).toBe("invalid_argument")
    await call("pua_tap", { x: "330", y: "50" })
    expect(phone.touches).toMatchObject([{ x: 330, y: 50 }])
  })

  it("F20: a cancelled batch sends no further touch, and the next call works", async () => {
    const { mcp, phone, routes, writes } = await rig()
    const { call, raw } = await mcp()
    const stop = new AbortController()
    const steps = [
      { op: "wait", args: { selector: { label: "Add" }, timeout_seconds: 20 } },
      { op: "tap", args: { selector: { label: "Add" } } }
    ]
    const cancelled = raw("pua_batch", { steps }, { signal: stop.signal }).catch(() => "cancelled")
    await expect.poll(routes).toContain("GET /source")
    stop.abort()
    await call("pua_metrics")
    phone.open(APPS.clock)
    expect([await cancelled, (await call("pua_observe")).app, writes()]).toEqual(["cancelled", APPS.clock, []])
  })
})

describe("the process", () => {
  it("F21, F22: stdout is only JSON-RPC through a success, an error and a subprocess, and the server ends with stdin", async () => {
    const calls = [
      ["pua_ready", {}],
      ["pua_tap", { selector: { label: "Nothing" } }],
      ["pua_doctor", {}],
      ["pua_screen_frame", {}]
    ]
    const input = HELLO + calls.map(([name, given], at) => line(at + 1, "tools/call", { name, arguments: given })).join("")
    const { code, stdout } = await spawnCli(["mcp", "--log-level", "all", "--virtual"], { input }).done
    const messages = stdout
      .trimEnd()
      .split("\n")
      .map((each) => JSON.parse(each))
    expect([code, messages.map(({ jsonrpc, id }) => `${jsonrpc} ${id}`).toSorted()]).toEqual([
      0,
      ["2.0 0", "2.0 1", "2.0 2", "2.0 3", "2.0 4"]
    ])
  })
})
