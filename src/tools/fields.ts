import * as Schema from "effect/Schema"
import { defaulted, integer, number, optional, rule, text } from "../core/arguments.ts"
import { InvalidSelector } from "../core/errors.ts"
import { named } from "../core/shapes.ts"
import type { Selector } from "../screen/match/match.ts"
import { RELATIONS } from "../screen/match/relations.ts"
import { Brief, toJsonSchema } from "./json-schema.ts"

const LooseFlag = Schema.transform(Schema.Literal(true, false, "true", "false"), Schema.Boolean, {
  decode: (given) => given === true || given === "true",
  encode: (flag) => flag
}).annotations({ jsonSchema: { type: "boolean" } })

const fieldsOf = (selector: Selector): ReadonlyArray<string> =>
  Object.entries(selector).flatMap(([field, value]) => (value === undefined ? [] : [field]))

const selectorProblem = (selector: Selector): string | undefined => {
  const fields = fieldsOf(selector).filter((field) => field !== "index")
  if (fields.length === 0) return "needs more than an index"
  if (fields.every((field) => field === "row")) return "needs a label or a type beside row"
  if (fields.every((field) => RELATIONS.some((relation) => relation === field)))
    return `needs a label or a type beside ${fields[0]}`
  if (selector.predicate !== undefined && fields.length > 1) return "takes only index beside predicate"
  if (selector.ref !== undefined && selector.index !== undefined) return "takes no index beside ref"
  return Object.values(selector).some((value) => typeof value === "string" && value.includes("\0"))
    ? "holds a NUL character"
    : undefined
}

const BY_CONTENT = {
  label: optional(text(), "Exact"),
  label_contains: optional(text()),
  name: optional(text()),
  value: optional(text()),
  type: optional(text(), "Button, Cell, Switch..."),
  enabled: optional(LooseFlag),
  row: optional(text(), "Its row's title"),
  index: optional(integer(0, 199), "Which match")
}

/** What a relation is measured from: a selector by content alone. */
export const Anchor = Schema.suspend(() => Schema.Struct(BY_CONTENT).pipe(rule(selectorProblem, InvalidSelector)))

const LISTED = {
  ref: optional(text(), "First word of an outline line"),
  ...BY_CONTENT,
  predicate: optional(text(2000), "Raw NSPredicate")
}

const relation = Schema.optional(
  Anchor.annotations({ description: "Another selector", jsonSchema: { properties: undefined, additionalProperties: undefined } })
)

/** Spelled out in the tool list, but for its relations, which are for flows. Most tools show `BriefSelector`, to keep the list short. */
export const FullSelector = Schema.Struct({ ...LISTED, ...named(relation)(...RELATIONS) })
  .pipe(
    rule((selector: Selector) =>
      fieldsOf(selector).length === 0 ? 'needs a field, such as {"ref":"a1b2"} or {"label":"General"}' : undefined
    ),
    rule(selectorProblem, InvalidSelector)
  )
  .annotations({ [Brief]: () => ({ type: "object", properties: toJsonSchema(Schema.Struct(LISTED).ast, true).properties }) })

export const BriefSelector = FullSelector.annotations({ [Brief]: { type: "object" } })

export const Coordinate = number(0, 10_000).annotations({ [Brief]: { type: "number" } })
const Length = number(1, 10_000).annotations({ [Brief]: { type: "number" } })

export const Region = Schema.Struct({ x: Coordinate, y: Coordinate, width: Length, height: Length })

export const Direction = Schema.Literal("up", "down", "left", "right")

export const flag = (description?: string): Schema.optionalWith<Schema.Schema<boolean>, { default: () => boolean }> =>
  defaulted(Schema.Boolean, false, description)

/** What every action takes. */
export const followUpFields = {
  expect: optional(BriefSelector),
  observe: defaulted(Schema.Literal("none", "diff", "tree", "screenshot", "both"), "none")
}

export const AppName = text(100).pipe(rule((name: string) => (/[^\s\p{Cf}]/u.test(name) ? undefined : "must not be blank")))

export const ContinueToken = text(64)

/** The problem, if a place is not given either by a selector or by both coordinates. */
export const placeProblem = (
  names: readonly [string, string, string],
  selector: unknown,
  x: unknown,
  y: unknown
): string | undefined =>
  (selector === undefined) === (x !== undefined) && (x === undefined) === (y === undefined)
    ? undefined
    : `needs either ${names[0]}, or both ${names[1]} and ${names[2]}`

/** The problem, if the fields that are given are not just those that a kind of call takes. */
export const fieldsProblem = (
  args: Readonly<Record<string, unknown>>,
  kind: string,
  variable: ReadonlyArray<string>,
  needs: ReadonlyArray<string>,
  may: ReadonlyArray<string> = []
): string | undefined => {
  const missing = needs.find((field) => args[field] === undefined)
  const extra = variable.find((field) => args[field] !== undefined && !needs.includes(field) && !may.includes(field))
  if (missing !== undefined) return `needs ${missing} for ${kind}`
  return extra === undefined ? undefined : `takes no ${extra} for ${kind}`
}
