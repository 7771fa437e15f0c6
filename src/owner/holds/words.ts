// Matches texts against the lists in `data/hold-words`, whose README says what each list means.
import { partition } from "effect/Array"
import de from "../../../data/hold-words/de.json" with { type: "json" }
import en from "../../../data/hold-words/en.json" with { type: "json" }
import es from "../../../data/hold-words/es.json" with { type: "json" }
import fr from "../../../data/hold-words/fr.json" with { type: "json" }
import ja from "../../../data/hold-words/ja.json" with { type: "json" }
import ko from "../../../data/hold-words/ko.json" with { type: "json" }
import zh from "../../../data/hold-words/zh.json" with { type: "json" }
import { caseless, startOf } from "../../screen/text.ts"

export type ListName = keyof typeof en

type Language = Readonly<Record<ListName, ReadonlyArray<string>>>

/** A page can mix languages, so a text is tried against every one whose script it has. */
const IN_LATIN_SCRIPT: ReadonlyArray<Language> = [en, de, fr, es]
export const LANGUAGES: ReadonlyArray<Language> = [...IN_LATIN_SCRIPT, zh, ja, ko]

/** Kana, Han and Hangul. A word in them has no space to end it, so it matches anywhere. */
const UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`)
const SPACE_IN_UNSPACED = new RegExp(`(?<=[${UNSPACED}]) (?=[${UNSPACED}])`, "g")

/** Stands for any amount of money, in a list and in `Words`. */
export const AMOUNT = "$"

/** Lower case, without Latin accents. Marks stay, since amounts and clauses are found by them. */
const fold = (text: string): string =>
  caseless(text.normalize("NFKC"))
    .replace(/[\u00e0-\u017f]/g, (letter) => letter.normalize("NFD").charAt(0))
    .replaceAll("ß", "ss")

const MARKS = new RegExp(`[^a-z\\d$/*\n${UNSPACED}]+`, "g")

const withoutMarks = (folded: string): string => folded.replaceAll("/", " / ").replace(MARKS, " ").replace(SPACE_IN_UNSPACED, "")

const phrasesOf = (list: ListName, languages: ReadonlyArray<Language>): ReadonlyArray<string> => {
  const written = languages.flatMap((language) => language[list])
  const phrases = withoutMarks(fold(written.join(",")).replaceAll(",", "\n")).split("\n")
  return [...new Set(phrases.map((phrase) => phrase.trim()))].filter((phrase) => phrase !== "")
}

const alternatives = (phrases: ReadonlyArray<string>): string =>
  phrases
    .toSorted((a, b) => b.length - a.length)
    .join("|")
    .replaceAll("$", "\\$")
    .replaceAll("*", "[a-z]*") || "(?!)"

const NO_MATCH = /(?!)/g

/** Compiling a list takes a new process a millisecond, so that is put off until a text has the start of one of its phrases. */
const makeFinder = (phrases: ReadonlyArray<string>): ((text: string) => RegExp) => {
  const starts = phrases.map((phrase) => phrase.split("*", 1)[0] ?? "")
  let pattern: RegExp | undefined
  return (text) => {
    if (pattern !== undefined || !starts.some((start) => text.includes(start))) return pattern ?? NO_MATCH
    const [spaced, unspaced] = partition(phrases, (phrase) => HAS_UNSPACED.test(phrase))
    return (pattern = new RegExp(`${alternatives(unspaced)}|(?<![a-z])(?:${alternatives(spaced)})(?![a-z])`, "g"))
  }
}

const finders = new Map<string, ReturnType<typeof makeFinder>>()

/** The pattern that finds a list's phrases in some words, or in what is left of them. */
const patternFor = (words: string, list: ListName, rest = words): RegExp => {
  const languages = HAS_UNSPACED.test(words) ? LANGUAGES : IN_LATIN_SCRIPT
  const name = `${list} ${languages.length}`
  const finder = finders.get(name) ?? makeFinder(phrasesOf(list, languages))
  finders.set(name, finder)
  return finder(rest)
}

const SIGN = "[$€£¥₩₹₽₺₫฿¢]"
const NUMBER = "\\d(?:\\d|[.,']\\d| (?=\\d{3}(?!\\d)))*"

/** A number with a currency before or after it. Only a code comes before, as in "USD 5" or "Rs. 5". */
const makeAmountPattern = (): RegExp => {
  const names = phrasesOf("currency", LANGUAGES)
  const codes = alternatives(names.filter((name) => /^[a-z]{2,3}$/.test(name)))
  const before = `(?:(?<![a-z])(?:[a-z]{1,3}(?=\\$)|(?:${codes})\\.? ?(?=\\d|${SIGN}))${SIGN}?|${SIGN}) ?${NUMBER}`
  return new RegExp(`${before}|(?<![\\d.,])${NUMBER} ?[万千]? ?(?:${SIGN}|(?:${alternatives(names)})(?![a-z]))`, "g")
}

let amountPattern: RegExp | undefined

/** No label is longer, and a page's text says what matters early. The limit keeps matching linear. */
export const LONGEST_TEXT = 300

/** A text that is folded and has `AMOUNT` for each amount but zero. It still has its marks. */
export const marked = (text: string): string => {
  const folded = fold(startOf(text, LONGEST_TEXT))
  const amounts = /\d/.test(folded)
    ? folded.replace((amountPattern ??= makeAmountPattern()), (amount) => (/[1-9]/.test(amount) ? "\0" : "0"))
    : folded
  return amounts.replace(/[$*]/g, "•").replaceAll("\0", AMOUNT)
}

/** A text in the form that the lists are matched against. */
export type Words = string & { readonly Words: unique symbol }

export const wordsOfMarked = (text: string): Words => withoutMarks(text).trim() as Words

export const wordsOf = (text: string): Words => wordsOfMarked(marked(text))

export const mentions = (words: Words, list: ListName): boolean => words.search(patternFor(words, list)) >= 0

export const beginsWith = (words: Words, list: ListName): boolean => words.search(patternFor(words, list)) === 0

export const without = (words: Words, ...lists: ReadonlyArray<ListName>): Words =>
  lists.reduce<string>((rest, list) => rest.replace(patternFor(words, list, rest), " "), words).trim() as Words

export const splitAt = (words: Words, list: ListName): ReadonlyArray<Words> =>
  words.split(patternFor(words, list)).map((part) => part.trim() as Words)

export interface Found<Name> {
  readonly list: Name
  readonly start: number
  readonly end: number
}

/** The phrases of some lists that a text has, in order. Where two overlap, the earlier and then the longer counts. */
export const phrasesIn = <Name extends ListName>(words: Words, lists: ReadonlyArray<Name>): ReadonlyArray<Found<Name>> => {
  const all = lists.flatMap((list) =>
    Array.from(words.matchAll(patternFor(words, list)), ({ index, 0: phrase }) => ({
      list,
      start: index,
      end: index + phrase.length
    }))
  )
  const kept: Array<Found<Name>> = []
  for (const found of all.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (found.start >= (kept.at(-1)?.end ?? 0)) kept.push(found)
  return kept
}

/** Roughly how many words a text has. */
export const lengthInWords = (words: Words): number => {
  const unspaced = words.length - words.replace(new RegExp(HAS_UNSPACED, "g"), "").length
  return (words.match(/[a-z\d$]+/g)?.length ?? 0) + unspaced / 2.5
}
