// `devicectl` and `simctl` are replaced, and the virtual phone is only the WebDriverAgent.
import { Effect, ManagedRuntime } from "effect"
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { crashIn } from "../../src/apps/crashes.ts"
import { CommandFailed } from "../../src/core/processes.ts"
import { layerWith } from "../../src/runtime/iphone.ts"
import type { Replacements } from "../../src/runtime/phone.ts"
import { flowOf } from "../flows/support.ts"
import { reply } from "../support/reply.ts"
import { APPS, scratch, startPhone } from "../support/rig.ts"
import { makeBuild, setPolicy, SHOP } from "./support.ts"

const UDID = "00008120-000B00000000000A"

type Program = (words: Array<string>) => string | CommandFailed | void

const mac = async (config: object, program: Program = () => {}) => {
  const [phone, stateDir, home] = [await startPhone(), scratch(), scratch()]
  const ran: Array<Array<string>> = []
  const noted: Array<string | undefined> = []
  setPolicy(stateDir, { test_apps: [SHOP, APPS.notes] })
  writeFileSync(join(stateDir, "config.json"), JSON.stringify({ local_port: Number(new URL(phone.url).port), ...config }))
  const xcrun = (all: Array<string>) => {
    const output = all.at(-2) === "--json-output" ? all.splice(-2)[1] : undefined
    const journal = join(stateDir, "writes.json")
    noted.push(existsSync(journal) ? JSON.parse(readFileSync(journal, "utf8")).unconfirmed : undefined)
    ran.push(all)
    const said = program(all) ?? ""
    if (said instanceof CommandFailed) return Effect.fail(said)
    if (output !== undefined) writeFileSync(output, said)
    return Effect.succeed(said)
  }
  const replace: Replacements = {
    runnerBackend: (own) => ({ ...own, phoneInUse: () => own.phoneInUse() }),
    processes: (own) => ({
      ...own,
      run: (line, ...rest) => (line[0] === "xcrun" ? xcrun(line.slice(1)) : own.run(line, ...rest))
    })
  }
  const runtime = ManagedRuntime.make(
    layerWith({ stateDir, replace, env: { HOME: home, PATH: process.env.PATH } }, phone.advance)
  )
  onTestFinished(() => runtime.dispose())
  const call = async (name: string, input: object = {}): Promise<any> =>
    JSON.parse(JSON.stringify(await runtime.runPromise(reply(name, input))))
  const app = (action: string, more: object = {}) => call("pua_app", { action, bundle_id: SHOP, ...more })
  const play = (steps: Array<string>) => {
    mkdirSync(join(stateDir, "flows"), { recursive: true })
    writeFileSync(join(stateDir, "flows/flow.yaml"), flowOf(steps))
    return call("pua_flow", { action: "run", name: "flow" })
  }
  return { phone, stateDir, home, ran, noted, call, app, play }
}

const iphone = (program?: Program) => mac({ udid: UDID }, program)
const simulator = (program?: Program) => mac({ udid: UDID, simulator: true }, program)

const failing = (message: string, reason: CommandFailed["reason"] = "exit") => new CommandFailed({ reason, message })

const report = (bundleID: string, body: object = {}, header: object = {}) =>
  `${JSON.stringify({ bug_type: "309", bundleID, ...header })}\n${JSON.stringify({ exception: { type: "EXC_BAD_ACCESS" }, ...body }, null, 2)}`

