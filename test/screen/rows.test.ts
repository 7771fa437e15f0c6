import { describe, expect, it } from "vitest"
import { inColumns } from "../../src/screen/lists/columns.ts"
import { earnsSecondPass, placingAmong } from "../../src/screen/lists/findings.ts"
import { firstView, holdsMoreThan, type RowsWanted, viewAgain } from "../../src/screen/lists/view.ts"
import { offersMore, saysLoading } from "../../src/screen/lists/wording.ts"
import { app, cell, el, FULL, navigationBar, screenOf } from "../support/source.ts"

const many = (count: number, make: (at: number) => string) => Array.from({ length: count }, (_, at) => make(at)).join("")
const text = (label: string, x: number, y: number, width = 100, height = 20) => el("StaticText", label, [x, y, width, height])
const pair = (at: number, y: number) => text(`Shop ${at}`, 16, y + 14) + text(`${at}.50`, 280, y + 14)
const cells = (count: number, top = 110) => many(count, (at) => cell(top + 50 * at, `Shop ${at}`, `${at}.50`))
const viewOf = (type: string, content: string, wanted: RowsWanted = {}, ...beside: Array<string>) =>
  firstView(screenOf(app(navigationBar("Shops"), el(type, "", FULL, content), ...beside)), wanted)!
const rowsOf = (...given: Parameters<typeof viewOf>) =>
  viewOf(...given).page.map(({ data }) => (data.section ? `${data.section}: ` : "") + data.texts.join("|"))
const shops = (count: number) => Array.from({ length: count }, (_, at) => `Shop ${at}|${at}.50`)

