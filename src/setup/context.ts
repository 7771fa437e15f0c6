import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { type Details, SetupFailed, type StateUnavailable } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import type { Processes } from "../core/processes.ts"
import type { Settings } from "../core/settings.ts"
import type { Store } from "../store/store.ts"
import type { Transport } from "../wda/transport.ts"
import type { RunnerBackend } from "./backends/backend.ts"

export type SetupError = SetupFailed | StateUnavailable

export type Setup<A, E = SetupError> = Effect.Effect<A, E, Settings | Store | Transport | Processes | RunnerBackend>

export const setupFailed = (message: string, nextSteps: ReadonlyArray<string>, details: Details = {}): SetupFailed =>
  new SetupFailed(message, { ok: false, next_steps: nextSteps, ...details })

export const nextStepsOf = ({ details }: { readonly details: Details }): ReadonlyArray<string> =>
  Array.isArray(details.next_steps) ? details.next_steps.map(String) : []

/** Advice is read by people and by agents, so it names the way for each. */
export const runSetup = (action: string): string => `Run \`iphone-use setup\`, or pua_setup with action "${action}".`

/** As `logged`, for work whose result is wanted: after a failure, `fallback` takes its place. */
export const loggedOr =
  <const B>(doing: string, fallback: B) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A | B, never, R> =>
    Effect.catchAll(effect, (error) => Effect.as(logged(doing)(Effect.fail(error)), fallback))

/** Repeats a check until it holds or the time is up, and says whether it held. */
export const holdsWithin = <E, R>(
  seconds: number,
  check: Effect.Effect<boolean, E, R>,
  pauseMillis = 100
): Effect.Effect<boolean, E, R> =>
  Effect.repeat(check, { until: (holds) => holds, schedule: Schedule.spaced(pauseMillis) }).pipe(
    Effect.timeoutTo({ duration: seconds * 1000, onSuccess: () => true, onTimeout: () => false })
  )
