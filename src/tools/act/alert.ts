import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { optional, text } from "../../core/arguments.ts"
import { Step } from "../../core/call.ts"
import { NoSuchElement } from "../../core/errors.ts"
import { poll } from "../../core/pace.ts"
import { AlertText, struct } from "../../core/shapes.ts"
import { pressAlertButton, readAlert } from "../../phone/read/alerts.ts"
import { ScreenReader } from "../../phone/read/reader.ts"
import { act, actionResult, SENT } from "../../steps/act.ts"
import { readJournal } from "../../wda/journal.ts"
import { followUpFields } from "../fields.ts"
import { ACTION, defineTool } from "../tool.ts"

const AlertResult = actionResult(() => ({ alert: Schema.NullOr(AlertText) }))

/** The alert that was read or answered, or null if none is showing. */
export type AlertResult = typeof AlertResult.Type

const NOTHING_SENT = { ...SENT, action_executed: false, verification_deferred: false }

const handle = Effect.fnUntraced(function* (button: string | undefined) {
  if ((yield* readJournal).unsettled) yield* ScreenReader.settled()
  const forMillis = button === undefined ? 0 : (yield* Step).targetWaitSeconds * 1000
  const { last: alert } = yield* poll(() => readAlert, { until: (seen) => seen !== undefined, forMillis, everyMillis: 500 })
  const read: AlertResult = { ...NOTHING_SENT, alert: alert ?? null }
  if (button === undefined) return { result: read }
  if (alert === undefined) return yield* new NoSuchElement("No alert is showing.")
  yield* pressAlertButton(alert, button)
  const answered: AlertResult = { ...SENT, alert }
  return { result: answered }
})

/** Reads the alert or sheet or, with `button`, answers it. */
export const alert = defineTool({
  ...ACTION,
  name: "pua_alert",
  description: "Read the alert or sheet, a system one too; with button, press the one with exactly that label.",
  access: ({ button }) => (button === undefined ? "reads" : "acts"),
  arguments: struct(() => ({ button: optional(text()), ...followUpFields })),
  result: AlertResult,
  inFlow: ({ button }) => (button === undefined ? {} : { awaits: { want: "alert", button } }),
  review: (result, { button }) => (button === undefined ? { output: { alert: result.alert }, recorded: false } : {}),
  run: (args) => act(args, handle(args.button))
})
