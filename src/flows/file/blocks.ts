// The structure of our own format: lists of steps, subflows, `when`, `repeat` and `retry`.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import type * as Schema from "effect/Schema"
import { decodeArguments, formatPath, type Path } from "../../core/arguments.ts"
import { MAX_FLOW_STEPS } from "../../steps/recording.ts"
import type { JsonSchema } from "../../tools/json-schema.ts"
import type { FlowFile } from "./files.ts"
import { KINDS, Repeat, Retry, STEP_SCHEMA, When } from "./format.ts"
import type { Block, FlowNode, Late, Test } from "./nodes.ts"
import { stepFrom } from "./steps.ts"
import { argumentsFrom, knownFields, type Noticed, type Scope } from "./values.ts"

export interface Reading {
  readonly file: FlowFile
  readonly scope: Scope
  /** The steps of the flow that a field names, with these values for its parameters. */
  readonly subflow: (field: string, name: string, params: ReadonlyMap<string, string | undefined>) => ReadonlyArray<FlowNode>
}

type Fields = Record<string, unknown>

const schemaOf = (name: string): JsonSchema => STEP_SCHEMA.properties?.[name] ?? {}

/** A value with its placeholders filled in. `undefined` if it is wrong, or a parameter in it is not known. */
const filled = (value: unknown, schema: JsonSchema, path: Path, { scope }: Reading): unknown => {
  const noticed: Noticed = { secret: false, flawed: false }
  const read = argumentsFrom(value, schema, path, scope, noticed)
  return noticed.flawed ? undefined : read
}

const textAt = (value: unknown, path: Path, reading: Reading): string | undefined => {
  const text = filled(value, { type: "string" }, path, reading)
  return typeof text === "string" ? text : undefined
}

const decoded = <A, I>(schema: Schema.Schema<A, I>, value: unknown, path: Path, reading: Reading): A | undefined => {
  const read = filled(value, schemaOf(String(path.at(-1))), path, reading)
  if (read === undefined) return undefined
  return Either.getOrElse(decodeArguments(schema, read, path), ({ argument_path, message }) =>
    reading.scope.complain(String(argument_path), message.slice(String(argument_path).length + 1, -1))
  )
}

/** A pop-up often comes a moment after its page, and a test that waited long would slow every run without one. */
const TEST_SECONDS = 1

const testOf =
  ({ visible, not_visible, equals, timeout = TEST_SECONDS }: typeof When.Type): Late<Test> =>
  () =>
    Effect.succeed({
      holds: equals === undefined || equals[0] === equals[1],
      sights: [
        ...(visible ? [{ condition: { want: "on_screen", selector: visible } as const, timeout }] : []),
        ...(not_visible ? [{ condition: { want: "off_screen", selector: not_visible } as const, timeout }] : [])
      ]
    })

const subflowFrom = (given: unknown, path: Path, reading: Reading): Pick<Block, "summary" | "steps"> => {
  const { complain } = reading.scope
  const fields = knownFields(typeof given === "string" ? { file: given } : given, schemaOf("run_flow"), path, complain)
  const { file, params } = fields ?? {}
  if (fields !== undefined && file === undefined) complain(formatPath(path), "needs a file")
  const passed = params ?? {}
  if (!Predicate.isRecord(passed)) complain(formatPath([...path, "params"]), "must be a mapping, with one name on each line")
  const values = Object.entries(Predicate.isRecord(passed) ? passed : {}).map(
    ([param, value]) => [param, textAt(value, [...path, "params", param], reading)] as const
  )
  const name = file === undefined ? undefined : textAt(file, [...path, "file"], reading)
  return {
    summary: `run_flow ${name}`,
    steps: name === undefined ? [] : reading.subflow(formatPath(path), name, new Map(values))
  }
}

/** `repeat: 3` is short for `repeat: { times: 3 }`. Its steps can be in it or beside it. */
const withoutSteps = (given: unknown): unknown => {
  if (!Predicate.isRecord(given)) return { times: given }
  const { steps: _, ...others } = given
  return others
}

