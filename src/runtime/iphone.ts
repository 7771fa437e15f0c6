import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { advised } from "../core/advice.ts"
import * as Settings from "../core/settings.ts"
import { type ArgumentError, type InvalidConfiguration, type ToolError, UnknownTool } from "../core/errors.ts"
import * as Metrics from "../core/metrics.ts"
import { FastForward } from "../core/pace.ts"
import * as Processes from "../core/processes.ts"
import * as RunnerBackend from "../setup/backends/backend.ts"
import * as LiveView from "../preview/live-view.ts"
import * as Memory from "../phone/conversation.ts"
import * as Store from "../store/store.ts"
import { configLayer } from "../store/phones.ts"
import type { PhoneServices } from "../steps/turn.ts"
import type { Plan, Tool } from "../tools/tool.ts"
import * as Session from "../wda/session.ts"
import * as Transport from "../wda/transport.ts"
import { toolNamed } from "./catalogue.ts"
import { type CallOptions, type PipelineError, runPlan } from "./pipeline.ts"
import { errorReply } from "./reply.ts"

/** One phone, ready for calls. It holds no lock between them, so an idle one blocks nobody. */
export interface IPhoneService {
  readonly config: Settings.SettingsValues
  /** Runs a checked call. Calls that use the phone take turns, in the order in which they came. */
  readonly run: <Result extends object, E extends ToolError>(
    plan: Plan<Result, E>,
    options?: CallOptions
  ) => Effect.Effect<Result, E | PipelineError>
  /** Gives an effect this phone's services, outside any call: for the preview and for a person's approval. */
  readonly provide: <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E | PipelineError, Exclude<R, PhoneServices>>
}

/** The service that every tool needs. `layer` and `layerVirtual` provide it. */
export class IPhone extends Context.Tag("iphone-use/IPhone")<IPhone, IPhoneService>() {}

/** Effect's semaphore does not promise an order, and a tap must not overtake the launch that was asked for before it. */
const makeQueue = (): (<A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>) => {
  let last: Promise<unknown> = Promise.resolve()
  return (effect) =>
    Effect.acquireUseRelease(
      Effect.sync(() => {
        const before = last
        let leave = (): void => {}
        last = Promise.all([before, new Promise<void>((resolve) => (leave = resolve))]).then(() => undefined)
        return { before, leave }
      }),
      ({ before }) =>
        Effect.zipRight(
          Effect.promise(() => before),
          effect
        ),
      ({ leave }) => Effect.sync(leave)
    )
}

/** Closing the scope interrupts the effect and waits for it, as interrupting its caller does. */
const whileOpen = <A, E, R>(scope: Scope.Scope, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.flatMap(Effect.forkIn(restore(effect), scope), (fiber) =>
      Effect.onInterrupt(restore(Fiber.join(fiber)), () => Fiber.interrupt(fiber))
    )
  )

type Unopened = Exclude<PhoneServices, Store.Store>

const make: Effect.Effect<IPhoneService, never, Unopened | Scope.Scope> = Effect.gen(function* () {
  const scope = yield* Effect.scope
  const services = Context.omit(Scope.Scope)(yield* Effect.context<Unopened>())
  const inTurn = makeQueue()
  let files: Store.StoreService | undefined
  // Opened at the first call that gets past validation, and again after a failure, which the owner may have put right.
  const open = Effect.suspend(() =>
    files === undefined ? Effect.tap(Effect.provide(Store.make, services), (opened) => (files = opened)) : Effect.succeed(files)
  )
  const provide: IPhoneService["provide"] = (effect) =>
    Effect.flatMap(Effect.mapError(open, advised), (opened) => Effect.provide(effect, Context.add(services, Store.Store, opened)))
  return {
    config: yield* Settings.Settings,
    provide,
    run: (plan, options) => {
      const running = provide(runPlan(plan, options))
      return whileOpen(scope, plan.access === "none" ? running : inTurn(running))
    }
  }
})

export const layerWith = (
  options: Parameters<typeof Settings.layer>[0],
  fastForward?: (millis: number) => void
): Layer.Layer<IPhone, InvalidConfiguration> =>
  Layer.scoped(IPhone, make).pipe(
    Layer.provide(
      Layer.mergeAll(
        Layer.provideMerge(Processes.layer, configLayer(options)),
        RunnerBackend.layer,
        Transport.layer,
        Session.layer,
        Memory.layer,
        Metrics.layer,
        LiveView.layer,
        Layer.succeed(FastForward, fastForward)
      )
    )
  )

/** A real phone. It refuses a URL that is not on loopback, and opens nothing until the first call. */
export const layer = (options: Settings.Options = {}): Layer.Layer<IPhone, InvalidConfiguration> => layerWith(options)

export const callTool = <Input, Result extends object, E extends ToolError>(
  tool: Tool<string, Input, Result, E>,
  input: unknown
): Effect.Effect<Result, E | ArgumentError | PipelineError, IPhone> =>
  Effect.suspend(() => Effect.mapError(tool.plan(input), advised)).pipe(
    Effect.flatMap((plan) => Effect.flatMap(IPhone, (phone) => phone.run(plan)))
  )

/** Calls a tool by its name, with arguments that have not been checked. */
export const call = (name: string, input: unknown = {}): Effect.Effect<object, ToolError, IPhone> => {
  const tool = toolNamed(name)
  return tool === undefined
    ? Effect.fail(advised(new UnknownTool(`There is no tool called ${JSON.stringify(name.slice(0, 100))}.`)))
    : callTool(tool, input)
}

/** The JSON document that MCP and the CLI give for a call: its result, or `{error}`. */
export const reply = (name: string, input: unknown): Effect.Effect<object, never, IPhone> =>
  Effect.catchAll(call(name, input), (error) => Effect.succeed(errorReply(error)))
