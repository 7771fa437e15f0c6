// What a page says is at stake: money, or data that would be lost.
import { erases, readLabel } from "./label.ts"
import {
  AMOUNT,
  beginsWith,
  lengthInWords,
  type ListName,
  marked,
  mentions,
  type Words,
  wordsOf,
  wordsOfMarked
} from "./words.ts"

/** One line of a page. A field's `text` is its content, and its `caption` what it is called. */
export interface PageLine {
  readonly kind: "text" | "control" | "field"
  readonly text: string
  readonly caption?: string
}

export interface Page {
  readonly title: string
  readonly lines: ReadonlyArray<PageLine>
  /** The page below an alert that asks about it. */
  readonly below?: Page
}

/** `total` is what would be paid, `fee` a part of that, and `price` any other amount that is not a balance or a record. */
export type AmountKind = "total" | "fee" | "price"

interface ReadLine extends PageLine {
  readonly words: Words
  readonly amount: AmountKind | undefined
}

/** Whether a text says what an amount is. */
export const isCaption = (words: Words): boolean =>
  (["total", "due", "fee", "balance"] as const).some((list) => mentions(words, list))

/** A line any longer is a sentence, in which "total" or "to" is not a caption. */
const LONGEST_CAPTIONED = 7
const SIGNED = /(^|\s)[-+](\$|\d+[.,]\d)/
/** An amount without its currency. */
const DECIMAL = /(?<![\d.,])\d[\d,.]*[.,]\d\d(?![\d.,%]| ?[a-z])/

const amountIn = ({ kind }: PageLine, text: string, words: Words): AmountKind | undefined => {
  const isMoney = words.includes(AMOUNT) || (DECIMAL.test(text) && /[1-9]/.test(text))
  if (!isMoney && !(kind === "field" && /[1-9]/.test(text))) return undefined
  const isShort = lengthInWords(words) <= LONGEST_CAPTIONED
  if (mentions(words, "balance") && !mentions(words, "due")) return undefined
  if (isShort && (mentions(words, "total") || mentions(words, "due"))) return "total"
  if (isShort && mentions(words, "fee")) return kind === "field" ? "total" : "fee"
  return !SIGNED.test(text) && (words.includes(AMOUNT) || (isMoney && !/[^\d.,\s]/.test(text))) ? "price" : undefined
}

export const readLine = (line: PageLine): ReadLine => {
  const text = marked(line.caption === undefined ? line.text : `${line.caption} ${line.text}`)
  const words = wordsOfMarked(text)
  return { ...line, words, amount: isComposer(line) ? undefined : amountIn(line, text, words) }
}

const isCalled = ({ kind, caption = "" }: PageLine, list: ListName): boolean =>
  kind === "field" && mentions(wordsOf(caption), list)

/** A field for a message. One with no name at all is a chat's too. */
export const isComposer = (line: PageLine): boolean =>
  isCalled(line, "message") || (line.kind === "field" && line.caption === "" && !/^[^\p{L}]+$/u.test(line.text))

/** A field in which Return sends a message, searches or applies a code, and so does not submit the page. */
export const standsAlone = (field: PageLine): boolean => isCalled(field, "message") || isCalled(field, "search")

export const namesPayee = ({ words, kind }: ReadLine): boolean =>
  kind !== "control" &&
  lengthInWords(words) <= LONGEST_CAPTIONED &&
  (beginsWith(words, "payee") || /(님에게|님께|さんへ|様)$/.test(words))

/** How near a page is to taking money. Each level has the one before it. */
export const Money = {
  none: 0,
  /** It shows a price. */
  priced: 1,
  /** It has a total, a fee, a payee or the title of a checkout. */
  bill: 2,
  /** It names a means of paying or a subscription, or says that something will be charged. */
  charging: 3
} as const

