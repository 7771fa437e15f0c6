import * as Args from "@effect/cli/Args"
import * as Effect from "effect/Effect"
import { InvalidConfiguration, SetupFailed } from "../../core/errors.ts"
import { makeProcesses, Processes } from "../../core/processes.ts"
import { resolveSettings, Settings } from "../../core/settings.ts"
import { DEFAULT_NAME, install, type Installed, shellLine } from "../../hosts/install.ts"
import { checkServerUrl, checkToken, TOKEN_VARIABLE } from "../../hosts/remote.ts"
import { reportBriefly } from "../advice.ts"
import { readSecret } from "../ask.ts"
import { jsonOption, phoneOptions, textOption } from "../options.ts"
import { subcommand } from "../subcommand.ts"
import { print, printable } from "../terminal.ts"

const options = {
  host: Args.text({ name: "HOST" }).pipe(
    Args.withDescription("codex, claude or cursor. Any other name prints settings to paste.")
  ),
  name: textOption("name", "NAME", `The server's name in the host, one for each phone. Default: ${DEFAULT_NAME}`),
  server: textOption(
    "server",
    "URL",
    `The URL that \`iphone-use serve\` prints. Its token is taken from ${TOKEN_VARIABLE}, or else from stdin.`
  ),
  phone: phoneOptions,
  json: jsonOption
}

const describe = ({ host, status, server, settings_file, snippet, skills, backups, warnings }: Installed): string => {
  const list = (label: string, values: ReadonlyArray<string | undefined>): ReadonlyArray<string> =>
    values.map((value) => `  ${label.padEnd(10)}${value}`)
  const notes = warnings.map((warning) => `Note: ${warning}`)
  if (status === "manual") {
    const opening = `Nothing was changed: only codex, claude and cursor are set up for you. Add this to the MCP settings of ${host}:`
    const folders = skills.map((path) => `  ${path}`)
    return [opening, "", snippet, "", "If it reads skills, copy these folders:", ...folders, ...notes].join("\n")
  }
  const headline = {
    added: "was added to",
    updated: "was updated in",
    unchanged: "is already registered with",
    disabled: "is disabled in"
  }[status]
  return [
    `${server.name} ${headline} ${host}.`,
    ...(status === "disabled"
      ? []
      : "url" in server
        ? list("Server", [server.url])
        : list("Command", [shellLine([server.command, ...server.args])])),
    ...list("Settings", [settings_file]),
    ...list("Skill", skills),
    ...list("Backup", backups),
    ...notes,
    ...(status === "unchanged" || status === "disabled"
      ? []
      : [`Restart ${host}: a chat that is already open does not get the tools.`])
  ].join("\n")
}

const token = Effect.suspend(() => {
  const given = process.env[TOKEN_VARIABLE]
  return given ? Effect.succeed(given) : readSecret("The server's token: ")
}).pipe(Effect.flatMap(checkToken))

const ABOUT =
  "Registers the MCP server with a host, and copies the skills there. It is for the phone that the options choose, or for --server."

export default subcommand("install", ABOUT, options, ({ host, name = DEFAULT_NAME, server, phone, json }) =>
  Effect.gen(function* () {
    if (!/^[a-z][\w-]{0,39}$/i.test(name)) {
      return yield* new InvalidConfiguration("--name is a letter, then up to 39 letters, digits, hyphens and underscores.")
    }
    if (phone.virtual && (phone.url ?? phone.device) !== undefined) {
      return yield* new InvalidConfiguration("--virtual goes with neither --url nor --device.")
    }
    if (server !== undefined && (phone.virtual || (phone.url ?? phone.device) !== undefined)) {
      return yield* new InvalidConfiguration(
        "--server goes with none of --virtual, --url and --device: the server has its own phones."
      )
    }
    const remote = server === undefined ? undefined : { url: yield* checkServerUrl(server), token }
    const result = yield* install({ host, name, namesStateDir: Boolean(phone.stateDir), remote }).pipe(
      Effect.mapError((error) => (error._tag === "InvalidConfiguration" ? error : new SetupFailed(error.message))),
      Effect.provideServiceEffect(Processes, makeProcesses),
      Effect.provideServiceEffect(Settings, resolveSettings(phone))
    )
    return yield* print(json ? JSON.stringify(result) : printable(describe(result)))
  }).pipe(Effect.catchAll(reportBriefly(json, 1)))
)
