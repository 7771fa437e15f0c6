import { Schema } from "effect"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { unseal } from "../../src/store/sealed.ts"
import { APPS, rig } from "../support/rig.ts"
import { app, el, FULL } from "../support/source.ts"

const NOTE = { type: "TextView" }
const held = (phone: any) => Object.values(phone.state.fields).join("")

const inChat = async (options = {}) => {
  const made = await rig({ app: APPS.chat, ...options })
  await made.call("pua_tap", { selector: { label: "Support" } })
  made.phone.clearLogs()
  return made
}

describe("pua_type_text", () => {
  it("replaces, appends and reads back", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    expect(await call("pua_type_text", { selector: NOTE, text: "old" })).toMatchObject({
      verified: false,
      exact_readback: false,
      characters: 3,
      submitted: false
    })
    await call("pua_type_text", { text: "new 😀", replace: true })
    expect(await call("pua_type_text", { text: "\nline", allow_newlines: true, replace: false, verify: true })).toMatchObject({
      verified: true,
      exact_readback: true
    })
    expect(held(phone)).toBe("new 😀\nline")
  })

  it("taps the field and sends the chunks to the caret, at 60 characters a second", async () => {
    const { call, writes } = await rig({ app: APPS.notes })
    await call("pua_type_text", { selector: NOTE, text: "x".repeat(450), replace: false })
    expect(writes().map(({ route, body }) => [route, body])).toEqual([
      ["POST /actions", expect.anything()],
      ["POST /wda/keys", { value: ["x".repeat(200)], frequency: 60 }],
      ["POST /wda/keys", { value: ["x".repeat(200)], frequency: 60 }],
      ["POST /wda/keys", { value: ["x".repeat(50)], frequency: 60 }]
    ])
  })

  it.each([
    ["no_focused_field", { text: "a" }],
    ["not_editable", { selector: { label: "Send" }, text: "a" }],
    ["newline_requires_intent", { selector: { label: "Message" }, text: "a\nb" }],
    ["newline_unsafe", { selector: { label: "Message" }, text: "a\nb", allow_newlines: true }],
    ["invalid_argument", { text: "a\tb" }],
    ["invalid_argument", { text: "a\x7f" }],
    ["invalid_argument", { continue_token: "abc", verify: false }]
  ])("gives %s for %j, and sends nothing", async (code, input) => {
    const { call, writes } = await inChat()
    expect([(await call("pua_type_text", input)).error.code, writes()]).toEqual([code, []])
  })

  it("says how much was confirmed when a chunk is lost", async () => {
    const { call, phone, writes } = await rig({ app: APPS.notes })
    phone.fault(({ route }) => route === "POST /wda/keys" && phone.typed.length === 1, "reset-after")
    const { error } = await call("pua_type_text", { selector: NOTE, text: "x".repeat(450), replace: false })
    expect(error).toMatchObject({ code: "action_uncertain", uncertain: true, characters_confirmed: 200, characters_total: 450 })
    expect(writes().map(({ route }) => route)).toEqual(["POST /actions", "POST /wda/keys", "POST /wda/keys"])
  })

  it("types nothing into a field that would not clear altogether", async () => {
    const { call, phone } = await rig({ app: APPS.notes })
    await call("pua_type_text", { selector: NOTE, text: "stuck" })
    const fields = Object.fromEntries(Object.keys(phone.state.fields).map((key) => [key, "st"]))
    phone.onRequest(() => void Object.assign(phone.state.fields, fields))
    expect([(await call("pua_type_text", { text: "new", replace: true })).error.code, phone.typed.at(-1)?.text]).toEqual([
      "input_mismatch",
      "stuck"
    ])
  })

  it("finds a field by a lookup that still matches once the keyboard has moved it", async () => {
    const { call, phone } = await inChat()
    await call("pua_type_text", { selector: { label: "Message" }, text: "hi" })
    const { path, body } = phone.requests.find(({ route }) => route === "POST /elements")!
    const again: any = await (await fetch(phone.url + path, { method: "POST", body: JSON.stringify(body) })).json()
    expect(again.value).toContainEqual(expect.objectContaining({ label: "Message", "attribute/value": "hi" }))
  })

  it("types into a field 55 levels deep, by selector and by focus", async () => {
    const field = el("TextField", "Deep", [16, 200, 300, 40])
    const { call, cli } = await rig({
      source: app(Array.from({ length: 53 }).reduce<string>((child) => el("Other", "", FULL, child), field))
    })
    expect((await call("pua_type_text", { selector: { label: "Deep" }, text: "one", verify: true })).verified).toBe(true)
    expect((await cli("pua_type_text", { text: "two", verify: true })).json.verified).toBe(true)
  })

  it("calls a submission verified only if what was expected is new", async () => {
    const { call } = await inChat()
    const submit = (text: string, expected?: object) =>
      call("pua_type_text", { selector: { label: "Message" }, text, verify: true, submit: true, expect: expected })
    const unproven = { submitted: true, verified: false, submission_verified: false, verification_required: true }
    expect(await submit("one")).toMatchObject(unproven)
    expect(await submit("two", { label: "Send" })).toMatchObject({ ...unproven, expect_held_before: true })
    expect(await submit("two", { label: "two" })).toMatchObject({ verified: true, submission_verified: true })
  })

  it("stops a batch at a submission that nothing verified, even the last step", async () => {
    const { call } = await inChat()
    const result = await call("pua_batch", {
      steps: [{ op: "type_text", args: { selector: { label: "Message" }, text: "hi", submit: true } }]
    })
    expect(result).toMatchObject({
      complete: false,
      stopped_at: 0,
      completed_steps: 1,
      stop_reason: "submission_requires_verification",
      results: [{ submitted: true }]
    })
  })
})

