import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { InvalidResponse } from "../../core/errors.ts"
import { area, isWide, round, sameSize, type Size, turned } from "../../screen/geometry.ts"
import type { Tree } from "../../screen/tree/node.ts"
import { DISPLAY } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { displaySize, frameOnly } from "./display.ts"
import { known, remember } from "./reader-state.ts"

const VIEWPORT_MILLIS = 30_000

const rememberViewport = Effect.fnUntraced(function* ({ width, height }: Size) {
  const size: Size = { width, height }
  return yield* Effect.as(remember({ viewport: { size, at: yield* Clock.currentTimeMillis } }), size)
})

/** An app that cannot be snapshotted has no size, and is taken to fill the display. */
export const readViewport = Effect.gen(function* () {
  const size: Size = yield* read(routes.windowSize, { tuning: yield* frameOnly })
  return area(size) > 0 ? yield* rememberViewport(size) : ((yield* displaySize) ?? size)
})

export const viewportWhere = Effect.fnUntraced(function* (suits: (size: Size) => boolean) {
  const { viewport } = yield* known
  const fresh = viewport !== undefined && (yield* Clock.currentTimeMillis) - viewport.at < VIEWPORT_MILLIS
  return fresh && suits(viewport.size) ? viewport.size : yield* readViewport
})

/** The root's size. The phone is asked if the root has none, or a window is at right angles to it, as after some rotations. */
export const viewportOfTree = Effect.fnUntraced(function* ({ application }: Tree) {
  if (application === undefined || area(application.rect) <= 0) return yield* readViewport
  const { rect, children } = application
  const across = children.some((window) => !sameSize(window.rect, rect) && sameSize(window.rect, turned(rect)))
  return yield* across ? readViewport : rememberViewport(rect)
})

/** The size in points that a picture shows. If the phone reports none, it is the picture's size over the display's scale. */
export const viewportOfPicture = Effect.fnUntraced(function* (picture: Size, spareQueue: boolean) {
  const glass = spareQueue ? (yield* load(DISPLAY))?.size : undefined
  if (glass !== undefined) return isWide(glass) === isWide(picture) ? glass : turned(glass)
  const viewport = yield* viewportWhere((size) => isWide(size) === isWide(picture))
  if (area(viewport) > 0) return viewport
  const { scale } = yield* read(routes.display)
  if (scale === undefined) return yield* new InvalidResponse("WebDriverAgent gives neither the size of the screen nor its scale.")
  return yield* rememberViewport({ width: round(picture.width / scale), height: round(picture.height / scale) })
})
