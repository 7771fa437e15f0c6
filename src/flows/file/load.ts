import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { parse } from "node:path"
import { InvalidFlow } from "../../core/errors.ts"
import { readMaestro } from "../maestro/flow.ts"
import { checkFiles } from "./files.ts"
import type { FlowNode, Frame } from "./nodes.ts"
import { readOwn } from "./own.ts"
import { DISK, noting, type Shelf, type Sources } from "./shelf.ts"

/** What the reader of a format gives. */
export interface Content extends Frame {
  readonly format: "own" | "maestro"
  readonly name: string | undefined
  readonly description: string | undefined
  readonly tags: ReadonlyArray<string>
  /** The header's app, or else the first that is launched. */
  readonly appId: string | undefined
  /** Each parameter's default, or `null` if it has none. */
  readonly params: Readonly<Record<string, string | null>>
  /** The value of each secret, its subflows' included. */
  readonly secrets: ReadonlyMap<string, string | undefined>
  readonly steps: ReadonlyArray<FlowNode>
  readonly stepCount: number
  /** False if it has hooks, or steps that leave values for later ones, so that it cannot start from a step. */
  readonly resumable: boolean
}

/** A flow that is ready to run, any number of times and on any phone. */
export interface Flow extends Content {
  readonly name: string
  readonly path: string
  readonly from: number
  /** What will not be done as it is written, each with its file and line. */
  readonly warnings: ReadonlyArray<string>
  /** The whole path of every flow that it includes. */
  readonly subflows: ReadonlyArray<string>
  readonly sources: Sources
  /** What its scripts start with. */
  readonly variables: Readonly<Record<string, string>>
  /** Its scripts may use `http`, and its pictures go where it says. That is so only under `iphone-use run`. */
  readonly trusted: boolean
}

/** What a replay is given besides its flow. */
export interface RunOptions {
  readonly params?: Readonly<Record<string, string>> | undefined
  /** Steps count from 0. */
  readonly from_step?: number | undefined
}

export interface LoadOptions extends RunOptions {
  /** Where secrets and `MAESTRO_` variables come from. Only `iphone-use run` gives it, and without it a flow with secrets is refused. */
  readonly env?: Readonly<Record<string, string | undefined>>
  /** The parameters are for several flows, so some may be unknown to this one. */
  readonly sharedParams?: boolean
  /** The flow is only being looked at, so no value has to be given. */
  readonly inspecting?: boolean
  /** In place of this computer's disk. */
  readonly shelf?: Shelf
}

const startProblem = ({ stepCount, resumable }: Content, from: number): string | undefined => {
  if (stepCount > 0 && !(Number.isInteger(from) && from >= 0 && from < stepCount))
    return `count from 0 to ${stepCount - 1}, so there is no step ${from} to start from`
  return from > 0 && !resumable ? "have hooks or scripts that later ones depend on, so they run only from the first" : undefined
}

/** Checks the whole of a flow's text, in either format, with its subflows. It reports every mistake at once. */
export const parseFlow = (path: string, text: string, options: LoadOptions): Either.Either<Flow, InvalidFlow> => {
  const from = options.from_step ?? 0
  const { shelf, sources } = noting(options.shelf ?? DISK, path, text)
  const checked = checkFiles(path, text, shelf, (file) => {
    const content = (file.source.commands === undefined ? readOwn : readMaestro)(file, options)
    const problem = content && startProblem(content, from)
    return problem === undefined ? content : file.complain(content?.format === "own" ? "steps" : "commands", problem)
  })
  const shell = Object.entries(options.env ?? {}).flatMap(([name, value]) =>
    name.startsWith("MAESTRO_") && value !== undefined ? [[name, value] as const] : []
  )
  return Either.map(checked, ({ value, warnings, subflows }) => ({
    ...value,
    name: value.name ?? parse(path).name,
    path,
    from,
    warnings,
    subflows,
    sources,
    variables: { ...Object.fromEntries(shell), ...options.params },
    trusted: options.env !== undefined
  }))
}

export const flowText = (path: string, shelf = DISK): Effect.Effect<string, InvalidFlow> =>
  Effect.suspend(() =>
    Either.mapLeft(shelf.readText(path), (why) => new InvalidFlow(`${path} cannot be read: ${why}.`, { file: path }))
  )

export const loadFlow = (path: string, options: LoadOptions): Effect.Effect<Flow, InvalidFlow> =>
  Effect.flatMap(flowText(path, options.shelf), (text) => parseFlow(path, text, options))
