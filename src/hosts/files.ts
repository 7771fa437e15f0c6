// These files belong to the person and to their host, so nothing in them is overwritten without a copy.
// They are handled with node:fs, because `FileSystem` has no `lstat` to tell a broken link from a missing file.
import * as Effect from "effect/Effect"
import { hash } from "node:crypto"
import * as Fs from "node:fs"
import { basename, dirname } from "node:path"
import type { StateUnavailable } from "../core/errors.ts"
import { attempt, folderAt, PRIVATE_FILE } from "../store/disk.ts"

/** `undefined` if there is no such file. A link that leads nowhere is an error, since writing would replace the link. */
export const readBytes = (path: string): Effect.Effect<Buffer | undefined, StateUnavailable> =>
  attempt(`read ${path}`, () => Fs.lstatSync(path, { throwIfNoEntry: false }) && Fs.readFileSync(path))

/** Saves a private copy beside the file. The name comes from the content, so one copy never replaces another. */
export const keepCopy = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* readBytes(path)
  if (bytes === undefined) return undefined
  const copy = `${path}.${hash("sha256", bytes).slice(0, 8)}.bak`
  yield* attempt(`write ${copy}`, () => Fs.writeFileSync(copy, bytes, { mode: PRIVATE_FILE }))
  return copy
})

/** Writes in one step, through a link if the path is one, and keeps the file's permissions unless it is to hold a secret. */
export const writeThrough = Effect.fnUntraced(function* (path: string, content: string | Uint8Array, secret = false) {
  const old = yield* attempt(`look at ${path}`, () => Fs.statSync(path, { throwIfNoEntry: false }))
  const real = old === undefined ? path : yield* attempt(`look at ${path}`, () => Fs.realpathSync(path))
  yield* folderAt(dirname(real)).writeBytes(basename(real), content)
  if (old !== undefined && !secret) yield* attempt(`write ${real}`, () => Fs.chmodSync(real, old.mode))
})