export interface Stakes {
  readonly money: number
  /** Its title is that of a list, an inbox or an overview, where verbs are content or only lead on. */
  readonly idle: boolean
  readonly chat: boolean
  readonly hasAmountField: boolean
  /** It says that nothing is paid yet, or that it has been paid already. */
  readonly harmless: boolean
  /** Whether its title, or any line of it, has a phrase of a list. */
  readonly titled: (list: ListName) => boolean
  readonly says: (list: ListName) => boolean
  /** It asks whether to erase something. */
  readonly asksToErase: boolean
  /** The largest number of things that it speaks of erasing or having selected. */
  readonly count: number
  /** Whether some control of it is plainly the one that pays, or that erases. */
  readonly hasOwnButton: (doing: "pay" | "erase") => boolean
}

/** The number of things in a text such as "Delete 348 photos". A year, a size or a period is not one. */
export const countIn = (text: string): number => {
  const words = wordsOfMarked(marked(text.replace(/["“„«「][^"“”»」]*["“”»」]/g, "")).replace(/(?<=\d)[,. ](?=\d{3}(?!\d))/g, ""))
  const counts = [...words.matchAll(/(?<![a-z\d])(\d+) ?(?=(\D{0,12}))/g)].filter(
    ([, digits = "", unit = ""]) => !/^20\d\d$/.test(digits) && !beginsWith(unit as Words, "unit")
  )
  return Math.max(0, ...counts.map(([, digits]) => Number(digits)))
}

/** The last digits of a card or an account, after the dots that hide the rest. */
const MASKED_NUMBER = /([•*·x]{2,}|\.{3}|…) ?\d{4}(?!\d)/

export const stakesOf = (page: Page): Stakes => {
  const title = readLine({ kind: "text", text: page.title })
  const all = page.lines.map(readLine)
  const lines = [title, ...all.filter((line) => !isComposer(line))]
  const joined = (some: ReadonlyArray<ReadLine>): Words => some.map(({ words }) => words).join("\n") as Words
  const [everything, prose] = [joined(lines), joined(lines.filter(({ kind }) => kind !== "control"))]
  const titled = (list: ListName): boolean => mentions(title.words, list)
  const says = (list: ListName): boolean => mentions(prose, list)
  const amounts = lines.filter(({ amount }) => amount !== undefined)
  const has = (kind: AmountKind): boolean => amounts.some(({ amount }) => amount === kind)
  const method = mentions(everything, "method") || lines.some(({ text }) => MASKED_NUMBER.test(text))
  const charge = mentions(everything, "charge")
  const recurs = amounts.some(({ words }) => mentions(words, "period"))
  const asked = readLabel([page.title])
  const billTitle = titled("bill") && !titled("idle")
  const isBill = has("total") || has("fee") || billTitle || lines.some(namesPayee)
  const priced = amounts.length > 0 || (charge && method)
  const money = !priced
    ? asked.verb === "pay" && asked.bare
      ? Money.bill
      : Money.none
    : method || charge || recurs
      ? Money.charging
      : isBill
        ? Money.bill
        : Money.priced
  const hasAmountField = amounts.some(({ kind }) => kind === "field")
  const settled = titled("settled") || (says("settled") && !charge && !billTitle && !hasAmountField)
  const aside = titled("aside") && !has("total") && !charge && !recurs
  const below = page.below && !erases(asked.verb) && money === Money.none ? stakesOf(page.below) : undefined
  return {
    money: below === undefined || below.idle || below.chat || below.harmless ? money : Math.min(below.money, Money.bill),
    hasAmountField,
    idle: titled("idle"),
    chat: all.some(isComposer) && !hasAmountField && !billTitle && !(method && amounts.some(({ words }) => words === AMOUNT)),
    harmless: settled || aside || (says("later") && !recurs),
    titled,
    says,
    asksToErase: !settled && (erases(asked.verb) || (says("erasing") && says("forGood") && !titled("bin"))),
    count: Math.max(
      0,
      ...lines.filter(({ words }) => mentions(words, "erasing") || mentions(words, "selected")).map(({ text }) => countIn(text))
    ),
    hasOwnButton: (doing) =>
      all.some(({ kind, text }) => {
        const label = kind === "control" ? readLabel([text]) : undefined
        return doing === "pay" ? label?.verb === "pay" && label.bare : erases(label?.verb)
      })
  }
}
