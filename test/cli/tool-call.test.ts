import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { APPS, rig, runCli, scratch, spawnCli, startPhone } from "../support/rig.ts"

const HOME = { name: "home" }

describe("a tool call from the command line", () => {
  it("succeeds beside an idle MCP server, in the same session", async () => {
    const { cli, mcp, routes } = await rig()
    const server = await mcp()
    await server.call("pua_observe")
    expect((await cli("pua_launch_app", { bundle_id: APPS.clock })).code).toBe(0)
    expect((await server.call("pua_observe")).app).toBe(APPS.clock)
    expect(routes().filter((route) => route.endsWith(" /session"))).toEqual(["POST /session"])
  })

  it("makes Home one write, before any session is needed", async () => {
    const { cli, phone } = await rig({ app: APPS.clock })
    expect((await cli("pua_press_button", HOME)).code).toBe(0)
    expect(phone.requests.slice(0, 2).map(({ method, path }) => `${method} ${path}`)).toEqual([
      "GET /wda/locked",
      "POST /wda/homescreen"
    ])
    expect(phone.requests.filter(({ write }) => write)).toHaveLength(1)
  })

  it("gives device_busy with no request while another program has the flock, and takes it when that one dies", async () => {
    const { cli, phone, stateDir } = await rig()
    mkdirSync(stateDir)
    const holder = spawn("python3", [
      "-uc",
      "import fcntl,sys; f=open(sys.argv[1],'a'); fcntl.flock(f,fcntl.LOCK_EX); print(); sys.stdin.read()",
      join(stateDir, "operation.lock")
    ])
    onTestFinished(() => void holder.kill())
    await once(holder.stdout, "data")
    expect(await cli("pua_press_button", HOME)).toMatchObject({
      code: 1,
      json: { error: { code: "device_busy", action_executed: false } }
    })
    expect([(await cli("pua_metrics")).code, phone.requests]).toEqual([0, []])
    holder.kill("SIGKILL")
    await once(holder, "exit")
    expect((await cli("pua_press_button", HOME)).code).toBe(0)
  })

  it("does nothing to a locked phone", async () => {
    const { cli, writes } = await rig({ locked: true })
    for (const [name, input] of [
      ["pua_press_button", HOME],
      ["pua_tap", { x: 1, y: 1 }],
      ["pua_ready", {}]
    ] as const) {
      expect(await cli(name, input)).toMatchObject({ code: 1, json: { error: { code: "phone_locked", action_executed: false } } })
    }
    expect(writes()).toEqual([])
  })

  it("exits 1 with uncertain:true when Home is dropped, having sent it once", async () => {
    const { cli, phone, writes } = await rig({ app: APPS.clock })
    phone.fault("write", "reset-after")
    expect(await cli("pua_press_button", HOME)).toMatchObject({
      code: 1,
      json: {
        error: {
          code: "action_uncertain",
          uncertain: true,
          transport_error: "pua_unreachable",
          recovery: { replay_action: false }
        }
      }
    })
    expect(writes()).toHaveLength(1)
  })

  it.each([
    "[]",
    "null",
    '{"zoom":1}',
    '{"x":1,',
    '{"x":NaN,"y":1}',
    '{"x":Infinity,"y":1}',
    '{"x":1e999,"y":1}',
    '{"x":"","y":1}',
    '{"x":1}'
  ])("refuses %s before any state is opened", async (json) => {
    const { cli, phone, stateDir } = await rig()
    expect(await cli("pua_tap", json)).toMatchObject({
      code: 1,
      stderr: "",
      json: { error: { code: "invalid_argument", action_executed: false } }
    })
    expect([existsSync(stateDir), phone.requests]).toEqual([false, []])
  })

  it("exits 0 from pua_ready only when the phone is ready", async () => {
    const { cli, phone, where } = await rig()
    expect((await runCli(["mcp", "--ready", ...where])).code).toBe(0)
    phone.fault("*", "refuse")
    expect(await cli("pua_ready")).toMatchObject({
      code: 1,
      json: { error: { code: "pua_unreachable", ready: false, initialization_required: true } }
    })
  })

  it("reads arguments from stdin, a byte-order mark and all, up to a limit", async () => {
    const { where } = await rig()
    expect((await runCli(["pua_press_button", "-", ...where], { input: '\ufeff{"name":"home"}\r\n' })).code).toBe(0)
    expect((await runCli(["pua_press_button", "-", ...where], { input: " ".repeat(1_100_000) })).json.error.message).toContain(
      "1 MiB"
    )
  })

  it("exits 2 on bad usage, with nothing on stdout, and prints plain help into a pipe", async () => {
    for (const words of [["pua_nothing"], ["pua_tap", "{}", "--loud"], ["pua_tap", "{}", "--url"]]) {
      expect(await runCli(words)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/\w/) })
    }
    expect((await runCli(["pua_tap", "--lable", "x"])).stderr).toContain("--lable")
    const { stdout } = await runCli(["pua_swipe", "--help"])
    expect([stdout.includes("direction: up, down, left, right"), stdout.includes("\x1b")]).toEqual([true, false])
  })
})

