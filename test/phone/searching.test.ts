import { readFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import {
  box,
  button,
  cell,
  fieldRow,
  group,
  node,
  type Page,
  type Row,
  row,
  text,
  type View
} from "../../src/virtual/builders.ts"
import { type Caller, staged as stagedWithPictures } from "../proof/stage.ts"

const numbered = (count: number, word = "Row") => Array.from({ length: count }, (_, at) => row(`${word} ${at}`))
const through = (label: string, more: object = {}) => ({ selector: { label }, through_list: true, ...more })

/** The picture that comes with each error takes most of the time. */
const staged = async (page: Page) => {
  const made = await stagedWithPictures(page)
  made.phone.fault("GET /screenshot", "error", { times: Infinity })
  return made
}

/** Calls what an error advises. */
const follow = (call: Caller, { error: { recovery } }: any) => call(recovery.next_tool, recovery.next_arguments)

/** A carousel that keeps only the cards near the screen in the tree. */
const strip = (word: string, count: number, width = 130, height = 90): Row => {
  let offset = 0
  return {
    height,
    draw: (rect) => {
      const cards = Array.from({ length: count }, (_, at) => box(at * width - offset, rect.y, width - 8, height)).flatMap(
        (card, at) =>
          card.x + card.width > 0 && card.x < rect.width
            ? cell(card, [text(`${word} ${at}`, box(card.x + 4, card.y + 8, 100, 20))])
            : []
      )
      const onSwipe: View["onSwipe"] = (_, { distance }) =>
        void (offset = Math.max(0, Math.min(count * width - rect.width, offset - distance + 10 * Math.sign(distance))))
      return group("CollectionView", rect, cards, { clips: true, onSwipe })
    }
  }
}

describe("a row under something that the app draws", () => {
  const bars: Record<string, View> = {
    "a bar with a button": group("Other", box(0, 470, 320, 98), [button("Basket", box(16, 480, 288, 44))], { solid: true }),
    "a bar of words": group("Other", box(0, 470, 320, 98), [text("Total 12.00", box(16, 490, 200, 20))], { solid: true }),
    "a view that says nothing": node("Other", box(0, 470, 320, 98), { solid: true })
  }

  it.each(Object.keys(bars))("is brought clear of %s, by a drag that does not start on it", async (name) => {
    const { phone, call } = await staged({ title: "Shop", rows: numbered(30), nodes: [bars[name]!] })
    const label = "Row 10"
    expect((await call("pua_tap", { selector: { label } })).error.code).toBe("occluded_target")
    const found = await call("pua_scroll_find", through(label))
    expect(found).toMatchObject({ verified: true })
    await call("pua_tap", { selector: { label } })
    expect(phone.touches.at(-1)).toMatchObject({ kind: "tap", rowTexts: [label] })
    expect(phone.touches[0]!.rowTexts).not.toEqual([])
  })

  it("is not dragged if the whole list is covered", async () => {
    const { phone, call } = await staged({
      title: "Shop",
      rows: numbered(30),
      nodes: [node("Other", box(0, 0, 320, 568), { solid: true })]
    })
    const { error } = await call("pua_scroll_find", through("Row 3"))
    expect([error.code, error.recovery.next_tool, phone.touches]).toEqual(["occluded_target", "pua_observe", []])
  })
})

describe("carousels in a list", () => {
  const page = () => ({ title: "Store", rows: [...numbered(2), strip("Game", 9), strip("Book", 9), ...numbered(20, "Item")] })

  it("are searched one after another, and the rows around them are not swiped", async () => {
    const { phone, call } = await staged(page())
    expect(await call("pua_scroll_find", through("Book 7", { direction: "left" }))).toMatchObject({ verified: true })
    expect(phone.touches.filter(({ rowTexts }) => /Row|Item/.test(rowTexts.join()))).toEqual([])
  })

  it("give way to the list for a search downwards, even where they fill the screen", async () => {
    const { call } = await staged({ title: "Store", rows: ["A", "B", "C", "D", "E"].map((word) => strip(word, 6, 130, 240)) })
    expect(await call("pua_scroll_find", through("E 1"))).toMatchObject({ verified: true })
  })

  it.each([130, 290])("are exported sideways, with cards %i points wide, across calls", async (width) => {
    const { call } = await staged({ title: "Store", rows: [strip("Card", 7, width, 200)] })
    const parts = [await call("pua_collect_list", { max_pages: 2 })]
    while (parts.at(-1).continue_token)
      parts.push(await call("pua_collect_list", { continue_token: parts.at(-1).continue_token }))
    expect(parts.flatMap(({ rows }) => rows).map(({ texts }) => texts[0])).toEqual(
      [0, 1, 2, 3, 4, 5, 6].map((at) => `Card ${at}`)
    )
    expect(parts.at(-1).complete).toBe(true)
  })
})

describe("the Home Screen", () => {
  const home = async (shown: number) => {
    const pages = [["Clock", "Maps"], ["Weather"], ["Books"]]
    const state = { shown }
    const icon = (label: string, at: number, page: number) =>
      node("Icon", page === state.shown ? box(30 + 90 * at, 80, 64, 86) : box(0, 0, 0, 0), { label })
    const nodes = () => [
      group(
        "Other",
        box(0, 0, 320, 568),
        [
          ...pages.map((labels, page) =>
            group(
              "Icon",
              box(0, 0, 0, 0),
              labels.map((label, at) => icon(label, at, page))
            )
          ),
          node("PageIndicator", box(120, 430, 80, 26), { value: `page ${state.shown + 1} of 3` }),
          ...["Phone", "Mail", "Music"].map((label, at) => node("Icon", box(30 + 90 * at, 470, 64, 64), { label }))
        ],
        { solid: true, onSwipe: (_, { distance, flick }) => void (state.shown -= flick ? Math.sign(distance) : 0) }
      )
    ]
    return { state, ...(await staged({ title: "Home", bare: true, nodes })) }
  }

  it.each([
    [0, "Books", 2],
    [2, "Maps", 0]
  ])("is turned from page %i to %s, with no direction given", async (from, label, to) => {
    const { call, state } = await home(from)
    expect([(await call("pua_scroll_find", through(label))).swipes, state.shown]).toEqual([2, to])
  })

  it("is not turned past its last page", async () => {
    const { call, state } = await home(0)
    const { error } = await call("pua_scroll_find", through("Nothing", { direction: "left" }))
    expect([error.stop_reason, state.shown]).toEqual(["end_of_list", 2])
  })
})

describe("with the keyboard up", () => {
  const typing = async () => {
    const made = await staged({ title: "Form", rows: [fieldRow({ key: "name", label: "Name" }), ...numbered(30)] })
    await made.call("pua_tap", { selector: { label: "Name" } })
    made.phone.clearLogs()
    return made
  }

  it.each([
    ["pua_swipe", {}, false],
    ["pua_swipe", {}, true],
    ["pua_swipe", { region: { x: 0, y: 100, width: 320, height: 468 } }, false],
    ["pua_scroll_find", { selector: { label: "Row 20" } }, false],
    ["pua_scroll_find", through("Row 6"), false],
    ["pua_collect_list", { max_pages: 3 }, false]
  ])("%s %j drags the list (observed first: %s)", async (tool, input, observed) => {
    const { phone, call } = await typing()
    if (observed) await call("pua_observe")
    await call(tool, input)
    expect(phone.touches).not.toEqual([])
    expect(phone.touches.filter(({ control }) => control?.type !== "Cell" && control?.type !== "TextField")).toEqual([])
  })

  it("a region under it is refused, and the advice is to hide it", async () => {
    const { phone, call } = await typing()
    const { error } = await call("pua_swipe", { region: { x: 0, y: 400, width: 320, height: 150 } })
    expect(error).toMatchObject({ code: "blocked_scroll_region", recovery: { next_arguments: { action: "hide_keyboard" } } })
    expect(phone.touches).toEqual([])
  })
})

it("a swipe is not made across an alert that has been seen", async () => {
  const { phone, call } = await staged({ title: "List", rows: numbered(30) })
  phone.showAlert({ title: "Stop" })
  await call("pua_observe")
  const refused = await call("pua_swipe")
  expect([refused.error.code, phone.touches]).toEqual(["modal_requires_region", []])
  expect((await follow(call, refused)).alert.buttons).toEqual(["OK"])
})

describe("the advice of a search", () => {
  it("leads from one swipe through the rest of the list, and back to a row above", async () => {
    const { call, device } = await staged({ title: "List", reuse: true, rows: numbered(40) })
    device.visit.offset = 500
    const once = await call("pua_scroll_find", { selector: { label: "Row 1" } })
    const toTheEnd = await follow(call, once)
    expect(toTheEnd.error).toMatchObject({ stop_reason: "end_of_list" })
    expect(await follow(call, toTheEnd)).toMatchObject({ verified: true })
  })

  it("ends once the whole list has been seen", async () => {
    const { call, device } = await staged({ title: "List", reuse: true, rows: numbered(25) })
    device.visit.offset = 300
    const back = await follow(call, await call("pua_scroll_find", through("Nothing")))
    expect([back.error.code, back.error.recovery.next_tool]).toEqual(["search_exhausted", "pua_observe"])
  })
})

it("a search waits for the rows that are loading at the end of the list", async () => {
  let reads = 0
  const loading: Row = { height: 44, draw: (rect) => text("Loading…", rect) }
  const { phone, call } = await staged({ title: "List", rows: () => (reads > 9 ? numbered(30) : [...numbered(12), loading]) })
  phone.onRequest(({ route }) => void (reads += Number(route === "GET /source")))
  expect(await call("pua_scroll_find", through("Row 25"))).toMatchObject({ verified: true })
})

it("the buttons of a sheet that does not scroll are never dragged over", async () => {
  const { phone, call } = await staged({ title: "List", rows: numbered(30) })
  phone.showAlert({ title: "Photo", sheet: true, buttons: ["Keep", "Delete", "Cancel"] })
  const calls = [await call("pua_scroll_find", through("Share")), await call("pua_scroll_find", { selector: { label: "Share" } })]
  expect([...calls, await call("pua_collect_list")].map(({ error }) => error.recovery.next_tool)).toEqual(
    Array(3).fill("pua_alert")
  )
  expect(phone.touches).toEqual([])
})

it("an export with row_type says that it skipped rows, and one without keeps its columns across calls", async () => {
  const line = (at: number): Row => ({
    height: 50,
    draw: (rect) =>
      group(at === 3 ? "Other" : "Cell", rect, [
        text(`Shop ${at}`, box(16, rect.y + 14, 100, 20)),
        text("5.00", box(at % 2 === 0 ? 150 : 240, rect.y + 14, 60, 20))
      ])
  })
  const { call } = await staged({ title: "Book", reuse: true, rows: Array.from({ length: 20 }, (_, at) => line(at)) })
  const { continue_token } = await call("pua_collect_list", { save_as: "csv", max_pages: 2 })
  const { complete, path } = await call("pua_collect_list", { continue_token, max_pages: 9 })
  const expected = Array.from({ length: 20 }, (_, at) => (at % 2 === 0 ? `Shop ${at},5.00,` : `Shop ${at},,5.00`))
  expect([complete, readFileSync(path, "utf8").trim().split("\n").slice(1)]).toEqual([true, expected])
  expect(await call("pua_collect_list", { row_type: "Cell", from_top: true })).toMatchObject({
    complete: false,
    row_count: 19,
    limitations: [expect.stringContaining("type Other were skipped")]
  })
})
