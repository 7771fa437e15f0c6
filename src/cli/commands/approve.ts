import * as Effect from "effect/Effect"
import { answerHold, APPROVED_SECONDS, waitingHolds } from "../../owner/approvals.ts"
import { currentPause, liftPause, type Pause } from "../../owner/pause.ts"
import { layerFor } from "../../runtime/iphone.ts"
import type { Hold } from "../../store/files.ts"
import { IPhone } from "../../tools/iphone.ts"
import { ask } from "../ask.ts"
import { jsonOption, phoneOptions } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { exitWith, failWith, print, printable } from "../terminal.ts"

/** Quoted and on one line, so that a label cannot pass itself off as part of the question. */
const quoted = (text: string): string => printable(JSON.stringify(text))

const describe = ({ label, app }: Hold): string => `The agent wants to touch ${quoted(label)} in ${quoted(app)}.`

const settleHold = (hold: Hold) =>
  Effect.gen(function* () {
    yield* print(`${describe(hold)} This may not be undone.`)
    const answer = yield* ask("Type yes to allow this one touch, or no to refuse it: ", process.stdout)
    if (answer !== "yes" && answer !== "no") return yield* print("\nThat was neither yes nor no, so it still waits.")
    if (!(yield* answerHold(hold.id, answer === "yes", "terminal")))
      return yield* Effect.zipRight(print("That touch no longer waits: it expired, or was answered elsewhere."), exitWith(1))
    yield* print(answer === "yes" ? `Approved for ${APPROVED_SECONDS} seconds. Tell the agent to go on.` : "Refused.")
  })

const settlePause = (pause: Pause) =>
  Effect.gen(function* () {
    yield* print(pause.by === "person" ? "You have paused the phone." : "The phone is paused while you sign in.")
    if ((yield* ask("Type yes to let the agent see and use it again: ", process.stdout)) !== "yes")
      return yield* print("\nStill paused.")
    const remaining = yield* liftPause(({ id }) => id === pause.id)
    yield* print(remaining === undefined ? "Resumed." : "Still paused: another pause has begun meanwhile.")
  })

const approve = (json: boolean) =>
  Effect.gen(function* () {
    const holds = yield* waitingHolds
    const pause = yield* currentPause
    if (json) {
      const listed = holds.map(({ id, app, label, expires_at }) => ({ id, app, label, expires_at }))
      const paused = { paused: pause !== undefined, pause_reason: pause?.reason ?? null, paused_by: pause?.by ?? null }
      return yield* print(JSON.stringify({ holds: listed, ...paused }))
    }
    if (!process.stdin.isTTY || !process.stdout.isTTY) {
      return yield* failWith(
        1,
        "Only a person can approve: run iphone-use approve in a terminal. To list what waits, add --json."
      )
    }
    // The pause for a locked phone stops no tool, so there is nothing to ask about it.
    const blocking = pause?.reason === "device_locked" ? undefined : pause
    if (holds.length === 0 && blocking === undefined) return yield* print("Nothing is waiting for you.")
    if (blocking !== undefined) yield* settlePause(blocking)
    yield* Effect.forEach(holds, settleHold)
  })

const ABOUT = "Asks you about a pause and about each held touch. It needs a terminal; --json only lists what waits."

export default subcommand("approve", ABOUT, { phone: phoneOptions, json: jsonOption }, ({ phone, json }) =>
  Effect.provide(
    Effect.flatMap(IPhone, ({ provide }) => provide(approve(json))),
    layerFor(phone)
  )
)
