import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { channelFault, recoveryFor } from "../../core/advice.ts"
import { defaulted, optional } from "../../core/arguments.ts"
import { MirroringConflict, NotReady, type PhoneLocked, type ReadError, type RecoveryRequired } from "../../core/errors.ts"
import { withDetails } from "../../core/failure.ts"
import { Settings } from "../../core/settings.ts"
import { AnyObject, Flag, maybe, Observation, OneOf, struct, Text, texts } from "../../core/shapes.ts"
import { currentPause, liftPause } from "../../owner/pause.ts"
import { Conversation } from "../../phone/conversation.ts"
import { displaySize } from "../../phone/read/display.ts"
import { requireUnlocked } from "../../phone/read/lock-screen.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import type { Work } from "../../steps/plan.ts"
import { type Job, PENDING_TEXT } from "../../store/files.ts"
import { note } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { dropSession, read } from "../../wda/wda.ts"
import { observeScreen } from "../read/observe.ts"
import { defineTool } from "../tool.ts"

const Ready = struct(() => ({
  ready: OneOf(true),
  state: OneOf("ready"),
  /** Set when the phone is the virtual one. */
  virtual: maybe(OneOf(true)),
  proof: Schema.Record({ key: Text, value: Flag }),
  observation: Observation,
  preview: Schema.Struct({ paused: Flag, pause_reason: Schema.NullOr(Text) }),
  recovery: maybe(AnyObject)
}))

/** The phone can be used, and this is its screen. */
export type Ready = typeof Ready.Type

const NotYetReady = struct(() => ({
  ready: OneOf(false),
  state: OneOf("recovering", "recovery_required"),
  reason: maybe(OneOf("recovery_disabled")),
  message: Text,
  action_executed: OneOf(false),
  category: OneOf("channel_runtime"),
  session_read_retried: Flag,
  cause: maybe(Schema.Struct(texts("code", "message"))),
  recovery: AnyObject,
  observation: maybe(Schema.Undefined)
}))

/** Not an error: the runner is being restarted, or would be if that were allowed. */
export type NotYetReady = typeof NotYetReady.Type

type AttemptError = ReadError | PhoneLocked | NotReady | MirroringConflict

const Arguments = struct(() => ({
  screenshot: optional(Schema.Boolean),
  recover: defaulted(Schema.Boolean, true, "May restart our runner")
}))
type Arguments = typeof Arguments.Type

const loadRecovery = Effect.promise(() => import("../../setup/jobs/recovery.ts"))

const requireNoMirroring = Effect.gen(function* () {
  const { isMirroringRunning } = yield* Effect.promise(() => import("../../setup/health.ts"))
  if (yield* isMirroringRunning) {
    return yield* new MirroringConflict("The screen's tree is empty, and iPhone Mirroring is running.", { ready: false })
  }
})

/** Forgets an outline that the caller never got, so that no diff is made against it. */
const takeBackObservation = Conversation.show(undefined)

const attempt = Effect.fnUntraced(
  function* (screenshot: boolean = true) {
    const pauseBefore = yield* currentPause
    const status = yield* read(routes.status)
    if (status.ready !== true) return yield* new NotReady("WebDriverAgent answers, and says that it is not ready.")
    yield* requireUnlocked(false)
    const observation = yield* observeScreen({ withPicture: screenshot })
    if (observation.unreadable && !(yield* Settings).virtual) yield* requireNoMirroring
    // Cached here, so that the first touch does not have to wait for it.
    yield* displaySize
    const pause = pauseBefore && (yield* liftPause(({ reason, id }) => reason === "device_locked" && id === pauseBefore.id))
    const proven = {
      status_ready: true,
      phone_unlocked: true,
      session_usable: true,
      foreground_resolved: true,
      viewport_readable: true
    }
    return {
      ready: true,
      state: "ready",
      ...(((yield* Settings).virtual || status.virtual === true) && { virtual: true }),
      proof: { ...proven, source_readable: observation.unreadable === undefined, screenshot_readable: screenshot },
      observation,
      preview: { paused: pause !== undefined, pause_reason: pause?.reason ?? null }
    } satisfies Ready
  },
  Effect.tapError(() => takeBackObservation)
)

const forgetEverything = Effect.all([
  dropSession,
  ScreenReader.forget,
  Conversation.forgetScreens,
  note(PENDING_TEXT, () => undefined)
])

