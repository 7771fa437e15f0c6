import { literal } from "../../screen/match/predicate.ts"

export const PARAMETER_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_-]*$/u

/** Dollar signs matter only just before a brace: each pair there is one dollar sign, and an odd one begins a placeholder. */
const DOLLARS = /(?<!\$)(\$+)\{/g

export const placeholder = (name: string): string => `\${${name}}`

/** Escapes a text, so that nothing in it is read as a placeholder. */
export const escapePlaceholders = (text: string): string => text.replace(DOLLARS, "$1$1{")

export type Piece = string | { readonly name: string }

export const MAX_PLACEHOLDERS = 20

/** The text that `piecesOf` splits into these pieces, of which every other one is a name. */
export const templateOf = (pieces: ReadonlyArray<Piece>): string =>
  pieces
    .map((piece, at) => {
      if (typeof piece !== "string") return placeholder(piece.name)
      // Dollar signs at its end will stand just before a placeholder's brace.
      return at === pieces.length - 1 ? escapePlaceholders(piece) : escapePlaceholders(`${piece}{`).slice(0, -1)
    })
    .join("")

/** Splits a text into what is literal and what names a value. `undefined` if a placeholder is never closed. */
export const piecesOf = (template: string): ReadonlyArray<Piece> | undefined => {
  const pieces: Array<Piece> = []
  let from = 0
  for (const { index, 1: dollars = "" } of template.matchAll(DOLLARS)) {
    if (index < from) continue
    pieces.push(template.slice(from, index) + "$".repeat(dollars.length >> 1))
    from = index + dollars.length
    if (dollars.length % 2 === 0) continue
    const end = template.indexOf("}", from)
    if (end < 0) return undefined
    pieces.push({ name: template.slice(from + 1, end).trim() })
    from = end + 1
  }
  return [...pieces, template.slice(from)]
}

type Values = (name: string) => string

export const fill = (pieces: ReadonlyArray<Piece>, valueOf: Values): string =>
  pieces.map((piece) => (typeof piece === "string" ? piece : valueOf(piece.name))).join("")

const withoutStrings = (predicate: string): string => predicate.replace(/'(\\.|[^'\\])*'|"(\\.|[^"\\])*"/gs, "")

/**
 * Fills in an NSPredicate, where a value is always a string or part of one. `undefined` if it could not stay mere text:
 * in a pattern, or after a backslash that would undo its escaping.
 */
export const fillPredicate = (pieces: ReadonlyArray<Piece>, valueOf: Values): string | undefined => {
  let filled = ""
  for (const piece of pieces) {
    if (typeof piece === "string") {
      filled += piece
      continue
    }
    if (/(?<!\\)(\\\\)*\\$/.test(filled)) return undefined
    const quoted = literal(valueOf(piece.name))
    filled += /['"]/.test(withoutStrings(filled)) ? quoted.slice(1, -1).replaceAll('"', '\\"') : quoted
  }
  const hasValues = pieces.some((piece) => typeof piece !== "string")
  return hasValues && /\b(like|matches)\b/i.test(withoutStrings(filled)) ? undefined : filled
}
