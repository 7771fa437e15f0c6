import { randomBytes } from "node:crypto"

/** Unpredictable lower-case hex digits. */
export const randomHex = (digits: number): string =>
  randomBytes(Math.ceil(digits / 2))
    .toString("hex")
    .slice(0, digits)
