// `@effect/platform` is bundled, not installed, so `FileSystem` cannot be among the requirements in the library's public types.
// It is provided here instead.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { StateUnavailable } from "../core/errors.ts"
import { loggedOr } from "../core/log.ts"

export const onDisk = <A, R>(
  doing: string,
  use: (fs: FileSystem) => Effect.Effect<A, PlatformError, R>
): Effect.Effect<A, StateUnavailable, R> =>
  Effect.flatMap(Effect.provide(FileSystem, NodeFileSystem.layer), use).pipe(
    Effect.mapError(({ description, message }) => new StateUnavailable(`Cannot ${doing}: ${description ?? message}`))
  )

/** A path with its links resolved or, if that fails, as it is. */
export const realPath = (path: string): Effect.Effect<string> =>
  onDisk(`follow ${path}`, (fs) => fs.realPath(path)).pipe(loggedOr("resolve links", path))
