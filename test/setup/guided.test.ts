import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { ManagedRuntime } from "effect"
import { build } from "plist"
import { describe, expect, it, onTestFinished } from "vitest"
import { layer } from "../../src/runtime/iphone.ts"
import { reply } from "../support/reply.ts"
import { runCli, scratch, startPhone } from "../support/rig.ts"
import {
  atTerminal,
  eventually,
  freePort,
  listedPhone,
  PERSONAL_CODE,
  SECOND_UDID,
  SIGNING,
  SIMULATOR,
  startMac,
  TEAM,
  UDID
} from "./mac.ts"

describe("iphone-use setup", () => {
  it("needs no answers for one phone and one team, then does only what is missing", async () => {
    const mac = await startMac()
    mac.addIdentity("REVOKED123", " (CSSMERR_TP_CERT_REVOKED)")
    const first = await mac.cli("setup", "--json", "--port", String(mac.port))
    expect(first.json).toMatchObject({
      ok: true,
      done: ["configure", "fetch", "build", "start"],
      config: { udid: UDID, team_id: TEAM }
    })
    expect((await mac.cli("setup", "--json")).json).toMatchObject({ ready: true, done: [] })

    const profile = "derived_data/Build/Products/Debug-iphoneos/WebDriverAgentRunner-Runner.app/embedded.mobileprovision"
    mac.writeState(profile, build({ ExpirationDate: new Date(Date.now() - 1000) }))
    const renewed = await mac.cli("setup")
    expect([renewed.code, renewed.stdout]).toEqual([0, expect.stringContaining("READY")])
    expect(mac.linesOf("xcodebuild.calls").map((line) => line.split(" ").at(-1)?.split("-")[0])).toEqual([
      "build",
      "test",
      "build",
      "test"
    ])
  })

  it("lists several phones instead of guessing, and gives each name its own phone, port and state", async () => {
    const mac = await startMac()
    const second = await mac.addDevice(SECOND_UDID)
    mac.setPhones(listedPhone(UDID, "Support’s iPhone"), listedPhone(SECOND_UDID, "Book Club’s iPhone "))
    const undecided = await mac.cli("setup")
    expect([undecided.code, undecided.stderr]).toEqual([1, expect.stringMatching(new RegExp(`${UDID}[^]*${SECOND_UDID}`))])
    expect((await mac.setup("discover")).selected_udid).toBeNull()

    const club = mac.caller("book club's iphone")
    const { json } = await mac.cli("setup", "--json", "--device", "book club's iphone")
    expect(json).toMatchObject({ ok: true, config: { udid: SECOND_UDID } })
    expect(mac.linesOf("xcodebuild.calls").filter((line) => !line.includes(SECOND_UDID))).toEqual([])
    expect([mac.phone.requests.length, second.requests.length > 0]).toEqual([0, true])
    await club.setup("stop")

    const work = mac.caller("work")
    expect((await work.setup("configure", { ...SIGNING, udid: SECOND_UDID })).error.message).toContain("already set up")
    expect((await work.setup("configure", { ...SIGNING, local_port: json.config.local_port })).error.message).toContain(
      "belongs to"
    )
    expect([18_100, json.config.local_port]).not.toContain((await work.setup("configure", SIGNING)).config.local_port)
    expect((await mac.call("pua_observe")).error.devices).toEqual(["book club's iphone", "work"])
  })

  it("knows a phone by its udid or another spelling, and does not follow its state to another phone", async () => {
    const [stateDir, first, second] = [scratch(), await startPhone(), await startPhone()]
    const save = (folder: string, udid: string, { url }: { url: string }) => {
      mkdirSync(join(stateDir, folder), { recursive: true })
      writeFileSync(join(stateDir, folder, "config.json"), JSON.stringify({ ...SIGNING, udid, local_port: new URL(url).port }))
    }
    const caller = (device: string) => {
      const runtime = ManagedRuntime.make(layer({ stateDir, device, env: { WDA_URL: second.url } }))
      onTestFinished(() => runtime.dispose())
      return (name: string, input = {}): Promise<any> => runtime.runPromise(reply(name, input))
    }
    save("", UDID, first)
    save("devices/Book Club’s", SECOND_UDID, second)
    for (const device of [SECOND_UDID.toLowerCase(), "book club's"]) {
      expect((await caller(device)("pua_setup", { action: "status" })).runtime).toBe(join(stateDir, "devices/Book Club’s"))
    }
    expect(readdirSync(join(stateDir, "devices"))).toEqual(["Book Club’s"])

    const call = caller(UDID)
    second.clearLogs()
    expect(await call("pua_observe")).not.toHaveProperty("error")
    const another = { action: "configure", ...SIGNING, udid: "another-phone" }
    expect((await call("pua_setup", another)).error.message).toContain("--device names")
    save("", "another-phone", second)
    expect((await call("pua_observe")).error.message).toContain("no longer")
    expect(second.requests).toEqual([])
  })

  it("runs a simulator with no signing and no forwarder", async () => {
    const mac = await startMac()
    await mac.addDevice(SIMULATOR)
    const { json } = await mac.cli(
      "setup",
      "--json",
      "--simulator",
      "--port",
      String(mac.port),
      "--source-dir",
      join(mac.bin, "upstream")
    )
    expect(json).toMatchObject({ ok: true, config: { udid: SIMULATOR, simulator: true, device_port: mac.port } })
    expect(mac.linesOf("xcodebuild.calls")[0]).toContain(
      `derived_data CODE_SIGNING_ALLOWED=NO USE_PORT=${mac.port} USE_IP=127.0.0.1 MJPEG_SERVER_PORT=${json.config.mjpeg_device_port} `
    )
    const other = await mac.caller("work").setup("configure", { ...SIGNING, local_port: json.config.mjpeg_device_port })
    expect(other.error.message).toContain("belongs to")
  })

  // util-linux's `script` supplies the terminal.
  it.runIf(process.platform === "linux")(
    "names the binding when the runner is out of reach, and lets only a person undo it",
    async () => {
      const mac = await startMac()
      await mac.built()
      mac.usbmuxd.unplug(UDID)
      const record = `jobs/${(await mac.setup("start", { wait_seconds: 0 })).job_id}.json`
      await eventually(() => mac.readState(record)).toHaveProperty("listening_at")
      mac.writeState(record, { ...mac.readState(record), listening_at: new Date(Date.now() - 5000).toISOString() })
      const unreachable = await mac.cli("setup", "--json")
      expect(unreachable.json.error.next_steps.join(" ")).toMatch(/loopback.*--open-to-network/)

      expect((await mac.cli("setup", "--open-to-network")).stderr).toContain("Only a person")
      expect((await mac.configure({ open_to_network: true })).error.code).toBe("invalid_argument")
      expect(mac.readState("config.json")).not.toHaveProperty("open_to_network")

      await mac.addDevice(UDID)
      expect(await atTerminal(mac, ["setup", "--open-to-network"], "open")).toContain("READY")
      expect(mac.linesOf("xcodebuild.calls").map((line) => line.includes("USE_IP"))).toEqual([true, true, false, false])
      await mac.setup("stop")
      await mac.configure()
      expect((await mac.setup("start")).error.message).toContain("not been built")
    }
  )

  it("says what stands in the way before it builds anything", async () => {
    const mac = await startMac()
    const refusal = async (...words: Array<string>) =>
      (await mac.cli("setup", "--json", "--port", String(mac.port), ...words)).json.error
    expect((await mac.configure({ team_id: PERSONAL_CODE })).error.next_steps).toEqual([expect.stringContaining(TEAM)])
    expect((await mac.configure({ source_dir: mac.bin })).error.message).toContain("source is not in")

    const teams = ["AAAAAAAAA1", "AAAAAAAAA2"].map((teamID) => ({ teamID, teamName: "Support" }))
    mac.put("xcode.plist", build({ IDEProvisioningTeamByIdentifier: { account: teams } }))
    expect((await mac.setup("discover")).teams.map(({ id }: any) => id)).toEqual(["AAAAAAAAA1", "AAAAAAAAA2", TEAM])
    mac.put("find-identity", "     0 valid identities found")
    expect((await refusal()).choices).toEqual(["Support AAAAAAAAA1", "Support AAAAAAAAA2"])
    mac.setPhones(listedPhone(UDID, "Support", { state: { developerModeStatus: "disabled" } }))
    expect((await refusal()).next_steps).toEqual([expect.stringContaining("Developer Mode")])
    expect(existsSync(join(mac.stateDir, "config.json"))).toBe(false)

    await mac.configure()
    expect((await mac.setup("start", { udid: SECOND_UDID })).error.message).toContain("udid is not the configured one")
    expect((await mac.setup("start", SIGNING)).error.message).toContain("not been built")
  })

  it("opens config.json as people save it, and names what is wrong with one that it cannot", async () => {
    const mac = await startMac()
    const typed = {
      ...SIGNING,
      udid: ` ${UDID} `,
      Local_Port: String(mac.port),
      source_dir: "~/wda",
      mjpeg_device_port: 9200,
      note: "desk"
    }
    mac.writeState("config.json", `\ufeff${JSON.stringify(typed, undefined, "\t").replaceAll("\n", "\r\n")}`)
    const expected = {
      ...SIGNING,
      local_port: mac.port,
      device_port: 8100,
      source_dir: join(mac.env.HOME, "wda"),
      mjpeg_device_port: 9200
    }
    expect((await mac.setup("status")).config).toEqual(expected)
    expect((await mac.configure()).config.mjpeg_device_port).toBe(9200)
    mac.writeState("config.json", { ...SIGNING, local_port: mac.port, team_id: "short" })
    expect((await mac.setup("build")).error.message).toBe("config.json.team_id must be 10 capitals or digits.")
    mac.writeState("config.json", `// desk\n${JSON.stringify(typed).replace(/}$/, ", /* end */ }")}`)
    expect((await mac.setup("status")).config).toEqual(expected)
    for (const [text, problem] of [
      ['{\n"udid": “x”}', "line 2"],
      ['{"local_port": 2000, "local_port": 2001}', "local_port is given twice"],
      ['{"local_port": 2000, "Local_Port": 2001}', "local_port is given twice"],
      ["[".repeat(100_000), "nested too deeply"],
      ["[]", "one JSON object"]
    ]) {
      mac.writeState("config.json", text)
      expect(await mac.setup("status")).toMatchObject({ configured: false, config_problem: expect.stringContaining(problem!) })
    }
  })
})

describe("iphone-use doctor", () => {
  it("says in one screen what is missing without Xcode, and what works all the same", async () => {
    const where = ["--url", `http://127.0.0.1:${await freePort()}`]
    const { code, stdout } = await runCli(["doctor", ...where], { env: { PATH: scratch() } })
    expect(code).toBe(1)
    expect(stdout).toMatch(/missing +Xcode[^]*Works without Xcode:\n +iphone-use demo/)
    expect(stdout.split("\n").length).toBeLessThanOrEqual(25)
    expect(stdout.split("\n").filter((line) => line.length > 80)).toEqual([])

    const { url } = await startPhone()
    const attached = await runCli(["setup", "--url", url], { env: { PATH: scratch() } })
    expect([attached.code, attached.stdout]).toEqual([0, expect.stringContaining("READY")])
    expect(attached.stdout).toContain(`iphone-use install claude --url ${url}\n`)
    expect((await runCli(["doctor", "--url", url], { env: { PATH: scratch() } })).stdout).toContain("the tools can use it")
  })
})
