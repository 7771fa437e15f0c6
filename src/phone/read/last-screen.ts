import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { noteProgress } from "../../core/call.ts"
import { phoneTime } from "../../core/pace.ts"
import { Count, List, Text } from "../../core/shapes.ts"
import { type Sighting, sightingsOf } from "../../screen/match/sightings.ts"
import type { Line } from "../../screen/outline/refs.ts"
import { isLockScreen, isUnreadable, pageKey, type Screen } from "../../screen/screen.ts"
import { LAST_SCREEN, SIGHTINGS } from "../../store/files.ts"
import { load, note, Store } from "../../store/store.ts"
import { historyWith } from "./history.ts"

/** Notes a whole read, for the rest of this call and for other processes. None of its text is kept. */
export const saveLastScreen = Effect.fnUntraced(function* (screen: Screen, writes: number) {
  const [{ app, unread, tree }, at] = [screen, yield* phoneTime]
  const locked = isLockScreen(screen) || undefined
  const history = yield* historyWith(screen)
  yield* noteProgress(() => ({ lastRead: { at, writes } }))
  yield* note(LAST_SCREEN, (before) =>
    isUnreadable(screen) && !unread && before?.writes === writes
      ? before
      : {
          ...before,
          writes,
          nodes: tree.nodes.length,
          app,
          locked,
          unread,
          history,
          ocr_page: pageIfSame(before?.ocr_page, screen)
        }
  )
})

const pageIfSame = (page: string | undefined, screen: Screen): string | undefined =>
  page !== undefined && page === pageKey(screen) ? page : undefined

/** Notes whether a caller wants a page's picture read. Later reads of that page follow this, so that its refs go on working. */
export const noteAskedFor = Effect.fnUntraced(function* (screen: Screen, asked: boolean) {
  const ocr_page = asked ? pageKey(screen) : undefined
  if ((yield* load(LAST_SCREEN))?.ocr_page !== ocr_page) yield* note(LAST_SCREEN, (last) => last && { ...last, ocr_page })
})

export const isAskedFor = (screen: Screen): Effect.Effect<boolean, never, Store> =>
  Effect.map(load(LAST_SCREEN), (last) => pageIfSame(last?.ocr_page, screen) !== undefined)

const SCREENS_KEPT = 8
const Sightings = Schema.suspend(() => Schema.parseJson(List(Schema.Tuple(Text, Count, Count))))

/** Notes where lines were when their refs were given to a caller. */
export const saveSightings = (screen: Screen, lines: ReadonlyArray<Line>): Effect.Effect<void, never, Store> => {
  const latest = JSON.stringify(sightingsOf(screen, lines))
  return note(SIGHTINGS, (all) => [latest, ...all.filter((line) => line !== latest)].slice(0, SCREENS_KEPT))
}

/** The screen on which a ref was last given out, if that was recent. */
export const sightingsWith = (ref: string): Effect.Effect<ReadonlyArray<Sighting> | undefined, never, Store> =>
  Effect.map(load(SIGHTINGS), (lines) =>
    Option.getOrUndefined(Schema.decodeUnknownOption(Sightings)(lines.find((line) => line.includes(`["${ref}`))))
  )
