import { attribute } from "./attributes.ts"
import type { Found } from "./call.ts"
import { Refusal } from "./errors.ts"

type Value = string | number | null
type Test = (found: Found) => boolean

const TOKEN = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|-?\d+(?:\.\d+)?|[A-Za-z_][\w.]*|\[[cd]+\]|[=!<>]=|&&|\|\||\S/g
const COMPOUND = /^(OR|\|\||IN|(wd)?rect\..*)$/i
const CONSTANTS: Record<string, Value> = { TRUE: 1, YES: 1, FALSE: 0, NO: 0, NIL: null, NULL: null }
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" }

const ordered =
  (test: (a: string | number, b: string | number) => boolean) =>
  (a: Value, b: Value): boolean =>
    a !== null && b !== null && typeof a === typeof b && test(a, b)

/** As in Foundation, nothing contains the empty string. */
const textual =
  (method: "includes" | "startsWith" | "endsWith") =>
  (a: Value, b: Value): boolean =>
    typeof a === "string" && typeof b === "string" && b !== "" && a[method](b)

const OPERATORS: Record<string, (a: Value, b: Value) => boolean> = {
  "==": (a, b) => a === b,
  "=": (a, b) => a === b,
  IN: (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": ordered((a, b) => a < b),
  "<=": ordered((a, b) => a <= b),
  ">": ordered((a, b) => a > b),
  ">=": ordered((a, b) => a >= b),
  CONTAINS: textual("includes"),
  BEGINSWITH: textual("startsWith"),
  ENDSWITH: textual("endsWith")
}

const unquote = (token: string): string =>
  token
    .slice(1, -1)
    .replace(/\\(?:[uU]([\da-fA-F]{4})|([^]))/g, (_, hex: string | undefined, plain: string) =>
      hex === undefined ? (ESCAPES[plain] ?? plain) : String.fromCharCode(Number.parseInt(hex, 16))
    )

/** Compiles the part of NSPredicate's language that compares an attribute with a constant. `onRead` hears of each attribute read. */
export const compilePredicate = (source: string, onRead: (name: string) => void, simpleOnly: boolean): Test => {
  const tokens = source.match(TOKEN) ?? []
  let position = 0
  const fail = (): never => {
    throw new Refusal("unknown error", `Unable to parse the format string "${source}"`)
  }
  const next = (): string => tokens[position++] ?? fail()
  const take = (...words: ReadonlyArray<string>): boolean => {
    const taken = words.includes(tokens[position]?.toUpperCase() ?? "")
    if (taken) position++
    return taken
  }
  const series = <A>(item: () => A, ...separators: ReadonlyArray<string>): ReadonlyArray<A> => {
    const items = [item()]
    while (take(...separators)) items.push(item())
    return items
  }
  const enclosed = <A>(inner: A, closer: string): A => (take(closer) ? inner : fail())

  const constant = (): Value => {
    const token = next()
    if (/^["']./s.test(token)) return unquote(token)
    if (/^-?\d/.test(token)) return Number(token)
    const value = CONSTANTS[token.toUpperCase()]
    return value === undefined ? fail() : value
  }
  const comparison = (): Test => {
    const name = next()
    const read = /^\w/.test(name) ? attribute(name) : fail()
    const word = next().toUpperCase()
    const compare = OPERATORS[word] ?? fail()
    const caseless = take("[C]", "[CD]")
    const plain = (value: Value | boolean): Value =>
      typeof value === "boolean" ? Number(value) : caseless && typeof value === "string" ? value.toLowerCase() : value
    const wanted = (word !== "IN" ? [constant()] : take("{") ? enclosed(series(constant, ","), "}") : fail()).map(plain)
    return (found) => {
      onRead(name)
      const value = plain(read(found))
      return wanted.some((each) => compare(value, each))
    }
  }
  const term = (): Test => {
    if (take("(")) return enclosed(either(), ")")
    if (take("TRUEPREDICATE")) return () => true
    if (!take("NOT", "!")) return comparison()
    const test = term()
    return (found) => !test(found)
  }
  const both = (): Test => {
    const tests = series(term, "AND", "&&")
    return (found) => tests.every((test) => test(found))
  }
  const either = (): Test => {
    const tests = series(both, "OR", "||")
    return (found) => tests.some((test) => test(found))
  }

  if (simpleOnly && tokens.some((token) => COMPOUND.test(token))) fail()
  const test = either()
  return position === tokens.length ? test : fail()
}