describe("rows that are not cells", () => {
  const box = (y: number, height = 50): [number, number, number, number] => [0, y, 393, height]

  it.each([
    ["buttons", "ScrollView", many(6, (at) => el("Button", "", box(110 + 50 * at), pair(at, 110 + 50 * at)))],
    ["texts with nothing around them", "ScrollView", many(6, (at) => pair(at, 110 + 50 * at))],
    [
      "a web table with a node for each column",
      "WebView",
      many(6, (at) =>
        [`Shop ${at}`, `${at}.50`]
          .map((words, column) =>
            el("Cell", "", [196 * column, 110 + 30 * at, 196, 30], text(words, 196 * column, 115 + 30 * at))
          )
          .join("")
      )
    ],
    [
      "views in sections",
      "ScrollView",
      many(2, (section) =>
        el(
          "Other",
          "",
          box(110 + 170 * section, 150),
          many(3, (nth) => {
            const y = 110 + 170 * section + 50 * nth
            return el("Other", "", box(y), pair(3 * section + nth, y))
          })
        )
      )
    ],
    [
      "cards that are made of two unlike parts",
      "ScrollView",
      many(6, (at) => {
        const y = 110 + 110 * at
        const parts =
          el("Other", "", box(y), text(`Shop ${at}`, 16, y + 4)) + el("Other", "", box(y + 50), text(`${at}.50`, 280, y + 70))
        return el("Other", "", box(y, 100), parts)
      })
    ],
    [
      "tiles in lines of two",
      "ScrollView",
      many(3, (line) => {
        const y = 110 + 160 * line
        const tile = (nth: number) =>
          el(
            "Other",
            "",
            [196 * nth, y, 190, 150],
            text(`Shop ${2 * line + nth}`, 196 * nth, y + 100),
            text(`${2 * line + nth}.50`, 196 * nth, y + 124)
          )
        return el("Other", "", box(y, 150), many(2, tile))
      })
    ],
    [
      "two lines of loose texts",
      "ScrollView",
      many(6, (at) => text(`Shop ${at}`, 16, 110 + 60 * at) + text(`${at}.50`, 16, 132 + 60 * at, 60, 16))
    ]
  ])("are found as %s", (_, scroller, content) => expect(rowsOf(scroller, content)).toEqual(shops(6)))

  it("are told from a web page's landmarks and links", () => {
    const links = many(3, (at) => el("Link", `Menu ${at}`, [130 * at, 115, 90, 18]))
    const page = [
      el("Other", "", box(110, 40), links),
      el(
        "Other",
        "",
        box(160, 320),
        many(6, (at) => pair(at, 160 + 50 * at))
      ),
      el("Other", "", box(500, 40), text("Prices include tax.", 16, 510))
    ]
    expect(rowsOf("WebView", page.join(""))).toEqual(shops(6))
  })

  it.each([false, true])("are read under a web page's fixed bars (with a view around each: %s)", (wrapped) => {
    const rowAt = (at: number, y: number) => (wrapped ? el("Other", "", box(y), pair(at, y)) : pair(at, y))
    const head = text("Name", 16, 118) + text("Price", 280, 118)
    const notice = text("We use cookies", 16, 770) + el("Link", "Accept", [280, 770, 80, 20])
    const page = head + many(40, (at) => rowAt(at, 50 * at - 490)) + notice
    expect(rowsOf("WebView", page)).toEqual(shops(27).slice(wrapped ? 9 : 10))
    const atTheEnd = screenOf(
      app(navigationBar("Shops"), el("WebView", "", FULL, head + many(40, (at) => rowAt(at, 50 * at - 1190)) + notice))
    )
    expect(viewAgain(atTheEnd, viewOf("WebView", page), {})!.page.at(-1)!.data.texts).toEqual(["Shop 39", "39.50"])
  })

  it("are all kept where their heights differ, as a chat's do", () => {
    const tops = [110, 140, 220, 250, 330, 410, 500]
    const bubbles = many(6, (at) => el("Other", `Line ${at}`, box(tops[at]!, tops[at + 1]! - tops[at]!)))
    expect(rowsOf("ScrollView", bubbles)).toHaveLength(6)
  })

  it("keep a date above each as its section", () => {
    const days = many(
      4,
      (at) => text(`Day ${at}`, 0, 110 + 96 * at, 393, 29) + el("Button", `Fare ${at}`, [24, 146 + 96 * at, 345, 52])
    )
    expect(rowsOf("ScrollView", days)).toEqual([0, 1, 2, 3].map((at) => `Day ${at}: Fare ${at}`))
  })

  it("are not made of a notice that the list is empty", () =>
    expect(rowsOf("Table", text("No results", 140, 400) + text("Check the spelling", 120, 424, 140, 16))).toEqual([]))

  it("are given among cells, and are named as skipped if a type is asked for", () => {
    const mixed = cells(2) + el("Other", "", box(210), pair(2, 210))
    expect(rowsOf("Table", mixed)).toEqual(shops(3))
    expect(viewOf("Table", mixed, { row_type: "Cell" })).toMatchObject({ skipped: "Other", page: { length: 2 } })
    expect(viewOf("Table", cells(3), { row_type: "StaticText" }).skipped).toBeUndefined()
  })
})

it.each([
  ["a sentence", "Payments can take two days."],
  ["words that keep close to the rows above", "Shown in your local currency"]
])("a footnote of %s is no section, and ends the one above", (_, note) => {
  const content = text("Today", 16, 110) + cell(140, "Tea") + text(note, 16, 196, 300) + cell(250, "Bus")
  expect(rowsOf("Table", content)).toEqual(["Today: Tea", "Bus"])
})

