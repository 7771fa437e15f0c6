// Steps in one short line each, as they are written: with their placeholders, and so never with a secret.
import * as Predicate from "effect/Predicate"
import { startOf } from "../../screen/text.ts"
import { inWords } from "../file/steps.ts"

export const shortened = (text: string, most: number): string => (text.length > most ? `${startOf(text, most)}…` : text)

/** These are recorded with every step of their kind, and say little. */
const UNSAID = ["replace", "through_list"]

const said = (value: unknown): string => {
  if (Array.isArray(value)) return `[${value.map(said).join("; ")}]`
  if (!Predicate.isRecord(value)) return value === null ? "" : inWords(value)
  return Object.entries(value)
    .flatMap(([name, each]) => {
      if (UNSAID.includes(name)) return []
      const isNested = name !== "selector" && typeof each === "object"
      return isNested ? `${name} ${said(each)}`.trim() : inWords({ [name]: each })
    })
    .join(" ")
}

/** A list of steps within a step gets more room, since any of them may be the one that matters. */
export const lineFor = (entry: unknown): string => {
  const words = said(entry).replace(/\s+/g, " ")
  return shortened(words, words.includes("; ") ? 400 : 160)
}

export const numbered = (entries: ReadonlyArray<unknown>): ReadonlyArray<string> =>
  entries.map((entry, at) => `${at} ${lineFor(entry)}`)