/** Where an entry says what it does: the name of a step, `run_flow`, or a list of steps. */
const bodiesOf = (fields: Fields): ReadonlyArray<readonly [key: ReadonlyArray<string>, value: unknown]> => [
  ...[...KINDS.toReversed(), "run_flow", "steps"].flatMap((kind) => (kind in fields ? [[[kind], fields[kind]] as const] : [])),
  ...["repeat", "retry"].flatMap((name) => {
    const given = fields[name]
    return Predicate.isRecord(given) && "steps" in given ? [[[name, "steps"], given.steps] as const] : []
  })
]

/** Puts an entry's `retry`, `repeat` and `when` around what it does, in that order from the inside. */
const wrapped = (body: FlowNode, fields: Fields, here: Path, reading: Reading): FlowNode => {
  const { line, file } = body
  // A plain list of steps needs no block of its own inside the first one.
  const around = (inner: FlowNode, words: string, more: Partial<Block>): Block => {
    const isList = inner === body && body._tag === "Block" && body.summary === "steps"
    const summary = isList ? words : "name" in fields || more.unnamed ? body.summary : `${words}: ${body.summary}`
    return { _tag: "Block", line, file, summary, heading: words, steps: isList ? body.steps : [inner], ...more }
  }
  const read = <A, I>(name: string, schema: Schema.Schema<A, I>, shape: (given: unknown) => unknown): A | undefined =>
    name in fields ? decoded(schema, shape(fields[name]), [...here, name], reading) : undefined
  const [retry, repeat] = [read("retry", Retry, withoutSteps), read("repeat", Repeat, withoutSteps)]
  const when = read("when", When, (given) => (typeof given === "string" ? { visible: given } : given))
  let node = body
  if (retry) node = around(node, "retry", { retries: () => Effect.succeed(retry.times) })
  if (repeat)
    node = around(node, "repeat", {
      repeat: { times: () => Effect.succeed(repeat.times), while: repeat.while && testOf(repeat.while) }
    })
  return when
    ? around(node, "when", {
        when: testOf(when),
        isSwitched: when.equals !== undefined,
        unnamed: node !== body || body.summary !== "steps"
      })
    : node
}

const entryFrom = (given: unknown, here: Path, reading: Reading): FlowNode | undefined => {
  const { file, scope } = reading
  const refuse = (problem: string, ...inner: Path): undefined => scope.complain(formatPath([...here, ...inner]), problem)
  const entry = typeof given === "string" && KINDS.includes(given) ? { [given]: null } : given
  const fields = knownFields(entry, STEP_SCHEMA, here, scope.complain)
  if (fields === undefined) return undefined
  const [first, second] = bodiesOf(fields)
  if (first === undefined) {
    const isMisspelt = Object.keys(fields).length < Object.keys(entry ?? {}).length
    return isMisspelt ? undefined : refuse(`needs one of: ${[...KINDS, "run_flow", "steps"].join(", ")}`)
  }
  const [key, value] = first
  if (second !== undefined) return refuse(`has both ${key.join(".")} and ${second[0].join(".")}. Begin each step with a dash`)
  const [kind = ""] = key
  const path = [...here, ...key]
  const place = file.place(formatPath(here), "steps")
  const name = "name" in fields ? textAt(fields.name, [...here, "name"], reading) : undefined
  const isStep = KINDS.includes(kind)
  for (const each of isStep ? [] : ["optional", "timeout"].filter((field) => field in fields))
    refuse("is for a single step. To run these only if something is there, use when", each)
  const body: FlowNode | undefined = isStep
    ? stepFrom(kind, fields, here, place, reading)
    : {
        _tag: "Block",
        ...place,
        ...(kind === "run_flow" ? subflowFrom(value, path, reading) : { steps: stepsFrom(value, path, reading) })
      }
  const node = wrapped(
    { ...(body ?? { _tag: "Block", ...place, steps: [] }), ...(name && { summary: name }) },
    fields,
    here,
    reading
  )
  return body && node
}

/** Checks a list of steps. Whatever is wrong with it goes to `scope.complain`. */
export const stepsFrom = (listed: unknown, path: Path, reading: Reading): ReadonlyArray<FlowNode> => {
  const entries: ReadonlyArray<unknown> = Array.isArray(listed) && listed.length <= MAX_FLOW_STEPS ? listed : []
  if (entries.length === 0) reading.scope.complain(formatPath(path), `must be a list of 1 to ${MAX_FLOW_STEPS} steps`)
  return entries.flatMap((entry, at) => entryFrom(entry, [...path, at], reading) ?? [])
}
