/** What the virtual phone's apps are made of, for building a page of one's own to `show`. */
export { backdrop } from "./ui/alert.ts"
export { button, field, type FieldOptions, FILLED, group, node, shape, text, tile, toggle } from "./ui/nodes.ts"
export {
  buttonRow,
  cell,
  fieldRow,
  gap,
  header,
  paragraph,
  row,
  type RowOptions,
  segmentedRow,
  sliderRow,
  switchRow,
  wheelsRow
} from "./ui/rows.ts"
export { pagerRow } from "./ui/swiping.ts"
export {
  type Alert,
  box,
  type Handler,
  type Look,
  type Page,
  type Row,
  type Swipe,
  type Ui,
  type View,
  type Wheel
} from "./ui/view.ts"
