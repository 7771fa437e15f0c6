// Pictures that a flow writes to a file, or compares with one.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { join, relative, resolve } from "node:path"
import { Redaction } from "../../core/call.ts"
import { InvalidResponse, PostconditionFailed, type ToolError } from "../../core/errors.ts"
import { openImage, type Picture } from "../../phone/read/capture.ts"
import { cutToWindow } from "../../phone/read/picture.ts"
import { ScreenReader, stillScreen } from "../../phone/read/reader.ts"
import { matchesOn } from "../../phone/target/lookup.ts"
import { frameOf, intersect, round, sameSize } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Screen } from "../../screen/screen.ts"
import type { Finished, Work } from "../../steps/plan.ts"
import { PATHS } from "../../store/files.ts"
import { Store } from "../../store/store.ts"
import { Origin } from "../origin.ts"
import { type Exposure, mayShowSecret } from "../report/camera.ts"

interface Rules {
  /** A flow's own paths are kept to. Otherwise its pictures stay in the state directory, so that no agent can overwrite a file. */
  readonly anywhere?: boolean
  readonly exposure?: Exposure | undefined
}

export class PictureRules extends Context.Reference<PictureRules>()("iphone-use/PictureRules", {
  defaultValue: (): Rules => ({})
}) {}

const NO_SECRETS: Exposure = { hasSecrets: false, typedHidden: false, typedOpenly: false }

const asPng = (path: string): string => (/\.png$/i.test(path) ? path : `${path}.png`)

const pictureOf = Effect.fnUntraced(function* (screen: Screen, cropOn: Selector | undefined) {
  const { viewport } = screen.layout
  const whole = yield* cutToWindow((yield* ScreenReader.picture).picture, viewport)
  if (cropOn === undefined) return whole
  const [node] = (yield* matchesOn(screen, cropOn)) ?? []
  const pixels = (points: number): number => round((points * whole.width) / viewport.width)
  const { x, y, width, height } = node?.rect ?? frameOf({ width: 0, height: 0 })
  const part = intersect({ x: pixels(x), y: pixels(y), width: pixels(width), height: pixels(height) }, frameOf(whole))
  if (part === undefined) return yield* new PostconditionFailed("What the picture is to be cut to is not on screen.")
  const png = yield* Effect.tryPromise({
    try: async () =>
      (await openImage(whole.png))
        .extract({ ...part, left: part.x, top: part.y })
        .png()
        .toBuffer(),
    catch: () => new InvalidResponse("The screenshot cannot be cut.")
  })
  return { png, width: part.width, height: part.height }
})

export const saveScreenshot = (given: string, cropOn?: Selector): Work<Finished, ToolError> =>
  Effect.gen(function* () {
    const [screen, rules] = [yield* stillScreen, yield* PictureRules]
    if (mayShowSecret(rules.exposure ?? NO_SECRETS, screen, (yield* Redaction).mask))
      return { result: {}, output: { limitations: ["No picture was saved, since it could show a secret."] } }
    const inside = join(PATHS.exports, "screenshots", relative("/", resolve("/", asPng(given))))
    const wanted = rules.anywhere ? asPng(given) : (yield* Store).path(inside)
    const path = yield* (yield* Origin).savePicture(wanted, (yield* pictureOf(screen, cropOn)).png)
    return { result: {}, output: { path } }
  })

/** Two pixels are alike if their colours lie within this share of the greatest distance between colours. */
const PIXEL_TOLERANCE = 0.1

const percentAlike = async ({ png }: Picture, reference: Buffer): Promise<number | string> => {
  const pixels = async (bytes: Buffer) =>
    (await openImage(bytes)).toColourspace("srgb").removeAlpha().raw().toBuffer({ resolveWithObject: true })
  const [now, then] = await Promise.all([pixels(png), pixels(reference)])
  if (!sameSize(now.info, then.info))
    return `is ${then.info.width} by ${then.info.height} pixels, and the screen's is ${now.info.width} by ${now.info.height}`
  const gap = (at: number): number => ((now.data[at] ?? 0) - (then.data[at] ?? 0)) ** 2
  let alike = 0
  for (let at = 0; at < now.data.length; at += 3)
    if (gap(at) + gap(at + 1) + gap(at + 2) <= 3 * (255 * PIXEL_TOLERANCE) ** 2) alike++
  return (300 * alike) / now.data.length
}

/** Fails unless so many percent of the pixels are as in the first of `paths` that exists. */
export const compareScreenshot = (paths: ReadonlyArray<string>, least: number, cropOn?: Selector): Work<Finished, ToolError> =>
  Effect.gen(function* () {
    const { path, png: reference } = yield* (yield* Origin).findPicture(paths.map(asPng))
    if (reference === undefined) return yield* new PostconditionFailed(`There is no picture to compare with at ${path}.`)
    const picture = yield* pictureOf(yield* stillScreen, cropOn)
    const alike = yield* Effect.orElseSucceed(
      Effect.tryPromise(() => percentAlike(picture, reference)),
      () => "is not a picture"
    )
    if (typeof alike === "string") return yield* new PostconditionFailed(`${path} ${alike}.`)
    if (alike >= least) return { result: {} }
    return yield* new PostconditionFailed(
      `${Math.floor(alike * 100) / 100}% of the pixels are as in ${path}, and ${least}% have to be.`
    )
  })
