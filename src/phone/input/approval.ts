// The reads that judging a touch needs, and asking the owner about one that is held.
import * as Effect from "effect/Effect"
import { progress } from "../../core/call.ts"
import type { ToolError } from "../../core/errors.ts"
import { loggedOr } from "../../core/log.ts"
import { phoneTime, restUntil } from "../../core/pace.ts"
import type { AlertText } from "../../core/shapes.ts"
import { type HeldControl, liveHolds, spendApproval } from "../../owner/approvals.ts"
import { answerMayWait, heldAnswer, heldReturn } from "../../owner/holds/held.ts"
import { Policy } from "../../owner/policy.ts"
import { round, type Size } from "../../screen/geometry.ts"
import { type Screen, toScreen } from "../../screen/screen.ts"
import { type Hold, LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { foregroundApp } from "../../wda/active-apps.ts"
import { readJournal } from "../../wda/journal.ts"
import { lessonsOf } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { capture } from "../read/capture.ts"
import { cutToWindow, maySavePicture, toJpeg } from "../read/picture.ts"
import { QUIET_MILLIS } from "../read/quiet.ts"
import { ScreenReader, stillScreen } from "../read/reader.ts"
import { NO_TREE } from "../read/source.ts"
import { focusedElement } from "../target/lookup.ts"

/** A read by the same call that is no older than this, with no write after it, is the screen as it is now. */
const FRESH_MILLIS = 2000

const justRead = Effect.gen(function* () {
  const { lastRead } = yield* progress
  const isFresh = lastRead?.writes === (yield* readJournal).writes && (yield* phoneTime) - lastRead.at < FRESH_MILLIS
  return isFresh ? yield* ScreenReader.last : undefined
})

/** The tree cannot be had, although the phone can be touched. The advice for these errors is to use coordinates. */
const hasNoTree = (error: ToolError): boolean =>
  isRefusal(error) ||
  error._tag === "ResponseTooLarge" ||
  error._tag === "InvalidResponse" ||
  error._tag === "ForegroundUnavailable"

const readIfAble = Effect.catchIf(stillScreen, hasNoTree, () => Effect.succeed(undefined))

/** The screen as it is now. It is `undefined` or unreadable where the app has no tree, or reading it would block the phone. */
export const screenToJudge = Effect.gen(function* () {
  const fresh = yield* justRead
  if (fresh !== undefined) return fresh
  // A read of this very screen has run out of time. Another would queue behind it, and keep the touch waiting too.
  if ((yield* readJournal).slow) return undefined
  const screen = yield* readIfAble
  if (screen !== undefined) return screen
  // A snapshot can fail once.
  yield* restUntil((yield* phoneTime) + QUIET_MILLIS)
  return yield* readIfAble
})

/** What the picture shows, where `screenToJudge` gave nothing. */
export const pictureToJudge = Effect.fnUntraced(function* (viewport: Size) {
  return yield* ScreenReader.withoutTree((yield* load(LAST_SCREEN))?.app ?? "unknown", viewport)
})

/** Some apps take 20 s to fail a screenshot, and the owner can answer without one. */
const PICTURE_SECONDS = 3
const PICTURE_WIDTH = 600

const pictureOf = Effect.fnUntraced(
  function* ({ app, place }: HeldControl) {
    if (!(yield* maySavePicture) || (yield* lessonsOf(app)).screenshots_fail) return undefined
    const whole = yield* capture(PICTURE_SECONDS)
    const { png, width, height } = place === undefined ? whole : yield* cutToWindow(whole, place.viewport)
    const scale = Math.min(1, PICTURE_WIDTH / Math.min(width, height))
    return yield* toJpeg(png, { width: round(width * scale), height: round(height * scale) })
  },
  loggedOr("take a hold's picture", undefined)
)

/** Fails unless the owner has approved what is held, if anything is. */
export const requireApproval = Effect.fnUntraced(function* (held: HeldControl | undefined) {
  if (held !== undefined) yield* spendApproval(held, pictureOf(held))
})

/** Fails if Return, in the field that has the focus, waits for the owner. The focus is asked for only if that could be so. */
export const approveReturnOn = Effect.fnUntraced(function* (screen: Screen) {
  const policy = yield* Policy
  if (heldReturn(screen, policy) !== undefined) yield* requireApproval(heldReturn(screen, policy, yield* focusedElement))
})

/** Fails if an alert's button waits for the owner. An approval covers the page below too, so that is read if it may. */
export const approveAnswer = Effect.fnUntraced(function* (alert: AlertText, button: string) {
  const policy = yield* Policy
  if (!answerMayWait(alert, button, policy)) return
  const screen = (yield* screenToJudge) ?? toScreen(NO_TREE, { width: 0, height: 0 }, yield* foregroundApp)
  yield* requireApproval(heldAnswer(alert, button, screen, policy))
})

/**
 * Judges a touch on a screen that cannot be read. That does not prove that a held control has gone, so the touch waits if one
 * was there at the last whole read, or `hasHold`. The owner then answers by the picture alone.
 */
export const approveUnseen = Effect.fnUntraced(function* (heldBefore: HeldControl | undefined, hasHold: (hold: Hold) => boolean) {
  const app = (yield* load(LAST_SCREEN))?.app
  const held = heldBefore ?? (yield* liveHolds).find((hold) => hold.app === app && hasHold(hold))
  if (held === undefined) return
  const { app_name, label, control, place } = held
  yield* requireApproval({ app: held.app, app_name, label, control, place, page: "unreadable" })
})
