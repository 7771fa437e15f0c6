// What an app has left behind: its log and its crash reports. Nothing of another app's is given out.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { requireNotPaused } from "../owner/pause.ts"
import { requireAllowedApp } from "../owner/policy.ts"
import { managerInUse, wayTo } from "../setup/backends/abilities.ts"
import { crashIn } from "./crashes.ts"
import type { Crash } from "./results.ts"

const mayRead = (bundleId: string) => Effect.zipRight(requireAllowedApp(bundleId), requireNotPaused)

/** The lines that an app has logged in the last so many seconds, oldest first. */
export const logOf = Effect.fnUntraced(function* (bundleId: string, seconds: number) {
  yield* mayRead(bundleId)
  const log = yield* wayTo(yield* managerInUse, "logs")
  // The owner may have paused while it was read.
  return yield* Effect.zipLeft(log(bundleId, seconds), requireNotPaused)
})

const CRASHES_GIVEN = 3

/** Copying a report from a phone takes about two seconds, and only its content says whose it is. */
const SEARCH_MILLIS = 20_000

/** An app's newest crashes in the last so many seconds, each with its report. `complete` says that no report was left unread. */
export const crashesOf = Effect.fnUntraced(function* (bundleId: string, seconds: number) {
  yield* mayRead(bundleId)
  const now = yield* Clock.currentTimeMillis
  const list = yield* wayTo(yield* managerInUse, "crashes")
  const since = now - seconds * 1000
  const crashes: Array<{ readonly crash: Crash; readonly report: string }> = []
  for (const fetch of yield* list(bundleId, since)) {
    if (crashes.length === CRASHES_GIVEN || (yield* Clock.currentTimeMillis) - now > SEARCH_MILLIS)
      return { crashes, complete: false }
    const report = yield* fetch
    const crash = crashIn(report, bundleId)
    // A report is written some seconds after its crash, so the file's time is not enough.
    if (crash !== undefined && !(Date.parse(crash.at ?? "") < since)) crashes.push({ crash, report })
  }
  return { crashes, complete: true }
}, Effect.scoped)
