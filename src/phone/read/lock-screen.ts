import * as Effect from "effect/Effect"
import { noteProgress } from "../../core/call.ts"
import { isUnreadable, SPRINGBOARD } from "../../screen/screen.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { ScreenReader } from "./reader.ts"
import { failAsLocked } from "./source.ts"

/**
 * WebDriverAgent's flag is true under Notification Centre, and false on a phone that was locked when it started. So the
 * screen has the last word: here where there is a doubt, and in every later read of the call. Asked through the session,
 * it also replaces a dead one before a write could be lost to it.
 */
export const requireUnlocked = Effect.fnUntraced(function* (throughSession: boolean) {
  yield* noteProgress(() => ({ countsOnUnlocked: true }))
  if ((yield* read(throughSession ? routes.locked : routes.lockedWithoutSession)) === false)
    return yield* Effect.asVoid((yield* load(LAST_SCREEN))?.locked ? ScreenReader.now : Effect.void)
  const screen = yield* Effect.orElseSucceed(ScreenReader.now, () => undefined)
  if (screen?.app !== SPRINGBOARD || isUnreadable(screen)) return yield* failAsLocked
})
