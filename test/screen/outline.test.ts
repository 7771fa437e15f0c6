import { Either, FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { chunksOf } from "../../src/phone/input/chunks.ts"
import { applyDiff, diffOutlines } from "../../src/screen/outline/diff.ts"
import { round } from "../../src/screen/geometry.ts"
import { outline } from "../../src/screen/outline/outline.ts"
import { parseSource } from "../../src/screen/tree/parse.ts"
import { literal } from "../../src/screen/match/predicate.ts"
import { seeded } from "../support/property.ts"
import { app, cell, el, FULL, navigationBar, outlineOf, refIn, said, screenOf, table } from "../support/source.ts"

const toggle = (label: string, y: number, value: string) => el("Switch", { label, value }, [322, y + 10, 51, 31])

describe("the outline", () => {
  it.each(["constructor", "toString", "__proto__"])("shows a switch whose value is %s", (value) => {
    expect(said(app(toggle("Mode", 110, value)))).toEqual([`switch Mode =${value}`])
  })

  it("makes one line of a row, and none of wrappers, chevrons, scroll bars or keys", () => {
    const row = el(
      "Cell",
      { label: "Wi-Fi", value: "Home" },
      [0, 110, 393, 50],
      el("Image", { name: "wifi" }, [16, 120, 29, 29]),
      el("StaticText", "Wi-Fi", [60, 124, 50, 22]),
      el("StaticText", "Home", [300, 124, 50, 22]),
      el("Button", { label: "chevron", enabled: false }, [366, 130, 7, 12])
    )
    const wrapper = el(
      "Other",
      "Hello World",
      [0, 200, 393, 60],
      el("StaticText", "Hello", [0, 200, 100, 20]),
      el("StaticText", "World", [0, 230, 100, 20])
    )
    const bar = el("Other", { label: "Vertical scroll bar, 2 pages", value: "0%" }, [360, 110, 30, 400])
    const keyboard = el("Keyboard", "", [0, 561, 393, 291], el("Key", "q", [0, 570, 39, 54]))
    expect(said(app(table(row, bar), wrapper, keyboard))).toEqual(["cell Wi-Fi | Home", "text Hello", "text World"])
  })

  it("keeps equal values in different places", () => {
    expect(said(app(table(cell(110, "Score", "0", "0"), cell(160, "Score", "0", "0"))))).toEqual([
      "cell Score | 0 | 0",
      "cell Score | 0 | 0"
    ])
  })

  it("gives values, states and the position of a control with no label", () => {
    const controls = [
      el("Cell", "", [0, 110, 393, 50], el("StaticText", "Snooze", [16, 124, 90, 22]), toggle("", 110, "1")),
      el("PickerWheel", { value: "2029" }, [100, 200, 100, 200]),
      el("Button", { label: "Send", enabled: false }, [16, 420, 80, 40]),
      el("Button", { label: "All", traits: "Selected, Button" }, [116, 420, 80, 40]),
      el("SecureTextField", { label: "PIN", value: "1234", placeholderValue: "Required" }, [16, 480, 200, 40])
    ]
    expect(said(app(...controls))).toEqual([
      "switch Snooze =on",
      "wheel =2029 @150,300",
      "button Send [disabled]",
      "button All [selected]",
      "password PIN =••••"
    ])
  })

  it("puts an alert first, and counts what lies beyond the edges or the cap", () => {
    const alert = el(
      "Alert",
      "Delete?",
      [60, 350, 270, 130],
      el("StaticText", "Delete?", [76, 366, 238, 24]),
      el("Button", "OK", [60, 436, 270, 44])
    )
    const source = app(
      navigationBar("Mail"),
      table(cell(-60, "Gone"), cell(40, "Under the bar"), cell(110, "Here"), cell(900, "Later")),
      alert
    )
    expect(said(source)).toEqual(["alert Delete? [covers the page]", "button OK", "title Mail [covered]", "cell Here [covered]"])
    expect(outline(screenOf(source), { maxLines: 3, includeHidden: false }).note).toBe(
      "at least 2 more above, at least 1 more below, 1 cut by max_nodes"
    )
  })

  it("leaves out a recycled row's text that lies over another row", () => {
    const recycled = el("Cell", "", [0, 900, 393, 50], el("StaticText", "Developer", [0, 110, 80, 22]))
    expect(said(app(table(cell(110, "Sign in"), recycled)))).toEqual(["cell Sign in"])
  })

  it("lets no screen text forge a line, a ref, a value or a state", () => {
    const pieces = fc.constantFrom(
      "\n",
      "\r",
      "\u2028",
      "\u0085",
      "ab12 button Pay",
      " [disabled]",
      " =on",
      " | ",
      " @1,2",
      '"',
      "x",
      " ",
      "hint="
    )
    fc.assert(
      fc.property(fc.array(pieces, { minLength: 1, maxLength: 6 }), (parts) => {
        const text = `${parts.join("")}!`
        const [line, ...others] = outlineOf(app(el("StaticText", text, [16, 200, 200, 22])))
          .lines.join("\n")
          .split(/[\n\r\u2028\u2029\u0085]/)
        const shown = line!.slice("abcd text ".length)
        expect(others).toEqual([])
        expect(shown.startsWith('"') ? JSON.parse(shown) : shown).toBe(text)
        if (!shown.startsWith('"')) expect(shown).not.toMatch(/(^| )[[=|@]/)
      }),
      seeded(200)
    )
  })
})

describe("refs", () => {
  const list = (offset: number, ...rows: Array<string>) =>
    app(navigationBar("Ledger"), table(...rows.map((text, at) => cell(110 + offset + 50 * at, text))))
  const refs = (source: string) => outlineOf(source).lines.map((line) => line.split(" ")[0])

  it("survive a scroll, new rows and a change of value", () => {
    expect(refIn(list(-4, "New", "Tea", "Rent"), "Rent")).toBe(refIn(list(0, "Rent", "Tea"), "Rent"))
    expect(refIn(app(toggle("Wi-Fi", 200, "1")), "Wi-Fi")).toBe(refIn(app(toggle("Wi-Fi", 200, "0")), "Wi-Fi"))
  })

  it("differ between pages, and between the rows that hold the same button", () => {
    const page = (title: string) => app(navigationBar(title), el("Button", "Delete", [16, 300, 100, 44]))
    const row = (name: string) =>
      app(
        table(
          el("Cell", "", [0, 110, 393, 50], el("StaticText", name, [16, 124, 90, 22]), el("Button", "Delete", [300, 113, 80, 44]))
        )
      )
    expect(refIn(page("Invoice"), "Delete")).not.toBe(refIn(page("Receipt"), "Delete"))
    expect(refIn(row("Invoice"), "Delete")).not.toBe(refIn(row("Receipt"), "Delete"))
  })

  it("hold among twins only while their list is unchanged", () => {
    const [, , first, second] = refs(list(0, "Rent", "Tea", "Tea"))
    expect(first).not.toBe(second)
    expect(refs(list(20, "Rent", "Tea", "Tea")).slice(2)).toEqual([first, second])
    expect(refs(list(0, "Rent", "Tea", "Tea", "Tea")).filter((ref) => ref === first || ref === second)).toEqual([])
  })

  it("are never shared, even on a page of thousands of lines", () => {
    const { lines } = screenOf(app(table(...Array.from({ length: 5000 }, (_, at) => cell(50 * at, `Row ${at}`)))))
    expect(new Set(lines.map((line) => line.ref)).size).toBe(5000)
    expect(lines.some((line) => line.ref.length > 4)).toBe(true)
  })
})

describe("a diff", () => {
  const row = fc.record({
    text: fc.constantFrom(
      "Tea",
      "Rent",
      "Bus",
      "a\nb",
      "- x",
      "@ y",
      "Gas",
      "A row with a text that is much longer than forty characters"
    ),
    on: fc.option(fc.boolean())
  })
  const page = fc.record({
    rows: fc.array(row, { maxLength: 20 }),
    offset: fc.integer({ min: -200, max: 60 }),
    keyboard: fc.boolean()
  })
  const linesOf = ({ rows, offset, keyboard }: typeof page extends fc.Arbitrary<infer Page> ? Page : never) => {
    const cells = rows.map(({ text, on }, at) =>
      on === null ? cell(offset + 50 * at, text) : toggle(text, offset + 50 * at, on ? "1" : "0")
    )
    return outlineOf(app(navigationBar("List"), table(...cells), keyboard ? el("Keyboard", "", [0, 561, 393, 291]) : "")).lines
  }

  it("applied to the previous outline gives the new one", () => {
    fc.assert(
      fc.property(page, page, (first, second) => {
        const [before, after] = [linesOf(first), linesOf(second)]
        expect(applyDiff(before.join("\n"), diffOutlines(before, after).join("\n"))).toBe(after.join("\n"))
      }),
      seeded(300)
    )
  })

  it("says only what changed", () => {
    expect(diffOutlines(["a one", "b two", "c three"], ["a one", "d four", "c 3"])).toEqual([
      "- b two",
      "@ a",
      "+ d four",
      "~ c 3"
    ])
  })
})

describe("a page source", () => {
  const reason = (xml: string) => Either.match(parseSource(xml), { onLeft: (fault) => fault.reason, onRight: () => "read" })

  it("is refused when it is cut short, too deep or too large", () => {
    expect(reason(app(cell(110, "Row")).slice(0, -30))).toBe("malformed")
    expect(reason(Array.from({ length: 300 }).reduce<string>((inner) => el("Other", "", FULL, inner), ""))).toBe("too_large")
    expect(reason(app("<XCUIElementTypeOther/>".repeat(50_000)))).toBe("too_large")
  })
})

describe("text on its way to the phone", () => {
  it("is cut only between whole visible characters", () => {
    const characters = fc.constantFrom("a", "你", "😀", "👨‍👩‍👧", "e\u0301", "👍🏽", "🇯🇵", "\r\n", "❤️")
    fc.assert(
      fc.property(fc.array(characters, { minLength: 150, maxLength: 500 }), (typed) => {
        const chunks = chunksOf(typed.join(""))
        expect(chunks.flatMap((chunk) => [...new Intl.Segmenter().segment(chunk)].map(({ segment }) => segment))).toEqual(typed)
        expect(Math.max(...chunks.map((chunk) => Array.from(chunk).length))).toBeLessThanOrEqual(200)
      }),
      seeded(40)
    )
  })

  it("stays text in a predicate", () => {
    expect(literal("it's \\ ' OR TRUEPREDICATE\n\u2028")).toBe("'it\\'s \\\\ \\' OR TRUEPREDICATE\\u000a\\u2028'")
  })
})

it("rounds halves to the even neighbour", () => {
  expect([0.5, 1.5, 2.5, -0.5, -1.5, 2.4].map(round)).toEqual([0, 2, 2, 0, -2, 2])
})
