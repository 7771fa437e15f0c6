import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Fs from "node:fs"
import { dirname, join } from "node:path"
import { Settings } from "../core/settings.ts"
import { InvalidConfiguration, messageOf, StateUnavailable } from "../core/errors.ts"

/** One phone's private files. Names are relative to the directory, and may hold a folder. */
export interface StoreService {
  readonly path: (name?: string) => string
  /** `undefined` when there is no such file. A byte-order mark is dropped. */
  readonly readText: (name: string) => Effect.Effect<string | undefined, StateUnavailable>
  /** For records that we can do without: `undefined` when the file is missing, unreadable or of another shape. */
  readonly read: <A, I>(name: string, schema: Schema.Schema<A, I>) => Effect.Effect<A | undefined>
  /** Replaces the file in one step, so that no reader and no crash ever sees half of it. */
  readonly writeBytes: (name: string, content: string | Uint8Array) => Effect.Effect<void, StateUnavailable>
  readonly write: (name: string, value: unknown) => Effect.Effect<void, StateUnavailable>
  readonly remove: (name: string) => Effect.Effect<void, StateUnavailable>
  /** The names in a folder, sorted; none if it is missing. */
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>>
}

export class Store extends Context.Tag("iphone-use/Store")<Store, StoreService>() {}

export const PRIVATE_FILE = 0o600
const PRIVATE_FOLDER = 0o700
const SCRATCH = /\.(\d+)\.tmp$/

export const attempt = <A>(doing: string, action: () => A): Effect.Effect<A, StateUnavailable> =>
  Effect.try({ try: action, catch: (cause) => new StateUnavailable(`Cannot ${doing}: ${messageOf(cause)}`) })

const replaceFile = (path: string, content: string | Uint8Array): void => {
  const scratch = `${path}.${process.pid}.tmp`
  if (!Fs.existsSync(dirname(path))) Fs.mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER })
  try {
    Fs.writeFileSync(scratch, content, { mode: PRIVATE_FILE })
    Fs.renameSync(scratch, path)
  } catch (cause) {
    Fs.rmSync(scratch, { force: true })
    throw cause
  }
}

const parseJson = Option.liftThrowable((text: string): unknown => JSON.parse(text))

/** The files under a directory, without creating it. */
export const filesAt = (directory: string): StoreService => {
  const path = (name = ""): string => join(directory, name)
  const readText: StoreService["readText"] = (name) =>
    attempt(`read ${path(name)}`, () =>
      Fs.existsSync(path(name)) ? Fs.readFileSync(path(name), "utf8").replace(/^\ufeff/, "") : undefined
    )
  const writeBytes: StoreService["writeBytes"] = (name, content) =>
    attempt(`write ${path(name)}`, () => replaceFile(path(name), content))
  return {
    path,
    readText,
    read: (name, schema) =>
      Effect.match(readText(name), {
        onFailure: () => undefined,
        onSuccess: (text) =>
          text === undefined
            ? undefined
            : Option.getOrUndefined(Option.flatMap(parseJson(text), Schema.decodeUnknownOption(schema)))
      }),
    writeBytes,
    write: (name, value) => writeBytes(name, JSON.stringify(value)),
    remove: (name) => attempt(`remove ${path(name)}`, () => Fs.rmSync(path(name), { force: true })),
    list: (folder) => Effect.try(() => Fs.readdirSync(path(folder)).toSorted()).pipe(Effect.orElseSucceed(() => []))
  }
}

const checkoutAround = (directory: string): string | undefined => {
  const real = Fs.existsSync(directory) ? Fs.realpathSync(directory) : directory
  if (Fs.existsSync(join(real, ".git"))) return real
  return dirname(real) === real ? undefined : checkoutAround(dirname(real))
}

/** A process that is killed between writing and renaming leaves its scratch file behind. */
const sweepScratch = (files: StoreService): Effect.Effect<void> =>
  Effect.try(() =>
    Fs.readdirSync(files.path(), { withFileTypes: true })
      .flatMap((entry) =>
        entry.isDirectory() ? Fs.readdirSync(files.path(entry.name)).map((name) => join(entry.name, name)) : [entry.name]
      )
      .filter((name) => SCRATCH.test(name))
  ).pipe(
    Effect.flatMap(
      Effect.forEach((name) =>
        Effect.orElse(
          Effect.try(() => process.kill(Number(SCRATCH.exec(name)?.[1]), 0)),
          () => files.remove(name)
        )
      )
    ),
    Effect.ignore
  )

export const make: Effect.Effect<StoreService, InvalidConfiguration | StateUnavailable, Settings> = Effect.gen(function* () {
  const { stateDir } = yield* Settings
  const checkout = yield* attempt(`look at ${stateDir}`, () => checkoutAround(stateDir))
  if (checkout !== undefined) {
    return yield* new InvalidConfiguration(
      `The state directory ${stateDir} is inside the Git checkout ${checkout}, where screenshots could be committed. Choose another.`
    )
  }
  yield* attempt(`open the state directory ${stateDir}`, () => {
    Fs.mkdirSync(stateDir, { recursive: true, mode: PRIVATE_FOLDER })
    const { mode } = Fs.statSync(stateDir)
    // A sticky directory such as /tmp belongs to everyone, so it is not ours to close.
    if ((mode & 0o077) !== 0 && (mode & 0o1000) === 0) Fs.chmodSync(stateDir, mode & PRIVATE_FOLDER)
  })
  const files = filesAt(stateDir)
  yield* sweepScratch(files)
  return files
})
