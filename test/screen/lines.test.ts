import { Either } from "effect"
import { describe, expect, it } from "vitest"
import { aimAt } from "../../src/screen/cover/aim.ts"
import { chooseAmong } from "../../src/screen/match/choose.ts"
import { matchNodes } from "../../src/screen/match/match.ts"
import { outline } from "../../src/screen/outline/outline.ts"
import { toScreen } from "../../src/screen/screen.ts"
import { withWidgetsPlaced } from "../../src/screen/tree/frames.ts"
import { isField } from "../../src/screen/tree/node.ts"
import { parseSource } from "../../src/screen/tree/parse.ts"
import { app, cell, el, FULL, navigationBar, outlineOf, said, screenOf, table } from "../support/source.ts"

type Box = Parameters<typeof el>[2]

const text = (label: string, box: Box, more = {}) => el("StaticText", { label, ...more }, box)
const web = (...children: Array<string>) => app(el("WebView", "", FULL, ...children))
const link = (label: string, box: Box, more = {}) => el("Link", { label, ...more }, box, text(label, box, more))

const aim = (source: string, label: string): any => {
  const screen = screenOf(source)
  return aimAt(screen, matchNodes(screen, { label })[0]!)
}

const chosen = (source: string, selector: object, prefer: (node: any) => boolean = () => false) => {
  const screen = screenOf(source)
  const choice = chooseAmong(screen, matchNodes(screen, selector), selector, prefer)
  return choice.outcome === "chosen" ? `${choice.among[0]!.type} ${choice.among[0]!.rect.y}` : choice.outcome
}

describe("what no person reads", () => {
  it("has no scroll bars, in any language or in a wrapper's label", () => {
    const bars = ["Vertical scroll bar, 2 pages", "Barre de défilement verticale, 2 pages"]
    const rows = el("Other", "Inbox", [0, 100, 393, 60])
    for (const label of bars) {
      const list = el("Other", `Inbox ${label}`, FULL, rows, el("Other", { label, value: "0%" }, [358, 95, 32, 700]))
      expect(said(app(el("ScrollView", "", FULL, list)))).toEqual(["item Inbox"])
    }
  })

  it("has no symbol, dimming view, stopped spinner or path", () => {
    const source = app(
      el("Image", { name: "AdditionalDimmingOverlay" }, [0, 700, 393, 152]),
      el("Image", "star.circle.fill", [20, 120, 30, 30]),
      el("Image", "/var/mobile/cover.png", [20, 160, 90, 90]),
      el("ActivityIndicator", { label: "Progress halted", value: "0" }, [180, 300, 20, 20]),
      el(
        "Button",
        "Today",
        [20, 400, 90, 54],
        el("Image", { label: "brightness higher", name: "sun.max.fill" }, [50, 404, 28, 28])
      )
    )
    expect(said(source)).toEqual(["button Today"])
  })

  it("says a text once, and gives no heading's level or landmark", () => {
    const dictate = el("Button", "Dictate", [330, 600, 20, 22])
    const main = el(
      "Other",
      "main",
      [0, 100, 393, 400],
      link("News", [16, 110, 90, 30], { value: "2" }),
      text("Hello", [16, 200, 90, 20], { value: "Hello " })
    )
    expect(said(web(el("Other", "Daily", FULL, main, dictate, dictate)))).toEqual([
      "item Daily",
      "link News",
      "text Hello",
      "button Dictate"
    ])
  })

  it("keeps a tick that is the only sign of a choice", () => {
    const tick = el("Image", { label: "Selected", name: "checkmark" }, [340, 210, 20, 20])
    expect(said(app(el("Button", "Oat", [20, 200, 353, 44], tick)))).toEqual(["button Oat | Selected"])
  })
})

it("tells controls with no legible name apart", () => {
  const source = app(
    el("Button", "\uf104", [16, 60, 30, 34]),
    el("Button", { label: "\uf067", name: "add" }, [345, 60, 30, 34]),
    el("Button", { name: "cart-tab" }, [16, 200, 60, 40]),
    el("Button", "xmark.circle.fill", [16, 300, 60, 40]),
    el("Button", { name: "menu-tab" }, [0, 760, 130, 60]),
    text("Menu", [40, 796, 40, 12])
  )
  expect(said(source)).toEqual([
    "button \uf104 @31,77",
    "button \uf067 id=add @360,77",
    "button id=cart-tab @46,220",
    "button id=xmark.circle.fill @46,320",
    "button Menu"
  ])
  expect(chosen(source, { label: "Menu" })).toBe("Button 760")
})

