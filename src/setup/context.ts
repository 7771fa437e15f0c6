import type * as Effect from "effect/Effect"
import type { Settings } from "../core/settings.ts"
import { type Details, SetupFailed, type StateUnavailable } from "../core/errors.ts"
import type { Store } from "../store/store.ts"
import type { Transport } from "../wda/transport.ts"

export type SetupContext = Settings | Store | Transport

export type SetupError = SetupFailed | StateUnavailable

export type Setup<A, E = SetupError> = Effect.Effect<A, E, SetupContext>

export const setupFailed = (message: string, nextSteps: ReadonlyArray<string>, details: Details = {}): SetupFailed =>
  new SetupFailed(message, { ok: false, next_steps: nextSteps, ...details })

export const nextStepsOf = ({ details }: { readonly details: Details }): ReadonlyArray<string> =>
  Array.isArray(details.next_steps) ? details.next_steps.map(String) : []

/** Advice is read by people and by agents, so it names the way for each. */
export const runSetup = (action: string): string => `Run \`iphone-use setup\`, or pua_setup with action "${action}".`
