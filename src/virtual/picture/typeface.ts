import { readFile } from "node:fs/promises"
import { createRequire } from "node:module"
import { textWidth } from "../ui/text.ts"
import { escapeXml } from "../xml.ts"

/** A line of text as SVG, one unit high, starting at the origin on its baseline. */
export interface Lettering {
  readonly svg: string
  readonly width: number
}

export type Typeface = (text: string, bold: boolean) => Lettering

/** The little of opentype.js that is used here: the package ships no types. */
interface Font {
  readonly unitsPerEm: number
  charToGlyph(character: string): {
    readonly index: number
    readonly advanceWidth: number
    getPath(x: number, y: number, size: number): { toPathData(options: { decimalPlaces: number; flipY: boolean }): string }
  }
}

const load = async (weight: number): Promise<Font> => {
  const dependency = createRequire(import.meta.url)
  const opentype: { parse(data: ArrayBufferLike): Font } = dependency("opentype.js")
  const path = dependency.resolve(`@fontsource/inter/files/inter-latin-${weight}-normal.woff`)
  return opentype.parse(new Uint8Array(await readFile(path)).buffer)
}

const LATIN = String.raw`\u0020-\u00ff\u2010-\u2026`
const PICTURE = String.raw`\p{Extended_Pictographic}\p{Emoji_Presentation}\u200d\ufe0f\u20e3`
const FOREIGN = `[^${LATIN}${PICTURE}]+`
/** Whole runs of other scripts go to the system's fonts, which join and order their letters. */
const PIECES = new RegExp(`[${LATIN}]|${FOREIGN}(?: +${FOREIGN})*|(?<emoji>[${PICTURE}]+)`, "gu")

/** Stands for any emoji: the SVG renderer cannot be relied on for colour fonts. */
const FACE = `<circle cx=".52" cy="-.35" r=".48" fill="#ffcc4d"/><path d="M.36-.5v.08M.68-.5v.08M.28-.24q.24 .24 .48 0" fill="none" stroke="#664500" stroke-width=".09" stroke-linecap="round"/>`

const letterer = (font: Font): ((text: string) => Lettering) => {
  const outlines = new Map<string, string>()
  return (text) => {
    let [svg, width] = ["", 0]
    for (const { 0: piece, groups } of text.matchAll(PIECES)) {
      if (groups?.emoji !== undefined) {
        svg += `<g transform="translate(${width})">${FACE}</g>`
        width += 1.05
        continue
      }
      const glyph = piece.length === 1 ? font.charToGlyph(piece) : undefined
      if (glyph === undefined || glyph.index === 0) {
        svg += `<text transform="translate(${width}) scale(.01)" font-size="100" font-family="sans-serif">${escapeXml(piece)}</text>`
        width += textWidth(piece, 100) / 100
        continue
      }
      const outline = outlines.get(piece) ?? glyph.getPath(0, 0, 1000).toPathData({ decimalPlaces: 0, flipY: false })
      outlines.set(piece, outline)
      svg += `<path transform="translate(${width.toFixed(3)}) scale(.001)" d="${outline}"/>`
      width += glyph.advanceWidth / font.unitsPerEm - 0.015
    }
    return { svg, width }
  }
}

/** Latin letters are drawn as outlines, so that they need no font on the machine. */
export const loadTypeface = async (): Promise<Typeface> => {
  const [regular, heavy] = [letterer(await load(400)), letterer(await load(600))]
  return (text, bold) => (bold ? heavy : regular)(text)
}