describe("signs of more rows", () => {
  const spinner = (y: number, value = "1") => el("ActivityIndicator", { label: "In progress", value }, [180, y, 20, 20])
  const bar = (y: number) => el("ProgressIndicator", { value: "40%" }, [150, y, 100, 4])
  const places = (content: string, ...beside: Array<string>) =>
    (["head", "within", "foot"] as const).filter((place) => viewOf("Table", content, {}, ...beside).loading[place]).join()

  it.each([
    ["a spinner over the first row", spinner(110) + cells(3, 140), "head"],
    ["a spinner that has stopped", spinner(110, "0") + cells(3, 140), ""],
    [
      "a spinner with unknown words",
      cells(3) + el("Cell", "", [0, 260, 393, 50], spinner(275), text("Hleður", 210, 275)),
      "foot"
    ],
    ["a progress bar under the last row", cells(3) + bar(280), "foot"],
    [
      "a progress bar in each row",
      many(3, (at) => el("Cell", "", [0, 110 + 50 * at, 393, 50], text("Food", 16, 120 + 50 * at), bar(130 + 50 * at))),
      ""
    ],
    ["a blank row between others", cell(110, "Tea") + cell(160) + cell(210, "Bus"), "within"],
    ["a low blank row, which is a spacer", cell(110, "Tea") + el("Cell", "", [0, 160, 393, 12]) + cell(172, "Bus"), ""],
    [
      "a skeleton with dummy texts",
      cells(9) + el("Cell", { name: "skeleton-row" }, [0, 560, 393, 50], text("Lorem", 16, 570)),
      "foot"
    ],
    ["a row that has the title Loading", cell(110, "Icons") + cell(160, "Loading") + cell(210, "Menus"), ""]
  ])("%s", (_, content, expected) => expect(places(content)).toBe(expected))

  it("a spinner beside the list stands for both ends, and a player's progress bar for neither", () => {
    expect(places(cells(3), spinner(700))).toBe("head,foot")
    expect(places(cells(3), el("Other", "", [0, 760, 393, 60], bar(760), el("Button", "Pause", [330, 770, 44, 44])))).toBe("")
  })

  it("an offer counts as a control or at an end, and not as a message or in a row", () => {
    const offer = (content: string, ...beside: Array<string>) => viewOf("Table", content, {}, ...beside).offer
    expect(offer(cells(3) + text("Showing 3 of 40", 16, 270))).toBe("Showing 3 of 40")
    expect(offer(cells(3), el("Button", "Show 20 more", [100, 760, 200, 44]))).toBe("Show 20 more")
    expect(offer(cells(3) + text("Showing 3 of 3", 16, 270) + el("Button", "Next", [300, 300, 60, 30]))).toBeUndefined()
    expect(offer(cell(110, "Hello") + cell(160, "Try again") + cell(210, "A long post", "See more"))).toBeUndefined()
  })

  it("are known in several languages, and only as whole texts", () => {
    const loading = ["Loading...", "Loading orders…", "Chargement en cours", "Cargando…", "Загрузка…", "正在加载", "불러오는 중"]
    const more = [
      "Load More",
      "Show 12 more replies",
      "Mehr laden",
      "Ver más",
      "Показать ещё",
      "点击加载更多",
      "もっと見る",
      "더 보기"
    ]
    const titles = ["Loading dock", "More", "Show Previews", "In progress", "We load more than anyone"]
    expect([...loading, ...more, ...titles].filter(saysLoading)).toEqual(loading)
    expect([...loading, ...more, ...titles].filter(offersMore)).toEqual(more)
  })

  it("rows that iOS has piled on one frame are left out, and missed until they are drawn", () => {
    const view = viewOf("Table", cells(3) + many(4, (at) => cell(300, `Late ${at}`)))
    expect([view.page.length, holdsMoreThan(view, view.page)]).toEqual([3, true])
  })
})

