// JSON that people edit by hand.
import * as Effect from "effect/Effect"
import type { ParseError } from "jsonc-parser"
import type { Folder } from "./disk.ts"

const MAX_CHARACTERS = 1_000_000

/** Parses plain JSON without loading jsonc-parser. It fails if the text has more keys than the result: one may be repeated. */
const parsePlain = (text: string): Effect.Effect<unknown, unknown> =>
  Effect.filterOrFail(
    Effect.try((): unknown => JSON.parse(text)),
    (value) => Object.keys(value ?? {}).length === (text.match(/"\s*:/g)?.length ?? 0) && !Array.isArray(value)
  )

const parseLoose = Effect.fnUntraced(function* (text: string) {
  const { getNodeValue, parseTree, printParseErrorCode } = yield* Effect.promise(() => import("jsonc-parser"))
  const shallow = <A>(recurse: () => A): Effect.Effect<A, string> =>
    Effect.try({ try: recurse, catch: () => "it is nested too deeply" })
  const at = (offset: number, problem: string): Effect.Effect<never, string> =>
    Effect.fail(`line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${problem}`)
  const errors: Array<ParseError> = []
  const tree = yield* shallow(() => parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true }))
  if (errors[0] !== undefined) {
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&")
    return yield* at(errors[0].offset, words.toLowerCase())
  }
  const keys = tree?.type === "object" ? (tree.children ?? []).flatMap((property) => property.children?.[0] ?? []) : []
  const seen = new Set<unknown>()
  const repeated = keys.find(({ value }) => seen.size === seen.add(value).size)
  if (repeated !== undefined) return yield* at(repeated.offset, `${repeated.value} is given twice`)
  return yield* shallow((): unknown => tree && getNodeValue(tree))
})

/** Takes comments and trailing commas, names the line of a mistake, and refuses a key given twice, which would drop a setting. */
export const parseEditedJson = (text: string): Effect.Effect<unknown, string> =>
  Effect.orElse(parsePlain(text), () => parseLoose(text))

/** The object in one of the owner's files, or `undefined` without the file. A failure is a clause that gives the reason. */
export const readEditedJson = Effect.fnUntraced(function* (files: Folder, name: string) {
  const text = (yield* Effect.mapError(files.readBytes(name), ({ message }) => message))?.toString().replace(/^\ufeff/, "")
  if (text === undefined) return undefined
  if (text.length > MAX_CHARACTERS) return yield* Effect.fail(`it is longer than ${MAX_CHARACTERS} characters`)
  // A label or a path that was read in the wrong encoding would silently match nothing.
  if (/[\0\ufffd]/.test(text)) return yield* Effect.fail("it is not saved as UTF-8")
  const value = yield* parseEditedJson(text)
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value)
  return isObject ? value : yield* Effect.fail("it must hold one JSON object")
})
