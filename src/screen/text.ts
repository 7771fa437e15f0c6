/** A character as `\uXXXX`, which JSON and NSPredicate both read. */
export const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** At most so many UTF-16 units of a text, and never half of a character. */
export const startOf = (text: string, units: number): string =>
  text.length <= units ? text : text.slice(0, units).replace(/\p{Surrogate}$/u, "")

export const isRightToLeft = (text: string): boolean => /[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(text)

/** Characters that draw nothing: direction marks, joiners, soft hyphens, emoji selectors, and the stand-in for a picture. */
const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\ufffc]|[^\P{Cc}\s]/gu

export const withoutInvisible = (text: string): string => text.replace(INVISIBLE, "")

/**
 * Takes out the differences that a person would not notice, or could not type: invisible characters, kinds of space, quote
 * and dash, wide and narrow forms, and how an accent is encoded.
 */
export const asSeen = (text: string): string =>
  (/^[ -~]*$/.test(text)
    ? text
    : withoutInvisible(text)
        .replace(/[…\uff01-\uff9f]+/g, (wide) => wide.normalize("NFKC"))
        .normalize("NFC")
        .replace(/[‘’‚‛ʼ′]/g, "'")
        .replace(/[“”„‟«»″]/g, '"')
        // An icon font's glyph beside words. One that stands alone is all that there is to go by.
        .replace(/\p{Co}/gu, (glyph, _, whole: string) => (/^[\p{Co}\s]+$/u.test(whole.slice(0, 20)) ? glyph : ""))
        .replace(/[\u2010-\u2014\u2212]/g, "-")
  )
    .replace(/\s+/g, " ")
    .trim()

/** A text as it is seen, for comparing without regard to case. */
export const caseless = (text: string): string => asSeen(text).toLowerCase()

/** Undoes the keyboard's smart punctuation and unifies line breaks, so that typed text can be compared with a field's. */
export const asTyped = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(/[‘’‚]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .replaceAll("—", "--")
    .replaceAll("…", "...")

/** What a field adds by itself as it formats a number: spaces, brackets, dashes, a currency sign, and marks between thousands. */
const FORMATTING = /^(?:[\s()/\p{Pd}\p{Sc}\p{Cf}]|[,.'](?=\d{3}(?!\d)))/u

/** Whether a field shows every character of a text, in order, with nothing more than its own formatting. */
export const showsText = (shown: string, text: string): boolean => {
  const [have = "", want = ""] = [shown, text].map((each) => asTyped(each).normalize("NFC").toLowerCase().trim())
  let matched = 0
  for (let at = 0; at < have.length; at++) {
    if (have[at] === want[matched]) matched++
    else if (!FORMATTING.test(have.slice(at, at + 5))) return false
  }
  return matched === want.length
}

/** A row's label often joins its texts with commas. */
export const partsOf = (label: string): ReadonlyArray<string> => label.split(/, |，/)
