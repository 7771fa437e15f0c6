import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defineTool } from "../tool.ts"

export const doctor = defineTool({
  name: "pua_doctor",
  description: "Say what set-up lacks.",
  character: "read_only",
  access: "none",
  arguments: Schema.Struct({}),
  run: () =>
    Effect.flatMap(
      Effect.promise(() => import("../../setup/doctor.ts")),
      ({ diagnose }) => diagnose
    )
})
