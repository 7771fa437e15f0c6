import { Effect, ManagedRuntime } from "effect"
import { randomBytes } from "node:crypto"
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { layer } from "../../src/runtime/iphone.ts"
import { answer, makeBuild } from "../apps/support.ts"
import { flowOf } from "../flows/support.ts"
import { APPS_HOST } from "../preview/support.ts"
import { CALLS, comparable } from "../support/calls.ts"
import { ERAS, overStdio } from "../support/clients.ts"
import { SOAK } from "../support/property.ts"
import { APPS, rig, runCli } from "../support/rig.ts"
import { callerAt, marksOn, mark, IMPATIENT, shellAt, startBroker, startHost } from "./support.ts"

const reserve = (name?: string) => ({ action: "reserve", name })
const states = ({ phones }: any) => Object.fromEntries(phones.map(({ name, state }: any) => [name, state]))

it("the table of calls gives the library's results through a fleet, to clients of both eras", async (context) => {
  const { url } = await startBroker(context)
  const [byLibrary] = await Promise.all([rig(), startHost(url, "mac", [...ERAS, "shell"])])
  const env = { IPHONE_USE_RESULTS: "full" }
  const clients = await Promise.all(ERAS.map((era) => overStdio(era, ["--fleet", url, "--device", era], { env })))
  const shell = shellAt(url)
  for (const [name, input, code] of CALLS) {
    const [expected, ...raws] = await Promise.all([byLibrary.call(name, input), ...clients.map(({ raw }) => raw(name, input))])
    for (const { isError, content } of raws)
      expect([isError, comparable(JSON.parse(content[0].text))]).toEqual([code !== undefined, comparable(expected)])
    // A process for each call is too slow for every run of the suite.
    if (SOAK === 1) continue
    const atShell = await shell.cli(name, input, "--device", "shell")
    expect([atShell.code, comparable(atShell.json)]).toEqual([code ? 1 : 0, comparable(expected)])
  }
}, 180_000)