describe("on an iPhone", () => {
  it("clears an app by installing the build that it was given again, and notes each command first", async () => {
    const { app, ran, noted } = await iphone()
    expect((await app("clear_state")).error).toMatchObject({ code: "unsupported", action_executed: false })
    const path = makeBuild()
    await app("install", { path })
    await app("clear_state")
    const install = ["devicectl", "device", "install", "app", "--device", UDID, path]
    expect(ran).toEqual([install, ["devicectl", "device", "uninstall", "app", "--device", UDID, SHOP], install])
    expect(noted).toEqual(["install", "uninstall", "install"].map((command) => `pua_app (devicectl ${command})`))
  })

  it("erases nothing for a build that it could not install again", async () => {
    const { app, ran } = await iphone()
    const { error } = await app("clear_state", { path: makeBuild({ platform: "iPhoneSimulator", binary: false }) })
    expect([error.message, ran]).toEqual([expect.stringContaining("built for a simulator"), []])
  })

  it.skipIf(spawnSync("zip", ["-v"]).error && !process.env.CI)(
    "reads an .ipa's bundle id from the app, not from what it holds",
    async () => {
      const { call } = await iphone()
      const folder = scratch()
      makeBuild({ id: "com.example.watch", folder: join(makeBuild({ folder: join(folder, "Payload") }), "Watch") })
      execFileSync("zip", ["-qr", "shop [2].ipa", "Payload"], { cwd: folder })
      expect(await call("pua_app", { action: "install", path: join(folder, "shop [2].ipa") })).toMatchObject({ bundle_id: SHOP })
    }
  )

  it.each([
    [failing("xcrun failed (1): The specified device was not found."), "app_command_failed", undefined],
    [failing("xcrun is not installed.", "missing"), "app_command_failed", undefined],
    [failing("xcrun failed (1): The connection was interrupted."), "action_uncertain", "observation_required"],
    [failing("xcrun did not finish in 49 s.", "timeout"), "action_uncertain", "observation_required"]
  ])("never repeats a command after %s", async (failure, code, next) => {
    const { app, call, ran } = await iphone(() => failure)
    expect([(await app("uninstall")).error.code, ran.length]).toEqual([code, 1])
    expect((await call("pua_press_button", { name: "home" })).error?.code).toBe(next)
  })

  it("says that an app may be missing if it could not be installed again", async () => {
    const { app } = await iphone((words) => (words[2] === "install" ? failing("No valid provisioning profile.") : undefined))
    const { error } = await app("clear_state", { path: makeBuild() })
    expect(error).toMatchObject({ action_executed: true, message: expect.stringContaining("may now be missing") })
  })

  it("runs nothing when the policy is read-only", async () => {
    const { app, ran, stateDir } = await iphone()
    setPolicy(stateDir, { test_apps: [SHOP], read_only: true })
    expect([(await app("uninstall")).error.code, ran]).toEqual(["policy_denied", []])
  })

  it("unsets a permission with the app in front, and grants none", async () => {
    const { app, phone } = await iphone()
    const notes = { bundle_id: APPS.notes }
    expect((await app("permissions", { ...notes, permissions: { photos: "unset", siri: "allow" } })).error.code).toBe(
      "unsupported"
    )
    expect(phone.requests.filter(({ write }) => write)).toEqual([])
    await app("permissions", { ...notes, permissions: { photos: "unset", location: "unset" } })
    expect(phone.state.permissions).toEqual({ [APPS.notes]: { location: "unset", photos: "unset" } })
  })

  it("copies only recent crash reports, and gives only the app's", async () => {
    const file = (relativePath: string, lastModDate = new Date().toISOString()) => ({ relativePath, metadata: { lastModDate } })
    const files = [
      file("Shop-2027-01-02-030405.ips"),
      file("Bank-2027-01-02-030405.ips"),
      file("Shop-2020-01-01-000000.ips", "2020-01-01T00:00:00Z"),
      ...["JetsamEvent-2027-01-02-030405.ips", "Shop.cpu_resource-2027-01-02-030405.ips", "../Shop-2027-01-02-030405.ips"].map(
        (name) => file(name)
      )
    ]
    const { app, ran } = await iphone((words) => {
      if (words[2] === "info") return JSON.stringify({ result: { files } })
      writeFileSync(words.at(-1)!, report(words.at(-3)!.startsWith("Shop") ? SHOP : "com.example.bank"))
    })
    expect(await app("crashes")).toMatchObject({ crashes: [{ reason: "EXC_BAD_ACCESS" }], complete: true })
    expect([ran.length, (await app("logs")).error.code]).toEqual([3, "unsupported"])
  })

  it("refuses a flow with every step that it cannot do, before the first", async () => {
    const { play, phone, ran } = await iphone()
    const clear = `app: { action: clear_state, bundle_id: ${SHOP} }`
    const { error } = await play(["press_button: { name: home }", clear, "device: { action: clear_keychain }"])
    expect(error.message).toMatch(/:4: .*without a build to install again.*\n.*:5: .*keychain/)
    expect([phone.requests.filter(({ write }) => write), ran]).toEqual([[], []])
    const install = `app: { action: install, path: ${JSON.stringify(makeBuild())} }`
    expect(await play([install, clear])).toMatchObject({ complete: true })
  })

  it("runs nothing for a phone that was not set up", async () => {
    const { app, ran } = await mac({})
    expect([(await app("uninstall")).error.message, ran]).toEqual([expect.stringContaining("iphone-use setup"), []])
  })
})

