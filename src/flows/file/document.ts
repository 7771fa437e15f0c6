import * as Either from "effect/Either"
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar } from "yaml"
import { formatPath, type Path } from "../../core/arguments.ts"
import { messageOf } from "../../core/failure.ts"

/** YAML with every scalar as its author typed it. `null` is a place that was left empty. */
export type Plain = string | null | ReadonlyArray<Plain> | { readonly [key: string]: Plain }

export interface Mistake {
  readonly line: number
  /** Such as `steps[2].tap.selector.label`. Empty for the file as a whole. */
  readonly field: string
  readonly problem: string
}

export interface Source {
  readonly value: Plain
  /** The line of a field or, if it is missing, of the nearest one around it. */
  readonly lineOf: (field: string) => number
  readonly mistakes: ReadonlyArray<Mistake>
}

/** Counted with aliases expanded, so that a small file cannot stand for a huge one. */
const MAX_VALUES = 20_000
const MAX_ALIASES = 500
const MAX_DEPTH = 8

const HINTS: ReadonlyArray<readonly [RegExp, string]> = [
  [/[{,].*:\s+[^"']*\$\{/, ' Between { and }, a text with a placeholder needs quotes: "${name}".'],
  [/:\s.*:\s|:\s+[!@%`*&]/, " If this is one text, put it in quotes."]
]

/** Whether YAML took part of a value for a comment, as in `label: Order #5` or a hashtag in typed text. */
const losesText = ({ type, comment }: Scalar, path: Path): boolean =>
  type === "PLAIN" && (path.at(-1) === "text" || path[0] === "params" ? /^[^\s#]/ : /^\d/).test(comment ?? "")

/** A block of text, which is kept as it is; or else the indent, dash and key that a line begins with. */
const LINE_START =
  /(?<![^\n])(?:( *)(?:- )?[\w-]+: +[|>][+-]? *(?:\n(?:\1 [^\n]*)?(?![^\n]))*|[ \u00a0-]*(?:[\p{L}\p{N}_-]+:[ \u00a0]+)?)/gu

/** A flow that was copied from a web page has no-break spaces where YAML needs plain ones. */
const tidied = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(LINE_START, (start, block) => (block === undefined ? start.replaceAll("\u00a0", " ") : start))

const read = (text: string): Either.Either<Source, ReadonlyArray<Mistake>> => {
  const lines = new LineCounter()
  // The failsafe schema has strings only. Its own check for repeated keys takes quadratic time.
  const document = parseDocument(text, { schema: "failsafe", lineCounter: lines, prettyErrors: false, uniqueKeys: false })
  const lineAt = (offset: number): number => Math.max(1, lines.linePos(offset).line)
  const faults = new Map<number, Mistake>()
  for (const { pos, message, code } of [...document.errors, ...document.warnings]) {
    const line = lineAt(pos[0])
    if (faults.has(line)) continue
    const written = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).slice(0, 500)
    const hint = HINTS.find(([pattern]) => pattern.test(written))?.[1] ?? ""
    const problem =
      code === "MULTIPLE_DOCS" ? "A file holds one flow, and a second begins here." : `Not valid YAML: ${message}.${hint}`
    faults.set(line, { line, field: "", problem })
  }
  if (faults.size > 0) return Either.left([...faults.values()])

  const places = new Map<string, number>()
  const mistakes: Array<Mistake> = []
  const left = { values: MAX_VALUES, aliases: MAX_ALIASES }
  const lineOfNode = (node: unknown, otherwise: number): number =>
    isNode(node) && node.range ? lineAt(node.range[0]) : otherwise
  const walk = (node: unknown, path: Path, line: number): Plain => {
    const field = formatPath(path)
    const refuse = (problem: string): null => {
      mistakes.push({ line, field, problem })
      return null
    }
    places.set(field, line)
    if (--left.values < 0 || left.aliases < 0) return null
    if (path.length > MAX_DEPTH) return refuse("is nested too deeply")
    if (isAlias(node)) {
      left.aliases--
      const meant = node.resolve(document)
      return meant === undefined ? refuse("names no anchor. If it is a text, put it in quotes") : walk(meant, path, line)
    }
    if (isSeq(node)) return node.items.map((item, at) => walk(item, [...path, at], lineOfNode(item, line)))
    if (isMap(node)) {
      const entries = new Map<string, Plain>()
      for (const { key, value } of node.items) {
        const name = isScalar(key) ? String(key.value).trim() : "?"
        const at = lineOfNode(key, line)
        if (entries.has(name)) mistakes.push({ line: at, field: formatPath([...path, name]), problem: "is given twice" })
        else entries.set(name, walk(value, [...path, name], at))
      }
      return Object.fromEntries(entries)
    }
    if (!isScalar(node)) return null
    if (losesText(node, path))
      refuse("is cut short by a #, which begins a comment. Put the text in quotes, or a space after the #")
    return node.type === "PLAIN" && node.source === "" ? null : (node.source ?? "")
  }
  const value = walk(document.contents, [], 1)
  if (left.values < 0 || left.aliases < 0) {
    const problem = `A flow has at most ${MAX_VALUES} values and ${MAX_ALIASES} aliases, with its aliases expanded.`
    return Either.left([{ line: 1, field: "", problem }])
  }
  const lineOf = (field: string): number =>
    places.get(field) ?? lineOf(field.slice(0, Math.max(0, field.lastIndexOf("."), field.lastIndexOf("["))))
  return Either.right({ value, lineOf, mistakes })
}

/** Parses YAML and notes the line of every field. It fails only if the text is too broken or too large to check further. */
export const readSource = (text: string): Either.Either<Source, ReadonlyArray<Mistake>> =>
  Either.try({
    try: () => read(tidied(text)),
    catch: (cause): ReadonlyArray<Mistake> => [{ line: 1, field: "", problem: `Not valid YAML: ${messageOf(cause)}.` }]
  }).pipe(Either.flatMap((parsed) => parsed))