describe("a conversation", () => {
  it("needs no reservation for a lone phone, and never moves to another by itself", async (context) => {
    const { url } = await startBroker(context)
    const first = await startHost(url, "a", ["one"])
    const [early, shell] = [await callerAt(url), shellAt(url)]
    await early.call("pua_device", mark("early"))
    await shell.call("pua_device", mark("shell"))
    const second = await startHost(url, "b", ["one", "two"])
    const late = await callerAt(url)
    expect((await late.call("pua_observe")).error).toMatchObject({
      code: "invalid_configuration",
      recovery: { next_tool: "pua_phones" }
    })
    expect((await late.call("pua_phones", reserve("one"))).error.message).toContain("a/one, b/one")
    expect((await late.call("pua_phones", reserve("c/one"))).error.message).toContain("a/one, b/one, b/two")
    expect((await late.call("pua_phones", reserve("TWO"))).phone).toBe("b/two")
    expect(states(await late.call("pua_phones"))).toEqual({ "a/one": "free", "b/one": "free", "b/two": "yours" })
    expect((await early.call("pua_phones", reserve("two"))).error).toMatchObject({
      code: "device_busy",
      reserved_by: expect.any(String)
    })
    await late.call("pua_phones", reserve("b/one"))
    expect(states(await early.call("pua_phones"))).toEqual({ "a/one": "free", "b/one": "reserved", "b/two": "free" })
    expect(await late.call("pua_phones", { action: "release" })).toEqual({ released: true })

    await second.kill()
    expect((await late.call("pua_device", mark("strayed"))).error.code).toBe("invalid_configuration")
    await Promise.all([first.kill(), second.restart()])
    for (const { call } of [early, shell])
      expect((await call("pua_device", mark("strayed"))).error).toMatchObject({
        code: "fleet_unreachable",
        message: expect.stringContaining("a/one is not connected"),
        uncertain: false,
        action_executed: false
      })
    expect([first, second].flatMap(({ phones }) => phones.flatMap(marksOn))).toEqual(["early", "shell"])
  })

  it("at a shell keeps its reservation, its doubt and its view of the screen from command to command", async (context) => {
    const { url } = await startBroker(context)
    const host = await startHost(url, "mac", ["one", "two"], { app: APPS.settings })
    const [shell, other] = [shellAt(url), await callerAt(url, {}, "one")]
    const tap = { selector: { label: "Airplane Mode" } }
    await shell.call("pua_phones", reserve("one"))
    expect((await other.call("pua_observe")).error.message).toContain("commands at a shell")
    // It is the same user on the same machine, whatever the state directory.
    expect((await shellAt(url).call("pua_observe")).app).toBe(APPS.settings)

    const stop = host.phone.onRequest(({ write }) => write && marksOn(host.phone).length === 1 && (stop(), host.kill()))
    expect((await shell.call("pua_device", mark("once"))).error).toMatchObject({ code: "action_uncertain", uncertain: true })
    await host.restart()
    await other.call("pua_observe")
    expect((await shell.call("pua_device", mark("once"))).error.code).toBe("observation_required")
    expect((await other.call("pua_observe")).error.code).toBe("device_busy")
    expect(marksOn(host.phone)).toEqual(["once"])
    await shell.call("pua_observe")
    await shell.call("pua_phones", { action: "release" })

    await other.call("pua_launch_app", { bundle_id: APPS.settings })
    host.phone.clearLogs()
    await host.restart()
    expect((await shell.call("pua_tap", tap, "--device", "one")).error.code).toBe("stale_observation")
    expect((await shell.call("pua_tap", tap, "--device", "one")).error).toBeUndefined()
    expect(host.writeCounts()).toEqual([1, 0])
  })

  it("loses its reservation when its server is killed, and its call stops when it is cancelled", async (context) => {
    const { url } = await startBroker(context)
    const { phone } = await startHost(url, "mac", ["one"], { app: APPS.feed })
    const [agent, other] = [await overStdio("legacy", ["--fleet", url], { name: "Ada" }), await callerAt(url)]
    await agent.call("pua_phones", reserve())
    expect((await other.call("pua_phones", reserve())).error.reserved_by).toMatch(/^Ada on /)

    const stop = new AbortController()
    const options = { signal: stop.signal, onprogress: () => stop.abort() }
    await expect(agent.call("pua_collect_list", { max_pages: 30 }, options)).rejects.toThrow("abort")
    await agent.call("pua_observe")
    expect(phone.touches.length).toBeLessThan(10)

    process.kill(agent.transport.pid, "SIGKILL")
    await expect.poll(async () => (await other.call("pua_phones", reserve())).phone).toBe("mac/one")
  })

  it("is in doubt of a write whose reply it could not pass on", async (context) => {
    const { url } = await startBroker(context)
    const { phone } = await startHost(url, "mac", ["one"])
    const { line, call } = await callerAt(url)
    await Effect.runPromise(Effect.flatMap(line.call("pua_device", mark("once")), ({ lost }) => lost))
    expect([(await call("pua_device", mark("once"))).error.code, marksOn(phone)]).toEqual(["observation_required", ["once"]])
  })
})

it("callers that compete never share a phone", { timeout: 60_000 * SOAK }, async (context) => {
  const { url } = await startBroker(context)
  const hosts = await Promise.all(["a", "b"].map((name) => startHost(url, name, ["one", "two"])))
  const compete = async (nth: number) => {
    const { call } = await callerAt(url)
    await expect
      .poll(async () => (await call("pua_phones", reserve())).phone, { interval: 300, timeout: 50_000 * SOAK })
      .toBeDefined()
    for (let step = 0; step < 3; step++) expect((await call("pua_device", mark(`caller ${nth}`))).error).toBeUndefined()
    await call("pua_phones", { action: "release" })
  }
  const callers = Math.min(200, 12 * SOAK)
  await Promise.all(Array.from({ length: callers }, (_, nth) => compete(nth)))
  const stretches = hosts.flatMap(({ phones }) =>
    phones.flatMap((phone) => marksOn(phone).filter((text, at, all) => text !== all[at - 1]))
  )
  expect([stretches.length, new Set(stretches).size]).toEqual([callers, callers])
})

