// What a control's own words say that it does.
import {
  AMOUNT,
  type Found,
  lengthInWords,
  marked,
  mentions,
  phrasesIn,
  splitAt,
  without,
  type Words,
  wordsOf,
  wordsOfMarked
} from "./words.ts"

/** The lists of verbs, the gravest first. */
const VERBS = ["wipe", "delete", "clear", "pay", "spend", "confirm", "start", "assent", "browse"] as const

export type Verb = (typeof VERBS)[number]

type Slide = "up" | "sideways" | undefined

export interface Label {
  readonly words: Words
  /** The gravest verb of any clause. `browse` also stands for whatever else shows a label to be harmless. */
  readonly verb: Verb | undefined
  /** The verb's clause has only words that a button would add: "Pay now" and "Buy with Visa", but not "Buy milk". */
  readonly bare: boolean
  /** It is only Save, Add or the like, which is free unless nothing else on the page can take the money. */
  readonly applies: boolean
  readonly priced: boolean
  /** How many signs it has of being a statement's row: three or more parts, and a signed amount, a date or a number. */
  readonly recordSigns: number
  /** The way that it asks to be dragged, as "Slide to pay" does. */
  readonly slides: Slide
  /** It is long, asks a question or ends with a full stop. */
  readonly isSentence: boolean
}

type Clause = Pick<Label, "verb" | "bare">

export const erases = (verb: Verb | undefined): boolean => verb === "wipe" || verb === "delete" || verb === "clear"

const gravity = (verb: Verb | undefined): number => (verb === undefined ? VERBS.length : VERBS.indexOf(verb))

/** The verb that governs comes last in Japanese and Korean, at either end in Chinese, and otherwise first. */
const governing = (words: Words, verbs: ReadonlyArray<Found<Verb>>): ReadonlyArray<Found<Verb> | undefined> => {
  if (/[\u3041-\u30ff\uac00-\ud7af]/.test(words)) return [verbs.at(-1)]
  return /[\u3400-\u9fff]/.test(words) ? [verbs[0], verbs.at(-1)] : [verbs[0]]
}

/** What is left of a clause without its verbs and the words that any button may add. */
const objectOf = (words: Words, verbs: ReadonlyArray<Found<Verb>>): string => {
  const rest = verbs.reduceRight<string>((text, { start, end }) => `${text.slice(0, start)} ${text.slice(end)}`, words) as Words
  return without(rest, "deal", "slideUp", "slide", "period", "filler").replace(/(?<!\d)\d{1,3}(?!\d)|[$/ ]/g, "")
}

const readClause = (whole: Words): Clause => {
  if (mentions(whole, "negation") && !whole.includes(AMOUNT)) return { verb: "browse", bare: false }
  const verbs = phrasesIn(whole, VERBS)
  if (governing(whole, verbs).some((found) => found?.list === "browse"))
    return { verb: mentions(whole, "costs") && !mentions(whole, "topic") ? "spend" : "browse", bare: false }
  const [verb] = verbs.map(({ list }) => list).toSorted((a, b) => gravity(a) - gravity(b))
  if (verb === undefined) return { verb: mentions(whole, "topic") ? "browse" : undefined, bare: false }
  // What follows "with" is the means of paying. In Chinese and Japanese it comes first, so the part with the verb is taken.
  const words = splitAt(whole, "by").find((part) => phrasesIn(part, VERBS).some(({ list }) => list === verb)) ?? whole
  const bare = objectOf(words, phrasesIn(words, VERBS)) === ""
  if (erases(verb)) return { verb, bare }
  if (mentions(words, "topic") && !(verb === "pay" && whole.includes(AMOUNT))) return { verb: "browse", bare }
  const confirmsDeal = verbs.some(({ list }) => list === "confirm") && mentions(words, "deal")
  if (confirmsDeal) return { verb: "pay", bare }
  return { verb: verb === "start" && mentions(words, "deal") ? "spend" : verb, bare }
}

const CLAUSE_MARKS = /, |[·•|&:;、+]| - /
const RECORD = /(^|\s)[-+](\$|\d+[.,]\d)|\d:\d\d|\d[./月]\d+[./日]|[#№] ?\d|\d{5}/
const LONGEST_BUTTON = 7

const slideIn = (words: Words): Slide => (mentions(words, "slideUp") ? "up" : mentions(words, "slide") ? "sideways" : undefined)

export const slideOf = (texts: ReadonlyArray<string>): Slide => slideIn(wordsOf(texts.join(" ")))

/**
 * An alert's button. One that repeats the question is its yes, whatever its verb: "Sign Out" under "Sign out?" agrees to all
 * that the alert warns of.
 */
export const readAnswer = (texts: ReadonlyArray<string>, question: string): Label => {
  const label = readLabel(texts)
  const [answer, asked] = [label.words, wordsOf(question)].map((words) => without(words, "filler").replaceAll(" ", ""))
  const repeats = label.verb === "browse" && asksAQuestion(question) && answer && asked?.includes(answer)
  return repeats ? { ...label, verb: "assent" } : label
}

export const asksAQuestion = (text: string): boolean => /[?？]/.test(text)

export const readLabel = (texts: ReadonlyArray<string>): Label => {
  const text = texts.map(marked).join(" | ")
  const words = wordsOfMarked(text)
  const clauses = text.split(CLAUSE_MARKS).flatMap((part) => splitAt(wordsOfMarked(part), "joiner"))
  const [gravest] = clauses.map(readClause).toSorted((a, b) => gravity(a.verb) - gravity(b.verb))
  return {
    words,
    verb: gravest?.verb,
    bare: gravest?.bare ?? false,
    applies:
      gravest?.verb === "browse" && mentions(words, "applies") && without(words, "applies", "deal", "period", "filler") === "",
    priced: words.includes(AMOUNT),
    recordSigns: Number(text.split(/, |\|/).length > 2 && !mentions(words, "goods")) + Number(RECORD.test(text)),
    slides: slideIn(words),
    isSentence: /[?。]|[a-z]\.$/.test(text) || lengthInWords(words) > LONGEST_BUTTON
  }
}
