// Arguments with `${...}` in them are read twice: with the flow, and again when their command's turn has come.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import { InvalidFlow } from "../../core/errors.ts"
import type { FlowFile } from "../file/files.ts"
import type { Late } from "../file/nodes.ts"
import { piecesIn, syntaxProblem } from "../script/expressions.ts"
import type { Script, ScriptError } from "../script/script.ts"
import { Fields } from "./fields.ts"

const checkSyntax = (value: unknown, path: string, file: FlowFile): void => {
  if (Array.isArray(value)) value.forEach((each, at) => checkSyntax(each, `${path}[${at}]`, file))
  else if (Predicate.isRecord(value)) for (const [name, each] of Object.entries(value)) checkSyntax(each, `${path}.${name}`, file)
  const expressions = typeof value === "string" ? piecesIn(value).filter((_, at) => at % 2 === 1) : []
  for (const problem of expressions.flatMap((code) => syntaxProblem(code) ?? []))
    file.complain(path, `is not valid JavaScript: ${problem.message}`)
}

const evaluated = (value: unknown, script: Script): Effect.Effect<unknown, ScriptError> => {
  if (typeof value === "string") return script.fill(value)
  if (Array.isArray(value)) return Effect.forEach(value, (each) => evaluated(each, script))
  return Predicate.isRecord(value) ? Effect.all(Record.map(value, (each) => evaluated(each, script))) : Effect.succeed(value)
}

export interface Written {
  readonly file: FlowFile
  readonly path: string
  readonly value: unknown
  readonly lone?: string | undefined
}

/** Checks some arguments now, and gives what they make with stand-ins, and the way to what they make in a run. */
export const readTwice = <A>(
  { file, path, value, lone }: Written,
  read: (fields: Fields, value: unknown, script: Script | undefined) => A
): { readonly sample: A; readonly late: Late<A> } => {
  const readWith = (fields: Fields, given: unknown, script?: Script): A => {
    const made = read(fields, given, script)
    fields.finish()
    return made
  }
  checkSyntax(value, path, file)
  return {
    sample: readWith(new Fields({ ...file, isChecking: true }, path, value, lone), value),
    late: (script) =>
      Effect.flatMap(evaluated(value, script), (given) => {
        const problems: Array<string> = []
        const complain = (field: string, problem: string): undefined => void problems.push(`${field} ${problem}.`)
        const made = readWith(new Fields({ complain, warn: () => {}, isChecking: false }, path, given, lone), given, script)
        return problems.length === 0
          ? Effect.succeed(made)
          : new InvalidFlow(`With its expressions evaluated, ${problems.join(" ")}`)
      })
  }
}