describe("choosing the phone and its state", () => {
  it("refuses two choices of phone, where taking the last could touch the wrong one", async () => {
    const { where, phone } = await rig()
    const { code } = await runCli(["pua_press_button", '{"name":"home"}', "--url", "http://127.0.0.1:1", ...where])
    expect([code, phone.requests]).toEqual([2, []])
  })

  it.each([
    "https://127.0.0.1:1",
    "http://127.0.0.2:1",
    "http://user@127.0.0.1:1",
    "http://127.0.0.1:1/wd",
    "http://127.0.0.1:1?a",
    "http://localhost.invalid",
    "8100"
  ])("refuses the URL %s", async (url) => {
    expect(await runCli(["pua_metrics", "--url", url])).toMatchObject({
      code: 1,
      json: { error: { code: "invalid_configuration" } }
    })
  })

  it("takes the option, then WDA_URL, then config.json", async () => {
    const [first, second, third] = await Promise.all([APPS.clock, APPS.chat, APPS.notes].map((app) => startPhone({ app })))
    const stateDir = scratch()
    writeFileSync(join(stateDir, "config.json"), JSON.stringify({ local_port: Number(new URL(third!.url).port) }))
    const seen = async (words: Array<string>, env = {}) =>
      (await runCli(["pua_observe", ...words], { env: { WDA_STATE_DIR: stateDir, ...env } })).json.app
    expect([
      await seen(["--url", first!.url], { WDA_URL: second!.url }),
      await seen([], { WDA_URL: second!.url }),
      await seen([])
    ]).toEqual([APPS.clock, APPS.chat, APPS.notes])
  })

  it("opens the Python plugin's older directory as it is, and adopts its session", async () => {
    const { call, phone, routes } = await rig()
    await call("pua_observe")
    const home = scratch()
    const older = join(home, ".local/share/iphone-use-wda")
    mkdirSync(older, { recursive: true })
    const config = `{"udid": "00008110-000A000000000001", "team_id": "ABCDE12345", "bundle_id": "com.example.wda", "source_dir": "/x", "local_port": ${new URL(phone.url).port}, "device_port": 8100}`
    writeFileSync(join(older, "config.json"), config)
    writeFileSync(
      join(older, "session.json"),
      JSON.stringify({ url: phone.url, session_id: phone.state.sessionId, settings_restore: { snapshotMaxDepth: 45 } })
    )
    phone.clearLogs()
    expect((await runCli(["pua_observe"], { env: { HOME: home } })).code).toBe(0)
    expect([
      routes().includes("POST /session"),
      phone.state.settings.snapshotMaxDepth,
      readFileSync(join(older, "config.json"), "utf8")
    ]).toEqual([false, 45, config])
  })

  it("keeps its state private, and out of a Git checkout", async () => {
    const { cli, phone, stateDir } = await rig()
    await cli("pua_launch_app", { bundle_id: APPS.clock })
    expect(["", "session.json", "audit.jsonl"].map((name) => statSync(join(stateDir, name)).mode & 0o777)).toEqual([
      0o700, 0o600, 0o600
    ])
    const checkout = scratch()
    mkdirSync(join(checkout, ".git"))
    expect(
      (await runCli(["pua_observe", "--url", phone.url, "--state-dir", join(checkout, "a/b")])).json.error.message
    ).toContain("Git checkout")
    expect(existsSync(join(checkout, "a"))).toBe(false)
  })

  it("keeps the virtual phone's state apart", async () => {
    const stateDir = scratch()
    expect((await runCli(["pua_ready", '{"screenshot":false}', "--virtual", "--state-dir", stateDir])).json).toMatchObject({
      ready: true,
      virtual: true
    })
    expect([existsSync(join(stateDir, "session.json")), existsSync(join(stateDir, "virtual/session.json"))]).toEqual([
      false,
      true
    ])
  })
})

describe("the commands for trying it out", () => {
  it("serves a captured page, and prints its URL", async () => {
    const source = join(scratch(), "page.xml")
    writeFileSync(
      source,
      '<XCUIElementTypeApplication x="0" y="0" width="393" height="852"><XCUIElementTypeButton label="Hello" x="9" y="200" width="90" height="40"/></XCUIElementTypeApplication>'
    )
    const { output } = spawnCli(["virtual", "--source", source])
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toMatch(/^http:.*\n$/)
    expect((await runCli(["pua_observe", "--url", output.stdout.trim()])).json.outline).toMatch(/button Hello$/)
    expect(await runCli(["virtual", "--source", `${source}.missing`])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Cannot read")
    })
  })

  it("runs the demo, which checks its own outcome", async () => {
    const { code, stdout } = await runCli(["demo"])
    expect([code, stdout.match(/✓/g)?.length, stdout.includes("✗")]).toEqual([0, 5, false])
  })
})
