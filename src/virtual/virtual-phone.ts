import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { sampleLedger, sampleState } from "./apps/sample-data.ts"
import { readCapture } from "./device/capture.ts"
import { Clock } from "./device/clock.ts"
import { Device, type Typing } from "./device/device.ts"
import { Finger, type Touch } from "./device/finger.ts"
import { EVERYDAY_QUIRKS, type Quirk } from "./device/quirk-names.ts"
import type { Orientation, PhoneState } from "./device/state.ts"
import { Limits, type VirtualPhoneOptions } from "./options.ts"
import { Camera } from "./picture/camera.ts"
import { Agent } from "./server/agent.ts"
import type { FaultHandle, FaultKind, FaultMatch, FaultOptions, LoggedRequest } from "./server/faults.ts"
import type { Listener } from "./server/listen.ts"
import { MjpegServer } from "./server/mjpeg.ts"
import { Quirks } from "./server/quirks.ts"
import { type RequestHook, WdaServer } from "./server/server.ts"
import type { Alert, Page } from "./ui/view.ts"

export * from "./builders.ts"
export { EVERYDAY_QUIRKS }
export type { LedgerRow } from "./device/state.ts"
export type { FaultHandle, FaultKind, FaultMatch, FaultOptions, LoggedRequest }
export type { Orientation, PhoneState, Quirk, RequestHook, Touch, Typing, VirtualPhoneOptions }

/** The virtual phone could not start, or was given something that it cannot show. */
export class VirtualPhoneError extends Schema.TaggedError<VirtualPhoneError>()("VirtualPhoneError", { message: Schema.String }) {}

/** A running virtual phone. Whatever is done to it from here takes effect at once, with no transition. */
export interface VirtualPhoneService {
  readonly url: string
  readonly mjpegUrl: string
  readonly mjpegClients: () => number
  /** Every request, in order of arrival. */
  readonly requests: ReadonlyArray<LoggedRequest>
  /** Every touch, those that WebDriverAgent makes for a click included. */
  readonly touches: ReadonlyArray<Touch>
  readonly typed: ReadonlyArray<Typing>
  readonly clearLogs: () => void
  readonly state: PhoneState
  readonly open: (bundleId: string) => void
  /** Ends the app in front, and leaves a crash report with that reason. */
  readonly crash: (reason: string) => void
  readonly show: (page: Page) => void
  /** Shows a captured page source, and throws if it cannot be read. */
  readonly showSource: (text: string) => void
  readonly showAlert: (alert: Alert) => void
  readonly rotate: (orientation: Orientation) => void
  readonly setLocked: (locked: boolean) => void
  readonly evictSession: () => void
  /** Restarts WebDriverAgent: connections, the session and settings are lost, and the apps stay as they are. */
  readonly restart: () => void
  /** The phone's clock, in milliseconds from an arbitrary start. */
  readonly now: () => number
  /** Moves the phone's clock on without waiting, so that a client whose pauses are skipped still sees animations end. */
  readonly advance: (ms: number) => void
  /** Resolves once the queue is empty. */
  readonly idle: () => Promise<void>
  /** Runs the hook just before each request is handled. Returns a function that removes it. */
  readonly onRequest: (hook: RequestHook) => () => void
  readonly fault: (match: FaultMatch, kind: FaultKind, options?: FaultOptions) => FaultHandle
}

/** The phone that a test looks into and interferes with. */
export class VirtualPhone extends Context.Tag("iphone-use/VirtualPhone")<VirtualPhone, VirtualPhoneService>() {}

const failure = (cause: unknown): VirtualPhoneError =>
  new VirtualPhoneError({ message: cause instanceof Error ? cause.message : String(cause) })

const showSource = (device: Device, text: string): void =>
  device.showCapture(Either.getOrThrowWith(readCapture(text), (reason) => failure(`The page source cannot be shown: ${reason}`)))

