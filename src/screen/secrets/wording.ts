import * as Record from "effect/Record"
import words from "../../../data/secret-words.json" with { type: "json" }
import { asSeen } from "../text.ts"

type List = "secret" | "except" | "postal" | "address" | "ordinary" | "vague" | "digit" | "forgotten"

/** A longer text is prose, which can mention a password without asking for one. */
const LONGEST_NAME = 80

/** `loginPINField2` becomes `login pin field 2`, and `Contraseña:` becomes `contrasena`. */
const inWords = (name: string): string =>
  asSeen(name)
    .replace(/(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]|\d)/g, " ")
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim()

/** Matches anywhere but between two Latin letters. */
const WORD_EDGE = "(?:(?<![a-z])|(?![a-z]))"

const matching = (list: List, before = WORD_EDGE, after = WORD_EDGE): ((name: string) => boolean) => {
  let pattern: RegExp | undefined
  const entries = (): ReadonlyArray<string> =>
    Record.values<string, string | Partial<Record<List, ReadonlyArray<string>>>>(words).flatMap((language) =>
      typeof language === "string" ? [] : (language[list] ?? [])
    )
  return (name) =>
    name !== "" &&
    name.length <= LONGEST_NAME &&
    (pattern ??= new RegExp(`${before}(?:${entries().join("|")})${after}`)).test(inWords(name))
}

const [isSecret, isExcepted, isOrdinary] = [matching("secret"), matching("except"), matching("ordinary")]

export const namesSecret = (name: string): boolean => isSecret(name) && !isExcepted(name)

/** Whether a name says that its field takes something other than a secret. */
export const namesOrdinary = (name: string): boolean => (isSecret(name) ? isExcepted(name) : isOrdinary(name))

/** In India a "PIN code" is part of an address. */
export const mayBePostal = matching("postal")
export const namesAddress = matching("address")

/** Whether a name, such as "Code" or "Confirm", leaves it to the page to say what its field takes. */
export const isVague = matching("vague", "^", "$")

export const spellsDigit = matching("digit", "^", "$")

const isForgotten = matching("forgotten")

/** "Forgot PIN?" */
export const offersRecovery = (name: string): boolean => isSecret(name) && isForgotten(name)
