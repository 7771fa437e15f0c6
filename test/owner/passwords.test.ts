import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { fieldRow } from "../../src/virtual/virtual-phone.ts"
import { rig } from "../support/rig.ts"
import { app, el, navigationBar } from "../support/source.ts"

const signIn = async (initial = "") => {
  const made = await rig()
  made.phone.show({
    title: "Sign in",
    rows: [fieldRow({ key: "name", label: "Name" }, 44), fieldRow({ key: "secret", label: "Kennwort", initial }, 44)]
  })
  return made
}

const PASSWORD = { selector: { label: "Kennwort" } }
const LEFT_TO_OWNER = { code: "not_editable", secure_field: true, action_executed: false }

describe("a plain field that is called a password", () => {
  it.each([
    ["pua_type_text", { ...PASSWORD, text: "guess" }],
    ["pua_type_text", { text: "guess" }],
    ["pua_tap", { selector: { type: "Key", label: "q" } }],
    ["pua_tap", { x: 196, y: 650 }]
  ])("pauses the phone at %s %j", async (tool, input) => {
    const { call, phone, writes } = await signIn()
    await call("pua_tap", PASSWORD)
    phone.clearLogs()
    expect([(await call(tool, input)).error, writes()]).toMatchObject([LEFT_TO_OWNER, []])
    expect((await call("pua_observe")).error.code).toBe("preview_paused")
  })

  it("leaves the keys free for the field beside it", async () => {
    const { call, phone } = await signIn()
    await call("pua_type_text", { selector: { label: "Name" }, text: "Ira" })
    await call("pua_tap", { selector: { type: "Key", label: "q" } })
    expect(phone.state.fields.name).toBe("Iraq")
  })

  it("gives its text to no result and no file", async () => {
    const { call, stateDir } = await signIn("hunter2!")
    const results = [
      await call("pua_observe"),
      await call("pua_observe", { format: "nodes", include_invisible: true }),
      await call("pua_observe", { snapshot_max_depth: 40 }),
      await call("pua_find", { selector: { type: "TextField" } }),
      await call("pua_tap", { selector: { type: "TextField" } }),
      await call("pua_tap", { selector: { label: "Kenwort" } }),
      await call("pua_tap", { ...PASSWORD, observe: "diff" }),
      await call("pua_flow", { action: "save", name: "sign-in" })
    ]
    expect(results[0].outline).toContain("••••••••")
    const files = readdirSync(stateDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(JSON.stringify(results) + files.map((file) => readFileSync(join(file.parentPath, file.name))).join()).not.toContain(
      "hunter"
    )
    expect(existsSync(join(stateDir, "artifacts"))).toBe(false)
  })

  it.each([
    [{ value: "hunter2!" }, { value: "hunter3!" }],
    [{ predicate: "value BEGINSWITH 'hu'" }, { predicate: "value BEGINSWITH 'ha'" }],
    [
      { predicate: "label == 'Kennwort' AND NOT (wdValue CONTAINS 'u')" },
      { predicate: "label == 'Kennwort' AND NOT (wdValue CONTAINS 'a')" }
    ]
  ])("answers %j as it does %j", async (right, wrong) => {
    const { call } = await signIn("hunter2!")
    expect(await call("pua_find", { selector: right })).toEqual(await call("pua_find", { selector: wrong }))
    for (const predicate of ["label == 'Kennwort'", "label == 'Sign in' AND value == 'Sign in'"])
      expect((await call("pua_find", { selector: { predicate } })).matches, predicate).toBe(1)
  })
})

it.each([[{ selector: { label: "7" } }], [{ x: 80, y: 440 }]])("pauses the phone at a tap on a PIN pad, by %j", async (place) => {
  const pad = Array.from({ length: 9 }, (_, at) =>
    el("Button", `${at + 1}`, [40 + (at % 3) * 110, 250 + Math.floor(at / 3) * 80, 90, 70])
  )
  const { call, writes } = await rig({ source: app(navigationBar("Enter your PIN"), ...pad) })
  expect([(await call("pua_tap", place)).error, writes()]).toMatchObject([LEFT_TO_OWNER, []])
})
