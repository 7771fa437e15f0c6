import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { join } from "node:path"
import { type InvalidConfiguration, StateUnavailable } from "../core/errors.ts"
import { logged } from "../core/log.ts"
import { abandonedScratch, type Folder, folderAt, prepareDirectory } from "./disk.ts"
import { EXPIRING, JOURNAL, OPERATION_LOCK, PICTURE_FOLDERS, type StateFile } from "./files.ts"

/** One phone's state directory. Its files are declared in `files.ts`. */
export interface StoreService extends Folder {
  /** Creates the directory. It is tried again after a failure, which the owner may have put right. */
  readonly open: Effect.Effect<void, InvalidConfiguration | StateUnavailable>
  readonly get: <A>(file: StateFile<A>) => Effect.Effect<A>
  /** The value is on disk when this returns. `undefined` deletes the file. */
  readonly set: <A>(file: StateFile<A>, value: A) => Effect.Effect<void, StateUnavailable>
  /** For a change that is safe to lose. Within a call it reaches the disk a moment later, together with other changes. */
  readonly note: <A>(file: StateFile<A>, change: (value: A) => A) => Effect.Effect<void>
  /** Runs a call that holds the phone's lock, caching the files that it reads. Expired files are deleted first. */
  readonly inCall: <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E | StateUnavailable, R>
}

export class Store extends Context.Tag("iphone-use/Store")<Store, StoreService>() {}

/** Soon enough for the preview to show a touch as it happens. */
const FLUSH_MILLIS = 100

interface Known {
  readonly value: unknown
  /** What the disk has, and what it should have. */
  readonly saved: string | undefined
  readonly text: string | undefined
}

export const makeStore = (directory: string): StoreService => {
  const folder = folderAt(directory)
  let opened = false
  /** During a call: the names that the directory had, and the files that have been read or changed since. */
  let call:
    { readonly names: ReadonlyArray<string>; readonly known: Map<string, Known>; timer?: NodeJS.Timeout | undefined } | undefined
  const callOver = ({ lock }: StateFile<unknown>): typeof call => (lock === OPERATION_LOCK ? call : undefined)
  const put = (name: string, text: string | undefined): Effect.Effect<void, StateUnavailable> =>
    text === undefined ? folder.remove(name) : folder.writeBytes(name, text)

  const get = <A>(file: StateFile<A>): Effect.Effect<A> =>
    Effect.suspend(() => {
      const during = callOver(file)
      if (during?.known.has(file.name)) return Effect.succeed(during.known.get(file.name)?.value as A)
      if (during !== undefined && !during.names.includes(file.name)) return Effect.succeed(file.empty)
      return folder.readBytes(file.name, during !== undefined).pipe(
        Effect.map((bytes) => bytes?.toString()),
        Effect.catchAll(({ message }) => Effect.as(Effect.logDebug(message), "")),
        Effect.map((text) => {
          const value = text === undefined ? file.empty : file.decode(text)
          during?.known.set(file.name, { value, saved: text, text })
          return value
        })
      )
    })

  const set = <A>(file: StateFile<A>, value: A): Effect.Effect<void, StateUnavailable> => {
    const text = value === undefined ? undefined : file.encode(value)
    return Effect.map(put(file.name, text), () => void callOver(file)?.known.set(file.name, { value, saved: text, text }))
  }

  const flush = Effect.suspend(() => {
    const known = call?.known ?? new Map<string, Known>()
    clearTimeout(call?.timer)
    if (call !== undefined) call.timer = undefined
    return Effect.forEach(
      [...known].filter(([, { saved, text }]) => saved !== text),
      ([name, entry]) =>
        logged(`save ${name}`)(Effect.map(put(name, entry.text), () => known.set(name, { ...entry, saved: entry.text })))
    )
  })

  const note = <A>(file: StateFile<A>, change: (value: A) => A): Effect.Effect<void> =>
    Effect.flatMap(get(file), (before) => {
      const [value, during] = [change(before), callOver(file)]
      if (value === before) return Effect.void
      if (during === undefined) return logged(`save ${file.name}`)(set(file, value))
      during.known.set(file.name, {
        value,
        saved: during.known.get(file.name)?.saved,
        text: value === undefined ? undefined : file.encode(value)
      })
      // The flush is synchronous, so that it cannot overwrite a later `set` with older text.
      during.timer ??= setTimeout(() => Effect.runSync(flush), FLUSH_MILLIS).unref()
      return Effect.void
    })

  const outlived = Effect.fnUntraced(function* (name: string, millis: number) {
    const saved = yield* folder.stat(name)
    const old = saved !== undefined && (yield* Clock.currentTimeMillis) - saved.mtimeMs > millis
    return old && (yield* Effect.as(logged(`delete ${name}`)(folder.remove(name)), true))
  })

  const begin = Effect.gen(function* () {
    const names = yield* Effect.filter(yield* folder.names(""), (name) => {
      const lifetime = EXPIRING.find((file) => file.name === name)?.lifetimeMillis
      return lifetime === undefined ? Effect.succeed(true) : Effect.negate(outlived(name, lifetime))
    })
    for (const [pictures, lifetime] of PICTURE_FOLDERS.filter(([name]) => names.includes(name)))
      yield* Effect.forEach(yield* folder.list(pictures), (name) => outlived(join(pictures, name), lifetime))
    // A journal that cannot be read must not be taken for a damaged one, and written over.
    const text = names.includes(JOURNAL.name) ? String(yield* folder.readBytes(JOURNAL.name, true)) : undefined
    call = {
      names,
      known: new Map(text === undefined ? [] : [[JOURNAL.name, { value: JOURNAL.decode(text), saved: text, text }]])
    }
  })

  const sweep = Effect.flatMap(abandonedScratch(directory), Effect.forEach(folder.remove))
  return {
    ...folder,
    open: Effect.suspend(() =>
      opened
        ? Effect.void
        : Effect.map(
            Effect.zipRight(prepareDirectory(directory), logged("delete scratch files")(sweep)),
            () => void (opened = true)
          )
    ),
    get,
    set,
    note,
    inCall: (work) =>
      Effect.acquireUseRelease(
        begin,
        () => work,
        () => Effect.map(flush, () => (call = undefined))
      )
  }
}

