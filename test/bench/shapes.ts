// Pages that are awkward in one way each, made to any size.
import { app, cell, el, FULL, navigationBar, table } from "../support/source.ts"

const many = (count: number, make: (at: number) => string) =>
  Array.from({ length: Math.floor(count) }, (_, at) => make(at)).join("")
const page = (content: string) => app(navigationBar("Sample"), content)
const text = (label: string, y: number) => el("StaticText", label, [16, y, 200, 20])
const button = (label: string, y: number) => el("Button", label, [280, y, 80, 20])
const top = (at: number) => 110 + 50 * at
/** Somewhere on the screen, however many there are. */
const inSight = (at: number) => 110 + ((at * 23) % 700)

const nested = (levels: number, content: string, label: (level: number) => string): string =>
  levels === 0 ? content : el("Other", label(levels), FULL, nested(levels - 1, content, label))

/** Each has something labelled "Item 1" and, in some, a great many things labelled "Open". */
export const SHAPES: Record<string, (nodes: number) => string> = {
  "Distinct rows": (nodes) => page(table(many(nodes / 3, (at) => cell(top(at), `Item ${at}`, "Open")))),
  "Equal rows": (nodes) => page(table(many(nodes / 3, (at) => cell(top(at), "Item 1", "Open")))),
  "Pairs of twins": (nodes) => page(table(many(nodes / 2, (at) => cell(top(at), `Item ${at >> 1}`)))),
  "Collapsed rows": (nodes) => page(table(many(nodes / 3, (at) => cell(top(0), `Item ${at}`, "Open")))),
  "Pages in one place": (nodes) =>
    page(many(nodes / 3, (at) => el("Other", "", FULL, text(`Item ${at}`, inSight(at)), button("Open", inSight(at))))),
  "A header for each row": (nodes) =>
    page(table(many(nodes / 3, (at) => text(`Day ${at}`, top(2 * at)) + cell(top(2 * at + 1), `Item ${at}`)))),
  "Rows and headers, all on screen": (nodes) =>
    page(table(many(nodes / 3, (at) => text(`Day ${at}`, inSight(at)) + cell(inSight(at), `Item ${at}`)))),
  "Flat, with no scroller": (nodes) => page(many(nodes / 2, (at) => text(`Item ${at}`, top(at)) + button("Open", top(at)))),
  "Flat, all on screen": (nodes) => page(many(nodes / 2, (at) => text(`Item ${at}`, inSight(at)) + button("Open", inSight(at)))),
  "One cell holds all": (nodes) =>
    page(
      table(
        el(
          "Cell",
          `Item 1, ${"and more ".repeat(nodes)}`,
          FULL,
          many(nodes, (at) => button(at % 2 === 0 ? "Open" : `Choice ${at}`, top(at)))
        )
      )
    ),
  "One button holds all": (nodes) =>
    page(
      el(
        "Button",
        many(nodes / 2, (at) => `Item ${at} `),
        FULL,
        many(nodes, (at) => text(`Item ${at}`, top(at)))
      )
    ),
  "Deep, with joined labels": (nodes) => {
    const joined = many(nodes / 20, (at) => `Item ${at} `)
    return page(
      nested(
        45,
        many(nodes, (at) => text(`Item ${at}`, top(at))),
        () => joined
      )
    )
  },
  "Deep, over and over": (nodes) =>
    page(table(many(nodes / 41, (at) => nested(40, text(`Item ${at}`, top(at)), () => `Item ${at}`)))),
  "Long labels": (nodes) =>
    page(
      table(
        cell(top(0), "Item 1"),
        many(4, (at) =>
          cell(
            top(at + 1),
            many(nodes, (word) => `word${word}${at}, `),
            "Open"
          )
        )
      )
    ),
  "Thousands of toolbars": (nodes) =>
    page(
      many(nodes / 3, (at) => text(`Item ${at}`, inSight(at)) + el("Toolbar", "", [0, inSight(at), 393, 4], button("Open", 0)))
    ),
  "Thousands of navigation bars": (nodes) =>
    page(many(nodes / 3, (at) => text(`Item ${at}`, top(at)) + navigationBar(`Title ${at}`))),
  "Thousands of alerts": (nodes) =>
    page(many(nodes / 3, (at) => el("Alert", `Item ${at}`, [60, inSight(at), 270, 40], text("Sure?", 300), button("Open", 320)))),
  "An alert holds all": (nodes) =>
    page(
      el(
        "Alert",
        many(nodes / 2, (at) => `Part ${at}, `),
        FULL,
        many(nodes, (at) => text(`Item ${at}`, top(at)))
      )
    ),
  "A bar holds all": (nodes) =>
    app(
      el(
        "NavigationBar",
        "",
        [0, 59, 393, 44],
        many(nodes, (at) => text(`Item ${at}`, 70))
      )
    ),
  "Thousands of scrollers": (nodes) =>
    page(
      table(
        many(nodes / 3, (at) => el("ScrollView", "", [0, top(at), 393, 50], text(`Item ${at}`, top(at)), button("Open", top(at))))
      )
    )
}
