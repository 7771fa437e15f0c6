import { firstView } from "../../src/screen/lists/view.ts"
import { aimAt } from "../../src/screen/cover/aim.ts"
import { chooseAmong } from "../../src/screen/match/choose.ts"
import { absorb, nextDrag, startJoining } from "../../src/screen/lists/join.ts"
import { matchNodes, nearestLines, type Selector } from "../../src/screen/match/match.ts"
import { contextChanges, isStill, movements } from "../../src/screen/motion.ts"
import { outline } from "../../src/screen/outline/outline.ts"
import { contestedIn } from "../../src/screen/cover/contests.ts"
import { inquiryInto } from "../../src/screen/cover/front.ts"
import { tracesAfter } from "../../src/screen/match/scrolled-away.ts"
import { signsOfChange } from "../../src/screen/match/predicate.ts"
import type { Screen } from "../../src/screen/screen.ts"
import { blindDrags } from "../../src/screen/lists/search.ts"
import { travelOf } from "../../src/screen/lists/travel.ts"
import { screenOf } from "../support/source.ts"
import { mcp, succeed } from "./callers.ts"
import { type Findings, fixed, median, table, times } from "./figures.ts"
import { virtualPhone } from "./phones.ts"
import { SHAPES } from "./shapes.ts"

const [SMALL, LARGE] = [2000, 20_000]
/** Ten times the nodes take 10 times as long if the work is linear, and 100 times if it is quadratic. */
const LINEAR = 20

const observationMs = async (feedNodes: number) => {
  const phone = await virtualPhone({ app: "com.example.feed", feedNodes })
  const server = await mcp(phone.url)
  const runs = []
  for (let run = 0; run < 12; run++) runs.push((await phone.measure(() => succeed(server, "pua_observe"))).ownMs)
  await Promise.all([server.close(), phone.close()])
  return median(runs.slice(3))
}

export const growth = async (): Promise<Findings> => {
  const [small, large] = [await observationMs(SMALL), await observationMs(LARGE)]
  return {
    rows: [
      {
        measure: `Own time for a warm observation of ${fixed(LARGE)} nodes`,
        product: `${fixed(large)} ms`,
        baseline: `${fixed(SMALL)} nodes: ${fixed(small)} ms`,
        ratio: times(large / small, 1),
        target: "linear (about 10x)",
        met: large / small <= LINEAR
      }
    ]
  }
}

const SELECTORS: Array<Selector> = [{ label: "Item 1" }, { label: "Open" }, { label: "Open", row: "Item 1" }, { label: "Absent" }]

/** What the tools compute from a page, without the phone. */
const WORK: Record<string, (source: string, screen: Screen) => unknown> = {
  Observe: (source) => {
    const screen = screenOf(source)
    const inquiry = inquiryInto(contestedIn(screen.tree, screen.layout), screen.layout)
    return [
      outline(screen, { maxLines: 200, includeHidden: false }),
      inquiry.front(new Set()),
      tracesAfter(undefined, screen, "drag")
    ]
  },
  Target: (_, screen) =>
    SELECTORS.map((selector) => {
      const matches = matchNodes(screen, selector)
      const [first] = matches
      if (first === undefined) return nearestLines(screen, selector, 3)
      return [chooseAmong(screen, matches, selector, () => false), aimAt(screen, first), signsOfChange(screen, first)]
    }),
  Scroll: (_, screen) => {
    const view = firstView(screen, {})
    const joining = view && startJoining(view.page)
    const [search] = blindDrags(screen, "up")
    return [
      [isStill(screen, screen), movements(screen, screen), contextChanges(screen, screen)],
      joining && absorb(joining, view.page.slice(1), nextDrag(joining, view.list.open.y, view.list.open.height)),
      search && travelOf(screen, search.list, screen, "up", search.distance)
    ]
  }
}

/** Processor time, which other work on the machine hardly changes. */
const bestMs = (work: () => unknown) =>
  Math.min(
    ...[1, 2, 3].map(() => {
      const before = process.cpuUsage()
      work()
      const { user, system } = process.cpuUsage(before)
      return (user + system) / 1000
    })
  )

export const shapes = async (): Promise<Findings> => {
  const rows = Object.entries(SHAPES).map(([name, make]) => {
    const [large, small] = [LARGE, SMALL].map(make).map((source) => {
      const screen = screenOf(source)
      return Object.values(WORK).map((work) => bestMs(() => work(source, screen)))
    })
    return [name, ...large!.map((ms, at) => `${fixed(small![at]!, 1)} / ${fixed(ms)}`)]
  })
  const title = `Awkward pages: processor milliseconds on ${fixed(SMALL)} / ${fixed(LARGE)} nodes`
  return { tables: [{ title, text: table(["Page", ...Object.keys(WORK)], rows) }] }
}
