// A result names files on its host's disk. They travel with it, and the caller is given the paths of its own copies.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { basename, join, relative, resolve, sep } from "node:path"
import { loggedOr } from "../core/log.ts"
import { List, maybe, struct, Text, texts } from "../core/shapes.ts"
import { saveArtifact } from "../store/artifacts.ts"
import { anywhere, prepareDirectory } from "../store/disk.ts"
import { FLEET_PATHS, PATHS } from "../store/files.ts"
import { Store } from "../store/store.ts"
import { Bytes } from "./wire/talk.ts"

/** `name` is its place in the phone's state directory. A folder has no bytes. */
export const Copies = List(struct(() => ({ ...texts("path", "name"), bytes: maybe(Bytes) })))
export type Copies = typeof Copies.Type

/** A JSON value, with the files that it names. */
export const WithCopies = struct(() => ({ value: Schema.Unknown, copies: Copies }))
export type WithCopies = typeof WithCopies.Type

/** The fields that hold a path. Text from the screen is never in one of them, so it cannot ask for a file. */
const PATH_FIELDS = new Set(["path", "file", "folder", "previous", "log_path", "screen", "log", "crash"])

/** Nothing else of a state directory leaves its host. */
const SHARED: ReadonlyArray<string> = [PATHS.artifacts, PATHS.exports, PATHS.flows, PATHS.jobLogs]

export const mapPaths = (value: unknown, change: (path: string) => string): unknown => {
  if (Array.isArray(value)) return value.map((each) => mapPaths(each, change))
  if (!Predicate.isRecord(value)) return value
  return Record.map(value, (each, field) =>
    PATH_FIELDS.has(String(field)) && Schema.is(Text)(each) ? change(each) : mapPaths(each, change)
  )
}

/** Packs a value as its JSON has it, for a caller on another machine. */
export const withCopies = Effect.fnUntraced(function* (given: unknown, stateDir: string) {
  const [value, paths]: [unknown, Set<string>] = [JSON.parse(JSON.stringify(given)), new Set()]
  mapPaths(value, (path) => (paths.add(path), path))
  const copies = yield* Effect.forEach(paths, (path): Effect.Effect<Copies> => {
    const name = relative(stateDir, path)
    if (resolve(path) !== path || !SHARED.includes(name.split(sep)[0] ?? "")) return Effect.succeed([])
    if (SHARED.includes(name)) return Effect.succeed([{ path, name }])
    return loggedOr(`send ${name}`, [])(Effect.map(anywhere.readBytes(path, true), (bytes) => [{ path, name, bytes }]))
  })
  return { value, copies: copies.flat() } satisfies WithCopies
})

/** Keeps a name from another machine inside the folder that it is joined to. */
export const confined = (name: string): string => relative("/", resolve("/", name))

/** Saves the copies that came from a phone. Gives the value with their paths, and a way to change any other mention of one. */
export const keepCopies = Effect.fnUntraced(function* ({ value, copies }: WithCopies, phone: string) {
  const store = yield* Store
  const keep = ({ name, bytes }: Copies[number]): Effect.Effect<string, { readonly message: string }, Store> => {
    if (name.startsWith(PATHS.artifacts) && bytes !== undefined) return saveArtifact(basename(name), bytes)
    const own = join(FLEET_PATHS.copies, confined(phone), confined(name))
    return Effect.as(bytes === undefined ? prepareDirectory(store.path(own)) : store.writeBytes(own, bytes), store.path(own))
  }
  const kept = new Map<string, string>()
  // The call has been made by now, and its result matters more than a copy.
  const failed = ({ message }: { readonly message: string }) => Effect.logWarning(`A file from ${phone} was not kept. ${message}`)
  for (const copy of copies)
    yield* Effect.matchEffect(keep(copy), { onSuccess: (own) => Effect.succeed(kept.set(copy.path, own)), onFailure: failed })
  const pathOf = (path: string): string => kept.get(path) ?? path
  return { value: kept.size === 0 ? value : mapPaths(value, pathOf), pathOf }
})