it("a frozen host drops the call that waited for it, which was not sent", async (context) => {
  const { url } = await startBroker(context)
  const host = await startHost(url, "mac", ["one"])
  const { call } = await callerAt(url, IMPATIENT)
  await call("pua_phones", reserve())
  host.signal("SIGSTOP")
  expect((await call("pua_device", mark("late"))).error).toMatchObject({
    code: "fleet_unreachable",
    action_executed: false,
    uncertain: false
  })
  host.signal("SIGCONT")
  await expect.poll(async () => (await call("pua_observe")).error).toBeUndefined()
  expect(host.writeCounts()).toEqual([0])
})

it("nothing that a fleet's client says can approve, and it gets no key", async (context) => {
  const { url } = await startBroker(context)
  const host = await startHost(url, "mac", [""], { app: APPS.ledger })
  const forms: Array<unknown> = []
  const onForm = (form: unknown) => (forms.push(form), { action: "accept", content: { approve: true } })
  const { call, client, raw } = await overStdio("legacy", ["--fleet", url], { capabilities: APPS_HOST, onForm })
  const pay = { selector: { label: "Pay" } }
  const { code, hold } = (await call("pua_tap", pay)).error
  const [{ uri }] = (await client.listResources()).resources
  expect((await client.readResource({ uri })).contents[0].text).toContain('data-key=""')
  expect((await raw("pua_screen_action", { action: "approve", id: hold.id, key: "" })).isError).toBe(true)
  expect([code, forms, (await call("pua_tap", pay)).error.code]).toEqual(["approval_required", [], "approval_required"])
  expect(host.phone.state.payments).toBe(0)
})

it("pictures, exports and arguments larger than the broker's messages arrive, at paths that the caller can open", async (context) => {
  const { url } = await startBroker(context)
  const host = await startHost(url, "mac", [""], { app: APPS.ledger })
  const [shell, agent] = [shellAt(url), await overStdio("modern", ["--fleet", url], { env: { IPHONE_USE_RESULTS: "full" } })]
  const { path } = (await shell.call("pua_observe", { mode: "screenshot" })).image
  expect([path.startsWith(shell.stateDir), statSync(path).mode & 0o777]).toEqual([true, 0o600])

  const { content } = await agent.raw("pua_collect_list", { max_pages: 2, save_as: "csv" })
  const [{ text }] = (await agent.client.readResource({ uri: content.at(-1).uri })).contents
  const exported = /"path":"([^"]+)"/.exec(content[0].text)![1]!
  expect([exported.startsWith(host.stateDir), readFileSync(exported, "utf8"), text.includes("text_1")]).toEqual([
    false,
    text,
    true
  ])

  const big = Array.from({ length: 8 }, () =>
    flowOf(["press_button: { name: home }"], `description: x${randomBytes(100_000).toString("hex")}\n`)
  )
  mkdirSync(join(host.stateDir, "flows"))
  for (const [at, flow] of big.entries()) writeFileSync(join(host.stateDir, `flows/${at}.yaml`), flow)
  const { flows } = await shell.call("pua_flow", { action: "list" })
  expect(flows.map((flow: any) => flow.path.startsWith(shell.stateDir) && readFileSync(flow.path, "utf8"))).toEqual(big)
  const params = Object.fromEntries(big.slice(0, 5).map((value, at) => [`p${at}`, value]))
  const input = JSON.stringify({ action: "run", name: "0", params })
  expect((await runCli(["pua_flow", "-", ...shell.where], { input })).json.error.message).toContain("p4")
})

it("a build that a call names is the caller's, and the owner's approval at the host holds for it", async (context) => {
  const { url } = await startBroker(context)
  const host = await startHost(url, "mac", [""])
  const [{ call }, install] = [await callerAt(url), { action: "install", path: makeBuild() }]
  const { error } = await call("pua_app", install)
  const atHost = ManagedRuntime.make(layer({ stateDir: host.stateDir }))
  await answer({ runtime: atHost }, error).finally(() => atHost.dispose())
  expect([error.code, (await call("pua_app", install)).error]).toEqual(["approval_required", undefined])
  expect(readFileSync(join(host.stateDir, "builds.json"), "utf8")).toContain(join(host.stateDir, "fleet/parcels"))
  expect((await call("pua_app", { ...install, path: "none.ipa" })).error.message).toContain(join(process.cwd(), "none.ipa"))
})
