import { describe, expect, it } from "vitest"
import { aimAt } from "../../src/screen/cover/aim.ts"
import { proxyOf } from "../../src/screen/cover/proxy.ts"
import type { Point } from "../../src/screen/geometry.ts"
import type { ScreenNode } from "../../src/screen/tree/node.ts"
import { lines, rig } from "../support/rig.ts"
import { app, cell, el, FULL, navigationBar, said, screenOf, table } from "../support/source.ts"

const hide = (source: string) => source.replaceAll(" x=", ' visible="false" x=')
const view = (...children: Array<string>) => el("Other", "", FULL, ...children)
const rows = (count: number) => Array.from({ length: count }, (_, at) => cell(103 + at * 50, `Row ${at}`))
const footBar = (type: string, label: string) => el(type, "", [0, 769, 393, 83], el("Button", label, [10, 773, 80, 44]))
const inTurn = (type: string, box: [number, number, number, number]) => hide(el(type, "Old", box)) + el(type, "New", box)
const NEW = el("StaticText", "New", [20, 300, 200, 30])

describe("what is in the tree and is not drawn", () => {
  it.each(
    Object.entries({
      "a page under a picture": app(hide(view(el("Button", "Old", [20, 300, 200, 44]))), view(el("Image", "New", FULL))),
      "a page of pictures under a sheet": app(hide(view(el("Image", "Old", [0, 200, 130, 130]))), view(NEW)),
      "a button in a row": app(table(el("Cell", "", [0, 300, 393, 50], inTurn("Button", [290, 305, 90, 40])))),
      "a text in a row": app(table(el("Cell", "", [0, 300, 393, 50], inTurn("StaticText", [16, 314, 90, 22])))),
      "a button in a navigation bar": app(navigationBar("Notes", inTurn("Button", [330, 59, 60, 44]))),
      "a hint near the top of a form": app(el("ScrollView", "", FULL, inTurn("StaticText", [20, 150, 300, 18]))),
      "the swipe action of a first row": app(
        table(
          el(
            "Other",
            "",
            [0, 110, 393, 60],
            hide(el("Button", "Old", [313, 110, 80, 60])),
            el("Other", "", [0, 110, 393, 60], el("StaticText", "New", [16, 120, 200, 22]))
          )
        )
      ),
      "a tab bar under a toolbar": app(table(...rows(3)), hide(footBar("TabBar", "Old")), footBar("Toolbar", "New")),
      "a tab bar beside a covered page": app(
        view(hide(view(el("Button", "Row", [20, 400, 200, 44]))), hide(footBar("TabBar", "Old")), view(NEW))
      )
    })
  )("has no line and meets no condition: %s", async (_, source) => {
    const { call } = await rig({ source })
    const { outline } = await call("pua_observe")
    const isSeen = async (label: string) => (await call("pua_wait", { selector: { label }, timeout_seconds: 0 })).verified
    expect([outline.includes("Old"), outline.includes("New")]).toEqual([false, true])
    expect([await isSeen("Old"), await isSeen("New")]).toEqual([undefined, true])
  })

  it("knows a panel that begins in the upper half of a row", async () => {
    const panel = el(
      "Other",
      "",
      [0, 520, 393, 332],
      el("StaticText", "Playing", [20, 540, 200, 30]),
      el("Button", "Pause", [170, 660, 60, 60])
    )
    const source = app(table(...rows(14).map((row, at) => (at > 8 ? hide(row) : row))), panel)
    const { call } = await rig({ source })
    expect(lines(await call("pua_observe")).find((line) => line.includes("Row 10"))).toMatch(/\[covered]$/)
  })
})

describe("what is hit-tested for a target with something else on its centre", () => {
  const FLOATING = el("Button", "New", [160, 600, 72, 56])
  const proxyFor = (source: string, isTarget: (node: ScreenNode) => boolean) => {
    const screen = screenOf(source)
    const node = screen.tree.nodes.find(isTarget)!
    const { point } = aimAt(screen, node) as { point: Point }
    const proxy = proxyOf(screen, node, point)
    return { point, proxy: proxy && screen.lineOf(proxy)?.texts[0]?.text }
  }
  const isRowTen = ({ rect, type }: ScreenNode) => type === "Cell" && rect.y === 603

  it("is the next row, beside a floating button", () => {
    expect(proxyFor(app(table(...rows(12)), FLOATING), isRowTen)).toEqual({ point: { x: 312.5, y: 628 }, proxy: "Row 11" })
  })

  it("is nothing else where a view may lie under the finger too", () => {
    const toast = el("Other", "", [0, 600, 393, 56], FLOATING)
    expect(proxyFor(app(table(...rows(12)), toast), isRowTen).proxy).toBeUndefined()
  })

  it("is the rest of the paragraph, for a link that wraps", () => {
    const paragraph = [
      el("StaticText", "Please read the", [20, 300, 250, 22]),
      el("Link", "rules of the house", [20, 300, 340, 44]),
      el("StaticText", "before you come.", [110, 322, 150, 22])
    ]
    expect(proxyFor(app(el("WebView", "", FULL, ...paragraph)), ({ type }) => type === "Link")).toEqual({
      point: { x: 28, y: 334 },
      proxy: "before you come."
    })
  })
})

describe("lines", () => {
  const web = (...children: Array<string>) => app(el("WebView", "", FULL, ...children))

  it("say a web control's doubled label once, and keep a name that is drawn twice", () => {
    const band = el("Link", "Duran Duran", [20, 300, 120, 22], el("StaticText", "Duran Duran", [20, 300, 120, 22]))
    expect(said(web(el("Button", "Open menu Open menu", [20, 200, 44, 44]), band))).toEqual([
      "button Open menu",
      "link Duran Duran"
    ])
  })

  it("give each field of two columns the caption above it", () => {
    const captions = ["City", "Postcode"].map((label, at) => el("StaticText", label, [16 + at * 184, 205, 80, 20]))
    const fields = [0, 1].map((at) => el("TextField", "", [16 + at * 184, 230, 170, 44]))
    expect(said(web(...captions, ...fields))).toEqual(["field City [empty]", "field Postcode [empty]"])
  })

  it("call a row with a tick selected", () => {
    const task = (name: string) => app(table(el("Cell", "Milk", [0, 200, 393, 50], el("Image", { name }, [350, 214, 22, 22]))))
    expect([said(task("circle")), said(task("checkmark.circle.fill"))]).toEqual([["cell Milk"], ["cell Milk [selected]"]])
  })
})
