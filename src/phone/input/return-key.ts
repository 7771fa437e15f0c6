import * as Effect from "effect/Effect"
import { spendApproval } from "../../owner/approvals.ts"
import { heldTarget } from "../../owner/holds.ts"
import { Policy } from "../../owner/policy.ts"
import { centre } from "../../screen/geometry.ts"
import { buttonsIn } from "../../screen/tree/node.ts"
import { stillScreen } from "../read/reader.ts"
import { typeKeys } from "./keyboard.ts"

/** Return can be labelled "Send", which the owner may have asked to hold. */
const approveReturn = Effect.gen(function* () {
  const policy = yield* Policy
  if (!policy.hold_labels?.length) return
  const screen = yield* stillScreen
  const { keyboard } = screen.layout
  for (const key of keyboard === undefined ? [] : buttonsIn(keyboard.node)) {
    const held = heldTarget(screen, key, centre(key.rect), policy)
    if (held !== undefined) yield* spendApproval(held)
  }
})

export const pressReturn = Effect.zipRight(approveReturn, typeKeys("\n"))
