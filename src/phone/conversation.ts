import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import type { Size } from "../screen/geometry.ts"
import type { Selector } from "../screen/match/match.ts"
import type { ScreenNode } from "../screen/tree/node.ts"
import type { Screen } from "../screen/screen.ts"
import type { Processes } from "../core/processes.ts"
import type { RunnerBackend } from "../setup/backends/backend.ts"
import type { WdaContext } from "../wda/client.ts"
import type { LiveView } from "../preview/live-view.ts"

/** A selector, and what it turned out to mean. */
export interface Resolved {
  readonly selector: Selector
  readonly screen: Screen
  readonly node: ScreenNode
}

/** A call that succeeded, in words that will hold on another day. It is plain data, and keeps no screen alive. */
export interface RecordedStep {
  readonly op: string
  readonly args: Readonly<Record<string, unknown>>
  /** Why it may not replay as it ran. */
  readonly warnings: ReadonlyArray<string>
}

/** The latest steps, which a flow can be made of. */
export interface Recording {
  steps: Array<RecordedStep>
  /** How many there have been since the last save, those that had to make room included. */
  unsaved: number
  /** Typing that becomes a step once a continuation has finished it. */
  unfinished?: RecordedStep | undefined
  /** A step changed the phone and then failed, so the next one may lack what led to it. */
  gap?: boolean
}

/** What one runtime remembers between calls. Calls take turns, so nothing changes it concurrently. */
export interface Recollection {
  /** The last whole read, and how many writes the phone had had by then. */
  last: { readonly screen: Screen; readonly writes: number } | undefined
  /** Until this `phoneTime`, finding something where the last read had it does not show that it is at rest. */
  quietAt: number
  viewport: { readonly size: Size; readonly at: number } | undefined
  /** The outline that the caller has, which a diff is made against. */
  shown: { readonly lines: ReadonlyArray<string>; readonly note: string } | undefined
  /** The number of writes after which two screenshots in a row agreed. */
  pictureSettledAt: number | undefined
  /** The latest observations, by id. */
  readonly observations: Map<string, { readonly app: string; readonly viewport: Size }>
  /** The last tree did not fit the default depth. */
  deep: boolean
  /** The selectors that the running step has resolved. */
  resolved: Array<Resolved>
  /** The alert button that the running step has pressed. */
  answered: string | undefined
  recording: Recording
}

export class Memory extends Context.Tag("iphone-use/Memory")<Memory, Recollection>() {}

export const blankMemory = (): Recollection => ({
  last: undefined,
  quietAt: 0,
  viewport: undefined,
  shown: undefined,
  pictureSettledAt: undefined,
  observations: new Map(),
  deep: false,
  resolved: [],
  answered: undefined,
  recording: { steps: [], unsaved: 0 }
})

export const layer: Layer.Layer<Memory> = Layer.sync(Memory, blankMemory)

/** Everything that a step on the phone needs. The pipeline provides it. */
export type PhoneContext = WdaContext | Memory | LiveView | Processes | RunnerBackend
