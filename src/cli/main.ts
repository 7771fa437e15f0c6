import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { VERSION } from "../core/package.ts"
import { NOT_ON_WINDOWS } from "../core/settings.ts"
import { CATALOGUE, toolNamed } from "../runtime/catalogue.ts"
import { COMMANDS } from "./commands.ts"
import { plainArguments } from "./plain.ts"
import { runProgram } from "./program.ts"
import type { Subcommand } from "./subcommand.ts"
import { failWith, print } from "./terminal.ts"
import { callOnce } from "./tool.ts"

const usage = (): string => {
  const line = (name: string, summary: string): string => `  ${name.padEnd(18)}${summary}`
  return [
    `iphone-use ${VERSION}: lets an AI agent operate an iPhone.`,
    "\nUsage: iphone-use COMMAND [options]      Each command has --help.\n",
    ...Object.entries(COMMANDS).flatMap(([name, { summary }]) => (summary === undefined ? [] : line(name, summary))),
    "\nOne tool call, with JSON in and out: iphone-use TOOL [JSON or -]\n",
    ...CATALOGUE.filter((tool) => !tool.preview?.pageOnly).map(({ name, description }) =>
      line(name, description.split(/[.;:](?: |$)/)[0] ?? "")
    ),
    "\nTo choose the phone, add --device NAME, --url URL, --state-dir DIR, --virtual or --fleet URL.",
    "To see its requests and decisions on stderr, add --log-level debug."
  ].join("\n")
}

const toolHelp = Effect.promise(() => import("./commands/tool.ts"))

const dispatch: Subcommand = ([name = "--help", ...words]) => {
  if (name === "--help" || name === "-h" || name === "help") return print(usage())
  if (name === "--version") return print(VERSION)
  if (process.platform === "win32") return failWith(2, NOT_ON_WINDOWS)
  const tool = toolNamed(name)
  if (tool !== undefined) {
    const plain = plainArguments(words)
    return plain === undefined
      ? Effect.flatMap(toolHelp, ({ toolCommand }) => toolCommand(tool)(words))
      : callOnce(name, plain.json ?? "{}", plain.phone, plain.fleet)
  }
  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined
  if (entry !== undefined) return Effect.flatMap(Effect.promise(entry.load), (command) => command.default(words))
  const guess = toolNamed(`pua_${name}`) === undefined ? "" : ` Did you mean pua_${name}?`
  return failWith(2, `Unknown command or tool: ${name}.${guess} iphone-use --help lists them.`)
}

/** Every command takes `--log-level`, anywhere among its words. */
const withLogLevel: Subcommand = (argv) => {
  const words = argv.flatMap((word) => (word.startsWith("--log-level=") ? word.split("=") : word))
  const at = words.indexOf("--log-level")
  if (at < 0) return dispatch(words)
  const level = LogLevel.allLevels.find(({ _tag }) => _tag.toLowerCase() === words[at + 1]?.toLowerCase())
  return level === undefined
    ? failWith(2, "--log-level takes debug, info, warning, error or none.")
    : Logger.withMinimumLogLevel(dispatch(words.toSpliced(at, 2)), level)
}

export const main = (argv: ReadonlyArray<string>): void => runProgram(withLogLevel(argv))