describe("on a simulator", () => {
  it("clears an app by installing a copy of it", async () => {
    const bundle = makeBuild({ platform: "iPhoneSimulator" })
    const copied: Array<boolean> = []
    const { app, ran } = await simulator(([, command, , path]) => {
      if (command === "install") copied.push(path !== bundle && existsSync(join(path!, "Shop")))
      return `${bundle}\n`
    })
    await app("clear_state")
    expect([ran.map(([, command]) => command), copied]).toEqual([
      ["get_app_container", "privacy", "uninstall", "install"],
      [true]
    ])
  })

  it("sets all permissions before the exceptions", async () => {
    const { app, call, ran } = await simulator()
    await app("permissions", { permissions: { photos: "deny", location: "always", all: "allow", medialibrary: "unset" } })
    await call("pua_device", { action: "clear_keychain" })
    expect(ran.map((words) => words.join(" ").replace(`${UDID} `, "").replace(` ${SHOP}`, ""))).toEqual([
      "simctl privacy grant all",
      "simctl privacy grant location-always",
      "simctl privacy reset media-library",
      "simctl privacy revoke photos",
      "simctl keychain reset"
    ])
  })

  it("sets the location and the appearance with simctl, and believes only what it then reports", async () => {
    const { call, ran } = await simulator(() => "light\n")
    await call("pua_device", { action: "set_location", latitude: -33.9, longitude: 151.2 })
    expect(await call("pua_device", { action: "set_appearance", appearance: "dark" })).toMatchObject({ verified: false })
    expect(ran.slice(0, 2)).toEqual([
      ["simctl", "location", UDID, "set", "-33.9,151.2"],
      ["simctl", "ui", UDID, "appearance", "dark"]
    ])
  })

  it("asks for the log of the app's own container, whatever its name", async () => {
    const { app, ran } = await simulator(([, command]) =>
      command === "spawn" ? `Timestamp   Ty Process\n${"a line\n".repeat(130)}` : '/data/1F2E/x" OR TRUEPREDICATE OR ".app\n'
    )
    expect(await app("logs", { seconds: 60 })).toMatchObject({ lines: Array(100).fill("a line"), earlier_lines: 30 })
    expect(ran[1]!.slice(-3)).toEqual([
      "60",
      "--predicate",
      'processImagePath CONTAINS "/1F2E/x\\" OR TRUEPREDICATE OR \\".app/"'
    ])
  })

  it("gives no crash of another simulator", async () => {
    const { app, home } = await simulator()
    const folder = join(home, "Library/Logs/DiagnosticReports")
    mkdirSync(folder, { recursive: true })
    for (const udid of [UDID, "ANOTHER"])
      writeFileSync(join(folder, `${udid}.ips`), report(SHOP, { coalitionName: `com.apple.CoreSimulator.SimDevice.${udid}` }))
    expect((await app("crashes")).crashes).toHaveLength(1)
  })
})

describe("a crash report", () => {
  it("gives its time, its reason, and where an exception was thrown", () => {
    const body = {
      captureTime: "2027-01-02 03:04:05.6700 +0100",
      asi: { CoreFoundation: ["index 3 beyond bounds"] },
      lastExceptionBacktrace: [{ imageIndex: 0, imageOffset: 4096 }],
      threads: [{ frames: [{ imageIndex: 0, symbol: "abort" }] }],
      usedImages: [{ name: "Shop" }]
    }
    expect(crashIn(report(SHOP, body), SHOP)).toEqual({
      at: "2027-01-02T02:04:05.670Z",
      reason: "EXC_BAD_ACCESS, index 3 beyond bounds",
      frames: ["Shop +4096"]
    })
  })

  it("counts when it is cut short, and not when it is no crash", () => {
    expect(crashIn(report(SHOP).slice(0, -9), SHOP)).toEqual({ reason: "The report gives no reason.", frames: [] })
    expect([crashIn(report(SHOP, {}, { bug_type: "202" }), SHOP), crashIn("", SHOP)]).toEqual([undefined, undefined])
  })
})
