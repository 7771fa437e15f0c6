import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { Effect } from "effect"
import { parse } from "jsonc-parser"
import { execFileSync } from "node:child_process"
import * as Fs from "node:fs"
import { dirname, join, resolve } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { servicesFor } from "../support/services.ts"
import { install } from "../../src/hosts/install.ts"
import { LAUNCHER, runCli, scratch } from "../support/rig.ts"

/** A home folder whose PATH holds only the stand-ins that a test puts there. */
const account = (extra = {}) => {
  const [home, bin] = [scratch(), scratch()]
  const env = { HOME: home, PATH: bin, ...extra }
  const put = (name: string, content: string | Buffer) => {
    Fs.mkdirSync(dirname(join(home, name)), { recursive: true })
    Fs.writeFileSync(join(home, name), content)
  }
  const get = (name: string) => Fs.readFileSync(join(home, name), "utf8")
  const program = (name: string, script: string) =>
    Fs.writeFileSync(join(bin, name), `#!/bin/sh\necho "$*" >> "$HOME/calls"\n${script}\n`, { mode: 0o755 })
  const run = (host: string, options = {}): Promise<any> =>
    install({ host, name: "iphone_use", namesStateDir: false }).pipe(
      Effect.provide(servicesFor({ ...options, env })),
      Effect.merge,
      Effect.runPromise
    )
  const cli = (...words: Array<string>) => runCli(["install", ...words], { env })
  return { home, env, put, get, program, run, cli, calls: () => get("calls").trim().split("\n") }
}

const CURSOR = ".cursor/mcp.json"
const OURS = { command: expect.stringMatching(/^\/.*node$/), args: [LAUNCHER, "mcp"] }

