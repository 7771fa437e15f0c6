import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { formatPath, type Path } from "../../core/arguments.ts"
import type { ArgumentError } from "../../core/errors.ts"
import { EXPECT_SECONDS } from "../../steps/act.ts"
import type { Selector } from "../../screen/match/match.ts"
import { FullSelector } from "../../tools/fields.ts"
import { STEP_WAIT_SECONDS } from "../../steps/step.ts"
import type { Plan } from "../../tools/tool.ts"
import { type Assertion, decodeAssertion, FLOW_TOOLS, type Kind, KINDS, MAX_WAIT_SECONDS, STEP_SCHEMA } from "./format.ts"
import { placeholder } from "./placeholders.ts"
import { argumentsFrom, type Complain, knownFields, type Met, type Scope } from "./values.ts"

/** What has to hold on the screen. `touch` is a target that a finger can get to, and `exists` one that is anywhere in the tree. */
export type Goal =
  | { readonly want: "touch" | "see" | "exists" | "gone"; readonly selector: Selector; readonly search?: true }
  | { readonly want: "value"; readonly selector: Selector; readonly value: string }
  | { readonly want: "alert"; readonly button: string }
  | { readonly want: "focus" }

/** A step that has been checked, with its parameters filled in. */
export interface FlowStep {
  readonly kind: Kind
  readonly line: number
  /** The step in a few words. A secret is there by its name. */
  readonly summary: string
  readonly optional: boolean
  readonly timeout: number
  /** It types a secret. */
  readonly secret: boolean
  /** What is waited for first. For an assertion that is all there is. */
  readonly goal: Goal | undefined
  readonly plan: Plan | undefined
  /** What has to be seen afterwards. The replay looks for it, since it may have to be scrolled to. */
  readonly expect: Selector | undefined
}

type Args = Record<string, unknown>

const selectorIn = (value: unknown): Selector | undefined =>
  Either.getOrUndefined(Schema.decodeUnknownEither(FullSelector)(value))

const goalOfAssertion = ({ selector, gone, value }: Assertion): Goal =>
  value === undefined ? { want: gone ? "gone" : "see", selector } : { want: "value", selector, value }

const goalOfCall = (kind: Kind, args: Args): Goal | undefined => {
  const selector = selectorIn(args.selector)
  if (typeof args.button === "string") return { want: "alert", button: args.button }
  if (selector === undefined) return kind === "type_text" ? { want: "focus" } : undefined
  if (kind === "wait") return { want: args.gone === true ? "gone" : "exists", selector }
  if (kind !== "scroll_find") return { want: "touch", selector }
  // A search that is sideways, or has a limit, is left as its author asked for it.
  const limited = args.direction === "left" || args.direction === "right" || args.max_swipes !== undefined
  return limited ? undefined : { want: "touch", selector, search: true }
}

/** What a step waits for, and the call that it then makes. */
const check = (kind: Kind, args: Args, path: Path): Either.Either<Pick<FlowStep, "goal" | "plan">, ArgumentError> => {
  if (kind === "assert")
    return Either.map(decodeAssertion(args, path), (assertion) => ({ goal: goalOfAssertion(assertion), plan: undefined }))
  // The replay looks for `expect` itself. A submission is proved by comparing the screens before and after it, which its tool does.
  const { expect: _, ...withoutExpect } = args
  const tool = FLOW_TOOLS[kind]
  return tool.plan(args, path).pipe(
    Either.flatMap((whole) => (args.submit === true ? Either.right(whole) : tool.plan(withoutExpect, path))),
    Either.map((plan) => ({ goal: goalOfCall(kind, args), plan: kind === "wait" ? undefined : plan }))
  )
}

/** A tool names its first objection only. Leaving that field out brings up the next. */
const complainOfAll = (kind: Kind, args: Args, path: Path, complain: Complain, first = true): undefined => {
  const checked = check(kind, args, path)
  if (Either.isRight(checked)) return
  const field = String(checked.left.details.argument_path)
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
  const [kind, second] = KINDS.filter((each) => each in fields)
  if (second !== undefined) return refuse(`has both ${kind} and ${second}. Begin each step with a dash`)
  if (kind === undefined)
    return Object.keys(fields).length < Object.keys(entry ?? {}).length ? undefined : refuse(`needs one of: ${KINDS.join(", ")}`)

  const met: Met = { secret: false, flawed: false }
  const read = (name: string, within = scope): unknown =>
    name in fields ? argumentsFrom(fields[name], STEP_SCHEMA.properties?.[name] ?? {}, [...here, name], within, met) : undefined
  const [args, optional = false, timeout] = [read(kind), read("optional"), read("timeout")]
  if (met.flawed || !Predicate.isRecord(args)) return undefined
  const path = [...here, kind]
  if (typeof optional !== "boolean") refuse("must be true or false", "optional")
  if (timeout !== undefined && !(typeof timeout === "number" && timeout >= 0 && timeout <= MAX_WAIT_SECONDS))
    refuse(`must be a number from 0 to ${MAX_WAIT_SECONDS}`, "timeout")
  if (met.secret && args.verify === true) refuse("would read a secret back, and tell its length if it differed", kind, "verify")
  const checked = check(kind, args, path)
  if (Either.isLeft(checked)) return complainOfAll(kind, args, path, scope.complain)

  const { goal, plan } = checked.right
  if (optional === true && (goal === undefined || goal.want === "gone" || goal.want === "focus"))
    refuse("needs a step with a target to appear", "optional")
  const secrets = new Map([...scope.secrets.keys()].map((name) => [name, placeholder(name)]))
  const waits = kind === "wait" ? Number(args.timeout_seconds ?? EXPECT_SECONDS) : STEP_WAIT_SECONDS
  return {
    kind,
    line,
    summary: `${kind} ${inWords(read(kind, { ...scope, secrets }))}`.trim(),
    optional: optional === true,
    timeout: typeof timeout === "number" ? timeout : waits,
    secret: met.secret,
    goal,
    plan,
    expect: args.submit === true ? undefined : selectorIn(args.expect)
  }
}
