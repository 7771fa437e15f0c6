import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import sharp from "sharp"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { APPS, attach, rig, scratch } from "../support/rig.ts"
import { startUsbmuxd } from "../support/usbmuxd.ts"
import { chunkedStream, keyOf, plain, pollUntil, realLookingWda, until } from "./support.ts"

const hasFrame = (state: any) => state.frame !== null

describe("capture", () => {
  it("streams only for a viewer, gives a frame once, and leaves no trace", async () => {
    const at = await rig()
    const key = await keyOf(at)
    expect(await at.call("pua_screen")).toMatchObject({ frame: null, frame_available: false, paused: false })
    expect(at.phone.requests).toEqual([])

    const first = await pollUntil(at, hasFrame, { key })
    expect(first).toMatchObject({
      source: "stream",
      by_person: true,
      frame: { width: 646, height: 1400, mimeType: "image/jpeg" }
    })
    const after_seq = first.frame.seq
    const same = await pollUntil(at, (state) => state.server_time - state.frame_age_ms > first.server_time, { after_seq })
    expect(same).toMatchObject({ frame: null, frame_available: true, by_person: false })
    at.phone.open(APPS.settings)
    expect((await pollUntil(at, hasFrame, { after_seq })).frame.data).not.toBe(first.frame.data)
    expect(await at.call("pua_screen")).toMatchObject({ frame: null, frame_available: true })

    expect(at.routes()).toEqual(["GET /status"])
    expect(JSON.stringify(await at.call("pua_metrics"))).not.toMatch(/status|screen_frame/)
    const files = readdirSync(at.stateDir, { recursive: true, encoding: "utf8" }).map((name) => join(at.stateDir, name))
    expect(
      files.filter((path) => statSync(path).isFile() && (statSync(path).size > 2000 || readFileSync(path).includes(key)))
    ).toEqual([])

    onTestFinished(() => void vi.useRealTimers())
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 5000 })
    await until(() => at.phone.mjpegClients() === 0)
  })

  it("closes the stream and drops the frame when another process pauses, with no poll to tell it", async () => {
    const at = await rig()
    await pollUntil(at, hasFrame)
    const pausedAt = Date.now()
    await at.library().call("pua_screen", { action: "pause" })
    await until(() => at.phone.mjpegClients() === 0)
    expect(Date.now() - pausedAt, "it was the pause, not the lack of a viewer").toBeLessThan(4500)
    at.phone.clearLogs()
    expect(await at.call("pua_screen_frame")).toMatchObject({
      frame: null,
      frame_available: false,
      pause_reason: "authentication"
    })
    expect([at.phone.requests, at.phone.mjpegClients()]).toEqual([[], 0])
    expect(await at.call("pua_screen", { action: "resume" })).toMatchObject({ paused: false, frame_available: false })
    await pollUntil(at, hasFrame)
  })

  it("gives the frames of a take-over only to the page's key, and keeps none of them afterwards", async () => {
    const at = await rig({ app: APPS.signIn })
    const key = await keyOf(at)
    await at.call("pua_screen_action", { action: "pause", key })
    await pollUntil(at, hasFrame, { key })
    const blind = { frame: null, frame_available: false, frame_age_ms: null }
    for (const input of [{}, { key: "0".repeat(32) }]) expect(await at.call("pua_screen_frame", input)).toMatchObject(blind)
    expect(await at.call("pua_screen", { action: "pause" })).toMatchObject(blind)
    expect((await at.call("pua_screen_frame", { key })).frame).not.toBeNull()
    await at.call("pua_screen_action", { action: "resume", key })
    expect(await at.call("pua_screen_frame")).toMatchObject(blind)
  })

  it("goes on while a call holds the lock and WebDriverAgent's queue, where a touch is refused", async () => {
    const at = await rig()
    let release: (() => void) | undefined
    const remove = at.phone.onRequest(({ route }) =>
      route === "GET /source" ? new Promise<void>((go) => (release = go)) : undefined
    )
    const observing = at.call("pua_observe")
    await until(() => release)
    let after_seq = 0
    for (const app of [APPS.settings, APPS.clock, APPS.chat]) {
      at.phone.open(app)
      const state = await pollUntil(at, hasFrame, { after_seq })
      expect(state).toMatchObject({ input_busy: true, busy: true, running: "pua_observe" })
      after_seq = state.frame.seq
    }
    expect((await at.call("pua_screen_action", { action: "home" })).error.code).toBe("device_busy")
    remove()
    release!()
    await observing
    expect(await at.call("pua_screen_frame")).toMatchObject({
      input_busy: false,
      steps: [{ tool: "pua_observe", outcome: "ok" }]
    })
  })

  it("comes back after WebDriverAgent restarts", async () => {
    const at = await rig()
    const { frame } = await pollUntil(at, hasFrame)
    at.phone.restart()
    at.phone.open(APPS.clock)
    await pollUntil(at, (state) => state.frame?.seq > frame.seq && state.source === "stream" && at.routes().length > 1)
  })

  it.each([false, true])("shows nothing of a blocked app (with a session: %s), nor under a broken policy", async (session) => {
    const at = await rig({ app: APPS.chat })
    if (session) await at.call("pua_observe")
    await pollUntil(at, hasFrame)
    at.writeState("policy.json", { blocked_apps: [APPS.chat] })
    const hidden = await pollUntil(at, (state) => (expect(state.frame).toBeNull(), state.problem))
    expect(hidden.problem.code).toBe("policy_denied")
    expect((await at.call("pua_screen_action", { action: "screenshot" })).error.code).toBe("policy_denied")

    at.phone.open(APPS.clock)
    const after_seq = (await pollUntil(at, hasFrame)).frame.seq
    at.phone.open(APPS.chat)
    await pollUntil(at, (state) => (expect(state.frame).toBeNull(), !state.frame_available), { after_seq })
    expect(at.routes()).toContain(session ? "GET /wda/apps/list" : "GET /wda/activeAppInfo")

    at.writeState("policy.json", "{")
    expect(await at.call("pua_screen_frame")).toMatchObject({ frame: null, problem: { code: "policy_invalid" } })
    await until(() => at.phone.mjpegClients() === 0)
    rmSync(join(at.stateDir, "policy.json"))
    await pollUntil(at, hasFrame)
  })
})

