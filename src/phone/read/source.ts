import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { progress } from "../../core/call.ts"
import { InvalidResponse, PhoneLocked, ResponseTooLarge } from "../../core/errors.ts"
import { logged } from "../../core/log.ts"
import { beginPause } from "../../owner/pause.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { isLockScreen, isUnreadable, type Screen, SPRINGBOARD, toScreen } from "../../screen/screen.ts"
import { concealSecrets } from "../../screen/secrets/conceal.ts"
import { fromWindowCorner, insetOf, withWidgetsPlaced } from "../../screen/tree/frames.ts"
import type { Tree } from "../../screen/tree/node.ts"
import { parseSource } from "../../screen/tree/parse.ts"
import type { AppLessons } from "../../store/files.ts"
import { foregroundApp, isRealApp } from "../../wda/active-apps.ts"
import { noteInJournal, readJournal } from "../../wda/journal.ts"
import { lessonsOf, noteApp, readLessons } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import { DEFAULT_DEPTH, type Tuning } from "../../wda/session.ts"
import { read } from "../../wda/wda.ts"
import { displaySize, fillsDisplay } from "./display.ts"
import { saveLastScreen } from "./last-screen.ts"
import { known, remember } from "./reader-state.ts"
import type { ReadOptions } from "./reader.ts"
import { readViewport, viewportOfTree } from "./viewport.ts"

/** iOS fails a snapshot that is asked to go any deeper. */
export const DEEPEST = 62

const reachesDepth = (tree: Tree, limit: number): boolean => tree.nodes.some((node) => node.depth >= limit - 1)

/** Whether there may be more below what could be read. */
export const isCutByDepth = (screen: Screen): boolean => reachesDepth(screen.tree, DEEPEST)

/** Whether what a read lacks is really not there. OCR can miss a text, so a picture never shows that. */
export const provesAbsence = (screen: Screen): boolean =>
  !isUnreadable(screen) && !isCutByDepth(screen) && (screen.picture === undefined || screen.picture.failure !== undefined)

/** The settings under which a lookup sees all that a read did. */
export const depthFor = (screen: Screen): Tuning =>
  reachesDepth(screen.tree, DEFAULT_DEPTH) ? { snapshotMaxDepth: DEEPEST } : {}

/** The same for the last read. */
export const knownDepth = Effect.map(known, ({ deep }): Tuning => (deep ? { snapshotMaxDepth: DEEPEST } : {}))

export const failAsLocked = Effect.zipRight(
  logged("blank the preview")(beginPause("device_locked", "tool")),
  Effect.suspend(() => new PhoneLocked("The phone is locked."))
)

/** A locked phone can refuse a read, so this checks whether that was the cause. */
const failIfLocked = Effect.flatMap(
  Effect.orElseSucceed(read(routes.lockedWithoutSession), () => false),
  (locked) => (locked === true ? failAsLocked : Effect.void)
)

const readTree = Effect.fnUntraced(function* (tuning: Tuning, visibility: boolean) {
  const query = `format=xml&excluded_attributes=${visibility ? "" : "visible,"}accessible`
  const source = yield* read(routes.source, { query, tuning }).pipe(
    // Mark the page as slow only if an ordinary read timed out, not one with `visibility` or one behind a stuck queue.
    Effect.tapErrorTag("PuaTimeout", ({ runner_hung }) =>
      visibility || runner_hung !== undefined ? Effect.void : noteInJournal({ slow: true })
    ),
    Effect.tapError((error) => (isRefusal(error) ? failIfLocked : Effect.void))
  )
  return yield* Effect.mapError(parseSource(source), ({ reason, message }) =>
    reason === "too_large"
      ? new ResponseTooLarge(`The page source is refused: ${message}.`)
      : new InvalidResponse(`The page source is not XML: ${message}`)
  )
})

const readWholeTree = Effect.fnUntraced(function* (visibility: boolean) {
  const { deep } = yield* known
  const first = yield* readTree({ snapshotMaxDepth: deep ? DEEPEST : undefined }, visibility)
  const cut = reachesDepth(first, DEFAULT_DEPTH)
  yield* remember({ deep: cut })
  return cut && !deep ? yield* readTree({ snapshotMaxDepth: DEEPEST }, visibility) : first
})

/** An app whose reads have twice run out of time is left unread for this long. */
const UNREAD_MILLIS = 600_000

/** The app in front, if it is known to be too slow to read. Another try would block the phone, screenshots included. */
export const appTooSlow = Effect.gen(function* () {
  const now = yield* Clock.currentTimeMillis
  const isTooSlow = ({ timeouts = 0, timed_out_at = 0 }: AppLessons): boolean =>
    timeouts >= 2 && now - timed_out_at < UNREAD_MILLIS
  const { slow, stalls } = yield* readJournal
  const suspects = Object.values((yield* readLessons).apps)
  // The latest timeout is recorded against its app only at the next request, and could be that app's second.
  if (!suspects.some(isTooSlow) && !(slow && stalls !== undefined)) return undefined
  const app = yield* foregroundApp
  return isTooSlow(yield* lessonsOf(app)) ? app : undefined
})

/** An app counts as heavy once a read has this many nodes, or takes this long. */
const HEAVY = { nodes: 1000, millis: 1500 }

const readAnew = Effect.fnUntraced(function* ({ limits, visibility = false }: ReadOptions) {
  const startedAt = yield* Clock.currentTimeMillis
  const tree = yield* limits === undefined ? readWholeTree(visibility) : readTree(limits, visibility)
  const slow = !visibility && (yield* Clock.currentTimeMillis) - startedAt >= HEAVY.millis
  const app = isRealApp(tree.bundleId) ? tree.bundleId : yield* foregroundApp
  if (slow || tree.nodes.length >= HEAVY.nodes) yield* noteApp(app, { heavy: true })
  if (limits === undefined && (yield* lessonsOf(app)).timeouts) yield* noteApp(app, { timeouts: 0 })
  const [viewport, inset] = [yield* viewportOfTree(tree), insetOf(tree)]
  // An app that fills the display is away from its corner only while it slides in.
  const windowed = inset === undefined || (yield* fillsDisplay(viewport)) ? tree : fromWindowCorner(tree, inset)
  return concealSecrets(toScreen(app === SPRINGBOARD ? withWidgetsPlaced(windowed) : windowed, viewport, app))
})

export const NO_TREE: Tree = { nodes: [], application: undefined, bundleId: undefined }

/** Reads the page source as it is now, moving or not. */
export const readScreen = Effect.fnUntraced(function* (options: ReadOptions = {}) {
  const { limits } = options
  const skipped = limits === undefined ? yield* appTooSlow : undefined
  const screen: Screen =
    skipped === undefined
      ? yield* readAnew(options)
      : { ...toScreen(NO_TREE, (yield* displaySize) ?? (yield* readViewport), skipped), unread: true }
  yield* requireAllowedApp(screen.app)
  if (limits === undefined) {
    const { writes, slow } = yield* readJournal
    if (slow) yield* noteInJournal({ slow: undefined })
    yield* remember({ last: { screen, writes } })
    yield* saveLastScreen(screen, writes)
  }
  return (yield* progress).countsOnUnlocked && isLockScreen(screen) ? yield* failAsLocked : screen
})
