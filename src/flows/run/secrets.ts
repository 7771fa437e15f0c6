import * as Predicate from "effect/Predicate"
import { escape } from "effect/RegExp"
import type { RedactionRules } from "../../core/call.ts"
import { Failure, withDetails } from "../../core/failure.ts"

export const MASK = "[secret]"

/** What an app puts between characters as it formats them, and what an outline does as it quotes them. */
const BETWEEN = "(?:[^\\S\\n]|[\\\\()\\u200e\\u200f\\u202a-\\u202e-])"

/** A field can cut a secret short, so a prefix of this many characters is masked too. */
const TELLING_START = 10

const patternFor = (secret: string): string => {
  const characters = Array.from(secret.replace(new RegExp(BETWEEN, "gu"), ""), escape)
  if (characters.length < 4) return escape(secret)
  const rest = characters.slice(TELLING_START).map((character) => `(?:${BETWEEN}{0,3}${character})?`)
  return characters.slice(0, TELLING_START).join(`${BETWEEN}{0,3}`) + rest.join("")
}

/** Fields that are never masked. They hold no screen text, and a short secret could match part of one by chance. */
const OWN_FIELDS = new Set(["code", "stop_reason", "status", "outcome", "path", "file", "id", "control", "key"])

/** Blanks secrets as a screen may echo them: in either case, spaced out, quoted, cut short or in an address. */
export const maskFor = (secrets: ReadonlyArray<string>): RedactionRules["mask"] => {
  if (secrets.length === 0) return (value) => value
  const spellings = secrets.flatMap((secret) => [
    secret.normalize("NFC"),
    secret.normalize("NFD"),
    secret,
    encodeURIComponent(secret)
  ])
  const longestFirst = [...new Set(spellings)].toSorted((a, b) => b.length - a.length)
  // The mask is matched too, so that masking twice changes nothing.
  const pattern = new RegExp([escape(MASK), ...longestFirst.map(patternFor)].join("|"), "giu")
  const blank = (value: unknown): unknown => {
    if (typeof value === "string") return value.replace(pattern, MASK)
    if (Array.isArray(value)) return value.map(blank)
    if (value instanceof Failure) return withDetails(value, mask(value.details), mask(value.message))
    if (!Predicate.isRecord(value)) return value
    return Object.fromEntries(Object.entries(value).map(([field, each]) => [field, OWN_FIELDS.has(field) ? each : blank(each)]))
  }
  const mask = <A>(value: A): A => blank(value) as A
  return mask
}
