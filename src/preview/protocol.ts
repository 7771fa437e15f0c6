// What the server and the page say to each other. The page imports only the types.
import * as Schema from "effect/Schema"
import { number, text } from "../core/arguments.ts"
import { Count, Flag, flags, List, maybe, OneOf, Size, struct, Text, texts } from "../core/shapes.ts"
import { PastStep, TouchEvent } from "../store/files.ts"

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

/** What the page gets for a poll. */
export const PageState = struct(() => ({
  ...ScreenState.fields(),
  /** Whether the poll came with this server's key. */
  by_person: Flag,
  source: OneOf("stream", "screenshots", null),
  problem: Schema.NullOr(Schema.Struct(texts("code", "message"))),
  running: Schema.NullOr(Text),
  steps: List(PastStep),
  holds: List(Schema.Struct(texts("id", "app", "label")))
}))
export type PageState = typeof PageState.Type

export type Problem = NonNullable<PageState["problem"]>
export type Step = PageState["steps"][number]
export type Touched = PageState["events"][number]
export type WaitingTouch = PageState["holds"][number]
export type PageTool = "pua_screen_frame" | "pua_screen_action"

/** Steps that were taken at the preview have this before their action, in place of a tool's name. */
export type PersonStep = "person_"

const place = () => ({ x: number(0, 10_000), y: number(0, 10_000), width: number(1, 10_000), height: number(1, 10_000) })

/** The fields that each kind of action takes. */
export const ACTIONS = {
  plain: struct(() => ({ action: OneOf("refresh", "home", "screenshot", "viewport", "pause", "resume") })),
  answer: struct(() => ({ action: OneOf("approve", "decline"), hold: text(100) })),
  tap: struct(() => ({ action: OneOf("tap"), ...place() })),
  drag: struct(() => ({ action: OneOf("drag"), ...place(), to_x: place().x, to_y: place().y, duration: number(0.05, 1) }))
}

export type Action = (typeof ACTIONS)[keyof typeof ACTIONS]["Type"]
