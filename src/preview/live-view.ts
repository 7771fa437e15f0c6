import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Layer from "effect/Layer"
import type { Size } from "../screen/geometry.ts"

export interface KeptFrame extends Size {
  readonly seq: number
  readonly jpeg: Buffer
  /** When the phone last showed this picture. */
  readonly seenAt: number
}

/** What the preview keeps for as long as a runtime lasts. It holds one frame, however slow its viewers are. */
export interface LiveViewState {
  readonly capture: FiberHandle.FiberHandle<void, never>
  /** The phone and the app rules that the capture was started for. */
  terms: string | undefined
  polledAt: number
  seq: number
  frame: KeptFrame | undefined
  source: "stream" | "screenshots" | undefined
  /** Why no new frames come. */
  problem: { readonly code: string; readonly message: string } | undefined
  /** Both are made at first use. */
  streamId: string | undefined
  key: string | undefined
}

export class LiveView extends Context.Tag("iphone-use/LiveView")<LiveView, LiveViewState>() {}

export const layer: Layer.Layer<LiveView> = Layer.scoped(
  LiveView,
  Effect.map(FiberHandle.make<void, never>(), (capture) => ({
    capture,
    terms: undefined,
    polledAt: 0,
    seq: 0,
    frame: undefined,
    source: undefined,
    problem: undefined,
    streamId: undefined,
    key: undefined
  }))
)
