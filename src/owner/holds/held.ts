// What the owner has to approve before a touch, a Return or an alert's button is sent. Nothing here does any I/O.
import type { AlertText } from "../../core/shapes.ts"
import { modalOver } from "../../screen/cover/layout.ts"
import { contains, type Rect } from "../../screen/geometry.ts"
import { digest, type Line } from "../../screen/outline/refs.ts"
import { alertButtonKey, type Screen } from "../../screen/screen.ts"
import { startOf } from "../../screen/text.ts"
import { buttonsIn, closest, isTouchable, type ScreenNode } from "../../screen/tree/node.ts"
import type { HeldControl } from "../approvals.ts"
import { isTestApp, type PolicyRules } from "../policy.ts"
import { controlOf, isListed, isRiskyOn, mayWait, pageOf, waits } from "./controls.ts"
import { asksAQuestion, erases, readAnswer } from "./label.ts"
import { type Page, type Stakes, standsAlone, stakesOf } from "./page.ts"
import { boxOf, couldPress, type Finger, linesReached } from "./reach.ts"
import { alertPage, fieldLine, linesOfPage, pageAround, seenOn, textsOf } from "./screen-page.ts"
import { type Control, dependsOnPage, submitsAmount } from "./verdict.ts"

const LONGEST_LABEL = 200

const placed = ({ layout: { viewport } }: Screen, box: Rect | undefined): Pick<HeldControl, "place"> =>
  box === undefined ? {} : { place: { box, viewport: { width: viewport.width, height: viewport.height } } }

const heldLine = (screen: Screen, line: Line): Omit<HeldControl, "control"> => ({
  ...seenOn(screen, pageOf(screen, line.node)),
  label: startOf(textsOf(line).join(" "), LONGEST_LABEL) || "Unnamed button",
  ...placed(screen, boxOf(screen, line))
})

/** The node's own line, and that of the control or row which it is drawn in. */
const linesOf = (screen: Screen, node: ScreenNode | undefined): ReadonlyArray<Line> =>
  [node, closest(node, isTouchable)].flatMap((each) => (each && screen.lineOf(each)) ?? [])

const candidates = (screen: Screen, finger: Finger, target: ScreenNode | undefined): ReadonlyArray<Line> => {
  const isPressed = target !== undefined && couldPress(finger, target.rect)
  return [...new Set([...(isPressed ? linesOf(screen, target) : []), ...linesReached(screen, finger)])]
}

/** A system alert is iOS's own, and can confirm a real purchase, so it is judged over a test app too. */
const isUnderTest = ({ app, systemAlert }: Screen, policy: PolicyRules): boolean =>
  systemAlert === undefined && isTestApp(policy, app)

/** What waits for the owner among all that a finger could set off. `target` is what a selector meant. */
export const heldTouch = (screen: Screen, finger: Finger, policy: PolicyRules, target?: ScreenNode): HeldControl | undefined => {
  if (isUnderTest(screen, policy)) return undefined
  const { systemAlert: alert } = screen
  // A system alert does not say where its buttons are, so a touch could be on any of them.
  if (alert !== undefined) return alert.buttons.map((button) => heldAnswer(alert, button, screen, policy)).find(Boolean)
  const line = candidates(screen, finger, target).find((each) => waits(screen, each, policy))
  // A double tap could pay twice, so the approval of one touch is not good for it.
  if (line !== undefined)
    return { ...heldLine(screen, line), control: finger.kind === "double_tap" ? digest(line.key, 2) : line.key }
  // The phone can wrongly call a view hidden, and a touch on what seems to be nothing would then press it.
  const onNothing = target === undefined && linesReached(screen, finger).length === 0
  return onNothing && screen.asRead !== undefined ? heldTouch(screen.asRead, finger, policy) : undefined
}

/** Whether the rest of the page can decide if a touch on this node waits. */
export const needsItsPage = (screen: Screen, node: ScreenNode, finger: Finger, policy: PolicyRules): boolean =>
  !isUnderTest(screen, policy) &&
  (isReturnKey(screen, node) || candidates(screen, finger, node).some((line) => mayWait(screen, line, policy)))

const alertButton = (alert: AlertText, button: string): Control => ({
  label: readAnswer([button], alertPage(alert).title),
  shape: "main"
})

