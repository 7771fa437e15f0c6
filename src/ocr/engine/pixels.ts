// Pictures as bytes: three to a pixel, row by row. Places in this folder are in pixels.
import sharp from "sharp"
import { frameOf, intersect, outwards, type Rect, right, type Size } from "../../screen/geometry.ts"
import type { Sheet } from "../protocol.ts"

export interface Pixels extends Size {
  readonly data: Buffer
}

/** An iPhone's screenshot fits, and anything larger is scaled down. */
const MOST_PIXELS = 4_000_000

sharp.cache(false)

export const decode = async ({ png, part }: Sheet): Promise<Pixels> => {
  const image = sharp(png)
  const { width, height } = part ?? (await image.metadata())
  if (part !== undefined) image.extract({ left: part.x, top: part.y, width, height })
  const scale = Math.sqrt(MOST_PIXELS / (width * height))
  if (scale < 1) image.resize(Math.ceil(width * scale), Math.ceil(height * scale), { fit: "fill" })
  const { data, info } = await image.removeAlpha().toColourspace("srgb").raw().toBuffer({ resolveWithObject: true })
  return { data, width: info.width, height: info.height }
}

/** The whole pixels of a picture that a rectangle touches. */
export const within = (picture: Size, rect: Rect): Rect | undefined => intersect(outwards(rect), frameOf(picture))

/** The bytes of one row of a rectangle. */
export const rowOf = ({ data, width }: Pixels, rect: Rect, y: number): Buffer =>
  data.subarray((y * width + rect.x) * 3, (y * width + right(rect)) * 3)

export const cut = (picture: Pixels, rect: Rect): Pixels => ({
  data: Buffer.concat(Array.from({ length: rect.height }, (_, row) => rowOf(picture, rect, rect.y + row))),
  width: rect.width,
  height: rect.height
})

export const resized = async ({ data, width, height }: Pixels, size: Size): Promise<Pixels> => ({
  ...size,
  data: await sharp(data, { raw: { width, height, channels: 3 } })
    .resize(size.width, size.height, { fit: "fill", kernel: "cubic" })
    .raw()
    .toBuffer()
})

/** The largest difference in any colour between the pixels that begin at two offsets. */
export const contrast = (one: Buffer, at: number, other: Buffer, otherAt: number): number =>
  Math.max(
    Math.abs((one[at] ?? 0) - (other[otherAt] ?? 0)),
    Math.abs((one[at + 1] ?? 0) - (other[otherAt + 1] ?? 0)),
    Math.abs((one[at + 2] ?? 0) - (other[otherAt + 2] ?? 0))
  )

export const shadeOf = ({ data }: Pixels): number => Math.round(data.reduce((sum, level) => sum + level, 0) / data.length)
