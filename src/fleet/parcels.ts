// Builds and pictures that a call or a flow names. A host fetches each from its caller once, and keeps it under a hash of its content.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { createHash, hash } from "node:crypto"
import * as Fs from "node:fs"
import * as Disk from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { pipeline } from "node:stream/promises"
import { InvalidArgument, StateUnavailable } from "../core/errors.ts"
import { messageOf } from "../core/failure.ts"
import { randomHex } from "../core/ids.ts"
import { logged } from "../core/log.ts"
import { Count, Flag, List, struct, Text, texts } from "../core/shapes.ts"
import { FLEET_PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { confined } from "./copies.ts"
import { type Handler, on } from "./wire/answering.ts"
import { type Asking, Bytes, question } from "./wire/talk.ts"

/** A build or a picture for the phone, at its path on the caller. A file's `name` is empty, unless it lies in a folder. */
export const Parcel = struct(() => ({
  path: Text,
  files: List(Schema.Struct({ ...texts("name", "sha256"), size: Count, isProgram: Flag }))
}))
export type Parcel = typeof Parcel.Type

const Piece = struct(() => ({ ...texts("path", "name"), from: Count }))
const ReadParcel = question("read_parcel", Piece, Bytes)

const PIECE_BYTES = 4 * 1024 * 1024
const MAX_BYTES = 4 * 1024 ** 3
const MAX_FILES = 50_000
const KEPT_MILLIS = 86_400_000

/** A build can be large, and a process that blocked on it would miss its beats. */
const onDisk = <A>(doing: string, work: () => Promise<A>): Effect.Effect<A, StateUnavailable> =>
  Effect.tryPromise({ try: work, catch: (cause) => new StateUnavailable(`Cannot ${doing}: ${messageOf(cause)}`) })

/** Lists a file, or an .app's files. What is neither has none, and the step that names it says what is wrong. */
export const describeParcel = (path: string): Effect.Effect<Parcel, StateUnavailable> =>
  onDisk(`send ${path} to a fleet`, async () => {
    const isApp = /\.app$/i.test(path) && Fs.statSync(path, { throwIfNoEntry: false })?.isDirectory()
    const found = (isApp ? await Disk.readdir(path, { recursive: true }) : [""]).toSorted().flatMap((name) => {
      const stats = Fs.statSync(join(path, name), { throwIfNoEntry: false })
      return stats?.isFile() ? [{ name, size: stats.size, isProgram: (stats.mode & 0o100) !== 0 }] : []
    })
    if (found.length > MAX_FILES || found.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES)
      throw new RangeError(`it has more than 4 GiB or ${MAX_FILES} files.`)
    const files: Array<Parcel["files"][number]> = []
    for (const file of found) {
      const digest = createHash("sha256")
      await pipeline(Fs.createReadStream(join(path, file.name)), digest)
      files.push({ ...file, sha256: digest.digest("hex") })
    }
    return { path, files }
  })

const readPiece = (
  parcels: ReadonlyArray<Parcel>,
  { path, name, from }: typeof Piece.Type
): Effect.Effect<Buffer, StateUnavailable> =>
  onDisk(`read ${path}`, async () => {
    const file = parcels.find((parcel) => parcel.path === path)?.files.find((each) => each.name === name)
    if (file === undefined) throw new RangeError("it is not among the parcels")
    const range = { start: from, end: Math.min(file.size, from + PIECE_BYTES) - 1, highWaterMark: PIECE_BYTES }
    // A file that has gone gives nothing, which the host reports as a change.
    return Buffer.concat(
      await Fs.createReadStream(join(path, name), range)
        .toArray()
        .catch(() => [])
    )
  })

/** A host is given only what is listed in its parcels. */
export const handingOver = (parcels: () => ReadonlyArray<Parcel>): Handler =>
  on(ReadParcel, (piece) => readPiece(parcels(), piece))

const fetchFile = Effect.fnUntraced(function* ({ ask }: Asking, path: string, file: Parcel["files"][number], to: string) {
  const [digest, doing] = [createHash("sha256"), `keep a copy of ${path}`]
  yield* onDisk(doing, () => Disk.mkdir(dirname(to), { recursive: true }))
  yield* onDisk(doing, () => Disk.writeFile(to, "", { mode: file.isProgram ? 0o755 : 0o644 }))
  for (let from = 0; from < file.size; from += PIECE_BYTES) {
    const piece = yield* ask(ReadParcel, { path, name: file.name, from })
    digest.update(piece)
    yield* onDisk(doing, () => Disk.appendFile(to, piece))
  }
  if (digest.digest("hex") !== file.sha256) return yield* new StateUnavailable(`${path} changed while it was being sent.`)
})

const deleteUnused = (folder: string): Effect.Effect<void> =>
  logged("delete old builds")(
    onDisk(`tidy ${folder}`, async () => {
      for (const path of (await Disk.readdir(folder)).map((name) => join(folder, name)))
        if (Date.now() - (await Disk.stat(path)).mtimeMs > KEPT_MILLIS) await Disk.rm(path, { recursive: true })
    })
  )

const fetchParcel = Effect.fnUntraced(function* (asking: Asking, { path, files }: Parcel, folder: string) {
  const [name, doing] = [confined(basename(path)), `keep a copy of ${path}`]
  const home = join(folder, hash("sha256", JSON.stringify([name, files])).slice(0, 32))
  if (files.length > 0 && !Fs.existsSync(home)) {
    yield* deleteUnused(folder)
    const scratch = `${home}.${randomHex(8)}`
    yield* Effect.forEach(files, (file) => fetchFile(asking, path, file, join(scratch, name, confined(file.name)))).pipe(
      Effect.zipRight(onDisk(doing, () => Disk.rename(scratch, home))),
      Effect.ensuring(logged("delete half a copy")(onDisk(doing, () => Disk.rm(scratch, { recursive: true, force: true }))))
    )
  }
  if (files.length > 0) yield* onDisk(doing, () => Disk.utimes(home, new Date(), new Date()))
  return join(home, name)
})

/** A host's phones all ask for a run's build at once, and the first fetches it for them all. */
const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)

/** The path of each copy, by its parcel's. The same content has the same path, so that the owner's approval of a build holds. */
export const fetchParcels = Effect.fnUntraced(function* (asking: Asking, parcels: ReadonlyArray<Parcel>) {
  const [folder, copies] = [(yield* Store).path(FLEET_PATHS.parcels), new Map<string, string>()]
  for (const parcel of parcels) copies.set(parcel.path, yield* oneAtATime(fetchParcel(asking, parcel, folder)))
  return copies
})

/** For a file that has to be there. */
export const requireParcel = (path: string): Effect.Effect<Parcel, StateUnavailable | InvalidArgument> =>
  Effect.filterOrFail(
    describeParcel(path),
    ({ files }) => files.length > 0,
    () => new InvalidArgument(`There is no file or .app folder ${path} to send to the phone's host.`)
  )
