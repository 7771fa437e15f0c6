import * as Effect from "effect/Effect"
import { Redaction } from "../../core/call.ts"
import { InvalidResponse } from "../../core/errors.ts"
import { Settings } from "../../core/settings.ts"
import { Image } from "../../core/shapes.ts"
import { area, encloses, frameOf, isWide, type Point, round, type Size, turned } from "../../screen/geometry.ts"
import { isConcealed } from "../../screen/secrets/conceal.ts"
import { newStem, saveArtifact } from "../../store/artifacts.ts"
import { openImage, type Picture } from "./capture.ts"
import { displaySize } from "./display.ts"
import { ScreenReader } from "./reader.ts"

const LONGEST = { short: 768, long: 1568 }

/** Whether a screenshot that nobody has asked for may be saved. It may not while it could show a secret. */
export const maySavePicture = Effect.zipWith(
  Redaction,
  ScreenReader.last,
  ({ savesPictures }, screen) => savesPictures && !screen?.tree.nodes.some(isConcealed)
)

export const toJpeg = (png: Buffer, { width, height }: Size, quality = 80): Effect.Effect<Buffer, InvalidResponse> =>
  Effect.tryPromise({
    try: async () => (await openImage(png)).resize(width, height, { fit: "fill" }).jpeg({ quality }).toBuffer(),
    catch: () => new InvalidResponse("The screenshot cannot be converted.")
  })

export const hasShapeOf = (picture: Size, viewport: Size): boolean =>
  Math.abs((picture.width * viewport.height) / (picture.height * viewport.width) - 1) < 0.01

/** The pixels of a picture that show the app's window, if that does not fill the display and its place is known. */
export const windowIn = Effect.fnUntraced(function* <E, R>(
  picture: Size,
  viewport: Size,
  corner: Effect.Effect<Point | undefined, E, R>
) {
  const size = yield* displaySize
  const display = size && (isWide(size) === isWide(picture) ? size : turned(size))
  if (display === undefined || area(display) <= area(viewport)) return undefined
  const origin = yield* corner
  // An iPhone app on an iPad is scaled, and says nothing of where it is drawn.
  if (origin === undefined && viewport.height !== display.height && viewport.width !== display.width) return undefined
  const pixels = (points: number): number => Math.round((points * picture.width) / display.width)
  const part = {
    x: pixels(origin?.x ?? 0),
    y: pixels(origin?.y ?? 0),
    width: pixels(viewport.width),
    height: pixels(viewport.height)
  }
  return encloses(frameOf(picture), part) ? part : undefined
})

/** Points count from the corner of the app's window, so a picture of a display that it does not fill is cut to that window. */
export const cutToWindow = Effect.fnUntraced(function* (picture: Picture, viewport: Size) {
  if (hasShapeOf(picture, viewport) && (yield* ScreenReader.last)?.tree.origin === undefined) return picture
  const part = yield* windowIn(
    picture,
    viewport,
    Effect.map(ScreenReader.now, ({ tree }) => tree.origin)
  )
  if (part === undefined) return picture
  const { x: left, y: top, width, height } = part
  const png = yield* Effect.tryPromise({
    try: async () => (await openImage(picture.png)).extract({ left, top, width, height }).png().toBuffer(),
    catch: () => new InvalidResponse("The screenshot cannot be cut to the app's window.")
  })
  return { png, width, height }
})

/** Saves a picture as it came, and a smaller one for the model. Gives the one to show, and the viewport that it maps to. */
export const savePicture = Effect.fnUntraced(function* (whole: Picture, spareQueue: boolean = false) {
  const viewport = yield* ScreenReader.viewportOf(whole, spareQueue)
  const picture = spareQueue ? whole : yield* cutToWindow(whole, viewport)
  const stem = yield* newStem
  const original = yield* saveArtifact(`${stem}.png`, picture.png)
  const scale = Math.min(
    LONGEST.short / Math.min(picture.width, picture.height),
    LONGEST.long / Math.max(picture.width, picture.height)
  )
  const small = { width: Math.max(1, round(picture.width * scale)), height: Math.max(1, round(picture.height * scale)) }
  const jpeg =
    scale >= 1 || (yield* Settings).originalImages
      ? undefined
      : yield* Effect.orElseSucceed(toJpeg(picture.png, small), () => undefined)
  const { width, height } = jpeg === undefined ? picture : small
  const ratio = (points: number, pixels: number): number => round((points / pixels) * 10_000) / 10_000
  const image: Image = {
    path: jpeg === undefined ? original : yield* saveArtifact(`${stem}.jpg`, jpeg),
    mimeType: jpeg === undefined ? "image/png" : "image/jpeg",
    width,
    height,
    pixel_to_point: [ratio(viewport.width, width), ratio(viewport.height, height)]
  }
  return { image, viewport }
})