describe("columns", () => {
  const columnsOf = (...rows: Array<(y: number) => string>) => {
    const content = rows.map((row, at) => el("Cell", "", [0, 110 + 70 * at, 393, 70], row(110 + 70 * at))).join("")
    return inColumns(viewOf("Table", content).page.map(({ data, places }) => ({ texts: data.texts, places }))).map(String)
  }

  it("keep debits apart from credits, though no row has both and amounts are aligned on the right", () =>
    expect(
      columnsOf(
        (y) => text("Salary", 16, y) + text("2500.00", 310, y, 70),
        (y) => text("Rent", 16, y) + text("900.00", 220, y, 60),
        (y) => text("Tea", 16, y) + text("3", 270, y, 10)
      )
    ).toEqual(["Salary,,2500.00", "Rent,900.00,", "Tea,3,"]))

  it("leave a missing second line empty, also where the title moves to the middle", () =>
    expect(
      columnsOf(
        (y) => text("Tea", 16, y + 24, 30, 22) + text("3", 370, y + 24, 10),
        (y) => text("Rent", 16, y + 13, 40, 22) + text("Flat 2", 16, y + 38, 50, 16) + text("900", 350, y + 24, 30)
      )
    ).toEqual(["Tea,,3", "Rent,Flat 2,900"]))

  it("take a text that runs on from the one before it as one column", () =>
    expect(
      columnsOf(...[20, 90, 160].map((width) => (y: number) => text("Ann", 16, y, width) + text("2h", 22 + width, y, 20)))
    ).toEqual(["Ann,2h", "Ann,2h", "Ann,2h"]))
})

it("a list of ten times the usual size, half of it piled on one frame, gives the rows on screen", () => {
  const view = viewOf("Table", cells(1500) + many(1500, (at) => cell(300, `Late ${at}`)))
  expect([view.rows.length, view.page.map(({ data }) => data.texts.join("|"))]).toEqual([1500, shops(15)])
})

describe("the ends of a list", () => {
  const button = (label: string, y: number) => el("Button", label, [121, y, 150, 40])

  it.each([
    ["a button after the rows", cells(4) + button("Mer, takk", 320), { atFoot: "Mer, takk" }],
    [
      "a button under a footnote",
      cells(4) + text("That is all for March.", 16, 315, 300) + button("April", 360),
      { atFoot: "April" }
    ],
    ["a button in the middle above them", button("Rewind", 110) + cells(4, 160), { atHead: "Rewind" }],
    ["a button at the side above them", el("Button", "Sort", [300, 110, 60, 40]) + cells(4, 160), {}],
    ["a button that is known to bring none", cells(4) + button("Sign Out", 320), {}],
    ["a count", cells(4) + text("4 shops", 146, 320), {}],
    ["nothing", cells(4), {}]
  ])("may offer more rows, or not, with %s", (_, content, ends) => expect(viewOf("Table", content).ends).toEqual(ends))
})

describe("a second pass", () => {
  const listOf = (count: number, note: string) =>
    Array.from({ length: count }, (_, at) => ({
      key: `${at} ${note}`,
      y: 50 * at,
      height: 50,
      data: { type: "Cell", texts: [`Chat ${at}`, note] }
    }))

  it("is for a list that the tree does not hold, if it is short or looks live", () => {
    const earns = (count: number, note: string) => earnsSecondPass(viewOf("Table", cells(10)), listOf(count, note))
    expect([earns(10, "09:41"), earns(60, "3.50"), earns(500, "3.50"), earns(500, "09:41"), earns(500, "2 min ago")]).toEqual([
      false,
      true,
      false,
      true,
      true
    ])
  })

  it("is not for a list in alphabetical order, unless that looks live", () => {
    const earns = (initials: string, note: string) =>
      earnsSecondPass(
        viewOf("Table", cells(4)),
        listOf(initials.length, note).map((row, at) => ({ ...row, data: { type: "Cell", texts: [`${initials[at]}nna`, note] } }))
      )
    expect([earns("AbÉFGZ", "Work"), earns("AbÉGFZ", "Work"), earns("AbÉFGZ", "Yesterday")]).toEqual([false, true, true])
  })

  it("knows a row whose age has changed, and not one that has come between others", () => {
    const [placeOf, later] = [placingAmong(listOf(20, "2 min ago")), listOf(20, "3 min ago")]
    expect([placeOf(later.slice(5, 9)), placeOf([later[5]!, later[19]!, later[6]!])]).toEqual([5, -1])
  })
})
