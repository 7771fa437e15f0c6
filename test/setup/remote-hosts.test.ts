// `install --server`, and what only the real Codex and Claude Code can show. `npm run smoke -- plugins` tries the plugins.
import { Effect } from "effect"
import { execFileSync } from "node:child_process"
import * as Fs from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { checkServerUrl } from "../../src/hosts/remote.ts"
import { overHttp, startServe } from "../support/clients.ts"
import { realProgram } from "../support/programs.ts"
import { openHost } from "../support/real-hosts.ts"
import { runCli, scratch } from "../support/rig.ts"
import { freePort } from "./mac.ts"

/** Each file under a folder that holds a text, with its permissions. */
const holders = (folder: string, text: string) =>
  Fs.readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => Fs.lstatSync(join(folder, name)).isFile() && Fs.readFileSync(join(folder, name)).includes(text))
    .map((name) => [name, Fs.statSync(join(folder, name)).mode & 0o777])

describe.each(["codex", "claude"] as const)("the real %s", (name) => {
  it("goes from a command to a server over HTTP, whose token is in one private file and on no command line", async (context) => {
    const [home, spy] = [join(scratch(), "it's $HOME"), scratch()]
    Fs.mkdirSync(home)
    const [host, { url, token }] = [await openHost(name, realProgram(context, name), home), await startServe(["--virtual"])]
    Fs.writeFileSync(join(spy, name), `#!/bin/sh\necho "$*" >> "${spy}/calls"\nexec "$HOME/bin/${name}" "$@"`, { mode: 0o755 })
    const env = { ...host.env, PATH: `${spy}:${host.env.PATH}` }
    const install = (...words: Array<string>) =>
      runCli(["install", name, "--json", ...words], { env, input: `${JSON.stringify({ url, token })}\n` })

    expect((await install("--virtual")).json.status).toBe("added")
    const { json, stdout, stderr } = await install("--server", url)
    expect(json).toMatchObject({ status: "updated", server: { url } })
    expect(await host.tools()).toContain("pua_phones")
    expect((await install("--server", url)).json.status).toBe("unchanged")
    expect(holders(home, token)).toEqual([[expect.stringMatching(/^\.local\/share\/iphone-use\/hosts\//), 0o600]])
    expect(stdout + stderr + Fs.readFileSync(join(spy, "calls"), "utf8")).not.toContain(token)
    expect(Fs.readdirSync(json.skills[0]).filter((file) => file.startsWith("cli-"))).toEqual([])
  })
})

it("says that an entry is disabled in the real Codex, and does not switch it on", async (context) => {
  const home = scratch()
  const { env } = await openHost("codex", realProgram(context, "codex"), home)
  const { settings_file: file } = (await runCli(["install", "codex", "--json"], { env })).json
  Fs.appendFileSync(file, "enabled = false\n")
  const before = Fs.readFileSync(file, "utf8")
  expect((await runCli(["install", "codex"], { env })).stdout).toMatch(/^iphone_use is disabled in Codex[^]*enabled = false/)
  expect((await runCli(["install", "codex", "--json", "--virtual"], { env })).json.status).toBe("disabled")
  expect(Fs.readFileSync(file, "utf8")).toBe(before)
})

it("gives Cursor a token that the server takes, and keeps it from other users and out of Git", async () => {
  const [home, { url, token }] = [scratch(), await startServe(["--virtual"])]
  const file = join(home, ".cursor/mcp.json")
  const entry = () => JSON.parse(Fs.readFileSync(file, "utf8")).mcpServers.iphone_use
  const install = async (given: string, ...words: Array<string>) =>
    (await runCli(["install", "cursor", "--json", ...words], { env: { HOME: home, IPHONE_USE_TOKEN: given } })).json

  expect((await install("", "--server", url)).error.message).toContain("needs the server's token")
  expect((await install("wrong", "--server", url)).error.message).toContain("answered 401")
  expect(Fs.readdirSync(home)).toEqual([])

  Fs.mkdirSync(join(home, ".cursor"))
  Fs.writeFileSync(file, '{"mcpServers": {"iphone_use": {"type": "stdio", "command": "old", "env": {}}}}', { mode: 0o644 })
  await install(token, "--server", new URL(url).origin)
  expect([entry(), holders(home, token)]).toEqual([
    { url, headers: { Authorization: `Bearer ${token}` } },
    [[".cursor/mcp.json", 0o600]]
  ])
  const { client } = await overHttp("legacy", { url: entry().url, token: entry().headers.Authorization.slice(7) })
  expect((await client.listTools()).tools.length).toBeGreaterThan(0)
  await install("")
  expect(Object.keys(entry())).toEqual(["command", "args"])

  execFileSync("git", ["init", "-q", join(home, ".cursor")])
  const { warnings } = await install("later", "--server", `http://127.0.0.1:${await freePort()}/mcp`)
  expect(warnings).toEqual([expect.stringContaining("has not been tried"), expect.stringContaining("Git checkout")])
  expect(entry().headers).toEqual({ Authorization: "Bearer ${env:IPHONE_USE_TOKEN}" })
})

it.each([
  ["http://127.0.0.2:8700", "http://127.0.0.2:8700/mcp"],
  ["http://[::1]:8700/mcp?conversation=a", "http://[::1]:8700/mcp?conversation=a"],
  ["HTTPS://Rack.example/phones", "https://rack.example/phones"],
  ["http://rack.example/mcp", "needs https"],
  ["http://127.0.0.1.example/mcp", "needs https"],
  ["http://192.0.2.7/mcp", "needs https"],
  ["https://me:hush@rack.example/mcp", "no password"],
  ["http://127.0.0.1:8700/?token=hush", "no password or token"],
  ["https://rack.example/${HOME}", "takes the URL"],
  ["localhost:8700", "takes the URL"]
])("checks the address %s without asking it anything", (given, expected) => {
  const said = Effect.runSync(Effect.catchAll(checkServerUrl(given), ({ message }) => Effect.succeed(message)))
  expect([said.includes(expected), said.includes("hush")]).toEqual([true, false])
})
