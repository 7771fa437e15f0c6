import { describe, expect, it } from "vitest"
import { box, cell, header, type Row, text } from "../../src/virtual/builders.ts"
import { rig } from "../support/rig.ts"

const titles = (count: number) => Array.from({ length: count }, (_, at) => `Title ${at}`)

/** `offScreen` gives what the tree says of a row that is not drawn. */
const rowOf = (title: string, offScreen = (own: string) => own): Row => ({
  height: 60,
  draw: (rect) => {
    const words = rect.y + rect.height > 0 && rect.y < 852 ? title : offScreen(title)
    return cell(rect, words === "" ? [] : [text(words, box(16, rect.y + 10, 200, 22))])
  }
})

/** A list that keeps all of its rows in the tree. */
const listOf = async (rows: () => ReadonlyArray<Row>, options: Parameters<typeof rig>[0] = {}) => {
  const started = await rig(options)
  const { phone, call } = started
  phone.show({ title: "Books", rows })
  return {
    ...started,
    flings: () => phone.touches.filter(({ speed = 0 }) => speed > 300).length,
    find: (label: string) => call("pua_scroll_find", { selector: { label }, through_list: true }),
    exported: async (input = {}) => {
      const result = await call("pua_collect_list", { max_pages: 200, ...input })
      return { ...result, titles: result.rows.map(({ texts }: any) => texts[0]) }
    }
  }
}

describe("a search for a row that the tree has", () => {
  it("crosses many screens in a few strokes, either way, and the tap waits for the list to stop", async () => {
    const { call, phone, find } = await listOf(() => titles(120).map((title) => rowOf(title)))
    expect((await find("Title 100")).swipes).toBeLessThanOrEqual(3)
    expect((await find("Title 20")).swipes).toBeLessThanOrEqual(3)
    await call("pua_tap", { selector: { label: "Title 20" } })
    expect(phone.touches.at(-1)).toMatchObject({ kind: "tap", rowTexts: ["Title 20"] })
    expect(phone.touches.filter(({ moving }) => moving)).toEqual([])
  })

  it("glides where the wait for a fling would take longer", async () => {
    const { find, flings } = await listOf(() => titles(120).map((title) => rowOf(title)))
    expect([(await find("Title 32")).verified, flings()]).toEqual([true, 0])
  })

  it("goes back, and flings no more in that app, if the row leaves the tree on the way", async () => {
    const list = await listOf(() => titles(90).map((title) => rowOf(title, (own) => (list?.phone.touches.length ? "" : own))))
    expect(await list.find("Title 44")).toMatchObject({ verified: true })
    expect(await list.find("Title 89")).toMatchObject({ verified: true })
    expect(list.flings()).toBe(1)
  })
})

describe("an export of a list whose tree has every row", () => {
  it("takes the rows that fly past from the tree, with their sections and their equals", async () => {
    const all = titles(100).map((title, at) => (at > 40 && at < 60 ? "Equal" : title))
    const rows = all.flatMap((title, at) => [...(at % 25 === 0 ? [header(`Shelf ${at / 25}`)] : []), rowOf(title)])
    const { exported, phone } = await listOf(() => rows)
    const result = await exported()
    expect([result.complete, result.titles]).toEqual([true, all])
    expect(result.rows.map(({ section }: any) => section)).toEqual(all.map((_, at) => `Shelf ${Math.floor(at / 25)}`))
    expect(phone.touches.length).toBeLessThanOrEqual(5)
    expect(result.page_count).toBeGreaterThanOrEqual(8)
  })

  it("keeps to max_pages", async () => {
    const { exported, flings } = await listOf(() => titles(100).map((title) => rowOf(title)))
    expect([await exported({ max_pages: 5 }), flings()]).toMatchObject([{ stop_reason: "page_budget", page_count: 5 }, 0])
  })

  it.each([
    ["blank", () => ""],
    ["not the ones that are then drawn", (own: string) => `Old ${own}`]
  ])("is read page by page if the rows off screen are %s", async (_, offScreen) => {
    const { exported, flings } = await listOf(() => titles(70).map((title) => rowOf(title, offScreen)))
    expect([(await exported()).titles, flings()]).toEqual([titles(70), 0])
  })

  it("goes back for the rows that flew past, if the tree proves wrong only further on", async () => {
    const late = (own: string) => `Pending ${own}`
    const { exported, flings } = await listOf(() => titles(80).map((title, at) => rowOf(title, at > 35 ? late : undefined)))
    expect([(await exported()).titles, flings()]).toEqual([titles(80), 1])
  })

  it("drags no further once an alert has come up", async () => {
    const { exported, phone, flings } = await listOf(() => titles(120).map((title) => rowOf(title)))
    const stop = phone.onRequest(() => {
      if (flings() === 0) return
      phone.showAlert({ title: "Offline", buttons: ["OK"] })
      stop()
    })
    const result = await exported()
    expect([result.complete, result.stop_reason, phone.touches.length]).toEqual([false, "scroll_context_changed", 2])
    expect(result.titles).toEqual(titles(result.titles.length))
  })
})
