import * as Effect from "effect/Effect"
import type { Sharp, SharpOptions } from "sharp"
import { InvalidResponse, ResponseTooLarge } from "../../core/errors.ts"
import { restUntil } from "../../core/pace.ts"
import { sameSize, type Size } from "../../screen/geometry.ts"
import { readJournal } from "../../wda/journal.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { QUIET_MILLIS, lastWriteEndedAt, untilQuiet } from "./quiet.ts"
import { known, remember } from "./reader-state.ts"

export interface Picture extends Size {
  readonly png: Buffer
}

/** The largest iPad has under 6 million. */
const MAX_PIXELS = 40_000_000
const PNG_START = "89504e470d0a1a0a0000000d49484452"

export const asPicture = Effect.fnUntraced(function* (png: Buffer) {
  const [width, height] =
    png.length > 24 && png.toString("hex", 0, 16) === PNG_START ? [png.readUInt32BE(16), png.readUInt32BE(20)] : [0, 0]
  if (width * height === 0) return yield* new InvalidResponse("The screenshot is not a PNG.")
  if (width * height > MAX_PIXELS) return yield* new ResponseTooLarge(`The screenshot has more than ${MAX_PIXELS} pixels.`)
  return { png, width, height }
})

/** The screen at full resolution. It bypasses WebDriverAgent's queue and costs no snapshot. */
export const capture = Effect.fnUntraced(function* (seconds: number = routes.screenshot.seconds) {
  return yield* asPicture(Buffer.from(yield* read(routes.screenshot, { seconds }), "base64"))
})

/** Opens a picture in the image library, which is loaded at first use. */
export const openImage = async (bytes: Buffer, options: SharpOptions = {}): Promise<Sharp> => {
  const { default: sharp } = await import("sharp")
  // No picture is converted twice, so its cache would only hold on to memory.
  sharp.cache(false)
  return sharp(bytes, { ...options, limitInputPixels: MAX_PIXELS })
}

const THUMBNAIL = 96
/** Pictures differ if over `share` of their pixels differ by over `level` of 255. A caret stays below that; a switch does not. */
const TOLERANCE = { level: 16, share: 0.002 }

/** Whether two pictures look the same. Their bytes cannot tell: those keep changing for half a second after motion ends. */
export const lookAlike = (a: Picture, b: Picture): Effect.Effect<boolean> =>
  a.png.equals(b.png) || !sameSize(a, b)
    ? Effect.succeed(sameSize(a, b))
    : Effect.tryPromise(async () => {
        const shrink = async ({ png }: Picture): Promise<Buffer> =>
          (await openImage(png)).resize(THUMBNAIL, THUMBNAIL, { fit: "fill" }).greyscale().raw().toBuffer()
        const [one, other] = await Promise.all([shrink(a), shrink(b)])
        return (
          one.filter((level, at) => Math.abs(level - (other[at] ?? 0)) > TOLERANCE.level).length <= one.length * TOLERANCE.share
        )
      }).pipe(Effect.orElseSucceed(() => false))

/** Captures until the pictures have agreed for a quiet period. It needs no tree, so it works in any app. */
export const stillPicture = Effect.fnUntraced(function* (quietMillis: number, seconds?: number) {
  let earlier: Picture | undefined
  const look = Effect.gen(function* () {
    const picture = yield* capture(seconds)
    const same = earlier !== undefined && (yield* lookAlike(earlier, picture))
    earlier = picture
    return { picture, same }
  })
  const { seen, quietAt } = yield* untilQuiet({ look, quietMillis, agree: (_, { same }) => same })
  return { picture: seen.picture, settled: quietAt !== undefined }
})

/** A picture of the screen once it has stopped after the last write. */
export const settledPicture = Effect.gen(function* () {
  const { writes } = yield* readJournal
  const writeEnded = (yield* known).pictureSettledAt === writes ? undefined : yield* lastWriteEndedAt
  if (writeEnded === undefined) return { picture: yield* capture(), settled: true }
  yield* restUntil(writeEnded + QUIET_MILLIS)
  const still = yield* stillPicture(QUIET_MILLIS)
  if (still.settled) yield* remember({ pictureSettledAt: writes })
  return still
})