describe("install cursor", () => {
  it("registers a server that starts, and a fallback command that works", async () => {
    const { cli, get, env } = account()
    const stateDir = join(scratch(), "it's a $folder")
    expect(await cli("cursor", "--virtual", "--state-dir", stateDir)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("added")
    })
    const client = new Client({ name: "test", version: "0" })
    onTestFinished(() => client.close())
    await client.connect(new StdioClientTransport({ ...JSON.parse(get(CURSOR)).mcpServers.iphone_use, env, cwd: "/" }))
    expect(JSON.stringify(await client.callTool({ name: "pua_apps", arguments: { query: "Ledger" } }))).toContain(
      "com.example.ledger"
    )

    const line = get(".cursor/skills/iphone-use/cli-iphone_use.txt").replace("TOOL", "pua_apps")
    expect(String(execFileSync("/bin/sh", ["-c", line], { env, input: '{"query":"Ledger"}' }))).toContain("com.example.ledger")
    expect(Fs.readdirSync(stateDir)).toEqual(["virtual"])
  })

  it.each([
    ["nothing", ""],
    ["only a comment", "// mine\n"],
    ["a byte-order mark and CRLF", '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"other": { "url": "账单" }\r\n\t}\r\n}\r\n'],
    ["comments and trailing commas", '{ // mine\n "big": 12345678901234567890, "mcpServers": { "other": {"command": "o",}, }, }']
  ])("adds to a file with %s, and the second time changes nothing", async (_, before) => {
    const { run, put, get } = account()
    put(CURSOR, before)
    expect(await run("cursor")).toMatchObject({ status: "added" })
    const [old, after] = [parse(before.replace("\ufeff", "")), get(CURSOR)]
    expect(parse(after)).toEqual({ ...old, mcpServers: { ...old?.mcpServers, iphone_use: OURS } })
    for (const kept of ["// mine", "12345678901234567890", "\r\n\t\t"]) expect(after.includes(kept)).toBe(before.includes(kept))
    expect(await run("Cursor")).toMatchObject({ status: "unchanged", backups: [] })
    expect(get(CURSOR)).toBe(after)
  })

  it.each([
    ["line 2", '{"mcpServers": {\n"other": '],
    ["not an object", "[]"],
    ["not an object", '{"mcpServers": []}'],
    ["not a command", '{"mcpServers": {"iphone_use": 1}}'],
    ["mcpServers is given twice", '{"mcpServers": {}, "mcpServers": {"other": {}}}'],
    ["UTF-8", Buffer.from("\ufeff{}", "utf16le")]
  ])("leaves alone a file that it cannot edit: %s", async (message, content) => {
    const { run, put, home } = account()
    put(CURSOR, content)
    expect((await run("cursor")).message).toContain(message)
    expect(Fs.readFileSync(join(home, CURSOR))).toEqual(Buffer.from(content))
    expect(Fs.readdirSync(join(home, ".cursor"))).toEqual(["mcp.json"])
  })

  it("writes no edit that a second entry of the same name would hide", async () => {
    const { run, put, get } = account()
    const before = '{"mcpServers": {"iphone_use": {}, "iphone_use": {}}}'
    put(CURSOR, before)
    expect([(await run("cursor")).message, get(CURSOR)]).toEqual([expect.stringContaining("same key twice"), before])
  })

  it("gives the fallback command the state directory that the entry's env chooses", async () => {
    const { run, put, get, env } = account()
    const stateDir = scratch()
    put(CURSOR, JSON.stringify({ mcpServers: { iphone_use: { command: "python3", env: { WDA_STATE_DIR: stateDir } } } }))
    await run("cursor", { virtual: true })
    const line = get(".cursor/skills/iphone-use/cli-iphone_use.txt").replace("TOOL", "pua_observe")
    execFileSync("/bin/sh", ["-c", line], { env, input: "{}" })
    expect(Fs.readdirSync(stateDir)).toEqual(["virtual"])
  })

  it("updates through a link, and keeps the permissions, the entry's other fields and an edited skill", async () => {
    const { run, put, get, home } = account()
    const before = JSON.stringify({ mcpServers: { iphone_use: { command: "python3", env: { A: "b" }, disabled: true } } })
    put("dotfiles.json", before)
    put(".cursor/skills/iphone-use/SKILL.md", "my notes")
    Fs.chmodSync(join(home, "dotfiles.json"), 0o640)
    Fs.symlinkSync(join(home, "dotfiles.json"), join(home, CURSOR))
    const { status, backups } = await run("cursor")
    expect(status).toBe("updated")
    expect(JSON.parse(get("dotfiles.json")).mcpServers.iphone_use).toEqual({ ...OURS, env: { A: "b" }, disabled: true })
    expect(Fs.statSync(join(home, "dotfiles.json")).mode & 0o777).toBe(0o640)
    expect(backups.map((path: string) => Fs.readFileSync(path, "utf8"))).toEqual([before, "my notes"])
    expect(get(".cursor/skills/iphone-use/SKILL.md")).toContain("pua_ready")
  })
})

