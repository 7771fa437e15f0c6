// Builds one phone's services. Each is made here by a plain `make`, since Effect would share a layer between two phones.
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { advised } from "../core/advice.ts"
import { makeMetrics, Metrics } from "../core/metrics.ts"
import { FastForward, type Skipping } from "../core/pace.ts"
import { makeProcesses, Processes, type ProcessesService } from "../core/processes.ts"
import { type Options, Settings, type SettingsValues } from "../core/settings.ts"
import type * as Scope from "effect/Scope"
import { sharedTextReader, TextReader, type TextReaderService } from "../ocr/text-reader.ts"
import { LiveView, makeLiveView, makePageKey } from "../owner/live-view.ts"
import { Conversation, type ConversationService } from "../phone/conversation.ts"
import { Desk, type DeskService } from "../phone/desk.ts"
import { makeScreenReader } from "../phone/read/make-reader.ts"
import { ScreenReader, type ScreenReaderService } from "../phone/read/reader.ts"
import { makeBackend, RunnerBackend, type RunnerBackendService } from "../setup/backends/backend.ts"
import type { PhoneServices } from "../steps/plan.ts"
import { Lock, type LockService, makeLock } from "../store/lock.ts"
import { makeStore, Store, type StoreService } from "../store/store.ts"
import type { IPhoneService } from "../tools/iphone.ts"
import { makeWda } from "../wda/client.ts"
import { Endpoint, type EndpointService, makeEndpoint } from "../wda/endpoint.ts"
import { Wda, type WdaService } from "../wda/wda.ts"
import { runPlan } from "./pipeline.ts"

interface Replaceable {
  readonly store: StoreService
  readonly lock: LockService
  readonly endpoint: EndpointService
  readonly wda: WdaService
  readonly screenReader: ScreenReaderService
  readonly textReader: TextReaderService
  readonly processes: ProcessesService
  readonly runnerBackend: RunnerBackendService
}

/** Each function is given our service, and gives the one to use in its place. */
export type Replacements = { readonly [Name in keyof Replaceable]?: (own: Replaceable[Name]) => Replaceable[Name] }

/** Which phone to use, where its state is kept, and which of its services to replace. */
export interface PhoneOptions extends Options {
  readonly replace?: Replacements | undefined
}

export const makeServices = Effect.fnUntraced(function* (
  settings: SettingsValues,
  replace: Replacements = {},
  pageKey: Effect.Effect<string> = makePageKey()
) {
  const chosen = <Name extends keyof Replaceable>(name: Name, own: Replaceable[Name]): Replaceable[Name] =>
    replace[name]?.(own) ?? own
  const store = chosen("store", makeStore(settings.stateDir))
  const base = Context.make(Settings, settings).pipe(Context.add(Store, store), Context.add(Metrics, makeMetrics()))
  const endpoint = Context.add(base, Endpoint, chosen("endpoint", yield* Effect.provide(makeEndpoint, base)))
  const wda = Context.add(endpoint, Wda, chosen("wda", yield* Effect.provide(makeWda, endpoint)))
  const reading = Context.add(wda, TextReader, chosen("textReader", sharedTextReader))
  return wda.pipe(
    Context.add(ScreenReader, chosen("screenReader", yield* Effect.provide(makeScreenReader, reading))),
    Context.add(Processes, chosen("processes", yield* Effect.provide(makeProcesses, base))),
    Context.add(RunnerBackend, chosen("runnerBackend", makeBackend(settings))),
    Context.add(Lock, chosen("lock", makeLock(store))),
    Context.add(LiveView, yield* makeLiveView(pageKey))
  )
})

/** Closing the scope interrupts the effect and waits for it, as interrupting its caller does. */
const whileOpen = <A, E, R>(scope: Scope.Scope, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.uninterruptibleMask((restore) =>
    Effect.flatMap(Effect.forkIn(restore(effect), scope), (fiber) =>
      Effect.onInterrupt(restore(Fiber.join(fiber)), () => Fiber.interrupt(fiber))
    )
  )

/** Effect's `TestClock` stands still but the virtual phone's server does not, so under it calls use real time and skip waits. */
const onVirtualTime = <A, E, R>(work: Effect.Effect<A, E, R>, advance: Skipping["advance"] | undefined): Effect.Effect<A, E, R> =>
  Effect.clockWith((clock) => {
    const waits = "adjust" in clock
    return Effect.provideService(waits ? Effect.withClock(work, Clock.make()) : work, FastForward, advance && { advance, waits })
  })

/** One phone, as one conversation uses it. */
export type Seat = Pick<IPhoneService, "config" | "provide" | "run">

/** A phone's services, which all its conversations share. */
export interface Phone {
  readonly settings: SettingsValues
  readonly services: Context.Context<Exclude<PhoneServices, Conversation | Desk>>
  /** Held by a client that is trying to reserve it. */
  readonly asking: Effect.Semaphore
  readonly seatFor: (conversation: ConversationService, desk: DeskService) => Seat
}

export const makePhone = Effect.fnUntraced(function* (
  settings: SettingsValues,
  replace: Replacements | undefined,
  advance: Skipping["advance"] | undefined,
  pageKey: Effect.Effect<string>
) {
  const [scope, shared] = [yield* Effect.scope, yield* makeServices(settings, replace, pageKey)]
  const [store, lock] = [Context.get(shared, Store), Context.get(shared, Lock)]
  const seatFor: Phone["seatFor"] = (conversation, desk) => {
    const services = shared.pipe(Context.add(Conversation, conversation), Context.add(Desk, desk))
    const provide: Seat["provide"] = (effect) => {
      const work = Effect.zipRight(Effect.mapError(store.open, advised), Effect.provide(effect, services))
      return settings.virtual || advance !== undefined ? onVirtualTime(work, advance) : work
    }
    const run: Seat["run"] = (plan, options) => {
      const running = provide(runPlan(plan, options))
      return whileOpen(scope, plan.access === "none" ? running : lock.inTurn(running))
    }
    return { config: settings, provide, run }
  }
  return { settings, services: shared, asking: Effect.unsafeMakeSemaphore(1), seatFor } satisfies Phone
})
