import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type { Selector } from "../../screen/match/match.ts"
import type { Screen } from "../../screen/screen.ts"
import type { ScreenNode } from "../../screen/tree/node.ts"

/** A selector, and what it turned out to mean. */
export interface Resolved {
  readonly selector: Selector
  readonly screen: Screen
  readonly node: ScreenNode
}

/** What a step's arguments meant on the screen: a node, or the button of an alert. */
export type Meaning = Resolved | { readonly button: string }

/** Tells the running step what its selectors matched, so that it can be recorded with selectors that can be replayed. */
export class OnMeaning extends Context.Reference<OnMeaning>()("iphone-use/OnMeaning", {
  defaultValue: (): ((meaning: Meaning) => void) => () => {}
}) {}

export const noteMeaning = (meaning: Meaning): Effect.Effect<void> => Effect.map(OnMeaning, (listen) => listen(meaning))
