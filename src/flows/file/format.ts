import type * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { AST } from "effect/SchemaAST"
import { decodeArguments, defaulted, integer, number, optional, type Path, rule, text } from "../../core/arguments.ts"
import type { ArgumentError } from "../../core/errors.ts"
import { MAX_FLOW_STEPS, PER_CALL_FIELDS } from "../../steps/recording.ts"
import { STEP_WAIT_SECONDS } from "../../steps/sequence.ts"
import { toolsThatAre } from "../../tools/batch.ts"
import { Anchor, flag, FullSelector } from "../../tools/fields.ts"
import { type JsonSchema, toJsonSchema } from "../../tools/json-schema.ts"

/** The newest format. Every release opens all earlier ones. */
export const FORMAT_VERSION = 1

export const MAX_WAIT_SECONDS = 600

export const FLOW_TOOLS = toolsThatAre("inFlow")

/** What a step can be: a tool's name without `pua_`, or `assert`. */
export const KINDS: ReadonlyArray<string> = [...FLOW_TOOLS.keys(), "assert"]

const AssertionFields = Schema.Struct({
  selector: optional(FullSelector),
  visible: optional(FullSelector, "The same as selector"),
  not_visible: optional(FullSelector, "No match is on screen"),
  gone: flag("Nothing matches"),
  value: optional(text(10_000, 0), "What the control, field or row shows"),
  count: optional(integer(0, 1000), "How many matches can be seen")
})

export type Assertion = typeof AssertionFields.Type

const Assertion = AssertionFields.pipe(
  rule(({ selector, visible, not_visible, gone, value, count }: Assertion) => {
    if ([selector, visible, not_visible].filter(Boolean).length !== 1) return "needs one of selector, visible and not_visible"
    const [one, other] = Object.entries({ value, count, gone: gone || undefined, not_visible }).filter(
      ([, given]) => given !== undefined
    )
    return other && `takes no ${one?.[0]} beside ${other[0]}`
  })
)

const WhenFields = Schema.Struct({
  visible: optional(FullSelector),
  not_visible: optional(FullSelector),
  equals: optional(
    Schema.Array(text(10_000, 0)).pipe(
      rule((texts: ReadonlyArray<string>) => (texts.length === 2 ? undefined : "must be a list of two texts"))
    ),
    "Two texts that are the same, such as a parameter and a value"
  ),
  timeout: optional(number(0, MAX_WAIT_SECONDS), "Seconds to wait for it to hold. The default is 1")
})

/** A `when`, or the `while` of a `repeat`. All that it has must hold. */
export const When = WhenFields.pipe(
  rule(({ visible, not_visible, equals }: typeof WhenFields.Type) =>
    (visible ?? not_visible ?? equals) ? undefined : "needs visible, not_visible or equals"
  )
)

export const MAX_TURNS = 10_000

const RepeatFields = Schema.Struct({ times: optional(integer(0, MAX_TURNS)), while: optional(When) })

export const Repeat = RepeatFields.pipe(
  rule(({ times, while: test }: typeof RepeatFields.Type) =>
    (times ?? test?.visible ?? test?.not_visible) === undefined
      ? "is an endless loop. It needs times, or a while with visible or not_visible"
      : undefined
  )
)

export const Retry = Schema.Struct({ times: defaulted(integer(1, 10), 1, "How often to begin again after a wrong screen") })

export const decodeAssertion = (input: unknown, path: Path): Either.Either<Assertion, ArgumentError> =>
  decodeArguments(Assertion, input, path)

/** Fields that are valid for one call or one screen only, and so have no place in a file. */
export const UNSTORABLE: ReadonlyArray<string> = [...PER_CALL_FIELDS, "ref"]

export const isSelector = ({ properties = {} }: JsonSchema): boolean => "label_contains" in properties

const ANCHOR = toJsonSchema(Anchor.ast, false)

const storable = (schema: JsonSchema): JsonSchema => {
  if (schema.properties === undefined) return schema
  const inSelector = (name: string, field: JsonSchema): JsonSchema =>
    name === "type" ? { ...field, format: "element-type" } : field.type === "object" ? ANCHOR : field
  const fields = Object.entries(schema.properties)
    .filter(([name]) => !UNSTORABLE.includes(name))
    .map(([name, field]) => [name, storable(isSelector(schema) ? inSelector(name, field) : field)])
  return { ...schema, properties: Object.fromEntries(fields) }
}

const fieldsOf = (ast: AST, more: JsonSchema["properties"] = {}): JsonSchema => {
  const schema = storable(toJsonSchema(ast, false))
  return { ...schema, properties: { ...schema.properties, ...more } }
}

const textsByName = (description: string): JsonSchema => ({
  type: "object",
  description,
  additionalProperties: { type: "string" }
})

const STEPS: JsonSchema = { $ref: "#/properties/steps" }

const TO_A_FILE = { path: { type: "string", description: "A PNG file to write, in place of saving to Photos" } }

export const STEP_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    ...Object.fromEntries(
      KINDS.map((kind) => [
        kind,
        fieldsOf(FLOW_TOOLS.get(kind)?.arguments ?? Assertion.ast, kind === "screenshot" ? TO_A_FILE : {})
      ])
    ),
    run_flow: {
      type: "object",
      properties: { file: { type: "string" }, params: textsByName("Values for its parameters") },
      required: ["file"],
      additionalProperties: false
    },
    steps: STEPS,
    name: { type: "string", description: "What reports call the step" },
    when: fieldsOf(When.ast),
    repeat: fieldsOf(Repeat.ast, { steps: STEPS }),
    retry: fieldsOf(Retry.ast, { steps: STEPS }),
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

/** The file, with the type that each scalar is read as. */
export const FLOW_SCHEMA: JsonSchema = {
  type: "object",
  properties: {
    version: { type: "integer", enum: [FORMAT_VERSION] },
    name: { type: "string", description: "What reports call the flow. The default is the name of its file" },
    description: { type: "string" },
    tags: { type: "array", items: { type: "string" } },
    params: textsByName("Each parameter's default. One without a default has to be given"),
    secrets: textsByName("Each secret's environment variable"),
    steps: { type: "array", minItems: 1, maxItems: MAX_FLOW_STEPS, items: STEP_SCHEMA }
  },
  required: ["version", "steps"],
  additionalProperties: false
}
