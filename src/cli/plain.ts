// The plain form of a command, read without `@effect/cli`, which would add a seventh to the time that a tool call takes.
import * as Option from "effect/Option"
import { parseArgs } from "node:util"
import type { PhoneOptions } from "./options.ts"

const TEXT = { type: "string" } as const
const OPTIONS = { "state-dir": TEXT, url: TEXT, device: TEXT, fleet: TEXT, virtual: { type: "boolean" } } as const

export interface Plain {
  readonly json: string | undefined
  readonly phone: PhoneOptions
  readonly fleet: string | undefined
}

/** `undefined` for any other form. That is left to `@effect/cli`, which writes the help and says what is wrong. */
export const plainArguments = (args: ReadonlyArray<string>): Plain | undefined =>
  Option.liftThrowable(() => parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true, tokens: true }))().pipe(
    // At most one argument, and no option twice.
    Option.filter(
      ({ tokens, values, positionals }) => tokens.length === Object.keys(values).length + Math.min(1, positionals.length)
    ),
    Option.map(({ positionals: [json], values: { "state-dir": stateDir, url, device, fleet, virtual = false } }) => ({
      json,
      phone: { stateDir, url, device, virtual },
      fleet
    })),
    Option.getOrUndefined
  )

/** The same, if it is for a real phone of this computer. The quick entry points are built with nothing for any other. */
export const forOwnPhone = (args: ReadonlyArray<string>): Plain | undefined => {
  const plain = plainArguments(args)
  return plain?.fleet !== undefined || plain?.phone.virtual === true || process.platform === "win32" ? undefined : plain
}
