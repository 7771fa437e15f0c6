import { FILLED } from "../ui/nodes.ts"
import { buttonRow, gap, paragraph } from "../ui/rows.ts"
import { COLOR } from "../ui/theme.ts"
import type { App, Handler } from "../ui/view.ts"

export const PRIVACY_SHEET = "com.apple.PDUIApp"

/** The system's own process, which stands in front of an app at its first launch. */
export const privacySheet = (app: App): App => {
  const proceed: Handler = (ui) => {
    ui.state.privacySheets = ui.state.privacySheets.filter((bundleId) => bundleId !== app.bundleId)
    ui.open(app.bundleId)
  }
  const root: App["root"] = {
    title: "Privacy",
    bare: true,
    background: COLOR.paper,
    scroller: "ScrollView",
    rows: (ui) => [gap(80), paragraph(`${app.name} & Privacy`, ui, { size: 28, bold: true, align: "center" })],
    footer: buttonRow("Continue", proceed, FILLED)
  }
  return { ...app, bundleId: PRIVACY_SHEET, name: "PDUIApp", root }
}
