import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as Usage from "@effect/cli/Usage"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { flow } from "effect/Function"
import { stripVTControlCharacters } from "node:util"
import { VERSION } from "../core/package.ts"
import { exitWith, failWith, print, printError } from "./terminal.ts"

/** A subcommand, given the words that follow its name. It reports its own failures and sets the exit code. */
export type Subcommand = (words: ReadonlyArray<string>) => Effect.Effect<void>

const BUILT_IN = ["--", "--help", "--version", "--wizard", "--completions"]

/** What `@effect/cli` adds to the help of every option. */
const STOCK_HELP = /^ +(A user-defined piece of text|A true or false value|An integer|This setting is optional)\.\n\n?/gm

/** `@effect/cli` colours its help even when that goes to a file. */
const withPlainPipes = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Console.consoleWith((console) => {
    const plain = (stream: NodeJS.WriteStream, words: ReadonlyArray<unknown>): string =>
      stream.isTTY ? words.join(" ") : stripVTControlCharacters(words.join(" "))
    return Console.withConsole(effect, {
      ...console,
      log: (...words) => print(plain(process.stdout, words).replace(STOCK_HELP, "")),
      error: (...words) => printError(plain(process.stderr, words))
    })
  })

const settings = CliConfig.layer({ showBuiltIns: false, showTypes: false, isCaseSensitive: true })

/** Bad usage exits 2. Any other failure that the command leaves unhandled is printed, and exits 1. */
export const subcommand = <const Config extends Command.Command.Config>(
  name: string,
  about: string,
  config: Config,
  run: (given: Command.Command.ParseConfig<Config>) => Effect.Effect<unknown, { readonly message: string }>
): Subcommand =>
  Effect.fnUntraced(function* (words) {
    const handle = flow(
      run,
      Effect.catchAll(({ message }) => failWith(1, message)),
      Effect.asVoid
    )
    const command = Command.withDescription(
      Command.make<string, Command.Command.Config, never, never>(name, config, (given) =>
        handle(given as Command.Command.ParseConfig<Config>)
      ),
      about
    )
    // `@effect/cli` would take a misspelt option for an argument, and blame the word after it.
    const known = JSON.stringify(Usage.enumerate(Command.getUsage(command), CliConfig.defaultConfig)).match(/--[\w-]+/g) ?? []
    const unknown = words.find((word) => word.startsWith("--") && ![...BUILT_IN, ...known].includes(word.split("=")[0] ?? word))
    if (unknown !== undefined) return yield* failWith(2, `Unknown option: ${unknown.split("=")[0]}. Try --help.`)
    yield* Command.run(command, { name: "iphone-use", version: VERSION })(["node", "iphone-use", ...words]).pipe(
      withPlainPipes,
      Effect.provide([NodeFileSystem.layer, NodePath.layer, NodeTerminal.layer, settings]),
      Effect.catchAll(() => exitWith(2))
    )
  })
