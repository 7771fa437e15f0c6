import { writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect, it } from "vitest"
import { parse } from "yaml"
import { questionAbout } from "../../src/owner/holds/question.ts"
import { flowRig, textOf } from "../flows/support.ts"
import { APPS, rig } from "../support/rig.ts"
import { answer, makeBuild, setPolicy, SHOP } from "./support.ts"

const testing = async (apps: Array<string>, options: Parameters<typeof rig>[0] = {}) => {
  const made = await flowRig(options)
  setPolicy(made.stateDir, { test_apps: apps })
  return { ...made, app: (action: string, more: object = {}) => made.call("pua_app", { action, bundle_id: apps[0], ...more }) }
}

const label = (text: string) => ({ selector: { label: text } })

describe("the app under test", () => {
  it("is installed, started with what it is given, and uninstalled", async () => {
    const { app, call, phone } = await testing([SHOP])
    expect(await call("pua_app", { action: "install", path: makeBuild() })).toMatchObject({ bundle_id: SHOP, version: "2.1" })
    await app("permissions", { permissions: { location: "inuse", all: "deny" } })
    await call("pua_device", { action: "set_location", latitude: -33.9, longitude: 151.2 })
    expect(await call("pua_device", { action: "set_appearance", appearance: "toggle" })).toMatchObject({ verified: true })
    await call("pua_launch_app", { bundle_id: SHOP })
    const given = { arguments: ["-user", "a b"], environment: { MODE: "test" } }
    const { outline } = (await call("pua_launch_app", { bundle_id: SHOP, ...given, observe: "tree" })).observation
    expect(outline).toMatch(/Dark[^]*-33.9, 151.2[^]*-user a b[^]*MODE=test[^]*all: deny[^]*location: inuse/)
    await app("uninstall")
    expect([phone.state.removedApps, phone.state.permissions, phone.state.foreground]).toEqual([[SHOP], {}, APPS.home])
  })

  it("is recorded with a path that a flow in any folder finds", async () => {
    const { call, save } = await testing([SHOP])
    const path = makeBuild()
    await call("pua_app", { action: "install", path: relative(process.cwd(), path) })
    expect(parse(textOf((await save("install")).path)).steps).toEqual([{ app: { action: "install", path } }])
  })

  it("loses its own data when it is cleared, and no other app's", async () => {
    const { app, call, phone } = await testing([APPS.signIn], { app: APPS.notes })
    await call("pua_type_text", { ...label("Note"), text: "keep" })
    await call("pua_launch_app", { bundle_id: APPS.signIn })
    await call("pua_type_text", { ...label("Email"), text: "gone" })
    await app("clear_state")
    expect(Object.values(phone.state.fields)).toEqual(["keep"])
  })

  it.each([
    ["app: { action: clear_state, bundle_id: com.example.signin }"],
    ["app: { action: uninstall, bundle_id: com.example.signin }", "device: { action: clear_location }"],
    ["app: { action: permissions, bundle_id: com.example.signin, permissions: { camera: unset } }"]
  ])("is not taken to have crashed after %s", async (...steps) => {
    const { play } = await testing([APPS.signIn])
    const opening = ["launch_app: { bundle_id: com.example.signin }", "assert: { selector: { label: Sign In } }"]
    expect(await play([...opening, ...steps, "assert: { selector: { label: Clock } }"])).toMatchObject({ complete: true })
  })

  it("gives only its own log and crashes, and none under the pause or a block", async () => {
    const { app, call, phone, stateDir } = await testing([APPS.chat], { app: APPS.notes })
    phone.crash("of another app")
    phone.open(APPS.chat)
    phone.crash("Index out of range")
    setPolicy(stateDir, { read_only: true })
    const [{ lines }, { crashes }] = [await app("logs"), await app("crashes")]
    expect(lines.at(-1)).toContain("Index out of range")
    expect(crashes).toMatchObject([{ reason: "EXC_CRASH, SIGABRT, Index out of range", frames: ["libsystem_c.dylib abort"] }])
    expect(JSON.stringify(lines)).not.toContain("another")
    setPolicy(stateDir, { blocked_apps: [APPS.chat], test_apps: [APPS.chat] })
    for (const action of ["logs", "crashes", "uninstall"]) expect((await app(action)).error.code).toBe("policy_denied")
    setPolicy(stateDir, {})
    await call("pua_screen", { action: "pause" })
    expect((await app("logs")).error.code).toBe("preview_paused")
  })

  it("is never the runner, and never a build of another app", async () => {
    const runner = "com.facebook.WebDriverAgentRunner.xctrunner"
    const { app, call, writes } = await testing([SHOP, runner])
    const replies = [
      await app("uninstall", { bundle_id: runner }),
      await call("pua_app", { action: "install", path: makeBuild({ id: runner }) }),
      await call("pua_launch_app", { bundle_id: runner, restart: true }),
      await app("clear_state", { path: makeBuild({ id: APPS.ledger }) }),
      await app("install", { path: "/nowhere/Shop.app" }),
      await app("permissions", { permissions: { camera: "inuse" } })
    ]
    expect([replies.map(({ error }) => error.code), writes()]).toEqual([replies.map(() => "invalid_argument"), []])
  })
})

