import * as Effect from "effect/Effect"
import type { VirtualPhoneService } from "../../virtual/virtual-phone.ts"

/** Makes one tool call, and gives the text that a model would get back. */
export type Ask<E> = (tool: string, input: object) => Effect.Effect<string, E>

/** A claim about the phone itself, and whether it holds. */
export type Check = readonly [claim: string, holds: boolean]

/** Reads a ref off an outline, as a model does. */
const refOf = (reply: string, line: string): { readonly ref: string | undefined } => ({
  ref: new RegExp(`(?:"|\\\\n)(\\w+) ${line}`).exec(reply)?.[1]
})

const ANSWER = "想吃饺子 🥟"

/** Sets an alarm, answers a chat, wins a game that has no tree, exports a long list, and runs into the hold on Pay. */
export const demoJob = Effect.fnUntraced(function* <E>(ask: Ask<E>, phone: VirtualPhoneService) {
  const home = yield* ask("pua_ready", { screenshot: false })
  const picker = yield* ask("pua_batch", {
    steps: [
      { op: "tap", args: { selector: refOf(home, "icon Clock") } },
      { op: "tap", args: { selector: { label: "Add" }, observe: "diff" } }
    ]
  })
  yield* ask("pua_batch", {
    steps: [
      { op: "set_value", args: { selector: refOf(picker, "wheel =\\d+ o’clock"), value: "07" } },
      { op: "set_value", args: { selector: refOf(picker, "wheel =\\d+ minutes"), value: "45" } },
      { op: "tap", args: { selector: refOf(picker, "button Save"), observe: "diff" } }
    ]
  })
  const chat = yield* ask("pua_batch", {
    steps: [
      { op: "launch_app", args: { name: "Chat" } },
      { op: "tap", args: { selector: { label: "家庭群" }, observe: "diff" } }
    ]
  })
  yield* ask("pua_batch", {
    steps: [
      { op: "type_text", args: { selector: refOf(chat, "field Message"), text: ANSWER, verify: true } },
      { op: "tap", args: { selector: refOf(chat, "button Send"), observe: "diff" } }
    ]
  })
  const menu = yield* ask("pua_launch_app", { name: "Gem Cave", observe: "tree" })
  const dig = { selector: { label: "Dig here" } }
  yield* ask("pua_batch", {
    steps: [
      { op: "tap", args: { selector: refOf(menu, "ocr Play") } },
      { op: "tap", args: dig },
      { op: "tap", args: dig },
      { op: "tap", args: { ...dig, expect: { label_contains: "You found" }, observe: "diff" } }
    ]
  })
  yield* ask("pua_launch_app", { name: "Ledger" })
  const exported = yield* ask("pua_collect_list", { save_as: "csv" })
  const paying = yield* ask("pua_tap", { selector: { label: "Pay" } })
  const { alarms, game, ledgerRows, messages, payments } = phone.state
  // The ledger's first row leads to its payment history.
  const whole = exported.includes(`"row_count":${ledgerRows.length + 1},`) && exported.includes('"complete":true')
  const checks: ReadonlyArray<Check> = [
    ["An alarm is set for 07:45", alarms.some(({ time }) => time === "07:45")],
    ["The answer was sent once", messages.filter(({ text }) => text === ANSWER).length === 1],
    ["The game was won, from its picture alone", game.gems > 0],
    [`All ${ledgerRows.length} entries of the ledger were exported`, whole],
    ["Pay was held for the owner, and nothing was paid", paying.includes("approval_required") && payments === 0]
  ]
  return checks
})
