import * as Effect from "effect/Effect"
import { Call } from "../core/call.ts"
import * as Errors from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"
import { Processes } from "../core/processes.ts"
import { answerHold } from "../owner/approvals.ts"
import { LiveView } from "../owner/live-view.ts"
import { currentPause, liftPause, pausedError } from "../owner/pause.ts"
import { loadPolicy, Policy } from "../owner/policy.ts"
import { goHome } from "../phone/input/apps.ts"
import { touchPoint } from "../phone/input/guarded-touch.ts"
import type { Touch } from "../phone/input/touch.ts"
import { asPicture } from "../phone/read/capture.ts"
import { requireUnlocked } from "../phone/read/lock-screen.ts"
import { ScreenReader } from "../phone/read/reader.ts"
import { frameOf, contains, sameSize, type Size } from "../screen/geometry.ts"
import { SENT } from "../steps/act.ts"
import type { Work } from "../steps/plan.ts"
import { admit, listed } from "../steps/step.ts"
import { takeTurn } from "../steps/turn.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import { requireVisible, takeScreenshot } from "./frame.ts"
import { isPerson } from "./key.ts"
import type { Action, PersonStep } from "./protocol.ts"
import { pause, resume, screenState } from "./state.ts"

type Done = Work<object, Errors.ToolError>

const PROBE_SECONDS = 2

/** Unlike the other tools, these stop for the lock screen's pause too, since the picture that they aim by is blank. */
const requireShowing = Effect.flatMap(currentPause, (current) => {
  if (current === undefined) return Effect.void
  return current.reason === "device_locked"
    ? new Errors.PreviewPaused("The phone was locked. Unlock it, then refresh the preview.", { pause_reason: current.reason })
    : pausedError(current)
})

const refresh = (byPerson: boolean): Done =>
  Effect.gen(function* () {
    const before = yield* currentPause
    yield* loadPolicy
    yield* Endpoint.url
    const [status, locked] = yield* Effect.all(
      [
        loggedOr("ask for the status", undefined)(peek(routes.status, PROBE_SECONDS)),
        loggedOr("ask whether the phone is locked", undefined)(peek(routes.lockedWithoutSession, PROBE_SECONDS))
      ],
      { concurrency: 2 }
    )
    if (before !== undefined && locked === false)
      yield* liftPause(({ id, by }) => id === before.id && (byPerson || by === "tool"))
    yield* Effect.zipRight(LiveView.stop, LiveView.renewStreamId)
    return { ...(yield* screenState()), service_ready: status?.ready === true }
  })

const answer = (hold: string, approved: boolean, byPerson: boolean): Done =>
  Effect.gen(function* () {
    if (!byPerson)
      return yield* new Errors.ApprovalRequired(
        "Only the owner can answer: in the preview, or with `iphone-use approve` in a terminal."
      )
    if (yield* answerHold(hold, approved, "preview")) return { hold, approved }
    return yield* new Errors.InvalidArgument("That touch no longer waits: it expired, or was answered elsewhere.")
  })

/** The picture goes in through stdin, so that it never lies in a file. */
const COPY_SCRIPT = `ObjC.import("AppKit")
const board = $.NSPasteboard.generalPasteboard
const png = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile
board.clearContents
if (!board.setDataForType(png, "public.png")) throw new Error("The clipboard refused the picture.")`

const copyScreenshot: Done = Effect.gen(function* () {
  const allowed = Effect.provideServiceEffect(Effect.zipRight(requireShowing, requireVisible), Policy, loadPolicy)
  yield* allowed
  const { png, width, height } = yield* Effect.flatMap(takeScreenshot, asPicture)
  yield* allowed
  yield* Effect.mapError(
    Processes.run(["osascript", "-l", "JavaScript", "-e", COPY_SCRIPT], 10, png),
    ({ message }) => new Errors.ClipboardUnavailable(`The picture was not copied. ${message}`)
  )
  return { copied: true, width, height }
})

/** Sends a touch only if the screen is still the size that the page aimed at. */
const touchAimed = (touch: Touch, aimedAt: Size): Done =>
  Effect.gen(function* () {
    if (![touch.at, ...("to" in touch ? [touch.to] : [])].every((point) => contains(frameOf(aimedAt), point)))
      return yield* new Errors.InvalidArgument("The coordinates lie outside the width and height that came with them.")
    yield* admit("acts")
    const viewport = yield* ScreenReader.freshViewport
    if (!sameSize(viewport, aimedAt))
      return yield* new Errors.StaleViewport("The screen has turned or changed size, so nothing was touched.", { viewport })
    yield* touchPoint(touch, viewport)
    return { ...SENT, viewport }
  })

/** Takes the lock or fails at once: a touch that waited its turn would land on a screen that the person never saw. */
const onPhone = (name: string, byPerson: boolean, work: Done): Done => {
  const tool = `${byPerson ? ("person_" satisfies PersonStep) : "pua_"}${name}`
  const shown = listed(work, () => ({ tool }), false)
  const turn = takeTurn(Effect.map(shown, (result) => ({ result })))
  return Effect.zipRight(
    requireShowing,
    Effect.updateService(turn, Call, (call) => ({ ...call, byPerson }))
  ).pipe(Effect.map(({ result }) => result))
}

/** Without the page's key, the caller is taken for the agent. */
export const perform = (asked: Action, key: string | undefined): Done =>
  Effect.flatMap(isPerson(key), (byPerson): Done => {
    const locking = (work: Done): Done => onPhone(asked.action, byPerson, work)
    switch (asked.action) {
      case "refresh":
        return refresh(byPerson)
      case "pause":
        return Effect.zipRight(pause(byPerson), screenState())
      case "resume":
        return Effect.zipRight(resume(byPerson), screenState())
      case "approve":
      case "decline":
        return answer(asked.hold, asked.action === "approve", byPerson)
      case "screenshot":
        return copyScreenshot
      case "home":
        return locking(Effect.as(Effect.zipRight(admit("goes_home"), goHome), SENT))
      case "viewport":
        return locking(
          Effect.map(Effect.zipRight(requireUnlocked(true), ScreenReader.freshViewport), (viewport) => ({ viewport }))
        )
      case "tap":
        return locking(touchAimed({ kind: "tap", at: { x: asked.x, y: asked.y } }, asked))
      case "drag": {
        const { x, y, to_x, to_y, duration } = asked
        const path = { at: { x, y }, to: { x: to_x, y: to_y }, millis: Math.round(duration * 1000) }
        return locking(touchAimed({ kind: "drag", ...path, pace: "flick" }, asked))
      }
    }
  })
