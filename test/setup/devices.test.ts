import { expect, it } from "vitest"
import { listedPhone, SECOND_UDID, startMac, UDID } from "./mac.ts"

const xcdevicePhone = (identifier: string, more: object = {}) => ({
  identifier,
  name: "Kiosk",
  modelName: "iPhone 8",
  operatingSystemVersion: "16.7.10 (20H350)",
  interface: "usb",
  available: true,
  simulator: false,
  platform: "com.apple.platform.iphoneos",
  ...more
})

/** What devicectl makes of a phone on iOS 16. */
const blankPhone = (hardwareProperties: object) => ({
  identifier: "DDDDDDDD-0000-4000-8000-00000000000D",
  connectionProperties: { pairingState: "unsupported", tunnelState: "unavailable" },
  deviceProperties: {},
  hardwareProperties
})

it("asks devicectl and xcdevice at once, merges their lists, and needs only one of them", async () => {
  const mac = await startMac()
  const recent = listedPhone(UDID, "Support", { connection: { transportType: "localNetwork" } })
  const { reality: _, ...hardwareProperties } = recent.hardwareProperties
  mac.setPhones({ ...recent, hardwareProperties }, blankPhone({}), blankPhone({ udid: SECOND_UDID, deviceType: "iPhone" }))
  mac.put("xcdevice.json", [
    xcdevicePhone(SECOND_UDID),
    xcdevicePhone(UDID.toLowerCase(), { available: false }),
    xcdevicePhone("a-simulator", { simulator: true }),
    xcdevicePhone("this-mac", { platform: "com.apple.platform.macosx" })
  ])
  // Each waits for the other to have begun.
  mac.put("devicectl.sh", 'touch "$here/one"; while [ ! -f "$here/other" ]; do sleep 0.05; done')
  mac.put("xcdevice.sh", 'touch "$here/other"; while [ ! -f "$here/one" ]; do sleep 0.05; done')
  const listed = async () =>
    (await mac.setup("discover")).devices.map((each: any) =>
      ["udid", "name", "model", "ios_version", "pairing_state", "connection_state", "transport"].map((name) => each[name]).join()
    )
  const [first, second] = [
    `${UDID},Support,iPhone 15,18.4,paired,connected,localNetwork`,
    `${SECOND_UDID},Kiosk,iPhone 8,16.7.10,unknown,available,wired`
  ]
  expect(await listed()).toEqual([first, second])

  mac.put("xcdevice.sh", "exit 1")
  expect(await listed()).toEqual([first, `${SECOND_UDID},unknown,unknown,unknown,unknown,unavailable,unknown`])
  mac.put("devicectl.sh", "echo 'no luck' >&2; exit 1")
  expect((await mac.setup("discover")).error.message).toBe("Devices cannot be listed: xcrun failed (1): no luck")
  mac.remove("xcdevice.sh")
  expect(await listed()).toEqual([second, expect.stringContaining("unavailable")])
})

it("sets up a phone on iOS 16, launches nothing with devicectl, and does not guess what Xcode leaves out", async () => {
  const mac = await startMac()
  mac.setPhones(blankPhone({ udid: UDID, deviceType: "iPhone" }))
  mac.put("xcdevice.json", [xcdevicePhone(UDID)])
  expect((await mac.cli("setup", "--json", "--port", String(mac.port))).json).toMatchObject({
    ready: true,
    config: { udid: UDID }
  })
  expect(new Set(mac.linesOf("xcrun.calls"))).toEqual(new Set(["devicectl list", "xcdevice list", "simctl list"]))

  expect(await mac.call("pua_doctor")).toMatchObject({
    checks: { selected_device_present: true, paired: true, developer_mode: true },
    manual_checks: { paired: "user_check_required", developer_mode: "user_check_required" },
    next_steps: []
  })
  expect((await mac.cli("doctor")).stdout).toMatch(/unknown +Pairing.*\n +unknown +Developer Mode/)

  mac.setPhones(listedPhone(UDID, "Support", { state: { developerModeStatus: "disabled" } }))
  expect((await mac.cli("doctor")).stdout).toMatch(/ok +Pairing\n +missing +Developer Mode/)
})

it.each(["devicectl", "xcdevice"])("asks for the cable before it builds, when %s sees the phone on Wi-Fi", async (program) => {
  const mac = await startMac()
  const onWiFi = listedPhone(UDID, "Support", { connection: { transportType: "localNetwork", tunnelState: "disconnected" } })
  mac.setPhones(...(program === "devicectl" ? [onWiFi] : []))
  mac.put("xcdevice.json", [xcdevicePhone(UDID, program === "xcdevice" ? { interface: "network" } : {})])
  const next_steps = [expect.stringMatching(/Wi-Fi only.*by cable/)]
  expect((await mac.cli("setup", "--json", "--port", String(mac.port))).json.error).toMatchObject({ next_steps })
  await mac.configure()
  expect(await mac.setup("discover")).toMatchObject({ next_steps })
  expect(await mac.finish("build")).toMatchObject({ state: "failed", next_steps })
  expect(mac.linesOf("xcodebuild.calls")).toEqual([])
})
