import * as Predicate from "effect/Predicate"
import { formatPath, type Path } from "../../core/arguments.ts"
import { parseSwitch } from "../../screen/match/values.ts"
import type { JsonSchema } from "../../tools/json-schema.ts"
import { UNSTORABLE } from "./format.ts"
import { fill, fillPredicate, piecesOf } from "./placeholders.ts"

/** Records a mistake. It returns `undefined`, for use in place of the bad value. */
export type Complain = (field: string, problem: string) => undefined

/** What placeholders can name. A value is `undefined` where it was not given, which has been reported already. */
export interface Scope {
  readonly params: ReadonlyMap<string, string | undefined>
  readonly secrets: ReadonlyMap<string, string | undefined>
  readonly complain: Complain
}

/** What was found while a step's values were read. */
export interface Noticed {
  secret: boolean
  /** A value is wrong or missing, so the tool's own verdict on the step would only repeat that. */
  flawed: boolean
}

/** The fields of a mapping that its schema knows. The others are reported. */
export const knownFields = (
  value: unknown,
  { properties = {} }: JsonSchema,
  path: Path,
  complain: Complain
): Record<string, unknown> | undefined => {
  const allowed = Object.keys(properties)
  if (!Predicate.isRecord(value)) {
    complain(formatPath(path), `must be a mapping${allowed.length > 0 ? `, with fields from: ${allowed.join(", ")}` : ""}`)
    return undefined
  }
  for (const name of Object.keys(value).filter((each) => !allowed.includes(each))) {
    const problem = UNSTORABLE.includes(name)
      ? "holds for one call only, so a flow cannot have it"
      : name.includes(":")
        ? "needs a space after its colon"
        : `is not known here. The fields are: ${allowed.join(", ")}`
    complain(formatPath([...path, name]), problem)
  }
  return Object.fromEntries(Object.entries(value).filter(([name]) => allowed.includes(name)))
}

const MAX_PLACEHOLDERS = 20

const filledIn = (template: string, path: Path, { params, secrets, complain }: Scope, noticed: Noticed): string => {
  const refuse = (problem?: string): string => {
    if (problem !== undefined) complain(formatPath(path), problem)
    noticed.flawed = true
    return ""
  }
  const valueOf = (name: string): string => {
    if (params.has(name)) return params.get(name) ?? refuse()
    if (!secrets.has(name)) return refuse(`uses \${${name}}, which is not under params or secrets. Write $\${ for a literal \${`)
    noticed.secret = true
    const typed = path.at(-2) === "type_text" && path.at(-1) === "text"
    return typed ? (secrets.get(name) ?? refuse()) : refuse("uses a secret, which only the text of type_text may")
  }
  const pieces = piecesOf(template)
  if (pieces === undefined) return refuse("has a ${ with no }. Write $${ for a literal ${")
  if (pieces.filter((piece) => typeof piece !== "string").length > MAX_PLACEHOLDERS)
    return refuse(`has more than ${MAX_PLACEHOLDERS} placeholders`)
  return path.at(-1) === "predicate"
    ? (fillPredicate(pieces, valueOf) ?? refuse("cannot keep a parameter as text after a backslash, or with LIKE or MATCHES"))
    : fill(pieces, valueOf)
}

/** Fills in placeholders, and then gives each scalar the type that its argument has. */
export const argumentsFrom = (value: unknown, schema: JsonSchema, path: Path, scope: Scope, noticed: Noticed): unknown => {
  if (schema.properties !== undefined) {
    const given = value ?? {}
    const fields = knownFields(given, schema, path, scope.complain)
    // A misspelt field would be reported a second time, as a missing one.
    if (fields === undefined || Object.keys(fields).length < Object.keys(given).length) noticed.flawed = true
    return Object.fromEntries(
      Object.entries(fields ?? {}).map(([name, each]) => [
        name,
        argumentsFrom(each, schema.properties?.[name] ?? {}, [...path, name], scope, noticed)
      ])
    )
  }
  if (typeof value !== "string") {
    scope.complain(formatPath(path), value === null ? "is empty" : "must be one value. If it is a text, put it in quotes")
    noticed.flawed = true
    return undefined
  }
  const text = filledIn(value, path, scope, noticed)
  if (schema.type === "boolean") return parseSwitch(text) ?? text
  const numeric = (schema.type === "number" || schema.type === "integer") && /^[+-]?(\d+\.?\d*|\.\d+)$/.test(text.trim())
  return numeric ? Number(text) : text
}
