import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaulted, integer } from "../../core/arguments.ts"
import type { ReadError, StaleObservation } from "../../core/errors.ts"
import { saveSightings } from "../../phone/read/last-screen.ts"
import { matchesOn } from "../../phone/target/lookup.ts"
import type { PhoneContext } from "../../phone/conversation.ts"
import { keptChanging } from "../../phone/target/miss.ts"
import { UNREADABLE } from "../../phone/read/observation.ts"
import { settledScreen } from "../../phone/read/settle.ts"
import { type DescribedElement, describeElement } from "../../screen/outline/node-view.ts"
import { drawnLines, isUnreadable } from "../../screen/screen.ts"
import { FullSelector } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** What a selector matches, in document order. */
export interface FindResult {
  /** How many there are, listed or not. */
  readonly matches: number
  readonly elements: ReadonlyArray<DescribedElement>
  readonly truncated: boolean
  readonly warnings?: ReadonlyArray<string>
}

export const find = defineTool({
  name: "pua_find",
  description: "List what matches a selector, off screen too, with refs and rects.",
  character: "read_only",
  access: "reads",
  arguments: Schema.Struct({ selector: FullSelector, limit: defaulted(integer(1, 30), 10) }),
  run: ({ selector, limit }): Effect.Effect<FindResult, ReadError | StaleObservation, PhoneContext> =>
    Effect.gen(function* () {
      const { screen } = yield* settledScreen()
      const matches = yield* matchesOn(screen, selector)
      if (matches === undefined) return yield* keptChanging("The screen kept changing while it was searched.")
      const first = selector.index ?? 0
      const listed = matches.slice(first, selector.index === undefined ? limit : first + 1)
      const lines = new Set([...drawnLines(screen), ...listed.flatMap((node) => screen.lineOf(node) ?? [])])
      if (listed.length > 0) yield* saveSightings(screen, [...lines])
      return {
        matches: matches.length,
        elements: listed.map((node, at) => describeElement(screen, node, first + at)),
        truncated: selector.index === undefined && matches.length > limit,
        ...(isUnreadable(screen) && { warnings: [UNREADABLE] })
      }
    }).pipe(Effect.retry({ while: (error) => error._tag === "StaleObservation", times: 2 }))
})
