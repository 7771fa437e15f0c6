import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import { type ArgumentError, InvalidArgument } from "./errors.ts"

/** Lengths count code points, so that an emoji is one character and not two. */
export const lengthOf = (text: string): number => Array.from(text).length

/** Names the error class for a refinement whose failure is not `invalid_argument`. */
const RefusedAs = Symbol.for("iphone-use/RefusedAs")

type Details = Pick<InvalidArgument, "argument_path" | "unknown_fields" | "allowed_fields">
type Refusal = new (message: string, details?: Details) => ArgumentError

/** Adds a check to a schema. `problem` returns the error message, or `undefined` for a valid value. */
export const rule =
  <A>(problem: (value: A) => string | undefined, refusedAs?: Refusal) =>
  <B extends A, I>(schema: Schema.Schema<B, I>): Schema.Schema<B, I> =>
    schema.pipe(Schema.filter(problem, { [RefusedAs]: refusedAs }))

export const text = (max = 1000, min = 1): Schema.Schema<string> =>
  Schema.String.pipe(
    rule((value: string) => {
      // A code point is at most two units, so a longer string is refused without counting.
      if (value.length < min || value.length > max * 2 || lengthOf(value) > max) return `must hold ${min} to ${max} characters`
      return /\p{Surrogate}/u.test(value) ? "holds half of a character (a lone surrogate)" : undefined
    })
  )

export const matching = (pattern: Pick<RegExp, "test">, expected: string): Schema.Schema<string> =>
  text().pipe(rule((value: string) => (pattern.test(value) ? undefined : `must be ${expected}`)))

const PLAINLY_NUMERIC = /^-?\d+(\.\d+)?$/

const bounded = (type: "number" | "integer", minimum: number, maximum: number): Schema.Schema<number, number | string> => {
  const message = (): string => `must be ${type === "integer" ? "a whole number" : "a number"} from ${minimum} to ${maximum}`
  const accepts = (value: number | string): boolean =>
    (typeof value === "number" || PLAINLY_NUMERIC.test(value)) &&
    Number(value) >= minimum &&
    Number(value) <= maximum &&
    (type === "number" || Number.isInteger(Number(value)))
  const given = Schema.declare(
    (value): value is number | string => (typeof value === "number" || typeof value === "string") && accepts(value),
    { message }
  )
  return Schema.transform(given, Schema.Number, { decode: Number, encode: Number }).annotations({
    jsonSchema: { type, minimum, maximum }
  })
}

/** Models often send numbers in quotes. Plainly numeric strings are taken; `""` and `"abc"` are not read as zero. */
export const number = (minimum: number, maximum: number): Schema.Schema<number, number | string> =>
  bounded("number", minimum, maximum)
export const integer = (minimum: number, maximum: number): Schema.Schema<number, number | string> =>
  bounded("integer", minimum, maximum)

const described = <A, I>(schema: Schema.Schema<A, I>, description: string | undefined): Schema.Schema<A, I> =>
  description === undefined ? schema : schema.annotations({ description })

export const optional = <A, I>(schema: Schema.Schema<A, I>, description?: string): Schema.optional<Schema.Schema<A, I>> =>
  Schema.optional(described(schema, description))

export const defaulted = <A, I>(
  schema: Schema.Schema<A, I>,
  value: NoInfer<A>,
  description?: string
): Schema.optionalWith<Schema.Schema<A, I>, { default: () => A }> =>
  Schema.optionalWith(described(schema, description).annotations({ default: value }), { default: () => value })

export const BundleId: Schema.Schema<string> = matching(/^[\w-]+(\.[\w-]+)+$/, "a bundle id, such as com.apple.Preferences")

export type Path = ReadonlyArray<PropertyKey>

