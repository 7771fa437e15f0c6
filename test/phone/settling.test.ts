import { describe, expect, it } from "vitest"
import { row } from "../../src/virtual/virtual-phone.ts"
import { APPS, rig } from "../support/rig.ts"

describe("a page that loads in two goes", () => {
  /** Its first half shows `after` so long, and stands for 450 ms before a row is put above it. */
  const loading = async (after: number) => {
    const made = await rig({ transitionMs: 0 })
    let tappedAt = Infinity
    const since = () => made.phone.now() - tappedAt - after
    const page = { title: "Inbox", rows: () => (since() < 0 ? [] : since() < 450 ? [row("Old")] : [row("New"), row("Old")]) }
    made.phone.show({ title: "Start", rows: [row("Open", { onTap: (ui) => ((tappedAt = made.phone.now()), ui.push(page)) })] })
    return made
  }

  it.each([0, 150, 300, 450, 600])("is observed whole (first half after %i ms)", async (after) => {
    const { call } = await loading(after)
    expect((await call("pua_tap", { selector: { label: "Open" }, observe: "tree" })).observation.outline).toMatch(/New[^]*Old/)
  })

  it.each([0, 150, 300, 450, 600])("has the right row tapped (first half after %i ms)", async (after) => {
    const { call, phone } = await loading(after)
    await call("pua_batch", { steps: ["Open", "Old"].map((label) => ({ op: "tap", args: { selector: { label } } })) })
    expect(phone.touches.map(({ rowTexts }) => rowTexts)).toEqual([["Open"], ["Old"]])
  })
})

it.each([{ selector: { label: "Add" } }, { x: 360, y: 76 }])(
  "a tap waits for an app's opening zoom, in another process too: %j",
  async (target) => {
    const { call, library, phone } = await rig({ transitionMs: 0 })
    await call("pua_observe")
    await call("pua_launch_app", { bundle_id: APPS.clock })
    await library().call("pua_tap", target)
    expect(phone.touches).toMatchObject([{ control: { label: "Add" } }])
  }
)

it("a bar's button that wobbles by a point is at rest, and is found at the first try", async () => {
  const { call, phone, routes } = await rig({ app: APPS.settings, quirks: ["wobble"] })
  const { observation } = await call("pua_tap", { selector: { label: "General" }, observe: "tree" })
  expect(observation.settled).toBeUndefined()
  await call("pua_tap", { selector: { name: "BackButton" } })
  phone.clearLogs()
  await call("pua_batch", {
    steps: [{ label: "General" }, { name: "BackButton" }].map((selector) => ({ op: "tap", args: { selector } }))
  })
  expect([phone.state.page, routes().filter((route) => route === "POST /elements").length]).toEqual(["Settings", 2])
})

it("a list that still coasts is not tapped", async () => {
  const { call, phone } = await rig({ app: APPS.feed, feedNodes: 400 })
  await call("pua_gesture", { kind: "drag", x: 200, y: 600, to_x: 200, to_y: 400, duration: 0.1 })
  phone.state.quirks.push("glideFlings")
  await call("pua_swipe")
  await call("pua_tap", {
    selector: { ref: /(\w+) cell .*\n.*\n.*\n.*$/.exec((await call("pua_observe")).outline)?.[1] ?? "none" }
  })
  expect(phone.touches.filter(({ kind }) => kind === "tap").map(({ moving }) => moving)).toEqual([false])
})

describe("a heavy page", () => {
  const scrolled = async (before: (phone: any) => unknown = () => {}) => {
    const made = await rig({ app: APPS.feed })
    await made.call("pua_tap", { selector: { label: "Post 1" }, observe: "tree" })
    made.phone.clearLogs()
    before(made.phone)
    const { observation } = await made.call("pua_tap", { selector: { name: "BackButton" }, observe: "tree" })
    expect([observation.outline, observation.settled]).toEqual([expect.stringContaining("Post 3"), undefined])
    return made.routes().filter((route) => route === "GET /source").length
  }

  it("is read once, when pictures say that it has stopped", async () => expect(await scrolled()).toBe(1))

  it("is settled on reads where pictures fail", async () =>
    expect(await scrolled((phone) => phone.fault("GET /screenshot", "error", { times: Infinity }))).toBe(2))
})
