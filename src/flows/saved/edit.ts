// Shows a saved flow, and saves it again with fewer steps.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { lstatSync } from "node:fs"
import { InvalidArgument, InvalidFlow } from "../../core/errors.ts"
import { anywhere, attempt } from "../../store/disk.ts"
import { Store } from "../../store/store.ts"
import { readSource } from "../file/document.ts"
import { invalidFlow } from "../file/files.ts"
import { flowText } from "../file/load.ts"
import { placeholder } from "../file/placeholders.ts"
import { type SavedFile, savedFile } from "../file/saved.ts"
import type { ShownFlow } from "../results.ts"
import { composeFlow } from "./compose.ts"
import { lineFor, numbered } from "./lines.ts"
import { describe } from "./list.ts"
import { entriesOf, withoutSteps } from "./omit.ts"
import { digestOf, lastSeen, noteSeen, replaceFlow } from "./versions.ts"

const open = Effect.fnUntraced(function* ({ path }: SavedFile) {
  const text = yield* flowText(path)
  const source = yield* Either.mapLeft(readSource(text), (mistakes) =>
    invalidFlow(
      path,
      mistakes.map((mistake) => ({ ...mistake, file: path }))
    )
  )
  return { text, source, entries: entriesOf(source) }
})

const shown = Effect.fnUntraced(function* (saved: SavedFile) {
  const { text, entries } = yield* open(saved)
  yield* noteSeen(saved.path, text)
  return { ...(yield* describe(saved)), lines: numbered(entries) } satisfies ShownFlow
})

export const showFlow = Effect.fnUntraced(function* (name: string) {
  return yield* shown(yield* savedFile(yield* Store, name))
})

const BYTE_ORDER_MARK = "\ufeff"

export const omitSteps = Effect.fnUntraced(function* (name: string, numbers: ReadonlyArray<number>) {
  const saved = yield* savedFile(yield* Store, name)
  const { path } = saved
  const [{ text, source, entries }, seen, omitted] = [yield* open(saved), yield* lastSeen(path), new Set(numbers)]
  const unchanged = (why: string, next_step: string, more = {}): InvalidFlow =>
    new InvalidFlow(`${path} ${why}. Nothing was changed.`, {
      file: path,
      ...more,
      recovery: { next_step, replay_action: false }
    })
  if (seen !== undefined && seen.digest !== digestOf(text)) {
    const { lines } = yield* shown(saved)
    return yield* unchanged("has been edited since you saw its steps", "Choose from lines, and call again.", { lines })
  }
  const stranger = numbers.find((number) => number >= entries.length)
  if (stranger !== undefined)
    return yield* new InvalidArgument(`arguments.omit has ${stranger}, and the flow's ${entries.length} steps count from 0.`)
  if (omitted.size === entries.length) return yield* new InvalidArgument("arguments.omit would leave the flow no step.")
  if (yield* attempt(`look at ${path}`, () => lstatSync(path).isSymbolicLink()))
    return yield* unchanged("is a link to a file that is kept elsewhere", "Ask the owner to edit that file.")

  // A recording that nobody has edited is made anew, so that the parameters of those steps go with them.
  const steps = seen?.steps?.filter((_, at) => !omitted.has(at))
  const edited = steps === undefined ? withoutSteps(text, source, omitted) : composeFlow(steps).yaml
  if (edited === undefined)
    return yield* unchanged("would change in other places too, as by an alias of such a step", "Ask the owner to edit the file.")
  const hasMark = (yield* anywhere.readBytes(path))?.toString("utf8", 0, 3) === BYTE_ORDER_MARK
  const previous = yield* replaceFlow(path, hasMark ? BYTE_ORDER_MARK + edited : edited)
  yield* noteSeen(path, edited, steps)
  const flow = yield* shown(saved)
  const unused = Object.keys(flow.params ?? {}).filter(
    (param) => text.includes(placeholder(param)) && !edited.includes(placeholder(param))
  )
  return {
    ...flow,
    left_out: entries.filter((_, at) => omitted.has(at)).map(lineFor),
    previous,
    ...(unused.length > 0 && { warnings: [`These params are kept, though no step uses them now: ${unused.join(", ")}.`] })
  } satisfies ShownFlow
})
