import type { Rect } from "../geometry.ts"
import { asSeen } from "../text.ts"

/** One run of text that was recognised in a screenshot. */
export interface PictureText {
  readonly text: string
  readonly rect: Rect
  /** How light that place is, from 0 to 255. A dialog that dims the page changes this, and leaves the text legible. */
  readonly shade: number
}

/** The type of a node that was read from the picture, and that WebDriverAgent knows nothing of. */
export const OCR = "Ocr"

export const isOcr = ({ type }: { readonly type?: string | undefined }): boolean => type?.toLowerCase() === "ocr"

/** Takes out what OCR gets wrong in a text that it has read well: spaces, letter case, and characters that look alike. */
export const asRecognised = (text: string): string =>
  asSeen(text)
    .toLowerCase()
    .replaceAll(" ", "")
    .replace(/[1i|]/g, "l")
    .replaceAll("0", "o")
    .replace(/[•・]/g, "·")
    .replaceAll("￥", "¥")

/** Whether a recognised text is a label. A magnifying glass before it is read as Q, and a chevron after it as a bracket. */
export const readsAs = (recognised: string, label: string): boolean =>
  [recognised, recognised.replace(/^(Q |[<‹〈] ?)|[>›〉]$/g, "")].some((text) => asRecognised(text) === asRecognised(label))

export const readsWith = (recognised: string, part: string): boolean =>
  asRecognised(part) !== "" && asRecognised(recognised).includes(asRecognised(part))
