// What the agent is doing, for the preview in any process. Of the owner it says only that they used the phone.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Runtime from "effect/Runtime"
import { Call } from "../core/call.ts"
import type { Size } from "../screen/geometry.ts"
import { startOf } from "../screen/text.ts"
import { ACTIVITY, type Answer, ANSWERS, type PastStep, STEPS_KEPT, type StepUnderWay, type TouchEvent } from "../store/files.ts"
import { load, note, type Store } from "../store/store.ts"
import { audit } from "./audit.ts"

type Activity = typeof ACTIVITY.empty
type Running = NonNullable<Activity["running"]>
type Noted = Effect.Effect<void, never, Store>

export type TouchMark = Omit<typeof TouchEvent.Type, "id" | "at" | "viewport">
export type StepSummary = Pick<typeof PastStep.Type, "tool" | "target" | "value">

const change = (to: (activity: Activity, now: number) => Partial<Activity>): Noted =>
  Effect.flatMap(Clock.currentTimeMillis, (now) => note(ACTIVITY, (activity) => ({ ...activity, ...to(activity, now) })))

const changeRunning = (to: (running: Running, now: number) => Partial<Running>): Noted =>
  change(({ running }, now) => ({ running: running && { ...running, ...to(running, now) } }))

/** How often a running call shows that it is alive, and how long a silence means that its process was killed. */
const ALIVE_MILLIS = { every: 3000, silence: 10_000 }

/** The timer is the process's own, since it is the process that it vouches for. */
const beginRunning = Effect.fnUntraced(function* (tool: string) {
  yield* change((_, now) => ({ running: { tool, since: now } }))
  const run = Runtime.runFork(yield* Effect.runtime<Store>())
  return setInterval(() => run(changeRunning((_, now) => ({ alive_at: now }))), ALIVE_MILLIS.every).unref()
})

const endRunning = (timer: NodeJS.Timeout): Noted => {
  clearInterval(timer)
  return change((_, now) => ({ running: undefined, finished_at: now }))
}

/** Shows an agent's call as running for as long as it takes. */
export const shownRunning = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Store | Call> =>
  Effect.flatMap(Call, ({ tool, byPerson }) =>
    byPerson ? work : Effect.acquireUseRelease(beginRunning(tool), () => work, endRunning)
  )

export const runningCall: Effect.Effect<Running | undefined, never, Store> = Effect.zipWith(
  load(ACTIVITY),
  Clock.currentTimeMillis,
  ({ running }, now) => (running && now - (running.alive_at ?? running.since) < ALIVE_MILLIS.silence ? running : undefined)
)

export const noteStepUnderWay = (step: typeof StepUnderWay.Type): Noted => changeRunning(() => ({ step }))

export const noteTouch = (mark: TouchMark, { width, height }: Size): Noted =>
  change(({ running, last_event_id, events }, now) => {
    const recent = events.filter((event) => now - event.at < 10_000).slice(-31)
    return {
      running: running && { ...running, touches: (running.touches ?? 0) + 1 },
      last_event_id: last_event_id + 1,
      events: [...recent, { id: last_event_id + 1, at: now, viewport: { width, height }, ...mark }]
    }
  })

const LONGEST_NAME = 80

const adding = ({ steps }: Activity, { target, value, ...step }: typeof PastStep.Type): Partial<Activity> => {
  const cut = { target: target && startOf(target, LONGEST_NAME), value: value && startOf(value, LONGEST_NAME) }
  return { steps: [...steps, { ...step, ...cut }].slice(-STEPS_KEPT) }
}

/** Adds a finished step. A batch or flow whose own steps are listed needs no line of its own. */
export const noteStep = (step: Omit<typeof PastStep.Type, "at">, nested: boolean): Noted =>
  change((activity, at) => (nested || activity.running?.step === undefined ? adding(activity, { ...step, at }) : {}))

/** The `tool` of a step that stands for all that the owner did in one spell. */
export const PERSON_STEP = "person"
const SPELL_MILLIS = 600_000

/** Notes a spell once, when it begins. A line for each touch would give away the length and rhythm of a password. */
export const noteOwnersSpell = Effect.gen(function* () {
  const [last, at] = [(yield* load(ACTIVITY)).steps.at(-1), yield* Clock.currentTimeMillis]
  if (last?.tool === PERSON_STEP && at - last.at < SPELL_MILLIS) return
  yield* audit({ event: "used", by: "person" })
  yield* change((activity) => adding(activity, { tool: PERSON_STEP, outcome: "ok", at }))
})

/** Keeps what became of a hold, to show beside the step that it stopped. */
export const noteAnswer = (hold: string, answer: Answer): Noted =>
  note(ANSWERS, (all) => [...all.filter((each) => each.hold !== hold), { hold, answer }].slice(-STEPS_KEPT))