describe("a text that outlasts the call", () => {
  // At five characters a second, a second chunk never fits in five seconds.
  const env = { WDA_CALL_BUDGET_SECONDS: "5", WDA_TYPING_FREQUENCY: "5" }
  const text = "0123456789".repeat(45)

  it("goes on by its token in other processes, with the first call's options", async () => {
    const { call, cli, phone, stateDir } = await rig({ app: APPS.notes, env })
    const batch = await call("pua_batch", {
      steps: [
        { op: "type_text", args: { selector: NOTE, text, verify: true } },
        { op: "press_button", args: { name: "home" } }
      ]
    })
    expect(batch).toMatchObject({ stop_reason: "input_continues", stopped_at: 0, completed_steps: 0 })
    const [first] = batch.results
    expect(first).toMatchObject({
      action_complete: false,
      input_complete: false,
      characters: 200,
      remaining_characters: 250,
      continue_token: expect.stringMatching(/^[\da-f]{12}$/)
    })
    const second = (await cli("pua_type_text", { continue_token: first.continue_token })).json
    expect((await cli("pua_type_text", { continue_token: second.continue_token })).json).toMatchObject({
      verified: true,
      characters: 450
    })
    expect([held(phone), existsSync(join(stateDir, "pending-text.json"))]).toEqual([text, false])
    expect((await call("pua_type_text", { continue_token: second.continue_token })).error.reason).toBe("token_or_action_changed")
  })

  it("goes on from the file as the first release wrote it", async () => {
    const { call, phone, stateDir, writeState } = await rig({ app: APPS.notes, env })
    const { continue_token } = await call("pua_type_text", { selector: NOTE, text: text.slice(0, 300), verify: true })
    const { sealed } = JSON.parse(readFileSync(join(stateDir, "pending-text.json"), "utf8"))
    const { typing, ...ticket } = unseal(Schema.Any, sealed, continue_token)
    writeState("pending-text.json", { ...ticket, typing: { ...typing, field: undefined, element: typing.field.id } })
    expect([(await call("pua_type_text", { continue_token })).verified, held(phone)]).toEqual([true, text.slice(0, 300)])
  })

  it("gives the observation that was asked for, and keeps the token if that fails", async () => {
    const { call, phone } = await rig({ app: APPS.notes, env })
    const first = await call("pua_type_text", { selector: NOTE, text, observe: "tree" })
    expect([first.input_complete, first.observation.app]).toEqual([false, APPS.notes])
    const fault = phone.fault("GET /source", "error", { times: 9 })
    const { error } = await call("pua_type_text", { continue_token: first.continue_token })
    expect(error).toMatchObject({ characters_confirmed: 400, recovery: { next_step: expect.stringContaining("continue_token") } })
    fault.clear()
    expect([(await call("pua_type_text", { continue_token: error.continue_token })).characters, held(phone)]).toEqual([450, text])
  })

  it.each([
    ["token_or_action_changed", ({ call }: any) => call("pua_press_button", { name: "volumeup" })],
    ["session_changed", ({ phone }: any) => phone.evictSession()],
    ["context_unavailable", ({ phone }: any) => phone.fault("GET /element/active", "error")],
    ["app_changed", ({ phone }: any) => phone.open(APPS.chat)],
    ["focus_changed", ({ phone }: any) => [APPS.chat, APPS.notes].forEach(phone.open)]
  ])("types nothing more after %s", async (reason, interfere) => {
    const made = await rig({ app: APPS.notes, env })
    const { continue_token } = await made.call("pua_type_text", { selector: NOTE, text })
    await interfere(made)
    expect((await made.call("pua_type_text", { continue_token })).error).toMatchObject({
      code: "input_continuation_expired",
      reason,
      action_executed: false
    })
    expect(held(made.phone)).toHaveLength(200)
  })
})
