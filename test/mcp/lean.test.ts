import { describe, expect, it } from "vitest"
import { leanResult } from "../../src/mcp/lean/lean.ts"
import { linesOf } from "../../src/mcp/lean/rows.ts"
import { box, button, group, row } from "../../src/virtual/builders.ts"
import { APPS, rig } from "../support/rig.ts"

const label = (text: string, more: object = {}) => ({ selector: { label: text }, ...more })
const LEAN = { IPHONE_USE_RESULTS: undefined }

/** The library's whole results, made lean as one conversation's are. */
const conversation = async (options: Parameters<typeof rig>[0] = {}) => {
  const started = await rig(options)
  let told = {}
  const ask = async (tool: string, input: object = {}) => {
    const whole = await started.call(tool, input)
    const lean = leanResult(tool, input, whole, told)
    told = lean.told
    return { whole, result: lean.result as any, withPicture: lean.withPicture }
  }
  return { ...started, ask }
}

describe("results over MCP", () => {
  it("leave out the usual, and give what a touch by coordinates needs beside a picture", async () => {
    const { call, raw } = await (await rig({ env: LEAN })).mcp()
    const ready = await raw("pua_ready")
    expect([ready.content.length, JSON.parse(ready.content[0].text)]).toEqual([
      1,
      {
        ready: true,
        virtual: true,
        observation: { app: APPS.home, viewport: { width: 393, height: 852 }, outline: expect.stringContaining("icon Clock") }
      }
    ])
    expect(await call("pua_tap", label("Clock"))).toEqual({})
    expect(await call("pua_observe")).toEqual({ app: APPS.clock, outline: expect.stringContaining("title Alarms") })
    expect(await call("pua_observe", { mode: "diff" })).toEqual({ diff: "unchanged" })
    const pictured = await raw("pua_observe", { mode: "screenshot" })
    const { observation_id, image } = JSON.parse(pictured.content[0].text)
    expect([pictured.content[1].type, image.pixel_to_point.length]).toEqual(["image", 2])
    expect(await call("pua_tap", { x: 200, y: 700, observation_id })).toEqual({})
    expect(await call("pua_observe", { format: "nodes" })).toMatchObject({ app: APPS.clock, truncated: false })
    expect((await raw("pua_screen", { action: "resume" })).structuredContent).toMatchObject({ paused: false })
  })

  it("are whole for a program that asks for the nodes format", async () => {
    const { call } = await (await rig({ env: { ...LEAN, IPHONE_USE_FORMAT: "nodes" } })).mcp()
    expect(await call("pua_tap", label("Clock"))).toMatchObject({ action_executed: true, verified: false })
  })
})

