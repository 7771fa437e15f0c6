// A screen as the rules see it: its page's lines, what the owner is shown of them, and a digest of them all.
import type { AlertText } from "../../core/shapes.ts"
import { isHidden, type Layout } from "../../screen/cover/layout.ts"
import { bottom, centre } from "../../screen/geometry.ts"
import { holdsState } from "../../screen/outline/items.ts"
import { digest, type Line } from "../../screen/outline/refs.ts"
import { asRecognised, OCR } from "../../screen/picture/text.ts"
import type { Screen } from "../../screen/screen.ts"
import { asSeen, startOf } from "../../screen/text.ts"
import { closest, contentOf, isControl, isField, isModal, isSelected, isWithin, type ScreenNode } from "../../screen/tree/node.ts"
import type { HeldControl } from "../approvals.ts"
import { asksAQuestion } from "./label.ts"
import { type AmountKind, CAPTIONS, namesPayee, type Page, type PageLine, readLine } from "./page.ts"
import { without, wordsOf } from "./words.ts"

export const textsOf = ({ texts }: Line): ReadonlyArray<string> => texts.map(({ text }) => text)

const isText = ({ type }: ScreenNode): boolean => type === "StaticText" || type === OCR

/** An app can put a field or a toolbar of its own on top of the keyboard. The rest there is suggestions. */
const isKeyboardsOwn = ({ keyboard, place }: Layout, node: ScreenNode): boolean =>
  place(node).layer === keyboard?.layer && !isField(node) && closest(node, ({ type }) => type === "Toolbar") === undefined

/** The lines of the app's page, on screen or not, without the status bar, the keyboard and views that are not drawn. */
export const linesOfPage = ({ lines, layout }: Screen): ReadonlyArray<Line> =>
  lines.filter(({ node }) => node.type !== "StatusBar" && !isHidden(layout, node) && !isKeyboardsOwn(layout, node))

export const fieldLine = (
  field: Pick<ScreenNode, "type" | "label" | "value" | "placeholder">,
  called = field.label
): PageLine => ({
  kind: "field",
  // A text view with no name at all is a chat's.
  caption: called || field.placeholder || (field.type === "TextView" ? "Message" : ""),
  text: field.type === "SecureTextField" ? "" : contentOf(field)
})

const pageLine = (line: Line): PageLine =>
  isField(line.node)
    ? fieldLine(line.node, line.node.label || line.caption?.text)
    : { kind: isControl(line.node) ? "control" : "text", text: textsOf(line).join(" ") }

const onlyCaptions = (text: string): boolean =>
  text.length < 40 && !/\d/.test(text) && without(wordsOf(text), ...CAPTIONS, "payee") === ""

const sideBySide = (left: ScreenNode, right: ScreenNode): boolean =>
  right.rect.x > left.rect.x && centre(right.rect).y > left.rect.y && centre(right.rect).y < bottom(left.rect)

/** "Total" and "$41.20" are often two texts, and are joined. */
const pageLines = (lines: ReadonlyArray<Line>): ReadonlyArray<PageLine> => {
  const joined: Array<PageLine> = []
  let caption: { readonly node: ScreenNode; readonly text: string } | undefined
  for (const line of lines) {
    const own = pageLine(line)
    const takesOne = own.kind === "text" || (own.kind === "field" && line.node.label === "")
    if (caption !== undefined && takesOne && (sideBySide(caption.node, line.node) || onlyCaptions(caption.text))) {
      joined[joined.length - 1] = { ...own, caption: caption.text }
      caption = undefined
    } else {
      joined.push(own)
      const isLoose = isText(line.node) && line.node.parent?.type !== "NavigationBar"
      caption = isLoose ? { node: line.node, text: own.text } : undefined
    }
  }
  return joined
}

/** Where an app that draws its own bar has the page's title. */
const TITLE_ENDS_AT = 115

