import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Option from "effect/Option"
import { randomHex } from "../core/ids.ts"
import type * as Scope from "effect/Scope"
import type { Size } from "../screen/geometry.ts"

export interface KeptFrame extends Size {
  readonly seq: number
  readonly jpeg: Buffer
  /** When the phone last showed this picture. */
  readonly seenAt: number
}

export interface Showing {
  readonly frame?: KeptFrame | undefined
  readonly source?: "stream" | "screenshots"
  /** Why no new frames come. */
  readonly problem?: { readonly code: string; readonly message: string } | undefined
}

/** The preview of one phone. It holds one frame, however slow its viewers are. */
export interface LiveViewService {
  readonly showing: Effect.Effect<Showing>
  /** Records that someone is watching, and starts `capture`. A running one is kept unless `terms` (address, policy, pause) differ. */
  readonly watch: (terms: string, capture: Effect.Effect<void>) => Effect.Effect<void>
  readonly isWatched: Effect.Effect<boolean>
  /** Makes a picture the frame that viewers get. */
  readonly publish: (
    picture: Size & { readonly jpeg: Buffer },
    source: "stream" | "screenshots",
    seenAt: number
  ) => Effect.Effect<void>
  readonly report: (problem: NonNullable<Showing["problem"]>) => Effect.Effect<void>
  /** Drops the frame. `stop` ends the capture too. */
  readonly blank: Effect.Effect<void>
  readonly stop: Effect.Effect<void>
  /** A page that sees this change starts afresh. */
  readonly streamId: Effect.Effect<string>
  readonly renewStreamId: Effect.Effect<void>
  /** The secret that marks a request as the person's, not the agent's. It goes into the served page, and nowhere else. */
  readonly pageKey: Effect.Effect<string>
}

export class LiveView extends Effect.Tag("iphone-use/LiveView")<LiveView, LiveViewService>() {}

const WATCHED_MILLIS = 5000

/** It is made at first use, to spare start-up. The phones of one program share it, so a page can follow its conversation. */
export const makePageKey = (): LiveViewService["pageKey"] => {
  let key: string | undefined
  return Effect.sync(() => (key ??= randomHex(32)))
}

export const makeLiveView = (pageKey: LiveViewService["pageKey"]): Effect.Effect<LiveViewService, never, Scope.Scope> =>
  Effect.map(FiberHandle.make<void, never>(), (running) => {
    let [showing, seq, polledAt]: [Showing, number, number] = [{}, 0, 0]
    let [runningFor, streamId]: ReadonlyArray<string | undefined> = []
    const blank = Effect.sync(() => void (showing = {}))
    const stop = Effect.zipRight(FiberHandle.clear(running), blank)
    return {
      showing: Effect.sync(() => showing),
      watch: Effect.fnUntraced(function* (terms, capture) {
        polledAt = yield* Clock.currentTimeMillis
        if (runningFor !== terms) yield* stop
        runningFor = terms
        if (Option.isNone(FiberHandle.unsafeGet(running))) yield* FiberHandle.run(running, capture)
      }),
      isWatched: Effect.map(Clock.currentTimeMillis, (now) => now - polledAt < WATCHED_MILLIS),
      publish: (picture, source, seenAt) =>
        Effect.sync(() => {
          if (!showing.frame?.jpeg.equals(picture.jpeg)) seq++
          showing = { source, frame: { ...picture, seenAt, seq } }
        }),
      report: ({ code, message }) => Effect.sync(() => void (showing = { ...showing, problem: { code, message } })),
      blank,
      stop,
      streamId: Effect.sync(() => (streamId ??= randomHex(12))),
      renewStreamId: Effect.sync(() => (streamId = undefined)),
      pageKey
    }
  })