export const formatPath = (path: Path): string =>
  path.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at === 0 ? "" : "."}${String(key)}`)).join("")

const listOf = <A>(items: ParseResult.SingleOrNonEmpty<A>): ReadonlyArray<A> => (Array.isArray(items) ? items : [items as A])

const unknownFields = (issue: ParseResult.Composite): ReadonlyArray<string> =>
  listOf(issue.issues).flatMap((inner) =>
    inner._tag === "Pointer" && inner.issue._tag === "Unexpected" ? [String(inner.path)] : []
  )

const choicesOf = (ast: AST.AST): ReadonlyArray<string> =>
  (AST.isUnion(ast) ? ast.types : [ast]).flatMap((member) => (AST.isLiteral(member) ? [JSON.stringify(member.literal)] : []))

const EXPECTED: Partial<Record<AST.AST["_tag"], string>> = {
  StringKeyword: "a string",
  BooleanKeyword: "true or false",
  TypeLiteral: "an object",
  TupleType: "a list"
}

// A message never repeats the value: it may be a password, or a megabyte long.
const explain = (issue: ParseResult.ParseIssue, path: Path, refusal: Refusal = InvalidArgument): ArgumentError => {
  const refuse = (problem: string, details?: Details): ArgumentError =>
    new refusal(`${formatPath(path)} ${problem}.`, { argument_path: formatPath(path), ...details })
  switch (issue._tag) {
    case "Pointer":
      return explain(issue.issue, [...path, ...listOf(issue.path)], refusal)
    case "Transformation":
      return explain(issue.issue, path, refusal)
    case "Refinement": {
      const own = issue.kind === "Predicate" ? AST.getAnnotation<Refusal | undefined>(issue.ast, RefusedAs) : Option.none()
      return explain(issue.issue, path, Option.getOrUndefined(own) ?? refusal)
    }
    case "Composite": {
      const unknown = unknownFields(issue).toSorted()
      if (unknown.length > 0 && AST.isTypeLiteral(issue.ast)) {
        const allowed = issue.ast.propertySignatures.map((field) => String(field.name)).toSorted()
        return refuse(`has unknown fields: ${unknown.slice(0, 10).join(", ").slice(0, 200)}`, {
          unknown_fields: unknown,
          allowed_fields: allowed
        })
      }
      const choices = choicesOf(issue.ast)
      const [first] = listOf(issue.issues)
      return choices.length > 0 || first === undefined
        ? refuse(`must be one of ${choices.join(", ")}`)
        : explain(first, path, refusal)
    }
    case "Missing":
      return refuse("is required")
    case "Type": {
      const choices = choicesOf(issue.ast)
      const expected = choices.length > 0 ? choices.join(" or ") : EXPECTED[issue.ast._tag]
      if (issue.message !== undefined) return refuse(issue.message)
      if (expected !== undefined) return refuse(`must be ${expected}`)
      return refuse(ParseResult.ArrayFormatter.formatIssueSync(issue)[0]?.message ?? "is not valid")
    }
    default:
      return refuse("is not allowed")
  }
}

/** Validates arguments. A field that the schema does not know is an error, at any depth. */
export const decodeArguments = <A, I>(
  schema: Schema.Schema<A, I>,
  input: unknown,
  path: Path
): Either.Either<A, ArgumentError> =>
  typeof input !== "object" || input === null || Array.isArray(input)
    ? Either.left(new InvalidArgument(`${formatPath(path)} must be an object.`, { argument_path: formatPath(path) }))
    : Either.mapLeft(ParseResult.decodeUnknownEither(schema, { onExcessProperty: "error", errors: "all" })(input), (issue) =>
        explain(issue, path)
      )

/** `Input` for one kind of call. Of the `Variable` fields, `Needs` are required, `May` optional and the rest forbidden. */
export type Taking<Input, Variable extends keyof Input, Needs extends Variable, May extends Variable = never> = Omit<
  Input,
  Variable
> & {
  readonly [Field in Needs]-?: NonNullable<Input[Field]>
} & Pick<Input, May> & { readonly [Field in Exclude<Variable, Needs | May>]?: undefined }

/** Narrows a schema's input type to what its rules accept. It is only a cast, since the published JSON Schema must stay flat. */
export const accepting =
  <Narrow>() =>
  <A, I>(schema: Schema.Schema<A, I>): Schema.Schema<A, Narrow> =>
    schema as unknown as Schema.Schema<A, Narrow>
