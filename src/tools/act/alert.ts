import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, text } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { NoSuchElement } from "../../core/errors.ts"
import { pressAlertButton, readAlert } from "../../phone/read/alerts.ts"
import { act, type ActionResult, SENT } from "../../steps/act.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import type { AlertText } from "../../screen/screen.ts"
import { readJournal } from "../../wda/journal.ts"
import { followUpFields } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** What `alert` read or answered. */
export interface AlertResult extends ActionResult {
  /** The alert that was read or answered; null if none is showing. */
  readonly alert: AlertText | null
}

const NOTHING_SENT = { ...SENT, action_executed: false, verification_deferred: false }
const POLLS_A_SECOND = 2

const handle = Effect.fnUntraced(function* (button: string | undefined) {
  if ((yield* readJournal).unsettled) yield* settledScreen()
  let alert = yield* readAlert
  const read: AlertResult = { ...NOTHING_SENT, alert: alert ?? null }
  if (button === undefined) return { result: read }
  for (let polls = (yield* Step).targetWaitSeconds * POLLS_A_SECOND; alert === undefined && polls > 0; polls--) {
    alert = yield* Effect.delay(readAlert, 1000 / POLLS_A_SECOND)
  }
  if (alert === undefined) return yield* new NoSuchElement("No alert is showing.")
  yield* pressAlertButton(alert, button)
  const answered: AlertResult = { ...SENT, alert }
  return { result: answered }
})

export const alert = defineTool({
  name: "pua_alert",
  description: "Read the alert or sheet, a system one too; with button, press the one with exactly that label.",
  character: "destructive",
  access: ({ button }) => (button === undefined ? "reads" : "acts"),
  arguments: Schema.Struct({ button: optional(text()), ...followUpFields }),
  run: (args) => act(args, handle(args.button))
})
