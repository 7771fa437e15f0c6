import * as Effect from "effect/Effect"
import { Call } from "../../core/call.ts"
import { isUnreadable, SPRINGBOARD } from "../../screen/screen.ts"
import { read } from "../../wda/client.ts"
import { routes } from "../../wda/routes.ts"
import { loadLastScreen } from "./last-screen.ts"
import { failAsLocked, readScreen } from "./source.ts"

/**
 * WebDriverAgent's flag is true under Notification Centre, and false on a phone that was locked when it started. So the
 * screen has the last word: here where there is a doubt, and in every later read of the call. Asked through the session,
 * it also replaces a dead one before a write could be lost to it.
 */
export const requireUnlocked = Effect.fnUntraced(function* (throughSession: boolean) {
  const call = yield* Call
  call.countsOnUnlocked = true
  if ((yield* read(throughSession ? routes.locked : routes.lockedWithoutSession)) === false)
    return yield* Effect.asVoid((yield* loadLastScreen)?.locked ? readScreen() : Effect.void)
  const screen = yield* Effect.orElseSucceed(readScreen(), () => undefined)
  if (screen?.app !== SPRINGBOARD || isUnreadable(screen)) return yield* failAsLocked
})
