import * as Effect from "effect/Effect"
import { AmbiguousTarget, NoSuchElement, type ReadError, type TouchError } from "../../core/errors.ts"
import { spendApproval } from "../../owner/approvals.ts"
import { isHeldLabel } from "../../owner/holds.ts"
import { Policy } from "../../owner/policy.ts"
import { descendants } from "../../screen/tree/node.ts"
import { alertButtonKey, type AlertText, type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { read, refusedWith, write } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { appsBeside, foregroundApp } from "./viewport.ts"
import { Memory, type PhoneContext } from "../conversation.ts"

/** The alert or sheet that is showing, the system's first. It costs the phone two snapshots, and two more if there is one. */
export const readAlert: Effect.Effect<AlertText | undefined, ReadError, PhoneContext> = Effect.gen(function* () {
  const text = yield* read(routes.alertText)
  const buttons = yield* read(routes.alertButtons)
  return { text: text ?? "", buttons: buttons.flatMap((label) => (label === null ? [] : [String(label)])) }
}).pipe(Effect.catchIf(refusedWith("no such alert"), () => Effect.succeed(undefined)))

const isInTree = ({ layout }: Screen, { text, buttons }: AlertText): boolean =>
  layout.modals.some((modal) => {
    const said = [modal, ...descendants(modal)].flatMap((node) => [node.label, node.value]).join("\n")
    return [...text.split("\n"), ...buttons].every((part) => said.includes(part))
  })

/** Adds an alert that the tree does not show. Unless there is `reason` to expect one, only a cheap sign of it is looked for. */
export const withSystemAlert = (screen: Screen, reason: boolean): Effect.Effect<Screen, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const ask =
      (reason && screen.layout.modals.length === 0) ||
      (screen.app !== SPRINGBOARD && ((yield* appsBeside(screen)) ?? [SPRINGBOARD]).includes(SPRINGBOARD))
    // Looking for an alert takes a snapshot of the app too.
    const alert = ask && !screen.unread ? yield* readAlert : undefined
    return alert === undefined || isInTree(screen, alert) ? screen : { ...screen, systemAlert: alert }
  })

/** Always by name: without one, WebDriverAgent presses the first or last button, whatever it says. */
export const pressAlertButton = (
  alert: AlertText,
  button: string
): Effect.Effect<void, TouchError | NoSuchElement | AmbiguousTarget, PhoneContext> =>
  Effect.gen(function* () {
    const matches = alert.buttons.filter((label) => label === button).length
    if (matches === 0) return yield* new NoSuchElement("The alert has no button with exactly that label.", { alert })
    if (matches > 1) return yield* new AmbiguousTarget("The alert has several buttons with that label.", { alert, matches })
    if (isHeldLabel(button, yield* Policy))
      yield* spendApproval({ app: yield* foregroundApp, label: button, control: alertButtonKey(alert, button) })
    yield* write(routes.answerAlert, { body: { name: button } }, { type: "Alert" })
    const memory = yield* Memory
    memory.answered = button
  })
