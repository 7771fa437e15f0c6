// Reads a file of our own format.
import * as Predicate from "effect/Predicate"
import { lengthOf } from "../../core/arguments.ts"
import { type Reading, stepsFrom } from "./blocks.ts"
import type { Complain, FlowFile } from "./files.ts"
import { FLOW_SCHEMA, FORMAT_VERSION } from "./format.ts"
import type { Content, LoadOptions } from "./load.ts"
import { requiredSteps } from "./nodes.ts"
import { PARAMETER_NAME } from "./placeholders.ts"
import { knownFields, type Scope, tagsFrom, textFrom } from "./values.ts"

/** The longest text that any argument takes, and so the longest parameter. */
const MAX_TEXT = 10_000

const declared = (value: unknown, section: string, complain: Complain): ReadonlyArray<readonly [string, string | null]> => {
  if (value === undefined || value === null) return []
  if (!Predicate.isRecord(value)) {
    complain(section, "must be a mapping, with one name on each line")
    return []
  }
  return Object.entries(value).map(([name, each]) => {
    if (!PARAMETER_NAME.test(name)) complain(`${section}.${name}`, "must be a name of letters, digits, hyphens and underscores")
    return [name, textFrom(each, `${section}.${name}`, complain) ?? null]
  })
}

/** The parameters that a flow is given, by a caller or by the flow that includes it. */
interface Given {
  /** A value is `undefined` where it is not known while a flow is only inspected. */
  readonly values: ReadonlyMap<string, string | undefined>
  readonly unknown: (name: string, known: string) => void
  readonly missing: (name: string) => undefined
}

const paramValues = (params: Content["params"], given: Given, complain: Complain): Scope["params"] => {
  const known = Object.keys(params)
  for (const name of given.values.keys()) if (!known.includes(name)) given.unknown(name, known.join(", ") || "none")
  const valueOf = (name: string): string | undefined => {
    const value = given.values.has(name) ? given.values.get(name) : (params[name] ?? given.missing(name))
    return value !== undefined && lengthOf(value) > MAX_TEXT
      ? complain(`params.${name}`, `must hold ${MAX_TEXT} characters at most`)
      : value
  }
  return new Map(known.map((name) => [name, valueOf(name)]))
}

const secretValues = (secrets: unknown, params: Scope["params"], options: LoadOptions, complain: Complain): Scope["secrets"] => {
  const { env, inspecting } = options
  // The variable's name is not repeated, in case somebody wrote the password itself there.
  const valueOf = (name: string, variable: string | null): string | undefined => {
    const refuse = (problem: string): undefined => complain(`secrets.${name}`, problem)
    if (params.has(name)) return refuse("is a parameter too")
    if (variable === null || !/^[A-Za-z_]\w*$/.test(variable))
      return refuse("must be the name of an environment variable, with no $")
    if (inspecting) return undefined
    if (env === undefined) return refuse("is a secret, and only `iphone-use run` may type one")
    return (Object.hasOwn(env, variable) && env[variable]) || refuse("names an environment variable that is empty or not set")
  }
  return new Map(declared(secrets, "secrets", complain).map(([name, variable]) => [name, valueOf(name, variable)]))
}

const NO_FLOW = `A flow begins with "version: ${FORMAT_VERSION}", and has "steps:". One of Maestro's begins with "appId:", and has "---" before its commands.`

const contentOf = (file: FlowFile, given: Given, options: LoadOptions): Content | undefined => {
  const { source, complain } = file
  const { value } = source
  if (!Predicate.isRecord(value) || ("appId" in value && !("version" in value))) return complain("", NO_FLOW)
  const version = Number(typeof value.version === "string" ? value.version : Number.NaN)
  if (version > FORMAT_VERSION)
    return complain("version", `is ${version}, and this release reads flows up to version ${FORMAT_VERSION}. Update iphone-use`)
  if (version !== FORMAT_VERSION)
    complain("version", `must be ${FORMAT_VERSION}. Begin the file with "version: ${FORMAT_VERSION}"`)

  const fields = knownFields(value, FLOW_SCHEMA, [], complain) ?? {}
  const params = Object.fromEntries(declared(fields.params, "params", complain))
  const values = paramValues(params, given, complain)
  const scope: Scope = { params: values, secrets: secretValues(fields.secrets, values, options, complain), complain }
  const secrets = new Map(scope.secrets)
  const subflow: Reading["subflow"] = (field, name, passed) => {
    const inner = file.include(`${field}.file`, name)
    const unknown: Given["unknown"] = (param, known) =>
      complain(`${field}.params.${param}`, `is not a parameter of ${name}, which has: ${known}`)
    const missing: Given["missing"] = (param) =>
      complain(field, `needs ${param} under params, since ${name} has no default for it`)
    const content = inner && contentOf(inner, { values: passed, unknown, missing }, options)
    for (const [secret, text] of content?.secrets ?? []) secrets.set(`${secret} of ${inner?.path}`, text)
    return content?.steps ?? []
  }
  const steps = stepsFrom(fields.steps, ["steps"], { file, scope, subflow })
  const launched = steps.flatMap(requiredSteps).find(({ kind }) => kind === "launch_app")?.plan?.input
  return {
    format: "own",
    name: textFrom(fields.name, "name", complain),
    description: typeof fields.description === "string" ? fields.description : undefined,
    tags: tagsFrom(fields.tags, complain),
    appId: Predicate.isRecord(launched) && typeof launched.bundle_id === "string" ? launched.bundle_id : undefined,
    params,
    secrets,
    steps,
    stepCount: Array.isArray(fields.steps) ? fields.steps.length : 0,
    resumable: true
  }
}

export const readOwn = (file: FlowFile, options: LoadOptions): Content | undefined => {
  const { params = {}, sharedParams, inspecting } = options
  const given: Given = {
    values: new Map(Object.entries(params)),
    unknown: (name, known) => sharedParams || file.complain("params", `has no ${JSON.stringify(name)}. It has: ${known}`),
    missing: (name) => (inspecting ? undefined : file.complain(`params.${name}`, "has no default, and was not given"))
  }
  return contentOf(file, given, options)
}
