// What the agent is doing, for the preview in any process.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Size } from "../screen/geometry.ts"
import { ACTIVITY, type PastStep, type TouchEvent } from "../store/files.ts"
import { note, type Store } from "../store/store.ts"

type Activity = typeof ACTIVITY.empty
type Noted = Effect.Effect<void, never, Store>

export type TouchMark = Omit<typeof TouchEvent.Type, "id" | "at" | "viewport">

const change = (to: (activity: Activity, now: number) => Partial<Activity>): Noted =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => note(ACTIVITY, (activity) => ({ ...activity, ...to(activity, now) })))

export const noteRunning = (tool: string): Noted => change((_, now) => ({ running: { tool, since: now } }))

export const noteTouch = (mark: TouchMark, { width, height }: Size): Noted =>
  change(({ last_event_id, events }, now) => {
    const recent = events.filter((event) => now - event.at < 10_000).slice(-31)
    return {
      last_event_id: last_event_id + 1,
      events: [...recent, { id: last_event_id + 1, at: now, viewport: { width, height }, ...mark }]
    }
  })

/** Adds a finished step. `stillRunning` is for the steps of a batch or flow. */
export const noteStep = (step: Omit<typeof PastStep.Type, "at">, stillRunning: boolean): Noted =>
  change(({ running, steps }, now) => ({
    running: stillRunning ? { tool: running?.tool ?? step.tool, since: now } : undefined,
    finished_at: now,
    steps: [...steps.slice(-11), { ...step, target: step.target?.slice(0, 80), at: now }]
  }))
