import { describe, expect, it } from "vitest"
import { countsAPart } from "../../src/screen/lists/wording.ts"
import { type Cause, mayHaveScrolledAway, tracesAfter } from "../../src/screen/match/scrolled-away.ts"
import { box, button } from "../../src/virtual/builders.ts"
import { rig } from "../support/rig.ts"
import { app, cell, el, navigationBar, screenOf, table } from "../support/source.ts"

describe("a row that a list lacks after a drag", () => {
  const ALL = Array.from({ length: 30 }, (_, at) => at)
  const inbox = (shown: Array<number>, title = "Inbox") =>
    screenOf(app(navigationBar(title), table(...shown.slice(0, 15).map((nth, at) => cell(103 + at * 50, `Mail ${nth}`)))))
  const isAway = (nth: number, cause: Cause, after: ReturnType<typeof inbox>) => {
    const traces = tracesAfter(tracesAfter(undefined, inbox(ALL), "unknown"), after, cause)
    return mayHaveScrolledAway(traces, new Map(), after, { label: `Mail ${nth}` })
  }

  it.each([
    [0, "left"],
    [2, "left"],
    [0, "down"],
    [2, "down"]
  ] as const)("has gone if the others closed up: row %i, finger %s", (nth, cause) => {
    expect(isAway(nth, cause, inbox(ALL.toSpliced(nth, 1)))).toBe(false)
  })

  it("has not gone if the list followed the finger, even by just one row", () => {
    expect(isAway(0, "up", inbox(ALL.slice(1)))).toBe(true)
  })

  it("has not gone if the page changed its title as it scrolled", () => {
    expect(isAway(1, "up", inbox(ALL.slice(8), "March"))).toBe(true)
  })

  it("has gone if the drag led to another page", () => {
    expect(isAway(1, "right", inbox(ALL.slice(15), "Archive"))).toBe(false)
  })
})

it("does not call a screen unchanged on which only a symbol changed", async () => {
  const { call, phone } = await rig()
  let name = "heart"
  phone.show({
    title: "Song",
    nodes: () => [
      button("Like", box(20, 300, 200, 44), () => (name = "heart.fill")),
      { type: "Image", name, rect: box(300, 314, 16, 16) }
    ]
  })
  await call("pua_observe")
  const like = async () => (await call("pua_tap", { selector: { label: "Like" }, observe: "diff" })).observation
  const first = await like()
  expect([first.diff, first.unchanged, (await like()).unchanged]).toEqual([undefined, undefined, true])
})

it("does not touch, in a step, the text of a plain view that is disabled", async () => {
  const source = app(el("Other", { enabled: false }, [20, 300, 353, 44], el("StaticText", "Pay", [170, 310, 40, 22])))
  const { call, writes } = await rig({ source })
  const { error } = await call("pua_batch", { steps: [{ op: "tap", args: { selector: { label: "Pay" } } }] })
  expect([error.code, writes()]).toEqual(["disabled_target", []])
})

it("knows a count of some of a list's rows from any other count", () => {
  const parts = ["20 of 134 transactions", "1-25 of 120", "You’ve viewed 24 of 96 products", "Page 1 of 5"]
  const others = ["134 of 134 transactions", "3 of 5", "4 out of 5 stars", "2 of 7 done"]
  expect([parts.filter(countsAPart), others.filter(countsAPart)]).toEqual([parts, []])
})
