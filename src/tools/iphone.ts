import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { advised } from "../core/advice.ts"
import * as Errors from "../core/errors.ts"
import type { SettingsValues } from "../core/settings.ts"
import type { Finished, PhoneServices, Plan } from "../steps/plan.ts"
import type { StepError } from "../steps/step.ts"
import { Lock } from "../store/lock.ts"

/** What any call can fail with, whatever its tool. */
export type PipelineError = StepError | Errors.DeviceBusy | Errors.PolicyInvalid | Errors.InternalError

export interface CallOptions {
  /** In place of the configured budget. `Infinity` is for work that no host is waiting on. */
  readonly budgetSeconds?: number
}

/** One client's phone: the one that it began with, or has since reserved. It holds no lock between calls. */
export interface IPhoneService {
  /** The settings of the phone that calls now go to. */
  readonly config: SettingsValues
  /** Runs a checked call. Calls that use the phone take turns, in the order in which they came. */
  readonly run: <Result extends object, E extends Errors.ToolError>(
    plan: Plan<Result, E>,
    options?: CallOptions
  ) => Effect.Effect<Finished<Result>, E | PipelineError>
  /** Gives an effect this phone's services, outside any call: for the preview and for a person's approval. */
  readonly provide: <A, E, R>(
    effect: Effect.Effect<A, E, R>
  ) => Effect.Effect<A, E | Errors.InvalidConfiguration | Errors.StateUnavailable, Exclude<R, PhoneServices>>
  /** The same phone for another client, which has seen nothing and recorded nothing. */
  readonly newConversation: Effect.Effect<IPhoneService>
  /** For a client that has gone: ends its reservation. If it calls after all, it takes the same phone again or is refused. */
  readonly leave: Effect.Effect<void>
}

/** The service that every tool needs. `layer` and `layerVirtual` provide it. */
export class IPhone extends Context.Tag("iphone-use/IPhone")<IPhone, IPhoneService>() {}

/** Keeps the phone for the calls in an effect. Other callers in this program wait, and other processes get `DeviceBusy`. */
export const exclusively = <A, E, R>(
  effect: Effect.Effect<A, E, R>
): Effect.Effect<A, E | Errors.DeviceBusy | Errors.InvalidConfiguration | Errors.StateUnavailable, R | IPhone> =>
  Effect.flatMap(
    Effect.flatMap(IPhone, (phone) => phone.provide(Lock)),
    (lock) => Effect.flatten(Effect.mapError(lock.reserved(Effect.exit(effect)), advised))
  )

/** Runs an effect as another client of the same phone, with its own diffs, observation ids, recording and reservation. */
export const inNewConversation = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | IPhone> =>
  Effect.acquireUseRelease(
    Effect.flatMap(IPhone, (phone) => phone.newConversation),
    (client) => Effect.provideService(effect, IPhone, client),
    (client) => client.leave
  )
