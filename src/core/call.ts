import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"

/** What is known about one tool call. Calls take turns, so only the fiber that runs one changes it. */
export interface CallRecord {
  readonly tool: string
  /** A person at the preview needs no approval for a touch that they make themselves. */
  readonly byPerson: boolean
  /** When long work stops taking further steps, in epoch milliseconds. */
  readonly stopAt: number
  /** When the last request must have ended. */
  readonly endAt: number
  /** Writes that WebDriverAgent accepted. */
  writes: number
  /** Whether the result shows the screen as it was after the last write. */
  showsScreen: boolean
  /** The call has gone ahead on WebDriverAgent's word that the phone is unlocked, which a read can prove wrong. */
  countsOnUnlocked: boolean
  /** How long the pauses were that a virtual phone let this call skip. */
  skippedMillis: number
}

export class Call extends Context.Tag("iphone-use/Call")<Call, CallRecord>() {}

/** Hosts give up on a call after 60 seconds. */
const HOST_LIMIT_SECONDS = 50

/** When a host began to wait for this call, if one is waiting. Time in the queue, or with the owner, then counts too. */
export class Arrival extends Context.Reference<Arrival>()("iphone-use/Arrival", {
  defaultValue: (): number | undefined => undefined
}) {}

/** The last fifth of the budget is kept for the step that is under way. */
const WORKING_SHARE = 0.8

/** A budget of `Infinity` lifts both limits. */
export const beginCall = (tool: string, budgetSeconds: number, byPerson: boolean): Effect.Effect<CallRecord> =>
  Effect.zipWith(Clock.currentTimeMillis, Arrival, (now, arrival = now) => ({
    tool,
    byPerson,
    stopAt: arrival + budgetSeconds * 1000 * WORKING_SHARE,
    endAt: arrival + Math.max(budgetSeconds, HOST_LIMIT_SECONDS) * 1000,
    writes: 0,
    showsScreen: false,
    countsOnUnlocked: false,
    skippedMillis: 0
  }))

/** Whether work that takes this long can still be done within the call's budget. */
export const hasTimeFor = (millis: number): Effect.Effect<boolean, never, Call> =>
  Effect.zipWith(Call, Clock.currentTimeMillis, (call, now) => now + millis < call.stopAt)

/** How a step of a batch or flow differs from a call of its own. */
export interface StepRules {
  /** How long a target may take to arrive. */
  readonly targetWaitSeconds: number
  /** Set only for a secret that `iphone-use run` took from the environment. */
  readonly secret: boolean
}

export class Step extends Context.Reference<Step>()("iphone-use/Step", {
  defaultValue: (): StepRules => ({ targetWaitSeconds: 0, secret: false })
}) {}

/** What a call may leave behind of the screen. A flow with secrets is the one caller that limits it. */
export interface DiscretionRules {
  /** Blanks the secrets in a text, or in every text of a JSON value. */
  readonly mask: <A>(value: A) => A
  /** Whether a screenshot may be saved to go with an error. */
  readonly savesPictures: boolean
}

export class Discretion extends Context.Reference<Discretion>()("iphone-use/Discretion", {
  defaultValue: (): DiscretionRules => ({ mask: (value) => value, savesPictures: true })
}) {}
