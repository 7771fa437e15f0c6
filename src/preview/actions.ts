import * as Effect from "effect/Effect"
import * as Errors from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"
import { Processes } from "../core/processes.ts"
import { approveCommand, Settings } from "../core/settings.ts"
import { answerHold, withdrawApproval } from "../owner/approvals.ts"
import { LiveView } from "../owner/live-view.ts"
import { currentPause, liftPause } from "../owner/pause.ts"
import { loadPolicy, Policy } from "../owner/policy.ts"
import { asPicture } from "../phone/read/capture.ts"
import { Endpoint } from "../wda/endpoint.ts"
import { routes } from "../wda/routes.ts"
import { peek } from "../wda/wda.ts"
import { cardPicture } from "./cards.ts"
import { requireVisible, takeScreenshot } from "./frame.ts"
import { isPerson } from "./key.ts"
import { controls, type Done, home, onPhone, requireShowing, screenSize, touchAimed, typeText } from "./on-phone.ts"
import type { Action } from "./protocol.ts"
import { pause, requireOwnPhone, resume, screenState } from "./state.ts"

const PROBE_SECONDS = 2

/** Never ends a take-over, in which the owner may have to reconnect. */
const refresh: Done = Effect.gen(function* () {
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
  if (before !== undefined && locked === false) yield* liftPause(({ id, by }) => id === before.id && by === "tool")
  yield* Effect.zipRight(LiveView.stop, LiveView.renewStreamId)
  return { ...(yield* screenState), service_ready: status?.ready === true }
})

const onHold = ({ action, hold }: Extract<Action, { hold: string }>, byPerson: boolean): Done =>
  Effect.gen(function* () {
    const command = approveCommand(yield* Settings)
    if (!byPerson)
      return yield* new Errors.ApprovalRequired(
        `Only the owner can answer: in the preview, or with \`${command}\` in a terminal.`
      )
    if (action === "hold_picture") return yield* cardPicture(hold)
    const approved = action === "approve"
    if (yield* action === "withdraw" ? withdrawApproval(hold, "preview") : answerHold(hold, approved, "preview"))
      return { hold, approved }
    return yield* new Errors.InvalidArgument(
      action === "withdraw"
        ? "It is too late to withdraw: the agent has made the touch, or the approval has lapsed."
        : "That touch no longer waits: it expired, or was answered elsewhere."
    )
  })

/** The picture goes in through stdin, so that it never lies in a file. */
const COPY_SCRIPT = `ObjC.import("AppKit")
const board = $.NSPasteboard.generalPasteboard
const png = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile
board.clearContents
if (!board.setDataForType(png, "public.png")) throw new Error("The clipboard refused the picture.")`

const copyScreenshot = Effect.fnUntraced(function* (byPerson: boolean) {
  const allowed = Effect.provideServiceEffect(Effect.zipRight(requireShowing(byPerson), requireVisible), Policy, loadPolicy)
  yield* allowed
  const { png, width, height } = yield* Effect.flatMap(takeScreenshot, asPicture)
  yield* allowed
  yield* Effect.mapError(
    Processes.run(["osascript", "-l", "JavaScript", "-e", COPY_SCRIPT], 10, png),
    ({ message }) => new Errors.ClipboardUnavailable(`The picture was not copied. ${message}`)
  )
  return { copied: true, width, height }
})

/** Without the page's key, the caller is taken for the agent. */
export const perform = (asked: Action, key: string | undefined): Done =>
  Effect.flatMap(isPerson(key), (byPerson): Done => {
    const acting = (work: Done): Done => onPhone(byPerson, work, `pua_${asked.action}`)
    const allowed = byPerson ? Effect.void : requireOwnPhone
    switch (asked.action) {
      case "refresh":
        return Effect.zipRight(allowed, refresh)
      case "pause":
        return Effect.zipRight(pause(byPerson), screenState)
      case "resume":
        return Effect.zipRight(resume(byPerson), screenState)
      case "approve":
      case "decline":
      case "withdraw":
      case "hold_picture":
        return onHold(asked, byPerson)
      case "screenshot":
        return Effect.zipRight(allowed, copyScreenshot(byPerson))
      case "viewport":
        return onPhone(byPerson, screenSize)
      case "controls":
        return onPhone(byPerson, controls)
      case "type":
        return onPhone(byPerson, typeText(asked.text))
      case "home":
        return acting(home)
      case "tap":
        return acting(touchAimed({ kind: "tap", at: { x: asked.x, y: asked.y } }, asked))
      case "long_press":
        return acting(
          touchAimed({ kind: "long_press", at: { x: asked.x, y: asked.y }, millis: Math.round(asked.duration * 1000) }, asked)
        )
      case "drag": {
        const { x, y, to_x, to_y, duration } = asked
        const path = { at: { x, y }, to: { x: to_x, y: to_y }, millis: Math.round(duration * 1000) }
        return acting(touchAimed({ kind: "drag", ...path, pace: "flick" }, asked))
      }
    }
  })
