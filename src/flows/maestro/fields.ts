// Reads the arguments of one of Maestro's commands: once as they are written, and again with their expressions evaluated.
import * as Predicate from "effect/Predicate"
import { parseSwitch } from "../../screen/match/values.ts"
import type { Complain } from "../file/files.ts"
import { ONE_VALUE, unknownField } from "../file/values.ts"
import { hasExpression } from "../script/expressions.ts"

export interface Reader {
  readonly complain: Complain
  readonly warn: (field: string, remark: string) => void
  /** Expressions still stand in the texts, so a text that has one is not judged. */
  readonly isChecking: boolean
}

/** A mapping whose fields are known by being asked for. Whatever is wrong goes to `complain`, and gives `undefined`. */
export class Fields {
  readonly path: string
  private readonly reader: Reader
  private readonly values: Readonly<Record<string, unknown>>
  /** The field that a lone value was taken for, which has no path of its own. */
  private readonly lone: string | undefined
  private readonly asked = new Set<string>()
  private readonly needed: Array<string> = []
  private readonly inner: Array<Fields> = []

  constructor(reader: Reader, path: string, given: unknown, lone?: string) {
    const isLone = given !== null && given !== undefined && !Predicate.isRecord(given)
    this.reader = reader
    this.path = path
    this.lone = isLone ? lone : undefined
    this.values = Predicate.isRecord(given) ? given : this.lone === undefined ? {} : { [this.lone]: given }
    if (isLone && lone === undefined) reader.complain(path, "takes no value of its own, only fields under it")
  }

  pathOf(name?: string): string {
    return name === undefined || name === this.lone ? this.path : `${this.path}.${name}`
  }

  refuse(problem: string, name?: string): undefined {
    return this.reader.complain(this.pathOf(name), problem)
  }

  warn(remark: string, name?: string): void {
    this.reader.warn(this.pathOf(name), remark)
  }

  /** A field as it is. One that was left empty counts as left out. */
  raw(name: string): unknown {
    this.asked.add(name)
    return Object.hasOwn(this.values, name) ? (this.values[name] ?? undefined) : undefined
  }

  has(name: string): boolean {
    return this.raw(name) !== undefined
  }

  names(): ReadonlyArray<string> {
    return Object.keys(this.values)
  }

  /** Accepts fields that make no difference here. */
  ignore(...names: ReadonlyArray<string>): void {
    for (const name of names) this.asked.add(name)
  }

  /** Complains of each of these that is missing, unless a misspelt field is about to explain that. */
  require(...names: ReadonlyArray<string>): void {
    this.needed.push(...names.filter((name) => !this.has(name)).map((name) => `needs ${name}`))
  }

  /** As `require`, with the problem in words. */
  lacks(problem: string): void {
    this.needed.push(problem)
  }

  /** While the flow is checked, a text that has an expression counts as left out. */
  text(name: string): string | undefined {
    const value = this.raw(name)
    if (value !== undefined && typeof value !== "string") return this.refuse(ONE_VALUE, name)
    return value !== undefined && this.reader.isChecking && hasExpression(value) ? undefined : value
  }

  /** A text that `parse` understands. `expected` says what that takes. */
  parsed<A>(name: string, expected: string, parse: (text: string) => A | undefined): A | undefined {
    const text = this.text(name)
    return text === undefined ? undefined : (parse(text.trim()) ?? this.refuse(`must be ${expected}`, name))
  }

  number(name: string, least: number, most: number): number | undefined {
    return this.parsed(name, `a number from ${least} to ${most}`, (text) => {
      const value = text === "" ? Number.NaN : Number(text.replaceAll("_", ""))
      return value >= least && value <= most ? value : undefined
    })
  }

  integer(name: string, least: number, most: number): number | undefined {
    const value = this.number(name, least, most)
    return value === undefined || Number.isInteger(value) ? value : this.refuse("must be a whole number", name)
  }

  flag(name: string): boolean | undefined {
    return this.parsed(name, "true or false", parseSwitch)
  }

  /** One of some words, in any case. */
  oneOf<const Word extends string>(name: string, words: ReadonlyArray<Word>): Word | undefined {
    return this.parsed(name, `one of ${words.join(", ")}`, (text) =>
      words.find((word) => word.toLowerCase() === text.toLowerCase())
    )
  }

  private within(path: string, given: unknown, lone?: string): Fields {
    const fields = new Fields(this.reader, path, given, lone)
    this.inner.push(fields)
    return fields
  }

  child(name: string, lone?: string): Fields | undefined {
    return this.has(name) ? this.within(this.pathOf(name), this.raw(name), lone) : undefined
  }

  /** The items of a list. A single value is a list of one. */
  list(name: string, lone: string): ReadonlyArray<Fields> {
    return [this.raw(name) ?? []].flat().map((item, at) => this.within(`${this.pathOf(name)}[${at}]`, item, lone))
  }

  /** Complains of what is missing, and of every field that was never asked for, here and further in. */
  finish(): void {
    const unknown = this.names().filter((name) => !this.asked.has(name))
    for (const name of unknown) this.refuse(unknownField(name, [...this.asked]), name)
    for (const problem of unknown.length === 0 ? this.needed : []) this.refuse(problem)
    for (const fields of this.inner) fields.finish()
  }
}
