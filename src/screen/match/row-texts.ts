import { bottom, type Rect } from "../geometry.ts"
import { drawnTexts, type Text } from "../outline/items.ts"
import { isOnScreen } from "../cover/layout.ts"
import { closest, descendants, isScroller, isWithin, type ScreenNode } from "../tree/node.ts"
import { remembering } from "../remembering.ts"
import { lineAround, type Screen } from "../screen.ts"
import { countLeading } from "../sorted.ts"
import { partsOf } from "../text.ts"

/** Times, dates, counts and badges: texts that are likely to change. */
const VOLATILE = [
  /\d[:/]\d|\d{4}-\d\d-\d\d|\d\s?%|\(\d+\)|^\d{1,3}$|\d\s?(new|unread|items?|min|[mhd]\b)/i,
  /\bago$|^(now|today|yesterday|unread)\b|^(mon|tue|wed|thu|fri|sat|sun)((s|nes|rs|ur)?day)?$|[昨今]天|[钟时]前|未读/i,
  /^(\d\d? )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) ?\d{0,2}$/i
]

export const isSteady = (text: string): boolean => partsOf(text).every((part) => !VOLATILE.some((pattern) => pattern.test(part)))

/** The title in a label such as "Book Club, 09:41, See you there". A label with nothing volatile in it stays whole. */
export const titleIn = (label: string): string => {
  const [first = label] = partsOf(label).filter((part) => !/^(unread|未读)$/i.test(part))
  return isSteady(label) ? label : first
}

/** Some frameworks draw a row as one button that spans the page. */
export const isRowItself = ({ layout }: Screen, { type, rect }: ScreenNode): boolean =>
  type === "Cell" || (type === "Button" && rect.width >= layout.viewport.width * 0.8)

export interface RowTexts {
  /** The texts on the row's top line. A badge or a time there is listed after the title. */
  readonly titles: ReadonlyArray<string>
  /** Subtitles and previews, which could as well be another row's title. */
  readonly others: ReadonlyArray<string>
}

const sortOut = (all: ReadonlyArray<Text>, shown: boolean): RowTexts => {
  const steady = new Set(all.filter(({ text }) => isSteady(titleIn(text))))
  const texts = [...steady, ...all.filter((each) => !steady.has(each))]
  const words = texts.filter((each) => each.node.type !== "Image")
  const top = Math.min(...words.map((each) => bottom(each.node.rect)))
  // Off screen, iOS reports wrong positions for a row's texts, so all of them count as titles.
  const titles = new Set(words.length === 0 ? texts : words.filter((each) => !shown || each.node.rect.y < top))
  return { titles: [...titles].map(({ text }) => text), others: texts.flatMap((each) => (titles.has(each) ? [] : [each.text])) }
}

const isCaption = (node: ScreenNode): boolean => node.type === "StaticText"
const kindOf = ({ type, label }: ScreenNode): string => `${type} ${label}`

/** An index of a group's texts. It is cached, because thousands of nodes can share one group. */
const surveyOf = remembering((group: ScreenNode) => {
  const inside = descendants(group)
  const captions = inside.filter(isCaption)
  const kinds = new Map<string, number>()
  for (const node of inside) kinds.set(kindOf(node), (kinds.get(kindOf(node)) ?? 0) + 1)
  const byTop = captions.toSorted((a, b) => a.rect.y - b.rect.y)
  const tallest = captions.reduce((most, { rect }) => Math.max(most, rect.height), 0)
  const levelWith = (rect: Rect): ReadonlyArray<ScreenNode> =>
    byTop
      .slice(
        countLeading(byTop, (each) => each.rect.y + tallest <= rect.y),
        countLeading(byTop, (each) => each.rect.y < bottom(rect))
      )
      .filter((each) => bottom(each.rect) > rect.y)
      .toSorted((a, b) => a.order - b.order)
  return { captions, kinds, levelWith }
})

const answersIn = remembering<ScreenNode, Map<string, RowTexts>>(() => new Map())

/** Caches the result of `work` for a row or group, with `question` as the key. */
const answer = (within: ScreenNode, question: ReadonlyArray<unknown>, work: () => RowTexts): RowTexts => {
  const answers = answersIn(within)
  const found = answers.get(question.join()) ?? work()
  answers.set(question.join(), found)
  return found
}

/** Where a list has no cells, a row is the small group around a node, or else whatever is level with it. */
const textsBeside = (screen: Screen, node: ScreenNode, shown: boolean): RowTexts => {
  const own = isRowItself(screen, node) && node.label !== "" ? [{ node, text: node.label }] : []
  const captionsWithin = [node, ...descendants(node)].filter(isCaption).length
  const group = closest(node.parent, (each) => surveyOf(each).captions.length > captionsWithin)
  if (group === undefined) return sortOut(own, shown)
  const { captions, kinds, levelWith } = surveyOf(group)
  const isOneRow = !isScroller(group) && group.rect.height <= screen.layout.viewport.height / 2 && kinds.get(kindOf(node)) === 1
  const alone = own.length + captionsWithin > 0 && node.order
  // What is level with a node on another page, or in a list that it lies over, is no part of its row.
  const { scroller, standing } = screen.layout.place(node)
  const isWithIt = (text: ScreenNode): boolean =>
    screen.layout.place(text).scroller === scroller && screen.layout.place(text).standing === standing
  return answer(group, [shown, alone, scroller?.order, standing, isOneRow || [node.rect.y, node.rect.height]], () => {
    const beside = (isOneRow ? captions : levelWith(node.rect)).filter((each) => !isWithin(each, node) && isWithIt(each))
    return sortOut([...own, ...beside.map((each) => ({ node: each, text: each.label || each.value }))], shown)
  })
}

/** The texts of the row that a node is, or is in. */
export const rowTexts = (screen: Screen, node: ScreenNode): RowTexts => {
  const line = lineAround(screen, node)
  const shown = isOnScreen(screen.layout, node)
  if (line?.row === undefined) return textsBeside(screen, node, shown)
  const { node: row, texts } = line.row
  const owner = texts.some((text) => text.node === line.node) && line.node.order
  return answer(row, [shown, owner], () => sortOut(drawnTexts({ ...line, texts }, shown), shown))
}
