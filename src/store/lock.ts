import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { closeSync, openSync } from "node:fs"
import { DeviceBusy, messageOf, StateUnavailable } from "../core/errors.ts"
import { attempt, PRIVATE_FILE, Store } from "./store.ts"

const LOCK_EXCLUSIVE = 2
const LOCK_NO_WAIT = 4

type Flock = (descriptor: number, operation: number) => number

let loaded: Promise<Flock> | undefined

// flock(2) itself, because the Python plugin takes the same lock and the kernel frees it when its holder dies.
const flock: Effect.Effect<Flock, StateUnavailable> = Effect.tryPromise({
  try: () => (loaded ??= import("koffi").then(({ default: koffi }): Flock => koffi.load(null).func("int flock(int, int)"))),
  catch: (cause) => new StateUnavailable(`Cannot load flock(2): ${messageOf(cause)}`)
})

/** Takes an exclusive lock on a file in the state directory until the scope closes. It never waits. */
export const tryLock = (name: string): Effect.Effect<void, DeviceBusy | StateUnavailable, Store | Scope.Scope> =>
  Effect.gen(function* () {
    const path = (yield* Store).path(name)
    const take = yield* flock
    const descriptor = yield* Effect.acquireRelease(
      attempt(`open ${path}`, () => openSync(path, "a", PRIVATE_FILE)),
      (open) => Effect.sync(() => closeSync(open))
    )
    if (take(descriptor, LOCK_EXCLUSIVE | LOCK_NO_WAIT) !== 0) {
      return yield* new DeviceBusy("Another process is using this phone. Nothing was sent.")
    }
  })

/** Runs a short update of a shared file under its lock, waiting a few seconds for another holder to finish. */
export const withLock =
  (name: string) =>
  <A, E, R>(update: Effect.Effect<A, E, R>): Effect.Effect<A, E | StateUnavailable, R | Store> =>
    Effect.scoped(Effect.zipRight(tryLock(name), Effect.exit(update))).pipe(
      Effect.retry({ while: (error) => error._tag === "DeviceBusy", schedule: Schedule.spaced("10 millis"), times: 500 }),
      Effect.catchTag("DeviceBusy", () => new StateUnavailable(`Another process has held ${name} for too long.`)),
      Effect.flatten
    )
