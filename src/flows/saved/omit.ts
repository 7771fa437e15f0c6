// Cuts steps out of a flow's text. Every other character stays, which writing the YAML anew would not ensure.
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { isDeepStrictEqual } from "node:util"
import { isCollection, isNode, isSeq, type Node, parseAllDocuments, visit, type YAMLSeq } from "yaml"
import { ABOUT_ITS_STEP } from "../../steps/recording.ts"
import { type Plain, readSource, type Source, tidied } from "../file/document.ts"

/** A flow's own steps as they are written, in either format. */
export const entriesOf = ({ value, commands }: Source): ReadonlyArray<Plain> => {
  const listed = commands ?? (Predicate.isRecord(value) ? value.steps : undefined)
  return Array.isArray(listed) ? listed : []
}

type Span = readonly [from: number, to: number]

const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1

/** Where a node's last value ends. Its own range can take in the comments that follow. */
const endOf = (node: Node): number => {
  let end = node.range?.[0] ?? 0
  visit(node, (_, each) => {
    if (isNode(each) && (!isCollection(each) || each.flow)) end = Math.max(end, each.range?.[1] ?? 0)
  })
  return end
}

/** The lines of a step under a dash, with the warnings that recording put above it. A person's comments there stay. */
const linesOf = (text: string, dash: number, node: Node): Span => {
  let from = lineStart(text, dash)
  const above = (): string => text.slice(lineStart(text, from - 1), from)
  while (from > 0 && ABOUT_ITS_STEP.test(above().replace(/^\s*# /, ""))) from -= above().length
  const lineEnd = text.indexOf("\n", Math.max(dash, endOf(node) - 1))
  return [from, lineEnd < 0 ? text.length : lineEnd + 1]
}

const spansOf = (text: string, { items, srcToken }: YAMLSeq): ReadonlyArray<Span> => {
  const dashes =
    srcToken?.type === "block-seq" ? srcToken.items.flatMap(({ start }) => start.filter(({ source }) => source === "-")) : []
  return items.filter(isNode).map((node, at): Span => {
    const dash = dashes[at]
    if (dash !== undefined) return linesOf(text, dash.offset, node)
    // Between brackets, a step goes with the comma after it.
    const end = endOf(node)
    return [node.range?.[0] ?? end, end + (/^\s*, */.exec(text.slice(end))?.[0].length ?? 0)]
  })
}

/** The text without some steps. `undefined` if anything else would then read differently, as an alias of such a step would. */
export const withoutSteps = (text: string, source: Source, omitted: ReadonlySet<number>): string | undefined => {
  // This has the same length as the text, so that a place in one is the same place in the other.
  const plain = tidied(text.replaceAll("\r\n", " \n"))
  const list = parseAllDocuments(plain, { schema: "failsafe", keepSourceTokens: true, uniqueKeys: false })
    .map((document) => (source.commands === undefined ? document.get("steps") : document.contents))
    .find(isSeq)
  const edited = (list === undefined ? [] : spansOf(plain, list))
    .filter((_, at) => omitted.has(at))
    .reduceRight((rest, [from, to]) => rest.slice(0, from) + rest.slice(to), text)
  const kept = entriesOf(source).filter((_, at) => !omitted.has(at))
  const wanted =
    source.commands === undefined ? [Object.assign({}, source.value, { steps: kept }), undefined] : [source.value, kept]
  const after = Either.getOrUndefined(readSource(edited))
  return isDeepStrictEqual([after?.value, after?.commands], wanted) ? edited : undefined
}
