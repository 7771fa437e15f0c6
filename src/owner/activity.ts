import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Point, Size } from "../screen/geometry.ts"
import { SCREEN_FILES } from "../store/artifacts.ts"
import { Store } from "../store/store.ts"

const Position = Schema.Struct({ x: Schema.Number, y: Schema.Number })
const Viewport = Schema.Struct({ width: Schema.Number, height: Schema.Number })

const Activity = Schema.Struct({
  /** The call that is using the phone. A killed process leaves it behind, so readers also look at its age. */
  running: Schema.optional(Schema.Struct({ tool: Schema.String, since: Schema.Number })),
  finished_at: Schema.optional(Schema.Number),
  last_event_id: Schema.Number,
  events: Schema.Array(
    Schema.Struct({
      id: Schema.Number,
      kind: Schema.Literal("tap", "drag"),
      at: Schema.Number,
      viewport: Viewport,
      point: Schema.optional(Position),
      from: Schema.optional(Position),
      to: Schema.optional(Position),
      duration_ms: Schema.optional(Schema.Number)
    })
  ),
  steps: Schema.Array(
    Schema.Struct({
      tool: Schema.String,
      at: Schema.Number,
      /** `ok`, or an error code. */
      outcome: Schema.String,
      /** The label of what was touched. */
      target: Schema.optional(Schema.String)
    })
  )
})

/** What the agent is doing, for the preview in any process. Times are epoch milliseconds. */
export type Activity = typeof Activity.Type

export type TouchMark =
  | { readonly kind: "tap"; readonly point: Point }
  | { readonly kind: "drag"; readonly from: Point; readonly to: Point; readonly duration_ms: number }

export const readActivity: Effect.Effect<Activity, never, Store> = Store.pipe(
  Effect.flatMap((files) => files.read(SCREEN_FILES.activity.name, Activity)),
  Effect.map((activity) => activity ?? { last_event_id: 0, events: [], steps: [] })
)

// Only the holder of the operation lock writes here. The preview is a courtesy, so a failure never stops a call.
const update = (change: (activity: Activity, now: number) => Activity): Effect.Effect<void, never, Store> =>
  Effect.gen(function* () {
    const changed = change(yield* readActivity, yield* Clock.currentTimeMillis)
    yield* Effect.ignore((yield* Store).write(SCREEN_FILES.activity.name, changed))
  })

export const noteRunning = (tool: string): Effect.Effect<void, never, Store> =>
  update((activity, now) => ({ ...activity, running: { tool, since: now } }))

export const noteTouch = (mark: TouchMark, { width, height }: Size): Effect.Effect<void, never, Store> =>
  update((activity, now) => {
    const id = activity.last_event_id + 1
    const recent = activity.events.filter((event) => now - event.at < 10_000).slice(-31)
    return { ...activity, last_event_id: id, events: [...recent, { id, at: now, viewport: { width, height }, ...mark }] }
  })

/** Adds a finished step. `stillRunning` is for the steps of a batch or flow. */
export const noteStep = (
  step: { readonly tool: string; readonly outcome: string; readonly target?: string | undefined },
  stillRunning: boolean
): Effect.Effect<void, never, Store> =>
  update((activity, now) => ({
    ...activity,
    running: stillRunning ? { tool: activity.running?.tool ?? step.tool, since: now } : undefined,
    finished_at: now,
    steps: [...activity.steps.slice(-11), { ...step, target: step.target?.slice(0, 80), at: now }]
  }))
