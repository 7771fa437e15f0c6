import { box, button, cell, group, header, node, type Page, type Row, text, type View } from "../../src/virtual/builders.ts"
import type { Device } from "../../src/virtual/device/device.ts"
import type { Dice } from "./model.ts"
import type { Phone } from "./stage.ts"

type Rect = View["rect"]

interface Entry {
  readonly texts: ReadonlyArray<string>
  readonly section: string | undefined
}

const textsIn = ({ x, y, width }: Rect, [title, amount, note]: ReadonlyArray<string>) => [
  text(title!, box(x + 16, y + 10, 150, 20)),
  text(amount!, box(x + width - 96, y + 10, 80, 20), { align: "end" }),
  ...(note === undefined ? [] : [text(note, box(x + 16, y + 32, 150, 16), { size: 13 })])
]

/** How each kind of app builds a row, and the list around it. */
export const BUILDS: Record<string, { scroller: string; row: (rect: Rect, parts: Array<View>) => View }> = {
  UIKit: { scroller: "Table", row: (rect, parts) => cell(rect, parts) },
  SwiftUI: { scroller: "ScrollView", row: (rect, parts) => group("Button", rect, parts) },
  "React Native": {
    scroller: "ScrollView",
    row: (rect, parts) =>
      group("Other", rect, [group("Other", rect, parts)], { label: parts.map(({ label }) => label).join(" ") })
  },
  web: { scroller: "WebView", row: (rect, parts) => group("Other", rect, parts) },
  "loose texts": { scroller: "WebView", row: (rect, parts) => group("Other", box(0, rect.y, 0, 0), parts) }
}

const single = (height: number, draw: Row["draw"]): Array<Row> => [{ height, draw }]
const middle = ({ y, width }: Rect, span: number) => box((width - span) / 2, y + 12, span, 20)
const saying = (words: string) => single(44, (rect) => text(words, middle(rect, 160)))
const blank: Row = { height: 60, draw: (rect) => cell(rect, [node("Other", box(16, rect.y + 10, 150, 20))]) }

export const LOADERS: Record<string, Array<Row>> = {
  spinner: single(44, (rect) => node("ActivityIndicator", middle(rect, 20), { label: "In progress", value: "1" })),
  "spinner in a cell": single(44, (rect) => cell(rect, [node("ActivityIndicator", middle(rect, 20), { value: "1" })])),
  "progress bar": single(44, (rect) => node("ProgressIndicator", middle(rect, 200), { label: "Progress", value: "40%" })),
  words: saying("Loading…"),
  "words in German": saying("Wird geladen …"),
  "words in a cell": single(60, (rect) => cell(rect, [text("読み込み中", middle(rect, 160))])),
  skeleton: [blank, blank]
}

const OFFERS = [
  single(50, (rect) => button("Load more", middle(rect, 200))),
  single(60, (rect) => cell(rect, [text("Show older messages", middle(rect, 200))])),
  single(50, (rect) => node("Link", middle(rect, 120), { label: "Nächste Seite »" }))
]

/** Offers in words that no list of ours has. */
const STRANGE_OFFERS = [
  single(50, (rect) => button("Keep them coming", middle(rect, 200))),
  single(60, (rect) => cell(rect, [text("Onyesha zaidi", middle(rect, 200))])),
  single(50, (rect) => node("Link", middle(rect, 20), { label: "2" })),
  single(60, (rect) => button("Lisää tapahtumia", rect)),
  single(60, (rect) => node("Other", box(90, rect.y + 8, 200, 44), { label: "Dig deeper" }))
]

/** What can be the matter with a list, and the reason that an export has to give. With none, it has to be whole. */
export const TROUBLES = {
  "stands still": undefined,
  "loads at its foot": undefined,
  "loads at its head": undefined,
  "fills its blank rows late": undefined,
  "has rows of another type": undefined,
  "has a long picture at each end": undefined,
  "never stops loading at its foot": /still loading at its end/,
  "never stops loading at its head": /still loading at its top/,
  "keeps blank rows": /stayed blank/,
  "offers more": /offers more rows/,
  "moves a row to the top": /changed its order|could not be joined/,
  "moves a row up and keeps the screen still": /changed its order|could not be joined/,
  "grows late with no sign": undefined,
  "offers more in strange words": /ends with .* can be pressed/
}
export type Trouble = keyof typeof TROUBLES

