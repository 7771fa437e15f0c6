import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import { formatPath, type Path } from "../../core/arguments.ts"
import { likenessTo } from "../../screen/match/match.ts"
import { ELEMENT_TYPES, isElementType } from "../../screen/match/types.ts"
import { parseSwitch } from "../../screen/match/values.ts"
import type { JsonSchema } from "../../tools/json-schema.ts"
import type { Complain } from "./files.ts"
import { isSelector, UNSTORABLE } from "./format.ts"
import { fill, fillPredicate, MAX_PLACEHOLDERS, piecesOf } from "./placeholders.ts"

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

export const ONE_VALUE = "must be one value. If it is a text, put it in quotes"

/** A field that is a text, or is left out. */
export const textFrom = (value: unknown, field: string, complain: Complain): string | undefined =>
  typeof value === "string" || value === undefined || value === null ? (value ?? undefined) : complain(field, ONE_VALUE)

/** A list of tags, or one text with commas between them. */
export const tagsFrom = (value: unknown, complain: Complain): ReadonlyArray<string> =>
  (Array.isArray(value)
    ? value.map((tag, at) => textFrom(tag, `tags[${at}]`, complain))
    : (textFrom(value, "tags", complain)?.split(",") ?? [])
  ).flatMap((tag) => tag?.trim() || [])

/** What to say of a name that is not among the known ones. */
export const suggestionFor = (name: string, known: ReadonlyArray<string>, otherwise: string): string => {
  const likeness = likenessTo(name)
  const [best] = known.filter((each) => likeness(each) >= 0.5).toSorted((a, b) => likeness(b) - likeness(a))
  return best === undefined ? otherwise : `Did you mean ${best}?`
}

export const unknownField = (name: string, known: ReadonlyArray<string>): string =>
  name.includes(":")
    ? "needs a space after its colon"
    : `is not known here. ${suggestionFor(name, known, `The fields are: ${known.join(", ")}`)}`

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
    const problem = UNSTORABLE.includes(name) ? "holds for one call only, so a flow cannot have it" : unknownField(name, allowed)
    complain(formatPath([...path, name]), problem)
  }
  return Object.fromEntries(Object.entries(value).filter(([name]) => allowed.includes(name)))
}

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
    const given = typeof value === "string" && isSelector(schema) ? { label: value } : (value ?? {})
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
  const { items, additionalProperties: others } = schema
  if (schema.type === "array" && Array.isArray(value))
    return value.map((each, at) => argumentsFrom(each, items ?? {}, [...path, at], scope, noticed))
  if (typeof others === "object" && Predicate.isRecord(value))
    return Record.map(value, (each, name) => argumentsFrom(each, others, [...path, name], scope, noticed))
  if (typeof value !== "string") {
    scope.complain(formatPath(path), value === null ? "is empty" : schema.type === "array" ? "must be a list" : ONE_VALUE)
    noticed.flawed = true
    return undefined
  }
  const text = filledIn(value, path, scope, noticed)
  if (schema.format === "element-type" && !noticed.flawed && !isElementType(text)) {
    const advice = suggestionFor(text, ELEMENT_TYPES, "Use one such as Button, Cell, StaticText, TextField or Switch")
    scope.complain(formatPath(path), `is ${JSON.stringify(text)}, and no element has that type. ${advice}`)
  }
  if (schema.type === "boolean") return parseSwitch(text) ?? text
  const digits = (path.at(-1) === "timeout" ? text.replace(/ ?s$/, "") : text).trim()
  const numeric = (schema.type === "number" || schema.type === "integer") && /^[+-]?(\d+\.?\d*|\.\d+)$/.test(digits)
  return numeric ? Number(digits) : text
}
