// A picture has no fields, so a secret in it is known only by its form and by the prompt before it.
import { bottom, centre, right } from "../geometry.ts"
import type { PictureText } from "../picture/text.ts"
import { namesSecret } from "./wording.ts"

/** How far below its prompt a secret can be, in points. */
const PROMPT_REACH = 160

/** One word that is not all letters, a word with capitals inside it, or a code in groups. */
const looksSecret = (text: string): boolean =>
  /^(?=.*[\d#$%&*@^_+=~]|.*[a-z][A-Z])[!-~]{4,}$|^\d[\d -]*\d$/.test(text) && !namesSecret(text.replace(/\d/g, "x"))

const follows = ({ rect }: PictureText, { rect: prompt }: PictureText): boolean =>
  centre(rect).y > prompt.y && rect.y - bottom(prompt) <= PROMPT_REACH && (rect.y >= bottom(prompt) || rect.x >= right(prompt))

const bullets = (text: string): string => text.replace(/\S/gu, "•")

/** Boxes for a code are read one digit each. A pad has three to a row. */
const FEWEST_BOXES = 4

const codeBoxes = (texts: ReadonlyArray<PictureText>): ReadonlyArray<PictureText> => {
  const digits = texts.filter(({ text }) => /^\d$/.test(text))
  const rowOf = ({ rect }: PictureText) => digits.filter((other) => Math.abs(centre(other.rect).y - centre(rect).y) < rect.height)
  return digits.filter((digit) => rowOf(digit).length >= FEWEST_BOXES)
}

/** What to show in place of each text that could be a secret in the clear. */
export const concealedTexts = (texts: ReadonlyArray<PictureText>): ReadonlyMap<PictureText, string> => {
  const concealed = new Map<PictureText, string>()
  for (const prompt of texts.filter(({ text }) => namesSecret(text))) {
    const [, name = "", value = ""] = /^(.+?[:：] ?|.+ )([!-~]+|[\d -]+)$/.exec(prompt.text) ?? []
    if (namesSecret(name) && looksSecret(value)) concealed.set(prompt, name + bullets(value))
    const after = texts.filter((text) => text !== prompt && follows(text, prompt))
    for (const text of [...after.filter((each) => looksSecret(each.text)), ...codeBoxes(after)])
      concealed.set(text, bullets(text.text))
  }
  return concealed
}
