import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { readFileSync, statSync } from "node:fs"
import { parse } from "node:path"
import { lengthOf } from "../../core/arguments.ts"
import { InvalidFlow } from "../../core/errors.ts"
import { messageOf } from "../../core/failure.ts"
import { MAX_FLOW_STEPS } from "../../steps/recording.ts"
import { type Mistake, readSource } from "./document.ts"
import { FLOW_SCHEMA, FORMAT_VERSION } from "./format.ts"
import { PARAMETER_NAME } from "./placeholders.ts"
import { type FlowStep, stepFrom } from "./steps.ts"
import { type Complain, knownFields, type Scope } from "./values.ts"

/** A flow that is ready to run. */
export interface Flow {
  readonly name: string
  readonly path: string
  readonly description: string | undefined
  /** Each parameter's default, or `null` if it has none. */
  readonly params: Readonly<Record<string, string | null>>
  /** Each secret's value, by its name. */
  readonly secrets: ReadonlyMap<string, string | undefined>
  readonly steps: ReadonlyArray<FlowStep>
  readonly stepCount: number
  readonly from: number
}

/** What a replay is given besides its flow. */
export interface RunOptions {
  readonly params?: Readonly<Record<string, string>> | undefined
  /** Steps count from 0. */
  readonly from_step?: number | undefined
}

export interface LoadOptions extends RunOptions {
  /** Where secrets come from. Only `iphone-use run` gives it, and without it a flow with secrets is refused. */
  readonly env?: Readonly<Record<string, string | undefined>>
  /** The parameters are for several flows, so some may be unknown to this one. */
  readonly sharedParams?: boolean
  /** The flow is only being looked at, so no value has to be given. */
  readonly inspecting?: boolean
}

const MAX_BYTES = 256 * 1024
/** The longest text that any argument takes, and so the longest parameter. */
const MAX_TEXT = 10_000
const MAX_SHOWN = 50

const invalid = (file: string, all: ReadonlyArray<Mistake>): InvalidFlow => {
  const mistakes = all.toSorted((a, b) => a.line - b.line).slice(0, MAX_SHOWN)
  const lines = mistakes.map(({ line, field, problem }) => `${file}:${line}: ${field === "" ? problem : `${field} ${problem}.`}`)
  const more = all.length > MAX_SHOWN ? [`${file}: and ${all.length - MAX_SHOWN} more.`] : []
  return new InvalidFlow([...lines, ...more].join("\n"), { file, mistakes: mistakes.map(({ line, field }) => ({ line, field })) })
}

const readFlowText = (file: string): Either.Either<string, InvalidFlow> =>
  Either.try({
    try: () => {
      const stats = statSync(file)
      if (!stats.isFile() || stats.size > MAX_BYTES) throw new RangeError("a flow is a file of 256 KiB at most")
      return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file))
    },
    catch: (cause) =>
      new InvalidFlow(
        `${file} cannot be read: ${cause instanceof TypeError ? "it has to be saved as UTF-8" : messageOf(cause)}.`,
        { file }
      )
  })

const declared = (value: unknown, section: string, complain: Complain): ReadonlyArray<readonly [string, string | null]> => {
  if (value === undefined || value === null) return []
  if (!Predicate.isRecord(value)) {
    complain(section, "must be a mapping, with one name on each line")
    return []
  }
  return Object.entries(value).map(([name, each]) => {
    if (!PARAMETER_NAME.test(name)) complain(`${section}.${name}`, "must be a name of letters, digits, hyphens and underscores")
    if (each !== null && typeof each !== "string")
      complain(`${section}.${name}`, "must be one value. If it is a text, put it in quotes")
    return [name, typeof each === "string" ? each : null]
  })
}

