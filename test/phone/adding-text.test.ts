import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { box, fieldRow, node } from "../../src/virtual/virtual-phone.ts"
import { rig } from "../support/rig.ts"

const NOTE = { selector: { label: "Note" } }

const withField = async (field: object) => {
  const made = await rig()
  const { fields } = made.phone.state
  const sent: Array<string> = []
  made.phone.show({
    title: "Form",
    rows: [fieldRow({ key: "note", label: "Note", onReturn: () => sent.push(fields.note!), ...field }, 120)]
  })
  return { ...made, fields, sent }
}

describe("a text view that holds text", () => {
  const LIST = { type: "TextView", initial: "Eggs" }

  it("is not touched until replace is said, and the advice adds to it", async () => {
    const { call, fields, writes } = await withField(LIST)
    const { error } = await call("pua_type_text", { ...NOTE, text: ", milk" })
    expect([error.code, writes()]).toEqual(["replace_requires_intent", []])
    expect(error.message).toMatch(/replace:false.*replace:true/)
    await call(error.recovery.next_tool, error.recovery.next_arguments)
    expect(fields.note).toBe("Eggs, milk")
    expect((await call("pua_type_text", { text: "Tea" })).error.code).toBe("replace_requires_intent")
    await call("pua_type_text", { text: "Tea", replace: true })
    expect(fields.note).toBe("Tea")
  })

  it.each([
    [{ type: "TextView", placeholder: "Write here" }, {}, "replace: false"],
    [LIST, { replace: true }, "replace: true"],
    [{ initial: "old" }, {}, "replace: true"]
  ])("is safe from a recorded flow: typing into %j with %j is saved with %s", async (field, said, saved) => {
    const { call, stateDir } = await withField(field)
    await call("pua_type_text", { ...NOTE, text: "Tea", ...said })
    await call("pua_flow", { action: "save", name: "shop" })
    expect(readFileSync(join(stateDir, "flows/shop.yaml"), "utf8")).toContain(saved)
  })
})

describe("added text", () => {
  it("is typed after a tap past the end of the old", async () => {
    const { call, phone } = await withField({ initial: "Call" })
    const [{ rect }] = (await call("pua_find", { selector: { type: "TextField" } })).elements
    expect(await call("pua_type_text", { ...NOTE, text: " at 12", replace: false })).not.toHaveProperty("value")
    expect(phone.touches.map(({ x }) => x)).toEqual([rect[0] + rect[2] - 10])
  })

  it("is shown and not submitted if it lands inside the old", async () => {
    const { call, fields, phone, sent } = await withField({ initial: "a c" })
    phone.onRequest(() => void (fields.note &&= fields.note.replace("a cb ", "a b c")))
    const { error } = await call("pua_type_text", { ...NOTE, text: "b ", replace: false, submit: true })
    expect([error, sent]).toMatchObject([{ code: "input_mismatch", value: "a b c", first_difference: 2 }, []])
  })
})

it("verifies and submits a number that the field has grouped", async () => {
  const { call, fields, phone, sent } = await withField({})
  phone.onRequest(() => void (fields.note &&= fields.note.replace(/(\d{4})(?=\d)/g, "$1 ")))
  const result = await call("pua_type_text", { ...NOTE, text: "111122223333", verify: true, submit: true })
  expect([result.exact_readback, sent]).toEqual([false, ["1111 2222 3333"]])
})

describe("an input that the tree lacks", () => {
  const inWrapper = async (label: string, env = {}) => {
    const made = await rig({ env })
    const onTap = (ui: any) => ui.setFocus({ key: "hidden" })
    made.phone.show({ title: "Form", rows: [], nodes: [node("Other", box(20, 200, 353, 56), { label, onTap })] })
    await made.call("pua_tap", { selector: { label } })
    return made
  }

  it("cannot be cleared or read back, and takes the text by the advice", async () => {
    const { call, phone } = await inWrapper("Town")
    expect((await call("pua_type_text", { text: "Leeds", replace: false, submit: true })).error.code).toBe("not_editable")
    const { recovery } = (await call("pua_type_text", { text: "Leeds" })).error
    expect(phone.typed).toEqual([])
    expect(await call(recovery.next_tool, recovery.next_arguments)).toMatchObject({ characters: 5, verified: false })
    expect(phone.state.fields.hidden).toBe("Leeds")
  })

  it("takes a text that outlasts the call", async () => {
    const { call, phone } = await inWrapper("Town", { WDA_CALL_BUDGET_SECONDS: "5", WDA_TYPING_FREQUENCY: "5" })
    const { continue_token } = await call("pua_type_text", { text: "x".repeat(250), replace: false })
    await call("pua_type_text", { continue_token })
    expect(phone.state.fields.hidden).toHaveLength(250)
  })

  it("is left to the owner on a page that asks for a password", async () => {
    const { call, phone } = await inWrapper("Password")
    expect([(await call("pua_type_text", { text: "guess", replace: false })).error.secure_field, phone.typed]).toEqual([true, []])
  })

  it("takes an e-mail address on such a page, if the page asks for one", async () => {
    const { call, phone } = await rig()
    const wrapper = (label: string, y: number) =>
      node("Other", box(20, y, 353, 56), { label, onTap: (ui: any) => ui.setFocus({ key: label }) })
    phone.show({ title: "Sign in", rows: [], nodes: [wrapper("Email", 200), wrapper("Password", 280)] })
    await call("pua_tap", { selector: { label: "Email" } })
    expect((await call("pua_type_text", { text: "ada@example.org", replace: false })).error).toBeUndefined()
    expect((await call("pua_type_text", { text: "p@ssw0rd", replace: false })).error.secure_field).toBe(true)
    expect(phone.state.fields.Email).toBe("ada@example.org")
  })
})
