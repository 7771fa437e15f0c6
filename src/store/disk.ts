// All disk access for state. It is synchronous, so that a write to the phone is on record before it is sent.
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Fs from "node:fs"
import { dirname, join } from "node:path"
import { DeviceBusy, InvalidConfiguration, StateUnavailable } from "../core/errors.ts"
import { messageOf } from "../core/failure.ts"

/** A folder of private files. Names are relative to it, and may include a subfolder. */
export interface Folder {
  readonly path: (name?: string) => string
  /** `undefined` when there is no such file. One that is `known` to be there is not looked for first. */
  readonly readBytes: (name: string, known?: boolean) => Effect.Effect<Buffer | undefined, StateUnavailable>
  /** Replaces the file in one step, so that no reader and no crash ever sees half of it. */
  readonly writeBytes: (name: string, content: string | Uint8Array) => Effect.Effect<void, StateUnavailable>
  /** Adds to a log. One that has reached `full.bytes` first becomes the file `full.becomes`. */
  readonly append: (
    name: string,
    line: string,
    full: { readonly bytes: number; readonly becomes: string }
  ) => Effect.Effect<void, StateUnavailable>
  readonly remove: (name: string) => Effect.Effect<void, StateUnavailable>
  /** The names in a folder, sorted. */
  readonly names: (folder: string) => Effect.Effect<ReadonlyArray<string>, StateUnavailable>
  /** The same, but none if the folder is missing or cannot be read. */
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>>
  readonly stat: (name: string) => Effect.Effect<Pick<Fs.Stats, "size" | "mtimeMs" | "isFile"> | undefined>
  /** Takes an exclusive lock on a file until the scope closes. It never waits. */
  readonly tryLock: (name: string) => Effect.Effect<void, DeviceBusy | StateUnavailable, Scope.Scope>
}

export const PRIVATE_FILE = 0o600
const PRIVATE_FOLDER = 0o700

export const attempt = <A>(doing: string, action: () => A): Effect.Effect<A, StateUnavailable> =>
  Effect.try({ try: action, catch: (cause) => new StateUnavailable(`Cannot ${doing}: ${messageOf(cause)}`) })

const replaceFile = (path: string, content: string | Uint8Array): void => {
  const scratch = `${path}.${process.pid}.tmp`
  try {
    Fs.writeFileSync(scratch, content, { mode: PRIVATE_FILE })
    Fs.renameSync(scratch, path)
  } catch (cause) {
    Fs.rmSync(scratch, { force: true })
    if (Fs.existsSync(dirname(path))) throw cause
    Fs.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER })
    replaceFile(path, content)
  }
}

const sizeOf = (path: string): number => Fs.statSync(path, { throwIfNoEntry: false })?.size ?? 0

const appendLine = (path: string, line: string, maxBytes: number, older: string): void => {
  const size = sizeOf(path)
  if (size >= maxBytes) Fs.renameSync(path, older)
  try {
    Fs.appendFileSync(path, line, { mode: PRIVATE_FILE })
  } catch (cause) {
    // On a full disk, part of the line may have been written. It is cut off, or it would corrupt the next line too.
    const whole = size >= maxBytes ? 0 : size
    if (sizeOf(path) > whole) Fs.truncateSync(path, whole)
    throw cause
  }
}

const EXCLUSIVE_WITHOUT_WAITING = 2 | 4

let loaded: Promise<(descriptor: number, operation: number) => number> | undefined

// flock(2) itself, because the Python plugin takes the same lock and the kernel frees it when its holder dies.
const tryLock = Effect.fnUntraced(function* (path: string) {
  const flock = yield* Effect.tryPromise({
    try: () => (loaded ??= import("koffi").then(({ default: koffi }) => koffi.load(null).func("int flock(int, int)"))),
    catch: (cause) => new StateUnavailable(`Cannot load flock(2): ${messageOf(cause)}`)
  })
  const descriptor = yield* Effect.acquireRelease(
    attempt(`open ${path}`, () => Fs.openSync(path, "a", PRIVATE_FILE)),
    (open) => Effect.sync(() => Fs.closeSync(open))
  )
  if (flock(descriptor, EXCLUSIVE_WITHOUT_WAITING) !== 0)
    return yield* new DeviceBusy("Another process is using this phone. Nothing was sent.")
})

/** The files under a directory, without creating it. */
export const folderAt = (directory: string): Folder => {
  const path = (name = ""): string => join(directory, name)
  const names: Folder["names"] = (folder) => attempt(`list ${path(folder)}`, () => Fs.readdirSync(path(folder)).toSorted())
  return {
    path,
    readBytes: (name, known = false) =>
      attempt(`read ${path(name)}`, () => (known || Fs.existsSync(path(name)) ? Fs.readFileSync(path(name)) : undefined)),
    writeBytes: (name, content) => attempt(`write ${path(name)}`, () => replaceFile(path(name), content)),
    append: (name, line, full) =>
      attempt(`write ${path(name)}`, () => appendLine(path(name), line, full.bytes, path(full.becomes))),
    remove: (name) => attempt(`remove ${path(name)}`, () => Fs.rmSync(path(name), { force: true })),
    names,
    list: (folder) => Effect.orElseSucceed(names(folder), () => []),
    stat: (name) =>
      Effect.try(() => Fs.statSync(path(name), { throwIfNoEntry: false })).pipe(Effect.orElseSucceed(() => undefined)),
    tryLock: (name) => tryLock(path(name))
  }
}

/** Any file, by its whole path. */
export const anywhere: Folder = folderAt("")

const checkoutAround = (real: string): string | undefined => {
  if (Fs.existsSync(join(real, ".git"))) return real
  return dirname(real) === real ? undefined : checkoutAround(dirname(real))
}

const nearestReal = (path: string): string => (Fs.existsSync(path) ? Fs.realpathSync(path) : nearestReal(dirname(path)))

/** The Git checkout that a file is in, or would be in. */
export const checkoutOf = (path: string): Effect.Effect<string | undefined, StateUnavailable> =>
  attempt(`look at ${path}`, () => checkoutAround(nearestReal(path)))

/** Creates a state directory, and closes it to other users. */
export const prepareDirectory = Effect.fnUntraced(function* (directory: string) {
  const checkout = yield* checkoutOf(directory)
  if (checkout !== undefined) {
    return yield* new InvalidConfiguration(
      `The state directory ${directory} is inside the Git checkout ${checkout}, where screenshots could be committed. Choose another.`
    )
  }
  yield* attempt(`open the state directory ${directory}`, () => {
    Fs.mkdirSync(directory, { recursive: true, mode: PRIVATE_FOLDER })
    const { mode } = Fs.statSync(directory)
    // A sticky directory such as /tmp belongs to everyone, so it is not ours to close.
    if ((mode & 0o077) !== 0 && (mode & 0o1000) === 0) Fs.chmodSync(directory, mode & PRIVATE_FOLDER)
  })
})

/** A process that is killed between writing and renaming leaves its scratch file behind. */
export const abandonedScratch = (directory: string): Effect.Effect<ReadonlyArray<string>, StateUnavailable> =>
  attempt(`list ${directory}`, () =>
    Fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
      entry.isDirectory() ? Fs.readdirSync(join(directory, entry.name)).map((name) => join(entry.name, name)) : [entry.name]
    )
  ).pipe(
    Effect.map((names) => names.filter((name) => /\.\d+\.tmp$/.test(name))),
    Effect.flatMap(Effect.filter((name) => Effect.isFailure(Effect.try(() => process.kill(Number(name.split(".").at(-2)), 0)))))
  )
