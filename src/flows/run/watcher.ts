import * as Effect from "effect/Effect"
import type { Work } from "../../steps/plan.ts"
import type { FlowStep } from "../file/nodes.ts"

export interface StepEnd {
  /** `warned` is a failure that the flow goes on from: that of an optional command, or of a try that is followed by another. */
  readonly status: "passed" | "skipped" | "warned" | "stopped"
  /** Why it was skipped or warned of. */
  readonly note?: string | undefined
  readonly millis: number
  /** Whether the phone is in a state to be looked at. */
  readonly readable: boolean
  readonly output: object | undefined
}

/** Follows each step as it runs, for progress lines and reports. It cannot fail a replay. `at` is the number of the flow's own step that it is, or is in. */
export interface Watcher {
  readonly begins: (at: number, step: FlowStep) => Work<void>
  /** The target is in view, and the action is next. */
  readonly acts: (step: FlowStep) => Work<void>
  readonly ends: (at: number, step: FlowStep, end: StepEnd) => Work<void>
}

export const UNWATCHED: Watcher = { begins: () => Effect.void, acts: () => Effect.void, ends: () => Effect.void }
