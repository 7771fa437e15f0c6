import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import type { ToolError } from "../core/errors.ts"
import type { Need } from "../core/permissions.ts"
import { Metrics } from "../core/metrics.ts"
import { Processes } from "../core/processes.ts"
import { Settings } from "../core/settings.ts"
import { Image, Observation } from "../core/shapes.ts"
import { LiveView } from "../owner/live-view.ts"
import { Policy } from "../owner/policy.ts"
import { Desk } from "../phone/desk.ts"
import { Conversation } from "../phone/conversation.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { RunnerBackend } from "../setup/backends/backend.ts"
import { Lock } from "../store/lock.ts"
import { Store } from "../store/store.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { Wda } from "../wda/wda.ts"
import type { Condition } from "./condition.ts"

/** What a runtime has for one client of one phone. */
export type PhoneServices =
  Desk | Settings | Store | Lock | Endpoint | Wda | ScreenReader | Metrics | LiveView | Conversation | Processes | RunnerBackend

/** Work within a call. */
export type Work<A, E = never> = Effect.Effect<A, E, PhoneServices | Call | Policy>

/**
 * What a call does with the phone, and so what is checked first.
 * - `none`: leaves it alone, or takes the lock by itself. No lock, no policy.
 * - `reads`: takes the lock, and keeps to the policy and the pause.
 * - `acts_anywhere`: besides, needs writes to be allowed and the phone to be unlocked.
 * - `acts`: besides, depends on the screen, so nobody else may have acted since the caller saw it.
 * - `goes_home`: as `acts_anywhere`, without a session.
 */
export type Access = "none" | "reads" | "acts_anywhere" | "acts" | "goes_home"

/** Why a batch or a flow goes no further, although no step has failed. */
export interface Stop {
  readonly reason: "time_budget" | "input_continues" | "submission_requires_verification" | "scroll_context_changed"
  readonly continue_token?: string | undefined
  /** The step could not prove that it worked. A flow may leave that to the steps after it. */
  readonly provableLater?: boolean
}

/** What the pipeline needs to know about a tool's result, so that it never has to look inside one. */
export interface Review {
  /** The screen that the caller is shown, and the one picture. */
  readonly observation?: Observation | undefined
  readonly picture?: Image | undefined
  /** The failure that the result holds, as a batch's does. */
  readonly error?: ToolError | undefined
  /** False makes the command line exit with 1. */
  readonly ok?: boolean
  readonly stop?: Stop | undefined
  /** This step's entry in a flow's `outputs`. */
  readonly output?: object | undefined
  /** Arguments to record in place of those given, or `false` to record no step. */
  readonly recorded?: Readonly<Record<string, unknown>> | false
}

export interface Finished<out Result = object> extends Review {
  readonly result: Result
}

/** How a call behaves as a step of a flow. */
export interface InFlow {
  /** What the flow waits for first, scrolling if it has to. */
  readonly awaits?: Condition | undefined
  /** Set for a step that only waits: its timeout in seconds. */
  readonly onlyWaits?: number
  /** Search the list for the target without waiting first, even if the step is optional. */
  readonly searches?: boolean
  /** A replay scrolls by itself, so nothing is lost if this is missing from a recording. */
  readonly onlyScrolls?: boolean
  /** The tool proves `expect` itself, by comparing the screens before and after. */
  readonly provesExpect?: boolean | undefined
  /** The step opens an app, a link or the Home Screen, or quits an app. */
  readonly opens?: boolean
  /** The step touches the screen, so a report marks where. */
  readonly touches?: boolean
  /** What it needs that some kinds of phone lack. `whyNot` says whether this one does. */
  readonly needs?: ReadonlyArray<Need>
}

/** A call whose arguments have been checked. Nothing has been opened or sent yet. */
export interface Plan<out Result = object, out E = ToolError> {
  readonly tool: string
  readonly access: Access
  readonly run: Work<Finished<Result>, E>
  /** Set only for a call that can be a step of a flow; only those are recorded. `input` is its arguments as given. */
  readonly inFlow?: InFlow | undefined
  readonly input?: unknown
  /** Another conversation's reservation does not stop it. */
  readonly despiteReservation?: boolean | undefined
  /** It is left out of the metrics. */
  readonly unmeasured?: boolean | undefined
}