const titleOf = (screen: Screen): string =>
  screen.title ||
  linesOfPage(screen)
    .filter(({ node }) => isText(node) && node.rect.y >= 0 && bottom(node.rect) <= TITLE_ENDS_AT)
    .flatMap(textsOf)
    .join(" ")

export const wholePage = (screen: Screen): Page => ({ title: titleOf(screen), lines: pageLines(linesOfPage(screen)) })

/** An alert speaks for itself, unless it only asks "Are you sure?" about the page below. */
export const alertPage = ({ text }: Pick<AlertText, "text">, below?: Screen): Page => {
  const [title = "", ...rest] = text.split("\n")
  const own = rest.map((line): PageLine => ({ kind: "text", text: line }))
  return { title, lines: own, ...(below !== undefined && asksAQuestion(text) && { below: wholePage(below) }) }
}

/** The page that gives a control its meaning: the alert or sheet that it is in, or else the whole screen. */
export const pageAround = (screen: Screen, modal: ScreenNode | undefined): Page => {
  if (modal === undefined) return wholePage(screen)
  const inside = linesOfPage(screen).filter(({ node }) => isWithin(node, modal))
  const said = inside.filter(({ node }) => isModal(node)).flatMap(textsOf)
  const page = alertPage({ text: said.join("\n") }, screen)
  return {
    ...page,
    lines: [...page.lines, ...pageLines(inside.filter(({ node }) => !isModal(node)))],
    // A sheet of buttons alone is about the page below.
    ...(said.length === 0 && { below: wholePage(screen) })
  }
}

/** A countdown or an estimate of minutes changes by itself, and is nothing that the owner approves. */
const TICKING = /(?<![\d.,])\d{1,3}((:\d\d){1,2}| ?(s|secs?|seconds?|min\p{L}*)(?!\p{L})|[秒分초분])/giu

const printOf = (line: Line): ReadonlyArray<unknown> => [
  ...textsOf(line)
    .map((text) => asSeen(text).replace(TICKING, ""))
    .map((text) => (line.node.type === OCR ? asRecognised(text) : text))
    .toSorted(),
  holdsState(line.node) ? contentOf(line.node) : line.node.value.replace(TICKING, ""),
  isSelected(line.node)
]

const AMOUNTS_SHOWN = 5
const PAYEES_SHOWN = 2
const LONGEST_SHOWN = 120
const BY_WEIGHT: ReadonlyArray<AmountKind> = ["total", "fee", "price"]

const shown = (lines: ReadonlyArray<PageLine>, most: number): ReadonlyArray<string> => {
  const texts = lines.map(({ caption, text }) => asSeen(caption ? `${caption.replace(/[:：]\s*$/, "")}: ${text}` : text))
  return [...new Set(texts)].slice(0, most).map((text) => startOf(text, LONGEST_SHOWN))
}

export type Seen = Pick<HeldControl, "app" | "app_name" | "title" | "page" | "amounts" | "payee">

/** What an approval on this screen covers, and the part of that which the owner is shown in words. */
export const seenOn = (screen: Screen, page: Page): Seen => {
  const said = (each: Page): ReadonlyArray<PageLine> => [{ kind: "text", text: each.title }, ...each.lines]
  const lines = [...said(page), ...(page.below === undefined ? [] : said(page.below))].map(readLine)
  const amounts = BY_WEIGHT.flatMap((kind) => lines.filter(({ amount }) => amount === kind))
  return {
    app: screen.app,
    app_name: asSeen(screen.tree.application?.label ?? "") || undefined,
    title: startOf(asSeen(page.title), LONGEST_SHOWN) || undefined,
    page: digest(screen.title, linesOfPage(screen).map(printOf)),
    amounts: shown(amounts, AMOUNTS_SHOWN),
    payee: shown(
      lines.filter((line) => line.amount === undefined && line.text !== "" && namesPayee(line)),
      PAYEES_SHOWN
    )
  }
}
