const URL_CREDENTIALS = /(:\/\/)[^\s/@]+@/g
// The lookbehind starts a match only at the start of a word, so that a long line of build output is scanned once.
const EMAIL = /(?<![\w.%+-])[\w.%+-]+@[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,}/gi
const SECRET_FIELD =
  /((?:password|token|key|secret|authorization)["']?[ \t]*[:=][ \t]*)(?:"[^"\n]*"|'[^'\n]*'|(?:(?:bearer|basic)[ \t]+)?[^\s,;&]+)/gi

/** XCTest names a typing event after the first characters of its text. */
const TYPED = /\bType '.*/g

/** Takes typed text, e-mail addresses, URL credentials and the values of secret fields out of what a program printed. */
export const scrub = (text: string): string =>
  text
    .replace(TYPED, "Type [redacted]")
    .replace(URL_CREDENTIALS, "$1[redacted]@")
    .replace(SECRET_FIELD, "$1[redacted]")
    .replace(EMAIL, "[e-mail]")
