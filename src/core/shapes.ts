// The schemas that results, errors and stored files share.
import * as Schema from "effect/Schema"
import {
  Array as List,
  Boolean as Flag,
  Literal as OneOf,
  Number as Count,
  optional as maybe,
  String as Text
} from "effect/Schema"

// Not by destructuring `Schema`, which would keep all of it in the bundle, and slow every start.
export { Count, Flag, List, maybe, OneOf, Text }

export interface LazyStruct<Fields extends Schema.Struct.Fields> extends Schema.Schema<
  Schema.Simplify<Schema.Struct.Type<Fields>>,
  Schema.Simplify<Schema.Struct.Encoded<Fields>>
> {
  readonly fields: () => Fields
}

/** A struct that is built at first use. Building them all would add a tenth to the start of every command. */
export const struct = <Fields extends Schema.Struct.Fields>(fields: () => Fields): LazyStruct<Fields> =>
  Object.assign(
    Schema.suspend(() => Schema.Struct(fields())),
    { fields }
  ) as unknown as LazyStruct<Fields>

/** Several fields of one type. */
export const named =
  <S extends Schema.Struct.Field>(schema: S) =>
  <const Name extends string>(...names: ReadonlyArray<Name>): Record<Name, S> =>
    Object.fromEntries(names.map((name) => [name, schema])) as Record<Name, S>
export const maybeTexts = named(maybe(Text))
export const flags = named(Flag)
export const counts = named(Count)
export const texts = named(Text)

export const Texts = List(Text)
export const AnyObject = Schema.suspend(() => Schema.Record({ key: Text, value: Schema.Unknown }))
export const Point = struct(() => ({ x: Count, y: Count }))
export const Size = struct(() => ({ width: Count, height: Count }))
export const Rect = struct(() => ({ ...Point.fields(), ...Size.fields() }))
export const RectTuple = Schema.suspend(() => Schema.Tuple(Count, Count, Count, Count))

/** An alert as WebDriverAgent's alert routes report it. A system alert can be missing from the app's tree. */
export const AlertText = struct(() => ({ text: Text, buttons: Texts }))
export type AlertText = typeof AlertText.Type

/** A saved picture. */
export const Image = struct(() => ({
  path: Text,
  mimeType: OneOf("image/png", "image/jpeg"),
  ...Size.fields(),
  /** Multiply a position in the picture by this to get tap coordinates. */
  pixel_to_point: Schema.Tuple(Count, Count)
}))
export type Image = typeof Image.Type

/** A node as the Python plugin shows it. Empty texts and true flags are left out. */
export const NodeView = struct(() => ({
  type: Text,
  ...maybeTexts("label", "name", "value"),
  ...named(maybe(OneOf(false)))("enabled", "visible", "in_viewport"),
  rect: RectTuple
}))
export type NodeView = typeof NodeView.Type

/** A match of a selector. `index` selects it among the matches, and `ref` selects its line of the outline. */
export const DescribedElement = struct(() => ({
  index: Count,
  ...NodeView.fields(),
  /** A point on it. One that is off screen or hidden has none. */
  tap: maybe(Schema.Tuple(Count, Count)),
  hittable: maybe(Flag),
  ref: maybe(Text)
}))
export type DescribedElement = typeof DescribedElement.Type

/** A row of a list. `section` is the header that it stands under. */
export const RowData = struct(() => ({ type: Text, ...maybeTexts("label", "name", "value"), texts: Texts, section: maybe(Text) }))
export type RowData = typeof RowData.Type

/** The screen at one moment. */
export const Observation = struct(() => ({
  observation_id: Text,
  observed_at: Text,
  app: Text,
  viewport: Schema.Struct({ ...Size.fields(), units: OneOf("iPhone points") }),
  /** One line for each thing on screen. Each begins with its ref. */
  outline: maybe(Text),
  /** In place of `outline`: what changed since this conversation's last one, or `unchanged`. */
  diff: maybe(Text),
  /** What the outline leaves out. */
  note: maybe(Text),
  /** A program can always read these where there is a tree. They are serialised only in the `nodes` format. */
  nodes: maybe(List(NodeView)),
  total_nodes: maybe(Count),
  truncated: maybe(Flag),
  /** The action was sent, and no change was seen. */
  unchanged: maybe(OneOf(true)),
  /** The screen was still moving. */
  settled: maybe(OneOf(false)),
  /** The tree has nothing. Any lines are from the picture. */
  unreadable: maybe(OneOf(true)),
  /** Some lines were recognised in a screenshot. */
  evidence: maybe(OneOf("picture")),
  tree_complete: maybe(OneOf(false)),
  visibility_computed: maybe(OneOf(true)),
  snapshot_limits: maybe(Schema.Struct({ snapshotMaxDepth: maybe(Count), snapshotMaxChildren: maybe(Count) })),
  total_nodes_scope: maybe(OneOf("bounded_snapshot")),
  system_alert: maybe(AlertText),
  warnings: maybe(Texts),
  image: maybe(Image)
}))
export type Observation = typeof Observation.Type

/** What to do after an error. An error can add fields of its own to these. */
export const Recovery = Schema.suspend(() =>
  Schema.Struct(
    {
      ...maybeTexts("next_step", "next_tool"),
      next_steps: maybe(Texts),
      next_arguments: maybe(AnyObject),
      /** Set where the error comes with a screenshot: what to use it for. */
      use: maybe(OneOf("coordinates", "screenshot"))
    },
    { key: Text, value: Schema.Unknown }
  )
)
export type Recovery = typeof Recovery.Type