const scopeOf = (params: Flow["params"], secrets: unknown, options: LoadOptions, complain: Complain): Scope => {
  const { env, inspecting } = options
  const given = new Map(Object.entries(options.params ?? {}))
  const known = Object.keys(params)
  for (const name of options.sharedParams ? [] : given.keys())
    if (!known.includes(name)) complain("params", `has no ${JSON.stringify(name)}. It has: ${known.join(", ") || "none"}`)
  const paramValue = (name: string): string | undefined => {
    const value = given.get(name) ?? params[name] ?? undefined
    if (value === undefined && !inspecting) complain(`params.${name}`, "has no default, and was not given")
    return value !== undefined && lengthOf(value) > MAX_TEXT
      ? complain(`params.${name}`, `must hold ${MAX_TEXT} characters at most`)
      : value
  }
  // The variable's name is not repeated, in case somebody wrote the password itself there.
  const secretValue = (name: string, variable: string | null): string | undefined => {
    const refuse = (problem: string): undefined => complain(`secrets.${name}`, problem)
    if (known.includes(name)) return refuse("is a parameter too")
    if (variable === null || !/^[A-Za-z_]\w*$/.test(variable))
      return refuse("must be the name of an environment variable, with no $")
    if (inspecting) return undefined
    if (env === undefined) return refuse("is a secret, and only `iphone-use run` may type one")
    return (Object.hasOwn(env, variable) && env[variable]) || refuse("names an environment variable that is empty or not set")
  }
  return {
    params: new Map(known.map((name) => [name, paramValue(name)])),
    secrets: new Map(declared(secrets, "secrets", complain).map(([name, variable]) => [name, secretValue(name, variable)])),
    complain
  }
}

/** Checks the whole of a flow's text, and reports every mistake at once. */
export const parseFlow = (path: string, text: string, options: LoadOptions): Either.Either<Flow, InvalidFlow> => {
  const source = readSource(text)
  if (Either.isLeft(source)) return Either.left(invalid(path, source.left))
  const { value, lineOf } = source.right
  const mistakes = [...source.right.mistakes]
  const complain: Complain = (field, problem) => void mistakes.push({ line: lineOf(field), field, problem })
  if (!Predicate.isRecord(value))
    return Either.left(
      invalid(path, [{ line: 1, field: "", problem: `A flow begins with "version: ${FORMAT_VERSION}", and has "steps:".` }])
    )
  const version = Number(typeof value.version === "string" ? value.version : Number.NaN)
  if (version > FORMAT_VERSION) {
    const problem = `is ${version}, and this release reads flows up to version ${FORMAT_VERSION}. Update iphone-use`
    return Either.left(invalid(path, [{ line: lineOf("version"), field: "version", problem }]))
  }
  if (version !== FORMAT_VERSION)
    complain("version", `must be ${FORMAT_VERSION}. Begin the file with "version: ${FORMAT_VERSION}"`)

  const { description, params: defaults, secrets, steps: listed } = knownFields(value, FLOW_SCHEMA, [], complain) ?? {}
  const params = Object.fromEntries(declared(defaults, "params", complain))
  const scope = scopeOf(params, secrets, options, complain)
  const entries: ReadonlyArray<unknown> = Array.isArray(listed) && listed.length <= MAX_FLOW_STEPS ? listed : []
  const from = options.from_step ?? 0
  if (entries.length === 0) complain("steps", `must be a list of 1 to ${MAX_FLOW_STEPS} steps`)
  else if (!(Number.isInteger(from) && from >= 0 && from < entries.length))
    complain("steps", `count from 0 to ${entries.length - 1}, so there is no step ${from} to start from`)
  const steps = entries.flatMap((entry, at) => stepFrom(entry, at, lineOf(`steps[${at}]`), scope) ?? [])
  if (mistakes.length > 0) return Either.left(invalid(path, mistakes))
  return Either.right({
    name: parse(path).name,
    path,
    description: typeof description === "string" ? description : undefined,
    params,
    secrets: scope.secrets,
    steps,
    stepCount: entries.length,
    from
  })
}

export const loadFlow = (path: string, options: LoadOptions): Effect.Effect<Flow, InvalidFlow> =>
  Effect.suspend(() => Either.flatMap(readFlowText(path), (text) => parseFlow(path, text, options)))
