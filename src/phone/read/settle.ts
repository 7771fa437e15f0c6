import * as Effect from "effect/Effect"
import { hasTimeFor } from "../../core/call.ts"
import { BETWEEN_LOOKS, phoneTime, restUntil } from "../../core/pace.ts"
import { Settings } from "../../core/settings.ts"
import { wentFullWay } from "../../screen/lists/join.ts"
import { isStill, isUnchanged, looksMidTransition, movements } from "../../screen/motion.ts"
import { isSparse } from "../../screen/picture/sparse.ts"
import { hasPictureTexts, isUnreadable, type Screen } from "../../screen/screen.ts"
import { LAST_SCREEN } from "../../store/files.ts"
import { load } from "../../store/store.ts"
import { noteInJournal, readJournal } from "../../wda/journal.ts"
import { lessonsOf, noteApp, noteAssumption } from "../../wda/lessons.ts"
import { tune } from "../../wda/wda.ts"
import { capture, lookAlike, stillPicture } from "./capture.ts"
import { askWhatIsInFront } from "./front.ts"
import { isAskedFor } from "./last-screen.ts"
import { readPicture } from "./ocr.ts"
import { COAST_MILLIS, QUIET_MILLIS, lastWriteEndedAt, untilQuiet } from "./quiet.ts"
import { known, remember } from "./reader-state.ts"
import type { SettledScreen, SettleOptions } from "./reader.ts"
import { knownDepth, readScreen } from "./source.ts"

/** Some apps take 20 s to fail a screenshot. */
const CLOCK_SECONDS = 3

/** On phones, pictures that agreed for this long were never premature. The read and one more picture follow. */
const STILL_FRAMES_MILLIS = 300

/** In an app that is slow to read, waits for stillness by screenshots. The picture can later prove that nothing moved. */
const waitByPictures = Effect.fnUntraced(function* (quietMillis: number) {
  const app = (yield* readJournal).opens || (yield* load(LAST_SCREEN))?.app
  const { heavy, screenshots_fail } = yield* lessonsOf(app)
  if (app === undefined || !heavy || screenshots_fail) return undefined
  return yield* stillPicture(Math.min(quietMillis, STILL_FRAMES_MILLIS), CLOCK_SECONDS).pipe(
    Effect.map(({ picture, settled }) => (settled ? picture : undefined)),
    Effect.catchAll((error) =>
      Effect.as(error._tag === "PuaTimeout" ? noteApp(app, { screenshots_fail: true }) : Effect.void, undefined)
    )
  )
})

/**
 * Reads the tree once it has stopped after the last write, whichever process made that. WebDriverAgent's own wait is
 * never used: after a drag it runs its full two seconds.
 */
