import type * as Effect from "effect/Effect"
import { accessSync, constants, mkdirSync, statSync } from "node:fs"
import { dirname } from "node:path"
import type { StateUnavailable } from "../core/errors.ts"
import { attempt } from "../store/disk.ts"

/** Checks the report's path before the phone is touched, so that a bad path does not waste a run. */
export const requireWritable = (file: string): Effect.Effect<void, StateUnavailable> =>
  attempt(`write a report to ${file}`, () => {
    if (/\.ya?ml$/i.test(file)) throw new Error("that is a flow's name, and the report would replace it.")
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a plain file.")
    mkdirSync(dirname(file), { recursive: true })
    accessSync(dirname(file), constants.W_OK)
  })