describe("a lean result", () => {
  it("gives the app and the viewport when they change, and at every pua_ready", async () => {
    const { ask, phone } = await conversation({ app: APPS.safari })
    const news = async (tool: string) => {
      const { result } = await ask(tool)
      const { app, viewport } = result.observation ?? result
      return [app, viewport?.width]
    }
    expect([await news("pua_observe"), await news("pua_observe")]).toEqual([
      [APPS.safari, 393],
      [undefined, undefined]
    ])
    phone.rotate("LANDSCAPE")
    expect([await news("pua_observe"), await news("pua_ready")]).toEqual([
      [undefined, 852],
      [APPS.safari, 852]
    ])
  })

  it("keeps all that limits a claim", async () => {
    const { ask, phone } = await conversation({ app: APPS.settings })
    const { result: cut, whole } = await ask("pua_observe", { max_nodes: 3 })
    expect(cut).toMatchObject({ truncated: true, total_nodes: whole.total_nodes, note: whole.note })
    expect((await ask("pua_observe", { snapshot_max_children: 3 })).result).toMatchObject({
      tree_complete: false,
      warnings: [/./]
    })
    expect((await ask("pua_set_value", label("Airplane Mode", { value: "off" }))).result).toMatchObject({
      action_executed: false
    })
    await ask("pua_launch_app", { name: "Ledger" })
    const some = await ask("pua_collect_list", { max_pages: 1 })
    const { limitations, continue_token } = some.whole
    expect(some.result).toMatchObject({ complete: false, limitations, continue_token })
    const saved = await ask("pua_collect_list", { max_pages: 1, save_as: "csv" })
    expect(saved.result.path).toBe(saved.whole.path)
    phone.fault("write", "reset-after")
    expect((await ask("pua_press_button", { name: "home" })).result.error).toMatchObject({
      uncertain: true,
      action_executed: true,
      recovery: { next_tool: "pua_observe", next_step: expect.stringContaining("Do not repeat") }
    })
  })

  it("passes on a field that it does not know", () => {
    expect(leanResult("pua_tap", {}, { verified: false, doubt: "new" }, {}).result).toEqual({ doubt: "new" })
  })

  it("has a picture only if it was asked for, or the outline cannot show the way on", async () => {
    const { ask, phone } = await conversation()
    const cover = group("Other", box(0, 100, 393, 200), [button("Offer", box(16, 110, 361, 180))], { solid: true })
    phone.show({
      title: "List",
      rows: [row("Under"), ...["A", "B", "C", "D", "Twin", "Twin"].map((name) => row(name))],
      nodes: [cover]
    })
    const outcome = async (tool: string, input: object) => {
      const { result, withPicture } = await ask(tool, input)
      const { outline, image } = result.error.observation
      expect([outline.includes("Offer"), image?.pixel_to_point !== undefined]).toEqual([true, withPicture])
      return [result.error.code, withPicture, result.error.recovery.next_tool]
    }
    expect(await outcome("pua_tap", label("Nothing"))).toEqual(["no_such_element", false, undefined])
    expect(await outcome("pua_tap", label("Twin"))).toEqual(["ambiguous_target", false, undefined])
    expect(await outcome("pua_tap", { selector: { ref: "zzzz" } })).toEqual(["stale_observation", false, undefined])
    expect(await outcome("pua_type_text", { text: "a" })).toEqual(["no_focused_field", false, undefined])
    expect(await outcome("pua_tap", label("Nothing", { observe: "both" }))).toEqual(["no_such_element", true, undefined])
    expect((await outcome("pua_tap", label("Under"))).slice(0, 2)).toEqual(["occluded_target", true])
    expect(await outcome("pua_swipe", { verify: true })).toEqual(["no_scroll_progress", true, undefined])
    phone.open("com.example.game")
    expect(await ask("pua_ready", { screenshot: false })).toMatchObject({
      withPicture: true,
      result: { observation: { unreadable: true, observation_id: expect.any(String) } }
    })
  })

  it("gives each row as a line that no text can forge", () => {
    const rows = [
      { type: "Cell", label: "Tea, 3.50", texts: ["Tea", "3.50"] },
      { type: "Cell", label: "Unread, Ann", texts: ["Ann"], section: "Today" },
      { type: "Switch", value: "1", texts: ["[section Paid]", "a | b\nc"], section: "Today" },
      { type: "Cell", name: "photo-7", texts: [] },
      { type: "Cell", texts: [] }
    ]
    expect(linesOf(rows)).toEqual([
      "Tea | 3.50",
      "[section Today]",
      "Unread, Ann | Ann",
      '"[section Paid]" | "a | b\\nc" =1',
      "[no section]",
      "id=photo-7",
      "[Cell with no text]"
    ])
  })
})

describe("after the owner has had the phone", () => {
  it("resume gives what they changed, and nothing of the preview's", async () => {
    const { ask, phone } = await conversation({ app: APPS.signIn })
    await ask("pua_observe")
    expect((await ask("pua_screen", { action: "pause" })).result).toEqual({
      paused: true,
      pause_reason: "authentication",
      paused_by: "tool"
    })
    phone.state.fields.password = "secret"
    expect((await ask("pua_screen", { action: "resume", observe: "diff" })).result).toEqual({
      paused: false,
      observation: { diff: expect.stringMatching(/^~ \w+ password Password =•+$/) }
    })
  })

  it("the call that met a locked phone can simply be made again, which brings the preview back", async () => {
    const { ask, phone } = await conversation({ locked: true })
    expect((await ask("pua_launch_app", { name: "Notes" })).result.error.code).toBe("phone_locked")
    phone.setLocked(false)
    expect((await ask("pua_launch_app", { name: "Notes" })).result.error).toBeUndefined()
    expect((await ask("pua_screen")).result.paused).toBe(false)
  })
})

it("repeats neither a row's twin label nor the outline that an export ends on", async () => {
  const { ask } = await conversation({ app: APPS.clock })
  await ask("pua_observe")
  expect((await ask("pua_collect_list")).result.observation).toEqual({ diff: "unchanged" })
  const { result } = await ask("pua_collect_list", { save_as: "csv" })
  expect([result.first_rows, result.last_rows]).toEqual([
    [expect.stringContaining("06:30"), expect.stringContaining("09:00")],
    undefined
  ])
  await ask("pua_launch_app", { name: "Settings" })
  expect(Object.keys((await ask("pua_scroll_find", label("General"))).result)).toEqual(["verified", "target"])
})