describe("outside test_apps", () => {
  it("every change waits for the owner", async () => {
    const { call, writes } = await testing([])
    const asked = [
      { action: "install", path: makeBuild() },
      { action: "uninstall", bundle_id: APPS.chat },
      { action: "clear_state", bundle_id: APPS.chat },
      { action: "permissions", bundle_id: APPS.chat, permissions: { photos: "allow" } }
    ]
    for (const input of asked) expect((await call("pua_app", input)).error.code).toBe("approval_required")
    expect([(await call("pua_device", { action: "clear_keychain" })).error.code, writes()]).toEqual(["approval_required", []])
  })

  it("an approval is for one change, and for the build that the owner was asked about", async () => {
    const made = await testing([APPS.chat])
    const path = makeBuild()
    const install = () => made.call("pua_app", { action: "install", path })
    await answer(made, (await install()).error)
    expect(questionAbout(JSON.parse(textOf(join(made.stateDir, "holds.json")))[0])).toMatch(
      /wants to install com\.example\.shop\.[^]*Shop 2\.1[^]*From: /
    )
    writeFileSync(join(path, "Shop"), "other code")
    const { error } = await install()
    expect(error.message).toContain("lapsed")
    await answer(made, error)
    expect([(await install()).bundle_id, made.writes().length]).toEqual([SHOP, 1])
    await answer(made, (await install()).error, false)
    expect((await install()).error.message).toBe(
      "The owner refused the request to install com.example.shop. This request was not sent."
    )
  })
})

describe("in test_apps", () => {
  it("nothing is held, except under an alert of the system's", async () => {
    const { call, phone, stateDir } = await testing([], { app: APPS.ledger })
    setPolicy(stateDir, { test_apps: [APPS.ledger.toUpperCase()], hold_labels: ["Pay"] })
    await call("pua_tap", label("Pay"))
    expect(phone.state.payments).toBe(1)
    phone.showAlert({ title: "Delete your account? This cannot be undone.", buttons: ["Cancel", "Delete"] })
    expect((await call("pua_alert", { button: "Delete" })).error).toBeUndefined()
    for (const inSource of [true, false]) {
      phone.showAlert({ title: "Buy 80 gems for $0.99?", buttons: ["Cancel", "Buy"], system: true, inSource })
      expect((await call("pua_alert", { button: "Buy" })).error.code).toBe("approval_required")
    }
  })

  it("a password is typed, and in another app it is still the owner's", async () => {
    const { call, phone, stateDir } = await testing([APPS.signIn], { app: APPS.signIn })
    const type = () => call("pua_type_text", { ...label("Password"), text: "correct horse", verify: true })
    expect([await type(), phone.state.fields.password]).toMatchObject([{ exact_readback: false }, "correct horse"])
    setPolicy(stateDir, { test_apps: [APPS.ledger] })
    expect((await type()).error).toMatchObject({ code: "not_editable", secure_field: true })
  })
})
