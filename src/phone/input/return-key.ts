import * as Effect from "effect/Effect"
import { RETURN } from "../../owner/holds/held.ts"
import { showsNothing } from "../../screen/screen.ts"
import { approveReturnOn, approveUnseen, screenToJudge } from "./approval.ts"
import { typeKeys } from "./keyboard.ts"

/** Fails if Return waits for the owner: it would submit a form that pays or erases, or its key is in `hold_labels`. */
export const approveReturn = Effect.flatMap(screenToJudge, (screen) =>
  screen === undefined || showsNothing(screen)
    ? approveUnseen(undefined, ({ label }) => label === RETURN)
    : approveReturnOn(screen)
)

export const pressReturn = Effect.zipRight(approveReturn, typeKeys("\n"))
