// The MCP server as a host starts it, in a bundle of its own that starts sooner than the whole command line.
import * as Effect from "effect/Effect"
import { forOwnPhone } from "../plain.ts"
import { runProgram } from "../program.ts"
import { serveOwnPhones } from "../stdio.ts"
import { failWith } from "../terminal.ts"

/** Says whether it took the command. */
export const main = ([, ...words]: ReadonlyArray<string>): boolean => {
  const plain = forOwnPhone(words)
  if (plain === undefined || plain.json !== undefined) return false
  runProgram(Effect.catchAll(serveOwnPhones(plain.phone), ({ message }) => failWith(1, message)))
  return true
}
