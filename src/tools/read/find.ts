import * as Effect from "effect/Effect"
import { defaulted, integer } from "../../core/arguments.ts"
import { Count, DescribedElement, Flag, List, maybe, OneOf, struct, Texts } from "../../core/shapes.ts"
import { saveSightings } from "../../phone/read/last-screen.ts"
import { caveatsOf, evidenceOf } from "../../phone/read/observation.ts"
import { stillScreenFor } from "../../phone/read/reader.ts"
import { matchesOn } from "../../phone/target/lookup.ts"
import { keptChanging } from "../../phone/target/miss.ts"
import { describeElement } from "../../screen/outline/node-view.ts"
import { drawnLines } from "../../screen/screen.ts"
import { FullSelector } from "../fields.ts"
import { defineTool } from "../tool.ts"

const FindResult = struct(() => ({
  /** How many there are, listed or not. */
  matches: Count,
  elements: List(DescribedElement),
  truncated: Flag,
  evidence: maybe(OneOf("picture")),
  warnings: maybe(Texts)
}))

/** What a selector matches, in document order. */
export type FindResult = typeof FindResult.Type

/** Lists what matches a selector, off screen too. */
export const find = defineTool({
  name: "pua_find",
  description: "List what matches a selector, off screen too, with refs and rects.",
  character: "read_only",
  access: "reads",
  arguments: struct(() => ({ selector: FullSelector, limit: defaulted(integer(1, 30), 10) })),
  result: FindResult,
  run: Effect.fnUntraced(
    function* ({ selector, limit }) {
      const screen = yield* stillScreenFor(selector)
      const matches = yield* matchesOn(screen, selector)
      if (matches === undefined) return yield* keptChanging("The screen kept changing while it was searched.")
      const first = selector.index ?? 0
      const listed = matches.slice(first, selector.index === undefined ? limit : first + 1)
      const lines = new Set([...drawnLines(screen), ...listed.flatMap((node) => screen.lineOf(node) ?? [])])
      if (listed.length > 0) yield* saveSightings(screen, [...lines])
      const warnings = caveatsOf(screen)
      return {
        matches: matches.length,
        elements: listed.map((node, at) => describeElement(screen, node, first + at)),
        truncated: selector.index === undefined && matches.length > limit,
        ...evidenceOf(listed),
        ...(warnings.length > 0 && { warnings })
      }
    },
    Effect.retry({ while: (error) => error._tag === "StaleObservation", times: 2 })
  )
})
