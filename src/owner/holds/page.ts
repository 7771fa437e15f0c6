// What a page says is at stake: money, or data that would be lost.
import { remembering } from "../../screen/remembering.ts"
import { startOf } from "../../screen/text.ts"
import { erases, asksAQuestion, type Label, readLabel } from "./label.ts"
import {
  AMOUNT,
  beginsWith,
  lengthInWords,
  type ListName,
  LONGEST_TEXT,
  marked,
  mentions,
  without,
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

/** The lists of words that say what an amount is. */
export const CAPTIONS = ["total", "due", "fee", "balance"] as const

export const beginsWithCaption = (words: Words): boolean => CAPTIONS.some((list) => beginsWith(words, list))

/** A line any longer is a sentence, in which "total" or "to" is not a caption. */
const LONGEST_CAPTIONED = 7
const SIGNED = /(^|\s)[-+](\$|\d+[.,]\d)/
/** An amount without its currency. */
const DECIMAL = /(?<![\d.,])\d[\d,.]*[.,]\d\d(?![\d.,%]| ?[a-z])/

const amountIn = ({ kind }: PageLine, text: string, words: Words): AmountKind | undefined => {
  const isMoney = words.includes(AMOUNT) || (DECIMAL.test(text) && /[1-9]/.test(text))
  if (!isMoney && !(kind === "field" && /[1-9]/.test(text))) return undefined
  const isShort = lengthInWords(words) <= LONGEST_CAPTIONED
  if (isShort && mentions(words, "balance") && !mentions(words, "due") && !mentions(words, "method")) return undefined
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

const isComposer = (line: PageLine): boolean => isCalled(line, "message")

/** A field in which Return sends a chat's message, searches or applies a code, and so does not submit the page. */
export const standsAlone = (field: PageLine, page: Stakes): boolean =>
  (page.chat && isComposer(field)) || isCalled(field, "search")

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

const DOES = {
  pay: ({ verb, bare }: Label): boolean => verb === "pay" && bare,
  erase: ({ verb }: Label): boolean => erases(verb),
  commit: ({ verb }: Label): boolean => verb === "pay" || verb === "spend" || verb === "confirm" || verb === "start"
}

export interface Stakes {
  readonly money: number
  /** Its title is that of a list, an inbox or an overview, where verbs are content or only lead on. */
  readonly idle: boolean
  readonly chat: boolean
  readonly hasAmountField: boolean
  /** It says what will be taken, or is the form of a payment, so that one of its buttons has to take it. */
  readonly takesMoney: boolean
  /** It has several buttons that are only an amount, as a page for tips or donations does. */
  readonly offersAmounts: boolean
  /** It speaks of a payment that is over, and of none to come. */
  readonly reportsPayment: boolean
  /** It says that nothing is paid yet, or that it has been paid already. */
  readonly harmless: boolean
  /** Whether its title, or any line of it, has a phrase of a list. */
  readonly titled: (list: ListName) => boolean
  readonly says: (list: ListName) => boolean
  /** It asks whether to erase something. */
  readonly asksToErase: boolean
  /** It speaks of erasing everything, or something precious. */
  readonly erasesMuch: boolean
  /** The largest number of things that it speaks of erasing or having selected. */
  readonly count: number
  /** Whether some control of it is plainly the one that pays, that erases, or that commits to anything. */
  readonly hasOwnButton: (doing: keyof typeof DOES) => boolean
}

const QUOTED = /["“„«「][^"“”»」]*["“”»」]/g
/** A number that counts: one in brackets, or one before a word. */
const COUNT = /\((\d+)\)|(?<![a-z\d])(\d+) ?(?=(\p{L}{1,12}))/gu

/** The number of things in a text such as "Delete 348 photos". A year, a size or a period is not one. */
export const countIn = (text: string): number => {
  const plain = marked(startOf(text, LONGEST_TEXT).replace(QUOTED, "")).replace(/(?<=\d)[,. ](?=\d{3}(?!\d))/g, "")
  const counts = Array.from(plain.matchAll(COUNT), ([, bracketed, digits = bracketed ?? "", noun = ""]) =>
    /^20\d\d$/.test(digits) || beginsWith(wordsOfMarked(noun), "unit") ? 0 : Number(digits)
  )
  return Math.max(0, ...counts)
}

/** A page's lines as they were read, with the title first and without what is being typed in a message. */
interface Reading extends Pick<Stakes, "titled" | "says"> {
  readonly lines: ReadonlyArray<ReadLine>
  /** What the title asks, read as if it were a button. */
  readonly asked: Label
  /** Like `says`, but its controls' labels count too. */
  readonly shows: (list: ListName) => boolean
}

const readPage = (page: Page): Reading => {
  const title = readLine({ kind: "text", text: page.title })
  const lines = [title, ...page.lines.filter((line) => !isComposer(line)).map(readLine)]
  const asking = (some: ReadonlyArray<ReadLine>): ((list: ListName) => boolean) => {
    const [words, answers] = [some.map((line) => line.words).join("\n") as Words, new Map<ListName, boolean>()]
    return (list) => answers.get(list) ?? answers.set(list, mentions(words, list)).get(list) === true
  }
  return {
    lines,
    asked: readLabel([page.title]),
    titled: asking([title]),
    says: asking(lines.filter(({ kind }) => kind !== "control")),
    shows: asking(lines)
  }
}

/** The last digits of a card or an account, after the dots that hide the rest. */
const MASKED_NUMBER = /([•*·x]{2}|\.{3}|…) ?\d{4}(?!\d)/

/** A line such as "Visa 4242" or "Pay with PayPal". A chat's "Can you PayPal me?" only speaks of a means of paying. */
const showsMethod = ({ text, words }: ReadLine): boolean =>
  MASKED_NUMBER.test(text) ||
  (mentions(words, "method") && (/\d{4}/.test(words) || lengthInWords(without(words, "method", "by")) <= 1))

const FEWEST_OFFERED = 3

const moneyAtStake = (page: Page, { lines, asked, titled, says, shows }: Reading) => {
  const amounts = lines.filter(({ amount }) => amount !== undefined)
  const has = (kind: AmountKind): boolean => amounts.some(({ amount }) => amount === kind)
  const method = shows("method") || lines.some(({ text }) => MASKED_NUMBER.test(text))
  const [charge, payee] = [shows("charge"), lines.some(namesPayee)]
  const recurs = amounts.some(({ words }) => mentions(words, "period"))
  const billTitle = (titled("bill") || asked.verb === "pay" || asked.verb === "spend") && !titled("idle")
  const hasAmountField = amounts.some(({ kind }) => kind === "field")
  const level = (): number => {
    if (amounts.length === 0 && !(charge && method)) return asked.verb === "pay" && asked.bare ? Money.bill : Money.none
    if (method || charge || recurs) return Money.charging
    return has("total") || has("fee") || billTitle || payee ? Money.bill : Money.priced
  }
  const settled = titled("settled") || (says("settled") && !charge && !billTitle && !hasAmountField)
  const aside = titled("aside") && !has("total") && !charge && !recurs
  const hasSum = has("total") || amounts.some(({ words }) => words === AMOUNT)
  // A chat about an order has the order's number in its title.
  const asksForSum = hasAmountField || (billTitle && (asked.verb === "pay" || !/\d{3}/.test(page.title)))
  const statesCharge = amounts.some(
    ({ kind, words }) => kind === "text" && (mentions(words, "charge") || (method && mentions(words, "due")))
  )
  const isPaymentForm = (hasAmountField && payee && (method || billTitle)) || (asked.verb === "spend" && method && hasSum)
  return {
    money: level(),
    hasAmountField,
    takesMoney: (statesCharge || isPaymentForm) && !lines.some((line) => isCalled(line, "search")),
    offersAmounts: amounts.filter(({ kind, words }) => kind === "control" && words === AMOUNT).length >= FEWEST_OFFERED,
    reportsPayment: says("settled") && !charge && !hasAmountField,
    idle: titled("idle") && !(has("total") && payee),
    chat: page.lines.some(isComposer) && !asksForSum && !(hasSum && lines.some(showsMethod)),
    harmless: settled || aside || (says("later") && !recurs)
  }
}

const lossAtStake = (page: Page, { lines, asked, titled, says }: Reading) => {
  const about = (list: ListName): ReadonlyArray<ReadLine> =>
    lines.filter(({ words, kind }) => kind === "text" && mentions(words, list))
  const isMuch = ({ words }: ReadLine): boolean =>
    mentions(words, "every") && mentions(words, "precious") && !mentions(words, "trivial")
  const losesMuch = about("erasing").some(isMuch)
  const warns = (says("erasing") && says("forGood")) || (losesMuch && asksAQuestion(page.title))
  return {
    asksToErase: !titled("settled") && (erases(asked.verb) || (warns && !titled("bin") && !says("settled"))),
    erasesMuch: titled("precious") || titled("every") || losesMuch,
    count: [...about("erasing"), ...about("selected")].reduce((most, { text }) => Math.max(most, countIn(text)), 0)
  }
}

const labelsOn = remembering(({ lines }: Reading) =>
  lines.filter(({ kind }) => kind === "control").map(({ text }) => readLabel([text]))
)

export const stakesOf = (page: Page): Stakes => {
  const reading = readPage(page)
  const own = moneyAtStake(page, reading)
  const below = page.below && own.money === Money.none && !erases(reading.asked.verb) ? stakesOf(page.below) : undefined
  const leansOnBelow = below !== undefined && !below.idle && !below.chat && !below.harmless
  return {
    ...own,
    ...(leansOnBelow && { money: Math.min(below.money, Money.bill) }),
    ...lossAtStake(page, reading),
    titled: reading.titled,
    says: reading.says,
    hasOwnButton: (doing) => labelsOn(reading).some(DOES[doing])
  }
}
