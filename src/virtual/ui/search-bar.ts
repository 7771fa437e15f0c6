import { bottom, frameOf, right } from "../../screen/geometry.ts"
import { button, field, group, shape } from "./nodes.ts"
import { COLOR } from "./theme.ts"
import { box, type Handler, type Row } from "./view.ts"

/** How far above its frame the bar still takes touches. */
const REACH = 20
const CANCEL_WIDTH = 84

/** The floating search bar of iOS 26, as a page's footer. The footer is taller than the bar, so that the last row scrolls clear. */
export const searchBar = (key: string): Row => ({
  height: 112,
  draw: (rect, ui) => {
    const bar = box(rect.x + 28, bottom(rect) - 52, rect.width - 56, 44)
    const focused = ui.focus?.key === key
    const cancel: Handler = ({ state }) => {
      state.fields[key] = ""
      ui.setFocus(undefined)
    }
    const look = { fill: COLOR.well, radius: 22 }
    const options = { key, type: "SearchField", label: "Search", placeholder: "Search", returnKey: "search" }
    const parts = [
      { ...shape({ ...bar, y: bar.y - REACH, height: bar.height + REACH }, {}), solid: true, floating: true, swallows: true },
      { ...field(options, { ...bar, width: bar.width - (focused ? CANCEL_WIDTH + 8 : 0) }, ui), look },
      ...(focused ? [button("Cancel", box(right(bar) - CANCEL_WIDTH, bar.y, CANCEL_WIDTH, bar.height), cancel, look)] : [])
    ]
    return group("Toolbar", frameOf(ui.frame), parts, { label: "Toolbar", passesTouches: true })
  }
})
