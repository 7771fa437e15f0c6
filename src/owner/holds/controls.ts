// Which lines of a screen are controls that could wait for the owner, and which of them do.
import { bottom, centre } from "../../screen/geometry.ts"
import { holdsState } from "../../screen/outline/items.ts"
import type { Line } from "../../screen/outline/refs.ts"
import { OCR } from "../../screen/picture/text.ts"
import { remembering } from "../../screen/remembering.ts"
import type { Screen } from "../../screen/screen.ts"
import { caseless } from "../../screen/text.ts"
import { closest, isControl, isField, isModal, type ScreenNode } from "../../screen/tree/node.ts"
import type { PolicyRules } from "../policy.ts"
import { readAnswer, readLabel } from "./label.ts"
import { type Page, stakesOf } from "./page.ts"
import { pageAround, textsOf } from "./screen-page.ts"
import { type Control, dependsOnPage, isRisky, type Shape } from "./verdict.ts"
import { AMOUNT, wordsOf } from "./words.ts"

/** Whether a text is, or begins with, one of the owner's `hold_labels`. */
export const isListed = (text: string, { hold_labels = [] }: PolicyRules): boolean =>
  hold_labels.some((label) => {
    const [listed, seen] = [caseless(label), caseless(text)]
    // Scripts that are written without spaces have no word boundary to wait for.
    const cutsAWord = /[\p{sc=Latin}\d]$/u.test(listed) && /^[\p{sc=Latin}\d]/u.test(seen.slice(listed.length))
    return listed !== "" && seen.startsWith(listed) && !cutsAWord
  })

/** Icons, tabs, titles, a map's pins and rows that lead to another page only navigate, even if their label says "Pay" or "Erase". */
const onlyNavigates = ({ node, row }: Line): boolean =>
  ["Icon", "Tab", "PageIndicator"].includes(node.type) ||
  node.name === "BackButton" ||
  /\btab\b.*\d/i.test(node.label.slice(-40)) ||
  (row?.navigates === true && (!isControl(node) || row.texts.some(({ text }) => text === node.label))) ||
  closest(
    node,
    ({ type }) => ["TabBar", "SegmentedControl", "Map"].includes(type) || (type === "NavigationBar" && !isControl(node))
  ) !== undefined

/** Anything taller is a part of the page, and not one control. */
export const TALLEST_CONTROL = 120
/** Anything lower is a link or a line of text. */
const LOWEST_MAIN = 36

const modalAround = ({ layout }: Screen, node: ScreenNode): ScreenNode | undefined =>
  closest(node, (each) => layout.modals.includes(each))

const shapeOf = (screen: Screen, { node, row }: Line): Shape => {
  const { viewport } = screen.layout
  // A picture does not say what is a button, so any text in it could be one.
  if (node.type === OCR) return "button"
  if (node.type === "Cell" || holdsState(node) || node.type === "RadioButton") return "row"
  if (!isControl(node) && (node.type !== "Other" || node.rect.height > TALLEST_CONTROL)) return "text"
  const { rect } = node
  const standsOut = rect.width >= viewport.width * 0.6 && rect.height >= LOWEST_MAIN && centre(rect).y > viewport.height / 2
  return (row === undefined && standsOut) || closest(node, isModal) !== undefined ? "main" : "button"
}

/** The keyboard's own bar has a Done that only hides it. */
const isOverKeyboard = ({ layout }: Screen, node: ScreenNode): boolean =>
  layout.keyboard !== undefined &&
  closest(node, ({ type }) => type === "Toolbar") !== undefined &&
  bottom(node.rect) <= bottom(layout.keyboard.box)

const isInert = ({ node }: Line): boolean => isField(node) || isModal(node) || node.type === "StatusBar"

/** What a line says. A button can have its price as its value, and one with no label has only an identifier such as `payButton`. */
const saidBy = ({ node, texts }: Line): ReadonlyArray<string> => [
  ...texts.map(({ text, isName }) => (isName ? text.replace(/(?<=[a-z])(?=[A-Z])/g, " ").replace(/button|btn/gi, "") : text)),
  ...(node.type === "Button" && node.value !== node.label && wordsOf(node.value) === AMOUNT ? [node.value] : [])
]

/** A line as a control, unless nothing but `hold_labels` could make it wait. */
export const controlOf = (screen: Screen, line: Line): Control | undefined => {
  if (isInert(line) || onlyNavigates(line)) return undefined
  const question = closest(line.node, isModal)?.label
  const label = question === undefined ? readLabel(saidBy(line)) : readAnswer(saidBy(line), question)
  const control = { label, shape: shapeOf(screen, line) }
  const { verb, slides } = label
  // Ticking "I agree" commits to nothing yet.
  const onlyAgrees = verb === "confirm" && !slides && holdsState(line.node)
  const onlyHides = verb === "assent" && isOverKeyboard(screen, line.node)
  if (onlyAgrees || onlyHides) return undefined
  // Whatever is drawn as "Slide to confirm" is the page's main button.
  const judged: Control = slides !== undefined && verb !== undefined ? { ...control, shape: "main" } : control
  return dependsOnPage(judged) ? judged : undefined
}

const isListedLine = (line: Line, policy: PolicyRules): boolean =>
  !isInert(line) && textsOf(line).some((text) => isListed(text, policy))

/** Whether any page could make a line wait. If not, an old read of the page is as good as a new one. */
export const mayWait = (screen: Screen, line: Line, policy: PolicyRules): boolean =>
  isListedLine(line, policy) || controlOf(screen, line) !== undefined

const pagesOf = remembering((screen: Screen) =>
  remembering((around: ScreenNode | Screen) => pageAround(screen, "rect" in around ? around : undefined))
)

export const pageOf = (screen: Screen, node: ScreenNode): Page => pagesOf(screen)(modalAround(screen, node) ?? screen)

const stakesOn = remembering(stakesOf)

export const isRiskyOn = (control: Control, page: () => Page): boolean => isRisky(control, () => stakesOn(page()))

export const waits = (screen: Screen, line: Line, policy: PolicyRules): boolean => {
  if (isListedLine(line, policy)) return true
  const control = controlOf(screen, line)
  return control !== undefined && isRiskyOn(control, () => pageOf(screen, line.node))
}
