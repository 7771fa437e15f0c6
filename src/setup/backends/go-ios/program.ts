// Runs go-ios's `ios` program. Its results are JSON on stdout, and its log is lines of JSON on stderr.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { CommandFailed, type CommandLine, failedWith, type Invocation, Processes } from "../../../core/processes.ts"
import { Settings } from "../../../core/settings.ts"
import { maybe, maybeTexts, struct, Text } from "../../../core/shapes.ts"

export type Ios<A> = Effect.Effect<A, CommandFailed, Processes | Settings>

const LogLine = struct(() => ({
  level: Text,
  msg: Text,
  ...maybeTexts("image", "signature"),
  err: maybe(Schema.Unknown),
  error: maybe(Schema.Unknown)
}))
export type LogLine = typeof LogLine.Type

export const parseLogLine = (line: string): LogLine | undefined =>
  line.startsWith("{") ? Option.getOrUndefined(Schema.decodeOption(Schema.parseJson(LogLine))(line)) : undefined

export const isError = ({ level }: LogLine): boolean => /^(error|fatal)$/i.test(level)

export const wordsOf = ({ msg, err, error }: LogLine): string =>
  [msg, err, error].filter((part) => typeof part === "string").join(": ")

/** Without `--udid`, go-ios takes whichever phone is first. */
export const commandFor = (udid: string, ...words: ReadonlyArray<string>): CommandLine => ["ios", ...words, `--udid=${udid}`]

/** Only launching the runner needs a tunnel. Nothing can listen on port 0, so other commands never use someone else's. */
const NO_TUNNEL = 0

export const variablesFor = (tunnelPort = NO_TUNNEL): Effect.Effect<Invocation["env"], never, Settings> =>
  Effect.map(Settings, ({ env }) => ({
    USBMUXD_SOCKET_ADDRESS: env.USBMUXD_SOCKET_ADDRESS?.replace(/^UNIX:/, "unix://") || undefined,
    GO_IOS_AGENT_HOST: "127.0.0.1",
    GO_IOS_AGENT_PORT: String(tunnelPort),
    // It would make any command leave a tunnel running.
    ENABLE_GO_IOS_AGENT: undefined
  }))

/** Runs a command to its end. Some log an error and still exit with 0, so an error in the log is a failure too. */
export const runIos = Effect.fnUntraced(function* (command: CommandLine, seconds = 15, tunnelPort?: number) {
  const { stdout, stderr, exit } = yield* Processes.capture(command, seconds, yield* variablesFor(tunnelPort))
  const log = stderr.split("\n").flatMap((line) => parseLogLine(line) ?? [])
  const errors = log.filter(isError).map(wordsOf)
  if (exit === 0 && errors.length === 0) return { stdout, log }
  return yield* failedWith("ios", exit === 0 ? undefined : exit, errors.join(". ") || stderr)
})

export const askIos = <A, I>(result: Schema.Schema<A, I>, command: CommandLine, seconds?: number, tunnelPort?: number): Ios<A> =>
  Effect.flatMap(runIos(command, seconds, tunnelPort), ({ stdout }) =>
    Effect.mapError(
      Schema.decode(Schema.parseJson(result))(stdout),
      () => new CommandFailed({ reason: "exit", message: `The output of \`ios ${command[1]}\` is unreadable.` })
    )
  )
