import { execFileSync } from "node:child_process"
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import * as Http from "node:http"
import * as Https from "node:https"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "vitest"
import { APPS_HOST } from "../preview/support.ts"
import { CALLS, comparable } from "../support/calls.ts"
import { ERAS, overHttp, startServe } from "../support/clients.ts"
import { setUpRack } from "../support/rack.ts"
import { APPS, rig, runCli, scratch } from "../support/rig.ts"

const FULL = { IPHONE_USE_RESULTS: "full" }
const PRESS = ["pua_press_button", { name: "volumeup" }] as const
const RESERVE = { action: "reserve" }
const HELLO = JSON.stringify({
  jsonrpc: "2.0",
  id: 0,
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "0" } }
})

const post = (url: string, headers: object, body = HELLO, options: object = {}) =>
  new Promise<[number | undefined, string]>((resolve, reject) => {
    const stated = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers }
    const { request } = url.startsWith("https") ? Https : Http
    request(url, { method: "POST", headers: stated, agent: false, ...options }, async (response) =>
      resolve([response.statusCode, await text(response)])
    )
      .on("error", reject)
      .end(body)
  })

describe("iphone-use serve", () => {
  it("gives the library's results for the table of calls, to clients of both eras", async () => {
    const byLibrary = await rig()
    const clients = await Promise.all(ERAS.map(async (era) => overHttp(era, await startServe((await rig()).where, FULL))))
    for (const [name, input, code] of CALLS) {
      const [expected, ...results] = await Promise.all([
        byLibrary.call(name, input),
        ...clients.map(({ raw }) => raw(name, input))
      ])
      for (const { content, isError } of results)
        expect([comparable(JSON.parse(content[0].text)), isError]).toEqual([comparable(expected), code !== undefined])
    }
  })

  it("says what is wrong with a token, a Host, an Origin or a body, and keeps its token to itself", async () => {
    const { where, stateDir, routes } = await rig()
    const { url, token, page, output, child, done } = await startServe(where)
    const authorization = `Bearer ${token}`
    const refusals = await Promise.all([
      post(url, {}),
      post(url, { authorization: `Bearer ${new URL(page).searchParams.get("token")}` }),
      post(url, { authorization, host: "evil.example" }),
      post(url, { authorization, origin: "http://localhost:1" }),
      post(url, { authorization, "content-length": 2 ** 20 + 1 }, ""),
      post(url, { authorization }, "{"),
      post(url, { authorization, "mcp-session-id": "gone" }, '{"jsonrpc":"2.0","id":1,"method":"ping"}'),
      post(new URL(`/pua_screen_action?token=${token}`, url).href, {}, '{"action":"home"}'),
      post(`${url}/`, { authorization })
    ])
    expect(refusals).toEqual(
      [
        [401, "has no token"],
        [401, "token is wrong"],
        [403, "Host or Origin"],
        [403, "Host or Origin"],
        [413, "1048576 bytes"],
        [400, "not JSON"],
        [404, "session has ended"],
        [403, "printed for the owner"],
        [404, "served at /mcp"]
      ].map(([status, words]) => [status, expect.stringContaining(words as string)])
    )
    expect([routes(), statSync(join(stateDir, "serve.json")).mode & 0o777]).toEqual([[], 0o600])
    expect([url.startsWith("http://127.0.0.1:"), output.stderr.includes(token)]).toEqual([true, false])
    child.kill()
    await done
    expect((await startServe(where)).token).toBe(token)
  })

  it("needs TLS anywhere but on loopback, and answers only to its certificate's names", async () => {
    const { where } = await rig()
    const refused = await runCli(["serve", "--listen", "0.0.0.0", ...where])
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("needs TLS")])
    const [cert, key] = [join(scratch(), "cert.pem"), join(scratch(), "key.pem")]
    const request = [
      "req",
      "-x509",
      "-newkey",
      "ec",
      "-pkeyopt",
      "ec_paramgen_curve:P-256",
      "-nodes",
      "-keyout",
      key,
      "-out",
      cert
    ]
    const certify = (...subject: Array<string>) => execFileSync("openssl", [...request, "-subj", ...subject], { stdio: "pipe" })
    certify("/CN=My rack")
    expect((await runCli(["serve", "--tls-cert", cert, "--tls-key", key, ...where])).stderr).toContain("certifies no host")
    certify("/CN=rack", "-addext", "subjectAltName=IP:127.0.0.1")
    const { url, token } = await startServe(["--tls-cert", cert, "--tls-key", key, ...where])
    const [authorization, trusting] = [`Bearer ${token}`, { ca: readFileSync(cert), servername: "" }]
    expect(await post(url, { authorization }, HELLO, trusting)).toEqual([200, expect.stringContaining("iphone-use")])
    expect((await post(url, { authorization, host: "other.example" }, HELLO, trusting))[0]).toBe(403)
  })

  it.each(ERAS)("lets no %s client approve, and sends it pictures and exports", async (era) => {
    const { where, phone, stateDir } = await rig({ app: APPS.ledger })
    const server = await startServe(where)
    const forms: Array<object> = []
    const onForm = (form: object) => (forms.push(form), { action: "accept", content: { approve: true } })
    const { call, raw, client } = await overHttp(era, server, { capabilities: APPS_HOST, onForm })
    const pay = () => call("pua_tap", { selector: { label: "Pay" } })
    const { id: hold } = (await pay()).error.hold
    const [{ uri }] = (await client.listResources()).resources
    expect((await client.readResource({ uri })).contents[0].text).toContain('data-key=""')
    expect((await call("pua_screen_action", { action: "approve", hold, key: server.token })).error.code).toBe("approval_required")
    expect([forms, phone.state.payments]).toEqual([[], 0])

    const page = `${server.page}&phone=default`
    const key = /data-key="(\w+)"/.exec(await (await fetch(page)).text())![1]
    await fetch(page.replace("/?", "/pua_screen_action?"), {
      method: "POST",
      body: JSON.stringify({ action: "approve", hold, key })
    })
    await pay()
    expect(phone.state.payments).toBe(1)

    expect((await raw("pua_observe", { mode: "screenshot" })).content[1].data).toMatch(/^\/9j\//)
    await call("pua_launch_app", { bundle_id: APPS.settings })
    const [result, link] = (await raw("pua_collect_list", { max_pages: 1, save_as: "csv" })).content
    const [{ text: rows }] = (await client.readResource({ uri: link.uri })).contents
    expect(rows).toBe(readFileSync(JSON.parse(result.text).path, "utf8"))
    await expect(client.readResource({ uri: link.uri.replace(/exports.*/, "serve.json") })).rejects.toThrow("no such resource")
    await expect((await overHttp(era, server, { name: "other" })).client.readResource({ uri: link.uri })).rejects.toThrow(
      "no such"
    )

    mkdirSync(join(stateDir, "flows"), { recursive: true })
    writeFileSync(join(stateDir, "flows/shot.yaml"), "version: 1\nsteps:\n  - screenshot: cart/top.png\n")
    const [ran, shot] = (await raw("pua_flow", { action: "run", name: "shot" })).content
    expect((await client.readResource({ uri: shot.uri })).contents).toMatchObject([
      { mimeType: "image/png", blob: readFileSync(JSON.parse(ran.text).outputs[0].path, "base64") }
    ])
  })

  it.each(ERAS)("takes a call again after a %s client has cancelled it", async (era) => {
    const { where, phone, writes } = await rig()
    const { call } = await overHttp(era, await startServe(where))
    const cancel = new AbortController()
    phone.fault("write", "late", { ms: 300 })
    const cancelled = call(...PRESS, { signal: cancel.signal })
    await expect.poll(() => writes().length, { interval: 5, timeout: 10_000 }).toBe(1)
    cancel.abort()
    await expect(cancelled).rejects.toThrow()
    expect((await call(...PRESS, { timeout: 10_000 })).error).toMatchObject({ code: "observation_required", uncertain: true })
    await call("pua_observe")
    expect([(await call(...PRESS)).error, writes().length]).toEqual([undefined, 2])
  })

  it("refuses to serve a phone that has not been set up", async () => {
    const { where } = await setUpRack(["work"])
    const { code, stderr } = await runCli(["serve", "--device", "work", "--device", "wrok", ...where])
    expect([code, stderr]).toEqual([1, expect.stringContaining('"wrok" has not been set up. Choose one with --device: work.')])
  })

  it.each(ERAS)("keeps %s clients' conversations and phones apart", async (era) => {
    const { where, writeCounts } = await setUpRack(["a", "b"])
    const server = await startServe(where)
    const [one, two, three] = await Promise.all(["one", "two", "three"].map((name) => overHttp(era, server, { name })))
    expect([(await one!.call("pua_phones", RESERVE)).phone, (await two!.call("pua_phones", RESERVE)).phone]).toEqual(["a", "b"])
    expect((await three!.call("pua_phones", RESERVE)).error).toMatchObject({ code: "device_busy", reserved_by: "one" })
    // The same call again is a second press, on whichever connection it comes.
    for (const client of [two, two, two, one]) expect((await client!.call(...PRESS)).error).toBeUndefined()
    expect([(await three!.call(...PRESS)).error.code, writeCounts()]).toEqual(["invalid_configuration", [1, 3]])
    await (era === "legacy" ? one!.client.close() : one!.call("pua_phones", { action: "release" }))
    await expect.poll(async () => (await three!.call("pua_phones", RESERVE)).phone, { interval: 300 }).toBe("a")
  })

  it("makes a client with no session choose again when the server has forgotten it", async () => {
    const { where, writeCounts } = await setUpRack(["", "b"])
    const server = await startServe(where)
    const { call } = await overHttp("modern", server)
    await call("pua_phones", { ...RESERVE, name: "b" })
    server.child.kill("SIGKILL")
    await server.done
    await startServe(where)
    expect([(await call(...PRESS)).error.recovery.next_tool, writeCounts()]).toEqual(["pua_phones", [0, 0]])
  })
})
