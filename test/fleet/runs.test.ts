import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { makeBuild, setPolicy, SHOP } from "../apps/support.ts"
import { filesUnder, flowOf, maestroOf, textOf } from "../flows/support.ts"
import { comparable } from "../support/calls.ts"
import { APPS, runCli, scratch, spawnCli } from "../support/rig.ts"
import {
  callerAt,
  marksOn,
  markStep,
  folderOf,
  IMPATIENT,
  latitudeOf,
  lookInto,
  shellAt,
  startBroker,
  startHost
} from "./support.ts"

const MISSING = "assert: { selector: { label: Never } }\n    timeout: 0"
const verdicts = ({ flows }: any) => Object.fromEntries(flows.map(({ flow, verdict }: any) => [flow, verdict]))

it("runs a folder on the free phones, and merges what they report", { timeout: 120_000 }, async (context) => {
  const { url } = await startBroker(context)
  const [a, b] = await Promise.all([startHost(url, "a", ["one", "held"]), startHost(url, "b", ["one", "paused"])])
  await (await callerAt(url)).call("pua_phones", { action: "reserve", name: "held" })
  await (await callerAt(url, {}, "paused")).call("pua_screen", { action: "pause" })
  const folder = folderOf({
    "config.yaml": "executionOrder: { flowsOrder: [first, fails, never], continueOnFailure: false }",
    "first.yaml": flowOf([markStep("first")]),
    "fails.yaml": flowOf([markStep("fails"), `launch_app: { bundle_id: ${APPS.settings} }`, MISSING]),
    "never.yaml": flowOf([markStep("never")]),
    "tagged.yaml": flowOf([markStep("tagged")], "tags: [slow]\n"),
    "outer.yaml": flowOf(['run_flow: { file: parts/inner.yaml, params: { text: "${word}" } }'], "params: { word: }\n"),
    "parts/inner.yaml": flowOf(['device: { action: set_location, latitude: "${text}", longitude: 0 }'], "params: { text: }\n"),
    "secret.yaml": flowOf(
      [`launch_app: { bundle_id: ${APPS.notes} }`, 'type_text: { selector: { label: Note }, text: "${pin}", replace: true }'],
      "secrets: { pin: PIN }\n"
    )
  })
  const broker = await lookInto(url)
  const [stored, passing] = [await broker.record("iphone-use.*.tickets.*"), await broker.record(">")]
  const [junit, report, shell] = [join(scratch(), "junit.xml"), join(scratch(), "report.html"), shellAt(url)]
  const options = [
    "--json",
    "--retries",
    "1",
    "--exclude-tags",
    "slow",
    "-e",
    `word=${latitudeOf("given")}`,
    "--junit",
    junit,
    "--report",
    report
  ]
  const { code, json, stdout } = await shell.run([folder, ...options], { PIN: "tell-no-one", UNRELATED: "stays-here" })

  expect([code, verdicts(json)]).toEqual([
    1,
    { first: "passed", fails: "failure", never: "not_run", outer: "passed", secret: "passed" }
  ])
  expect([a, b].flatMap(({ phone }) => marksOn(phone)).toSorted()).toEqual(["fails", "fails", "first", "given"])
  expect([a, b].map(({ phones }) => phones[1]!.requests.filter(({ write }) => write))).toEqual([[], []])
  const [first, fails] = json.flows
  expect(fails).toMatchObject({
    device: first.device,
    line: 5,
    error: { code: "postcondition_failed" },
    earlier_tries: [{ verdict: "failure" }]
  })
  expect([textOf(junit).match(/<testcase/g)?.length, textOf(junit)]).toEqual([
    5,
    expect.stringContaining(`value="${first.device}"`)
  ])
  expect(textOf(report)).toContain("data:image/jpeg;base64,/9j/")
  expect(stdout + textOf(junit) + textOf(report)).not.toContain("tell-no-one")
  expect(new Set(stored.flatMap((ticket) => Object.keys(JSON.parse(ticket))))).toEqual(new Set(["peer", "talk", "beatMillis"]))
  expect(["tell-no-one", "stays-here"].map((value) => passing.join().includes(value))).toEqual([true, false])
  expect(await broker.streams()).toEqual([])
})

