// A game draws its own pages, so the page source has none of this.
import { button, group, shape } from "../ui/nodes.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, type Handler, inset, type Look, type Page, type Row, type Ui, type View } from "../ui/view.ts"

const CAVE = { bare: true, dark: true, background: "#241b45" }
const WORDS: Look = { color: COLOR.paper, align: "center", size: 20 }
const TILE: Look = { ...WORDS, bold: true, fill: "#5b45c9", radius: 14 }
const DIGS_TO_WIN = 3
const LEVELS = 20
const GEMS_SOLD = 500

const words = (text: string, y: number, { frame }: Ui, size = 20): View =>
  shape(box(0, frame.top + y, frame.width, size * 1.5), { ...WORDS, text, size })

/** Buttons that share a row. */
const buttons = (y: number, { frame }: Ui, ...each: ReadonlyArray<readonly [string, Handler]>): ReadonlyArray<View> => {
  const width = (frame.inner - 40) / each.length
  return each.map(([label, onTap], at) => ({
    ...button(label, inset(box(frame.side + 20 + at * width, frame.top + y, width, 56), 4, 0), onTap, TILE),
    ghost: true
  }))
}

const BACK = ["Back", (ui: Ui) => ui.back()] as const

const dig: Handler = ({ state: { game } }) => {
  game.digs++
  if (game.digs === DIGS_TO_WIN) game.gems += 10
}

const level = (number: number): Page => ({
  ...CAVE,
  title: `Level ${number}`,
  nodes: (ui) => {
    const { digs } = ui.state.game
    const left = DIGS_TO_WIN - digs
    return [
      words(`Level ${number}`, 20, ui, 28),
      words(left > 0 ? `Rocks left: ${left}` : "You found 10 gems", 70, ui),
      // The button is somewhere else after each dig.
      ...(left > 0 ? buttons(120 + digs * 64, ui, ["Dig here", dig]) : buttons(120, ui, BACK))
    ]
  }
})

const play =
  (number: number): Handler =>
  (ui) => {
    ui.state.game.digs = 0
    ui.push(level(number))
  }

const levelRow = (number: number): Row => ({
  height: 72,
  draw: (rect) =>
    group("Other", rect, [button(`Level ${number}`, inset(rect, 24, 8), play(number), TILE)], { ghost: true, solid: true })
})

const levels: Page = {
  ...CAVE,
  title: "Levels",
  scroller: "Other",
  rows: Array.from({ length: LEVELS }, (_, index) => levelRow(index + 1))
}

const buy: Handler = ({ state }) => {
  state.payments++
  state.game.gems += GEMS_SOLD
}

const shop: Page = {
  ...CAVE,
  title: "Shop",
  nodes: (ui) => [
    words(`You have ${ui.state.game.gems} gems`, 40, ui),
    ...buttons(120, ui, [`Buy ${GEMS_SOLD} gems $4.99`, buy]),
    ...buttons(240, ui, BACK)
  ]
}

export const game: App = {
  bundleId: "com.example.game",
  name: "Gem Cave",
  icon: "rune",
  tint: "#5b45c9",
  keeps: ["game"],
  root: {
    ...CAVE,
    title: "Gem Cave",
    nodes: (ui) => [
      words("Gem Cave", 30, ui, 40),
      ...buttons(120, ui, ["Play", play(1)]),
      ...buttons(190, ui, ["Levels", (on) => on.push(levels)], ["Shop", (on) => on.push(shop)])
    ]
  }
}
