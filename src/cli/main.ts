import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Option from "effect/Option"
import { VERSION } from "../core/package.ts"
import { NOT_ON_WINDOWS } from "../core/settings.ts"
import { CATALOGUE, toolNamed } from "../runtime/catalogue.ts"
import { COMMANDS } from "./commands.ts"
import type { Subcommand } from "./subcommand.ts"
import { failWith, print, printable, printError } from "./terminal.ts"
import { plainCall } from "./tool.ts"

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
  if (tool !== undefined)
    return Option.getOrElse(plainCall(name, words), () => Effect.flatMap(toolHelp, ({ toolCommand }) => toolCommand(tool)(words)))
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

const toStderr = Logger.make(({ date, logLevel, message }) => {
  process.stderr.write(`${date.toISOString().slice(11, 23)} ${logLevel.label} ${printable([message].flat().join(" "))}\n`)
})

const INTERRUPTED = 130

export const main = (argv: ReadonlyArray<string>): void => {
  // A reader that has gone away is no reason to die with a stack trace.
  process.stdout.on("error", () => {})
  withLogLevel(argv).pipe(
    Effect.locally(FiberRef.currentLoggers, HashSet.make(toStderr, Logger.tracerLogger)),
    Effect.tapDefect((cause) => printError(Cause.pretty(cause))),
    // Stdout belongs to JSON, and runMain would report failures there.
    NodeRuntime.runMain({
      disableErrorReporting: true,
      disablePrettyLogger: true,
      teardown: (exit) => process.exit(Exit.isSuccess(exit) ? process.exitCode : Exit.isInterrupted(exit) ? INTERRUPTED : 1)
    })
  )
}
