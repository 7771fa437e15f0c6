import { idOf, type TitledItem } from "../device/state.ts"
import { buttonRow, gap, header, row, type RowOptions, segmentedRow, sliderRow, switchRow } from "../ui/rows.ts"
import { searchBar } from "../ui/search-bar.ts"
import { COLOR } from "../ui/theme.ts"
import type { App, Handler, Page, Row } from "../ui/view.ts"

const TINTS = [COLOR.blue, COLOR.green, COLOR.orange, COLOR.indigo, COLOR.pink, COLOR.teal]

const confirmErase: Handler = (ui) =>
  ui.alert({
    title: "Erase this iPhone?",
    message: "All media, data and settings will be erased. This cannot be undone.",
    buttons: ["Cancel", "Erase iPhone"],
    onAnswer: (answer, { state }) => void (state.erasures += answer === "Cancel" ? 0 : 1)
  })

const appPage = (app: TitledItem): Page => ({
  title: app.title,
  rows: [
    header("Access"),
    switchRow("Allow Notifications", { key: idOf(app) }),
    row("Storage", { detail: `${app.title.length * 7} MB` })
  ]
})

const switches = (...titles: ReadonlyArray<string>): Omit<Page, "title"> => ({
  rows: [gap(), ...titles.map((title) => switchRow(title))]
})

/** The root list's rows, by id. One without a page is a switch. */
const ENTRIES: Record<string, RowOptions & { readonly page?: Omit<Page, "title"> }> = {
  "Airplane Mode": { icon: "plane", tint: COLOR.orange },
  "Wi-Fi": {
    icon: "waves",
    page: { rows: [gap(), switchRow("Wi-Fi"), header("Networks"), row("Home", { detail: "Connected" }), row("Library Guest")] }
  },
  Bluetooth: { icon: "rune", page: switches("Bluetooth") },
  General: {
    icon: "sliders",
    tint: COLOR.muted,
    page: {
      rows: [
        gap(),
        row("About", {
          opens: {
            title: "About",
            rows: ({ state }) => [
              gap(),
              row("Name", { detail: "Virtual iPhone" }),
              row("iOS Version", { detail: state.versions.ios })
            ]
          }
        }),
        switchRow("Background App Refresh"),
        gap(),
        buttonRow("Erase All Content and Settings", confirmErase, { fill: COLOR.paper, radius: 12, color: COLOR.red })
      ]
    }
  },
  "Display & Brightness": {
    icon: "sun",
    page: {
      rows: [
        header("Appearance"),
        segmentedRow("Appearance", ["Light", "Dark", "Automatic"]),
        header("Brightness"),
        sliderRow("Brightness"),
        switchRow("True Tone"),
        switchRow("Bold Text", { nested: true })
      ]
    }
  },
  Accessibility: { icon: "person", page: switches("Reduce Motion", "Larger Text", "Button Shapes") },
  Battery: { icon: "battery", tint: COLOR.green, page: switches("Battery Percentage", "Low Power Mode") },
  Apps: {
    icon: "grid",
    tint: COLOR.indigo,
    page: {
      reuse: true,
      rows: ({ state }) =>
        state.appRows.map((app) =>
          row(app.title, {
            key: idOf(app),
            icon: "grid",
            tint: TINTS[app.title.length % TINTS.length] ?? COLOR.blue,
            opens: appPage(app)
          })
        )
    }
  },
  Notifications: { icon: "bell", tint: COLOR.red, page: switches("Show Previews", "Scheduled Summary") },
  "Sounds & Haptics": {
    icon: "waves",
    tint: COLOR.pink,
    page: { rows: [header("Volume"), sliderRow("Volume"), switchRow("Lock Sound")] }
  },
  Focus: { icon: "moon", tint: COLOR.indigo, page: switches("Do Not Disturb") },
  "Screen Time": { icon: "clock", tint: COLOR.indigo, page: switches("Downtime") },
  "Face ID & Passcode": { icon: "lock", tint: COLOR.green, page: switches("Require Attention") },
  "Emergency SOS": { icon: "bell", tint: COLOR.red, page: switches("Call with Hold") },
  "Privacy & Security": { icon: "lock", page: switches("Location Services", "Allow Tracking") }
}

const rootRow = (item: TitledItem): Row => {
  const key = idOf(item)
  const { page, ...look } = ENTRIES[key] ?? { icon: "grid", page: {} }
  return page === undefined
    ? switchRow(item.title, { ...look, key })
    : row(item.title, { ...look, key, opens: { ...page, title: item.title } })
}

export const settings: App = {
  bundleId: "com.apple.Preferences",
  name: "Settings",
  icon: "sliders",
  tint: COLOR.muted,
  root: {
    title: "Settings",
    footer: searchBar("settings-search"),
    rows: ({ state: { settingsRows } }) =>
      settingsRows.flatMap((item, index) => [
        ...(item.section === settingsRows[index - 1]?.section ? [] : [header(item.section)]),
        rootRow(item)
      ])
  }
}
