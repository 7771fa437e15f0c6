/** iphone-use as a library: each tool is an Effect whose type says how it can fail. Provide `layer()` to run them. */
import * as Effect from "effect/Effect"
import { advised } from "./core/advice.ts"
import type { ArgumentError, InvalidFlow, ToolError } from "./core/errors.ts"
import type { RunOptions } from "./flows/file/load.ts"
import type { FlowResult } from "./flows/run/replay.ts"
import * as Flows from "./flows/tool.ts"
import * as Preview from "./preview/tools.ts"
import { callTool, IPhone } from "./runtime/iphone.ts"
import type { PipelineError } from "./runtime/pipeline.ts"
import * as Apps from "./tools/setup/apps.ts"
import * as Batch from "./tools/batch.ts"
import * as Buttons from "./tools/act/press-button.ts"
import * as CollectList from "./tools/lists/collect-list.ts"
import * as Doctor from "./tools/setup/doctor.ts"
import * as Find from "./tools/read/find.ts"
import * as Metrics from "./tools/read/metrics.ts"
import * as Readiness from "./tools/setup/ready.ts"
import * as Setup from "./tools/setup/setup.ts"
import { STEP_TOOLS } from "./tools/catalogue.ts"
import type { Tool } from "./tools/tool.ts"

export {
  ActionUncertain,
  AmbiguousTarget,
  AppLookupUnavailable,
  ApprovalRequired,
  BlockedScrollRegion,
  ClipboardUnavailable,
  DeviceBusy,
  Failure,
  ForegroundUnavailable,
  HttpError,
  InputContinuationExpired,
  InputMismatch,
  InternalError,
  InvalidArgument,
  InvalidConfiguration,
  InvalidFlow,
  InvalidResponse,
  InvalidSelector,
  MirroringConflict,
  ModalRequiresRegion,
  NewlineRequiresIntent,
  NewlineUnsafe,
  NoFocusedField,
  NoScrollProgress,
  NoSuchElement,
  NotEditable,
  NotReady,
  NotSettable,
  ObservationRequired,
  OccludedTarget,
  OffscreenTarget,
  PhoneLocked,
  PolicyDenied,
  PolicyInvalid,
  PostconditionFailed,
  PreviewPaused,
  PuaTimeout,
  PuaTransportError,
  PuaUnreachable,
  RecoveryRequired,
  ResponseTooLarge,
  ScreenUnreadable,
  ScrollContextChanged,
  SearchExhausted,
  SetupFailed,
  StaleObservation,
  StaleViewport,
  StateUnavailable,
  UnconfirmedTarget,
  UnknownTool,
  WdaError,
  toWire
} from "./core/errors.ts"
export type {
  ArgumentError,
  Details,
  ReadError,
  ScrollError,
  TargetError,
  ToolError,
  TouchError,
  WireError,
  WriteError
} from "./core/errors.ts"
export type { Options } from "./core/settings.ts"
export type { RunOptions } from "./flows/file/load.ts"
export type { FlowResult } from "./flows/run/replay.ts"
export type { FlowList, ListedFlow, SavedFlow } from "./flows/file/saved.ts"
export type { Postcondition } from "./steps/wait.ts"
export type { Observation } from "./phone/read/observation.ts"
export type { ActionResult } from "./steps/act.ts"
export type { Image } from "./phone/read/picture.ts"
export type { ScreenState } from "./preview/protocol.ts"
export { call, IPhone, layer } from "./runtime/iphone.ts"
export type { PipelineError } from "./runtime/pipeline.ts"
export { layerVirtual } from "./runtime/virtual.ts"
export { applyDiff } from "./screen/outline/diff.ts"
export type { RowData } from "./screen/lists/join.ts"
export type { Selector } from "./screen/match/match.ts"
export type { DescribedElement, NodeView } from "./screen/outline/node-view.ts"
export type { AlertText } from "./screen/screen.ts"
export type { AppsFound } from "./apps/lookup.ts"
export type { Diagnosis } from "./setup/doctor.ts"
export type { AlertResult } from "./tools/act/alert.ts"
export type { BatchResult, BatchStep } from "./tools/batch.ts"
export type { ScreenshotResult } from "./tools/act/press-button.ts"
export type { CollectResult } from "./tools/lists/collect-report.ts"
export type { DeviceResult } from "./tools/act/device.ts"
export type { FindResult } from "./tools/read/find.ts"
export type { LaunchResult } from "./tools/act/launch-app.ts"
export type { MetricsResult } from "./tools/read/metrics.ts"
export type { NotYetReady, Ready } from "./tools/setup/ready.ts"
export type { ScrollFindResult } from "./tools/lists/scroll-find.ts"
export type { ValueResult } from "./tools/act/set-value.ts"
export type { SetupResult } from "./tools/setup/setup.ts"
export type { SwipeResult } from "./tools/act/swipe.ts"
export type { TapResult } from "./tools/act/tap.ts"
export type { TypeResult } from "./tools/act/type-text.ts"

