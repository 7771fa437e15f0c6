import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import { SetupFailed, type StateUnavailable } from "../core/errors.ts"
import type { CallContext } from "../core/failure.ts"
import type { Processes } from "../core/processes.ts"
import type { Settings } from "../core/settings.ts"
import type { Store } from "../store/store.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { Wda } from "../wda/wda.ts"
import type { RunnerBackend } from "./backends/backend.ts"

export type SetupError = SetupFailed | StateUnavailable

export type Setup<A, E = SetupError> = Effect.Effect<A, E, Settings | Store | Endpoint | Wda | Processes | RunnerBackend>

export const setupFailed = (
  message: string,
  nextSteps: ReadonlyArray<string>,
  details: SetupFailed["details"] = {}
): SetupFailed => new SetupFailed(message, { ok: false, next_steps: nextSteps, ...details })

export const nextStepsOf = ({ next_steps = [] }: CallContext): ReadonlyArray<string> => next_steps

/** Advice that gives both the command for a person and the tool call for an agent. */
export const runSetup = (action: string): string => `Run \`iphone-use setup\`, or pua_setup with action "${action}".`

/** Repeats a check until it holds or the time is up, and says whether it held. */
export const isTrueWithin = <E, R>(
  seconds: number,
  check: Effect.Effect<boolean, E, R>,
  pauseMillis = 100
): Effect.Effect<boolean, E, R> =>
  Effect.repeat(check, { until: (holds) => holds, schedule: Schedule.spaced(pauseMillis) }).pipe(
    Effect.timeoutTo({ duration: seconds * 1000, onSuccess: () => true, onTimeout: () => false })
  )