describe("where frames come from", () => {
  const UDID = "00008110-000A1B2C3D4E5F60"

  const stateWith = async (
    settings: (wda: number, stream: number) => object,
    env = (_stream: string) => ({}),
    wanted = (state: any) => state.frame ?? state.problem
  ) => {
    // On its side and tagged, as a phone in landscape sends it. Its left half is white.
    const white = await plain(20, 80, "#fff").png().toBuffer()
    const stream = await chunkedStream(
      await plain(40, 80, "#000")
        .composite([{ input: white, left: 0, top: 0 }])
        .withMetadata({ orientation: 6 })
        .jpeg()
        .toBuffer()
    )
    const wda = await realLookingWda()
    const usbmuxd = await startUsbmuxd({ devices: [{ udid: UDID, ports: { 9100: stream.port } }] })
    vi.stubEnv("USBMUXD_SOCKET_ADDRESS", usbmuxd.address)
    onTestFinished(() => void vi.unstubAllEnvs())
    const at = attach(wda.url, { PATH: scratch(), ...env(stream.url) })
    await at.call("pua_screen")
    at.writeState("config.json", settings(wda.port, stream.port))
    return pollUntil(at, wanted)
  }

  it("turns a tagged frame from usbmux upright", async () => {
    const { source, frame } = await stateWith((local_port) => ({ udid: UDID, local_port }))
    expect([source, frame.width, frame.height]).toEqual(["stream", 80, 40])
    const pixels = await sharp(Buffer.from(frame.data, "base64")).greyscale().raw().toBuffer()
    expect([pixels[5 * 80 + 70]! > 200, pixels[35 * 80 + 10]! < 50]).toEqual([true, true])
  })

  it.each<[string, string, Parameters<typeof stateWith>[0], Parameters<typeof stateWith>[1]?]>([
    ["a simulator", "stream", (local_port, mjpeg_device_port) => ({ udid: "S", simulator: true, local_port, mjpeg_device_port })],
    ["a simulator with no port", "screenshots", (local_port) => ({ udid: UDID, simulator: true, local_port })],
    ["a phone that refuses the port", "screenshots", (local_port) => ({ udid: UDID, local_port, mjpeg_device_port: 9200 })],
    ["a URL that is not the configured phone's", "screenshots", (_, local_port) => ({ udid: UDID, local_port })],
    ["WDA_MJPEG_URL", "stream", () => ({}), (url) => ({ WDA_MJPEG_URL: url })],
    ["WDA_MJPEG_URL beside another WDA_URL", "screenshots", () => ({}), (url) => ({ WDA_MJPEG_URL: url, WDA_URL: url })]
  ])("%s: %s", async (_, source, settings, env) => {
    expect(await stateWith(settings, env)).toMatchObject({ source, frame: { width: source === "stream" ? 80 : 30 } })
  })

  it("names the model that Xcode knows the phone as", async () => {
    const PATH = scratch()
    const listed = {
      result: {
        devices: [
          {
            hardwareProperties: {
              udid: UDID,
              platform: "iOS",
              deviceType: "iPhone",
              reality: "physical",
              marketingName: "iPhone 15"
            }
          }
        ]
      }
    }
    writeFileSync(
      join(PATH, "xcrun"),
      `#!/bin/sh\n[ "$1" = devicectl ] || exit 1\nfor last; do :; done\necho '${JSON.stringify(listed)}' > "$last"\n`,
      {
        mode: 0o755
      }
    )
    const { device } = await stateWith(
      (local_port) => ({ udid: UDID, local_port }),
      () => ({ PATH }),
      (state) => state.device.model !== "iPhone"
    )
    expect(device).toEqual({ model: "iPhone 15" })
  })

  it("says what is wrong with WDA_MJPEG_URL", async () => {
    const { problem } = await stateWith(
      () => ({}),
      (url) => ({ WDA_MJPEG_URL: `${url}/stream` })
    )
    expect(problem.message).toContain("WDA_MJPEG_URL must be http on loopback")
  })
})
