import * as Effect from "effect/Effect"
import { area, sameSize, type Size, turned } from "../../screen/geometry.ts"
import { DISPLAY, LAST_SCREEN } from "../../store/files.ts"
import { load, note, Store } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { hasFailed, noteAssumption } from "../../wda/lessons.ts"
import { isRefusal } from "../../wda/refusals.ts"
import { routes } from "../../wda/routes.ts"
import type { Tuning } from "../../wda/session.ts"
import { read, sessionId } from "../../wda/wda.ts"

/** Above this many nodes, the snapshots that WebDriverAgent takes around a gesture cost more than two settings requests. */
const HEAVY_NODES = 30

/** Settings for a request that needs the app's frame and nothing below it. */
export const frameOnly: Effect.Effect<Tuning, never, Store> = Effect.zipWith(load(LAST_SCREEN), readJournal, (last, { slow }) =>
  slow || last?.unread || (last?.nodes ?? 0) > HEAVY_NODES ? { snapshotMaxDepth: 1 } : {}
)

/** The display's size in points. It is asked for once per session, since it costs the phone two snapshots. */
export const displaySize = Effect.gen(function* () {
  const stored = yield* load(DISPLAY)
  if (stored !== undefined && stored.session_id === (yield* sessionId)) return stored.size
  if (yield* hasFailed("display_size")) return undefined
  const { screenSize: size } = yield* read(routes.display).pipe(
    Effect.retry({ while: isRefusal, times: 1 }),
    Effect.catchIf(isRefusal, () => Effect.succeed({ screenSize: undefined }))
  )
  const session_id = (yield* sessionId) ?? ""
  if (size === undefined) yield* noteAssumption("display_size", "failed")
  else if (area(size) > 0) yield* note(DISPLAY, () => ({ session_id, size }))
  return size
})

/** False for an app in a compatibility window, whose points `/actions` would not rescale. */
export const fillsDisplay = Effect.fnUntraced(function* (viewport: Size) {
  const size = yield* displaySize
  return size !== undefined && (area(size) === 0 || sameSize(size, viewport) || sameSize(turned(size), viewport))
})
