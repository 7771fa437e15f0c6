// The schema of our own format for editors, which also has to allow every shorthand.
import * as Record from "effect/Record"
import type { JsonSchema } from "../../tools/json-schema.ts"
import { FLOW_SCHEMA, isSelector, KINDS, STEP_SCHEMA } from "./format.ts"
import { BESIDE, LONE_TEXT } from "./shorthand.ts"

const SCALAR = ["string", "number", "boolean"]
const SELECTOR = { $ref: "#/definitions/selector" }

const isPrimitive = ({ type }: JsonSchema): boolean => type === "boolean" || type === "number" || type === "integer"

const { properties: ENTRY = {} } = STEP_SCHEMA

/** A step's arguments, with those of its selector and the fields beside it allowed among them. */
const withShorthand = (schema: JsonSchema, name: string): object => {
  if (!KINDS.includes(name)) {
    const isShort = ["run_flow", "when", "repeat", "retry"].includes(name)
    return { ...asEditorsRead(schema), ...(isShort && { type: ["object", ...SCALAR] }) }
  }
  const { properties = {}, required = [] } = schema
  const ofSelector = Record.map(properties.selector?.properties ?? {}, (_, field) => ({
    $ref: `${SELECTOR.$ref}/properties/${field}`
  }))
  const all = { ...ofSelector, ...Record.filter(ENTRY, (_, field) => BESIDE.includes(field)), ...properties }
  return {
    ...asEditorsRead({ ...schema, properties: {} }),
    type: ["object", "null", ...(name in LONE_TEXT || "selector" in properties ? SCALAR : [])],
    properties: Record.map(all, (each) => asEditorsRead(each)),
    required: required.filter((field) => field !== "selector")
  }
}

/** Loosens the types for editors, which see a number in `text: 007` and a string in `x: ${left}`. Both are valid in a flow. */
const asEditorsRead = (given: JsonSchema, isDefinition = false): object => {
  const { format: _, ...schema } = given
  const { properties, items, additionalProperties: others } = schema
  if (properties === ENTRY) return { ...schema, type: ["object", "string"], properties: Record.map(ENTRY, withShorthand) }
  if (given === FLOW_SCHEMA.properties?.tags) return { type: ["array", "string", "null"], items: { type: SCALAR } }
  if (isSelector(schema) && !isDefinition) return SELECTOR
  if (schema.type === "string" && schema.enum === undefined) return { ...schema, type: [...SCALAR, "null"] }
  if (schema.enum !== undefined && schema.type !== "integer") return { anyOf: [schema, { type: "string", pattern: "\\$\\{" }] }
  if (isPrimitive(schema) && schema.enum === undefined) return { ...schema, type: [schema.type, "string"] }
  return {
    ...schema,
    ...(properties && { properties: Record.map(properties, (each) => asEditorsRead(each)) }),
    ...(schema.type === "object" && schema.required === undefined && { type: ["object", ...(isDefinition ? SCALAR : ["null"])] }),
    ...(items && { items: asEditorsRead(items) }),
    ...(typeof others === "object" && { additionalProperties: asEditorsRead(others) })
  }
}

/** What `schema/flow.json` holds. */
export const publishedSchema = (): object => ({
  ...asEditorsRead(FLOW_SCHEMA),
  definitions: { selector: asEditorsRead(ENTRY.tap?.properties?.selector ?? {}, true) }
})