it("lets a field answer to the caption above or beside it", () => {
  const source = app(
    text("Town", [20, 136, 60, 18]),
    text("(optional)", [90, 136, 60, 18]),
    el("TextField", { name: "form.town" }, [20, 160, 353, 34]),
    text("Postcode", [20, 228, 80, 18]),
    el("TextField", { placeholderValue: "AB1 2CD" }, [120, 220, 253, 34]),
    text("Alerts", [20, 306, 80, 18]),
    el("Switch", { value: "0" }, [320, 300, 51, 31])
  )
  expect(said(source)).toEqual([
    "text (optional)",
    "field Town [empty]",
    "text Postcode",
    "field hint=AB1 2CD @246,237 [empty]",
    "switch Alerts =off"
  ])
  expect(["Town", "Postcode"].map((label) => chosen(source, { label }, isField))).toEqual(["TextField 160", "TextField 220"])
  expect([chosen(source, { label: "Postcode", type: "field" }), chosen(source, { label: "Alerts" })]).toEqual([
    "TextField 220",
    "Switch 300"
  ])
})

it("reads a web table as rows, and a sentence as it comes", () => {
  const row = (y: number, club: string, points: string) => [
    text(`${y / 100}`, [15, y, 9, 16]),
    link(club, [60, y, 90, 16]),
    text(points, [240, y, 18, 16])
  ]
  const sentence = [text("See", [16, 400, 30, 20]), link("rules", [46, 400, 40, 20]), text("first", [86, 400, 40, 20])]
  expect(said(web(...row(100, "Reds", "12"), ...row(200, "Blues", "9"), ...sentence))).toEqual([
    "text 1 | Reds | 12",
    "link Reds",
    "text 2 | Blues | 9",
    "link Blues",
    "text See",
    "link rules",
    "text first"
  ])
})

it("keeps the bars and a map's card under the cap, at the cost of rows and pins", () => {
  const tabs = el("TabBar", "", [0, 769, 393, 83], el("Button", "Home", [0, 770, 90, 48]))
  const cut = (source: string) =>
    outline(screenOf(source), { maxLines: 4, includeHidden: false }).lines.map((line) => line.slice(5))
  const rows = Array.from({ length: 10 }, (_, at) => cell(110 + 50 * at, `Row ${at}`))
  expect(cut(app(navigationBar("Mail"), table(...rows), tabs))).toEqual(["title Mail", "cell Row 0", "cell Row 1", "button Home"])
  const pins = Array.from({ length: 30 }, (_, at) => el("Other", `Pin ${at}`, [(at * 37) % 360, 100 + at * 11, 30, 30]))
  const card = el(
    "ScrollView",
    "",
    [0, 500, 393, 352],
    text("Station", [16, 520, 90, 22]),
    el("Button", "Route", [16, 560, 361, 50])
  )
  expect(cut(app(...pins, card))).toEqual(["item Pin 0", "item Pin 1", "text Station", "button Route"])
})

it("counts only what can be scrolled to as lying beyond an edge", () => {
  const parked = el("Toolbar", "", [0, 852, 393, 44], el("Button", "Share", [16, 854, 44, 40]))
  expect(outlineOf(app(el("Button", "Cancel", [400, 100, 60, 30]), table(cell(200, "One")), parked)).note).toBe("")
})

it("matches texts as a person sees them, and a row by its line", () => {
  const labels = ["Don’t Save", "“Work”", "Wi‑Fi", "Pay\u00adment\u200d", "More…", "\uf013 Tools", "ＡＢＣ"]
  const source = app(
    table(...labels.map((label, at) => el("Button", label, [0, 100 + 50 * at, 393, 50])), cell(600, "06:30", "Weekdays"))
  )
  const typed = ["Don't Save", '"Work"', "Wi-Fi", "Payment", "More...", "Tools", "ABC"]
  expect(typed.map((label) => chosen(source, { label }))).toEqual(labels.map((_, at) => `Button ${100 + 50 * at}`))
  expect([chosen(source, { label: "06:30 | Weekdays" }), chosen(source, { label: "Dont Save" })]).toEqual(["Cell 600", "none"])
})