describe("install codex", () => {
  it("adds through Codex's command, only when the entry differs, and carries its env over", async () => {
    const { run, put, get, program, calls } = account()
    program("codex", '[ "$2" = add ] || /bin/cat "$HOME/list"')
    const has = (name: string, transport: object) => put("list", JSON.stringify([{ name, transport }]))
    has("other", { type: "streamable_http", url: "http://127.0.0.1:1" })
    const { status, server } = await run("codex")
    expect(status).toBe("added")
    expect(get(".agents/skills/iphone-use-setup/SKILL.md")).toContain("pua_doctor")

    has("iphone_use", { ...server, env: { A: "b" } })
    put(".codex/config.toml", "# mine")
    expect((await run("codex")).status).toBe("unchanged")
    expect(await run("codex", { device: "work" })).toMatchObject({
      status: "updated",
      backups: [expect.stringContaining("config.toml")]
    })
    expect(calls().filter((call) => call !== "mcp list --json")).toEqual([
      `mcp add iphone_use -- ${server.command} ${LAUNCHER} mcp`,
      `mcp add iphone_use --env A=b -- ${server.command} ${LAUNCHER} mcp --device work`
    ])
  })

  it("takes over from the Python plugin, and leaves someone else's iphone_wda", async () => {
    const { run, put, get, program, calls } = account()
    program("codex", '[ "$2" != list ] || /bin/cat "$HOME/list"')
    const plugin = { command: "python3", args: ["/home/.codex/plugins/cache/iphone-use-local/iphone-use/1.0.0/server.py"] }
    const has = (old: object) =>
      put(
        "list",
        JSON.stringify(Object.entries({ iphone_use: plugin, iphone_wda: old }).map(([name, transport]) => ({ name, transport })))
      )
    const removals = () => calls().filter((call) => call.includes("remove"))
    put(".codex/config.toml", "# mine")
    for (const args of [["/opt/wda/server.py"], ["/opt/iphone-use/bin/iphone-use.js", "mcp"]]) {
      has({ command: "run", args })
      expect(await run("codex")).toMatchObject({
        status: "updated",
        warnings: expect.arrayContaining([expect.stringContaining("iphone-use@iphone-use-local")])
      })
    }
    expect(removals()).toEqual([])
    has(plugin)
    const { warnings, backups } = await run("codex")
    expect([removals(), warnings[0]]).toEqual([["mcp remove iphone_wda"], expect.stringContaining("was removed")])
    expect(backups.map((path: string) => Fs.readFileSync(path, "utf8"))).toEqual([get(".codex/config.toml")])
  })

  it("gives the settings to paste when Codex is missing", async () => {
    const { cli, home } = account()
    const { code, json } = await cli("codex", "--json")
    expect([code, json.error.code]).toEqual([1, "setup_failed"])
    expect(json.error.message).toMatch(/no codex command[^]*\[mcp_servers\.iphone_use\]\ncommand = "\//)
    expect(Fs.readdirSync(home)).toEqual([])
  })
})

describe("install claude", () => {
  it("adds for the user, and the second time runs nothing", async () => {
    const folder = scratch()
    const { run, program, calls } = account({ CLAUDE_CONFIG_DIR: folder })
    program("claude", "")
    const { server } = await run("claude")
    Fs.writeFileSync(join(folder, ".claude.json"), JSON.stringify({ mcpServers: { iphone_use: server } }))
    expect((await run("claude")).status).toBe("unchanged")
    expect(calls()).toEqual([`mcp add --scope user iphone_use -- ${server.command} ${LAUNCHER} mcp`])
    expect(Fs.readdirSync(join(folder, "skills"))).toEqual(["iphone-use", "iphone-use-setup"])
  })

  it("puts the old entry back when the new one is refused", async () => {
    const { run, put, program, calls } = account()
    const old = JSON.stringify({ type: "stdio", command: "python3" })
    put(".claude.json", `{"mcpServers":{"iphone_use":${old}}}`)
    program("claude", '[ "$2" != add ] || { echo refused >&2; exit 1; }')
    expect((await run("claude")).message).toContain("refused")
    expect(calls()).toEqual([
      "mcp remove --scope user iphone_use",
      expect.stringContaining("mcp add --scope"),
      `mcp add-json --scope user iphone_use ${old}`
    ])
  })
})

it("prints settings for any other host, with the choice of phone spelled out", async () => {
  const { cli, home } = account({ IPHONE_USE_STATE_DIR: "relative" })
  const { json } = await cli("zed", "--json", "--name", "work_phone", "--device", "Work phone", "--url", "http://localhost:8101/")
  const args = [LAUNCHER, "mcp", "--device", "Work phone", "--url", "http://localhost:8101", "--state-dir", resolve("relative")]
  expect(JSON.parse(json.snippet)).toEqual({ mcpServers: { work_phone: { ...OURS, args } } })
  expect(Fs.readdirSync(home)).toEqual([])
})

it.each([
  ["--url", "http://phone.example:8100"],
  ["--name", "a.b"],
  ["--virtual", "--device", "work"]
])("registers nothing that could not start: %s %s", async (...words) => {
  const { cli, home } = account()
  const { code, json } = await cli("cursor", "--json", ...words)
  expect([code, json.error.code, Fs.readdirSync(home)]).toEqual([1, "invalid_configuration", []])
})
