import { frameOf } from "../../screen/geometry.ts"
import { group, node, shape, text, tile } from "../ui/nodes.ts"
import { paragraph } from "../ui/rows.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, type Page, type Ui, type View } from "../ui/view.ts"
import { chat } from "./chat.ts"
import { clock } from "./clock.ts"
import { feed } from "./feed.ts"
import { game } from "./game.ts"
import { ledger } from "./ledger.ts"
import { notes } from "./notes.ts"
import { safari } from "./safari.ts"
import { settings } from "./settings.ts"
import { signIn } from "./sign-in.ts"

export const RUNNER_PRODUCT = "com.facebook.WebDriverAgentRunner"

const GRID = [settings, clock, ledger, signIn, feed, game]
const DOCK = [chat, safari, notes]
const WALLPAPER = { bare: true, dark: true, background: COLOR.wallpaper }
const LIGHT = { color: COLOR.paper, align: "center" } as const

const icon = (app: App, middle: number, y: number, captioned: boolean): View => {
  const x = Math.round(middle) - 32
  const picture = { ...tile(app.icon, app.tint, box(x, y, 64, 64)), ghost: true }
  const caption = shape(box(x - 10, y + 68, 84, 16), { ...LIGHT, text: app.name, size: 12 })
  return group("Icon", box(x, y, 64, captioned ? 86 : 64), captioned ? [picture, caption] : [picture], {
    label: app.name,
    key: app.bundleId,
    onTap: (ui) => ui.open(app.bundleId)
  })
}

const icons = ({ frame, apps }: Ui): ReadonlyArray<View> => {
  const shown = apps.filter((app) => app !== springboard && app !== runner)
  const pitch = (frame.inner - 28) / 4
  const dock = box(Math.round(frame.width / 2) - 144, frame.height - frame.bottom - 96, 288, 94)
  const docked = shown
    .filter((app) => DOCK.includes(app))
    .map((app, index) => icon(app, dock.x + 54 + index * 90, dock.y + 15, false))
  return [
    ...shown
      .filter((app) => !DOCK.includes(app))
      .map((app, index) =>
        icon(app, frame.side + 14 + ((index % 4) + 0.5) * pitch, frame.top + 24 + Math.floor(index / 4) * 104, true)
      ),
    group("Other", dock, docked, { label: "Dock", look: { fill: "#ffffff40", radius: 30 } })
  ]
}

export const lockScreen: Page = {
  ...WALLPAPER,
  title: "Lock Screen",
  nodes: ({ frame }) => [
    node("Other", frameOf(frame), { name: "proud-lock" }),
    shape(box(frame.width / 2 - 12, frame.top + 14, 24, 24), { ...LIGHT, icon: "lock" }),
    text("Monday, December 28", box(0, frame.top + 50, frame.width, 26), { ...LIGHT, size: 20 }),
    text("9:41", box(0, frame.top + 76, frame.width, 110), { ...LIGHT, size: 92, bold: true }),
    text("Swipe up to open", box(0, frame.height - frame.bottom - 36, frame.width, 20), { ...LIGHT, size: 15 })
  ]
}

export const notificationCentre: Page = {
  ...WALLPAPER,
  title: "Notification Centre",
  nodes: ({ frame }) => [
    text("Notification Centre", box(0, frame.top + 50, frame.width, 34), { ...LIGHT, size: 28, bold: true }),
    text("No Older Notifications", box(0, frame.top + 110, frame.width, 22), LIGHT)
  ]
}

export const springboard: App = {
  bundleId: "com.apple.springboard",
  name: " ",
  icon: "grid",
  tint: COLOR.muted,
  root: { ...WALLPAPER, title: "Home", nodes: icons }
}

export const runner: App = {
  bundleId: `${RUNNER_PRODUCT}.xctrunner`,
  name: "WebDriverAgentRunner-Runner",
  icon: "grid",
  tint: COLOR.muted,
  root: { title: "Runner", bare: true, rows: (ui) => [paragraph("Automation Running", ui, { align: "center" })] }
}

export const APPS: ReadonlyArray<App> = [springboard, runner, ...GRID, ...DOCK]
