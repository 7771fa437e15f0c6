import * as Effect from "effect/Effect"
import { InvalidResponse } from "../../core/errors.ts"
import { Settings } from "../../core/settings.ts"
import { Image } from "../../core/shapes.ts"
import { round, type Size } from "../../screen/geometry.ts"
import { newStem, saveArtifact } from "../../store/artifacts.ts"
import { openImage, type Picture } from "./capture.ts"
import { ScreenReader } from "./reader.ts"

const LONGEST = { short: 768, long: 1568 }

export const toJpeg = (png: Buffer, { width, height }: Size, quality = 80): Effect.Effect<Buffer, InvalidResponse> =>
  Effect.tryPromise({
    try: async () => (await openImage(png)).resize(width, height, { fit: "fill" }).jpeg({ quality }).toBuffer(),
    catch: () => new InvalidResponse("The screenshot cannot be converted.")
  })

/** Saves a picture as it came, and a smaller one for the model. Gives the one to show, and the viewport that it maps to. */
export const savePicture = Effect.fnUntraced(function* (picture: Picture, spareQueue: boolean = false) {
  const viewport = yield* ScreenReader.viewportOf(picture, spareQueue)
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