export const load = <A>(file: StateFile<A>): Effect.Effect<A, never, Store> => Effect.flatMap(Store, (store) => store.get(file))

export const save = <A>(file: StateFile<A>, value: NoInfer<A>): Effect.Effect<void, StateUnavailable, Store> =>
  Effect.flatMap(Store, (store) => store.set(file, value))

export const note = <A>(file: StateFile<A>, change: (value: A) => NoInfer<A>): Effect.Effect<void, never, Store> =>
  Effect.flatMap(Store, (store) => store.note(file, change))

/** Runs work under a lock file. If another holder keeps it for about `seconds`, it fails with `otherwise`. */
export const whenFree =
  <Busy>(store: StoreService, name: string, seconds: number, otherwise: () => Busy) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | Busy | StateUnavailable, R> =>
    Effect.scopedWith((scope) => Effect.zipRight(Scope.extend(store.tryLock(name), scope), Effect.exit(work))).pipe(
      Effect.retry({
        while: (error) => error._tag === "DeviceBusy",
        schedule: Schedule.spaced("10 millis"),
        times: seconds * 100
      }),
      Effect.catchTag("DeviceBusy", () => Effect.failSync(otherwise)),
      Effect.flatten
    )

/** Runs short work under a lock file, waiting a few seconds for another holder to finish. */
export const withLock =
  (name: string) =>
  <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | StateUnavailable, R | Store> =>
    Effect.flatMap(Store, (store) =>
      whenFree(store, name, 5, () => new StateUnavailable(`Another process has held ${name} for too long.`))(work)
    )

/** Changes a file that processes share, under its own lock. `change` gives an answer for the caller, and the new value. */
export const update = <A, B, E, R>(
  file: StateFile<A>,
  change: (value: A) => Effect.Effect<readonly [answer: B, value: NoInfer<A>], E, R>
): Effect.Effect<B, E | StateUnavailable, R | Store> =>
  Effect.gen(function* () {
    const before = yield* load(file)
    const [answer, value] = yield* change(before)
    return yield* Effect.as(value === before ? Effect.void : save(file, value), answer)
  }).pipe(withLock(file.lock ?? `.${file.name}.lock`))
