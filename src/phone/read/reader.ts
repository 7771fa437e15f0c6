import * as Effect from "effect/Effect"
import type { Rect, Size } from "../../screen/geometry.ts"
import type { Selector } from "../../screen/match/match.ts"
import { isOcr, type PictureText } from "../../screen/picture/text.ts"
import type { Screen } from "../../screen/screen.ts"
import type { Limits, Tuning } from "../../wda/session.ts"
import type { InCall } from "../../wda/wda.ts"
import type { Picture } from "./capture.ts"

export interface ReadOptions {
  /** Ask WebDriverAgent whether each node is visible, which costs one more call to the app per node. */
  readonly visibility?: boolean | undefined
  /** Snapshot limits. A read with them may be incomplete, so it is shown but never acted on. */
  readonly limits?: Limits | undefined
}

export interface SettleOptions extends ReadOptions {
  /** The last write was a drag of this length, so content that has moved just that far is at rest. */
  readonly dragged?: number | undefined
  /** The last write was a fling, so the list is at rest only once two reads agree. */
  readonly flung?: boolean
  /** The caller will look its target up after `untilQuiet`, so no second read is needed to prove the screen still. */
  readonly confirms?: boolean
  /** Whether to add the picture's texts to a tree that has enough of its own. By default, only on a page where a caller has asked. */
  readonly ocr?: boolean | undefined
}

export interface SettledScreen {
  readonly screen: Screen
  /** False if the screen was still moving when time ran out. */
  readonly settled: boolean
}

/** One phone's screen, and what is known of it from earlier reads. */
export interface ScreenReaderService {
  /** Reads the tree once it has stopped after the last write, whichever process made that. Where it tells too little, the picture is read too. */
  readonly settled: (options?: SettleOptions) => InCall<SettledScreen>
  /** Reads the tree as it is, moving or not. */
  readonly now: InCall<Screen>
  /** A picture of the screen once it has stopped. It needs no tree. */
  readonly picture: InCall<{ readonly picture: Picture; readonly settled: boolean }>
  /** Reads the picture alone, for when no tree can be had. */
  readonly withoutTree: (app: string, viewport: Size) => InCall<Screen>
  /** The texts that a fresh screenshot shows across a place on a screen. None, if it cannot be read. */
  readonly textsAround: (screen: Screen, place: Rect) => InCall<ReadonlyArray<PictureText>>
  /** The last whole read, however old. */
  readonly last: Effect.Effect<Screen | undefined>
  /** The last read, if no process has changed the phone since, apart from the latest `ownWrites`. The app itself may have. */
  readonly remembered: (ownWrites?: number) => Effect.Effect<Screen | undefined>
  /** Whether a selector could mean a row that has left a screen's tree by scrolling. */
  readonly scrolledAway: (screen: Screen, selector: Selector) => Effect.Effect<boolean>
  /** Waits out the last read's quiet period. An element that is then found in the same place is known to be still. */
  readonly untilQuiet: InCall<void, never>
  /** The `phoneTime` since which `settled` has seen the screen as it last gave it. */
  readonly stillSince: InCall<number, never>
  /** The size of the app's window, in points. A remembered size that `suits` rejects is read again: the phone may have turned. */
  readonly viewport: (suits: (size: Size) => boolean) => InCall<Size>
  readonly freshViewport: InCall<Size>
  /** The size in points that a picture shows. With `spareQueue`, the saved display size is used if there is one. */
  readonly viewportOf: (picture: Size, spareQueue: boolean) => InCall<Size>
  readonly knownViewport: Effect.Effect<Size | undefined>
  readonly forgetViewport: Effect.Effect<void>
  /** The settings under which WebDriverAgent can reach an element of the last read again. */
  readonly depth: Effect.Effect<Tuning>
  /** Records that an element lies below the default snapshot depth, so that later requests go deeper. */
  readonly noteDeep: Effect.Effect<void>
  readonly forget: Effect.Effect<void>
}

export class ScreenReader extends Effect.Tag("iphone-use/ScreenReader")<ScreenReader, ScreenReaderService>() {}

/** The screen once it has stopped, read as a selector needs: one of the type `ocr` asks for the picture's texts. */
export const stillScreenFor = (selector: Selector): typeof stillScreen =>
  Effect.map(ScreenReader.settled({ ocr: isOcr(selector) || undefined }), ({ screen }) => screen)

/** The screen, once it has stopped. */
export const stillScreen = Effect.map(ScreenReader.settled(), ({ screen }) => screen)
