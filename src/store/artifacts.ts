import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { statSync } from "node:fs"
import { extname, join } from "node:path"
import { randomHex } from "../core/ids.ts"
import { Store } from "./store.ts"

export const ARTIFACTS = "artifacts"

const DAY_MILLIS = 86_400_000
const KEPT_OF_EACH_KIND = 100

/** Files outside `artifacts/` that hold something from the screen or the keyboard, and how long each is of use. */
export const SCREEN_FILES = {
  lastScreen: { name: "last-screen.json", millis: DAY_MILLIS },
  activity: { name: "activity.json", millis: DAY_MILLIS },
  holds: { name: "holds.json", millis: DAY_MILLIS },
  pendingText: { name: "pending-text.json", millis: 600_000 },
  pendingList: { name: "pending-list.json", millis: 600_000 }
} as const

/** A file name without its ending that sorts by time, like `20270102T081502123000Z-0a1b2c3d`. */
export const newStem: Effect.Effect<string> = Effect.map(
  Clock.currentTimeMillis,
  (now) => `${new Date(now).toISOString().replace(/[-:.Z]/g, "")}000Z-${randomHex(8)}`
)

const removeOlderThan = (name: string, millis: number): Effect.Effect<void, never, Store> =>
  Effect.gen(function* () {
    const files = yield* Store
    const saved = yield* Effect.try(() => statSync(files.path(name), { throwIfNoEntry: false }))
    if (saved !== undefined && (yield* Clock.currentTimeMillis) - saved.mtimeMs > millis) yield* files.remove(name)
  }).pipe(Effect.ignore)

/** Keeps the newest 100 pictures of each kind. */
export const pruneArtifacts: Effect.Effect<void, never, Store> = Effect.gen(function* () {
  const files = yield* Store
  const names = yield* files.list(ARTIFACTS)
  for (const ending of new Set(names.map((name) => extname(name)))) {
    const surplus = names.filter((name) => extname(name) === ending).slice(0, ending === ".tmp" ? undefined : -KEPT_OF_EACH_KIND)
    yield* Effect.forEach(surplus, (name) => Effect.ignore(files.remove(join(ARTIFACTS, name))))
  }
})

/** Deletes saved screens that are more than a day old, and text that was left waiting to be typed. */
export const expireScreens: Effect.Effect<void, never, Store> = Effect.gen(function* () {
  for (const name of yield* (yield* Store).list(ARTIFACTS)) yield* removeOlderThan(join(ARTIFACTS, name), DAY_MILLIS)
  for (const { name, millis } of Object.values(SCREEN_FILES)) yield* removeOlderThan(name, millis)
})
