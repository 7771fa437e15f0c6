import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Diagnosis } from "../../setup/results.ts"
import { defineTool } from "../tool.ts"

const loadActions = Effect.promise(() => import("../../setup/doctor.ts"))

/** Says what set-up lacks on this computer. */
export const doctor = defineTool({
  name: "pua_doctor",
  description: "Say what set-up lacks.",
  character: "read_only",
  access: "none",
  despiteReservation: true,
  arguments: Schema.Struct({}),
  result: Diagnosis,
  review: ({ ok }) => ({ ok }),
  run: () => Effect.flatMap(loadActions, ({ diagnose }) => diagnose)
})