const buildDevice = (options: VirtualPhoneOptions): Device => {
  const {
    ledgerRows = 500,
    rightToLeft = false,
    scrollBars = false,
    size = { width: 393, height: 852 },
    transitionMs = 350
  } = options
  const newSample = (): PhoneState =>
    sampleState(typeof ledgerRows === "number" ? sampleLedger(ledgerRows, options.seed ?? 1) : [...ledgerRows])
  const sample = newSample()
  const { endlessAnimation = false, feedNodes = sample.feedNodes, locked = false, whatsNew = false } = options
  const orientation: Orientation = size.width > size.height ? "LANDSCAPE" : "PORTRAIT"
  const hardware = {
    size,
    rightToLeft,
    scrollBars,
    transitionMs: typeof transitionMs === "number" ? () => transitionMs : transitionMs
  }
  const quirks = [...(options.quirks ?? EVERYDAY_QUIRKS)]
  const state = { ...sample, endlessAnimation, feedNodes, locked, whatsNew, orientation, quirks }
  const device = new Device(state, hardware, new Clock(options.latency ?? 0), () => ({ ...newSample(), whatsNew }))
  if (options.app !== undefined) device.open(options.app)
  if (options.source !== undefined) showSource(device, options.source)
  device.transition = undefined
  return device
}

const serve = (listener: Listener, port: number, close: () => void): Effect.Effect<void, VirtualPhoneError, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.tryPromise({
      try: () => listener.listen(port),
      catch: (cause) => failure(`The virtual phone cannot listen on port ${port}: ${failure(cause).message}`)
    }),
    () => Effect.sync(close)
  )

/** Starts a virtual phone on loopback. It stops when the scope closes. */
export const make = (options: VirtualPhoneOptions = {}): Effect.Effect<VirtualPhoneService, VirtualPhoneError, Scope.Scope> =>
  Effect.gen(function* () {
    yield* Effect.mapError(Schema.decodeUnknown(Limits)(options), (error) => {
      const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
      return failure(`The virtual phone's ${issue?.path.join(".")} is wrong: ${issue?.message}`)
    })
    const device = yield* Effect.try({ try: () => buildDevice(options), catch: failure })
    const { state, typed } = device
    const parts = {
      device,
      agent: new Agent(state, device.hardware.size),
      finger: new Finger(device),
      camera: new Camera(device),
      quirks: new Quirks(device)
    }
    const [server, mjpeg] = [new WdaServer(parts), new MjpegServer(parts)]
    yield* Effect.addFinalizer(() => Effect.sync(() => device.clock.stop()))
    yield* serve(server.listener, options.port ?? 0, () => server.close())
    yield* serve(mjpeg.listener, options.mjpegPort ?? 0, () => mjpeg.listener.close())
    parts.agent.mjpegPort = Number(new URL(mjpeg.listener.url).port)

    const atOnce =
      <A>(change: (argument: A) => void) =>
      (argument: A): void => {
        change(argument)
        device.transition = undefined
      }
    /** Also clears the last arrival and drag, so that a page that a test shows triggers no timing quirk. */
    const afresh = <A>(change: (argument: A) => void): ((argument: A) => void) =>
      atOnce((argument: A) => {
        change(argument)
        device.arrival = device.draggedAt = undefined
      })
    const logs = { requests: server.requests, touches: parts.finger.touches, typed }
    return {
      url: server.listener.url,
      mjpegUrl: mjpeg.listener.url,
      mjpegClients: () => mjpeg.clients.size,
      ...logs,
      clearLogs: () => Object.values(logs).forEach((log) => void (log.length = 0)),
      state,
      open: afresh((bundleId: string) => device.open(bundleId)),
      crash: atOnce((reason: string) => device.crash(reason)),
      show: afresh((page: Page) => device.show(page)),
      showSource: afresh((text: string) => showSource(device, text)),
      showAlert: atOnce((alert: Alert) => device.alert(alert)),
      rotate: atOnce((orientation: Orientation) => device.rotate(orientation)),
      setLocked: (locked) => void (state.locked = locked),
      evictSession: () => parts.agent.endSession(),
      restart: () => {
        server.restart()
        mjpeg.listener.drop()
      },
      now: () => device.clock.now(),
      advance: (ms) => device.clock.advance(ms),
      idle: () => server.idle(),
      onRequest: (hook) => {
        server.hooks.add(hook)
        return () => void server.hooks.delete(hook)
      },
      fault: (match, kind, faultOptions) => server.inject({ ...faultOptions, match, kind, hits: 0 })
    }
  })

/** A virtual phone alone, with no tools pointed at it. */
export const layer = (options?: VirtualPhoneOptions): Layer.Layer<VirtualPhone, VirtualPhoneError> =>
  Layer.scoped(VirtualPhone, make(options))