/** Shows a list with one trouble, and gives all the rows that it has or could load. */
export const showList = (phone: Phone, device: Device, { below, pick }: Dice, build: keyof typeof BUILDS, trouble: Trouble) => {
  const { scroller, row } = BUILDS[build]!
  const [count, withNotes, perSection, reuse] = [24 + below(8), below(2) === 0, pick([0, 0, 7]), below(2) === 0]
  const moves = trouble.startsWith("moves")
  const entries: Array<Entry> = Array.from({ length: moves ? 40 : count }, (_, at) => ({
    texts: [`Shop ${at}`, `-${below(90)}.50`, ...(withNotes && below(3) > 0 ? ["By card"] : [])],
    section: perSection === 0 || moves || trouble.includes("head") ? undefined : `Week ${Math.floor(at / perSection) + 1}`
  }))
  const loader = pick(Object.keys(LOADERS))
  const offer = pick(trouble === "offers more" ? OFFERS : STRANGE_OFFERS)
  const [first, last] = [6 + below(6), 14 + below(6)]
  const isBlank = (at: number) => /blank/.test(trouble) && !loaded && at >= last && at < last + 2
  const rowOf = (entry: Entry, at: number): Row => ({
    height: 60,
    draw: (rect) => {
      const other = trouble === "has rows of another type" && at % 5 === 3
      const parts = textsIn(rect, entry.texts)
      return other ? group(build === "UIKit" ? "Other" : "Link", rect, parts) : row(rect, parts)
    }
  })
  const rowsOf = (from: number, to: number): Array<Row> =>
    entries.slice(from, to).flatMap((entry, nth) => {
      const at = from + nth
      const heading = entry.section !== entries[at - 1]?.section ? [{ ...header(entry.section!), height: 40 }] : []
      return [...heading, isBlank(at) ? blank : rowOf(entry, at)]
    })
  let [loaded, readsAtLoader, drags] = [false, 0, 0]
  // The phone's clock moves only as the caller waits. More rows come 2 s after the last one was first drawn.
  let footShownAt = Infinity
  const hasGrown = () => device.clock.now() >= footShownAt + 2000
  const picture = single(900, (rect) => node("Image", rect))
  const rows = (): Array<Row> => {
    if (/foot/.test(trouble) && !loaded) return [...rowsOf(0, last), ...LOADERS[loader]!]
    if (/head/.test(trouble) && !loaded) return [...LOADERS[loader]!, ...rowsOf(first, count)]
    if (trouble.startsWith("grows") && !hasGrown()) return rowsOf(0, last)
    if (trouble.startsWith("offers")) return [...rowsOf(0, last), ...offer]
    const all = rowsOf(0, entries.length)
    return trouble === "has a long picture at each end"
      ? [...saying("Statement"), ...picture, ...all, ...picture, ...saying("Imprint")]
      : all
  }
  const page: Page = { title: "Spending", scroller, reuse: reuse && scroller !== "WebView", rows }
  phone.show(page)
  phone.clearLogs()
  const heightOf = (among: Array<Row>) => among.reduce((sum, { height }) => sum + height, 0)
  if (/head/.test(trouble)) device.visit.offset = 200 + below(300)
  const loaderShows = (more = 0): boolean => {
    const { offset } = device.visit
    if (/head/.test(trouble)) return offset < 20
    return offset + device.frame.height > heightOf(rowsOf(0, last)) + device.frame.top + 64 + more
  }
  const [readsToLoad, movesAt] = [2 + below(5), 2 + below(2)]
  const stop = phone.onRequest(({ route }) => {
    if (route !== "GET /source") return
    const isDue = /^(loads|fills)/.test(trouble) && !loaded && loaderShows() && ++readsAtLoader >= readsToLoad
    // Earlier rows arrive above those on screen, which stay where they are.
    if (isDue && /head/.test(trouble)) device.visit.offset += heightOf(rowsOf(0, first)) - heightOf(LOADERS[loader]!)
    loaded ||= isDue
    if (loaderShows(-64)) footShownAt = Math.min(footShownAt, device.clock.now())
    if (!moves || drags >= movesAt || (drags = phone.touches.length) < movesAt) return
    const keepsStill = trouble.endsWith("still")
    entries.splice(keepsStill ? below(3) : 0, 0, ...entries.splice(38, 1))
    if (keepsStill) device.visit.offset += 60
  })
  return { entries, stop, about: { build, loader, reuse, withNotes, perSection } }
}
