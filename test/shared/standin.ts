import { parse } from "csv-parse/sync"
import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { SOAK } from "../support/property.ts"
import { lines, refOf, runCli } from "../support/rig.ts"
import { standinModule, startStandin } from "./start.ts"

const LIVELY = {
  animate: true,
  momentum: true,
  quirks: ["staleLookup", "textNotHittable", "swapOnFocus", "busyAfterDrag", "openingZoom", "wobble"]
}

export const standinChecks = (shared: string) => {
  const builders = async () => ({ ...(await standinModule(shared, "tree.mjs")), ...(await standinModule(shared, "app.mjs")) })
  const bar = (node: any, title: string, width = 393, ...buttons: Array<any>) =>
    node("NavigationBar", { name: title, rect: [0, 59, width, 44] }, [
      ...buttons,
      node("StaticText", { label: title, rect: [width / 2 - 50, 70, 100, 22] })
    ])

  it("runs every tool, and touches nothing while the screen moves", async () => {
    const { wda, mcp } = await startStandin(shared, LIVELY)
    const { call } = await mcp()
    const calls: Array<[string, object, object]> = [
      ["pua_ready", {}, { ready: true }],
      ["pua_launch_app", { bundle_id: "com.apple.Preferences", verify: true }, { foreground_verified: true }],
      ["pua_find", { selector: { predicate: "label == 'Camera' AND type == 'XCUIElementTypeCell'" } }, { matches: 1 }],
      ["pua_collect_list", {}, { complete: true, row_count: 60 }],
      ["pua_swipe", { direction: "down", verify: true }, { progress_verified: true }],
      ["pua_scroll_find", { selector: { label: 'Café "Menu"' }, through_list: true }, { verified: true }],
      ["pua_tap", { selector: { label: 'Café "Menu"' }, expect: { label: "Enabled" }, observe: "both" }, { verified: true }],
      ["pua_set_value", { selector: { label: "Enabled" }, value: "on" }, { value: "on", changed: true }],
      ["pua_type_text", { selector: { label: "Name" }, text: "x".repeat(300), verify: true }, { verified: true }],
      ["pua_type_text", { text: "!", replace: false, verify: true }, { verified: true }],
      ["pua_gesture", { kind: "back", expect: { label: "Sounds" } }, { verified: true }],
      ["pua_gesture", { kind: "long_press", selector: { label: "Sounds" } }, { action_executed: true }],
      ["pua_gesture", { kind: "pinch", scale: 2 }, { action_executed: true }],
      ["pua_wait", { selector: { label: "Enabled" }, gone: true }, { verified: true }],
      ["pua_alert", {}, { alert: null }],
      ["pua_device", { action: "set_clipboard", text: "你好 👋" }, { action_executed: true }],
      ["pua_device", { action: "get_clipboard" }, { text: "你好 👋" }],
      ["pua_device", { action: "open_url", url: "https://example.com/", expect: { label: "Address" } }, { verified: true }],
      ["pua_device", { action: "terminate_app", bundle_id: "com.apple.mobilesafari" }, { was_running: true }],
      ["pua_device", { action: "rotate", orientation: "portrait" }, { verified: true }],
      ["pua_observe", { snapshot_max_depth: 2 }, { tree_complete: false }],
      ["pua_press_button", { name: "volumeup" }, { action_executed: true }],
      ["pua_press_button", { name: "home", verify: true }, { foreground_app: "com.apple.springboard" }],
      ["pua_screenshot", {}, {}]
    ]
    for (const [name, input, expected] of calls)
      expect({ name, ...(await call(name, input)) }).toMatchObject({ name, ...expected })
    expect([...wda.taps, ...wda.gestures].filter((touch: any) => touch.moving)).toEqual([])
    expect(wda.gestures.map((gesture: any) => gesture.kind)).toEqual(expect.arrayContaining(["long-press", "pinch", "drag"]))
    expect(wda.state.settings).toMatchObject({ snapshotMaxDepth: 50, animationCoolOffTimeout: 0 })
  })

  it.each(["MCP", "the CLI"])("sets an alarm on nameless wheels in two calls, through %s", async (way) => {
    const { node, application } = await builders()
    const numbers = (count: number) => Array.from({ length: count }, (_, n) => `${n}`.padStart(2, "0"))
    const wheels = [24, 60].map((count, at) =>
      node("PickerWheel", { value: "09", options: numbers(count), rect: [90 + 110 * at, 150, 100, 216] })
    )
    const button = (label: string, goto: string) => node("Button", { label, goto, rect: [320, 59, 60, 44] })
    const screens = {
      alarms: application("Clock", "com.example.clock", [bar(node, "Alarms", 393, button("Add", "add"))]),
      add: application("Clock", "com.example.clock", [bar(node, "Add Alarm", 393, button("Save", "alarms")), ...wheels])
    }
    const started = await startStandin(shared, { ...LIVELY, screens })
    const [{ wda }, call] = [started, await through(way, started)]
    const [hour, minute] = lines((await call("pua_tap", { selector: { label: "Add" }, observe: "diff" })).observation).filter(
      (line) => line.includes("wheel")
    )
    const set = (line: string, value: string) => ({ op: "set_value", args: { selector: { ref: line.slice(0, 4) }, value } })
    expect(
      (
        await call("pua_batch", {
          steps: [set(hour!, "7"), set(minute!, "45"), { op: "tap", args: { selector: { label: "Save" } } }]
        })
      ).complete
    ).toBe(true)
    expect([wda.state.screen, ...wheels.map((wheel: any) => wheel.value)]).toEqual(["alarms", "07", "45"])
  })

  it("is tried with all the quirks that any job can meet", async () =>
    expect(LIVELY.quirks).toEqual((await standinModule(shared, "quirks.mjs")).EVERYDAY_QUIRKS))

  /** 500 reused cells of several heights, with runs of equal rows longer than the screen. */
  const ledger = async () => {
    const { node, application } = await builders()
    let y = 0
    const data = Array.from({ length: 500 }, (_, at) => {
      const equal = at % 50 >= 47 || (at > 200 && at < 235) || at >= 470
      const height = equal ? 52 : [44, 60, 76][at % 3]!
      return { texts: equal ? ["Coffee", "-3.50"] : [`Payee ${at}`, `-${at}.25`], height, top: (y += height) - height }
    })
    // The stand-in scrolls what is in the tree, so a spacer gives it the length, and the rows are made for each read.
    const spacer = node("Other", { rect: [0, 103, 393, y + 34] })
    const table = node("Table", { rect: [0, 0, 393, 852] })
    const cellAt = ({ texts, height, top }: any) =>
      node(
        "Cell",
        { rect: [0, spacer.rect.y + top, 393, height] },
        texts.map((label: string, at: number) =>
          node("StaticText", { label, rect: [16 + 250 * at, spacer.rect.y + top + 10, 110, 22] })
        )
      )
    let shown: { y?: number; cells?: Array<any> } = {}
    Object.defineProperty(table, "children", {
      get: () => {
        if (shown.y !== spacer.rect.y)
          shown = {
            y: spacer.rect.y,
            cells: data.filter(({ top, height }) => spacer.rect.y + top < 852 && spacer.rect.y + top + height > 0).map(cellAt)
          }
        return [spacer, ...shown.cells!]
      }
    })
    const screens = { ledger: application("Ledger", "com.example.ledger", [bar(node, "Ledger"), table]) }
    return { ...(await startStandin(shared, { ...LIVELY, screens })), spacer, rows: data.map(({ texts }) => texts) }
  }

  const through = async (way: string, { mcp, cli }: any) =>
    way === "MCP" ? (await mcp()).call : async (name: string, input: object) => (await cli(name, input)).json

  it.each(["MCP", "the CLI"])("exports 500 reused cells exactly, and opens a far one, through %s", async (way) => {
    const started = await ledger()
    const call = await through(way, started)
    const result = await call("pua_collect_list", { save_as: "csv" })
    expect(result).toMatchObject({ complete: true, row_count: 500 })
    expect([parse(readFileSync(result.path), { bom: true }).slice(1), started.wda.taps]).toEqual([started.rows, []])
    const selector = { label: "Payee 388" }
    await call("pua_scroll_find", { selector, through_list: true, direction: "down" })
    await call("pua_tap", { selector })
    expect(started.wda.taps).toMatchObject([{ node: selector }])
  })

  it.each(SOAK > 1 ? [150, 600, 1500] : [150, 600])(
    "is exact or says that it is not, on a list that flings %i points whatever the finger does",
    async (extra) => {
      const { wda, call, spacer, rows } = await ledger()
      let seen = 0
      wda.fault(() => {
        for (const { from, to } of wda.gestures.slice(seen, (seen = wda.gestures.length)))
          spacer.rect.y = Math.min(103, Math.max(852 - spacer.rect.height, spacer.rect.y + Math.sign(to.y - from.y) * extra))
        return false
      }, "error")
      const result = await call("pua_collect_list", { contains: "-", max_pages: 12 })
      const texts = result.rows.map((row: any) => row.texts)
      const upTo = result.gaps?.[0].after_row ?? texts.length
      expect([result.complete, upTo > 10, texts.slice(0, upTo)]).toEqual([false, true, rows.slice(0, upTo)])
    }
  )

  it("runs the self-test to its end", async () => {
    const { wda, where } = await startStandin(shared, LIVELY)
    const { json } = await runCli(["selftest", "--json", ...where])
    expect([json.checks.filter(({ ok }: any) => !ok), json.checks.length > 18, wda.state.screen]).toEqual([[], true, "home"])
  })

  it.each([
    ["a phone", "the CLI", 393, 852, "想吃饺子 🥟 👨‍👩‍👧"],
    ["landscape", "MCP", 852, 393, "好的 👍🏽"],
    ["an iPad, right to left", "MCP", 1024, 1366, "مرحبا بالعالم שלום"]
  ])("answers a chat on %s through %s, and shows the sent bubble", async (_, way, width, height, text) => {
    const { node, application } = await builders()
    const transcript = node("Table", { rect: [0, 103, width, height - 103] }, [
      node("StaticText", { label: "你好", rect: [16, 110, 200, 22] })
    ])
    const field = node("TextView", { label: "رسالة", rect: [width - 300, 10, 200, 36] })
    const onTap = () =>
      transcript.children.push(node("StaticText", { label: field.value, rect: [width - 216, 110, 200, 22] })) &&
      (field.value = "")
    const composer = node("Toolbar", { rect: [0, 8, width, 40] }, [
      field,
      node("Button", { label: "发送", onTap, rect: [width - 80, 10, 60, 36] })
    ])
    const page = application("Chat", "com.example.chat", [transcript, composer], [0, 0, width, height])
    const call = await through(way, await startStandin(shared, { ...LIVELY, screens: { page } }))
    const before = await call("pua_observe")
    await call("pua_type_text", { selector: { ref: refOf(before, "رسالة") }, text, verify: true })
    const { observation } = await call("pua_tap", { selector: { label: "发送" }, observe: "diff" })
    expect(observation.diff ?? observation.outline).toContain(`text ${text}`)
  })

  it("taps nothing under an app's own overlay, or under a system alert that the tree lacks", async () => {
    const { node, application } = await builders()
    const page = application("Shop", "com.example.shop", [
      node("Button", { label: "Open", rect: [200, 460, 120, 44] }),
      node("Button", { label: "Next", rect: [20, 700, 120, 44] }),
      node("Other", { z: 1, rect: [0, 650, 393, 202] })
    ])
    const { wda, call } = await startStandin(shared, { screens: { page } })
    expect((await call("pua_tap", { selector: { label: "Next" } })).error.code).toBe("occluded_target")
    wda.state.alert = { title: "Use the camera?", inSource: false }
    const { error } = await call("pua_tap", { selector: { label: "Open" } })
    expect([error.code, lines(error.observation)[0], wda.taps]).toEqual([
      "occluded_target",
      expect.stringContaining("alert Use the camera?"),
      []
    ])
    await call("pua_tap", { selector: { ref: refOf(error.observation, "Don’t Allow") } })
    expect(wda.state.alertAnswers).toEqual(["Don’t Allow"])
  })
}
