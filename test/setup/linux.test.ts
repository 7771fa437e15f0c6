import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { tunnelFor } from "../../src/setup/backends/go-ios/launch.ts"
import { LAUNCHER, runCli, scratch } from "../support/rig.ts"
import { OURS, runnerApp, startLinux } from "./linux.ts"
import { atTerminal, eventually, isAlive, SECOND_UDID, UDID } from "./mac.ts"

const groupOf = (pid: number) =>
  execFileSync("pgrep", ["-g", String(pid)], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map(Number)

describe("set-up with go-ios", () => {
  it("starts the runner through a tunnel, restarts it, and clears up after a worker that was killed", async (context) => {
    const linux = await startLinux(context, "18.4")
    linux.state.apps.push(runnerApp("com.facebook.WebDriverAgentRunner"))
    const { json } = await linux.cli("setup", "--json", "--port", String(linux.port))
    expect(json).toMatchObject({ ready: true, done: ["configure", "start"], config: { udid: UDID, bundle_id: OURS } })

    const calls = linux.linesOf("calls")
    const [tunnel, runwda] = ["tunnel start --userspace", "runwda"].map((start) => calls.find((call) => call.startsWith(start))!)
    expect(runwda).toContain("--env=USE_IP=127.0.0.1")
    expect(runwda!.split("port=")[1]).toBe(tunnel!.split("port=")[1])
    expect(calls.filter((call) => !call.includes(`--udid=${UDID}`) && !call.startsWith("list"))).toEqual([])

    const [job] = (await linux.setup("status")).jobs
    expect(readFileSync(job.log_path, "utf8")).not.toContain("diary")
    const listening = execFileSync("lsof", ["-nP", "-a", `-g${job.pid}`, "-iTCP", "-sTCP:LISTEN", "-Fn"], { encoding: "utf8" })
    expect(new Set(listening.match(/^n.*:/gm))).toEqual(new Set(["n127.0.0.1:"]))
    const { code, stdout } = await linux.cli("doctor")
    expect([code, stdout]).toEqual([0, expect.stringMatching(/ok +go-ios[^]*Rack 1[^]*ok +A developer image[^]*answers\n$/)])

    const first = groupOf(job.pid)
    process.kill(job.pid, "SIGKILL")
    await eventually(() => isAlive(job.pid)).toBe(false)
    expect(first.filter(isAlive)).toHaveLength(2)
    expect((await linux.cli("setup", "--restart", "--json")).json).toMatchObject({ ready: true, done: ["stop", "start"] })
    expect(first.filter(isAlive)).toEqual([])

    const second = groupOf((await linux.setup("status")).jobs[1].pid)
    await linux.setup("stop")
    expect(second.filter(isAlive)).toEqual([])
  }, 120_000)

  it("downloads an image only when a person agrees, and mounts that copy when pua_ready restarts the runner", async (context) => {
    const linux = await startLinux(context, "16.7.2")
    const downloads = () => linux.linesOf("calls").filter((call) => call.startsWith("image auto")).length
    linux.configure()
    linux.state.mounted = false
    expect(await linux.start()).toMatchObject({ state: "failed", next_steps: [expect.stringContaining("in a terminal")] })
    const piped = await runCli(["setup", "--state-dir", linux.stateDir], { env: linux.env, input: "2\n" })
    expect([piped.code, piped.stderr, downloads()]).toEqual([1, expect.stringContaining("none was downloaded"), 0])

    expect(await atTerminal(linux, ["setup"], "2")).toMatch(/third party[^]*READY/)
    linux.state.mounted = false
    const fault = linux.phone.fault("GET /source", "error", { message: "Error Domain=XCTDaemonErrorDomain Code=41", times: 99 })
    const { job_id } = (await linux.call("pua_ready", { screenshot: false })).recovery
    fault.clear()
    expect(await linux.setup("status", { job_id, wait_seconds: 30 })).toMatchObject({ wait_reason: "service_ready" })
    expect([downloads(), linux.state.changes]).toEqual([1, ["mount downloaded", "mount downloaded"]])
    expect(linux.linesOf("calls").filter((call) => call.startsWith("tunnel"))).toEqual([])
  }, 120_000)

  it("fails when a mount fails, although go-ios exits with 0", async (context) => {
    const linux = await startLinux(context, "16.7.2")
    for (const name of ["own.dmg", "own.dmg.signature"]) linux.put(name, "own")
    linux.configure({ developer_image: "~/own.dmg" })
    Object.assign(linux.state, { mounted: false, refusal: "DeviceLocked" })
    expect(await linux.start()).toMatchObject({ state: "failed", next_steps: [expect.stringContaining("Unlock it")] })
    expect(linux.linesOf("pids")).toEqual([])
  })

  it("gives the real runwda a command that it takes as far as XCTest", async (context) => {
    const linux = await startLinux(context, "16.7.2")
    linux.put("real-runwda", "")
    linux.configure()
    expect(await linux.start()).toMatchObject({ state: "failed", error: expect.stringContaining("connection to testmanagerd") })
  })

  it("takes no one's word for another runner but a person's, and stops one that listens on the network", async (context) => {
    const linux = await startLinux(context, "16.7.2")
    const stock = "com.facebook.WebDriverAgentRunner"
    linux.state.apps = [runnerApp(stock), { CFBundleIdentifier: "com.example.shopUITests.xctrunner" }]
    expect((await linux.setup("configure", { udid: UDID })).error).toMatchObject({ choices: [stock] })
    expect((await linux.setup("configure", { udid: UDID, bundle_id: stock })).error.message).toContain("shows the screen")
    expect((await linux.setup("build")).error.message).toContain("from a Mac")

    linux.configure({ bundle_id: stock })
    linux.setRunner({ host: "192.0.2.7", phone: 0 })
    expect(await linux.start()).toMatchObject({ state: "failed", error: expect.stringContaining("on the phone's network") })
    expect(linux.linesOf("pids").map(Number).map(isAlive)).toEqual([false])
  })

  it("lists a phone once, beside one that is not paired, and says when usbmuxd is missing", async (context) => {
    const linux = await startLinux(context, "17.2")
    linux.usbmuxd.plug({ udid: UDID, ports: linux.ports, connection: "Network" })
    linux.usbmuxd.plug({ udid: SECOND_UDID, ports: linux.ports, untrusted: true })
    linux.state.values.DeveloperModeStatus = false
    expect((await linux.setup("discover")).devices).toMatchObject([
      { udid: UDID, name: "Rack 1", ios_version: "17.2", developer_mode: "disabled", pairing_state: "paired" },
      { udid: SECOND_UDID, pairing_state: "unpaired" }
    ])
    const env = { ...linux.env, USBMUXD_SOCKET_ADDRESS: `UNIX:${join(linux.bin, "none")}` }
    expect((await runCli(["setup"], { env })).stderr).toContain("usbmuxd does not answer")
  })
})

it("knows which versions of iOS need a tunnel, and which need root for it", () => {
  const kinds = ["15.8", "16.7.10", "17.0", "17.4", "17.4.0", "17.4.1", "17.10", "26.0"].map(tunnelFor)
  expect(kinds).toEqual(["none", "none", "root", "root", "root", "userspace", "userspace", "userspace"])
})

it("says that Windows is not supported", async () => {
  const preload = 'data:text/javascript,Object.defineProperty(process,"platform",{value:"win32"})'
  const run = () =>
    execFileSync(process.execPath, ["--import", preload, LAUNCHER, "demo"], { env: { HOME: scratch() }, stdio: "pipe" })
  expect(run).toThrow("does not support Windows")
})
