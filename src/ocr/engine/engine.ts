// Reads one picture after another, and does no work twice.
import { hash } from "node:crypto"
import { bottom, centre, contains, frameOf, intersect, moved, padded, type Rect, sameSize } from "../../screen/geometry.ts"
import type { PictureText } from "../../screen/picture/text.ts"
import type { Sheet } from "../protocol.ts"
import { changedRows, stripsAround } from "./changes.ts"
import { inkOf } from "./ink.ts"
import type { Models } from "./models.ts"
import { type Phrase, phrasesOf } from "./phrases.ts"
import { cut, decode, type Pixels, rowOf, shadeOf, within } from "./pixels.ts"

/** Lines are looked for at this many pixels to a point, and then read at the picture's own size. */
const FINDING_SCALE = 1.2
/** With more pixels than this, finding lines would take too much memory. It only limits an iPad. */
const MOST_FINDING_PIXELS = 800_000
/** The points around a strip that the finder is shown too. */
const MARGIN = 24
/** An index down the side of a list is one tall box, which the reader cannot read. */
const TALLEST = 2.5
const LINES_KEPT = 1000

interface Reading {
  readonly sheet: Sheet
  /** Each part as it was when it was last read, so that slow changes add up. */
  readonly pixels: Pixels
  readonly texts: ReadonlyArray<PictureText>
}

const scaled = ({ x, y, width, height }: Rect, by: number): Rect => ({
  x: x * by,
  y: y * by,
  width: width * by,
  height: height * by
})

const damaged = (cause: unknown): never => {
  throw new Error("The screenshot is damaged.", { cause })
}

const sameFraming = (a: Sheet, b: Sheet): boolean => JSON.stringify([a.viewport, a.part]) === JSON.stringify([b.viewport, b.part])

export const makeEngine = (models: Models): ((sheet: Sheet) => Promise<ReadonlyArray<PictureText>>) => {
  let last: Reading | undefined
  /** Phrases by the pixels of their strokes, so that a line which has only scrolled is not read again. */
  const known = new Map<string, ReadonlyArray<Phrase>>()

  const readBox = async (picture: Pixels, box: Rect): Promise<ReadonlyArray<PictureText>> => {
    const line = cut(picture, box)
    const ink = inkOf(line)
    const key = `${ink.box.width} ${hash("sha1", cut(line, ink.box).data)}`
    const fromCorner = ({ text, rect }: Phrase): Phrase => ({ text, rect: moved(rect, { x: -ink.box.x, y: -ink.box.y }) })
    const phrases = known.get(key) ?? phrasesOf(await models.readLine(line), ink).map(fromCorner)
    if (known.size >= LINES_KEPT) known.clear()
    known.set(key, phrases)
    return phrases.map(({ text, rect }) => {
      const inLine = moved(rect, ink.box)
      return { text, rect: moved(inLine, box), shade: shadeOf(cut(line, inLine)) }
    })
  }

  /** Reads the lines that are `wanted` of those in and around a strip. */
  const readStrip = async (picture: Pixels, strip: Rect, perPoint: number, wanted: (box: Rect) => boolean) => {
    const view = within(picture, padded({ ...strip, x: 0, width: picture.width }, MARGIN * perPoint))
    if (view === undefined) return []
    const scale = Math.min(FINDING_SCALE / perPoint, Math.sqrt(MOST_FINDING_PIXELS / (picture.width * picture.height)))
    const found = await models.findLines(cut(picture, view), scale)
    const boxes = found.flatMap((box) => within(picture, moved(box, view)) ?? [])
    const texts: Array<PictureText> = []
    for (const box of boxes) if (box.height <= box.width * TALLEST && wanted(box)) texts.push(...(await readBox(picture, box)))
    return texts
  }

  const readAround = async (picture: Pixels, place: Rect, perPoint: number, before: Reading | undefined) => {
    const box = within(picture, place)
    if (box === undefined) return []
    const crosses = (rect: Rect): boolean => intersect(rect, box) !== undefined
    return before !== undefined && changedRows(before.pixels, picture, box).length === 0
      ? before.texts.filter(({ rect }) => crosses(rect))
      : await readStrip(picture, box, perPoint, crosses)
  }

  const readChanges = async (sheet: Sheet, picture: Pixels, perPoint: number, before: Reading | undefined): Promise<Reading> => {
    const frame = frameOf(picture)
    let texts = before?.texts ?? []
    const lines = texts.map(({ rect }) => rect)
    const strips = before === undefined ? [frame] : stripsAround(changedRows(before.pixels, picture), lines, MARGIN * perPoint)
    for (const strip of strips) {
      const reach = padded({ ...strip, x: 0, width: picture.width }, (MARGIN * perPoint) / 2)
      const isInside = (rect: Rect): boolean => contains(reach, centre(rect))
      const read = await readStrip(picture, strip, perPoint, isInside)
      const isReplaced = (old: Rect): boolean =>
        intersect(old, { ...strip, x: 0, width: picture.width }) !== undefined ||
        read.some(({ rect }) => contains(rect, centre(old)))
      texts = [...texts.filter(({ rect }) => !isReplaced(rect)), ...read]
    }
    for (const strip of before === undefined ? [] : strips)
      for (let y = strip.y; y < bottom(strip); y++) rowOf(picture, frame, y).copy(rowOf(before?.pixels ?? picture, frame, y))
    return { sheet, pixels: before?.pixels ?? picture, texts }
  }

  return async (sheet) => {
    const alike = last !== undefined && sameFraming(last.sheet, sheet) ? last : undefined
    const picture =
      alike !== undefined && Buffer.compare(alike.sheet.png, sheet.png) === 0 ? alike.pixels : await decode(sheet).catch(damaged)
    const before = alike !== undefined && sameSize(alike.pixels, picture) ? alike : undefined
    const perPoint = picture.width / sheet.viewport.width
    const texts =
      sheet.around === undefined
        ? (last = await readChanges(sheet, picture, perPoint, before)).texts
        : await readAround(picture, scaled(sheet.around, perPoint), perPoint, before)
    return texts.map((text) => ({ ...text, rect: scaled(text.rect, 1 / perPoint) }))
  }
}
