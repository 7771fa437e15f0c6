// Reading a screen from its picture, where the tree tells too little.
import * as Effect from "effect/Effect"
import { type ToolError } from "../../core/errors.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import type { Sheet } from "../../ocr/protocol.ts"
import { OcrFailed, TextReader } from "../../ocr/text-reader.ts"
import { area, contains, isWide, padded, type Rect, type Size, turned } from "../../screen/geometry.ts"
import { isStill } from "../../screen/motion.ts"
import { withPictureTexts } from "../../screen/picture/merge.ts"
import { isSparse, placesTold } from "../../screen/picture/sparse.ts"
import { hasPictureTexts, isUnreadable, type Screen, toScreen } from "../../screen/screen.ts"
import { readJournal } from "../../wda/journal.ts"
import { lessonsOf, noteApp } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { capture, openImage, type Picture } from "./capture.ts"
import { hasShapeOf, windowIn } from "./picture.ts"
import { lastWriteEndedAt, QUIET_MILLIS, untilQuiet } from "./quiet.ts"
import { amendLast } from "./reader-state.ts"
import { NO_TREE } from "./source.ts"
import { viewportOfPicture } from "./viewport.ts"

/** Some apps take 20 s to fail a screenshot. */
const PICTURE_SECONDS = 5

/** The phone has no usable screenshot to give, which is no reason to fail a read of its tree. */
export const givesNoPicture = (error: ToolError): boolean =>
  isRefusal(error) || ["PuaTimeout", "InvalidResponse", "ResponseTooLarge"].includes(error._tag)

const freshPicture = Effect.fnUntraced(function* (app: string) {
  if ((yield* lessonsOf(app)).screenshots_fail) return yield* new OcrFailed({ message: "Screenshots fail in this app." })
  // After a read that timed out, the phone may only be busy with that.
  const { slow } = yield* readJournal
  return yield* capture(PICTURE_SECONDS).pipe(
    Effect.tapErrorTag("PuaTimeout", ({ runner_hung }) =>
      runner_hung || slow ? Effect.void : noteApp(app, { screenshots_fail: true })
    ),
    Effect.catchIf(givesNoPicture, ({ message }) => new OcrFailed({ message }))
  )
})

/** Says how a picture's pixels map to a screen's points. A text is never placed by a guess. */
const sheetOf = Effect.fnUntraced(function* ({ tree, layout: { viewport } }: Screen, picture: Picture) {
  const isWhole = hasShapeOf(picture, viewport) && tree.origin === undefined
  const part = isWhole ? undefined : yield* windowIn(picture, viewport, Effect.succeed(tree.origin))
  if (!hasShapeOf(part ?? picture, viewport))
    return yield* new OcrFailed({ message: "The screenshot does not have the shape of the app's window." })
  return { png: picture.png, viewport: { width: viewport.width, height: viewport.height }, part } satisfies Sheet
})

/** A screen that was not read has the display's size at best, whichever way the phone is turned. */
const fittedTo = Effect.fnUntraced(function* (screen: Screen, picture: Picture) {
  const { viewport } = screen.layout
  const isTurned = screen.tree.application === undefined && isWide(viewport) !== isWide(picture)
  if (area(viewport) > 0 && !isTurned) return screen
  const size = area(viewport) > 0 ? turned(viewport) : yield* viewportOfPicture(picture, screen.unread === true)
  return { ...screen, ...toScreen(screen.tree, size, screen.app) }
})

/** A step in lightness, of 255, that is an edge. A word has more points on edges than this, and a spinner fewer. */
const EDGE = { level: 24, fewest: 100 }
/** The home indicator lies this close to the bottom. */
const INDICATOR = 16

/** Whether anything is drawn that the tree does not tell. It spares the engine a blank page, and one that is merely small. */
const showsMore = (screen: Screen, { png, viewport, part }: Sheet): Effect.Effect<boolean, OcrFailed> =>
  Effect.tryPromise({
    try: async () => {
      const [image, width, height] = [await openImage(Buffer.from(png)), Math.round(viewport.width), Math.round(viewport.height)]
      if (part !== undefined) image.extract({ left: part.x, top: part.y, width: part.width, height: part.height })
      const grey = await image.resize(width, height, { fit: "fill" }).removeAlpha().greyscale().raw().toBuffer()
      const told = placesTold(screen).map((place) => padded(place, 4))
      let edges = 0
      for (let at = 1; at < width * (height - INDICATOR) && edges < EDGE.fewest; at++) {
        const isEdge = at % width > 0 && Math.abs((grey[at] ?? 0) - (grey[at - 1] ?? 0)) > EDGE.level
        if (isEdge && !told.some((place) => contains(place, { x: at % width, y: at / width }))) edges++
      }
      return edges >= EDGE.fewest
    },
    catch: () => new OcrFailed({ message: "The screenshot is damaged." })
  })

const lookOnce = Effect.fnUntraced(function* (read: Screen, checksFirst: boolean) {
  const picture = yield* freshPicture(read.app)
  const screen = yield* fittedTo(read, picture)
  const sheet = yield* sheetOf(screen, picture)
  return withPictureTexts(screen, checksFirst && !(yield* showsMore(screen, sheet)) ? [] : yield* TextReader.read(sheet))
})

export interface Picturing {
  /** The caller wants the picture's texts, whatever the tree has. */
  readonly asked: boolean
  /** When the last write ended, if the picture may still be moving from it. */
  readonly writeEnded?: number | undefined
  /** The last read of this app had texts from its picture, so this one probably will. */
  readonly expected: boolean
}

/** Adds the picture's texts to a read, once they have stopped moving. If they cannot be had, the screen says why. */
export const readPicture = Effect.fnUntraced(function* (tree: Screen, { asked, writeEnded, expected }: Picturing) {
  if (writeEnded !== undefined) yield* restUntil(writeEnded + QUIET_MILLIS)
  const startedAt = yield* phoneTime
  // A game's picture never stands still, so it is the texts that have to.
  const watching = untilQuiet({
    look: lookOnce(tree, !expected && isSparse(tree)),
    quietMillis: QUIET_MILLIS,
    agree: isStill,
    suffices: () => writeEnded === undefined
  })
  const { seen, quietAt } = yield* Effect.catchTag(watching, "OcrFailed", ({ message }) => {
    const seen: Screen = { ...tree, picture: { without: tree, texts: new Map(), failure: message } }
    return Effect.succeed({ seen, quietAt: startedAt })
  })
  yield* Effect.logDebug(`Read ${seen.picture?.texts.size} texts from the picture in ${(yield* phoneTime) - startedAt} ms`)
  // A small page that shows no more than its tree is an ordinary one.
  const screen = asked || isUnreadable(tree) || hasPictureTexts(seen) || seen.picture?.failure !== undefined ? seen : tree
  yield* amendLast(tree, screen)
  return { screen, settled: quietAt !== undefined }
})

export const readWithoutTree = Effect.fnUntraced(function* (app: string, viewport: Size) {
  const how: Picturing = { asked: false, expected: false, writeEnded: yield* lastWriteEndedAt }
  return (yield* readPicture(toScreen(NO_TREE, viewport, app), how)).screen
})

export const textsAround = Effect.fnUntraced(
  function* (screen: Screen, around: Rect) {
    const sheet = yield* sheetOf(screen, yield* freshPicture(screen.app))
    return yield* TextReader.read({ ...sheet, around })
  },
  Effect.catchTag("OcrFailed", () => Effect.succeed([]))
)
