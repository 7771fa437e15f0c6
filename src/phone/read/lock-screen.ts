import * as Effect from "effect/Effect"
import { noteProgress } from "../../core/call.ts"
import { logged } from "../../core/log.ts"
import { currentPause, liftPause } from "../../owner/pause.ts"
import { isUnreadable, SPRINGBOARD } from "../../screen/screen.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { routes } from "../../wda/routes.ts"
import { read } from "../../wda/wda.ts"
import { ScreenReader } from "./reader.ts"
import { failAsLocked } from "./source.ts"

/**
 * Fails if the phone is locked. WebDriverAgent's flag is wrongly true under Notification Centre, and wrongly false if it started
 * on a locked phone. So the screen decides: here if in doubt, and in every later read of the call. With `throughSession`, the
 * request also replaces a dead session, before a write could fail on it.
 */
export const requireUnlocked = Effect.fnUntraced(function* (throughSession: boolean) {
  yield* noteProgress(() => ({ countsOnUnlocked: true }))
  const before = yield* currentPause
  if ((yield* read(throughSession ? routes.locked : routes.lockedWithoutSession)) === false) {
    if ((yield* load(LAST_SCREEN))?.locked) yield* ScreenReader.now
    // The preview was blanked when the phone was found locked.
    if (before?.reason === "device_locked") yield* logged("show the preview again")(liftPause(({ id }) => id === before.id))
    return
  }
  const screen = yield* Effect.orElseSucceed(ScreenReader.now, () => undefined)
  if (screen?.app !== SPRINGBOARD || isUnreadable(screen)) return yield* failAsLocked
})
