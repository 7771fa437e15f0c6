import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import sharp from "sharp"
import { expect, it } from "vitest"
import { APPS, rig, scratch } from "../support/rig.ts"
import { APPS_HOST, keyOf, middleOf, pollUntil } from "./support.ts"

const SIZE = { width: 393, height: 852 }

const setUp = async (options: Parameters<typeof rig>[0] = {}) => {
  const at = await rig({ ledgerRows: 5, transitionMs: 0, ...options })
  const key = await keyOf(at)
  const agent = (action: string, fields = {}) => at.call("pua_screen_action", { action, ...fields })
  return { ...at, key, agent, person: (action: string, fields = {}) => agent(action, { ...fields, key }) }
}

it("taps, drags and goes Home for an agent, and shows each as a step and a mark", async () => {
  const { phone, agent, call } = await setUp({ app: APPS.settings })
  expect(await agent("viewport")).toEqual({ viewport: SIZE })
  await call("pua_observe")
  expect(await agent("drag", { x: 200, y: 600, to_x: 200, to_y: 400, duration: 0.1, ...SIZE })).toMatchObject({
    action_executed: true
  })
  await agent("tap", { x: 5, y: 300, ...SIZE })
  await agent("home")
  expect(phone.touches).toMatchObject([{ kind: "drag" }, { kind: "tap", x: 5, y: 300 }])
  const state = await call("pua_screen_frame", { last_event_id: 1 })
  expect(state.steps.map((step: any) => step.tool)).toEqual(["pua_observe", "pua_drag", "pua_tap", "pua_home"])
  expect(state).toMatchObject({ input_busy: false, events: [{ id: 2, kind: "tap", point: { x: 5, y: 300 }, viewport: SIZE }] })
  expect((await call("pua_observe")).app).toBe(APPS.home)
})

it("types only for the page's key, only where something takes it, and never a line that would submit early", async () => {
  const at = await setUp({ app: APPS.signIn })
  const { phone, agent, person } = at
  expect((await person("type", { text: "lost" })).error.code).toBe("no_focused_field")
  await person("tap", { ...(await middleOf(at, "Password")), ...SIZE })
  for (const key of [undefined, "0".repeat(32)])
    for (const [action, fields] of [
      ["type", { text: "guess" }],
      ["controls", {}]
    ] as const)
      expect((await agent(action, { ...fields, key })).error.code).toBe("approval_required")
  expect((await person("type", { text: "one\ntwo" })).error.code).toBe("newline_unsafe")
  expect(phone.typed).toEqual([])
  await person("type", { text: "secrex\bt" })
  expect([phone.state.fields.password, (await agent("pause")).paused_by]).toEqual(["secret", "tool"])
})

it("gives the page's key what a hold is for, and lets an approval lapse when the owner acts", async () => {
  const { agent, person, call, key } = await setUp({ app: APPS.ledger })
  for (const act of [() => person("tap", { x: 5, y: 60, ...SIZE }), () => person("pause"), () => person("home")]) {
    await person("resume")
    await call("pua_observe")
    const { id } = (await call("pua_tap", { selector: { label: "Pay" } })).error.hold
    expect((await agent("hold_picture", { hold: id })).error.code).toBe("approval_required")
    await person("approve", { hold: id })
    expect((await call("pua_screen_frame", { key, hidden: true })).holds).toMatchObject([{ id, approved: true }])
    await act()
    const { holds, steps } = await call("pua_screen_frame", { key, hidden: true })
    expect([holds, steps.findLast((step: any) => step.hold).answer]).toEqual([[], "lapsed"])
    expect((await person("withdraw", { hold: id })).error.message).toContain("too late")
  }
})

it("refuses the owner's touch in an inset window, and cuts a hold's picture to that window", async () => {
  const { phone, person, call, key } = await setUp({ app: APPS.ledger })
  phone.state.window = { origin: { x: 200, y: 400 }, display: { width: 786, height: 1704 } }
  expect((await person("tap", { x: 100, y: 300, ...SIZE })).error.message).toContain("in a window")
  expect([(await person("controls")).controls, phone.touches]).toEqual([[], []])
  phone.state.window = { origin: { x: 300, y: 100 }, display: { width: 1180, height: 1000 } }
  phone.evictSession()
  await call("pua_tap", { selector: { label: "Pay" } })
  const [card] = (await call("pua_screen_frame", { key, hidden: true })).holds
  expect(card).toMatchObject({ app_name: "Ledger", amounts: ["Balance due 42.00"], place: { viewport: SIZE } })
  const { width, height } = await sharp(
    Buffer.from((await person("hold_picture", { hold: card.id })).picture, "base64")
  ).metadata()
  expect(width / height).toBeCloseTo(SIZE.width / SIZE.height)
})

it("sends nothing for wrong fields, a turned screen, a read-only policy or a locked phone", async () => {
  const { phone, person, writes, writeState } = await setUp({ app: APPS.safari })
  const tap = { x: 10, y: 300, ...SIZE }
  expect((await person("tap", { x: 1, y: 1, width: 393 })).error.message).toBe("arguments.height is required.")
  expect((await person("home", { x: 1 })).error.unknown_fields).toEqual(["x"])
  expect((await person("tap", { ...tap, x: 400 })).error.code).toBe("invalid_argument")
  await person("viewport")
  phone.rotate("LANDSCAPE")
  expect((await person("tap", tap)).error).toMatchObject({
    code: "stale_viewport",
    viewport: { width: 852 },
    action_executed: false
  })
  writeState("policy.json", { read_only: true })
  expect((await person("home")).error.code).toBe("policy_denied")
  writeState("policy.json", {})
  phone.setLocked(true)
  expect((await person("tap", tap)).error.code).toBe("phone_locked")
  expect((await person("home")).error.code).toBe("preview_paused")
  expect(await person("refresh")).toMatchObject({ service_ready: true, pause_reason: "device_locked" })
  expect(writes()).toEqual([])
})

