import { Either, Option } from "effect"
import { hash } from "node:crypto"
import { expect, it } from "vitest"
import { digestOf } from "../../src/setup/jobs/build.ts"
import { causesIn } from "../../src/setup/causes.ts"
import { parseDevicectl } from "../../src/setup/backends/devices.ts"
import { isSupportedNode } from "../../src/setup/doctor.ts"
import { parseListeners } from "../../src/setup/ports.ts"
import { scrub } from "../../src/core/scrub.ts"
import { bindToLoopback, LOOPBACK_EDITS } from "../../src/setup/jobs/source.ts"
import { WEB_SERVER } from "./mac.ts"

it("reads devicectl's newer layout", () => {
  const properties = {
    hardware: { udid: "00008140-0001", marketingName: "iPad Air", deviceType: "iPad", reality: "physical" },
    state: { name: "Kiosk", developerModeStatus: { enabled: { mode: 1 } } },
    software: { osVersionNumber: { stringValue: "26.1" } },
    connection: { pairingState: "paired", state: "connected", transportType: "wired" }
  }
  const simulated = { properties: { ...properties, hardware: { ...properties.hardware, reality: "simulated" } } }
  expect(
    Option.getOrThrow(
      parseDevicectl(JSON.stringify({ result: { devices: [{ identifier: "id", properties }, simulated, null] } }))
    )
  ).toEqual([
    {
      udid: "00008140-0001",
      name: "Kiosk",
      model: "iPad Air",
      ios_version: "26.1",
      developer_mode: "enabled",
      pairing_state: "paired",
      connection_state: "connected",
      transport: "wired",
      core_device_id: "id",
      unlocked: "user_check_required"
    }
  ])
})

it("makes each loopback edit in exactly one place, or not at all", () => {
  for (const { before, insert } of LOOPBACK_EDITS)
    expect(Either.getOrThrow(bindToLoopback(WEB_SERVER))).toContain(`  ${insert}\n  ${before}\n`)
  expect(["", WEB_SERVER + WEB_SERVER].map((code) => Either.isLeft(bindToLoopback(code)))).toEqual([true, true])
})

it("digests a configuration as Python's json.dumps would write it", () => {
  expect(digestOf({ b: "é📱", a: 1, c: undefined })).toBe(hash("sha256", '{"a": 1, "b": "\\u00e9\\ud83d\\udcf1"}'))
})

it("takes single words for a cause only when nothing better was said", () => {
  const kinds = (said: string) => causesIn(said).map(({ kind }) => kind)
  expect(kinds("Your session has expired. No profiles were found.")).toEqual(["signing"])
  expect(kinds("This provisioning profile has expired")).toEqual(["expired"])
  expect(kinds("the device is locked")).toEqual(["locked"])
  expect(kinds('Provisioning Profile: "iOS Team Provisioning Profile: *"')).toEqual([])
  expect(kinds("unlocked, not blocked")).toEqual([])
})

it("scrubs typed text, addresses, credentials and secret fields", () => {
  expect(scrub("t = 1.2s Type 'hunter2' into\nnext")).toBe("t = 1.2s Type [redacted]\nnext")
  const said = 'a@example.com https://me:pw@example.com/x password=one "api_key": "two three" Authorization: Bearer four icon@2x'
  expect(scrub(said)).toBe(
    '[e-mail] https://[redacted]@example.com/x password=[redacted] "api_key": [redacted] Authorization: [redacted] icon@2x'
  )
})

it("tells a listener on loopback from one on every interface", () => {
  expect(parseListeners("p7\nf3\nn127.0.0.1:1\nn[::1]:1\np8\nn*:1\n").map(({ pid, loopback }) => `${pid} ${loopback}`)).toEqual([
    "7 true",
    "7 true",
    "8 false"
  ])
})

it("knows which versions of Node will do", () => {
  expect(["v20.18.3", "v20.19.0", "v21.7.0", "v22.11.0", "v22.12.0", "v23.1.0", "v24.0.0", null].filter(isSupportedNode)).toEqual(
    ["v20.19.0", "v22.12.0", "v24.0.0"]
  )
})
