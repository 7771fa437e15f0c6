import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, type Scalar } from "yaml"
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
  /** The second document, which only a flow of Maestro's has. The name of each of its fields begins with `commands`. */
  readonly commands: Plain | undefined
  /** A field as it is written, and its line or, if it is missing, that of the nearest one around it. */
  readonly placeOf: (field: string) => Omit<Mistake, "problem">
  readonly mistakes: ReadonlyArray<Mistake>
}

/** Counted with aliases expanded, so that a small file cannot stand for a huge one. */
const MAX_VALUES = 20_000
const MAX_ALIASES = 500
const MAX_DEPTH = 60

const HINTS: ReadonlyArray<readonly [RegExp, string]> = [
  [/[{,].*:\s+[^"']*\$\{/, ' Between { and }, a text with a placeholder needs quotes: "${name}".'],
  [/:\s.*:\s|:\s+[!@%`*&]/, " If this is one text, put it in quotes."]
]

const isTypedText = (path: Path): boolean =>
  path[0] !== "commands" &&
  (path.at(-1) === "text" || path.at(-1) === "type_text" || path.at(0) === "params" || path.at(-2) === "params")

/** Whether YAML took part of a value for a comment, as in `label: Order #5` or a hashtag in typed text. */
const losesText = ({ type, comment }: Scalar, path: Path): boolean =>
  type === "PLAIN" && (isTypedText(path) ? /^[^\s#]/ : /^\d/).test(comment ?? "")

/** A block of text, which is kept as it is; or else the indent, dash and key that a line begins with. */
const LINE_START =
  /(?<![^\n])(?:( *)(?:- )?[\w-]+: +[|>][+-]? *(?:\n(?:\1 [^\n]*)?(?![^\n]))*|[ \u00a0-]*(?:[\p{L}\p{N}_-]+:[ \u00a0]+)?)/gu

/** A flow that was copied from a web page has no-break spaces where YAML needs plain ones. */
export const tidied = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(LINE_START, (start, block) => (block === undefined ? start.replaceAll("\u00a0", " ") : start))

const FENCE = /^(```|~~~)/m

const isEmpty = ({ contents }: Document): boolean => contents === null || (isScalar(contents) && contents.source === "")

const read = (text: string): Either.Either<Source, ReadonlyArray<Mistake>> => {
  const fence = FENCE.exec(text)
  if (fence !== null) {
    const problem = `The flow is in a Markdown fence. Delete the lines that begin with ${fence[0]}, and any text outside them.`
    return Either.left([{ line: text.slice(0, fence.index).split("\n").length, field: "", problem }])
  }
  const lines = new LineCounter()
  // The failsafe schema has strings only. Its own check for repeated keys takes quadratic time.
  const all: ReadonlyArray<Document.Parsed> = parseAllDocuments(text, {
    schema: "failsafe",
    lineCounter: lines,
    prettyErrors: false,
    uniqueKeys: false
  })
  const lineAt = (offset: number): number => Math.max(1, lines.linePos(offset).line)
  const faults = new Map<number, Mistake>()
  for (const { pos, message } of all.flatMap(({ errors, warnings }) => [...errors, ...warnings])) {
    const line = lineAt(pos[0])
    if (faults.has(line)) continue
    const written = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]).slice(0, 500)
    const lacksDashes = all.length === 1 && written.startsWith("- ") && /^appId:/m.test(text)
    if (lacksDashes)
      return Either.left([{ line, field: "", problem: "A line with --- has to come between the header and the commands." }])
    const hint = HINTS.find(([pattern]) => pattern.test(written))?.[1] ?? ""
    faults.set(line, { line, field: "", problem: `Not valid YAML: ${message}.${hint}` })
  }
  if (faults.size > 0) return Either.left([...faults.values()])

  const places = new Map<string, number>()
  const mistakes: Array<Mistake> = []
  const left = { values: MAX_VALUES, aliases: MAX_ALIASES }
  const lineOfNode = (node: unknown, otherwise: number): number =>
    isNode(node) && node.range ? lineAt(node.range[0]) : otherwise
  const walk = (document: Document, node: unknown, path: Path, line: number): Plain => {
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
      return meant === undefined
        ? refuse("names no anchor. If it is a text, put it in quotes")
        : walk(document, meant, path, line)
    }
    if (isSeq(node)) return node.items.map((item, at) => walk(document, item, [...path, at], lineOfNode(item, line)))
    if (isMap(node)) {
      const entries = new Map<string, Plain>()
      for (const { key, value } of node.items) {
        const name = isScalar(key) ? String(key.value).trim() : "?"
        const at = lineOfNode(key, line)
        if (entries.has(name)) mistakes.push({ line: at, field: formatPath([...path, name]), problem: "is given twice" })
        else entries.set(name, walk(document, value, [...path, name], at))
      }
      return Object.fromEntries(entries)
    }
    if (!isScalar(node)) return null
    if (losesText(node, path))
      refuse("is cut short by a #, which begins a comment. Put the text in quotes, or a space after the #")
    return node.type === "PLAIN" && node.source === "" ? null : (node.source ?? "")
  }
  const [first, second, third] = all.filter((document) => !isEmpty(document))
  const value = first === undefined ? null : walk(first, first.contents, [], 1)
  const surplus = Predicate.isRecord(value) && "steps" in value ? second : third
  if (surplus !== undefined)
    return Either.left([
      { line: lineAt(surplus.range[0]), field: "", problem: "A file holds one flow, and a second begins here." }
    ])
  // A header of Maestro's can be followed by no command at all.
  const hasHeader = Predicate.isRecord(value) && "appId" in value && all.length > 1
  const commands =
    second === undefined ? (hasHeader ? null : undefined) : walk(second, second.contents, ["commands"], lineAt(second.range[0]))
  if (left.values < 0 || left.aliases < 0) {
    const problem = `A flow has at most ${MAX_VALUES} values and ${MAX_ALIASES} aliases, with its aliases expanded.`
    return Either.left([{ line: 1, field: "", problem }])
  }
  const lineOf = (field: string): number =>
    places.get(field) ?? lineOf(field.slice(0, Math.max(0, field.lastIndexOf("."), field.lastIndexOf("["))))
  const placeOf: Source["placeOf"] = (long) => {
    // A selector's fields can be written directly under their step.
    const short = long.replace(".selector.", ".")
    const field = !places.has(long) && places.has(short) ? short : long
    return { field, line: places.size === 0 ? 1 : lineOf(field) }
  }
  return Either.right({ value, commands, placeOf, mistakes })
}

/** Parses YAML and notes the line of every field. It fails only if the text is too broken or too large to check further. */
export const readSource = (text: string): Either.Either<Source, ReadonlyArray<Mistake>> =>
  Either.try({
    try: () => read(tidied(text)),
    catch: (cause): ReadonlyArray<Mistake> => [{ line: 1, field: "", problem: `Not valid YAML: ${messageOf(cause)}.` }]
  }).pipe(Either.flatMap((parsed) => parsed))
