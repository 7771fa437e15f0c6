// A plain tool call, in a bundle of its own that starts sooner than the whole command line.
import { toolNamed } from "../../runtime/catalogue.ts"
import { forOwnPhone } from "../plain.ts"
import { runProgram } from "../program.ts"
import { callOnce } from "../tool.ts"

/** Says whether it took the command. */
export const main = ([name = "", ...words]: ReadonlyArray<string>): boolean => {
  const plain = toolNamed(name) && forOwnPhone(words)
  if (plain !== undefined) runProgram(callOnce(name, plain.json ?? "{}", plain.phone))
  return plain !== undefined
}
