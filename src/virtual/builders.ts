/** What the virtual phone's apps are made of, for building a page of one's own to `show`. */
export { backdrop } from "./ui/alert.ts"
export { button, field, type FieldOptions, FILLED, group, node, shape, text, tile, toggle } from "./ui/nodes.ts"
export { buttonRow, cell, fieldRow, gap, header, paragraph, row, type RowOptions } from "./ui/rows.ts"
export { segmentedRow, sliderRow, switchRow, wheelsRow } from "./ui/rows.ts"
export { pagerRow } from "./ui/swiping.ts"
export { box } from "./ui/view.ts"
export type { Alert, Handler, Look, Page, Row, Swipe, Ui, View, Wheel } from "./ui/view.ts"
