// Compares what a field holds with what was typed into it.
import { asSeen, asTyped, showsText } from "../text.ts"

/** Spaces and line breaks stay, since a key that was dropped may have been one of them. */
const folded = (text: string): string =>
  asTyped(asTyped(text).replaceAll("\ufeff", "").replace(/\S+/g, asSeen)).replace(/[^\S\n]/g, " ")

const LONGEST_NUMBER = 64

/** A number, or a code such as an IBAN. Spaces and dashes in anything else change what it says. */
const isGroupable = (text: string): boolean => /^[^\p{L}]*\d[^\p{L}]*$|^[A-Z\d -]*\d[A-Z\d -]*$/u.test(text)

const GROUPING = /[ ()-]/

/** A sign changes an amount, although a dash between its digits does not. */
const isNegative = (text: string): boolean => /^[^\p{L}\d]*-/u.test(text)

/** Whether a person would say that a field holds a text: but for kinds of quote, invisible characters and grouped digits. */
export const readsAs = (shown: string, text: string): boolean => {
  const [have, want] = [folded(shown), folded(text)]
  if (have === want) return true
  if (want.length > LONGEST_NUMBER || !isGroupable(want) || isNegative(have) !== isNegative(want)) return false
  // A field that groups digits puts its own marks in place of those that were typed.
  return showsText(have, GROUPING.test(have) ? want.split(GROUPING).join("") : want)
}

/** How many characters of `old` come before `text`, if the field holds the one inside the other. */
export const insertionPoint = (shown: string, old: string, text: string): number | undefined => {
  const [all, was, added] = [folded(shown), folded(old), folded(text)]
  let head = 0
  while (head < was.length && was[head] === all[head]) head++
  const at = all.lastIndexOf(added, head)
  return at >= 0 && all.slice(0, at) + all.slice(at + added.length) === was ? Array.from(all.slice(0, at)).length : undefined
}
