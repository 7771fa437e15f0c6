import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { formatPath, type Path } from "../../core/arguments.ts"
import type { ArgumentError } from "../../core/errors.ts"
import type { Selector } from "../../screen/match/match.ts"
import type { Condition } from "../../steps/condition.ts"
import { STEP_WAIT_SECONDS } from "../../steps/sequence.ts"
import { FullSelector } from "../../tools/fields.ts"
import { WAIT_SECONDS } from "../../tools/read/wait.ts"
import { saveScreenshot } from "../run/screenshots.ts"
import type { Reading } from "./blocks.ts"
import type { Complain } from "./files.ts"
import { type Assertion, decodeAssertion, FLOW_TOOLS, MAX_WAIT_SECONDS, STEP_SCHEMA } from "./format.ts"
import { type FlowStep, type Place, stepAt } from "./nodes.ts"
import { placeholder } from "./placeholders.ts"
import { longhand } from "./shorthand.ts"
import { argumentsFrom, type Noticed } from "./values.ts"

type Args = Record<string, unknown>

const selectorIn = (value: unknown): Selector | undefined =>
  value === undefined ? undefined : Either.getOrUndefined(Schema.decodeUnknownEither(FullSelector)(value))

const conditionOf = ({ visible, not_visible, gone, value, count, ...given }: Assertion): Condition => {
  const selector = given.selector ?? visible ?? not_visible ?? {}
  if (value !== undefined) return { want: "value", selector, value }
  if (count !== undefined) return { want: "count", selector, count }
  return { want: not_visible ? "off_screen" : gone ? "gone" : "on_screen", selector }
}

/** What a step of some kind does with these arguments. */
export const check = (kind: string, args: Args, path: Path): Either.Either<Pick<FlowStep, "traits" | "plan">, ArgumentError> => {
  if (kind === "screenshot" && typeof args.path === "string")
    return Either.right({ traits: {}, plan: { access: "reads", run: saveScreenshot(args.path) } })
  const tool = FLOW_TOOLS.get(kind)
  if (tool === undefined)
    return Either.map(decodeAssertion(args, path), (assertion) => ({
      traits: { awaits: conditionOf(assertion) },
      plan: undefined
    }))
  const { expect: _, ...withoutExpect } = args
  return tool.plan(args, path).pipe(
    Either.flatMap((whole) =>
      args.expect === undefined || whole.inFlow?.provesExpect ? Either.right(whole) : tool.plan(withoutExpect, path)
    ),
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

/** Arguments in a few words. */
export const inWords = (value: unknown): string => {
  if (Array.isArray(value)) return value.map(inWords).join(" ")
  if (!Predicate.isRecord(value)) {
    const characters = Array.from(String(value))
    const short = characters.length > MAX_SAID ? `${characters.slice(0, MAX_SAID).join("")}…` : characters.join("")
    return typeof value === "string" && !/^[\w.]+$/.test(short) ? JSON.stringify(short) : short
  }
  return Object.entries(value)
    .map(([name, each]) => {
      if (name === "label") return JSON.stringify(each)
      if (["selector", "type", "bundle_id", "action", "kind", "element", "appId"].includes(name)) return inWords(each)
      return each === true ? name : `${name} ${inWords(each)}`
    })
    .join(" ")
}

/** A path in a step of these kinds names a build or a picture, and is relative to the flow's folder. */
const WITH_PATH = ["app", "device"]

/** Checks an entry of `steps` that is one step. Whatever is wrong with it goes to `scope.complain`. */
export const stepFrom = (kind: string, entry: Args, here: Path, place: Place, { file, scope }: Reading): FlowStep | undefined => {
  const refuse = (problem: string, ...inner: Path): undefined => scope.complain(formatPath([...here, ...inner]), problem)
  const [long, beside] = longhand(kind, entry[kind], STEP_SCHEMA.properties?.[kind] ?? {})
  for (const name of Object.keys(beside).filter((each) => each in entry)) refuse("is given twice", kind, name)
  const fields = { ...entry, ...beside, [kind]: long }
  const noticed: Noticed = { secret: false, flawed: false }
  const pathOf = (name: string): Path => (name in beside ? [kind, name] : [name])
  const read = (name: string, within = scope): unknown =>
    name in fields
      ? argumentsFrom(fields[name], STEP_SCHEMA.properties?.[name] ?? {}, [...here, ...pathOf(name)], within, noticed)
      : undefined
  const [args, optional = false, given] = [read(kind), read("optional"), read("timeout")]
  if (noticed.flawed || !Predicate.isRecord(args)) return undefined
  const { timeout_seconds: waited, ...unwaited } = args
  const isLong = kind === "wait" && Number(waited) > WAIT_SECONDS.forSelector
  const timeout = given ?? (isLong ? waited : undefined)
  if (typeof optional !== "boolean") refuse("must be true or false", ...pathOf("optional"))
  if (timeout !== undefined && !(typeof timeout === "number" && timeout >= 0 && timeout <= MAX_WAIT_SECONDS))
    refuse(
      `must be a number of seconds from 0 to ${MAX_WAIT_SECONDS}`,
      ...(given === undefined ? [kind, "timeout_seconds"] : pathOf("timeout"))
    )
  if (noticed.secret && args.verify === true)
    refuse("would read a secret back, and tell its length if it differed", kind, "verify")
  const path = [...here, kind]
  const located = WITH_PATH.includes(kind) && typeof args.path === "string" ? { path: file.locate(args.path) } : {}
  const forTool = { ...(isLong ? unwaited : args), ...located }
  const checked = check(kind, forTool, path)
  if (Either.isLeft(checked)) return complainOfAll(kind, forTool, path, scope.complain)

  const { traits, plan } = checked.right
  if (optional === true && [undefined, "gone", "off_screen", "count", "focus"].includes(traits.awaits?.want))
    refuse("needs a step with a target to appear", ...pathOf("optional"))
  const secrets = new Map([...scope.secrets.keys()].map((name) => [name, placeholder(name)]))
  return stepAt(place, kind, {
    summary: `${kind} ${inWords(noticed.secret ? read(kind, { ...scope, secrets }) : args)}`.trim(),
    optional: optional === true,
    timeout: typeof timeout === "number" ? timeout : (traits.onlyWaits ?? STEP_WAIT_SECONDS),
    secret: noticed.secret,
    traits,
    plan,
    expect: traits.provesExpect ? undefined : selectorIn(args.expect),
    // Scrolling would change what is counted.
    ...(traits.awaits?.want === "count" && { scrolls: "never" })
  })
}