/** Whether an alert's button may wait, so that the screen below has to be read. Most are settled by the alert's own text. */
export const answerMayWait = (alert: AlertText, button: string, policy: PolicyRules): boolean => {
  const control = alertButton(alert, button)
  const leansOnPage = asksAQuestion(alert.text) && control.label.verb !== undefined && dependsOnPage(control)
  return isListed(button, policy) || leansOnPage || isRiskyOn(control, () => alertPage(alert))
}

export const heldAnswer = (alert: AlertText, button: string, screen: Screen, policy: PolicyRules): HeldControl | undefined => {
  // Only an alert that is in the app's own tree is the app's.
  if (isUnderTest(screen, policy) && screen.layout.modals.length > 0) return undefined
  const page = alertPage(alert, screen)
  if (!isListed(button, policy) && !isRiskyOn(alertButton(alert, button), () => page)) return undefined
  const modal = screen.layout.modals.at(-1)
  const drawn = modal && buttonsIn(modal).find(({ label }) => label === button)
  return { ...seenOn(screen, page), label: button, control: alertButtonKey(alert, button), ...placed(screen, drawn?.rect) }
}

/** What the owner is told that the key is called. */
export const RETURN = "Return"

/** iOS names the key in English, whatever its label says. */
const RETURN_NAME = /^(return|go|done|send|join|route|continue|next|search)\b/i

const keysOf = ({ layout: { keyboard } }: Screen): ReadonlyArray<ScreenNode> =>
  keyboard === undefined ? [] : buttonsIn(keyboard.node)

const returnKeyOf = (screen: Screen): ScreenNode | undefined =>
  keysOf(screen).findLast(({ name }) => RETURN_NAME.test(name) && !/keyboard/i.test(name))

const isReturnKey = (screen: Screen, node: ScreenNode): boolean => node.type === "Button" && returnKeyOf(screen) === node

export const pressesReturn = (screen: Screen, { at }: Finger, target?: ScreenNode): boolean => {
  const key = returnKeyOf(screen)
  return key !== undefined && (target === undefined ? contains(key.rect, at) : target === key)
}

/** Whether submitting the page's form could do what one of its held buttons does, or send an amount that was entered. */
const formIsRisky = (screen: Screen, page: Page, stakes: Stakes): boolean => {
  const buttons = linesOfPage(screen).filter(({ node }) => modalOver(screen.layout, node) === undefined)
  // A profile has Delete Account under its fields, and they are not that button's form.
  const isAboutErasing = stakes.asksToErase || stakes.says("erasing") || stakes.says("forGood")
  const isRisky = (line: Line): boolean => {
    const control = line.node.type === "Cell" ? undefined : controlOf(screen, line)
    return control !== undefined && (isAboutErasing || !erases(control.label.verb)) && isRiskyOn(control, () => page)
  }
  return submitsAmount(stakes) || buttons.some(isRisky)
}

type Focused = Parameters<typeof fieldLine>[0] & { readonly name?: string }

/** What browsers call their address bar, which is no part of the page on show. */
const ADDRESS_BAR = /^(URL|TabBarItemTitle)$/

/** Return only starts a new line in a text view, unless the app has given the key another name. */
const submits = (screen: Screen, field: Focused, stakes: Stakes): boolean =>
  field.type !== "SearchField" &&
  !ADDRESS_BAR.test(field.name ?? "") &&
  !(field.type === "TextView" && /^return$/i.test(returnKeyOf(screen)?.name ?? "")) &&
  !standsAlone(fieldLine(field, `${field.label} ${field.placeholder}`.trim()), stakes)

/** What Return waits for. Without `field`, it is taken to submit the page. */
export const heldReturn = (screen: Screen, policy: PolicyRules, field?: Focused): HeldControl | undefined => {
  if (isUnderTest(screen, policy)) return undefined
  const listed = keysOf(screen).find(({ label }) => isListed(label, policy))
  const page = pageAround(screen, screen.layout.modals.at(-1))
  const stakes = stakesOf(page)
  const isRisky = (field === undefined || submits(screen, field, stakes)) && formIsRisky(screen, page, stakes)
  if (listed === undefined && !isRisky) return undefined
  return {
    ...seenOn(screen, page),
    label: listed?.label ?? RETURN,
    control: digest("return", screen.title),
    ...placed(screen, (listed ?? returnKeyOf(screen))?.rect)
  }
}
