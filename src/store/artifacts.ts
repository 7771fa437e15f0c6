import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { extname, join } from "node:path"
import { randomHex } from "../core/ids.ts"
import { logged } from "../core/log.ts"
import { PATHS } from "./files.ts"
import { Store } from "./store.ts"

const KEPT_OF_EACH_KIND = 100

/** A file name without its ending that sorts by time, like `20270102T081502123000Z-0a1b2c3d`. */
export const newStem: Effect.Effect<string> = Effect.map(
  Clock.currentTimeMillis,
  (now) => `${new Date(now).toISOString().replace(/[-:.Z]/g, "")}000Z-${randomHex(8)}`
)

/** Saves a picture, keeps only the newest of its kind, and gives its path. */
export const saveArtifact = Effect.fnUntraced(function* (name: string, bytes: Uint8Array) {
  const store = yield* Store
  yield* store.writeBytes(join(PATHS.artifacts, name), bytes)
  const surplus = (yield* store.list(PATHS.artifacts))
    .filter((each) => extname(each) === extname(name))
    .slice(0, -KEPT_OF_EACH_KIND)
  yield* Effect.forEach(surplus, (each) => logged("delete an old picture")(store.remove(join(PATHS.artifacts, each))))
  return store.path(join(PATHS.artifacts, name))
})
