// The files that one flow is made of, and all that is wrong with them.
import * as Either from "effect/Either"
import { basename, dirname, isAbsolute, join } from "node:path"
import { InvalidFlow } from "../../core/errors.ts"
import { type Mistake, readSource, type Source } from "./document.ts"
import type { Place } from "./nodes.ts"
import type { Shelf } from "./shelf.ts"

/** Records a mistake. It returns `undefined`, for use in place of the bad value. */
export type Complain = (field: string, problem: string) => undefined

/** One file of a flow, while it is checked. */
export interface FlowFile {
  readonly path: string
  readonly source: Source
  readonly complain: Complain
  readonly warn: (field: string, remark: string) => void
  /** The place of a step. Each one counts against the limit for a flow with its subflows. */
  readonly place: (field: string, summary: string) => Place
  /** A path that this file gives, which is relative to its folder. */
  readonly beside: (name: string) => string
  /** The whole path of a build or a picture that this file names for the phone. */
  readonly locate: (name: string) => string
  readonly whyMissing: Shelf["whyMissing"]
  /** The text of a file that a field names. */
  readonly text: (field: string, name: string) => string | undefined
  /** The subflow that a field names, unless it is missing, broken, of the other format or includes itself. */
  readonly include: (field: string, name: string) => FlowFile | undefined
}

const MAX_SHOWN = 50
/** Counted with subflows expanded, since a few files that each include the next twice stand for millions. */
const MAX_STEPS = 10_000
const MAX_NESTING = 30

type Found = Mistake & { readonly file: string }

const inWords = ({ file, line, field, problem }: Found): string =>
  `${file}:${line}: ${field === "" ? problem : `${field} ${problem}${problem.endsWith("?") ? "" : "."}`}`

/** The error for some mistakes: those of the flow's own file first, and each file's by line. */
export const invalidFlow = (path: string, all: ReadonlyArray<Found>): InvalidFlow => {
  const files = [path, ...all.map(({ file }) => file)]
  const shown = all.toSorted((a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line).slice(0, MAX_SHOWN)
  const more = all.length > MAX_SHOWN ? [`${path}: and ${all.length - MAX_SHOWN} more.`] : []
  const mistakes = shown.map(({ file, line, field }) => ({ ...(file !== path && { file }), line, field }))
  return new InvalidFlow([...shown.map(inWords), ...more].join("\n"), { file: path, mistakes })
}

export interface Checked<A> {
  readonly value: A
  readonly warnings: ReadonlyArray<string>
  /** The whole path of every flow that is included. */
  readonly subflows: ReadonlyArray<string>
}

/** Lets `read` check a flow's text and whatever it includes, and fails with every mistake at once. */
export const checkFiles = <A>(
  root: string,
  rootText: string,
  { readText, identityOf, locate, whyMissing }: Shelf,
  read: (file: FlowFile) => A | undefined
): Either.Either<Checked<A>, InvalidFlow> => {
  // A subflow is checked each time that it is included, and its mistakes are told once.
  const [mistakes, warnings] = [new Map<string, Found>(), new Set<string>()]
  const sources = new Map<string, Source | undefined>()
  let steps = 0
  const note = (found: Found): undefined => void mistakes.set(inWords(found), found)
  const parse = (file: string, text: string): Source | undefined => {
    const source = readSource(text)
    for (const mistake of Either.isLeft(source) ? source.left : source.right.mistakes) note({ ...mistake, file })
    return Either.getOrUndefined(source)
  }
  const open = (path: string, source: Source, chain: ReadonlyArray<string>): FlowFile => {
    const found = (field: string, problem: string): Found => ({ file: path, ...source.placeOf(field), problem })
    const complain: Complain = (field, problem) => note(found(field, problem))
    const beside = (name: string): string => (isAbsolute(name) ? name : join(dirname(path), name))
    const text = (field: string, name: string): string | undefined =>
      Either.getOrElse(readText(beside(name)), (why) =>
        complain(field, `names ${beside(name)}, which ${why.startsWith("ENOENT") ? "does not exist" : `cannot be read: ${why}`}`)
      )
    const include = (field: string, name: string): FlowFile | undefined => {
      const [file, identity] = [beside(name), identityOf(beside(name))]
      if (chain.includes(identity)) {
        const cycle = [...chain.slice(chain.indexOf(identity)), identity].map((each) => basename(each))
        return complain(field, `makes a cycle of subflows: ${cycle.join(" > ")}`)
      }
      if (chain.length > MAX_NESTING) return complain(field, `is more than ${MAX_NESTING} subflows deep`)
      if (steps > MAX_STEPS) return undefined
      if (!sources.has(identity)) {
        const content = text(field, name)
        if (content === undefined) return undefined
        sources.set(identity, parse(file, content))
      }
      const inner = sources.get(identity)
      if (inner !== undefined && (inner.commands === undefined) !== (source.commands === undefined)) {
        const needs = source.commands === undefined ? '"version: 1" and "steps:"' : "a header with appId, then ---, then commands"
        return complain(field, `names ${file}, which is not in this flow's format. It needs ${needs}`)
      }
      return inner && open(file, inner, [...chain, identity])
    }
    const place = (field: string, summary: string): Place => {
      steps++
      return { line: source.placeOf(field).line, ...(chain.length > 1 && { file: path }), summary }
    }
    return {
      path,
      source,
      complain,
      warn: (field, remark) => warnings.add(inWords(found(field, remark))),
      place,
      beside,
      locate: (name) => locate(beside(name)),
      whyMissing,
      text,
      include
    }
  }
  const source = parse(root, rootText)
  const value = source && read(open(root, source, [identityOf(root)]))
  if (steps > MAX_STEPS)
    note({ file: root, line: 1, field: "", problem: `A flow has at most ${MAX_STEPS} steps, with its subflows expanded.` })
  return value === undefined || mistakes.size > 0
    ? Either.left(invalidFlow(root, [...mistakes.values()]))
    : Either.right({ value, warnings: [...warnings], subflows: [...sources.keys()] })
}
