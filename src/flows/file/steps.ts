import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { formatPath, type Path } from "../../core/arguments.ts"
import type { ArgumentError } from "../../core/errors.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Condition } from "../../steps/condition.ts"
import type { InFlow, Plan } from "../../steps/plan.ts"
import { STEP_WAIT_SECONDS } from "../../steps/sequence.ts"
import { FullSelector } from "../../tools/fields.ts"
import { type Assertion, decodeAssertion, FLOW_TOOLS, KINDS, MAX_WAIT_SECONDS, STEP_SCHEMA } from "./format.ts"
import { placeholder } from "./placeholders.ts"
import { argumentsFrom, type Complain, knownFields, type Noticed, type Scope } from "./values.ts"

/** A step that has been checked, with its parameters filled in. */
export interface FlowStep {
  readonly kind: string
  readonly line: number
  /** The step in a few words. A secret is there by its name. */
  readonly summary: string
  readonly optional: boolean
  readonly timeout: number
  /** It types a secret. */
  readonly secret: boolean
  readonly traits: InFlow
  /** The call that it makes, unless waiting is all that it does. */
  readonly plan: Plan | undefined
  /** What has to be seen afterwards. The replay looks for it, since it may have to be scrolled to. */
  readonly expect: Selector | undefined
}

type Args = Record<string, unknown>

const selectorIn = (value: unknown): Selector | undefined =>
  Either.getOrUndefined(Schema.decodeUnknownEither(FullSelector)(value))

const conditionOf = ({ selector, gone, value }: Assertion): Condition =>
  value === undefined ? { want: gone ? "gone" : "on_screen", selector } : { want: "value", selector, value }

const check = (kind: string, args: Args, path: Path): Either.Either<Pick<FlowStep, "traits" | "plan">, ArgumentError> => {
  const tool = FLOW_TOOLS.get(kind)
  if (tool === undefined)
    return Either.map(decodeAssertion(args, path), (assertion) => ({
      traits: { awaits: conditionOf(assertion) },
      plan: undefined
    }))
  const { expect: _, ...withoutExpect } = args
  return tool.plan(args, path).pipe(
    Either.flatMap((whole) => (whole.inFlow?.provesExpect ? Either.right(whole) : tool.plan(withoutExpect, path))),
    Either.map(({ inFlow: traits = {}, ...plan }) => ({ traits, plan: traits.onlyWaits === undefined ? plan : undefined }))
  )
}

/** Reports every bad argument. A tool reports only the first, so that field is dropped and the rest are checked again. */
const complainOfAll = (kind: string, args: Args, path: Path, complain: Complain, first = true): undefined => {
  const checked = check(kind, args, path)
  if (Either.isRight(checked)) return
  const field = String(checked.left.argument_path)
  const name = field.slice(formatPath(path).length + 1).split(".")[0] ?? ""
  if (first || name in args) complain(field, checked.left.message.slice(field.length + 1, -1))
  if (!(name in args)) return
  const { [name]: _, ...others } = args
  complainOfAll(kind, others, path, complain, false)
}

const MAX_SAID = 60

const inWords = (value: unknown): string => {
  if (!Predicate.isRecord(value)) {
    const characters = Array.from(String(value))
    const short = characters.length > MAX_SAID ? `${characters.slice(0, MAX_SAID).join("")}…` : characters.join("")
    return typeof value === "string" && !/^[\w.]+$/.test(short) ? JSON.stringify(short) : short
  }
  return Object.entries(value)
    .map(([name, each]) => {
      if (name === "label") return JSON.stringify(each)
      if (["selector", "type", "bundle_id", "action", "kind"].includes(name)) return inWords(each)
      return each === true ? name : `${name} ${inWords(each)}`
    })
    .join(" ")
}

/** Checks one entry of `steps`. Whatever is wrong with it goes to `scope.complain`. */
export const stepFrom = (entry: unknown, at: number, line: number, scope: Scope): FlowStep | undefined => {
  const here: Path = ["steps", at]
  const refuse = (problem: string, ...inner: Path): undefined => scope.complain(formatPath([...here, ...inner]), problem)
  const fields = knownFields(entry, STEP_SCHEMA, here, scope.complain)
  if (fields === undefined) return undefined
  const [kind, second] = KINDS.filter((each) => each in fields).toReversed()
  if (second !== undefined) return refuse(`has both ${kind} and ${second}. Begin each step with a dash`)
  if (kind === undefined)
    return Object.keys(fields).length < Object.keys(entry ?? {}).length ? undefined : refuse(`needs one of: ${KINDS.join(", ")}`)

  const noticed: Noticed = { secret: false, flawed: false }
  const read = (name: string, within = scope): unknown =>
    name in fields
      ? argumentsFrom(fields[name], STEP_SCHEMA.properties?.[name] ?? {}, [...here, name], within, noticed)
      : undefined
  const [args, optional = false, timeout] = [read(kind), read("optional"), read("timeout")]
  if (noticed.flawed || !Predicate.isRecord(args)) return undefined
  const path = [...here, kind]
  if (typeof optional !== "boolean") refuse("must be true or false", "optional")
  if (timeout !== undefined && !(typeof timeout === "number" && timeout >= 0 && timeout <= MAX_WAIT_SECONDS))
    refuse(`must be a number from 0 to ${MAX_WAIT_SECONDS}`, "timeout")
  if (noticed.secret && args.verify === true)
    refuse("would read a secret back, and tell its length if it differed", kind, "verify")
  const checked = check(kind, args, path)
  if (Either.isLeft(checked)) return complainOfAll(kind, args, path, scope.complain)

  const { traits, plan } = checked.right
  if (optional === true && [undefined, "gone", "focus"].includes(traits.awaits?.want))
    refuse("needs a step with a target to appear", "optional")
  const secrets = new Map([...scope.secrets.keys()].map((name) => [name, placeholder(name)]))
  return {
    kind,
    line,
    summary: `${kind} ${inWords(read(kind, { ...scope, secrets }))}`.trim(),
    optional: optional === true,
    timeout: typeof timeout === "number" ? timeout : (traits.onlyWaits ?? STEP_WAIT_SECONDS),
    secret: noticed.secret,
    traits,
    plan,
    expect: traits.provesExpect ? undefined : selectorIn(args.expect)
  }
}
