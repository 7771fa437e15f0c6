// What a running flow does on the computer where it was started. In a fleet, that is not the phone's computer.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import type { StateUnavailable } from "../core/errors.ts"
import { anywhere } from "../store/disk.ts"
import { request } from "./script/http.ts"

export interface OriginService {
  /** Gives the whole path of the file. */
  readonly savePicture: (path: string, png: Buffer) => Effect.Effect<string, StateUnavailable>
  /** The first of these files that exists. If none does, `path` names every place that was tried. */
  readonly findPicture: (
    paths: ReadonlyArray<string>
  ) => Effect.Effect<{ readonly path: string; readonly png?: Buffer | undefined }, StateUnavailable>
  /** A script's `http`. It fails with the message that the script is to get. */
  readonly request: (args: ReadonlyArray<unknown>) => Effect.Effect<unknown, string>
}

export class Origin extends Context.Reference<Origin>()("iphone-use/Origin", {
  defaultValue: (): OriginService => ({
    savePicture: (path, png) => Effect.as(anywhere.writeBytes(resolve(path), png), resolve(path)),
    findPicture: Effect.fnUntraced(function* (paths) {
      const tried = [...new Set(paths.map((path) => resolve(path)))]
      const [path] = yield* Effect.filter(tried, (each) => Effect.map(anywhere.stat(each), (found) => found?.isFile() === true))
      return path === undefined ? { path: tried.join(" or ") } : { path, png: yield* anywhere.readBytes(path) }
    }),
    request
  })
}) {}
