import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { DeviceBusy, type StateUnavailable } from "../core/errors.ts"
import { LOOK_LOCK, OPERATION_LOCK } from "./files.ts"
import { type StoreService, whenFree } from "./store.ts"

type Around<Error = never> = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Error, R>

/** Who may use a phone now: callers in this process take turns, and other processes are kept out by `flock`. */
export interface LockService {
  /** Runs work once all the work that was queued before it has ended. */
  readonly inTurn: Around
  /** Keeps other processes out while work runs, or fails at once. The kernel frees the lock if this process dies. */
  readonly locked: Around<DeviceBusy | StateUnavailable>
  /** Takes one turn and the lock for several calls, which take turns among themselves. */
  readonly reserved: Around<DeviceBusy | StateUnavailable>
  /** As `reserved`, for one look at the screen. Other processes wait for it to end, and are not refused. */
  readonly briefly: Around<DeviceBusy | StateUnavailable>
}

export class Lock extends Context.Tag("iphone-use/Lock")<Lock, LockService>() {}

/** Effect's semaphore does not promise an order, and a tap must not overtake the launch that was asked for before it. */
export const makeQueue = (): Around => {
  let last: Promise<unknown> = Promise.resolve()
  const join = Effect.sync(() => {
    const before = last
    let leave = (): void => {}
    last = Promise.all([before, new Promise<void>((resolve) => (leave = resolve))]).then(() => undefined)
    return { waited: Effect.promise(() => before), leave: Effect.sync(leave) }
  })
  return (work) =>
    Effect.acquireUseRelease(
      join,
      ({ waited }) => Effect.zipRight(waited, work),
      ({ leave }) => leave
    )
}

/** Several calls that keep the lock between them. */
interface Stretch {
  readonly queue: Around
  /** Stands in for `flock`, which the stretch has taken already. */
  readonly inUse: Effect.Semaphore
}

/** The stretches that a fiber runs under. One that was forked can outlive them. */
class Stretches extends Context.Reference<Stretches>()("iphone-use/Stretches", {
  defaultValue: (): ReadonlyArray<Stretch> => []
}) {}

/** As long as WebDriverAgent is given for one reply. */
const LOOK_SECONDS = 15

export const makeLock = (store: StoreService): LockService => {
  const queue = makeQueue()
  const open = new Set<Stretch>()
  const own = Effect.map(Stretches, (all) => all.findLast((each) => open.has(each)))
  const inTurn: Around = (work) =>
    Effect.flatMap(own, (stretch) =>
      // A stretch can end while work waits in its queue. The work then waits again, outside it.
      stretch === undefined
        ? queue(work)
        : Effect.flatten(
            stretch.queue(
              Effect.suspend(() => (open.has(stretch) ? Effect.map(work, Effect.succeed) : Effect.succeed(inTurn(work))))
            )
          )
    )
  const flock = store.tryLock(OPERATION_LOCK)
  const betweenLooks = whenFree(
    store,
    LOOK_LOCK,
    LOOK_SECONDS,
    () => new DeviceBusy("Another process is reading this phone. Nothing was sent.")
  )
  const holding = <A, E, R>(lock: typeof flock, work: Effect.Effect<A, E, R>) =>
    Effect.scopedWith((scope) => Effect.zipRight(Scope.extend(lock, scope), work))
  const locked: LockService["locked"] = (work) =>
    Effect.flatMap(own, (stretch) =>
      stretch === undefined
        ? holding(
            Effect.catchTag(flock, "DeviceBusy", () => betweenLooks(flock)),
            work
          )
        : Effect.flatMap(
            stretch.inUse.withPermitsIfAvailable(1)(work),
            Option.match({
              onSome: Effect.succeed,
              onNone: () => new DeviceBusy("Another call is using this phone. Nothing was sent.")
            })
          )
    )
  const stretched: Around = (work) =>
    Effect.acquireUseRelease(
      Effect.tap(
        Effect.sync(() => ({ queue: makeQueue(), inUse: Effect.unsafeMakeSemaphore(1) })),
        (stretch) => open.add(stretch)
      ),
      (stretch) => Effect.flatMap(Stretches, (all) => Effect.provideService(work, Stretches, [...all, stretch])),
      (stretch) => stretch.queue(Effect.sync(() => open.delete(stretch)))
    )
  const briefly: LockService["briefly"] = (work) =>
    inTurn(Effect.flatMap(own, (stretch) => (stretch === undefined ? betweenLooks(holding(flock, stretched(work))) : work)))
  return { inTurn, locked, reserved: (work) => inTurn(locked(stretched(work))), briefly }
}
