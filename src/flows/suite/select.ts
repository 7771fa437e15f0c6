// Turns the files, folders and tags of a command line into checked flows, in the order in which they run.
import { partition } from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { parse, resolve } from "node:path"
import { parseAllDocuments } from "yaml"
import { InvalidFlow } from "../../core/errors.ts"
import { anywhere } from "../../store/disk.ts"
import { type Flow, loadFlow, type LoadOptions } from "../file/load.ts"
import { locateFlow } from "../file/saved.ts"
import { readWorkspace } from "./workspace.ts"

export interface Tags {
  readonly includeTags?: ReadonlyArray<string> | undefined
  readonly excludeTags?: ReadonlyArray<string> | undefined
}

export interface Entry {
  readonly path: string
  readonly flow: Either.Either<Flow, InvalidFlow>
}

/** Flows that run on one phone, one after the other. Most chains are one flow long. */
export interface Chain<Link = Entry> {
  readonly links: ReadonlyArray<Link>
  /** A flow that does not pass leaves the rest of the chain unrun. */
  readonly stopsAtFailure?: boolean
}

const alone = (entry: Entry): Chain => ({ links: [entry] })
const refused = (path: string, error: InvalidFlow): ReadonlyArray<Chain> => [alone({ path, flow: Either.left(error) })]

const load = (path: string, options: LoadOptions): Effect.Effect<Entry> =>
  Effect.map(Effect.either(loadFlow(path, options)), (flow) => ({ path, flow }))

const Header = Schema.Struct({ tags: Schema.optional(Schema.ArrayEnsure(Schema.String)) })

/** A flow with mistakes can still be left out by its tags, as one for another platform is. Without any to read, it is kept. */
const tagsOf = ({ path, flow }: Entry): Effect.Effect<Option.Option<ReadonlyArray<string>>> =>
  Either.isRight(flow)
    ? Effect.succeedSome(flow.right.tags)
    : anywhere.readBytes(path, true).pipe(
        Effect.flatMap((bytes) => Effect.try(() => parseAllDocuments(String(bytes), { schema: "failsafe" })[0])),
        Effect.filterOrFail((header) => header !== undefined && header.errors.length === 0),
        Effect.flatMap((header) => Effect.try((): unknown => header?.toJS())),
        Effect.flatMap(Schema.decodeUnknown(Header)),
        Effect.map(({ tags = [] }) => tags),
        Effect.option
      )

/** Any included tag admits a flow, and any excluded one rejects it. */
const withTags = (entries: ReadonlyArray<Entry>, ...filters: ReadonlyArray<Tags>): Effect.Effect<ReadonlyArray<Entry>> => {
  const included = filters.flatMap(({ includeTags = [] }) => includeTags)
  const excluded = filters.flatMap(({ excludeTags = [] }) => excludeTags)
  if (included.length + excluded.length === 0) return Effect.succeed(entries)
  const admits = (tags: ReadonlyArray<string>): boolean =>
    (included.length === 0 || tags.some((tag) => included.includes(tag))) && !tags.some((tag) => excluded.includes(tag))
  return Effect.filter(entries, (entry) => Effect.map(tagsOf(entry), Option.match({ onNone: () => true, onSome: admits })))
}

/** Leaves out each file that another includes, and that needs a value from it to run. */
const withoutSubflows = (entries: ReadonlyArray<Entry>): ReadonlyArray<Entry> => {
  const included = new Set(entries.flatMap(({ flow }) => (Either.isRight(flow) ? flow.right.subflows : [])))
  const standsAlone = ({ flow }: Entry): boolean => Either.isRight(flow) && !Object.values(flow.right.params).includes(null)
  return entries.filter((entry) => !included.has(resolve(entry.path)) || standsAlone(entry))
}

const isCalled =
  (name: string) =>
  ({ path, flow }: Entry): boolean =>
    parse(path).name === name || (Either.isRight(flow) && flow.right.name === name)

const chainsIn = Effect.fnUntraced(function* (folder: string, options: LoadOptions & Tags) {
  const { config, files, refuse } = yield* readWorkspace(folder)
  const all = withoutSubflows(yield* Effect.forEach(files, (path) => load(path, { ...options, sharedParams: true })))
  const { flowsOrder = [], continueOnFailure = true } = config.executionOrder ?? {}
  const missing = flowsOrder.findIndex((name) => !all.some(isCalled(name)))
  // A flow with mistakes has no name yet, so those come first.
  if (missing >= 0 && all.every(({ flow }) => Either.isRight(flow)))
    return yield* refuse(`executionOrder.flowsOrder[${missing}]`, "is not the name of a flow in this folder")
  const placeOf = (entry: Entry): number => flowsOrder.findIndex((name) => isCalled(name)(entry))
  const [others, ordered] = partition(yield* withTags(all, config, options), (entry) => placeOf(entry) >= 0)
  const first: Chain = { links: ordered.toSorted((a, b) => placeOf(a) - placeOf(b)), stopsAtFailure: !continueOnFailure }
  return [...(ordered.length > 0 ? [first] : []), ...others.map(alone)]
})

/** A parameter that no flow has is probably misspelt, and the default would be used without warning. Maestro's declare none. */
const strayParameter = (flows: ReadonlyArray<Flow>, { params = {} }: LoadOptions): string | undefined =>
  Object.keys(params).find((name) => !flows.some((flow) => flow.format === "maestro" || Object.hasOwn(flow.params, name)))

/** Checks everything that the words name. Whatever is wrong is in the entries, so that all of it is reported together. */
export const selectFlows = Effect.fnUntraced(function* (
  words: ReadonlyArray<string>,
  stateDir: string,
  options: LoadOptions & Tags
) {
  const chainsOf = Effect.fnUntraced(
    function* (word: string) {
      if ((yield* anywhere.stat(word))?.isFile() === false) return yield* chainsIn(word, options)
      const entry = yield* load(yield* locateFlow(stateDir, word), { ...options, sharedParams: words.length > 1 })
      return (yield* withTags([entry], options)).map(alone)
    },
    (finding, word) => Effect.catchAll(finding, (error) => Effect.succeed(refused(error.file ?? word, error)))
  )
  const chains: ReadonlyArray<Chain> = (yield* Effect.forEach(words, (word) => chainsOf(word))).flat()
  const [first = ""] = words
  if (chains.length === 0) return refused(first, new InvalidFlow("The tags leave no flow to run."))
  const flows = Either.all(chains.flatMap(({ links }) => links.map(({ flow }) => flow)))
  const stray = Either.isRight(flows) ? strayParameter(flows.right, options) : undefined
  if (stray === undefined) return chains
  return refused(first, new InvalidFlow(`None of the flows has a parameter called ${JSON.stringify(stray)}.`))
})
