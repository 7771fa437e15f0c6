import { partition } from "effect/Array"
import * as Effect from "effect/Effect"
import { approveCommand, Settings } from "../../core/settings.ts"
import { answerHold, APPROVED_SECONDS, liveHolds, withdrawApproval } from "../../owner/approvals.ts"
import { describePage, describeTouch, questionAbout } from "../../owner/holds/question.ts"
import { currentPause, liftPause, type Pause } from "../../owner/pause.ts"
import { layerFor } from "../../runtime/iphone.ts"
import type { Hold } from "../../store/files.ts"
import { IPhone } from "../../tools/iphone.ts"
import { ask } from "../ask.ts"
import { jsonOption, phoneOptions } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { exitWith, failWith, print } from "../terminal.ts"

const settleHold = (hold: Hold) =>
  Effect.gen(function* () {
    yield* print(questionAbout(hold))
    const answer = yield* ask(
      `Type yes to allow this one ${hold.details ? "change" : "touch"}, or no to refuse it: `,
      process.stdout
    )
    if (answer !== "yes" && answer !== "no") return yield* print("\nThat was neither yes nor no, so it still waits.")
    if (!(yield* answerHold(hold.id, answer === "yes", "terminal")))
      return yield* Effect.zipRight(print("That touch no longer waits: it expired, or was answered elsewhere."), exitWith(1))
    const approved = `Approved for ${APPROVED_SECONDS} seconds. Tell the agent to go on, or run this again to withdraw it.`
    yield* print(answer === "yes" ? approved : "Refused.")
  })

const offerToWithdraw = (hold: Hold) =>
  Effect.gen(function* () {
    const unused = hold.details
      ? `the request to ${describeTouch(hold)}, and it has not been done`
      : `${describeTouch(hold)}, and it has not been touched`
    yield* print([`You have approved ${unused} yet.`, ...describePage(hold)].join("\n"))
    if ((yield* ask("Type withdraw to take that back, or press Return to leave it: ", process.stdout)) !== "withdraw")
      return yield* print("\nStill approved.")
    if (yield* withdrawApproval(hold.id, "terminal")) return yield* print("Withdrawn.")
    yield* Effect.zipRight(print("Too late: the agent has used that approval, or it has lapsed. Check the phone."), exitWith(1))
  })

const asListed = ({ id, app, app_name = app, label, amounts = [], payee = [], details, expires_at }: Hold) =>
  ({ id, app, app_name, label, amounts, payee, details, expires_at }) as const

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
    const holds = yield* liveHolds
    const [waiting, approved] = partition(holds, (hold) => hold.approved)
    const pause = yield* currentPause
    if (json) {
      const paused = { paused: pause !== undefined, pause_reason: pause?.reason ?? null, paused_by: pause?.by ?? null }
      return yield* print(JSON.stringify({ holds: waiting.map(asListed), approved: approved.map(asListed), ...paused }))
    }
    if (!process.stdin.isTTY || !process.stdout.isTTY) {
      const command = approveCommand(yield* Settings)
      return yield* failWith(1, `Only a person can approve: run ${command} in a terminal. To list what waits, add --json.`)
    }
    // The pause for a locked phone stops no tool, so there is nothing to ask about it.
    const blocking = pause?.reason === "device_locked" ? undefined : pause
    if (holds.length === 0 && blocking === undefined) return yield* print("Nothing is waiting for you.")
    // Approvals come first, since lifting the pause would let the agent use them.
    yield* Effect.forEach(approved, offerToWithdraw)
    if (blocking !== undefined) yield* settlePause(blocking)
    yield* Effect.forEach(waiting, settleHold)
  })

const ABOUT = "Asks you about a pause and each held touch, or withdraws an approval. It needs a terminal; --json only lists."

export default subcommand("approve", ABOUT, { phone: phoneOptions, json: jsonOption }, ({ phone, json }) =>
  Effect.provide(
    Effect.flatMap(IPhone, ({ provide }) => provide(approve(json))),
    layerFor(phone)
  )
)
