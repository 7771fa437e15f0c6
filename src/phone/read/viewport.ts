import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ForegroundUnavailable, type ReadError, type StateUnavailable } from "../../core/errors.ts"
import { area, sameSize, type Size } from "../../screen/geometry.ts"
import { type Screen, SPRINGBOARD } from "../../screen/screen.ts"
import { Store } from "../../store/store.ts"
import { readJournal } from "../../wda/journal.ts"
import { addressedApp, isRealApp, isRefusal, listedApps, read } from "../../wda/client.ts"
import { hasFailed, noteAssumption, readLessons } from "../../wda/lessons.ts"
import { routes, Size as SizeSchema } from "../../wda/routes.ts"
import { Session, type Tuning } from "../../wda/session.ts"
import { loadLastScreen } from "./last-screen.ts"
import { Memory, type PhoneContext } from "../conversation.ts"

/** The bundle id of the app in front. Only when several are active does that cost the phone a snapshot. */
export const foregroundApp: Effect.Effect<string, ReadError, PhoneContext> = Effect.gen(function* () {
  const [only, ...others] = (yield* listedApps) ?? []
  // SpringBoard alone is also what a list that lacks the app would say.
  const trusted =
    others.length === 0 && isRealApp(only) && (only !== SPRINGBOARD || (yield* readLessons).assumptions.app_list === "held")
  const app = trusted ? only : yield* addressedApp()
  if (isRealApp(app)) return app
  return yield* new ForegroundUnavailable("WebDriverAgent cannot tell which app is in front.", { foreground_app: app ?? null })
})

/**
 * The processes that are active beside a screen's app: SpringBoard for an alert or a banner, or the one behind a system
 * sheet. SpringBoard stands in where the list cannot be trusted. `undefined` if the app is no longer in front.
 */
export const appsBeside = Effect.fnUntraced(function* ({ app }: Screen) {
  const listed = yield* listedApps
  if (listed?.includes(app)) {
    if (app !== SPRINGBOARD) yield* noteAssumption("app_list", "held")
    return listed.filter((each) => each !== app)
  }
  if ((yield* addressedApp()) !== app) return undefined
  if (listed !== undefined) yield* noteAssumption("app_list", "failed")
  return app === SPRINGBOARD ? [] : [SPRINGBOARD]
})

/** Above this many nodes, the snapshots that WebDriverAgent takes around a gesture cost more than two settings requests. */
const HEAVY_NODES = 30

/** Settings for a request that needs the app's frame and nothing below it. */
export const frameOnly: Effect.Effect<Tuning, StateUnavailable, Store> = Effect.gen(function* () {
  const last = yield* loadLastScreen
  const heavy = (yield* readJournal).slow === true || last?.unread === true || (last?.nodes ?? 0) > HEAVY_NODES
  return heavy ? { snapshotMaxDepth: 1 } : {}
})

const DISPLAY_FILE = "display.json"
const Display = Schema.Struct({ session_id: Schema.String, size: Schema.optional(SizeSchema) })

/** The size of the glass. It is asked once for each session, since it costs the phone two snapshots. */
export const displaySize: Effect.Effect<Size | undefined, ReadError, PhoneContext> = Effect.gen(function* () {
  const files = yield* Store
  const session = yield* Session
  const known = yield* files.read(DISPLAY_FILE, Display)
  if (known !== undefined && known.session_id === session.id) return known.size
  if (yield* hasFailed("display_size")) return undefined
  const { screenSize: size } = yield* read(routes.display).pipe(
    Effect.retry({ while: isRefusal, times: 1 }),
    Effect.catchIf(isRefusal, () => Effect.succeed({ screenSize: undefined }))
  )
  if (size === undefined) yield* noteAssumption("display_size", "failed")
  else if (area(size) > 0) yield* Effect.ignore(files.write(DISPLAY_FILE, { session_id: session.id, size }))
  return size
})

/** The size of the glass as any session found it, for when the phone cannot be asked. */
export const lastDisplaySize: Effect.Effect<Size | undefined, never, Store> = Effect.map(
  Effect.flatMap(Store, (files) => files.read(DISPLAY_FILE, Display)),
  (known) => known?.size
)

const VIEWPORT_MILLIS = 30_000

export const rememberViewport = ({ width, height }: Size): Effect.Effect<Size, never, Memory> =>
  Effect.zipWith(Memory, Clock.currentTimeMillis, (memory, at) => {
    memory.viewport = { size: { width, height }, at }
    return memory.viewport.size
  })

export const forgetViewport: Effect.Effect<void, never, Memory> = Effect.map(Memory, (memory) => {
  memory.viewport = undefined
})

/** An app that cannot be snapshotted has no size, and is taken to fill the display. */
export const freshViewport: Effect.Effect<Size, ReadError, PhoneContext> = frameOnly.pipe(
  Effect.flatMap((tuning) => read(routes.windowSize, { tuning })),
  Effect.flatMap((size) => (area(size) > 0 ? rememberViewport(size) : Effect.map(displaySize, (display) => display ?? size)))
)

/** The size of the app's window, in points. A remembered size that `suits` rejects is read again: the phone may have turned. */
export const viewportWhere = (suits: (size: Size) => boolean = () => true): Effect.Effect<Size, ReadError, PhoneContext> =>
  Effect.gen(function* () {
    const { viewport } = yield* Memory
    const fresh = viewport !== undefined && (yield* Clock.currentTimeMillis) - viewport.at < VIEWPORT_MILLIS
    return fresh && suits(viewport.size) ? viewport.size : yield* freshViewport
  })

/** False for an app in a compatibility window, whose points `/actions` would not rescale. */
export const fillsDisplay = (viewport: Size): Effect.Effect<boolean, ReadError, PhoneContext> =>
  Effect.map(
    displaySize,
    (size) =>
      size !== undefined &&
      (area(size) === 0 || sameSize(size, viewport) || sameSize({ width: size.height, height: size.width }, viewport))
  )
