// The fields that say whether, how often and with which variables Maestro's commands run.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { parseSwitch } from "../../screen/match/values.ts"
import type { FlowFile } from "../file/files.ts"
import { MAX_TURNS } from "../file/format.ts"
import type { Block, Late, Test } from "../file/nodes.ts"
import { hasExpression, isTruthy } from "../script/expressions.ts"
import { sightsIn } from "./checks.ts"
import { SECONDS } from "./command.ts"
import type { Fields } from "./fields.ts"
import { readTwice } from "./late.ts"

/** A command is optional by its own field, or by that of the selector that it waits for. */
export const isOptional = (value: unknown, path: string, file: FlowFile): boolean => {
  if (!Predicate.isRecord(value)) return false
  const { optional = null } = value
  const own = typeof optional === "string" ? parseSwitch(optional) : undefined
  if (optional !== null && own === undefined) file.complain(`${path}.optional`, "must be true or false")
  return own ?? ["element", "visible", "notVisible", "from"].some((name) => isOptional(value[name], `${path}.${name}`, file))
}

export const envIn = (value: unknown, path: string, file: FlowFile): Late<Record<string, string>> =>
  readTwice({ file, path, value }, (fields) => Object.fromEntries(fields.names().map((name) => [name, fields.text(name) ?? ""])))
    .late

interface WrittenTest {
  readonly late: Late<Test>
  readonly isForOthers: boolean
  readonly isScripted: boolean
  /** Nothing that a run does could make it false. */
  readonly isAlwaysMet: boolean
}

export const testIn = (owner: Fields, name: string, file: FlowFile): WrittenTest | undefined => {
  const value = owner.raw(name)
  if (value === undefined) return undefined
  const { sample, late } = readTwice({ file, path: owner.pathOf(name), value }, (fields) => {
    fields.ignore("label", "optional")
    const isForOthers = (fields.oneOf("platform", ["iOS", "Android", "Web"]) ?? "iOS") !== "iOS"
    const sights = sightsIn(fields).map((condition) => ({ condition, timeout: SECONDS.optional, sinceAction: true }))
    return { isForOthers, holds: !isForOthers && isTruthy(fields.text("true") ?? "true"), sights }
  })
  const code = Predicate.isRecord(value) && typeof value.true === "string" ? value.true : ""
  const canChange = sample.sights.length > 0 || (hasExpression(code) && !/^\$\{\s*true\s*\}$/.test(code))
  return { late, isScripted: code !== "", isForOthers: sample.isForOthers, isAlwaysMet: sample.holds && !canChange }
}

const countIn = (owner: Fields, name: string, most: number, file: FlowFile): Late<number | undefined> =>
  readTwice({ file, path: owner.pathOf(name), value: owner.raw(name), lone: name }, (fields) => fields.integer(name, 0, most))
    .late

/** An optional loop can be meant to end with its first failure. */
export const loopIn = (fields: Fields, file: FlowFile, optional: boolean): Block["repeat"] => {
  const test = testIn(fields, "while", file)
  if (!fields.has("times") && (test?.isAlwaysMet ?? true) && !optional)
    fields.lacks("is an endless loop. It needs times, or a while that can turn false")
  return { times: countIn(fields, "times", MAX_TURNS, file), while: test?.late }
}

/** Maestro takes any larger number for this. */
const MAX_RETRIES = 3

export const retriesIn = (fields: Fields, file: FlowFile): Late<number> => {
  const count = countIn(fields, "maxRetries", MAX_TURNS, file)
  return (script) => Effect.map(count(script), (retries = 1) => Math.min(retries, MAX_RETRIES))
}
