import { describe, expect, it } from "vitest"
import { stripsAround } from "../../src/ocr/engine/changes.ts"
import { phrasesOf } from "../../src/ocr/engine/phrases.ts"
import { heldTouch } from "../../src/owner/holds/held.ts"
import { aimAt } from "../../src/screen/cover/aim.ts"
import { matchNodes } from "../../src/screen/match/match.ts"
import { isSameThing, sightingsOf } from "../../src/screen/match/sightings.ts"
import { withPictureTexts } from "../../src/screen/picture/merge.ts"
import { app, el, screenOf } from "../support/source.ts"

type Drawn = [text: string, x: number, y: number]

const pictured = (drawn: Array<Drawn>, source = app()) =>
  withPictureTexts(
    screenOf(source),
    drawn.map(([text, x, y]) => ({ text, rect: { x, y, width: text.length * 8, height: 16 }, shade: 128 }))
  )
const added = (...args: Parameters<typeof pictured>) => [...pictured(...args).picture!.texts.keys()].map(({ label }) => label)

describe("a line's letters", () => {
  /** Letters are 10 pixels wide and 20 high, and each underscore is a gap of 10. */
  const phrases = (drawn: string) => {
    const letters = [...drawn].flatMap((character, at) =>
      character === "_" ? [] : [{ character, x: at * 10 + 5, confidence: 1, spaceBefore: 0 }]
    )
    const columns = [...drawn].flatMap((character) => Array<boolean>(10).fill(character !== "_"))
    return phrasesOf(letters, { box: { x: 0, y: 0, width: columns.length, height: 20 }, columns }).map(({ text, rect }) => [
      text,
      rect.x,
      rect.width
    ])
  }

  it("get their spaces back, but not inside an amount", () => expect(phrases("Pay_$1_1.50")).toEqual([["Pay $11.50", 0, 110]]))

  it("are digits inside a number", () => expect(phrases("Old_$1O.5O")).toEqual([["Old $10.50", 0, 100]]))

  it("are split between neighbouring buttons", () =>
    expect(phrases("No___确定")).toEqual([
      ["No", 0, 20],
      ["确定", 50, 20]
    ]))
})

it("reads again only around the rows that changed, and whole lines there", () => {
  const row = (y: number, height = 1) => ({ x: 0, y, width: 100, height })
  expect(stripsAround([row(105), row(600)], [row(100, 20), row(300, 20)], 10)).toEqual([row(100, 20), row(600)])
})

describe("a picture's texts", () => {
  it("come in reading order, and from the status bar's place only where that is hidden", () => {
    const page: Array<Drawn> = [
      ["OK", 200, 398],
      ["Cancel", 40, 402],
      ["120", 300, 20]
    ]
    expect(added(page)).toEqual(["120", "Cancel", "OK"])
    expect(added([...page, ["9:41", 40, 20]])).toEqual(["Cancel", "OK"])
  })

  it("keep their refs beside a score that changes, and lose them in another dialog", () => {
    const beside = (text: string) =>
      pictured([
        [text, 20, 300],
        ["OK", 20, 400]
      ])
    const then = sightingsOf(beside("Score 49"), beside("Score 49").lines)
    expect([beside("Score 84"), beside("Quit?")].map((now) => isSameThing(then, now, now.lines[1]!))).toEqual([true, false])
  })

  it("can be aimed at, however small", () => {
    const screen = withPictureTexts(screenOf(app()), [
      { text: "in", rect: { x: 210.1, y: 480.3, width: 10.2, height: 7.7 }, shade: 0 }
    ])
    expect(aimAt(screen, screen.lines[0]!.node)).toHaveProperty("point")
  })

  it("leave out what the tree says there, and whatever is in a field", () => {
    const source = app(
      el("StaticText", "Book your summer holiday", [20, 100, 300, 20]),
      el("TextField", "Code", [20, 200, 300, 40])
    )
    expect(
      added(
        [
          ["Bookyour sumrner holiday", 20, 102],
          ["OK", 100, 104],
          ["4711", 30, 210]
        ],
        source
      )
    ).toEqual(["OK"])
  })

  it("keep their refs, and match, whatever spaces are dropped", () => {
    const [spaced, squeezed] = [pictured([["Level 10", 20, 100]]), pictured([["Levell0", 21, 100]])]
    expect(squeezed.lines[0]!.ref).toBe(spaced.lines[0]!.ref)
    const count = (selector: object) => matchNodes(squeezed, selector).length
    expect([{ label: "Level 10" }, { label_contains: "vel 1" }, { label: "Level 1" }, { label: "Level 1.0" }].map(count)).toEqual(
      [1, 1, 0, 0]
    )
  })

  it("show bullets for what looks like a secret after its prompt", () => {
    expect(
      added([
        ["Password", 20, 100],
        ["hunter22", 20, 130],
        ["Log in", 20, 200],
        ["v2.4.1", 20, 800]
      ])
    ).toEqual(["Password", "••••••••", "Log in", "v2.4.1"])
    expect(added([["Verification code: 483920", 20, 100]])).toEqual(["Verification code: ••••••"])
  })

  it.each<[string, Array<Drawn>, [number, number], string | undefined]>([
    ["a price", [["$0.99", 100, 400]], [110, 408], "$0.99"],
    [
      "what a price is for",
      [
        ["500 gems", 100, 340],
        ["$4.99", 110, 400]
      ],
      [120, 348],
      "$4.99"
    ],
    [
      "Confirm under a total",
      [
        ["Total", 20, 300],
        ["$41.20", 300, 300],
        ["Confirm", 160, 700]
      ],
      [60, 708],
      "Confirm"
    ],
    [
      "a Chinese purchase",
      [
        ["立即支付", 160, 700],
        ["¥6.00", 160, 600]
      ],
      [170, 708],
      "立即支付"
    ],
    [
      "Cancel beside Buy",
      [
        ["Cancel", 60, 400],
        ["Buy $4.99", 220, 400]
      ],
      [80, 408],
      undefined
    ],
    ["the board of a game", [["Buy $4.99", 220, 800]], [200, 400], undefined]
  ])("are judged for a touch on %s", (_, drawn, [x, y], label) =>
    expect(heldTouch(pictured(drawn), { at: { x, y } }, {})?.label).toBe(label)
  )
})
