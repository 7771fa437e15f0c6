// From a line's letters to its phrases: spaces are put back, and neighbouring buttons are taken apart.
import { type Rect, right } from "../../screen/geometry.ts"
import { type Ink, widestGap } from "./ink.ts"
import type { Letter } from "./models.ts"

export interface Phrase {
  readonly text: string
  readonly rect: Rect
}

/** Gaps, as shares of the height of a tall letter. */
const GAP = { likelySpace: 0.2, space: 0.36, apart: 0.95 }
/** The model seldom picks the space, but gives it at least this score where there is one. */
const HINT_OF_SPACE = 0.02
/** Icons are read as letters, with little confidence. */
const SURE = { phrase: 0.7, letter: 0.85, notIcon: 0.5 }

/** Chinese has no spaces, and its punctuation has a gap built in. */
const isFullWidth = (character: string): boolean => /[\u2e80-\uffef]/.test(character)

const isSpaced = (before: Letter, letter: Letter, gap: number): boolean => {
  if (isFullWidth(before.character) && isFullWidth(letter.character)) return false
  if (letter.spaceBefore > 0.5) return true
  // A 1 or a full stop stands in a cell that is wider than it is, and a space there would change an amount.
  const isInNumber =
    /^[\d.,:]{2}$/.test(before.character + letter.character) &&
    !(before.character === "," && gap >= GAP.space && letter.spaceBefore >= HINT_OF_SPACE)
  return !isInNumber && gap >= (letter.spaceBefore >= HINT_OF_SPACE ? GAP.likelySpace : GAP.space)
}

interface Run {
  text: string
  readonly from: number
  to: number
  readonly confidences: Array<number>
}

const isText = ({ text, confidences }: Run): boolean =>
  /[\p{L}\p{N}]/u.test(text) &&
  confidences.reduce((sum, each) => sum + each) / confidences.length >= (text.length === 1 ? SURE.letter : SURE.phrase)

/** An icon at either end of a line would drag its confidence down, and spoil its text. */
const withoutIcons = (letters: ReadonlyArray<Letter>, ink: Ink): ReadonlyArray<Letter> =>
  letters.filter((letter, at) => {
    const next = at === 0 ? letters[1] : at === letters.length - 1 ? letters[at - 1] : undefined
    if (next === undefined || letter.confidence >= SURE.notIcon || /[\d\p{Sc}]/u.test(letter.character)) return true
    return widestGap(ink, Math.min(letter.x, next.x), Math.max(letter.x, next.x)).width < ink.box.height * GAP.likelySpace
  })

/** In a number, what was read as O or l is a digit. */
const withDigits = (text: string): string =>
  text.replace(/(?<![\p{sc=Latin}\d])(?=[Ol.,]*\d)[\dOl.,]+(?![\p{sc=Latin}\d])/gu, (number) =>
    number.replaceAll("O", "0").replaceAll("l", "1")
  )

/** A line with no tall letters, or one that an edge cuts, has low strokes. The distance between its letters then tells its size. */
const sizeOf = (letters: ReadonlyArray<Letter>, { box }: Ink): number => {
  const steps = letters.slice(1).map(({ x }, at) => x - (letters[at]?.x ?? x))
  const isLatin = !letters.some(({ character }) => isFullWidth(character))
  const step = isLatin ? (steps.toSorted((a, b) => a - b)[(steps.length - 1) >> 1] ?? 0) : 0
  return Math.max(box.height, Math.min(step * 1.2, box.height * 1.5))
}

export const phrasesOf = (all: ReadonlyArray<Letter>, ink: Ink): ReadonlyArray<Phrase> => {
  const [letters, { box }] = [withoutIcons(all, ink), ink]
  const size = sizeOf(letters, ink)
  const runs: Array<Run> = []
  letters.forEach((letter, at) => {
    const [before, run] = [letters[at - 1], runs.at(-1)]
    const gap = widestGap(ink, before?.x ?? letter.x, letter.x)
    // Wide punctuation leaves most of its cell empty.
    const slack = /[\u3000-\u303f\uff00-\uff20]/.test(`${before?.character}${letter.character}`) ? 1 : 0
    if (before === undefined || run === undefined || gap.width / size >= GAP.apart + slack) {
      if (run !== undefined) run.to = gap.from
      const from = run === undefined ? box.x : gap.from + gap.width
      runs.push({ text: letter.character, from, to: right(box), confidences: [letter.confidence] })
    } else {
      run.text += (isSpaced(before, letter, gap.width / size) ? " " : "") + letter.character
      run.confidences.push(letter.confidence)
    }
  })
  return runs
    .filter((run) => run.to > run.from && isText(run))
    .map(({ text, from, to }) => ({ text: withDigits(text), rect: { ...box, x: from, width: to - from } }))
}
