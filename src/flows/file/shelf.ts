// Where the files of a flow are read from: this computer's disk, or the copies that a fleet's runner has sent.
import * as Either from "effect/Either"
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { resolve } from "node:path"
import { messageOf } from "../../core/failure.ts"

export interface Shelf {
  /** A file's text, or why it has none. */
  readonly readText: (path: string) => Either.Either<string, string>
  /** The same for every path that leads to one file. */
  readonly identityOf: (path: string) => string
  /** The whole path at which the phone's computer has a build or a picture. */
  readonly locate: (path: string) => string
  /** Why a file that has been located cannot be used, if it cannot. */
  readonly whyMissing: (located: string) => string | undefined
}

const MAX_BYTES = 256 * 1024

export const DISK: Shelf = {
  readText: (path) =>
    Either.try({
      try: () => {
        const stats = statSync(path)
        if (!stats.isFile() || stats.size > MAX_BYTES) throw new RangeError("a flow is a file of 256 KiB at most")
        return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))
      },
      catch: (cause) => (cause instanceof TypeError ? "it has to be saved as UTF-8" : messageOf(cause))
    }),
  identityOf: (path) => (existsSync(path) ? realpathSync(path) : resolve(path)),
  locate: (path) => resolve(path),
  whyMissing: (located) => (existsSync(located) ? undefined : "does not exist")
}

/** All that checking a flow asked of its shelf, by the paths that it used. It is enough to check the flow again elsewhere. */
export interface Sources {
  readonly texts: Map<string, string>
  readonly identities: Map<string, string>
  readonly located: Map<string, string>
}

/** A shelf that notes its answers for the flow at `root`. */
export const noting = (shelf: Shelf, root: string, text: string): { readonly shelf: Shelf; readonly sources: Sources } => {
  const sources: Sources = { texts: new Map([[root, text]]), identities: new Map(), located: new Map() }
  const noted = (answers: Map<string, string>, path: string, answer: string): string => (answers.set(path, answer), answer)
  return {
    sources,
    shelf: {
      ...shelf,
      readText: (path) => Either.map(shelf.readText(path), (found) => noted(sources.texts, path, found)),
      identityOf: (path) => noted(sources.identities, path, shelf.identityOf(path)),
      locate: (path) => noted(sources.located, path, shelf.locate(path))
    }
  }
}
