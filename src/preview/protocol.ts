// What the server and the page say to each other. The page imports only the types.
import * as Schema from "effect/Schema"
import { number, text } from "../core/arguments.ts"
import { Count, Flag, flags, List, maybe, OneOf, Size, struct, Text, texts } from "../core/shapes.ts"
import type { Point, Rect } from "../screen/geometry.ts"
import { Answer, Hold, PastStep, StepUnderWay, TouchEvent } from "../store/files.ts"

const Frame = struct(() => ({ ...Size.fields(), seq: Count, data: Text, mimeType: OneOf("image/jpeg") }))
export type Frame = typeof Frame.Type

/** What `pua_screen` tells a model: nothing that the screen shows. Times are epoch milliseconds. */
export const ScreenState = struct(() => ({
  server_time: Count,
  stream_id: Text,
  device: Schema.Struct({ model: Text }),
  frame: Schema.NullOr(Frame),
  frame_age_ms: Schema.NullOr(Count),
  viewport: Schema.NullOr(Size),
  ...flags("frame_available", "busy", "input_busy", "paused"),
  pause_reason: OneOf("device_locked", "authentication", "unknown", null),
  paused_by: OneOf("tool", "person", null),
  events: List(TouchEvent),
  note: maybe(Text)
}))
export type ScreenState = typeof ScreenState.Type

/** A hold as the page shows it. A caller without the page's key gets only `id`, `app` and `label`. */
const Card = struct(() => {
  const { id, app, label, app_name, title, amounts, payee, details, place } = Hold.fields()
  return { id, app, label, approved: maybe(Flag), app_name, title, amounts, payee, details, place }
})
export type Card = typeof Card.Type

/** What the page gets for a poll. */
export const PageState = struct(() => ({
  ...ScreenState.fields(),
  /** Whether the poll came with this server's key. */
  by_person: Flag,
  source: OneOf("stream", "screenshots", null),
  problem: Schema.NullOr(Schema.Struct(texts("code", "message"))),
  running: Schema.NullOr(Text),
  /** How far the running call has got. */
  progress: Schema.NullOr(Schema.Struct({ seconds: Count, touches: Count, step: maybe(StepUnderWay) })),
  reserved: Schema.NullOr(Schema.Struct({ by: Text, until: Count })),
  steps: List(Schema.Struct({ ...PastStep.fields(), answer: maybe(Answer) })),
  holds: List(Card),
  approve_command: Text
}))
export type PageState = typeof PageState.Type

export type Problem = NonNullable<PageState["problem"]>
export type Step = PageState["steps"][number]
export type Touched = PageState["events"][number]
export type PageTool = "pua_screen_frame" | "pua_screen_action"

/** Something that the owner can aim at by keyboard: what it is called, where it shows, and where to touch it. */
export interface Control {
  readonly name: string
  readonly box: Rect
  readonly point: Point
}

const place = () => ({ x: number(0, 10_000), y: number(0, 10_000), width: number(1, 10_000), height: number(1, 10_000) })

/** The fields that each kind of action takes. */
export const ACTIONS = {
  plain: struct(() => ({ action: OneOf("refresh", "home", "screenshot", "viewport", "controls", "pause", "resume") })),
  hold: struct(() => ({ action: OneOf("approve", "decline", "withdraw", "hold_picture"), hold: text(100) })),
  tap: struct(() => ({ action: OneOf("tap"), ...place() })),
  longPress: struct(() => ({ action: OneOf("long_press"), ...place(), duration: number(0.5, 5) })),
  drag: struct(() => ({ action: OneOf("drag"), ...place(), to_x: place().x, to_y: place().y, duration: number(0.05, 1) })),
  type: struct(() => ({ action: OneOf("type"), text: text() }))
}

export type Action = (typeof ACTIONS)[keyof typeof ACTIONS]["Type"]
