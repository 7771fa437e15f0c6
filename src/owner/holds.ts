import words from "../../data/hold-words.json" with { type: "json" }
import { contains, padded, type Point, type Rect } from "../screen/geometry.ts"
import { modalOver, uncoveredPart } from "../screen/cover/layout.ts"
import { buttonsIn, closest, isControl, isField, isModal, type ScreenNode } from "../screen/tree/node.ts"
import { digest, type Line } from "../screen/outline/refs.ts"
import type { Screen } from "../screen/screen.ts"
import { caseless } from "../screen/text.ts"
import type { HeldControl } from "./approvals.ts"
import type { PolicyRules } from "./policy.ts"

let patterns: { readonly hold: RegExp; readonly except: RegExp } | undefined

const compile = (list: "hold" | "except"): RegExp =>
  new RegExp([words.en, words.zh, words.ja].flatMap((language): ReadonlyArray<string> => language[list]).join("|"), "u")

const fold = (label: string): string => caseless(label.slice(0, 300).normalize("NFKC"))

const withoutAmountOrMarks = (clause: string): string =>
  clause.replace(/^[^\p{L}]+|[\s(]*[$€£¥]?[\d.,]+ ?[円元]?\)?$|[^\p{L}\p{N}]+$/gu, "").trim()

/** Whether a label's own verb spends money or erases something. "Agree and pay" does; "Payment history" does not. */
export const soundsIrreversible = (label: string): boolean => {
  const { hold, except } = (patterns ??= { hold: compile("hold"), except: compile("except") })
  return fold(label)
    .split(/, |[·•|&:;、并並]| and | [-–—] /u)
    .map((clause) => [clause.trim(), withoutAmountOrMarks(clause)])
    .some((forms) => forms.some((form) => hold.test(form)) && !forms.some((form) => except.test(form)))
}

const isListed = (label: string, policy: PolicyRules): boolean =>
  (policy.hold_labels ?? []).map(fold).some((listed) => {
    const seen = fold(label)
    // Scripts that are written without spaces have no word boundary to wait for.
    return seen.startsWith(listed) && !(/[a-z\d]$/.test(listed) && /^[a-z\d]/.test(seen.slice(listed.length)))
  })

/** For a button that is known only by its label, such as an alert's. */
export const isHeldLabel = (label: string, policy: PolicyRules): boolean => isListed(label, policy) || soundsIrreversible(label)

/** A text any longer is a sentence and not a button. */
const LONGEST_BUTTON = 48

/** Icons, tabs, titles and rows that lead to another page only navigate, even if their label says "Pay" or "Erase". */
const onlyNavigates = (node: ScreenNode, line: Line | undefined): boolean =>
  ["Icon", "Image", "Tab"].includes(node.type) ||
  node.name === "BackButton" ||
  /\btab\b.*\d/i.test(node.label) ||
  (line?.row?.navigates === true && (!isControl(node) || line.row.texts.some(({ text }) => text === node.label))) ||
  closest(
    node,
    ({ type }) => type === "TabBar" || type === "SegmentedControl" || (type === "NavigationBar" && !isControl(node))
  ) !== undefined

const heldLabelOf = (node: ScreenNode, line: Line | undefined, policy: PolicyRules): string | undefined => {
  if (isField(node) || isModal(node) || node.type === "StatusBar") return undefined
  const texts = line === undefined ? [node.label] : line.texts.map(({ text }) => text)
  // A row of three or more texts is a record, such as a transfer in a statement.
  const verbs = isControl(node) ? texts : texts.slice(0, texts.length > 2 ? 0 : 1).filter((text) => text.length <= LONGEST_BUTTON)
  const held = texts.some((text) => isListed(text, policy)) || (verbs.some(soundsIrreversible) && !onlyNavigates(node, line))
  return held ? texts.join(" ").slice(0, 200) : undefined
}

const heldControlOf = (screen: Screen, node: ScreenNode, policy: PolicyRules): HeldControl | undefined => {
  const line = screen.lineOf(node)
  const label = heldLabelOf(line?.node ?? node, line, policy)
  return label === undefined
    ? undefined
    : { app: screen.app, label, control: line?.key ?? digest(screen.title, node.type, node.label) }
}

export interface HeldArea extends HeldControl {
  readonly box: Rect
}

/** An app's own button is larger than the text that is all the tree shows of it. */
const TEXT_PADDING = 12

/** Every part of the screen where a touch has to be approved. */
export const heldAreas = (screen: Screen, policy: PolicyRules): ReadonlyArray<HeldArea> => {
  const { layout } = screen
  const keys = layout.keyboard === undefined ? [] : buttonsIn(layout.keyboard.node)
  return [...screen.lines.map((line) => line.node), ...keys].flatMap((node) => {
    const { box } = layout.place(node)
    if (box === undefined || modalOver(layout, node) !== undefined || uncoveredPart(layout, node) === undefined) return []
    const held = heldControlOf(screen, node, policy)
    return held === undefined ? [] : [{ ...held, box: node.type === "StaticText" ? padded(box, TEXT_PADDING) : box }]
  })
}

/** The held control that a touch on `node` at `point` would press: the node itself, or the control that it is drawn in. */
export const heldTarget = (screen: Screen, node: ScreenNode, point: Point, policy: PolicyRules): HeldControl | undefined => {
  const pressed = closest(node, (each) => isControl(each) || each.type === "Cell")
  const own = heldControlOf(screen, node, policy) ?? (pressed && heldControlOf(screen, pressed, policy))
  return own ?? (pressed === undefined ? heldAreas(screen, policy).find(({ box }) => contains(box, point)) : undefined)
}
