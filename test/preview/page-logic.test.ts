import { expect, it } from "vitest"
import { isSamePlace } from "../../src/preview/page/input/likeness.ts"
import { neighbourOf } from "../../src/preview/page/input/neighbour.ts"
import { inOwnersWords } from "../../src/preview/page/problems.ts"
import { coverFor } from "../../src/preview/page/status.ts"

const [WIDTH, HEIGHT] = [196, 426]

/** A white picture with black boxes. */
const picture = (...boxes: Array<[x: number, y: number, width: number, height: number]>) => {
  const data = new Uint8Array(WIDTH * HEIGHT * 4).fill(255)
  for (const [x, y, width, height] of boxes)
    for (let row = y; row < y + height; row++) data.fill(0, (row * WIDTH + x) * 4, (row * WIDTH + x + width) * 4)
  return { width: WIDTH, height: HEIGHT, data }
}

it.each<[string, boolean, Parameters<typeof picture>]>([
  ["the clock has changed", true, [[20, 8, 30, 10]]],
  ["a caret shows in its row", true, [[30, 208, 1, 10]]],
  ["text was typed above", true, [[20, 150, 80, 5]]],
  ["the keyboard has risen below", true, [[0, 280, WIDTH, 146]]],
  ["another word is in its row", false, [[80, 210, 20, 5]]],
  ["another page is above the same button", false, [[10, 60, 170, 12]]]
])("takes a place for the same when %s: %s", (_, same, boxes) => {
  expect(isSamePlace(picture(), picture(...boxes), 0.5)).toBe(same)
})

it("moves the aim through a form and a pad, and stops at an edge", () => {
  const at = (name: string, x: number, y: number, width: number) => ({ name, box: { x, y, width, height: 44 } })
  const pad = [0, 1, 2, 3, 4, 5].map((n) => at(`${n + 1}`, 40 + (n % 3) * 110, 300 + Math.floor(n / 3) * 60, 90))
  const all = [at("Back", 0, 50, 70), at("Save", 330, 50, 60), at("Name", 16, 120, 360), ...pad]
  const arrows = { "→": { x: 1, y: 0 }, "←": { x: -1, y: 0 }, "↓": { x: 0, y: 1 }, "↑": { x: 0, y: -1 } }
  let here = all[0]!
  const visited = [..."→→↓↓→↓←←↓"].map((arrow) => (here = neighbourOf(here.box, arrows[arrow], all) ?? here).name)
  expect(visited).toEqual(["Save", "Save", "Name", "2", "3", "6", "5", "4", "4"])
})

it("words a fault for the owner, and uncovers the picture once frames come again", () => {
  const problem = { code: "pua_unreachable", message: "The connection failed (ECONNREFUSED)." }
  const state: any = { paused: false, frame_age_ms: 1200, problem }
  expect(coverFor(state)).toMatchObject({ title: "Disconnected", text: expect.stringContaining("Check its cable") })
  expect(coverFor({ ...state, frame_age_ms: 50, problem: null })).toBeUndefined()
  expect(inOwnersWords({ code: "unknown error", message: "Error Domain=XCTDaemonErrorDomain" })).not.toContain("Domain")
})
