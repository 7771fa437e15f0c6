import { describe, expect, it } from "vitest"
import { EVERYDAY_QUIRKS, fieldRow, node, box } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig } from "../support/rig.ts"

const NUMBER = { label: "Number" }

/** A form whose app rewrites its field after every request. */
const form = async (rewrite = (text: string) => text, field: object = {}, ...quirks: Array<any>) => {
  const made = await rig({ quirks: [...EVERYDAY_QUIRKS, ...quirks] })
  const { fields } = made.phone.state
  const sent: Array<string> = []
  made.phone.show({
    title: "Form",
    rows: [fieldRow({ key: "number", label: "Number", onReturn: () => sent.push(fields.number!), ...field }, 44)]
  })
  made.phone.onRequest(() => void (fields.number &&= rewrite(fields.number)))
  return { ...made, sent, fields }
}

it("types into a field that is swapped as it takes the focus, over what it held", async () => {
  const { call, fields } = await form(undefined, { swapOnFocus: true, initial: "old" })
  expect(await call("pua_type_text", { selector: NUMBER, text: "tax", verify: true })).toMatchObject({ verified: true })
  expect(fields.number).toBe("tax")
})

it("types nothing when the tap leaves the focus in another field", async () => {
  const { call, phone } = await rig()
  phone.show({
    title: "Form",
    rows: [fieldRow({ key: "name", label: "Name" }, 44)],
    nodes: [node("TextField", box(20, 300, 300, 44), { label: "Date", onTap: () => {} })]
  })
  await call("pua_tap", { selector: { label: "Name" } })
  expect((await call("pua_type_text", { selector: { label: "Date" }, text: "1 May" })).error.code).toBe("no_focused_field")
  expect(phone.typed).toEqual([])
})

describe("Return", () => {
  it("is not pressed on a text that lost a character", async () => {
    const { call, sent } = await form(undefined, {}, "droppedKeys")
    const { error } = await call("pua_type_text", { selector: NUMBER, text: "5550142", submit: true })
    expect([error.code, sent]).toEqual(["input_mismatch", []])
  })

  it.each([
    ["5550142", "(555) 0142", true],
    ["1234567", "$1,234,567", true],
    ["ab12", "AB12", true],
    ["500", "5.00", false],
    ["5.00", "500", false],
    ["1234", "1243", false],
    ["new", "oldnew", false]
  ])("after %s, in a field that shows %s, is pressed: %s", async (text, shown, pressed) => {
    const { call, sent } = await form(() => shown)
    await call("pua_type_text", { selector: NUMBER, text, submit: true })
    expect(sent).toEqual(pressed ? [shown] : [])
  })

  it("is pressed on text that was added at a caret that the caller put in the middle of the old", async () => {
    const { call, sent } = await form((text) => text.replace("a cb ", "a b c"), { initial: "a c" })
    await call("pua_tap", { selector: NUMBER })
    const result = await call("pua_type_text", { selector: NUMBER, text: "b ", replace: false, submit: true })
    expect(result).toMatchObject({ inserted_at: 2, value: "a b c" })
    expect(sent).toEqual(["a b c"])
  })
})

it("verifies a text whose quotes the keyboard curled, and says that it is not exact", async () => {
  const { call } = await form(undefined, {}, "smartPunctuation")
  const result = await call("pua_type_text", { selector: NUMBER, text: `it's "so"`, verify: true })
  expect(result).toMatchObject({ verified: true, exact_readback: false })
})

it("stops after the first line where a composer sends on a newline", async () => {
  const { call, phone } = await rig({ app: APPS.notes })
  const sent: Array<string> = []
  phone.onRequest(() => {
    for (const [key, text] of Object.entries(phone.state.fields))
      if (text.includes("\n")) [sent[sent.length], phone.state.fields[key]] = [text, ""]
  })
  const { error } = await call("pua_type_text", { selector: { type: "TextView" }, text: "one\ntwo\nthree", allow_newlines: true })
  expect([error.code, error.action_executed, sent]).toEqual(["newline_unsafe", true, ["one\n"]])
})
