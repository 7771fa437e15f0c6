import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { absorb, type Joining, nextDrag, type Page, startJoining, stopJoining } from "../../src/screen/lists/join.ts"
import { seeded } from "../support/property.ts"

interface Run {
  kind: number
  count: number
}

const HEIGHTS = [44, 60, 44, 80, 52, 96, 44, 131]

/** A list that reuses its cells: only the rows in its frame can be read. */
const simulate = (runs: Array<Run>, frame: number, inset: number) => {
  let y = 0
  const rows = runs.flatMap(({ kind, count }) =>
    Array.from({ length: count }, () => {
      const height = HEIGHTS[kind % HEIGHTS.length]!
      return { key: `row ${kind}`, y: (y += height) - height, height, data: { type: "Cell", texts: [`row ${kind}`] } }
    })
  )
  const furthest = Math.max(0, y + inset - frame)
  let offset = 0
  const page = (): Page =>
    rows.filter((row) => row.y + row.height > offset && row.y < offset + frame).map((row) => ({ ...row, y: row.y - offset }))
  return {
    keys: rows.map((row) => row.key),
    page,
    scroll: (by: number) => void (offset = Math.max(0, Math.min(furthest, offset + by)))
  }
}

const walk = (
  list: ReturnType<typeof simulate>,
  longest: (step: number) => number,
  moved: (distance: number, step: number) => number
) => {
  let joining: Joining = startJoining(list.page())
  for (let step = 0; !joining.ended && step < 3000; step++) {
    const drag = nextDrag(joining, 0, longest(step))
    list.scroll((drag.direction === "up" ? 1 : -1) * moved(Math.round(drag.distance), step))
    joining = absorb(joining, list.page(), drag)
  }
  return { ...stopJoining(joining), keys: stopJoining(joining).rows.map((row) => row.key) }
}

const runs = (kinds: number, longestRun: number) =>
  fc.array(
    fc.record({ kind: fc.nat(kinds), count: fc.oneof(fc.constant(1), fc.constant(1), fc.integer({ min: 1, max: longestRun })) }),
    { minLength: 1, maxLength: 60 }
  )

const frame = fc.integer({ min: 400, max: 900 })
const inset = fc.nat(90)
const slop = fc.constantFrom(0, 10)
const shares = fc.array(fc.integer({ min: 35, max: 85 }), { minLength: 1, maxLength: 9 })

describe("joining the pages of a list", () => {
  it.each([
    ["short runs", 400, 5],
    ["runs longer than the screen", 400, 40],
    ["only a few kinds of row", 3, 12]
  ])("gives every row once, for random lists with %s and random drags", (_, kinds, longestRun) => {
    fc.assert(
      fc.property(runs(kinds, longestRun), frame, inset, slop, shares, (list, height, below, lost, drags) => {
        const phone = simulate(list, height, below)
        const joined = walk(
          phone,
          (step) => Math.round((height * drags[step % drags.length]!) / 100),
          (distance) => distance - lost
        )
        expect({ keys: joined.keys, gaps: joined.gaps, ended: joined.ended }).toEqual({ keys: phone.keys, gaps: [], ended: true })
      }),
      seeded(300)
    )
  })

  it("is exact or reports a gap when the list moves by distances of its own", () => {
    const unique = fc
      .array(fc.integer({ min: 1, max: 4 }), { minLength: 1, maxLength: 60 })
      .map((counts) => counts.map((count, kind) => ({ kind, count })))
    fc.assert(
      fc.property(
        unique,
        frame,
        fc.array(fc.integer({ min: 20, max: 250 }), { minLength: 1, maxLength: 9 }),
        (list, height, percents) => {
          const phone = simulate(list, height, 34)
          const joined = walk(
            phone,
            () => height - 100,
            (distance, step) => Math.round((distance * percents[step % percents.length]!) / 100)
          )
          if (joined.gaps.length === 0) expect(joined.keys).toEqual(phone.keys)
        }
      ),
      seeded(300)
    )
  })

  it("says where rows were skipped", () => {
    const phone = simulate(
      Array.from({ length: 60 }, (_, at) => ({ kind: at * 8, count: 1 })),
      440,
      0
    )
    const joined = walk(
      phone,
      () => 300,
      (distance, step) => (step === 0 ? 880 : distance)
    )
    expect(joined.gaps).toEqual([10])
    expect(joined.keys).toEqual([...phone.keys.slice(0, 10), ...phone.keys.slice(20)])
  })

  it("gives a row the header that it stood under on an earlier page", () => {
    const row = (key: string, y: number, section?: string) => ({
      key,
      y,
      height: 50,
      data: { type: "Cell", texts: [key], ...(section && { section }) }
    })
    const joined = absorb(
      startJoining([row("a", 0, "May"), row("b", 50, "May"), row("c", 100, "May")]),
      [row("b", 0), row("c", 50), row("d", 100), row("e", 180, "June")],
      { direction: "up", distance: 50 }
    )
    expect(joined.rows.map(({ data }) => data.section)).toEqual(["May", "May", "May", "May", "June"])
  })
})
