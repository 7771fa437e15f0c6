import { describe, expect, it } from "vitest"
import { buttonRow } from "../../src/testing.ts"
import { flowOf, instantRig, maestroOf } from "./support.ts"

const APP = "com.example.signin"

const crashingRig = async () => {
  const made = await instantRig({ app: APP })
  made.phone.show({ title: "Cart", rows: [buttonRow("Save"), buttonRow("Crash", () => made.phone.crash("boom"))] })
  return made
}

describe("a crash", () => {
  it.each([
    ["launchApp", maestroOf(["tapOn: Crash", "launchApp"])],
    ["stopApp after a script", maestroOf(["tapOn: Crash", "assertTrue: ${true}", "stopApp"])],
    ["the Home button", maestroOf(["tapOn: Crash", "pressKey: Home"])],
    ["an optional link", maestroOf(["tapOn: Crash", "openLink: { link: 'https://example.com', optional: true }"])],
    ["launch_app", flowOf(["tap: Crash", `launch_app: ${APP}`])]
  ])("is not hidden by %s", async (_, flow) => {
    const { play } = await crashingRig()
    expect(await play(flow)).toMatchObject({ stop_reason: "app_quit", stopped_at: expect.any(Number) })
  })

  it("is not claimed of an app that the flow itself stops", async () => {
    const { play } = await crashingRig()
    const flow = maestroOf(["tapOn: Save", "stopApp", "launchApp", "pressKey: Home", "launchApp", "stopApp"])
    expect((await play(flow)).complete).toBe(true)
  })

  it.each([
    "clearKeychain",
    "setDarkMode: enabled",
    "setOrientation: LANDSCAPE_LEFT",
    "setLocation: { latitude: 1, longitude: 2 }"
  ])("is not claimed when %s follows stopApp", async (command) => {
    const { play } = await instantRig({ app: APP }, { test_apps: [APP] })
    expect((await play(maestroOf(["assertVisible: Email", "stopApp", command, "launchApp"]))).stop_reason).toBeUndefined()
  })

  it("is not claimed of an app that is not installed", async () => {
    const { play } = await instantRig()
    expect((await play(maestroOf(["launchApp: { appId: no.such.app, optional: true }"]))).complete).toBe(true)
  })

  it("gives way to a closing hook's uncertain write, which no retry may follow", async () => {
    const { play, phone } = await crashingRig()
    phone.fault(({ route }) => route.endsWith("/terminate"), "reset-after")
    expect((await play(maestroOf(["tapOn: Crash"], "onFlowComplete: [stopApp]\n"))).stop_reason).toBe("action_uncertain")
  })
})

it("names a step without the value of what may be a password", async () => {
  const { play, ends } = await crashingRig()
  const commands = ["assertNotVisible: ${WORD}", "assertVisible: ${PASSWORD}", "tapOn: ${ROW}"]
  await play(maestroOf(commands, "env: { WORD: hunter22, PASSWORD: Crash, ROW: Save }\n"))
  expect(ends).toEqual(['passed assertNotVisible "${WORD}"', 'passed assertVisible "${PASSWORD}"', "passed tapOn Save"])
})
