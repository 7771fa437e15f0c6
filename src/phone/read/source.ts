import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Call } from "../../core/call.ts"
import { InvalidResponse, PhoneLocked, type ReadError, ResponseTooLarge, type StateUnavailable } from "../../core/errors.ts"
import { beginPause } from "../../owner/pause.ts"
import { requireAllowedApp } from "../../owner/policy.ts"
import { area, sameSize, type Size } from "../../screen/geometry.ts"
import type { Tree } from "../../screen/tree/node.ts"
import { parseSource } from "../../screen/tree/parse.ts"
import { isLockScreen, isUnreadable, type Screen, toScreen } from "../../screen/screen.ts"
import type { Store } from "../../store/store.ts"
import { noteSlow, readJournal } from "../../wda/journal.ts"
import { isRealApp, isRefusal, read } from "../../wda/client.ts"
import { type AppLessons, lessonsOf, noteApp, readLessons } from "../../wda/lessons.ts"
import { routes } from "../../wda/routes.ts"
import { DEFAULT_DEPTH, type Limits, type Tuning } from "../../wda/session.ts"
import { displaySize, foregroundApp, freshViewport, rememberViewport } from "./viewport.ts"
import { saveLastScreen } from "./last-screen.ts"
import { Memory, type PhoneContext } from "../conversation.ts"

/** iOS fails a snapshot that is asked to go any deeper. */
export const DEEPEST = 62

export interface ReadOptions {
  /** Ask for WebDriverAgent's verdict on every node, at one more call to the app for each. */
  readonly visibility?: boolean | undefined
  /** A read that these cut short is shown, but never acted on. */
  readonly limits?: Limits | undefined
}

const reachesDepth = (tree: Tree, limit: number): boolean => tree.nodes.some((node) => node.depth >= limit - 1)

/** Whether there may be more below what could be read. */
export const isCutByDepth = (screen: Screen): boolean => reachesDepth(screen.tree, DEEPEST)

/** Whether what a read lacks is really not there. */
export const provesAbsence = (screen: Screen): boolean => !isUnreadable(screen) && !isCutByDepth(screen)

/** The settings under which a lookup sees all that a read did. */
export const depthFor = (screen: Screen): Tuning =>
  reachesDepth(screen.tree, DEFAULT_DEPTH) ? { snapshotMaxDepth: DEEPEST } : {}

/** The settings under which WebDriverAgent can reach an element of the last read again. */
export const depthOfLastRead: Effect.Effect<Tuning, never, Memory> = Effect.map(Memory, ({ deep }) =>
  deep ? { snapshotMaxDepth: DEEPEST } : {}
)

export const failAsLocked = Effect.zipRight(
  Effect.ignore(beginPause("device_locked", "tool")),
  Effect.suspend(() => new PhoneLocked("The phone is locked."))
)

/** A locked phone can fail its reads. */
const failIfLocked = Effect.flatMap(
  Effect.orElseSucceed(read(routes.lockedWithoutSession), () => false),
  (locked) => (locked === true ? failAsLocked : Effect.void)
)

const readTree = (tuning: Tuning, visibility: boolean): Effect.Effect<Tree, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const query = `format=xml&excluded_attributes=${visibility ? "" : "visible,"}accessible`
    const source = yield* read(routes.source, { query, tuning }).pipe(
      // Only a read that was sent and ran out of time speaks against the page.
      Effect.tapErrorTag("PuaTimeout", (error) => (visibility || "runner_hung" in error.details ? Effect.void : noteSlow(true))),
      Effect.tapError((error) => (isRefusal(error) ? failIfLocked : Effect.void))
    )
    return yield* Effect.mapError(parseSource(source), ({ reason, message }) =>
      reason === "too_large"
        ? new ResponseTooLarge(`The page source is refused: ${message}.`)
        : new InvalidResponse(`The page source is not XML: ${message}`)
    )
  })

/** The root's size is the viewport's, unless it has none or its windows lie across it, as some apps' do after a turn. */
const viewportOf = ({ application }: Tree): Effect.Effect<Size, ReadError, PhoneContext> => {
  const rect = application?.rect
  const turned =
    rect !== undefined &&
    application?.children.some(
      (window) => !sameSize(window.rect, rect) && sameSize(window.rect, { width: rect.height, height: rect.width })
    )
  return rect === undefined || area(rect) <= 0 || turned ? freshViewport : rememberViewport(rect)
}

const readWholeTree = ({ visibility = false }: ReadOptions): Effect.Effect<Tree, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const memory = yield* Memory
    const { deep } = memory
    const first = yield* readTree({ snapshotMaxDepth: deep ? DEEPEST : undefined }, visibility)
    const cut = reachesDepth(first, DEFAULT_DEPTH)
    memory.deep = cut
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
  // A timeout is put down to its app with the next request, which may make it the second.
  if (!suspects.some(isTooSlow) && !(slow && stalls !== undefined)) return undefined
  const app = yield* foregroundApp
  return isTooSlow(yield* lessonsOf(app)) ? app : undefined
})

/** A read of this many nodes takes seconds. */
const HEAVY = { nodes: 1000, millis: 1500 }

const readAnew = Effect.fnUntraced(function* (options: ReadOptions) {
  const { limits, visibility = false } = options
  const startedAt = yield* Clock.currentTimeMillis
  const tree = yield* limits === undefined ? readWholeTree(options) : readTree(limits, visibility)
  const slow = !visibility && (yield* Clock.currentTimeMillis) - startedAt >= HEAVY.millis
  const app = isRealApp(tree.bundleId) ? tree.bundleId : yield* foregroundApp
  if (slow || tree.nodes.length >= HEAVY.nodes) yield* noteApp(app, { heavy: true })
  if (limits === undefined && (yield* lessonsOf(app)).timeouts) yield* noteApp(app, { timeouts: 0 })
  return toScreen(tree, yield* viewportOf(tree), app)
})

const NO_TREE: Tree = { nodes: [], application: undefined, bundleId: undefined }

/** Reads the page source as it is now, moving or not. */
export const readScreen = (options: ReadOptions = {}): Effect.Effect<Screen, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const { limits } = options
    const skipped = limits === undefined ? yield* appTooSlow : undefined
    const screen: Screen =
      skipped === undefined
        ? yield* readAnew(options)
        : { ...toScreen(NO_TREE, (yield* displaySize) ?? (yield* freshViewport), skipped), unread: true }
    yield* requireAllowedApp(screen.app)
    if (limits === undefined) {
      const { writes, slow } = yield* readJournal
      if (slow) yield* noteSlow(false)
      const memory = yield* Memory
      memory.last = { screen, writes }
      yield* saveLastScreen(screen, writes)
    }
    return (yield* Call).countsOnUnlocked && isLockScreen(screen) ? yield* failAsLocked : screen
  })

/** The last read, if no process has changed the phone since, apart from the latest `ownWrites`. The app itself still may have. */
export const rememberedScreen = (ownWrites = 0): Effect.Effect<Screen | undefined, StateUnavailable, Memory | Store> =>
  Effect.zipWith(Memory, readJournal, ({ last }, journal) =>
    last?.writes === journal.writes - ownWrites && (ownWrites > 0 || !journal.unsettled) ? last.screen : undefined
  )
