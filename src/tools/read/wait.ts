import * as Effect from "effect/Effect"
import { defaulted, number } from "../../core/arguments.ts"
import { struct } from "../../core/shapes.ts"
import { expectThat, Postcondition } from "../../steps/wait.ts"
import { BriefSelector, flag } from "../fields.ts"
import { defineTool } from "../tool.ts"

/** Waits until a selector matches or, with `gone`, until nothing does. */
export const wait = defineTool({
  name: "pua_wait",
  description: "Wait until a selector matches or, with gone, until nothing does.",
  character: "read_only",
  access: "reads",
  arguments: struct(() => ({ selector: BriefSelector, timeout_seconds: defaulted(number(0, 20), 6), gone: flag() })),
  result: Postcondition,
  inBatch: true,
  inFlow: ({ selector, timeout_seconds, gone }) => ({
    awaits: { want: gone ? "gone" : "in_tree", selector },
    onlyWaits: timeout_seconds
  }),
  run: ({ selector, timeout_seconds, gone }) =>
    Effect.map(
      expectThat(selector, gone ? "gone" : "in_tree", { seconds: timeout_seconds }),
      ({ postcondition }) => postcondition
    )
})
