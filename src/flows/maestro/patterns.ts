// Maestro's regular expressions, which are Java's, match a whole text and ignore case.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { escape } from "effect/RegExp"
import { type Context, createContext, Script } from "node:vm"
import { InvalidFlow } from "../../core/errors.ts"
import type { Pattern } from "../../screen/match/query.ts"
import { asSeen } from "../../screen/text.ts"

const CLASSES: Readonly<Record<string, string>> = {
  Alpha: "a-z",
  Lower: "a-z",
  Upper: "a-z",
  Digit: "0-9",
  Alnum: "a-z0-9",
  XDigit: "0-9a-f",
  Space: "\\s",
  Punct: "!-\\/:-@\\[-`\\{-~"
}
const ESCAPES: Readonly<Record<string, string>> = {
  A: "(?<![^])",
  z: "(?![^])",
  Z: "(?=\\n?(?![^]))",
  R: "(?:\\r\\n|[\\n\\r])",
  h: "[^\\S\\n\\r]"
}

const TOKEN = /\\Q(.*?)(?:\\E|$)|\\p\{(\w+)\}|\\(.)|\(\?[ismu]+\)|\(\?[ismu]+:|\(\?>|\{\d+(?:,\d*)?\}\+?|[*+?]\+|./gsu

/** Java's spelling in JavaScript's. Flags are dropped, since those that can be named are all on already. */
const translated = (java: string): string => {
  let inClass = false
  return java.replace(TOKEN, (token, quoted?: string, property?: string, escaped?: string) => {
    if (quoted !== undefined) return escape(quoted)
    if (property !== undefined && !Object.hasOwn(CLASSES, property)) return `\\p{${property.replace(/^Is/, "")}}`
    if (property !== undefined) return inClass ? `${CLASSES[property]}` : `[${CLASSES[property]}]`
    // Java lets any sign be escaped.
    if (escaped !== undefined)
      return ESCAPES[escaped] ?? (/[a-z\d]/i.test(escaped) ? token : `\\u{${escaped.codePointAt(0)?.toString(16)}}`)
    if (inClass || token === "[") {
      inClass = token !== "]"
      return token
    }
    if (token === "]" || token === "}") return `\\${token}`
    if (token.startsWith("(?")) return token.endsWith(")") ? "" : "(?:"
    // A possessive repeat is taken for a greedy one.
    return token.length > 1 && token.endsWith("+") ? token.slice(0, -1) : token
  })
}

const compiled = Option.liftThrowable((java: string): RegExp => {
  const { source } = new RegExp(translated(java), "u")
  return new RegExp(`(?:${source})(?![^])`, "imsuy")
})

/** Thrown through the pure code that matches a screen, and made an error again by `failingIfSlow`. */
class SlowPattern extends Error {}

const MAX_MILLIS = 1000

let guard: { readonly script: Script; readonly context: Context } | undefined

/** A regular expression can backtrack for years, and only a timeout of V8's own can stop it. */
const inTime = <A>(written: string, work: () => A): A => {
  guard ??= { script: new Script("work()"), context: createContext() }
  try {
    return guard.script.runInContext(Object.assign(guard.context, { work }), { timeout: MAX_MILLIS }) as A
  } catch {
    throw new SlowPattern(
      `The pattern ${JSON.stringify(written)} takes over ${MAX_MILLIS / 1000} s on this screen. Write it without a repeat inside a repeat.`
    )
  }
}

export const failingIfSlow = <A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E | InvalidFlow, R> =>
  Effect.catchSomeDefect(work, (defect) =>
    defect instanceof SlowPattern ? Option.some(Effect.fail(new InvalidFlow(defect.message))) : Option.none()
  )

/** Matches a text that is the pattern itself, or that it describes. One that is not valid is taken literally. */
export const patternOf = (written: string): Pattern => {
  const seen = asSeen(written).toLowerCase()
  const expression = /[\\^$.|?*+()[\]{}]/.test(written) ? Option.getOrUndefined(compiled(written)) : undefined
  const describes = (text: string): boolean => expression !== undefined && text.search(expression) === 0
  const matches = (text: string): boolean => asSeen(text).toLowerCase() === seen || describes(text) || describes(asSeen(text))
  return (texts) => new Set(expression === undefined ? texts.filter(matches) : inTime(written, () => texts.filter(matches)))
}
