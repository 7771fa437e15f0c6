import type * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { decodeArguments, optional, type Path, rule, text } from "../../core/arguments.ts"
import type { ArgumentError } from "../../core/errors.ts"
import { MAX_FLOW_STEPS, PER_CALL_FIELDS } from "../../steps/recording.ts"
import { STEP_WAIT_SECONDS } from "../../steps/sequence.ts"
import { toolsThatAre } from "../../tools/batch.ts"
import { flag, FullSelector } from "../../tools/fields.ts"
import { type JsonSchema, toJsonSchema } from "../../tools/json-schema.ts"

/** The newest format. Every release opens all earlier ones. */
export const FORMAT_VERSION = 1

export const MAX_WAIT_SECONDS = 20

export const FLOW_TOOLS = toolsThatAre("inFlow")

/** What a step can be: a tool's name without `pua_`, or `assert`. */
export const KINDS: ReadonlyArray<string> = [...FLOW_TOOLS.keys(), "assert"]

const AssertionFields = Schema.Struct({
  selector: FullSelector,
  gone: flag("Nothing matches"),
  value: optional(text(10_000, 0), "What the control, field or row shows")
})

export type Assertion = typeof AssertionFields.Type

const Assertion = AssertionFields.pipe(
  rule(({ gone, value }: Assertion) => (gone && value !== undefined ? "takes no value beside gone" : undefined))
)

export const decodeAssertion = (input: unknown, path: Path): Either.Either<Assertion, ArgumentError> =>
  decodeArguments(Assertion, input, path)

/** Fields that are valid for one call or one screen only, and so have no place in a file. */
export const UNSTORABLE: ReadonlyArray<string> = [...PER_CALL_FIELDS, "ref"]

const storable = (schema: JsonSchema): JsonSchema => {
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => !UNSTORABLE.includes(name))
  return schema.properties === undefined
    ? schema
    : { ...schema, properties: Object.fromEntries(fields.map(([name, field]) => [name, storable(field)])) }
}

export const STEP_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    ...Object.fromEntries(
      KINDS.map((kind) => [kind, storable(toJsonSchema(FLOW_TOOLS.get(kind)?.arguments ?? Assertion.ast, false))])
    ),
    optional: { type: "boolean", default: false, description: "Skip the step if its target does not appear" },
    timeout: {
      type: "number",
      minimum: 0,
      maximum: MAX_WAIT_SECONDS,
      default: STEP_WAIT_SECONDS,
      description: "Seconds to wait for the target"
    }
  },
  additionalProperties: false
}

const textsByName = (description: string): JsonSchema => ({
  type: "object",
  description,
  additionalProperties: { type: "string" }
})

/** The file, with the type that each scalar is read as. */
export const FLOW_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    version: { type: "integer", enum: [FORMAT_VERSION] },
    description: { type: "string" },
    params: textsByName("Each parameter's default. One without a default has to be given"),
    secrets: textsByName("Each secret's environment variable"),
    steps: { type: "array", minItems: 1, maxItems: MAX_FLOW_STEPS, items: STEP_SCHEMA }
  },
  required: ["version", "steps"],
  additionalProperties: false
}

const isPrimitive = ({ type }: JsonSchema): boolean => type === "boolean" || type === "number" || type === "integer"

/** Loosens the types for editors, which see a number in `text: 007` and a string in `x: ${left}`. Both are valid in a flow. */
const asEditorsRead = (schema: JsonSchema): object => {
  const { properties, items, additionalProperties: others } = schema
  if (schema.type === "string" && schema.enum === undefined) return { ...schema, type: ["string", "number", "boolean", "null"] }
  if (schema.enum !== undefined && schema.type !== "integer") return { anyOf: [schema, { type: "string", pattern: "\\$\\{" }] }
  if (isPrimitive(schema) && schema.enum === undefined) return { ...schema, type: [schema.type, "string"] }
  return {
    ...schema,
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([name, each]) => [name, asEditorsRead(each)]))
    }),
    ...(schema.type === "object" && schema.required === undefined && schema !== STEP_SCHEMA && { type: ["object", "null"] }),
    ...(items && { items: asEditorsRead(items) }),
    ...(typeof others === "object" && { additionalProperties: asEditorsRead(others) }),
    ...(schema === STEP_SCHEMA && { oneOf: KINDS.map((kind) => ({ required: [kind] })) })
  }
}

/** What `schema/flow.json` holds. */
export const publishedSchema = (): object => asEditorsRead(FLOW_SCHEMA)
