import * as Option from "effect/Option"
import * as AST from "effect/SchemaAST"

export interface JsonSchema {
  readonly type?: string
  readonly description?: string
  readonly default?: unknown
  readonly enum?: ReadonlyArray<unknown>
  readonly properties?: Readonly<Record<string, JsonSchema>>
  readonly required?: ReadonlyArray<string>
  readonly additionalProperties?: boolean | JsonSchema
  readonly items?: JsonSchema
  readonly [keyword: string]: unknown
}

/** Marks a schema that the tool list may show in a shorter form, which has to accept at least as much. */
export const Brief = Symbol.for("iphone-use/Brief")

const annotation = <A>(ast: AST.AST, key: symbol): A | undefined => Option.getOrUndefined(AST.getAnnotation<A>(ast, key))

/** Whether a description is one of Effect's defaults, such as "a string", which tell a model nothing. */
const isStock = (description: string): boolean => /^an? (string|number|boolean|integer|array|non empty)/.test(description)

const shapeOf = (ast: AST.AST, brief: boolean): JsonSchema => {
  switch (ast._tag) {
    case "StringKeyword":
      return { type: "string" }
    case "BooleanKeyword":
      return { type: "boolean" }
    case "NumberKeyword":
      return { type: "number" }
    case "Literal":
      return { type: typeof ast.literal, enum: [ast.literal] }
    case "Refinement":
    case "Transformation":
      return toJsonSchema(ast.from, brief)
    case "Suspend":
      return toJsonSchema(ast.f(), brief)
    case "TupleType":
      return { type: "array", items: toJsonSchema(ast.rest[0]?.type ?? AST.unknownKeyword, brief) }
    case "Union": {
      const members = ast.types.filter((member) => !AST.isUndefinedKeyword(member)).map((member) => toJsonSchema(member, brief))
      const [first = {}] = members
      const choices = members.length > 1 && members.every((member) => member.enum !== undefined && member.type === first.type)
      return choices ? { ...first, enum: members.flatMap((member) => member.enum ?? []) } : members.length === 1 ? first : {}
    }
    case "TypeLiteral": {
      const [entries] = ast.indexSignatures
      if (entries !== undefined)
        return { type: "object", ...(!brief && { additionalProperties: toJsonSchema(entries.type, brief) }) }
      const required = ast.propertySignatures.filter((field) => !field.isOptional).map((field) => String(field.name))
      const properties = Object.fromEntries(ast.propertySignatures.map((field) => [field.name, toJsonSchema(field.type, brief)]))
      return { type: "object", properties, ...(required.length > 0 && { required }), additionalProperties: false }
    }
    default:
      return {}
  }
}

/**
 * A flat JSON Schema, with no `$ref`, `oneOf` or `anyOf`, since strict hosts refuse those. It is looser than validation:
 * it has no string bounds and no rules across fields. `brief` gives the form for the tool list.
 */
export const toJsonSchema = (ast: AST.AST, brief: boolean): JsonSchema => {
  const description = annotation<string>(ast, AST.DescriptionAnnotationId)
  const fallback = annotation<unknown>(ast, AST.DefaultAnnotationId)
  const shorter = brief ? annotation<JsonSchema | (() => JsonSchema)>(ast, Brief) : undefined
  const own = typeof shorter === "function" ? shorter() : shorter
  return {
    ...(own ?? { ...shapeOf(ast, brief), ...annotation<JsonSchema>(ast, AST.JSONSchemaAnnotationId) }),
    ...(fallback !== undefined && !(brief && fallback === false) && { default: fallback }),
    ...(description !== undefined && !isStock(description) && { description })
  }
}
