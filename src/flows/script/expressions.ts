import { compileFunction } from "node:vm"
import { messageOf } from "../../core/failure.ts"

/** Maestro's own rule: an expression runs to the last brace before the next dollar sign. */
const EXPRESSION = /(?<!\\)\$\{([^$]*)\}/

/** A text in pieces. Those at odd places are the code of its expressions. */
export const piecesIn = (text: string): ReadonlyArray<string> =>
  text.split(EXPRESSION).map((piece, at) => (at % 2 === 0 ? piece.replace(/\\(\$\{[^$]*\})/g, "$1") : piece))

export const hasExpression = (text: string): boolean => EXPRESSION.test(text)

export const isTruthy = (text: string): boolean => !/^(|false|undefined|null)$/i.test(text.trim()) && Number(text) !== 0

/** Why some code is not JavaScript, with the line. It is only parsed here, and never run. */
export const syntaxProblem = (code: string): { readonly message: string; readonly line: string } | undefined => {
  try {
    compileFunction(code, [], { filename: "flow" })
    return undefined
  } catch (cause) {
    return { message: messageOf(cause), line: (cause instanceof Error && /^flow:(\d+)/.exec(cause.stack ?? "")?.[1]) || "1" }
  }
}
