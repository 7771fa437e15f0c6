// The real `ios` program, on a mock of the phone's services. The virtual phone is only the WebDriverAgent.
import { execFileSync } from "node:child_process"
import { dirname, join } from "node:path"
import { expect, it, type TestContext } from "vitest"
import { startLinux } from "../setup/linux.ts"
import { scratch } from "../support/rig.ts"
import { makeBuild, setPolicy, SHOP } from "./support.ts"

const onLinux = async (context: TestContext) => {
  const linux = await startLinux(context, "18.4")
  linux.configure({ local_port: Number(new URL(linux.phone.url).port) })
  setPolicy(linux.stateDir, { test_apps: [SHOP, "-h.x"] })
  return { ...linux, app: (action: string, more = {}) => linux.call("pua_app", { action, bundle_id: SHOP, ...more }) }
}

it("installs a folder or an archive, lists the app, and clears it by installing it again", async (context) => {
  const { app, call, state } = await onLinux(context)
  const folder = makeBuild({ folder: join(scratch(), "Payload") })
  const archive = join(scratch(), "Shop=1.ipa")
  execFileSync("zip", ["-qr", archive, "Payload"], { cwd: dirname(dirname(folder)) })
  expect(await app("install", { path: archive })).toMatchObject({ action_executed: true, version: "2.1" })
  expect((await call("pua_apps", { query: "Shop", source: "installed" })).candidates).toMatchObject([{ bundle_id: SHOP }])
  expect(await app("clear_state", { path: folder })).toMatchObject({ action_executed: true })
  expect(state.changes).toEqual([`install ${SHOP}`, `uninstall ${SHOP}`, `install ${SHOP}`])
})

it("tells an installation that was refused from one that may have happened", async (context) => {
  const { app, state } = await onLinux(context)
  state.refusal = "No valid signature"
  expect((await app("install", { path: makeBuild() })).error).toMatchObject({
    code: "app_command_failed",
    message: expect.stringContaining("No valid signature")
  })
  state.refusal = "hang up"
  expect((await app("install", { path: makeBuild() })).error).toMatchObject({ code: "action_uncertain" })
})

it("gives the app's crashes, newest first, and copies none that is too old", async (context) => {
  const { app, state, linesOf } = await onLinux(context)
  const add = (name: string, hoursAgo: number, bundleID = SHOP) => {
    const [day, time] = new Date(Date.now() - hoursAgo * 3_600_000).toISOString().split(/[T.]/)
    const parts = [{ bundleID, timestamp: `${day} ${time}.00 +0000` }, { exception: { type: name } }]
    state.crashes[`${name}-${day}-${time!.replaceAll(":", "")}.ips`] = parts.map((part) => JSON.stringify(part)).join("\n")
  }
  add("Retired/Shop [*]", 1)
  add("Shop", 2)
  add("Bank", 1, "com.example.bank")
  add("Old", 48)
  expect(await app("crashes")).toMatchObject({ complete: true, crashes: [{ reason: "Retired/Shop [*]" }, { reason: "Shop" }] })
  expect(linesOf("calls").join()).not.toContain("Old")
})

it("runs nothing for what go-ios cannot do", async (context) => {
  const { app, call, linesOf } = await onLinux(context)
  const refusals = [
    await app("permissions", { permissions: { photos: "allow" } }),
    await call("pua_device", { action: "clear_keychain" }),
    await app("logs"),
    await app("uninstall", { bundle_id: "-h.x" })
  ]
  expect(refusals.map(({ error }) => error.code)).toEqual(["unsupported", "unsupported", "unsupported", "app_command_failed"])
  expect(linesOf("calls")).toEqual([])
})
