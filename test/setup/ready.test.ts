import { Clock, Duration, Effect } from "effect"
import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { layer } from "../../src/runtime/iphone.ts"
import { reply } from "../support/reply.ts"
import { fingerprintOf } from "../../src/setup/jobs/build.ts"
import { attach, scratch, startPhone } from "../support/rig.ts"
import { eventually, isAlive, SIGNING, SIMULATOR, startMac } from "./mac.ts"

const NOT_AUTHORIZED = { message: "Error Domain=XCTDaemonErrorDomain Code=41", times: 1000 }
const NO_FOREGROUND = { error: "stale element reference", message: "Application 'local.pid.0' is not present" }
const QUICK = { screenshot: false }

const realClock = Clock.make()
const hurried: Clock.Clock = Object.assign(Clock.make(), {
  sleep: (time: Duration.Duration) => realClock.sleep(Duration.times(time, 0.02))
})

describe("pua_ready's recovery", () => {
  it("restarts its own runner once, asks nothing of the old one meanwhile, and then cools down", async () => {
    const mac = await startMac()
    const old = await mac.started()

    const fault = mac.phone.fault("GET /source", "error", NOT_AUTHORIZED)
    const disabled = await mac.cli("pua_ready", '{"screenshot":false,"recover":false}')
    expect(disabled.code).toBe(1)
    expect(disabled.json).toMatchObject({
      state: "recovery_required",
      reason: "recovery_disabled",
      recovery: { state: "disabled", next_arguments: { screenshot: false, recover: true } }
    })
    expect(disabled.json).not.toHaveProperty("error")

    mac.put("test-without-building.sh", 'while [ ! -f "$here/go" ]; do sleep 0.1; done')
    const first = await mac.call("pua_ready", QUICK)
    const { job_id } = first.recovery
    expect(first).toMatchObject({
      ready: false,
      state: "recovering",
      category: "channel_runtime",
      action_executed: false,
      session_read_retried: false,
      cause: { code: "unknown error" },
      recovery: { recovery_of: old.id, status_arguments: { action: "status", job_id }, replay_action: false }
    })
    mac.phone.clearLogs()
    const second = await mac.call("pua_ready", QUICK)
    expect(second.recovery.job_id).toBe(job_id)
    expect(second).not.toHaveProperty("cause")
    expect(mac.phone.requests).toEqual([])
    expect(await mac.setup("start", { wait_seconds: 0 })).toMatchObject({ already_running: true, job_id, wait_reason: "timeout" })

    fault.clear()
    mac.put("go", "")
    const served = await mac.setup("status", { job_id, wait_seconds: 30 })
    expect(served).toMatchObject({ wait_reason: "service_ready", jobs: [{ recovery_phase: "serving" }] })
    expect(served.jobs[0]).not.toHaveProperty("recovery_target")
    expect(mac.runnerPids().map(isAlive)).toEqual([false, true])
    expect((await mac.setup("status", { job_id: old.id })).jobs[0].state).toBe("stopped")
    expect(await mac.call("pua_ready", QUICK)).toMatchObject({ ready: true })

    mac.phone.fault("GET /source", "error", NOT_AUTHORIZED)
    const { error } = await mac.call("pua_ready", QUICK)
    expect(error).toMatchObject({ code: "pua_recovery_required", ready: false, recovery: { state: "cooldown", job_id } })
    expect(error.recovery.retry_after_seconds).toBeGreaterThan(60)
    expect(mac.runnerPids().map(isAlive)).toEqual([false, true])

    const longAgo = new Date(Date.now() - 121_000).toISOString()
    mac.writeState(`jobs/${job_id}.json`, {
      ...mac.readState(`jobs/${job_id}.json`),
      created_at: longAgo,
      service_started_at: longAgo
    })
    expect((await mac.call("pua_ready", QUICK)).recovery).toMatchObject({ state: "recovering", recovery_of: job_id })
    await mac.setup("stop")
    await eventually(() => mac.runnerPids().filter(isAlive)).toEqual([])
    expect(mac.phone.requests.filter(({ write }) => write)).toEqual([])
  })

  it("gives up a restart when a stranger takes the port in the middle of it", async () => {
    const mac = await startMac()
    // This runner outlives its forwarder, which holds the restart at the point where the port is free.
    mac.put("stubborn", "")
    await mac.started()
    mac.phone.fault("GET /source", "error", NOT_AUTHORIZED)
    const { job_id } = (await mac.call("pua_ready", QUICK)).recovery
    const stranger = createServer((_, response) => response.end())
    onTestFinished(() => void stranger.close())
    await expect
      .poll(() => once(stranger.listen(mac.port, "127.0.0.1"), "listening"), { interval: 10, timeout: 30_000 })
      .toEqual([])
    await eventually(() => mac.readState(`jobs/${job_id}.json`)).toMatchObject({
      state: "failed",
      error: expect.stringContaining("Another program has taken port")
    })
    expect([stranger.listening, mac.runnerPids().length]).toEqual([true, 1])
    for (const pid of mac.runnerPids().filter(isAlive)) process.kill(pid, "SIGKILL")
  })

  it.each([
    ["invalid session id", "recovering"],
    ["unknown error", "recovering"],
    ["unknown command", undefined]
  ])("takes %s during a restart that began meanwhile for %s", async (error, state) => {
    const stateDir = scratch()
    const save = (name: string, content: object) => writeFileSync(join(stateDir, name), JSON.stringify(content))
    const id = "a".repeat(32)
    const dying = createServer((_, response) => {
      const created_at = new Date(Date.now() + 60_000).toISOString()
      const restart = { id, action: "recover", state: "queued", recovery_phase: "queued", created_at }
      save(`jobs/${id}.json`, { ...restart, config_fingerprint: fingerprintOf(config) })
      response.writeHead(500).end(JSON.stringify({ value: { error, message: "Going down" } }))
    })
    await once(dying.listen(0, "127.0.0.1"), "listening")
    onTestFinished(() => dying.close().closeAllConnections())
    const config = { ...SIGNING, source_dir: stateDir, local_port: (dying.address() as any).port, device_port: 8100 }
    mkdirSync(join(stateDir, "jobs"))
    save("config.json", config)

    const result: any = await Effect.runPromise(Effect.provide(reply("pua_ready", QUICK), layer({ stateDir, env: {} })))
    expect(result).toMatchObject(
      state === undefined
        ? { error: { code: error } }
        : { ready: false, state, action_executed: false, cause: { code: error }, recovery: { job_id: id, phase: "queued" } }
    )
  })

  it("keeps the steps that were recorded before a foreground fault", async () => {
    const phone = await startPhone()
    const { call } = attach(phone.url)
    await call("pua_launch_app", { bundle_id: "com.example.chat" })
    phone.fault("GET /source", "error", NO_FOREGROUND)
    expect((await call("pua_ready", QUICK)).recovery.state).toBe("read_recovered")
    await call("pua_press_button", { name: "home" })
    expect(await call("pua_flow", { action: "save", name: "both" })).toMatchObject({ steps: 2 })
  })

  it("reads once more after a foreground fault, and leaves a runner that is not its own alone", async () => {
    const phone = await startPhone()
    const { call } = attach(phone.url)
    phone.fault("GET /source", "error", NO_FOREGROUND)
    expect((await call("pua_ready", QUICK)).recovery).toEqual({
      state: "read_recovered",
      session_recreated: true,
      replayed_action: false
    })

    const fault = phone.fault("GET /source", "error", { ...NO_FOREGROUND, times: 10 })
    expect((await call("pua_ready", QUICK)).error).toMatchObject({
      code: "pua_recovery_required",
      session_read_retried: true,
      recovery: { state: "manual", next_steps: expect.arrayContaining([expect.stringContaining("where it was started")]) }
    })
    expect(fault.hits).toBe(2)
    fault.clear()

    phone.evictSession()
    expect(await call("pua_ready", QUICK)).toMatchObject({ ready: true })
    phone.fault("GET /source", "error")
    expect((await call("pua_ready", QUICK)).error.code).toBe("unknown error")
    phone.setLocked(true)
    expect((await call("pua_ready", QUICK)).error.code).toBe("phone_locked")
  })

  it("claims no runner that merely answers on its port, and restarts its own on a simulator", async () => {
    const mac = await startMac()
    await mac.configure({ local_port: Number(new URL(mac.phone.url).port) })
    expect(await mac.setup("start")).toMatchObject({ already_ready: true, note: expect.stringContaining("may be open") })
    mac.phone.fault("GET /source", "error", NOT_AUTHORIZED)
    expect((await mac.call("pua_ready", QUICK)).error.recovery.state).toBe("manual")
    expect((await mac.setup("status")).jobs).toEqual([])

    const simulator = await mac.addDevice(SIMULATOR)
    await mac.configure({ udid: SIMULATOR })
    await mac.finish("build")
    await mac.setup("start", { wait_seconds: 30 })
    simulator.fault("GET /source", "error", { ...NOT_AUTHORIZED, times: 1 })
    const { job_id } = (await mac.call("pua_ready", QUICK)).recovery
    expect((await mac.setup("status", { job_id, wait_seconds: 30 })).wait_reason).toBe("service_ready")
    expect(mac.runnerPids().map(isAlive)).toEqual([false, true])
  })

  it("restarts nothing on a timeout, and names iPhone Mirroring when the tree is empty", async () => {
    const mac = await startMac()
    await mac.started()
    mac.phone.fault("GET /status", "hang", { times: 1000 })
    const timedOut: any = await mac.runtime.runPromise(Effect.withClock(reply("pua_ready", QUICK), hurried))
    expect(timedOut.error).toMatchObject({
      code: "pua_timeout",
      ready: false,
      initialization_required: false,
      recovery: { max_wait_retries: 2, next_tool: "pua_ready", next_arguments: { screenshot: false, recover: true } }
    })
    expect((await mac.setup("stop")).stopped_jobs).toHaveLength(1)
    expect(mac.runnerPids()).toHaveLength(1)

    const app =
      '<XCUIElementTypeApplication type="XCUIElementTypeApplication" bundleId="a.b" x="0" y="0" width="393" height="852"/>'
    const { call } = attach((await startPhone({ source: app })).url, mac.env)
    mac.program("pgrep", "exit 1")
    expect(await call("pua_ready", QUICK)).toMatchObject({ ready: true, proof: { source_readable: false } })
    mac.program("pgrep", "echo 501")
    expect((await call("pua_ready", QUICK)).error.code).toBe("mirroring_conflict")
  })
})
