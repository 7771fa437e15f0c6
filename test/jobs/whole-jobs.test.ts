import { parse } from "csv-parse/sync"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { APPS, lines, refOf, rig } from "../support/rig.ts"

describe("whole jobs through a real MCP client", () => {
  it("sets an alarm to 07:45 in two calls", async () => {
    const { phone, mcp } = await rig()
    const { call } = await mcp()
    const opened = await call("pua_batch", {
      steps: [
        { op: "launch_app", args: { bundle_id: APPS.clock } },
        { op: "tap", args: { selector: { label: "Add" }, observe: "diff" } }
      ]
    })
    const page = opened.results[1].observation
    const saved = await call("pua_batch", {
      steps: [
        { op: "set_value", args: { selector: { ref: refOf(page, "o’clock") }, value: "7" } },
        { op: "set_value", args: { selector: { ref: refOf(page, "minutes") }, value: "45" } },
        { op: "tap", args: { selector: { ref: refOf(page, "Save") }, expect: { label: "07:45" } } }
      ]
    })
    expect(saved).toMatchObject({
      complete: true,
      results: [{ value: "07 o’clock" }, { value: "45 minutes" }, { verified: true }]
    })
    expect(phone.state.alarms.map((alarm) => alarm.time)).toEqual(["06:30", "09:00", "07:45"])
  })

  it("exports a 500-row ledger of reused cells to a CSV, exactly", async () => {
    const { phone, mcp } = await rig({ app: APPS.ledger })
    const result = await (await mcp()).call("pua_collect_list", { save_as: "csv" })
    expect(result).toMatchObject({ complete: true, row_count: 501, limitations: [], basis: expect.stringContaining("read once") })
    expect(result.rows).toBeUndefined()
    const expected = phone.state.ledgerRows.map(({ month, payee, date, amount, note = "" }) => [
      month,
      payee.replace(/^=/, "'="),
      date,
      amount,
      note
    ])
    expect(parse(readFileSync(result.path), { bom: true }).slice(2)).toEqual(expected)
    expect(phone.state.payments).toBe(0)
  })

  it("answers a chat in Chinese with emoji, and shows the sent bubble", async () => {
    const { phone, mcp } = await rig({ app: APPS.chat })
    const { call } = await mcp()
    const text = "想吃饺子 🥟 👨‍👩‍👧"
    await call("pua_tap", { selector: { label: "家庭群" }, observe: "diff" })
    const { results } = await call("pua_batch", {
      steps: [
        { op: "type_text", args: { selector: { label: "Message" }, text, verify: true } },
        { op: "tap", args: { selector: { label: "Send" }, observe: "diff" } }
      ]
    })
    expect(results[1].observation.diff).toMatch(new RegExp(`^\\+ \\w+ cell ${text}$`, "mu"))
    expect(phone.state.messages.at(-1)).toMatchObject({ text, mine: true })
  })

  it.each([
    ["landscape", { size: { width: 852, height: 393 } }],
    ["an iPad", { size: { width: 1024, height: 1366 } }],
    ["right to left", { rightToLeft: true }]
  ])("reaches a far row, turns a switch on and goes back in %s", async (_, options) => {
    const { phone, mcp } = await rig({ app: APPS.settings, ...options })
    const far = (label: string) => [
      { op: "scroll_find", args: { selector: { label }, through_list: true } },
      { op: "tap", args: { selector: { label } } }
    ]
    const result = await (
      await mcp()
    ).call("pua_batch", {
      steps: [
        ...far("Display & Brightness"),
        { op: "scroll_find", args: { selector: { label: "True Tone" }, through_list: true } },
        { op: "set_value", args: { selector: { label: "True Tone" }, value: "off" } },
        { op: "gesture", args: { kind: "back" } },
        ...far("Apps"),
        ...far("Yoga"),
        { op: "observe", args: {} }
      ]
    })
    expect(result.error).toBeUndefined()
    expect(lines(result.results.at(-1))).toContainEqual(expect.stringMatching(/ title Yoga$/))
    expect(phone.state.switches["True Tone"]).toBe(false)
  })
})
