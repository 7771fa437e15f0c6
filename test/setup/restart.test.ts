import { Clock, Duration, Effect, Fiber } from "effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { IPhone } from "../../src/tools/iphone.ts"
import type { Job } from "../../src/store/files.ts"
import { serve } from "../../src/setup/jobs/serve.ts"
import { runCli, scratch, startPhone } from "../support/rig.ts"
import { eventually, isAlive, SIMULATOR, startMac, UDID } from "./mac.ts"

type Mac = Awaited<ReturnType<typeof startMac>>
type Phone = Mac["phone"]

const RESTART = "`iphone-use setup --restart`"
const portOf = (phone: Phone) => Number(new URL(phone.url).port)
const hang = (phone: Phone) => phone.fault(({ route }) => route !== "GET /status", "hang", { times: 1000 })

const age = (mac: Mac, id: string, minutes: number) =>
  mac.writeState(`jobs/${id}.json`, {
    ...mac.readState(`jobs/${id}.json`),
    service_started_at: new Date(Date.now() - minutes * 60_000).toISOString()
  })

/** Leads the phone's port to a runner that no process of ours keeps alive. */
const leaveOrphan = async (mac: Mac) => {
  const orphan = await startPhone()
  mac.usbmuxd.unplug(UDID)
  mac.usbmuxd.plug({ udid: UDID, ports: { 8100: portOf(orphan) } })
  return orphan
}

describe("a runner that answers /status", () => {
  it("is called busy or hung when its queue does not answer, unless it has just started, and is never restarted for it", async () => {
    const mac = await startMac()
    const { id } = await mac.started()
    expect(await mac.setup("status")).toMatchObject({ service: { health: "responsive" }, next_step: "Call pua_ready." })

    hang(mac.phone)
    const young = await Promise.all([mac.setup("status"), mac.setup("start"), mac.call("pua_doctor")])
    expect(young.map(({ service }) => service.health)).toEqual(["starting", "starting", "starting"])
    expect(young[0].next_step).toContain("passcode")
    expect(JSON.stringify(young)).not.toContain("hung")

    age(mac, id, 2)
    const [status, followed, start, doctor, printed, guided] = await Promise.all([
      mac.setup("status"),
      mac.setup("status", { job_id: id, wait_seconds: 5 }),
      mac.setup("start"),
      mac.call("pua_doctor"),
      mac.cli("doctor"),
      mac.cli("setup", "--json")
    ])
    const service = { reachable: true, ready: true, health: "busy_or_hung" }
    const advice = expect.stringMatching(`busy or hung.*Run ${RESTART}`)
    for (const result of [status, followed]) expect(result).toMatchObject({ service, next_step: advice })
    expect(start).toMatchObject({ already_ready: true, service, note: advice })
    expect(doctor).toMatchObject({ service, next_steps: [advice] })
    expect(printed.stdout).toMatch(/missing +A runner that answers/)
    expect([guided.code, guided.json.error.next_steps]).toEqual([1, [advice]])
    expect(mac.runnerPids().map(isAlive)).toEqual([true])
  })

  it("is due for a restart after 12 hours, and for one when it stops answering", async () => {
    const mac = await startMac()
    const { id } = await mac.started()
    const advice = async () => [(await mac.setup("status")).next_step, (await mac.call("pua_doctor")).next_steps]
    age(mac, id, 11 * 60 + 59)
    expect(await advice()).toEqual(["Call pua_ready.", []])
    age(mac, id, 12 * 60)
    const due = `The runner has served for 12 hours.*${RESTART}`
    expect(await advice()).toEqual([expect.stringMatching(`^Call pua_ready. ${due}`), [expect.stringMatching(due)]])
    mac.usbmuxd.unplug(UDID)
    const silent = expect.stringMatching(`stopped answering.*cable.*${RESTART}`)
    expect(await advice()).toEqual([silent, [silent]])
    expect((await mac.cli("setup", "--json")).json.error.next_steps).toEqual([silent])
    expect(mac.runnerPids().map(isAlive)).toEqual([true])
  })
})

