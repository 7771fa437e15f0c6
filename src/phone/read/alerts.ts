import * as Effect from "effect/Effect"
import { AmbiguousTarget, NoSuchElement } from "../../core/errors.ts"
import { AlertText } from "../../core/shapes.ts"
import { type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { asSeen } from "../../screen/text.ts"
import { descendants } from "../../screen/tree/node.ts"
import { appsBeside } from "../../wda/active-apps.ts"
import { refusedWith } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { read, write } from "../../wda/wda.ts"
import { approveAnswer } from "../input/approval.ts"
import { noteMeaning } from "../target/meaning.ts"
import { ScreenReader } from "./reader.ts"

/** The alert or sheet that is showing, the system's first. It costs the phone two snapshots, and two more if there is one. */
export const readAlert = Effect.gen(function* () {
  const text = yield* read(routes.alertText)
  const buttons = yield* read(routes.alertButtons)
  return { text: text ?? "", buttons: buttons.flatMap((label) => (label === null ? [] : [String(label)])) }
}).pipe(Effect.catchIf(refusedWith("no such alert"), () => Effect.succeed(undefined)))

const isInTree = ({ layout }: Screen, { text, buttons }: AlertText): boolean =>
  layout.modals.some((modal) => {
    const said = [modal, ...descendants(modal)].flatMap((node) => [node.label, node.value]).join("\n")
    return [...text.split("\n"), ...buttons].every((part) => said.includes(part))
  })

/** Adds any system alert that the tree lacks. Without `reason` to expect one, it asks only if SpringBoard may be active. */
export const withSystemAlert = Effect.fnUntraced(function* (screen: Screen, reason: boolean) {
  const ask =
    (reason && screen.layout.modals.length === 0) ||
    (screen.app !== SPRINGBOARD && ((yield* appsBeside(screen)) ?? [SPRINGBOARD]).includes(SPRINGBOARD))
  // Looking for an alert takes a snapshot of the app too.
  const alert = ask && !screen.unread ? yield* readAlert : undefined
  return alert === undefined || isInTree(screen, alert) ? screen : { ...screen, systemAlert: alert }
})

/** Always by name: without one, WebDriverAgent presses the first or last button, whatever it says. */
export const pressAlertButton = Effect.fnUntraced(function* (alert: AlertText, wanted: string) {
  const exact = alert.buttons.filter((label) => label === wanted)
  const labels = exact.length > 0 ? exact : alert.buttons.filter((label) => asSeen(label) === asSeen(wanted))
  const [button, matches] = [labels[0], labels.length]
  if (button === undefined) return yield* new NoSuchElement("The alert has no button with exactly that label.", { alert })
  if (matches > 1) return yield* new AmbiguousTarget("The alert has several buttons with that label.", { alert, matches })
  yield* approveAnswer(alert, button)
  yield* write(routes.answerAlert, { body: { name: button }, subject: { type: "Alert" } })
  // A system alert is in no tree, so the next read could pass for the one before it.
  yield* ScreenReader.forget
  yield* noteMeaning({ button })
})
