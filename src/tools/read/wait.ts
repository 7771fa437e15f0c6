import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaulted, number } from "../../core/arguments.ts"
import { waitFor } from "../../steps/wait.ts"
import { BriefSelector, flag } from "../fields.ts"
import { defineTool } from "../tool.ts"

export const wait = defineTool({
  name: "pua_wait",
  description: "Wait until a selector matches or, with gone, until nothing does.",
  character: "read_only",
  access: "reads",
  arguments: Schema.Struct({ selector: BriefSelector, timeout_seconds: defaulted(number(0, 20), 6), gone: flag() }),
  run: ({ selector, timeout_seconds, gone }) =>
    Effect.map(waitFor(selector, gone ? "gone" : "in_tree", timeout_seconds), ({ postcondition }) => postcondition)
})