it("lets only the page's key answer a hold, or touch a held control", async () => {
  const { phone, agent, person, call, stateDir } = await setUp({ app: APPS.ledger })
  const { rect } = (await call("pua_observe", { format: "nodes" })).nodes.find((node: any) => node.label === "Pay")
  const [x, y, width, height] = Array.isArray(rect) ? rect : [rect.x, rect.y, rect.width, rect.height]
  const pay = { x: x + width / 2, y: y + height / 2, ...SIZE }
  const { hold } = (await agent("tap", pay)).error
  expect((await call("pua_screen_frame")).holds).toEqual([{ id: hold.id, app: APPS.ledger, label: "Pay" }])
  for (const key of [undefined, "0".repeat(32), "é".repeat(32)]) {
    expect((await agent("approve", { hold: hold.id, key })).error.code).toBe("approval_required")
    expect((await agent("tap", { ...pay, key })).error.code).toBe("approval_required")
  }
  expect(await person("decline", { hold: hold.id })).toEqual({ hold: hold.id, approved: false })
  expect((await person("approve", { hold: hold.id })).error.message).toContain("no longer waits")
  expect(phone.state.payments).toBe(0)
  await person("tap", pay)
  expect(phone.state.payments).toBe(1)
  expect(readFileSync(join(stateDir, "audit.jsonl"), "utf8")).toMatch(/"via":"preview"[^]*"by":"person"/)
})

it("lets only the page's key lift a person's pause", async () => {
  const { agent, person, call, writes } = await setUp()
  const { stream_id } = await agent("pause")
  const refreshed = await agent("refresh")
  expect([refreshed.paused, refreshed.stream_id === stream_id]).toEqual([false, false])

  expect(await person("pause")).toMatchObject({ paused: true, paused_by: "person" })
  await call("pua_screen", { action: "pause" })
  expect((await agent("refresh")).paused).toBe(true)
  const refused = [
    agent("resume"),
    call("pua_screen", { action: "resume" }),
    call("pua_observe"),
    agent("home"),
    agent("screenshot")
  ]
  for (const reply of await Promise.all(refused)) expect(reply.error.code).toBe("preview_paused")
  expect((await person("refresh")).paused).toBe(true)
  expect((await person("resume")).paused).toBe(false)
  expect(writes()).toEqual([])
})

it("copies a screenshot through osascript's stdin, or says that it cannot", async () => {
  const bin = scratch()
  const { agent } = await setUp({ env: { PATH: bin } })
  expect((await agent("screenshot")).error.code).toBe("clipboard_unavailable")
  writeFileSync(join(bin, "osascript"), `#!/bin/sh\nPATH='${process.env.PATH}' cat > '${bin}/clipboard'\n`, { mode: 0o755 })
  expect(await agent("screenshot")).toEqual({ copied: true, width: 1179, height: 2556 })
  expect(readFileSync(join(bin, "clipboard")).toString("latin1", 1, 4)).toBe("PNG")
})

it("offers the page over MCP, with its key only for a host that shows apps", async () => {
  const at = await rig()
  const otherPages = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/uri-list"] } } }
  const [host, bare] = await Promise.all([at.mcp(APPS_HOST), at.mcp(otherPages)])
  const { tools } = await host.client.listTools()
  const [{ uri, mimeType, _meta }] = (await host.client.listResources()).resources as any
  expect(mimeType).toBe("text/html;profile=mcp-app")
  expect(_meta.ui.csp).toEqual({ connectDomains: [], resourceDomains: [] })
  expect(Object.fromEntries(tools.filter((tool) => tool._meta).map((tool) => [tool.name, tool._meta]))).toEqual({
    pua_ready: { ui: { resourceUri: uri } },
    pua_screen: {
      ui: { resourceUri: uri, entrypoints: [{ type: "thread" }] },
      "openai/ui": { entrypoints: [{ type: "thread" }] }
    },
    pua_screen_frame: { ui: { visibility: ["app"] } },
    pua_screen_action: { ui: { visibility: ["app"] } }
  })
  const { name, description, inputSchema } = tools.find((tool) => tool.name === "pua_screen")!
  expect(JSON.stringify({ name, description, inputSchema }).length).toBeLessThanOrEqual(350)

  const keyFrom = async ({ client }: typeof host) =>
    /data-key="(\w*)"/.exec(((await client.readResource({ uri })).contents[0] as any).text)![1]!
  const key = await keyFrom(host)
  expect([key.length, await keyFrom(bare)]).toEqual([32, ""])
  await expect(host.client.readResource({ uri: "ui://iphone-use/other.html" })).rejects.toThrow("no such resource")

  await pollUntil({ call: async (tool) => (await host.raw(tool)).structuredContent }, (state) => state.frame)
  const frame = await host.raw("pua_screen_frame", { key })
  const [ready, opened, acted] = [
    await host.raw("pua_ready"),
    await host.raw("pua_screen"),
    await host.raw("pua_screen_action", { action: "viewport", key })
  ]
  expect([frame.content, frame.structuredContent.by_person]).toEqual([[], true])
  expect([ready.content[1].type, ready.structuredContent]).toEqual(["image", undefined])
  for (const result of [opened, acted]) expect(result.structuredContent).toEqual(JSON.parse(result.content[0].text))
  for (const result of [ready, opened]) expect(result._meta).toEqual({ "openai/widgetSessionId": "iphone-use-screen" })
  expect(JSON.stringify([tools, frame, ready, opened, acted])).not.toContain(key)
  expect((await bare.raw("pua_screen_frame", { key })).structuredContent.by_person).toBe(false)
})
