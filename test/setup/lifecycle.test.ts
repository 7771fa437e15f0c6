import { spawn } from "node:child_process"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { digestOf } from "../../src/setup/jobs/build.ts"
import { LOOPBACK_EDITS, WDA_COMMIT, WEB_SERVER_FILE } from "../../src/setup/jobs/source.ts"
import { eventually, isAlive, listening, SIGNING, startMac, TEAM, UDID, WEB_SERVER } from "./mac.ts"

const ID = "a".repeat(32)
const TOKEN = "b".repeat(32)

const idleProcess = (...words: Array<string>) => {
  const child = spawn("sh", ["-c", "read line", ...words], { detached: true })
  onTestFinished(() => void child.kill("SIGKILL"))
  return child.pid!
}

describe("the lifecycle", () => {
  it("goes from nothing to READY and back, with the runner's doors closed", async () => {
    const mac = await startMac()
    const found = await mac.setup("discover")
    expect(found).toMatchObject({
      ok: true,
      selected_udid: UDID,
      devices: [{ name: "Support’s iPhone", pairing_state: "paired" }]
    })
    expect(found).not.toHaveProperty("error")

    const source = join(mac.stateDir, "runtime/WebDriverAgent")
    expect(await mac.finish("fetch")).toMatchObject({ state: "succeeded", source_dir: source })
    const { config } = await mac.setup("configure", { ...SIGNING, local_port: mac.port })
    expect(config).toEqual({ ...SIGNING, source_dir: source, local_port: mac.port, device_port: 8100 })
    expect(await mac.setup("start")).toMatchObject({
      ok: false,
      error: { code: "setup_failed", message: expect.stringContaining("not been built") }
    })

    expect((await mac.setup("status")).next_step).toContain('"build"')
    expect(await mac.finish("build")).toMatchObject({ state: "succeeded", next_steps: [] })
    expect((await mac.setup("status")).next_step).toContain('"start"')
    const copy = join(mac.stateDir, "runtime/build-source")
    expect(mac.linesOf("xcodebuild.calls")).toEqual([
      `-project ${copy}/WebDriverAgent.xcodeproj -scheme WebDriverAgentRunner -configuration Debug -destination id=${UDID} ` +
        `-derivedDataPath ${mac.stateDir}/derived_data -allowProvisioningUpdates DEVELOPMENT_TEAM=${TEAM} CODE_SIGN_STYLE=Automatic ` +
        "CODE_SIGN_IDENTITY=Apple Development PRODUCT_BUNDLE_IDENTIFIER=com.example.runner USE_PORT=8100 USE_IP=127.0.0.1 build-for-testing"
    ])
    for (const { insert } of LOOPBACK_EDITS) expect(readFileSync(join(copy, WEB_SERVER_FILE), "utf8")).toContain(insert)
    expect(readFileSync(join(source, WEB_SERVER_FILE), "utf8")).toBe(WEB_SERVER)

    // The process that starts the runner exits, and the runner stays.
    const { json: started } = await mac.cli("pua_setup", '{"action":"start","wait_seconds":30}')
    expect(started).toMatchObject({ wait_reason: "service_ready", retry_after_seconds: 0, job: { state: "running" } })
    expect(JSON.stringify(started)).not.toContain(mac.readState(`jobs/${started.job_id}.json`).owner_token)
    const inherited = JSON.parse(mac.linesOf("runner.env")[0]!)
    expect(inherited.TEST_RUNNER_USE_IP).toBe("127.0.0.1")
    expect(inherited).not.toHaveProperty("API_SECRET")
    expect(await mac.call("pua_ready", { screenshot: false })).toMatchObject({ ready: true })
    expect(await mac.setup("start")).toMatchObject({ ok: true, already_ready: true })
    expect(existsSync(join(mac.stateDir, "session.json"))).toBe(false)
    for (const refused of [await mac.configure(), await mac.setup("build")]) expect(refused.error.job_id).toBe(started.job_id)

    const { checks, provisioning, service } = await mac.call("pua_doctor")
    expect(Object.keys(checks).filter((name) => !checks[name] && name !== "macos")).toEqual([])
    expect({ provisioning, service }).toMatchObject({ provisioning: { known: true, expired: false }, service: { ready: true } })

    expect(await mac.setup("stop")).toMatchObject({ stopped_jobs: [started.job_id], unverified_jobs_preserved: [] })
    const { jobs } = await mac.setup("status")
    expect(jobs.map((job: any) => `${job.action} ${job.state}`)).toEqual(["fetch succeeded", "build succeeded", "start stopped"])
    expect(mac.runnerPids().filter(isAlive)).toEqual([])
    expect((await mac.call("pua_ready")).error).toMatchObject({
      code: "pua_unreachable",
      initialization_required: true,
      recovery: { next_tool: "pua_setup", next_arguments: { action: "status" } }
    })
  })

  it("starts one runner for two starts at once, and knows its own forwarder on a repeat", async () => {
    const mac = await startMac()
    await mac.built()
    mac.put("test-without-building.sh", 'echo waiting; while [ ! -f "$here/go" ]; do sleep 0.1; done')
    const both = await Promise.all([1, 2].map(() => mac.cli("pua_setup", '{"action":"start","wait_seconds":0}')))
    const { job_id } = both[0]!.json
    expect(both.map(({ json }) => json.job_id)).toEqual([job_id, job_id])
    expect(both.filter(({ json }) => json.already_running)).toHaveLength(1)
    await eventually(async () => (await mac.setup("status", { job_id })).jobs[0].log_tail).toContain("waiting")
    expect(await mac.setup("start", { wait_seconds: 0 })).toMatchObject({
      already_running: true,
      wait_reason: "timeout",
      retry_after_seconds: 1
    })
    mac.put("go", "")
    expect(await mac.setup("status", { job_id, wait_seconds: 30 })).toMatchObject({ wait_reason: "service_ready" })
    expect(mac.runnerPids()).toHaveLength(1)

    process.kill(mac.runnerPids()[0]!, "SIGKILL")
    await eventually(async () => (await mac.setup("status")).jobs.at(-1)).toMatchObject({
      state: "failed",
      error: expect.stringContaining("SIGKILL")
    })
  })

  it("leaves a stranger on the port alone, clears up after a crashed worker, and kills a runner that will not stop", async () => {
    const mac = await startMac()
    const job = await mac.started()
    process.kill(job.pid, "SIGKILL")
    await eventually(async () => (await mac.setup("status", { job_id: job.id })).jobs[0].state).toBe("interrupted")
    expect(mac.runnerPids().map(isAlive)).toEqual([true])

    const stranger = await listening(mac.port)
    expect((await mac.setup("start")).error.message).toContain("in use by another program")
    expect(stranger.server.listening).toBe(true)
    await eventually(() => mac.runnerPids().filter(isAlive)).toEqual([])
    await new Promise((resolve) => stranger.server.close(resolve))

    mac.put("stubborn", "")
    const again = await mac.setup("start", { wait_seconds: 30 })
    expect(await mac.setup("stop")).toMatchObject({ stopped_jobs: [again.job_id], unverified_jobs_preserved: [job.id] })
    await eventually(() => mac.runnerPids().filter(isAlive)).toEqual([])
  })

  it("opens the Python plugin's state, never reuses its build, and signals only a worker that is proved", async () => {
    const mac = await startMac()
    const config = { ...SIGNING, source_dir: join(mac.bin, "upstream"), local_port: mac.port, device_port: 8100 }
    mac.writeState("config.json", config)
    mac.writeState("build.json", { config_fingerprint: digestOf(config), commit: WDA_COMMIT, built_at: 1 })
    mac.writeState("runtime/build-source/WebDriverAgent.xcodeproj/project.pbxproj", "")
    expect((await mac.setup("start")).error.message).toContain("not been built")

    const url = `http://127.0.0.1:${mac.port}`
    const record = {
      id: ID,
      action: "start",
      state: "running",
      created_at: 1_760_000_000.5,
      owner_token: TOKEN,
      config,
      error: null
    }
    const adopt = (pid: number | null, more = {}) =>
      mac.writeState(`jobs/${ID}.json`, { ...record, pid, worker_entrypoint: "/plugin/setup.py", base_url: url, ...more })
    const stateNow = async () => (await mac.setup("status")).jobs[0].state

    adopt(null, { state: "queued", created_at: new Date(Date.now() + 60_000).toISOString() })
    expect(await stateNow()).toBe("queued")
    adopt(null, { state: "queued" })
    expect(await stateNow()).toBe("interrupted")

    const reused = idleProcess("/plugin/setup.py", "--worker", mac.stateDir, ID, "c".repeat(32), "--base-url", url)
    adopt(reused)
    expect(await stateNow()).toBe("interrupted")
    expect(await mac.setup("stop")).toMatchObject({ stopped_jobs: [], unverified_jobs_preserved: [ID] })
    expect(isAlive(reused)).toBe(true)

    const worker = idleProcess("/plugin/setup.py", "--worker", mac.stateDir, ID, TOKEN, "--base-url", url)
    adopt(worker)
    expect(await stateNow()).toBe("running")
    expect(await mac.setup("stop", { job_id: ID })).toMatchObject({ stopped_jobs: [ID] })
    expect([isAlive(worker), await stateNow()]).toEqual([false, "stopped"])
  })

  it("resumes a fetch that was cut off, refuses a modified tree or another origin, and prunes old jobs", async () => {
    const mac = await startMac()
    await mac.configure()
    for (let age = 10; age < 40; age++) {
      const id = String(age).repeat(16)
      mac.writeState(`jobs/${id}.json`, { id, action: "build", state: "failed", created_at: age })
      mac.writeState(`logs/${id}.log`, "")
    }
    mac.put("fetch.sh", "echo 'Could not resolve host: https://me:pw@github.com' >&2; exit 128")
    const cut = await mac.finish("fetch")
    expect(cut).toMatchObject({ state: "failed", next_steps: [expect.stringContaining("network")] })
    expect(readFileSync(cut.log_path, "utf8")).not.toContain("me:pw")
    expect(["jobs", "logs"].map((folder) => readdirSync(join(mac.stateDir, folder)).length)).toEqual([21, 21])
    expect((await mac.setup("status")).jobs).toHaveLength(6)

    mac.remove("fetch.sh")
    const { state, source_dir: source } = await mac.finish("fetch")
    expect(state).toBe("succeeded")
    writeFileSync(join(source, WEB_SERVER_FILE), "mine")
    expect((await mac.finish("fetch")).error).toContain("modified")
    const gitConfig = join(source, ".git/config")
    writeFileSync(gitConfig, readFileSync(gitConfig, "utf8").replace("appium", "another"))
    expect((await mac.finish("fetch")).error).toContain("different origin")
    expect(readFileSync(join(source, WEB_SERVER_FILE), "utf8")).toBe("mine")
  })

  it("explains a failed build from a line far above the tail, and builds nothing if the edit does not fit", async () => {
    const mac = await startMac()
    await mac.built()
    mac.put(
      "build-for-testing.sh",
      "echo 'error: No Account for Team of owner@example.com'; seq 100; echo 'error: No profiles'; exit 65"
    )
    const failed = await mac.finish("build")
    expect(failed.next_steps).toEqual([expect.stringContaining("certificate's OU")])
    expect(failed.log_tail.split("\n")).toHaveLength(35)
    expect(JSON.stringify(failed)).not.toContain("owner@")
    expect(existsSync(join(mac.stateDir, "build.json"))).toBe(false)

    mac.put(`upstream/${WEB_SERVER_FILE}`, "rewritten")
    mac.commitUpstream()
    expect((await mac.finish("build")).error).toContain("in 0 places")
    expect(mac.linesOf("xcodebuild.calls")).toHaveLength(2)
  })

  it("stops a runner that waits for a locked phone", async () => {
    const mac = await startMac()
    await mac.built()
    mac.put(
      "test-without-building.sh",
      `echo 'Error Domain=com.apple.dt.deviceprep Code=-3 "Unlock iPhone to Continue"'; sleep 600`
    )
    expect(await mac.setup("start", { wait_seconds: 30 })).toMatchObject({
      wait_reason: "job_finished",
      job: { state: "failed", next_steps: [expect.stringContaining("Unlock it")] }
    })
  })
})
