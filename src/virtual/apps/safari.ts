import { field, group, text } from "../ui/nodes.ts"
import { COLOR } from "../ui/theme.ts"
import { type App, box, type Handler, inset, type Row } from "../ui/view.ts"

const go: Handler = (ui) => {
  ui.state.url = ui.state.fields.address ?? ""
  ui.setFocus(undefined)
}

const addressBar: Row = {
  height: 56,
  draw: (rect, ui) => {
    const options = {
      key: "address",
      label: "Address",
      placeholder: "Search or enter website",
      returnKey: "go",
      onReturn: go,
      swapOnFocus: true
    }
    return group("Toolbar", rect, [field(options, inset(rect, 16, 6), ui)], { solid: true, look: { fill: COLOR.paper } })
  }
}

/** Nothing is fetched: the page shows its own address. */
const content: Row = {
  height: 300,
  draw: (rect, { state }) => {
    const line = (top: number, height: number) => box(rect.x + 20, rect.y + top, rect.width - 40, height)
    const texts = [
      text(state.url === "" ? "Start Page" : "Opened page", line(30, 36), { size: 28, bold: true }),
      ...(state.url === "" ? [] : [text(state.url, line(76, 92), { wrap: true, color: COLOR.blue })]),
      text(`Zoom ${Math.round(state.zoom * 100)}%`, line(180, 20), { size: 15, color: COLOR.muted })
    ]
    return group("Other", rect, texts)
  }
}

export const safari: App = {
  bundleId: "com.apple.mobilesafari",
  name: "Safari",
  icon: "compass",
  tint: COLOR.blue,
  keeps: ["url", "zoom"],
  root: {
    title: "Safari",
    bare: true,
    background: COLOR.paper,
    scroller: "WebView",
    rows: [content],
    footer: addressBar,
    onPinch: ({ state }, scale) => void (state.zoom *= scale)
  }
}
