// The real engine, on the virtual phone's pictures. The tests share one worker.
import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { shape } from "../../src/virtual/ui/nodes.ts"
import { box, type Page, type View } from "../../src/virtual/ui/view.ts"
import { lines, refOf, rig } from "../support/rig.ts"

const GAME = "com.example.game"
const said = (observation: any) => lines(observation).map((line) => line.slice(line.indexOf(" ") + 1))
const words = (text: string, x: number, y: number, more: Partial<View> = {}): View => ({
  ...shape(box(x, y, 393 - x, 30), { text, size: 20 }),
  ...more
})
const canvas = (...nodes: Array<View>): Page => ({ title: "Canvas", bare: true, nodes })
const start = () => rig({ app: GAME, ocr: true })

describe("a game with no tree", () => {
  it("is read in order, played by ref and label, and replayed from its recording", async () => {
    const { call, phone } = await start()
    const menu = await call("pua_observe")
    expect(said(menu)).toEqual(["ocr Gem Cave", "ocr Play", "ocr Levels", "ocr Shop"])
    expect(menu).toMatchObject({ evidence: "picture", unreadable: true })
    expect(menu.image).toBeUndefined()

    const dig = { op: "tap", args: { selector: { label: "DIGHERE" } } }
    const played = await call("pua_batch", {
      steps: [{ op: "tap", args: { selector: { ref: refOf(menu, "Play") } } }, dig, dig]
    })
    expect(played.error).toBeUndefined()
    const won = await call("pua_tap", { selector: { label: "Dig here" }, expect: { label_contains: "10 gems" }, observe: "diff" })
    expect(won).toMatchObject({ verified: true, evidence: "picture", postcondition: { evidence: "picture" } })
    expect(won.observation.diff ?? won.observation.outline).toContain("You found 10 gems")

    await call("pua_tap", { selector: { label: "Back" } })
    const saved = await call("pua_flow", { action: "save", name: "dig" })
    expect(readFileSync(saved.path, "utf8")).toContain("Play")
    expect((await call("pua_flow", { action: "run", name: "dig" })).error).toBeUndefined()
    expect(phone.state.game.gems).toBe(20)
  })

  it("holds a purchase, by label and at the very edge of its button, and leaves Back free", async () => {
    const { call, phone } = await start()
    await call("pua_tap", { selector: { label: "Shop" } })
    for (const target of [{ selector: { label: "Buy 500 gems $4.99" } }, { x: 196, y: 207 }, { x: 28, y: 182 }])
      expect((await call("pua_tap", target)).error).toMatchObject({ code: "approval_required" })
    expect(phone.state.payments).toBe(0)
    expect(await call("pua_tap", { selector: { label: "Back" }, expect: { label: "Play" } })).toMatchObject({ verified: true })
  })

  it("is searched by swipes, and never proves a text gone", async () => {
    const { call, phone } = await start()
    await call("pua_tap", { selector: { label: "Levels" } })
    const found = await call("pua_scroll_find", { selector: { label: "Level 17" }, through_list: true })
    expect(found).toMatchObject({ verified: true, evidence: "picture" })
    const end = await call("pua_scroll_find", { selector: { label: "Level 99" }, through_list: true })
    expect(end.error).toMatchObject({ stop_reason: "end_of_list", observation: { outline: expect.stringContaining("Level 20") } })
    await call("pua_tap", { selector: { label: "Level 19" } })
    expect(phone.state.page).toBe("Level 19")
    const { error } = await call("pua_wait", { selector: { label: "Shop" }, gone: true, timeout_seconds: 0 })
    expect(error).toMatchObject({ code: "postcondition_failed", message: expect.stringContaining("nothing is proved absent") })
  })

  it.each([
    ["has moved", canvas(words("Start", 40, 330))],
    ["says something else", canvas(words("Erase", 40, 300))],
    ["has been dimmed", canvas(words("Start", 40, 300), shape(box(0, 0, 393, 852), { fill: "#00000050" }))]
  ])("is not touched where the last screenshot shows that the text %s", async (_, after) => {
    const { call, phone } = await start()
    const before = canvas(words("Start", 40, 300))
    phone.show(before)
    await call("pua_observe")
    // Each read sees the first page, and each confirmation the second.
    phone.onRequest(({ route }) => {
      if (route.includes("/source")) phone.show(before)
      if (route.includes("/wda/apps/list")) phone.show(after)
    })
    expect((await call("pua_tap", { selector: { label: "Start" } })).error).toMatchObject({ code: "stale_observation" })
    expect(phone.touches).toEqual([])
  })

  it("pauses for the owner at a PIN pad", async () => {
    const { call, phone } = await start()
    const keys = [..."123456789"].map((digit, at) => words(digit, 80 + (at % 3) * 110, 400 + Math.floor(at / 3) * 90))
    phone.show(canvas(words("Enter your PIN", 120, 150), ...keys))
    expect((await call("pua_tap", { x: 196, y: 505 })).error).toMatchObject({ code: "not_editable", secure_field: true })
    expect(phone.touches).toEqual([])
  })
})

it("adds on request only what a tree lacks, for any process to tap, until the page is observed without", async () => {
  const { call, phone, library } = await rig({ ocr: true })
  const drawn = words("Claim reward", 40, 400, { onTap: ({ state }) => state.game.gems++ })
  phone.show({ title: "Rewards", action: { label: "Done" }, nodes: [drawn] })
  const plain = said(await call("pua_observe"))
  const added = await call("pua_observe", { ocr: true })
  expect(said(added)).toEqual([...plain, "ocr Claim reward"])
  const other = library()
  expect(await other.call("pua_tap", { selector: { ref: refOf(added, "Claim") } })).toMatchObject({ evidence: "picture" })
  expect((await other.call("pua_tap", { selector: { label: "Done" } })).evidence).toBeUndefined()
  const saved = await other.call("pua_flow", { action: "save", name: "claim" })
  expect(saved.error).toBeUndefined()
  expect(said(await other.call("pua_observe"))).toEqual(plain)
  expect((await other.call("pua_flow", { action: "run", name: "claim" })).error).toBeUndefined()
  expect(phone.state.game.gems).toBe(2)
})