describe("iphone-use setup --restart", () => {
  it("replaces a hung runner, and launches the new one only when the old one has stopped answering", async () => {
    const mac = await startMac()
    const old = await mac.started()
    const orphan = await leaveOrphan(mac)
    hang(orphan)
    const restarting = mac.cli("setup", "--restart", "--json")
    const newest = async () => (await mac.setup("status")).jobs.at(-1)
    await eventually(() => mac.runnerPids().map(isAlive)).toEqual([false])
    await eventually(async () => (await newest()).log_tail).toContain("An earlier runner still answers")

    const { id } = await newest()
    expect(await mac.setup("status")).toMatchObject({ service: { health: "starting" }, next_step: expect.stringContaining(id) })
    expect(await mac.setup("start", { wait_seconds: 1 })).toMatchObject({ job_id: id, wait_reason: "timeout" })
    expect(mac.runnerPids()).toHaveLength(1)

    mac.usbmuxd.unplug(UDID)
    await mac.addDevice(UDID)
    expect((await restarting).json).toMatchObject({ ready: true, done: ["stop", "start"], proof: { source_readable: true } })
    expect(mac.runnerPids().map(isAlive)).toEqual([false, true])
    expect(mac.readState(`jobs/${old.id}.json`).state).toBe("stopped")
  })

  it("starts a runner that is down, and replaces a simulator's whose worker has crashed", async () => {
    const mac = await startMac()
    await mac.addDevice(SIMULATOR)
    await mac.configure({ udid: SIMULATOR })
    expect((await mac.cli("setup", "--restart", "--json")).json).toMatchObject({ ready: true, done: ["build", "start"] })
    const { pid } = (await mac.setup("status")).jobs.at(-1)
    process.kill(pid, "SIGKILL")
    await eventually(() => isAlive(pid)).toBe(false)
    expect((await mac.cli("setup", "--restart", "--json")).json).toMatchObject({ ready: true, done: ["stop", "start"] })
    expect(mac.runnerPids().map(isAlive)).toEqual([false, true])
  })

  it("leaves a runner that was started elsewhere alone, and says where to restart it", async () => {
    const mac = await startMac()
    await mac.configure({ local_port: portOf(mac.phone) })
    const elsewhere = ["--url", mac.phone.url]
    const next_steps = [expect.stringContaining("Restart it where it was started")]
    for (const words of [[], elsewhere]) {
      const { code, json } = await mac.cli("setup", "--restart", "--json", ...words)
      expect([code, json.error.next_steps]).toEqual([1, next_steps])
    }
    expect((await mac.cli("setup", "--restart", "--stop")).stderr).toContain("do not go together")
    expect((await mac.setup("status")).jobs).toEqual([])

    hang(mac.phone)
    const { stdout } = await runCli(["doctor", ...elsewhere], { env: { PATH: scratch() } })
    expect(stdout.replace(/\s+/g, " ")).toMatch(/busy or hung.*where it was started/)
    expect(stdout).not.toContain("the tools can use it")
  })
})

describe("the worker", () => {
  /** Serves in this process, by a clock that can be put forward and whose minute-long waits take a second. */
  const serving = async (mac: Mac) => {
    await mac.built()
    vi.stubEnv("USBMUXD_SOCKET_ADDRESS", mac.usbmuxd.address)
    const real = Clock.make()
    let ahead = 0
    const clock: Clock.Clock = Object.assign(Clock.make(), {
      unsafeCurrentTimeMillis: () => Date.now() + ahead,
      sleep: (time: Duration.Duration) => real.sleep(Duration.toMillis(time) >= 60_000 ? Duration.seconds(1) : time)
    })
    const [log, record] = [[] as Array<string>, {} as Partial<Job>]
    const note = (change: Partial<Job>) => Effect.sync(() => void Object.assign(record, change))
    const work = serve(mac.readState("config.json"), (line) => log.push(line), note)
    const fiber = mac.runtime.runFork(
      Effect.withClock(
        Effect.flatMap(IPhone, (phone) => phone.provide(work)),
        clock
      )
    )
    onTestFinished(async () => {
      await Effect.runPromise(Fiber.interrupt(fiber))
      for (const pid of mac.runnerPids().filter(isAlive)) process.kill(pid, "SIGKILL")
      vi.unstubAllEnvs()
    })
    const served = (count: number) =>
      eventually(() => [mac.runnerPids().length, record.service_started_at]).toEqual([count, expect.any(String)])
    let ended = 0
    return {
      log,
      record,
      served,
      /** Ends the next runner when it has served for that long. */
      endAfter: async (seconds: number) => {
        await served(++ended)
        ahead += seconds * 1000
        process.kill(mac.runnerPids().at(-1)!, "SIGKILL")
      },
      failure: async () => Effect.runPromise(Effect.flip(Fiber.join(fiber)))
    }
  }

  it("starts a runner again that had served for two minutes, three times at most in ten", async () => {
    const mac = await startMac()
    const { endAfter, served, log, failure } = await serving(mac)
    // By the fourth end the first is more than ten minutes old, and no longer counts.
    for (const seconds of [120, 400, 120, 120]) await endAfter(seconds)
    await served(5)
    expect(await mac.call("pua_ready", { screenshot: false })).toMatchObject({ ready: true })
    expect(log.flatMap((line) => /SIGKILL.\nIt had served for (\d+) minutes/.exec(line)?.[1] ?? [])).toEqual(["2", "6", "2", "2"])

    await endAfter(120)
    expect(await failure()).toMatchObject({ details: { next_steps: [expect.stringContaining("keeps ending")] } })
    expect(mac.runnerPids()).toHaveLength(5)
  })

  it("fails when the runner ends sooner", async () => {
    const mac = await startMac()
    const { endAfter, failure } = await serving(mac)
    await endAfter(110)
    expect((await failure()).message).toBe("xcodebuild ended with SIGKILL.")
    expect(mac.runnerPids()).toHaveLength(1)
  })

  it("fails when the phone has locked meanwhile", async () => {
    const mac = await startMac()
    const { endAfter, served, failure, record } = await serving(mac)
    await served(1)
    mac.put("test-without-building.sh", "echo 'Unlock iPhone to Continue'; exec sleep 1")
    await endAfter(120)
    expect((await failure()).message).toContain("waiting for a locked phone")
    expect(record).toEqual({})
  })

  it("launches over an earlier runner that never ends, and does not take its answers for the new one's", async () => {
    const mac = await startMac()
    const orphan = await leaveOrphan(mac)
    mac.put("test-without-building.sh", 'sleep 0.3; echo launched; for _ in $(seq 300); do [ -f "$here/go" ] || sleep 0.1; done')
    const { served, log, record } = await serving(mac)
    await eventually(() => log).toContain("launched")
    expect([orphan.requests.length > 0, record]).toEqual([true, {}])
    mac.put("go", "")
    await served(1)
  })
})