it(
  "sends a build and media to the host, and keeps a Maestro flow's requests and files on the runner",
  { timeout: 120_000 },
  async (context) => {
    const { url } = await startBroker(context)
    const host = await startHost(url, "mac", [""])
    setPolicy(host.stateDir, { test_apps: [SHOP] })
    const [build, code] = [makeBuild(), randomBytes(5_000_000)]
    writeFileSync(join(build, "Shop"), code)
    const server = createServer((_, response) => response.end("Wi-Fi")).listen(0, "127.0.0.1")
    onTestFinished(() => void server.close())
    await once(server, "listening")
    const shot = join(scratch(), "shot")
    const commands = ["launchApp", "runScript: fetch.js", "assertVisible: ${output.row}", "addMedia: [photo.png]"]
    const folder = folderOf({
      "a.yaml": maestroOf([...commands, `takeScreenshot: ${shot}`, `assertScreenshot: ${shot}`], "", APPS.settings),
      "b.yaml": maestroOf(["clearState", 'addMedia: [\'${"photo" + ".png"}\']'], "", SHOP),
      "c.yaml": flowOf([`launch_app: { bundle_id: ${APPS.settings} }`, `screenshot: ${shot}-own.png`, MISSING]),
      "fetch.js": `output.row = http.get("http://127.0.0.1:${(server.address() as any).port}").body`,
      "photo.png": "pixels"
    })
    const shell = shellAt(url)
    const { json } = await shell.run([folder, "--app", build, "--json"])
    expect(verdicts(json)).toEqual({ a: "passed", b: "error", c: "failure" })
    expect([existsSync(`${shot}.png`) && existsSync(`${shot}-own.png`), json.flows[1].error.message]).toEqual([
      true,
      expect.stringContaining("no expression in the name of a file")
    ])
    const { screen } = json.flows[2].evidence
    expect([screen.startsWith(shell.stateDir), existsSync(screen)]).toEqual([true, true])
    const managed = host.phone.requests.flatMap(({ body }: any) => (body?.command ? [body] : []))
    expect(managed.map(({ command }) => command)).toEqual(["install", "add_media", "clear"])
    expect([managed[1].path.startsWith(host.stateDir), textOf(managed[1].path)]).toEqual([true, "pixels"])
    expect(readFileSync(filesUnder(host.stateDir).find((path) => path.endsWith(".app/Shop"))!).equals(code)).toBe(true)

    const [local] = (await runCli(["run", join(folder, "c.yaml"), "--json", "--virtual"])).json.flows
    const steady = (flow: object) =>
      JSON.parse(comparable(flow), (key, value) => (["seconds", "device", "screen", "log"].includes(key) ? undefined : value))
    expect(steady(json.flows[2])).toEqual(steady(local))
    expect((await shell.run([folder, "--app", "none.ipa"])).stderr).toContain("There is no file or .app folder")
  }
)

it("leaves out a phone that cannot be used, and ends when no host is left", async (context) => {
  const { url } = await startBroker(context)
  const host = await startHost(url, "mac", ["locked", "well"])
  const [locked, well] = host.phones as [typeof host.phone, typeof host.phone]
  locked.setLocked(true)
  const folder = folderOf(Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.yaml`, flowOf([markStep(name)])])))
  const shell = shellAt(url, { IPHONE_USE_FLEET_TIMEOUT_SECONDS: "2" })
  const [passed, unfit] = [await shell.run([folder, "--json"]), await shell.run([folder, "--json", "--device", "locked"])]
  expect([passed.code, passed.json.warnings, marksOn(well).toSorted()]).toEqual([
    0,
    [expect.stringContaining("mac/locked")],
    ["a", "b", "c"]
  ])
  expect([verdicts(unfit.json), unfit.json.flows[0].error.code]).toEqual([
    { a: "error", b: "not_run", c: "not_run" },
    "phone_locked"
  ])

  well.onRequest(({ write }) => write && host.kill())
  const { code, json } = await shell.run([folder, "--json", "--device", "well"])
  expect(json.flows[0].steps).toMatchObject([{ status: "stopped" }])
  expect([code, json.flows.map(({ error }: any) => error?.message)]).toEqual([
    2,
    [expect.stringMatching(/mac\/well has gone.*not run again/), expect.stringContaining("No host is left"), undefined]
  ])
})

it("a runner that is killed leaves no queue, no reservation and no flow running", async (context) => {
  const { url } = await startBroker(context)
  const { phone } = await startHost(url, "mac", ["one"])
  const [shell, { streams }, { call }] = [shellAt(url, IMPATIENT), await lookInto(url), await callerAt(url)]
  const folder = folderOf({ "a.yaml": flowOf([markStep("a1"), markStep("a2")]), "b.yaml": flowOf([markStep("b")]) })
  const runner = spawnCli(["run", folder, ...shell.where])
  const during: Array<unknown> = []
  const stop = phone.onRequest(async ({ write }) => {
    if (!write) return
    stop()
    during.push(
      (await streams()).map(({ config }) => config.storage),
      (await call("pua_phones")).phones[0].state
    )
    runner.child.kill("SIGKILL")
    await runner.done
  })
  await runner.done
  await expect.poll(async () => [await streams(), (await call("pua_phones")).phones[0].state]).toEqual([[], "free"])
  expect([during, marksOn(phone)]).toEqual([[["memory"], "reserved"], ["a1"]])
  expect((await shell.run([join(folder, "b.yaml")])).code).toBe(0)
})
