import { bottom, centre, type Rect, right } from "../../screen/geometry.ts"
import { button, group, shape } from "./nodes.ts"
import { COLOR } from "./theme.ts"
import { box, type Handler, type Row, shifted, type Ui, type View } from "./view.ts"

const DELETE_WIDTH = 80
/** A row that is carried across this share of its width is deleted without asking. */
const FULL_SWIPE = 0.6

const close: Handler = ({ state }) => void (state.swipedRow = undefined)

/** Gives a cell the Delete button that a leftward drag reveals. */
export const deletable = (cell: View, onDelete: Handler, { state }: Ui): View => {
  const { key, rect } = cell
  const shift = state.swipedRow === key ? DELETE_WIDTH : 0
  const remove: Handler = (ui) => {
    close(ui)
    onDelete(ui)
  }
  const onSwipe: View["onSwipe"] = (ui, { distance, fling }) => {
    if (distance > 0) close(ui)
    else if (shift - distance - fling > FULL_SWIPE * rect.width) remove(ui)
    else state.swipedRow = key
  }
  if (shift === 0) return { ...cell, onSwipe }
  const action = button("Delete", box(right(rect), rect.y, shift, rect.height), remove, { fill: COLOR.red, color: COLOR.paper })
  const children = [...(cell.children ?? []), { ...action, onTapElsewhere: close }]
  return shifted({ ...cell, onSwipe, children }, { x: -shift, y: 0 })
}

const stack = (rows: ReadonlyArray<Row>, rect: Rect, ui: Ui): View => {
  let { y } = rect
  const views = rows.map(({ draw, height }) => draw(box(rect.x, (y += height) - height, rect.width, height), ui))
  return group("Other", rect, views)
}

const pageIndicator = (shown: number, count: number, pager: Rect): View => {
  const rect = box(Math.round(centre(pager).x) - 8 * count, bottom(pager) - 26, 16 * count, 26)
  const dots = Array.from({ length: count }, (_, index) =>
    shape(box(rect.x + 16 * index + 4, rect.y + 9, 8, 8), { fill: index === shown ? COLOR.ink : COLOR.faint, radius: 4 })
  )
  return group("PageIndicator", rect, dots, { value: `page ${shown + 1} of ${count}` })
}

/** Pages of rows side by side, showing `state.pagers[key]`. Only a flick turns it: it snaps back from a slow drag. */
export const pagerRow = (key: string, pages: ReadonlyArray<ReadonlyArray<Row>>, height = 300): Row => ({
  height,
  draw: (rect, ui) => {
    const shown = ui.state.pagers[key] ?? 0
    const views = pages.map((rows, index) => stack(rows, { ...rect, x: rect.x + (index - shown) * rect.width }, ui))
    const scroller = group("ScrollView", rect, views, { name: key, clips: true, look: { fill: COLOR.paper } })
    return group("Other", rect, [scroller, pageIndicator(shown, pages.length, rect)], {
      key,
      onSwipe: ({ state }, { distance, flick }) => {
        if (flick) state.pagers[key] = Math.max(0, Math.min(pages.length - 1, shown - Math.sign(distance)))
      }
    })
  }
})