/** A tool as a function. Its arguments can be left out when none is required. */
export type ToolFunction<Input, Result, E> = (
  ...input: Record<never, never> extends Input ? [input?: Input] : [input: Input]
) => Effect.Effect<Result, E | ArgumentError | PipelineError, IPhone>

const bind =
  <Input, Result extends object, E extends ToolError>(tool: Tool<string, Input, Result, E>): ToolFunction<Input, Result, E> =>
  (...[input]) =>
    callTool(tool, input ?? {})

/** Checks the phone and gives its screen. A runner that is being restarted is a result with `ready: false`, not an error. */
export const ready = bind(Readiness.ready)
/** Says what set-up lacks on this Mac. */
export const doctor = bind(Doctor.doctor)
/** Fetches, builds, starts and stops WebDriverAgent. */
export const setup = bind(Setup.setup)
/** Reads the screen: an outline with a ref on each line, a screenshot, or both. */
export const observe = bind(STEP_TOOLS.observe)
/** Lists what matches a selector, off screen too. */
export const find = bind(Find.find)
/** Waits until a selector matches or, with `gone`, until nothing does. */
export const wait = bind(STEP_TOOLS.wait)
/** Taps what a selector means, or a point. */
export const tap = bind(STEP_TOOLS.tap)
/** Makes one short swipe. */
export const swipe = bind(STEP_TOOLS.swipe)
/** Types a text into a field. A long one can end early, with a `continue_token` for the rest. */
export const typeText = bind(STEP_TOOLS.type_text)
/** Presses Home or a volume button. */
export const pressButton = bind(STEP_TOOLS.press_button)
/** Brings an app to the front, where it was left. */
export const launchApp = bind(STEP_TOOLS.launch_app)
/** Saves a screenshot to the phone's Photos. To see the screen, use `observe`. */
export const screenshot = bind(Buttons.screenshot)
/** Scrolls until a selector is on screen and uncovered. */
export const scrollFind = bind(STEP_TOOLS.scroll_find)
/** Scrolls down a list and gives its rows, or saves them to a file. */
export const collectList = bind(CollectList.collectList)
/** Sets a switch, slider, wheel or segmented control, and reads it back. */
export const setValue = bind(STEP_TOOLS.set_value)
/** Makes a long press, double tap, drag or pinch, or swipes back from the edge. */
export const gesture = bind(STEP_TOOLS.gesture)
/** Reads the alert or sheet or, with `button`, answers it. */
export const alert = bind(STEP_TOOLS.alert)
/** Finds an app's bundle id by its name. */
export const apps = bind(Apps.apps)
/** Opens a link, quits an app, rotates, hides the keyboard or uses the clipboard. */
export const device = bind(STEP_TOOLS.device)
/** Pauses or resumes all reading and touching, or gives the preview's state. */
export const screen = bind(Preview.screen)
/** Gives the timings and sizes of this runtime's calls. */
export const metrics = bind(Metrics.metrics)

/** A step that fails ends the batch, and is in the result's `error` beside the results of the steps before it. */
export const batch = (input: {
  readonly steps: ReadonlyArray<Batch.BatchStep>
}): Effect.Effect<Batch.BatchResult, ArgumentError | PipelineError, IPhone> => callTool(Batch.batch, input)

/** `pua_flow` as an agent has it, with the call budget. The three functions below have a result type each. */
export const flow = bind(Flows.flow)

/** Saves this runtime's successful steps since its last save, or its last `steps` ones, as a flow. */
export const saveFlow = bind(Flows.save)

/** Lists the saved flows, with the reason for any that cannot run. */
export const listFlows = bind(Flows.list)

/** Replays a flow, given by its path or its saved name, for as long as it takes. A step that fails is in the result's `error`. */
export const runFlow = (
  pathOrName: string,
  options: RunOptions = {}
): Effect.Effect<FlowResult, InvalidFlow | PipelineError, IPhone> =>
  Effect.gen(function* () {
    const phone = yield* IPhone
    const { planFlow } = yield* Flows.workings
    const { params, from_step } = options
    const plan = yield* Effect.mapError(planFlow(phone.config.stateDir, pathOrName, { params, from_step }), advised)
    return yield* phone.run(plan, { budgetSeconds: Infinity })
  })