const pendingRecovery = Effect.gen(function* () {
  const { isRecovering, readRecords } = yield* Effect.promise(() => import("../../setup/jobs/record.ts"))
  return (yield* readRecords).some(isRecovering) ? yield* (yield* loadRecovery).pendingRecovery : undefined
})

/** What a runner that is going down or coming up can answer. */
const DURING_A_RESTART = new Set([
  "pua_unreachable",
  "not_ready",
  "invalid session id",
  "pua_foreground_unavailable",
  "stale element reference",
  "unknown error",
  "invalid argument"
])

const faultOf = (cause: AttemptError | undefined, retried: boolean) =>
  ({
    action_executed: false,
    category: "channel_runtime",
    session_read_retried: retried,
    ...(cause !== undefined && { cause: { code: cause.code, message: cause.message } })
  }) as const

type Fault = ReturnType<typeof faultOf>

const recovering = (job: Job, args: Arguments, fault: Fault): NotYetReady => ({
  ready: false,
  state: "recovering",
  message: "The runner is being restarted. Call pua_ready again shortly. No action was repeated.",
  ...fault,
  recovery: {
    state: "recovering",
    job_id: job.id,
    recovery_of: job.recovery_of,
    phase: job.recovery_phase,
    status_tool: "pua_setup",
    status_arguments: { action: "status", job_id: job.id },
    next_tool: "pua_ready",
    next_arguments: args,
    retry_after_seconds: 1,
    replay_action: false
  }
})

const recoveryDisabled = ({ screenshot }: Arguments, fault: Fault): NotYetReady => ({
  ready: false,
  state: "recovery_required",
  reason: "recovery_disabled",
  message: "XCTest is not working although WebDriverAgent answers, and recover is false.",
  ...fault,
  recovery: {
    state: "disabled",
    next_tool: "pua_ready",
    next_arguments: { screenshot, recover: true },
    permission_note: "That restarts the runner. If the owner said not to, ask them first.",
    replay_action: false
  }
})

type Readiness = Work<Ready | NotYetReady, AttemptError | RecoveryRequired>

const afterFailure = (error: AttemptError, args: Arguments, retried: boolean): Readiness =>
  Effect.gen(function* () {
    // A timeout may only mean that the phone is busy, so it never leads to a restart.
    if (error.code === "pua_timeout" || error.transport_error === "pua_timeout") {
      const recovery = error.recovery ?? { ...recoveryFor(error), next_tool: "pua_ready", next_arguments: args }
      return yield* Effect.fail(withDetails(error, { ready: false, initialization_required: false, recovery }))
    }
    const fault = faultOf(error, retried)
    const begun = DURING_A_RESTART.has(error.code) ? yield* pendingRecovery : undefined
    if (begun !== undefined) return recovering(begun, args, fault)
    if (channelFault(error) !== undefined) {
      if (!args.recover) return recoveryDisabled(args, fault)
      const job = yield* Effect.mapError((yield* loadRecovery).requestRestart, (refusal) => withDetails(refusal, fault))
      yield* forgetEverything
      return recovering(job, args, fault)
    }
    const down = error._tag === "PuaUnreachable" || error._tag === "NotReady"
    return yield* Effect.fail(down ? withDetails(error, { ready: false, initialization_required: true }) : error)
  })

const check = (args: Arguments): Readiness =>
  Effect.gen(function* () {
    // The runner that is being replaced may still answer, so it is not asked.
    const pending = yield* pendingRecovery
    if (pending !== undefined) return recovering(pending, args, faultOf(undefined, false))
    const first = yield* Effect.either(attempt(args.screenshot))
    if (Either.isRight(first)) return first.right
    if (channelFault(first.left) !== "foreground") return yield* afterFailure(first.left, args, false)
    yield* forgetEverything
    const second = yield* Effect.either(attempt(args.screenshot))
    return Either.isRight(second)
      ? { ...second.right, recovery: { state: "read_recovered", session_recreated: true, replayed_action: false } }
      : yield* afterFailure(second.left, args, true)
  })

/** Checks the phone and gives its screen. A runner that is being restarted is a result with `ready: false`, not an error. */
export const ready = defineTool({
  name: "pua_ready",
  description: "Check the phone and return its screen. Call it first; act only after ready:true.",
  character: "destructive",
  access: "reads",
  arguments: Arguments,
  result: Schema.suspend(() => Schema.Union(Ready, NotYetReady)),
  preview: { opens: true },
  review: (result) => ({ ok: result.ready }),
  run: check
})
