import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { defaulted, optional, text } from "../../core/arguments.ts"
import { InvalidArgument } from "../../core/errors.ts"
import { Flag, List, maybe, maybeTexts, struct } from "../../core/shapes.ts"
import { Desk, ListedPhone, type ReserveError } from "../../phone/desk.ts"
import type { Work } from "../../steps/plan.ts"
import { isSameName } from "../../store/config-file.ts"
import { defineTool } from "../tool.ts"

const PhonesResult = struct(() => ({
  phones: maybe(List(ListedPhone)),
  /** Whether there was a reservation to end. */
  released: maybe(Flag),
  /** `phone` is where this conversation's calls now go. */
  ...maybeTexts("phone", "reserved_until")
}))

/** The phones, or what became of a reservation. */
export type PhonesResult = typeof PhonesResult.Type

export const notOwn = (): InvalidArgument =>
  new InvalidArgument("A conversation can release only its own phone. Leave out name.", { argument_path: "arguments.name" })

/** Lists the phones, or keeps one for this conversation. */
export const phones = defineTool({
  name: "pua_phones",
  description: "List the phones, or reserve one (by name, or any free one) for your later calls. Release it when done.",
  character: "idempotent",
  access: "none",
  despiteReservation: true,
  arguments: struct(() => ({
    action: defaulted(Schema.Literal("list", "reserve", "release"), "list"),
    name: optional(text(200))
  })),
  result: PhonesResult,
  run: ({ action, name }): Work<PhonesResult, ReserveError> =>
    Effect.gen(function* () {
      if (action === "reserve") return yield* Desk.reserve(name)
      if (action === "list") return { phones: yield* Desk.list, phone: yield* Desk.chosen }
      const chosen = yield* Desk.chosen
      if (name !== undefined && !isSameName(chosen, name)) return yield* notOwn()
      return { released: yield* Desk.release, phone: yield* Desk.chosen }
    })
})
