import { expect, it } from "vitest"
import { endOfText } from "../../src/screen/cover/caret.ts"
import { insertionPoint, readsAs } from "../../src/screen/match/typed.ts"
import { app, el, screenOf } from "../support/source.ts"

it.each([
  ["111122223333", "1111 2222 3333", true],
  ["1111 2222", "1111-2222", true],
  ["5550142", "\u202d(555) 014\u20112\u202c", true],
  ["1234567", "1,234,567", true],
  ["DE89370400", "DE89 3704 00", true],
  [`it's "so" -- yes...`, "it’s “so” — yes…", true],
  ["example.com", "\u200eexample.com", true],
  ["caf\u00e9 au lait", "cafe\u0301\u00a0au lait", true],
  ["500", "5.00", false],
  ["500", "-500", false],
  ["-500", "500", false],
  ["12 34", "1234", false],
  ["1234", "1 243", false],
  ["notable", "not able", false],
  ["a b", "ab", false],
  ["a\nb", "a b", false],
  ["kim", "Kim", false]
])("reads %j back from a field that shows %j: %s", (text, shown, same) => expect(readsAs(shown, text)).toBe(same))

it("counts the characters before added text, and finds none where old text was lost", () => {
  expect([insertionPoint("😀 new c", "😀 c", "new "), insertionPoint("a new", "a c", "new")]).toEqual([2, undefined])
})

const CLEAR = el("Button", "Clear text", [345, 212, 20, 20])

it.each([
  ["the end of a line", el("TextField", { value: "old" }, [20, 200, 353, 44]), { x: 363, y: 222 }],
  ["short of the button that clears it", el("TextField", { value: "old" }, [20, 200, 353, 44], CLEAR), { x: 333, y: 222 }],
  ["the left, for Arabic", el("TextField", { value: "مرحبا" }, [20, 200, 353, 44]), { x: 30, y: 222 }],
  ["the last corner of a text view", el("TextView", { value: "old" }, [20, 200, 353, 300]), { x: 363, y: 490 }]
])("aims at %s to add text", (_, source, point) => {
  const screen = screenOf(app(source))
  expect(endOfText(screen, screen.tree.nodes[2]!)).toEqual(point)
})
