import * as Effect from "effect/Effect"
import { join } from "node:path"
import { Settings } from "../../core/settings.ts"
import { InvalidResponse, type ReadError } from "../../core/errors.ts"
import { area, isWide, round, type Size } from "../../screen/geometry.ts"
import { ARTIFACTS, newStem, pruneArtifacts } from "../../store/artifacts.ts"
import { Store } from "../../store/store.ts"
import { read } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { openImage, type Picture } from "./capture.ts"
import { lastDisplaySize, rememberViewport, viewportWhere } from "./viewport.ts"
import type { PhoneContext } from "../conversation.ts"

/** A saved picture. Multiply a position in it by `pixel_to_point` to get tap coordinates. */
export interface Image extends Size {
  readonly path: string
  readonly mimeType: "image/png" | "image/jpeg"
  readonly pixel_to_point: readonly [x: number, y: number]
}

const LONGEST = { short: 768, long: 1568 }

export const toJpeg = (png: Buffer, { width, height }: Size, quality = 80): Effect.Effect<Buffer, InvalidResponse> =>
  Effect.tryPromise({
    try: async () => (await openImage(png)).resize(width, height, { fit: "fill" }).jpeg({ quality }).toBuffer(),
    catch: () => new InvalidResponse("The screenshot cannot be converted.")
  })

/** Where the phone can give no size in points, the picture and the display's scale still do. */
const viewportOf = (picture: Picture, spareQueue: boolean): Effect.Effect<Size, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const glass = spareQueue ? yield* lastDisplaySize : undefined
    if (glass !== undefined) return isWide(glass) === isWide(picture) ? glass : { width: glass.height, height: glass.width }
    const viewport = yield* viewportWhere((size) => isWide(size) === isWide(picture))
    if (area(viewport) > 0) return viewport
    const { scale } = yield* read(routes.display)
    if (scale === undefined)
      return yield* new InvalidResponse("WebDriverAgent gives neither the size of the screen nor its scale.")
    return yield* rememberViewport({ width: round(picture.width / scale), height: round(picture.height / scale) })
  })

/** Saves a picture as it came, and a smaller one for the model. Gives the one to show, and the viewport that it maps to. */
export const savePicture = (
  picture: Picture,
  spareQueue = false
): Effect.Effect<{ readonly image: Image; readonly viewport: Size }, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const files = yield* Store
    const viewport = yield* viewportOf(picture, spareQueue)
    const stem = join(ARTIFACTS, yield* newStem)
    yield* files.writeBytes(`${stem}.png`, picture.png)
    const scale = Math.min(
      LONGEST.short / Math.min(picture.width, picture.height),
      LONGEST.long / Math.max(picture.width, picture.height)
    )
    const small = { width: Math.max(1, round(picture.width * scale)), height: Math.max(1, round(picture.height * scale)) }
    const jpeg =
      scale >= 1 || (yield* Settings).originalImages
        ? undefined
        : yield* Effect.orElseSucceed(toJpeg(picture.png, small), () => undefined)
    if (jpeg !== undefined) yield* files.writeBytes(`${stem}.jpg`, jpeg)
    yield* pruneArtifacts
    const { width, height } = jpeg === undefined ? picture : small
    const ratio = (points: number, pixels: number): number => round((points / pixels) * 10_000) / 10_000
    const image: Image = {
      path: files.path(`${stem}.${jpeg === undefined ? "png" : "jpg"}`),
      mimeType: jpeg === undefined ? "image/png" : "image/jpeg",
      width,
      height,
      pixel_to_point: [ratio(viewport.width, width), ratio(viewport.height, height)]
    }
    return { image, viewport }
  })