describe("covers", () => {
  it("include the strip of suggestions, the status bar, a pinned bar and a popover", () => {
    const keyboard = el(
      "Window",
      "",
      FULL,
      el("Other", { name: "SystemInputAssistantView" }, [0, 516, 393, 45]),
      el("Keyboard", "", [0, 561, 393, 233])
    )
    const under = el("Application", "Sample", FULL, el("Window", "", FULL, el("Button", "Send", [16, 520, 90, 36])), keyboard)
    expect([said(under), aim(under, "Send")]).toEqual([["button Send [covered]"], { coveredBy: "Keyboard" }])

    const bar = el("Other", "", [0, 730, 393, 122], el("Button", "Basket", [16, 740, 361, 56]))
    const pinned = app(table(cell(2, "Top"), cell(700, "Half"), cell(798, "Under")), bar)
    expect(said(pinned)).toEqual(["cell Top [covered]", "cell Half", "cell Under [covered]", "button Basket"])
    expect([aim(pinned, "Top"), aim(pinned, "Half").point.y < 730, aim(pinned, "Under")]).toEqual([
      { coveredBy: "StatusBar" },
      true,
      { coveredBy: "a pinned control" }
    ])

    const outside = el("Other", { label: "dismiss popup", name: "PopoverDismissRegion" }, FULL)
    const popover = app(
      table(cell(200, "Row")),
      outside,
      el("Other", "", [60, 400, 240, 120], el("Button", "Block", [76, 460, 208, 48]))
    )
    expect(said(popover)).toEqual(["item dismiss popup", "button Block", "cell Row [covered]"])
  })

  it("leave out rows that have collapsed onto one frame, and frames that are infinite", () => {
    const pile = ["A", "B", "C"].map((title) => cell(110, title))
    const endless = [1.79e308, 2_147_483_647, Infinity].map((size) => el("Button", "Endless", [0, 0, size, size]))
    expect(said(app(table(...pile, cell(300, "Drawn")), ...endless))).toEqual(["cell Drawn"])
  })
})

describe("the finger", () => {
  it("goes where no other control lies, or nowhere", () => {
    const row = el("Button", "Row", [20, 200, 353, 50])
    const across = (...boxes: Array<Box>) => app(row, ...boxes.map((box, at) => el("Button", `Other ${at}`, box)))
    expect(aim(across([20, 190, 200, 70], [200, 190, 130, 70]), "Row").point.x).toBeGreaterThan(330)
    expect(aim(across([10, 180, 380, 45], [10, 225, 380, 45]), "Row")).toEqual({ coveredBy: "another control" })
  })

  it("goes to the text of a link that wraps", () => {
    const source = web(
      text("An app is a", [16, 332, 254, 23]),
      link("computer program", [16, 332, 328, 51]),
      text("or", [80, 360, 25, 23]),
      link("tool", [104, 360, 155, 23])
    )
    const { x, y } = aim(source, "computer program").point
    expect([x > 16 && x < 80, y > 360 && y < 383]).toEqual([true, true])
    expect(aim(source, "tool").point).toEqual({ x: 181.5, y: 371.5 })
  })

  it("goes to a widget's button where it is drawn, and leaves a web page's frames alone", () => {
    const inside = el("Other", "", [0, 0, 160, 160], el("Button", "Play", [20, 100, 60, 40]))
    const placed = (holder: string) => {
      const tree = withWidgetsPlaced(Either.getOrThrow(parseSource(app(holder))))
      const screen = toScreen(tree, { width: 393, height: 852 }, "com.apple.springboard")
      return aimAt(screen, matchNodes(screen, { label: "Play" })[0]!)
    }
    expect(placed(el("Icon", "Music", [200, 300, 160, 180], inside))).toEqual({ point: { x: 250, y: 420 } })
    expect(placed(el("WebView", "", FULL, el("Other", "", [0, 60, 160, 160], inside)))).toEqual({ point: { x: 50, y: 120 } })
  })
})