const readStillTree = Effect.fnUntraced(function* (options: SettleOptions) {
  const { dragged, flung = false, confirms = false, limits } = options
  const scrolled = flung || dragged !== undefined
  const { last } = yield* known
  const journal = yield* readJournal
  const before =
    journal.unsettled && limits === undefined && last?.writes === journal.writes - 1
      ? (last.screen.asRead ?? last.screen)
      : undefined
  const writeEnded = yield* lastWriteEndedAt
  const quietMillis = writeEnded === undefined || scrolled ? BETWEEN_LOOKS : QUIET_MILLIS
  // Reading sooner would mostly catch a transition. If the page is unchanged after this wait, one read is enough.
  if (writeEnded !== undefined) {
    // A gesture's settings are put back while there is nothing else to do.
    yield* tune(limits ?? (yield* knownDepth))
    yield* restUntil(writeEnded + (dragged === undefined ? QUIET_MILLIS : 0) + (yield* Settings).pauseSeconds * 1000)
  }
  const picture = writeEnded === undefined ? undefined : yield* waitByPictures(quietMillis)
  const look = Effect.gen(function* () {
    const screen = yield* readScreen(options)
    const now = picture && (yield* Effect.orElseSucceed(capture(CLOCK_SECONDS), () => undefined))
    return { screen, pictured: picture !== undefined && now !== undefined && (yield* lookAlike(picture, now)) }
  })
  const isAtRest = ({ screen, pictured }: Effect.Effect.Success<typeof look>, nth: number): boolean => {
    if (pictured || screen.unread) return true
    if (nth > 1 || looksMidTransition(screen)) return false
    if (writeEnded === undefined || before === undefined) return writeEnded === undefined
    return !scrolled && before.title === screen.title && isStill(before, screen)
  }
  const wentAsDragged = (screen: Screen): boolean =>
    before !== undefined &&
    dragged !== undefined &&
    movements(before, screen).some(({ x, y }) => wentFullWay(dragged, Math.abs(x + y)))
  let proven = true
  const { seen, quietAt } = yield* untilQuiet({
    look,
    quietMillis,
    ...(flung && { mostMillis: COAST_MILLIS }),
    agree: (earlier, later) => isStill(earlier.screen, later.screen),
    moving: ({ screen }) => looksMidTransition(screen),
    suffices: (each, nth) => {
      if (isAtRest(each, nth)) return true
      proven = !(
        (nth === 1 && wentAsDragged(each.screen)) ||
        (confirms && dragged === undefined && !looksMidTransition(each.screen))
      )
      return !proven
    }
  })
  const { screen } = seen
  if (journal.shallow && before !== undefined && !isUnreadable(screen))
    yield* noteAssumption("shallow_gestures", isUnchanged(before, screen) ? "doubted" : "confirmed")
  yield* remember({ quietAt: proven ? 0 : (quietAt ?? (yield* phoneTime)), stillSince: quietAt && quietAt - quietMillis })
  const settled = quietAt !== undefined && (proven || dragged !== undefined)
  if (settled && journal.unsettled && limits === undefined) yield* noteInJournal({ unsettled: undefined })
  yield* Effect.logDebug(
    `Read ${screen.tree.nodes.length} nodes of ${screen.app}, ${settled ? "still" : "not yet seen to be still"}`
  )
  return { screen: limits === undefined ? yield* askWhatIsInFront(screen) : screen, settled }
})

/** A page may be blank for this long as it loads, before it is taken to have no tree. */
const LOADING_MILLIS = 1000

const untilLoaded = Effect.fnUntraced(function* (options: SettleOptions, blank: SettledScreen, since: number) {
  for (let at = since + QUIET_MILLIS; at <= since + LOADING_MILLIS && (yield* hasTimeFor(0)); at += QUIET_MILLIS) {
    yield* restUntil(at)
    const screen = yield* readScreen(options)
    if (!isUnreadable(screen)) return yield* Effect.zipRight(restUntil(at + BETWEEN_LOOKS), readStillTree(options))
    if (at + QUIET_MILLIS > since + LOADING_MILLIS) return { ...blank, screen }
  }
  return blank
})

/** Reads the screen once it has stopped: its tree, and its picture too where the tree tells too little or a caller asks. */
export const readSettled = Effect.fnUntraced(function* (options: SettleOptions = {}) {
  if (options.limits !== undefined) return yield* readStillTree(options)
  const [before, writeEnded, { last }] = [yield* load(LAST_SCREEN), yield* lastWriteEndedAt, yield* known]
  const first = yield* readStillTree(options)
  const { app, tree, unread } = first.screen
  const earlier = last?.screen.app === app ? last.screen : undefined
  const wasSo = (earlier !== undefined && isUnreadable(earlier)) || (before?.app === app && before.nodes === tree.nodes.length)
  const read = isUnreadable(first.screen) && !unread && !wasSo ? yield* untilLoaded(options, first, yield* phoneTime) : first
  const asked = options.ocr ?? (yield* isAskedFor(read.screen))
  if (!asked && !isSparse(read.screen)) return read
  const expected = earlier !== undefined && hasPictureTexts(earlier)
  const { screen, settled } = yield* readPicture(read.screen, { asked, writeEnded, expected })
  return { screen, settled: settled && (read.settled || hasPictureTexts(screen)) }
})
